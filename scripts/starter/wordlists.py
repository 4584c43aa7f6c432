"""From wordfreq and the written lists to word classes, frequencies, names and the lexicon."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from math import log10
from unicodedata import normalize

import wordfreq
from anyascii import anyascii
from msgspec.structs import replace

from bayeliff.model.starter import STEM, entries_for
from bayeliff.text import Lexicon, read_chunk
from bayeliff.text.languages import (
    BORROWED_LEAD,
    ENGLISH,
    HEAD_START,
    PRIORS,
    UNLISTED,
    Frequencies,
    word_hash,
)
from bayeliff.text.spelling import read_letters
from scripts.starter import written
from scripts.starter.lexicon import MIN_KNOWN, build_lexicon
from scripts.starter.written import FINE, Example

RUDE = "rude"  # listed as the last language
PLAIN = "plain"  # listed only so that a stem or a compound does not claim it
NAME = "name"  # weighs nothing
WOUNDING = frozenset({"begone", "insult", "slur", "stupid"})
OFFENSIVE = WOUNDING | {"body", "fucking", "jibe", "swear", "vile"}
HARSH = OFFENSIVE | {"bad", "beast", "filth"}

# In tenths of the Zipf scale.
RAREST, RAREST_UNCOVERED, RAREST_ENGLISH = 30, 35, 25
LISTED = 33  # at least this for a word of the written lists and examples
ORDINARY = 35
SHORTEST_RUDE = 4
WIDELY_USED = 8  # a word of this many languages is stored with them all, and is read in one slice
# Catalan or Ukrainian must be ten times as likely as a neighbour that the starter was taught.
COVERED_START = 10
# Malay would take Indonesian messages from the language that was taught.
LEFT_OUT = {"ms"}

# By its script, a word that no language lists still suggests some, by this much.
SCRIPTS = {
    "CYRILLIC": {"ru": 6},
    "ARABIC": {"ar": 6},
    "DEVANAGARI": {"hi": 6},
    "HIRAGANA": {"ja": 40},
    "KATAKANA": {"ja": 40},
    "KATAKANA-HIRAGANA": {"ja": 40},
    "BOPOMOFO": {"zh": 40},
    "CJK": {"zh": 40, "ja": 35},
    "HANGUL": {"ko": 40},
}

# Of each other language's commonest insults, so that "p3ndejo" is read as "idi0t" is.
FOREIGN_REPAIRS = 60
SHORTEST_REPAIRED = 5
# A name has a capital in this share of its uses within a sentence.
CAPITALISED = 0.8
# A language that gives this share of its words a capital gives one to every noun.
CAPITALISED_NOUNS = 0.2

Table = dict[str, int]

_NO_REPAIRS = Lexicon()
_HANGUL = re.compile("[\N{HANGUL SYLLABLE GA}-\N{HANGUL SYLLABLE HIH}]{2,3}")
_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VIETNAMESE_LETTER = re.compile(
    "[\N{LATIN SMALL LETTER A WITH DOT BELOW}-\N{LATIN SMALL LETTER Y WITH TILDE}"
    "\N{LATIN SMALL LETTER O WITH HORN}\N{LATIN SMALL LETTER U WITH HORN}]"
)
_MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]{2,}")


class WordClasses(dict[str, str]):
    """An entry is a word, a `stem*`, or the characters of a compound with spaces between them."""

    def of_word(self, word: str) -> str:
        found = next(filter(None, map(self.get, entries_for(word))), "")
        return "" if found == PLAIN else found


def _read(word: str, lexicon: Lexicon = _NO_REPAIRS) -> tuple[str, ...]:
    return (
        (word,)
        if word.isascii() and word.isalpha() and word.islower()
        else read_chunk(word, lexicon)[0]
    )


def _zipf(share: float) -> int:
    return round(10 * (log10(share) + 9))


@cache
def _shares(language: str, size: str = "small") -> dict[str, float]:
    known = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, size) if known else {}


def _entries(language: str) -> Iterator[tuple[str, str]]:
    """As typed. Of two classes that list a word, the milder comes last and wins."""
    lists = written.sections(language, "words")
    for name in sorted(lists, key=lambda name: (name not in WOUNDING, name == PLAIN)):
        for entry in " ".join(lists[name]).split():
            if name in (*WOUNDING, "swear") and _HANGUL.fullmatch(entry):
                yield from ((cut, name) for cut in _cut_to_a_consonant(entry))
            yield entry, name


def _cut_to_a_consonant(word: str) -> Iterator[str]:
    """Korean dodgers type only the first letter of one syllable."""
    for at, syllable in enumerate(word):
        initial = _INITIALS[ord(normalize("NFD", syllable)[0]) - 0x1100]
        if initial not in "ㅋㅎㅇ":  # these stand alone for laughter and assent
            yield word[:at] + initial + word[at + 1 :]


def word_classes(language: str) -> WordClasses:
    entries = {}
    for entry, name in _entries(language):
        words = _read(entry.removesuffix(STEM))
        if len(words) == 1:
            entries[words[0] + (STEM if entry.endswith(STEM) else "")] = name
        elif words and not entry.isascii():
            entries[" ".join(words)] = name
    return WordClasses(entries)


def _marked_words(classes: Mapping[str, WordClasses]) -> Iterator[str]:
    """Ordinary words that would be rude without their accents, such as Turkish "sık"."""  # noqa: RUF002
    for language, folded in classes.items():
        typed = WordClasses({entry.lower(): name for entry, name in _entries(language)})
        for word, share in _shares(language).items():
            if word.isascii() or _zipf(share) < ORDINARY or typed.of_word(word) in OFFENSIVE:
                continue
            plain = "".join(_read(word))
            if plain.isascii() and folded.of_word(plain) in OFFENSIVE:
                yield word


def _vietnamese() -> Iterator[str]:
    """The words with a letter that no other language has. There the marks tell words apart."""
    return filter(_VIETNAMESE_LETTER.search, _shares("vi"))


def _table(shares: Iterable[tuple[str, float]], rarest: int, lexicon: Lexicon) -> Table:
    """A Chinese, Japanese or Korean word counts toward each character, and each two in a row."""
    summed: Counter[str] = Counter()
    for word, share in shares:
        if _zipf(share) >= rarest:
            words = _read(word, lexicon)
            for each in {*words, *(map(" ".join, pairwise(words)) if not word.isascii() else ())}:
                summed[each] += share  # type: ignore[assignment]
    return {word: _zipf(share) for word, share in summed.items() if word[0].isalpha()}


def _from_wordfreq(language: str, covered: bool, lexicon: Lexicon) -> Table:
    if language == ENGLISH:
        return _table(_shares(language, "large").items(), RAREST_ENGLISH, lexicon)
    if language == "ru-latn":
        return _table(((anyascii(w), share) for w, share in _shares("ru").items()), 40, lexicon)
    return _table(_shares(language).items(), RAREST if covered else RAREST_UNCOVERED, lexicon)


def _from_texts(texts: Iterable[str], lexicon: Lexicon) -> Table:
    """A sample overrates the words that it holds once or twice."""
    chunks = Counter(chunk for text in texts for chunk in text.lower().split())
    total = chunks.total() + 20_000
    return _table(((chunk, (n - 0.9) / total) for chunk, n in chunks.items()), RAREST, lexicon)


def _listed(language: str, classes: WordClasses) -> Iterator[str]:
    """The listed words, and the forms of the stems that wordfreq has seen."""
    yield from (entry for entry in classes if entry.isalpha())
    if any(entry.endswith(STEM) for entry in classes):
        for word, share in _shares(language, "best").items():
            if _zipf(share) < UNLISTED - 5:
                break
            if classes.of_word(plain := "".join(_read(word))):
                yield plain


def _tables(
    classes: Mapping[str, WordClasses], texts: Mapping[str, list[str]], lexicon: Lexicon
) -> dict[str, Table]:
    """`texts` are each covered language's examples. They stand in where wordfreq has no list."""
    codes = [
        *classes,
        *sorted(wordfreq.available_languages("small").keys() - {*classes, *LEFT_OUT}),
    ]
    found = {code: _from_wordfreq(code, code in classes, lexicon) for code in codes}
    english = dict(found[ENGLISH])
    for code, own in classes.items():
        table, sample = found[code], _from_texts(texts[code], lexicon)
        if _shares(code):
            sample = dict.fromkeys(sample, LISTED)
        for word, value in (dict.fromkeys(_listed(code, own), LISTED) | sample).items():
            if code != ENGLISH and english.get(word, 0) >= LISTED:  # it may only be borrowed
                value = min(value, english[word] - BORROWED_LEAD)  # noqa: PLW2901
            table[word] = max(table.get(word, 0), value)
    rude = dict.fromkeys(_rude_only(classes, found), UNLISTED + 1)
    for code in classes:
        found[code][PRIORS] = UNLISTED + COVERED_START + HEAD_START * (code == ENGLISH)
    for script, leads in SCRIPTS.items():
        for code in leads.keys() & found.keys():
            found[code][script] = UNLISTED + leads[code]
    return found | {RUDE: rude}


