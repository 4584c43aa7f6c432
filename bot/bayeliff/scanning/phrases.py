"""What a phrase means, and finding all of a server's phrases in one pass over a message.

Words match through their disguises, a link in any spelling, and symbols as they are typed.
"""

import bisect
import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

import ahocorasick

from bayeliff.model import Classifier
from bayeliff.text import Word
from bayeliff.text.characters import CHAR_TYPES, FOLDS, CharacterTable
from bayeliff.text.links import LETTER, Link, find_links

PHRASES_REMEMBERED = 12_000  # an edit then reads one phrase, not the server's whole list
MOST_WORDS_MIXED = 4  # a longer phrase matches with all of its spaces or with none
ORDINARY_FREQUENCY = 3.0  # on the Zipf scale: once in a million words

_RUDE_CLASSES = {"insult", "slur", "swear"}
_WILDCARDS = re.compile(r"(\*(?!\*))?(.*?)((?<!\*)\*)?", re.DOTALL)
# The punctuation of prose says nothing about a phrase. Any other sign is part of it.
_BEFORE_PROSE = re.compile(r"""["'\s¡¿“‘«|~_`]*""")  # noqa: RUF001
_BETWEEN_PROSE = re.compile(r"""["'\s.,!?;:…—–\-”’»|~_`。、]*""")  # noqa: RUF001
_LETTERS = re.compile(f"{LETTER}*")


def _as_typed(char: str) -> str:
    if unicodedata.category(char) == "Cf" or char == "\N{VARIATION SELECTOR-16}":
        return ""
    # Decomposed, so that an accent reads the same however it was typed.
    return unicodedata.normalize(
        "NFKD" if CHAR_TYPES[ord(char)] == "a" else "NFKC", char
    ).casefold()


# Only case, width and invisible characters are undone.
_TYPED = CharacterTable(_as_typed)


class Phrase(NamedTuple):
    text: str  # as its moderator typed it
    form: Literal["words", "link", "with links", "symbols"]
    core: str  # without the wildcards: the normalised words, or else the typed form
    open_start: bool
    open_end: bool
    accents: frozenset[str] = frozenset()
    spellings: tuple[str, ...] = ()  # of the words, with and without their spaces

    @property
    def wild(self) -> bool:
        return self.open_start or self.open_end

    @property
    def has_links(self) -> bool:
        return self.form in {"link", "with links"}

    @property
    def bare(self) -> str:
        """The text without its wildcards."""
        return self.text[self.open_start : len(self.text) - self.open_end].strip()

    @property
    def identity(self) -> tuple[object, ...]:
        """Phrases with the same identity match the same messages."""
        return self.form, self.core, self.open_start, self.open_end, self.accents

    @property
    def word_needles(self) -> list[str]:
        """What to look for in a message's normalised words, which have a space on each side."""
        before, after = "" if self.open_start else " ", "" if self.open_end else " "
        return [before + spelling + after for spelling in self.spellings]

    @property
    def typed_needle(self) -> str:
        """What to look for in a message's typed form, if anything."""
        if self.form != "words":
            return self.core
        # Repairs can hide part of a word, so wildcards look here too. Ids are full of digits.
        return _typed(self.bare) if self.wild and not self.core.isdigit() else ""


class Match(NamedTuple):
    phrase: Phrase
    flag: bool  # always, or never
    start: int  # of the whole words or link, in the text as given
    end: int
    exact: bool  # False for part of a longer word or link, or a word with other accents


@functools.lru_cache(PHRASES_REMEMBERED)
def parse(text: str) -> Phrase:
    """The phrase's `core` is empty if there is nothing in it to look for."""
    start, bare, end = _WILDCARDS.fullmatch(text).groups()  # type: ignore[union-attr]
    edges = bool(start), bool(end)
    links = find_links(bare, any_name=True)
    if links and not bare.startswith("."):  # `.co.uk` is an ending, not a site
        core = _typed(bare, links) + ("/" if end and bare.endswith("/") else "")
        alone = core.rstrip("/") == links[0].address.lower()
        return Phrase(text, "link" if alone else "with links", core, *edges)
    words = Classifier.starter().words(bare)
    # The dot of `steam.*` or `www.` belongs to an address, and ends no sentence.
    begins_address = bare.endswith(".") and (edges[1] or bare.lower() == "www.")
    if begins_address or not _is_prose(bare, words):
        return Phrase(text, "symbols", _typed(bare) if bare.strip("* ") else "", *edges)
    spelt = [word.text for word in words]
    for index in itertools.compress((0, -1), edges):
        spelt[index] = _unrepaired(bare, words[index])
    return Phrase(text, "words", " ".join(spelt), *edges, _accents(bare), _spellings(spelt))


def everyday_words(phrase: Phrase, limit: int) -> list[str]:
    """Everyday English words that a wildcard catches besides its own."""
    if not phrase.wild or phrase.accents or not phrase.spellings:
        return []
    reader, needle = Classifier.starter(), phrase.word_needles[0]
    caught = (
        word for word in reader.lexicon.common if needle in f" {word} " and word != phrase.core
    )
    return list(itertools.islice(filter(_is_ordinary, caught), limit))


