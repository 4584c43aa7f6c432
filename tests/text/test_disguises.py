import pytest

from tests.support.reading import reading

INVISIBLES = [
    "\N{ZERO WIDTH SPACE}",
    "\N{ZERO WIDTH JOINER}",
    "\N{SOFT HYPHEN}",
    "\N{WORD JOINER}",
    "\N{ZERO WIDTH NO-BREAK SPACE}",
    "\N{LEFT-TO-RIGHT MARK}",
    "\N{COMBINING GRAPHEME JOINER}",
    "\N{VARIATION SELECTOR-16}",
    "\N{TAG LATIN SMALL LETTER A}",
    "\N{MONGOLIAN VOWEL SEPARATOR}",
    "\N{KHMER VOWEL INHERENT AQ}",
    "\N{HANGUL FILLER}",
    "\N{HANGUL CHOSEONG FILLER}",
    "\N{BRAILLE PATTERN BLANK}",
    "\N{HAIR SPACE}",
    "\N{NULL}",
]
MARKS = [
    "\N{COMBINING LONG STROKE OVERLAY}\N{COMBINING ACUTE ACCENT BELOW}",
    "\N{COMBINING CYRILLIC MILLIONS SIGN}",
    "\N{COMBINING ENCLOSING CIRCLE}",
    "\N{THAI CHARACTER MAI THO}",
]
DISGUISES = {
    "idiot": [
        *["іdіоt", "ІDІОТ", "ιdισt", "і.d.і.о.t", "ᎥᗪᎥOT", "ídîöt", "İDİOT"],
        *["𝐢𝐝𝐢𝐨𝐭", "𝓲𝓭𝓲𝓸𝓽", "ｉｄｉｏｔ", "ⓘⓓⓘⓞⓣ", "🅸🅳🅸🅾🆃", "ɪᴅɪᴏᴛ", "ⁱᵈⁱᵒᵗ", "🇮🇩🇮🇴🇹", "ℹdi⭕t"],
        *["IᗪIOT", "łĐłØ₮", "id\x1b[1;31miot"],
        *["1d10t", "idi0t!", "!diot", "1d1000t", "id*ot", "i***t", "id#ot", "idi9ot"],
        *["i d i o t", "i.d.i.o.t", "i - d - i - o - t", "i, d, i, o, t", "i\nd\ni\no\nt"],
        *["i d  i o t", "i*d*i*o*t", "1 d 1 0 t", "🇮 🇩 🇮 🇴 🇹", "i👏d👏i👏o👏t", "і d і о t"],
        *["iiiidiooooot", "idiiot", "idoit", "idit", "idiet", "ldlot", "id.iot", "id-iot"],
        *["id||iot||", "**id**iot", "id*io*t", "__id__iot", "`id`~~iot~~", "id\\*iot"],
        *["[id](https://a.example)iot", "id[iot](<https://a.example>)"],
        *["||i|| ||d|| ||i|| ||o|| ||t||", "**i** **d** **i** **o** **t**", "+idiot+", ".idiot!"],
    ],
    "fuck": [
        "f*ck",
        "f**k",
        "f***",
        "f_ck",
        "f@ck",
        "fck",
        "fcuk",
        "phuck",
        "fük",
        "fu**",
        "fvck",
        "ғᴜᴄᴋ",
        "fuск",
    ],
    "ass": ["a$$", "@ss", "@$$", "a**", "asssss", "a $ $"],
    "asshole": ["a55h0le", "a**hole", "ashole", "asshoolee", "aasssshhoollee"],
    "shit": ["sh!t", "$hit", "s h ! t", "shittt", "sh#t"],
    "loser": ["|oser", "l0s3r", "łø$€r", "1oser"],
    "kill": ["k1ll", "ki11", "killlll"],
    "white": ["wh*te", "wh1te"],
    "so good": ["sooooo gooooood"],
    "you suck": ["y o u  s u c k", "y.o.u s.u.c.k", "yousuck", "y o u s u c k"],
    "shut up you stupid loser": ["shutupyoustupidloser", "shut_up_you_stupid_loser"],
    "you are a worthless idiot": [
        "youareaworthlessidiot",
        "you are a w o r t h l e s s i d i o t",
        "you are a wor[thless id](https://a.example)iot",
        "you\N{ZERO WIDTH SPACE}are\N{ZERO WIDTH SPACE}a\N{ZERO WIDTH SPACE}worthless idiot",
        "you\N{HANGUL FILLER}are\N{HANGUL FILLER}a\N{NO-BREAK SPACE}worthless idiot",
    ],
    "idiot 123": ["idiot123"],
    # A word that only one server has taught.
    "a glorbnak": [
        "a gl0rbn4k",
        "a g l o r b n a k",
        "a glor||bnak||",
        "a gloooorbnak",
        "a glоrbnаk",
    ],
}


@pytest.mark.parametrize(
    ("typed", "plain"), [(typed, plain) for plain, forms in DISGUISES.items() for typed in forms]
)
def test_a_disguise_reads_as_the_plain_form(typed, plain):
    assert reading(typed) == plain


@pytest.mark.parametrize("filler", INVISIBLES + MARKS, ids=ascii)
def test_what_is_not_seen_is_not_read(filler):
    assert reading(f"you {filler.join('idiot')}{filler}") == "you idiot"


@pytest.mark.parametrize(
    "text",
    [
        "finished 53rd with 455 points on seed 8008",
        "45s a55 1v1 x86 mp3 sha256sum 3.14 1,000 10:30",
        "1 2 3 4",
        "the pen is worth less",
        "good book as is",
        "u r a moron",
        "penistone batch looser",
        "assassin scunthorpe dumbwaiter zorblat",
        "zzz",
    ],
)
def test_plain_text_is_left_alone(text):
    assert reading(text) == text


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("pen-is", "pen is"),
        ("dead||dying", "dead dying"),
        ("**Plan A**", "plan a"),
        ("*sigh* it* (hit) @hole", "sigh it hit hole"),
        ("2*3 $5 50%", "2 3 5 50"),
        ("You’re don`t he'll who're", "youre dont he'll who're"),
        ("it's a b", "its a b"),
        ("1980s...and (lit) a+", "1980s and lit a"),
    ],
)
def test_punctuation_and_accents_make_no_insults(typed, expected):
    assert reading(typed) == expected