def _rude_only(classes: Mapping[str, WordClasses], found: Mapping[str, Table]) -> Iterator[str]:
    for code, own in classes.items():
        for word, value in found[code].items() if code != ENGLISH else ():
            if len(word) >= SHORTEST_RUDE and own.of_word(word) in WOUNDING:
                innocent = (
                    table.get(word, 0)
                    for other, table in found.items()
                    if other != code and (other not in classes or not classes[other].of_word(word))
                )
                if max(innocent, default=0) < min(ORDINARY, value - BORROWED_LEAD):
                    yield word


def make_lexicon(
    examples: Mapping[str, list[Example]], classes: Mapping[str, WordClasses]
) -> Lexicon:
    lists = written.sections(ENGLISH, "real-words")
    real, contractions = (" ".join(lists[name]).split() for name in (PLAIN, "contractions"))
    english = [(each.text, each.kind not in (FINE, "scam")) for each in examples[ENGLISH]]
    known = build_lexicon(english + [(word, False) for word in real] * MIN_KNOWN, contractions)
    _add_listed(known, classes[ENGLISH])
    marked = Lexicon(marked=known.marked.union(_marked_words(classes), _vietnamese()))
    samples = {
        code: [each.text for each in own if each.written or code.endswith("-latn")]
        for code, own in examples.items()
    }
    tables = _tables(classes, samples, marked)
    for code in (code for code in classes if code != ENGLISH):
        rude = [word for word in tables[code] if word in tables[RUDE] and word.isascii()]
        for word in sorted(rude, key=lambda word: (-tables[code][word], word))[:FOREIGN_REPAIRS]:
            known.counts.setdefault(word, MIN_KNOWN)
            known.rude.setdefault(word)
    return replace(known, marked=marked.marked, frequencies=_frequencies(tables))