def blanked(text: str, matches: Iterable[Match | Word | Link]) -> str:
    """The text with spaces in place of these, so that other spans stay put."""
    characters = list(text)
    for match in matches:
        characters[match.start : match.end] = " " * (match.end - match.start)
    return "".join(characters)


def _automaton(entries: Iterable[tuple[str, Phrase]]) -> ahocorasick.Automaton:
    """Its `iter` gives the place of each needle's last character, the needle, and its phrases."""
    automaton = ahocorasick.Automaton()
    for needle, phrase in entries:
        _, phrases = automaton.get(needle, ("", ()))
        automaton.add_word(needle, (needle, (*phrases, phrase)))  # it skips an empty one
    automaton.make_automaton()
    return automaton


class Phrasebook:
    """Phrases, each with True to always flag it or False to leave it out of the score.

    Thousands take a while to read, so make a large one in a thread.
    """

    def __init__(self, rules: Mapping[str, bool]) -> None:
        self.rules = rules
        phrases = [phrase for text in rules if (phrase := parse(text)).core]
        self._words = _automaton((needle, p) for p in phrases for needle in p.word_needles)
        self._links = _automaton((phrase.core, phrase) for phrase in phrases if phrase.has_links)
        self._typed = _automaton((phrase.typed_needle, phrase) for phrase in phrases)

    def find(self, text: str, key: str) -> tuple[Match, ...]:
        """The phrases that apply to a text whose normalised words are `key`, in its order."""
        matches: list[Match] = []
        if self._words and any(self._words.iter(f" {key} ")):
            matches += self._among_words(text)
        if self._links and (links := find_links(text, any_name=True)):
            matches += self._among_links(text, links)
        if self._typed and any(self._typed.iter(_typed(text))):
            matches += self._as_typed(text, {m.phrase for m in matches if m.phrase.has_links})
        return _without_excused(matches) if matches else ()

    def _among_words(self, text: str) -> Iterator[Match]:
        words = Classifier.starter().words(text)
        line = f" {' '.join(word.text for word in words)} "
        starts = list(itertools.accumulate((len(word.text) + 1 for word in words), initial=1))
        accents_in = functools.cache(lambda start, end: _accents(text[start:end]))
        for last, (needle, phrases) in self._words.iter(line):
            begin = last + 1 - len(needle.lstrip())
            stop = begin + len(needle.strip())
            start = words[bisect.bisect(starts, begin) - 1].start
            end = words[bisect.bisect(starts, stop - 1) - 1].end
            accents, whole = accents_in(start, end), line[begin - 1] == line[stop] == " "
            for phrase in phrases:
                if phrase.accents <= accents:
                    exact = whole and phrase.accents == accents
                    yield Match(phrase, self.rules[phrase.text], start, end, exact)

    def _among_links(self, text: str, links: list[Link]) -> Iterator[Match]:
        line = _typed(text, links)
        found = list(_occurrences(self._links, line))
        spans = _spans(text, links) if found else []
        shown = " ".join({link.shown for link in links})
        for phrase, first, stop in found:
            (start, link_end), end = spans[first], spans[stop - 1][1]
            before = line[bisect.bisect_left(spans, spans[first]) : first]
            exact = not before and bisect.bisect(spans, spans[stop - 1]) == stop
            # A link cannot be excused by naming a trusted site in its path or on its mask.
            leads_there = "/" not in before and text[start:link_end] not in shown
            if self.rules[phrase.text] or leads_there:
                yield Match(phrase, self.rules[phrase.text], start, end, exact)

    def _as_typed(self, text: str, found: set[Phrase]) -> Iterator[Match]:
        """An always-flag link is looked for here too, in case it is written so as not to open."""
        line, spans = _typed(text), _spans(text)
        backwards = line[::-1]
        ends: dict[Phrase, int] = {}
        for phrase, first, stop in _occurrences(self._typed, line):
            flag = self.rules[phrase.text]
            if first < ends.get(phrase, 0) or phrase in found or (phrase.has_links and not flag):
                continue
            before = _LETTERS.match(backwards, len(line) - first) if phrase.open_start else None
            after = _LETTERS.match(line, stop) if phrase.open_end else None
            start = len(line) - before.end() if before else first
            end = ends[phrase] = after.end() if after else stop
            exact = (start, end) == (first, stop)
            yield Match(phrase, flag, spans[start][0], spans[end - 1][1], exact)


def _typed(text: str, links: Iterable[Link] = ()) -> str:
    """A text's typed form, with single spaces, and with each of `links` as its address."""
    for link in sorted(links, reverse=True):
        text = text[: link.start] + link.address + text[link.end :]
    return " ".join((text.lower() if text.isascii() else text.translate(_TYPED)).split())


