"""Guessing a message's language from its words, by naive Bayes over their frequencies."""

from collections.abc import Container, Iterable, Sequence
from operator import sub

import msgspec

from bayeliff.model.caches import STARTER_BUDGET, Cache
from bayeliff.text.frequencies import ENGLISH, UNLISTED, Frequencies
from bayeliff.text.unicode_data import script_of

# In tenths of the Zipf scale. English starts 100 times as likely as any other language.
HEAD_START = 20
# Catalan or Ukrainian must be ten times as likely as a neighbour that the starter was taught.
UNCOVERED_LAG = 10
# A word is a guest from another language if it is at least this much commoner there.
GUEST_LEAD = 6
MOST_GUESTS = 3
# English is listed first, and this last, for words that are rude in one and ordinary in none.
RUDE = "rude"
# The foreignness of a word that by itself has a message read in its language.
SUMMONS = 10**7
# A word that no language lists, such as a rare inflection, still shows its script.
BY_SCRIPT = {"ARABIC": "ar", "CYRILLIC": "ru", "DEVANAGARI": "hi"}

_LANE_BYTES = 4

# A language to read a message in, and which of its words: all, if it is the message's own.
Reading = tuple[str, list[bool] | None]


class _Usage(msgspec.Struct, gc=False):
    """How far a word's frequency in each language is above that of an unlisted word."""

    levels: bytes
    votes: int  # the same in wider lanes, so that one addition sums every language's
    home: str  # the language that uses it most


class Guesser:
    def __init__(self, frequencies: Frequencies, covered: Container[str]) -> None:
        self._codes, self._covered = frequencies.languages, covered
        self._frequencies = frequencies
        self._usages = Cache(self._usage, STARTER_BUDGET)
        self._numbers = {code: number for number, code in enumerate(self._codes)}
        priors = [UNCOVERED_LAG if code in covered else 0 for code in self._codes]
        priors[self._numbers[ENGLISH]] += HEAD_START
        self._priors = _in_lanes(bytes(priors))
        self._unlisted = _Usage(bytes(len(self._codes)), 0, ENGLISH)
        self._not_english = bytes(GUEST_LEAD * (code != ENGLISH) for code in self._codes)

    def _usage(self, word: str) -> _Usage:
        numbers, values = self._frequencies.entries(word)
        if not (numbers and word):
            home = _by_script(word)
            return _Usage(self._not_english, 0, home) if home else self._unlisted
        levels = bytearray(len(self._codes))
        for number, value in zip(numbers, values, strict=True):
            levels[number] = value - UNLISTED
        home = self._codes[levels.index(max(levels))]
        return _Usage(bytes(levels), _in_lanes(levels), home)

    def foreignness(self, word: str) -> int:
        """The most that a word can favour another language over English."""
        numbers, values = self._frequencies.entries(word)
        if not numbers:
            return SUMMONS if _by_script(word) else 0
        if self._codes[numbers[-1]] == RUDE or not word.isascii():
            return SUMMONS
        if self._codes[numbers[0]] != ENGLISH:
            return max(values) - UNLISTED
        return max(values[1:] or [UNLISTED]) - values[0]

    def likeliest(self, words: Iterable[str]) -> str:
        total = sum([usage.votes for usage in map(self._usages.__getitem__, words)], self._priors)
        lanes = memoryview(total.to_bytes(_LANE_BYTES * len(self._codes), "little"))
        leads = lanes.cast("I").tolist()
        return self._codes[leads.index(max(leads))]

    def readings(self, words: Sequence[str], summoning: Iterable[str], main: str) -> list[Reading]:
        """The message's own language, if it is covered, and others, since chat mixes them."""
        usages = self._usages
        levels = b"".join([usage.levels for usage in map(usages.__getitem__, words)])
        own, guests = self._column(levels, main), list[Reading]()
        for code in dict.fromkeys([ENGLISH, *[usages[word].home for word in summoning]]):
            if code != main and code in self._covered and len(guests) < MOST_GUESTS:
                leads = list(map(sub, self._column(levels, code), own))
                if max(leads) >= GUEST_LEAD:
                    guests.append((code, _borrowed(leads)))
        if main in self._covered:
            return [(main, None), *guests]
        return guests or [(ENGLISH, [False] * len(words))]

    def _column(self, levels: bytes, code: str) -> bytes:
        return levels[self._numbers[code] :: len(self._codes)]


def _by_script(word: str) -> str | None:
    return None if word.isascii() else BY_SCRIPT.get(script_of(word[0]))


def _borrowed(leads: Sequence[int]) -> list[bool]:
    """In a French sentence "asshole" is English, and "retard" is not.

    A word that both languages use goes with the guest when it stands beside one of the guest's.
    """
    sure = [False, *[lead >= GUEST_LEAD for lead in leads], False]
    return [
        own or (lead > -GUEST_LEAD and (before or after))
        for lead, before, own, after in zip(leads, sure, sure[1:], sure[2:], strict=False)
    ]


def _in_lanes(levels: bytes | bytearray) -> int:
    lanes = bytearray(_LANE_BYTES * len(levels))
    lanes[::_LANE_BYTES] = levels
    return int.from_bytes(lanes, "little")