def _frequencies(by_language: Mapping[str, Mapping[str, int]]) -> Frequencies:
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for number, words in enumerate(by_language.values()):
        for word, frequency in words.items():
            found[word_hash(word)][number] = frequency - UNLISTED
    every = dict.fromkeys(range(len(by_language)), 0)
    rows = [
        (code, *entry)
        for code, own in sorted(found.items())
        for entry in (every | own if len(own) >= WIDELY_USED else own).items()
    ]
    hashes, numbers, values = zip(*rows, strict=True)
    return Frequencies(
        list(by_language), array("I", hashes).tobytes(), *map(bytes, (numbers, values))
    )


def _add_listed(lexicon: Lexicon, classes: WordClasses) -> None:
    """A listed word is worth repairing toward, and must not itself be repaired into a mild one."""
    for word in filter(str.isalpha, classes):
        wounds = classes.of_word(word) in WOUNDING
        read = read_letters(word, lexicon) if word not in lexicon.counts else [word]
        if read == [word] or not any(classes.of_word(each) in WOUNDING for each in read):
            lexicon.counts.setdefault(word, MIN_KNOWN)
            if wounds and len(word) >= SHORTEST_REPAIRED:
                lexicon.rude.setdefault(word)


def find_names(code: str, texts: Iterable[str], english: set[str], lexicon: Lexicon) -> set[str]:
    """The words that the texts capitalise, and the `english` names that are no word here."""
    typed = Counter(w for text in texts if not text.islower() for w in _MID_SENTENCE.findall(text))
    capitals = {word: uses for word, uses in typed.items() if word.istitle()}
    found = {
        "".join(_read(word))
        for word, uses in capitals.items()
        if uses >= CAPITALISED * (uses + typed[word.lower()])
    }
    levels, own = lexicon.frequencies.levels, lexicon.frequencies.languages.index(code)
    if sum(capitals.values()) > CAPITALISED_NOUNS * typed.total():
        found = {word for word in found if sum(map(bool, levels(word))) > 1}  # names cross borders
    return found | {word for word in english if levels(word)[own] < levels(word)[0] + BORROWED_LEAD}