def _spans(text: str, links: Iterable[Link] = ()) -> list[tuple[int, int]]:
    """Where in the text each character of its typed form comes from."""
    pieces = [(char, (at, at + 1)) for at, char in enumerate(text)]
    for link in sorted(links, reverse=True):
        pieces[link.start : link.end] = [(link.address, (link.start, link.end))]
    spans, after_space = [], True
    for piece, span in pieces:
        for char in piece.translate(_TYPED):
            if not (after_space and char.isspace()):
                spans.append(span)
            after_space = char.isspace()
    return spans


def _occurrences(needles: ahocorasick.Automaton, line: str) -> Iterator[tuple[Phrase, int, int]]:
    """Each phrase in a typed form, with its span there, unless it runs into what is beside it."""
    for last, (needle, phrases) in needles.iter(line):
        first, stop = last + 1 - len(needle), last + 1
        for phrase in phrases:
            before, after = _edges(phrase)
            if before.match(line, first) and after.match(line, stop):
                yield phrase, first, stop


@functools.lru_cache(PHRASES_REMEMBERED)
def _edges(phrase: Phrase) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What must hold just before the phrase's typed form, and just after it."""
    pieces = phrase.typed_needle.split()
    first, last = pieces[0], pieces[-1]
    before = after = ""
    if not phrase.open_start and re.match(LETTER, first):
        before = rf"(?<!{LETTER})(?<!{LETTER}-)" if phrase.has_links else rf"(?<!{LETTER})"
    if re.fullmatch(r"\w+\.", phrase.core):  # the start of an address, not the end of a sentence
        after = LETTER
    elif phrase.open_end:
        after = ""
    elif phrase.has_links and "." in last:  # a longer name is another site, or another invite
        after = rf"(?!-?{LETTER})" if "/" in last else rf"(?![.-]?{LETTER})"
    elif re.match(LETTER, last[-1]):
        after = rf"(?!{LETTER})"
    elif last[0].isdigit():  # 18+5 is a sum
        after = r"(?!\d)"
    return re.compile(before), re.compile(after)


def _without_excused(matches: list[Match]) -> tuple[Match, ...]:
    """Each match once, in the text's order, less those that a never-flag phrase excuses."""
    distinct = list(dict.fromkeys(matches))
    nevers_at: defaultdict[int, list[Match]] = defaultdict(list)
    for never in (match for match in distinct if not match.flag):
        for place in range(never.start, never.end):
            nevers_at[place].append(never)
    kept = (m for m in distinct if not any(_excuses(never, m) for never in nevers_at[m.start]))
    return tuple(sorted(kept, key=lambda match: (match.start, -match.end, match.phrase.text)))


def _excuses(never: Match, always: Match) -> bool:
    """Always-flag wins, unless it only caught a longer or other word that is itself listed."""
    listed, caught = never.phrase, always.phrase
    return (
        always.flag
        and not always.exact
        and always.end <= never.end
        and caught.core.replace(" ", "") in listed.core.replace(" ", "")
        and (listed.core != caught.core or listed.accents > caught.accents)
    )


def _accents(text: str) -> frozenset[str]:
    if text.isascii():
        return frozenset()
    letters = unicodedata.normalize("NFC", text.lower())
    return frozenset(c for c in letters if c.isalpha() and " WITH " in unicodedata.name(c, ""))


def _is_prose(text: str, words: list[Word]) -> bool:
    text = "".join(" " if not _TYPED[ord(c)] else unicodedata.normalize("NFKC", c)[0] for c in text)
    if not words or not _BEFORE_PROSE.fullmatch(text[: words[0].start]):
        return False
    starts = [*(word.start for word in words[1:]), len(text)]
    gaps = (text[word.end : start] for word, start in zip(words, starts, strict=True))
    return all(map(_BETWEEN_PROSE.fullmatch, gaps))


def _unrepaired(text: str, word: Word) -> str:
    """Beside a wildcard stands part of a word, which a repair would turn into another word."""
    letters = text[word.start : word.end]
    return letters.translate(FOLDS) if letters.isalpha() and len(letters) > 1 else word.text


def _spellings(words: list[str]) -> tuple[str, ...]:
    """The words with any of their spaces left out, unless that makes an ordinary word."""
    gaps = len(words) - 1
    if not gaps or any(len(word) == 1 and not word.isascii() for word in words):
        return (" ".join(words),)
    mixes = itertools.product((" ", ""), repeat=gaps)
    choices = mixes if len(words) <= MOST_WORDS_MIXED else ([" "] * gaps, [""] * gaps)
    spellings = ("".join(map(str.__add__, words, [*choice, ""])) for choice in choices)
    return tuple(s for s in spellings if not any(map(_is_ordinary, set(s.split()) - set(words))))


def _is_ordinary(word: str) -> bool:
    """So `the rapist` does not flag a therapist, nor `14 88` a price."""
    reader = Classifier.starter()
    common = reader.frequency(word) >= ORDINARY_FREQUENCY
    return word.isdigit() or (common and _RUDE_CLASSES.isdisjoint(reader.classes(word)))
