import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayeliff.model import Classifier
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.phrases import Phrasebook
from tests.support.community import ABUSE

# A phrase, messages that hold it, and messages that do not.
CASES = [
    (
        "purple turnip!",
        ["the PURPLE   tur\N{ZERO WIDTH SPACE}nip", "purple ||tur||nip", "purpl3 t u r n i p"],
        ["purple turnips", "the turnip is purple"],
    ),
    ("free nitro", ["get freenitro", "FREE-NITRO", "fr33 nitro"], ["free nitros", "nitro free"]),
    ("get free nitro", ["get freenitro", "getfreenitro"], ["free nitro"]),
    ("the rapist", ["he is the rapist"], ["my therapist"]),
    ("dumb ass", ["what a dumbass"], []),
    ("14 88", ["14 88"], ["it costs 1488"]),
    ("sh!t", ["oh shit", "oh sh1t"], ["sh t"]),
    ("f*ck", ["fuck"], ["flock"]),
    ("snorf*", ["snorf", "you Snorfling", "sn0rfling", "x.com/snorfs"], ["unsnorf", "snorkel"]),
    ("*face", ["glorpface!", "face"], ["facet"]),
    ("*glorp*", ["unglorped", "g l o r p"], ["glow rp"]),
    ("*mud lick*", ["smud  licker"], ["mud lack"]),
    ("nigg*", ["niggle"], ["good night"]),
    ("*88*", ["room 1885"], ["hi <@123488567890123456>"]),
    ("coño", ["¡COÑO!", "con\N{COMBINING TILDE}o"], ["un cono de helado", "cóno"]),
    ("encule", ["enculé", "encule"], []),
    ("18+", ["an 18+ server", "１８＋", "(18+)"], ["i am 18", "218+", "18+5"]),
    ("c++", ["I like C++20"], ["plan c", "abc++"]),
    ("$$$", ["make$$$"], ["$$"]),
    ("(((they)))", ["(((They))) did it"], ["they did it"]),
    (":pepe:", ["<:pepe:123456>"], ["pepe"]),
    ("@everyone", ["hey @everyone"], ["hey everyone"]),
    ("🍆", ["nice🍆"], ["nice"]),
    ("傻瓜", ["你是傻瓜吗"], ["傻笑"]),
    (
        "scam-site.com",
        [
            "https://scam-site.com/gift",
            "see scam-site.com.",
            "<http://WWW.Scam-Site.com>",
            "[gift](https://a.scam-site.com/x)",
            "去scam-site.com看",
            "scam-\N{ZERO WIDTH SPACE}site.com",
        ],
        ["not-scam-site.com", "scam-site.community", "scam-site.com.au", "a scam site, com on"],
    ),
    ("https://www.bad.xyz/", ["bad.xyz", "http://bad.xyz/a"], ["notbad.xyz"]),
    (
        "discord.gg/scam",
        [
            "https://discord.gg/scam?x=1",
            "discord.com/invite/scam",
            "discord.com/invite\\scam",
            "discord.gg/%73%63am",
            "<https://disc\nord.gg/sc\nam>",
            "https://a.example/go?to=discord.gg%2Fscam",
            "me@discord.gg/scam",
        ],
        ["discord.gg/scampi", "a scam on discord.gg/ok"],
    ),
    ("discord.gg/*", ["discord.gg/abc", "discord.com/invite/abc"], ["discord.gg is a site"]),
    ("discord.gg", ["discord.com/invite/abc", "discord.gg/abc"], ["discord.com/channels/1"]),
    ("discord.com/invite", ["discord.gg/abc"], ["discord.com/channels/1"]),
    ("discord.com", ["discord.com/invite/abc", "discord.com/channels/1"], ["discord.gg/abc"]),
    ("пример.рф", ["https://ПРИМЕР.рф/a", "https://xn--e1afmkfd.xn--p1ai"], ["пример"]),
    ("203.0.113.5", ["203.0.113.5:80", "http://3405803781/"], ["203.0.113.55"]),
    (".co.uk", ["see bbc.co.uk/news"], ["bbc.com"]),
    ("steam.*", ["https://steam.example/a"], ["steam", "steamy", "I like steam. A lot"]),
    ("www.", ["www.a.example", "https://WWW.a.example"], ["www", "awww.", "lol www."]),
    ("https://*", ["https://a.example"], ["http is old"]),
    (
        "join discord.gg/scam",
        ["JOIN discord.gg/scam", "join <https://discord.gg/scam>"],
        ["can i join", "join discord.gg/ours"],
    ),
]


