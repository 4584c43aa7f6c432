"""Finding a server's phrases in a message. One pass finds them all, however many there are."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import ahocorasick

from bayeliff.model import Classifier
from bayeliff.scanning.patterns import LETTER, TYPED, Phrase, accents_of, occurrences, parse, typed
from bayeliff.text import Word
from bayeliff.text.links import Link

_LETTERS = re.compile(f"{LETTER}*")
_START_OF_LINK = re.compile(r"[\w.-]*(?://:s?ptth)?", re.ASCII)  # matched backwards
_REST_OF_LINK = re.compile(r"[\w./:?=&%#~+-]*[\w/]", re.ASCII)
_SCHEMES = {scheme + www for scheme in ("", "http://", "https://") for www in ("", "www.")}


class Match(NamedTuple):
    phrase: Phrase
    flag: bool  # always, or never
    start: int  # of the whole words or link, in the text as given
    end: int
    exact: bool  # False for part of a longer word or link, or a word with other accents


class _Needles:
    """Strings to look for, each with its phrases."""

    def __init__(self, entries: Iterable[tuple[str | None, Phrase]]) -> None:
        found: dict[str, list[Phrase]] = {}
        for needle, phrase in entries:
            if needle:
                found.setdefault(needle, []).append(phrase)
        self.any = bool(found)
        self._automaton = ahocorasick.Automaton()
        for needle, phrases in found.items():
            self._automaton.add_word(needle, (needle, tuple(phrases)))
        self._automaton.make_automaton()

    def find(self, text: str) -> list[tuple[int, tuple[str, tuple[Phrase, ...]]]]:
        """Each needle in the text, after the place of its last character."""
        return list(self._automaton.iter(text))


class Phrasebook:
    """Phrases, each with True to always flag it or False to leave it out of the score.

    Thousands take a while to read, so make a large one in a thread.
    """

    def __init__(self, rules: Mapping[str, bool]) -> None:
        self.rules = rules
        phrases = [phrase for text in rules if (phrase := parse(text)).core]
        self._words = _Needles((needle, p) for p in phrases for needle in p.word_needles)
        self._typed = _Needles((phrase.typed_needle, phrase) for phrase in phrases)

    def find(self, text: str, key: str) -> tuple[Match, ...]:
        """The phrases that apply to a text whose normalised words are `key`, in its order."""
        matches: list[Match] = []
        if self._words.any and self._words.find(f" {key} "):
            matches += self._among_words(text)
        if self._typed.any and (hits := self._typed.find(typed(text))):
            matches += self._as_typed(text, {p for _, (_, phrases) in hits for p in phrases})
        return _settled(matches) if matches else ()

    def _among_words(self, text: str) -> Iterator[Match]:
        words = Classifier.starter().words(text)
        line = f" {' '.join(word.text for word in words)} "
        starts = list(itertools.accumulate((len(word.text) + 1 for word in words), initial=1))
        accents_in = functools.cache(lambda start, end: accents_of(text[start:end]))
        for last, (needle, phrases) in self._words.find(line):
            begin = last + 1 - len(needle.lstrip())
            stop = begin + len(needle.strip())
            start = words[bisect.bisect(starts, begin) - 1].start
            end = words[bisect.bisect(starts, stop - 1) - 1].end
            accents, whole = accents_in(start, end), line[begin - 1] == line[stop] == " "
            for phrase in phrases:
                if phrase.accents <= accents:
                    exact = whole and phrase.accents == accents
                    yield Match(phrase, self.rules[phrase.text], start, end, exact)

    def _as_typed(self, text: str, phrases: set[Phrase]) -> Iterator[Match]:
        line = text.translate(TYPED)
        backwards = line[::-1]
        places = [place for place, char in enumerate(text) for _ in TYPED[ord(char)]]
        for phrase in phrases:
            is_link = phrase.form != "words" and bool(phrase.links)
            before, after = (_START_OF_LINK, _REST_OF_LINK) if is_link else (_LETTERS, _LETTERS)
            end = 0
            for first, last in occurrences(phrase, line):
                if first < end:  # in the word or link that was just found
                    continue
                start, end = first, last
                if is_link or phrase.open_start:
                    start -= _length(before, backwards, len(line) - first)
                if is_link or phrase.open_end:
                    end += _length(after, line, last)
                exact = end == last and line[start:first] in _SCHEMES
                span = places[start], places[end - 1] + 1
                yield Match(phrase, self.rules[phrase.text], *span, exact)


def _settled(matches: list[Match]) -> tuple[Match, ...]:
    """Each match once, in the text's order, less those that a never-flag phrase excuses."""
    distinct = list(dict.fromkeys(matches))
    nevers_at: defaultdict[int, list[Match]] = defaultdict(list)
    for match in distinct:
        for place in () if match.flag else range(match.start, match.end):
            nevers_at[place].append(match)
    kept = (m for m in distinct if not any(_excuses(never, m) for never in nevers_at[m.start]))
    return tuple(sorted(kept, key=lambda match: (match.start, -match.end, match.phrase.text)))


def _length(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return len(found[0]) if found else 0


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


def blanked(text: str, matches: Iterable[Match | Word | Link]) -> str:
    """The text with spaces in place of these, so that other spans stay put."""
    characters = list(text)
    for match in matches:
        characters[match.start : match.end] = " " * (match.end - match.start)
    return "".join(characters)