def judged(text, phrases):
    return Judge(Classifier.starter(), phrases=Phrasebook(phrases)).judge(text, 0.5)


@pytest.mark.parametrize(("phrase", "holding", "others"), CASES, ids=[case[0] for case in CASES])
def test_what_an_always_flag_phrase_matches(phrase, holding, others):
    found = [text for text in holding + others if judged(text, {phrase: True}).phrase == phrase]
    assert found == holding


@pytest.mark.parametrize(
    ("always", "never", "text", "flagged"),
    [
        ("free nitro", "free", "get free nitro", True),
        ("free nitro", "nitro boost", "free nitro boost", True),
        ("turnip", "purple turnip", "a purple turnip", True),
        ("snorfl*", "snorf*", "a snorfling", True),
        ("*lass*", "class", "first class", False),
        ("*lass*", "class", "first class glass", True),
        ("*lass*", "my lass", "my lass", True),
        ("ano", "año", "feliz año", False),
        ("ano", "año", "feliz ano", True),
        ("discord.gg", "discord.gg/ours", "https://discord.gg/ours", False),
        ("discord.gg/*", "discord.gg/ours", "discord.gg/ours discord.gg/theirs", True),
        ("discord.gg", "discord.gg/ours", "discord.com/invite/ours", False),
        ("discord.gg", "discord.gg/ours", "discord.gg/theirs/discord.gg/ours", True),
        ("bad.com", "ourselves.com", "https://bad.com/ourselves.com", True),
        ("bad.com", "ourselves.com", "https://ourselves.com/?to=bad.com/x", True),
    ],
)
def test_always_flag_wins_but_for_a_listed_exception(always, never, text, flagged):
    assert (judged(text, {always: True, never: False}).reason == "phrase") == flagged


@pytest.mark.parametrize("phrase", ["you stupid idiot", "you stupid id*"])
def test_a_never_flag_phrase_does_not_excuse_the_rest(phrase):
    assert judged("play You Stupid Idiot next", {}).flagged
    assert not judged("play You Stupid Idiot next", {phrase: False}).flagged
    text = f"play you stupid idiot next. {ABUSE}"
    judgement = judged(text, {phrase: False})
    assert judgement.flagged
    assert judgement.result.evidence[0].start >= text.index(ABUSE)


@pytest.mark.parametrize(
    ("text", "excused"),
    [
        ("https://shop.ours.com/a", True),
        ("https://bad.example/ours.com", False),
        ("https://ours.com@bad.example", False),
        ("[ours.com](https://bad.example)", False),
    ],
)
def test_a_never_flag_link_covers_only_what_leads_there(text, excused):
    assert bool(judged(text, {"ours.com": False}).matches) == excused


@pytest.mark.parametrize(
    ("phrase", "text", "marked"),
    [
        ("snorf*", "ﬁne, SNORFLING!", "SNORFLING"),
        ("bad.com", "é see https://a.bad.com/x, ok", "https://a.bad.com/x"),
        ("18+", "ß 18+ only", "18+"),
    ],
)
def test_a_match_knows_its_place(phrase, text, marked):
    assert {text[m.start : m.end] for m in judged(text, {phrase: True}).matches} == {marked}


_TEXT = st.text("ab1 *.+/-:\n¨ñ傻\N{ZERO WIDTH SPACE}\N{COMBINING TILDE}(\\", max_size=12)


@given(_TEXT, _TEXT, st.booleans())
def test_any_phrase_and_text_give_spans_inside_the_text(phrase, text, flag):
    text += phrase
    assert all(0 <= m.start < m.end <= len(text) for m in judged(text, {phrase: flag}).matches)
