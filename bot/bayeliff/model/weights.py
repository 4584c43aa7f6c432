"""One language's counts in the starter's file, read as weights.

A stray "danke" must not cost the memory of all German. So a message's own rows are looked up in
the file, and a table is loaded whole only once it has been asked for often.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from bayeliff.model import bayes
from bayeliff.model.cues import cue
from bayeliff.text.classes import WordClasses
from bayeliff.text.features import Feature
from bayeliff.text.frequencies import ENGLISH

if TYPE_CHECKING:
    from bayeliff.model.starter import Starter

ONE = 100  # counts are stored as whole hundredths
# Every language starts from what English taught about these, and adds its own counts.
SHARED_TYPES = ("class", "meeting", "run", "shape")
# By then the look-ups have taken about as long as loading would.
MOST_LOOKED_UP = 300

Topic = Literal["abuse", "scam", "distress"]
Spelling = tuple[str, tuple[str, ...]]  # a word's name and its n-grams

_COUNTS = "counts WHERE sum = ?1 AND counts.type = ?2"
_NAMED = f"{_COUNTS} AND name IN (SELECT value FROM json_each(?3))"
# "!" comes just after the space that parts a pair's words.
_FOLLOWING = f"json_each(?3) CROSS JOIN {_COUNTS} AND name >= value || ' ' AND name < value || '!'"


class Tables(NamedTuple):
    words: Mapping[str, float]
    grams: Mapping[str, float]
    followers: Mapping[str, Mapping[str, float]]  # the pairs, by their first word


class Language:
    def __init__(self, starter: "Starter", code: str) -> None:
        self.code, self.starter = code, starter
        entries, classes = starter.columns("entry, class", "word_classes WHERE language = ?", code)
        self.classes = WordClasses(dict(zip(entries, map(sys.intern, classes), strict=True)))
        sums = starter.columns("topic, id, prior, longest, cue", "sums WHERE language = ?", code)
        self.weights: dict[Topic, Weights] = {
            row[0]: Weights(self, *row) for row in zip(*sums, strict=True)
        }

    @cached_property
    def cues(self) -> dict[str, tuple[float, float]]:
        """Each word's cue for scam, and its cue for distress."""
        scam, distress = (dict(self.weights[topic].read("word")) for topic in ("scam", "distress"))
        return {
            name: (cue(scam.get(name, 0.0)), cue(distress.get(name, 0.0)))
            for name in scam.keys() | distress.keys()
        }

    def kind_counts(self, names: Collection[str]) -> list[list[float]]:
        """These features' counts in each of the four kinds of abuse. Few messages need them."""
        wanted = "insult, hate, threat, sexual"
        source = "json_each(?1) CROSS JOIN kinds WHERE language = ?2 AND name = value"
        found = zip(*self.starter.columns(wanted, source, _listed(names), self.code), strict=True)
        return [[count / ONE for count in counts] for counts in found]


@dataclass
class Weights:
    """One language's weights for one topic."""

    language: Language
    topic: Topic
    number: int
    prior: float
    longest: int  # words in a run
    cue: float  # the sum is taken only for messages whose words' cues, scaled, come to this
    whole: Tables | None = None

    def tables(self, spellings: Collection[Spelling], lately: int) -> Tables:
        """They hold at least these words' rows. `lately` counts those looked up before them."""
        if self.whole or lately + len(spellings) > MOST_LOOKED_UP:
            return self.load()
        names = _listed({name for name, _ in spellings})
        grams = _listed({gram for _, grams in spellings for gram in grams})
        return Tables(
            dict(self.read("word", _NAMED, names)),
            dict(self.read("gram", _NAMED, grams)),
            _by_first_word(self.read("pair", _FOLLOWING, names)),
        )

    def load(self) -> Tables:
        if self.whole is None:
            words = {sys.intern(name): weight for name, weight in self.read("word")}
            self.whole = Tables(words, dict(self.read("gram")), _by_first_word(self.read("pair")))
        return self.whole

    def shared(self, feature: Feature) -> float:
        """Of a class's or a shape's feature: the language's own weight, added to English's."""
        english = self.language.starter.language(ENGLISH).weights[self.topic]
        own = self._shared[feature[0]].get(feature[1], 0.0)
        return own if english is self else own + english.shared(feature)

    @cached_property
    def _shared(self) -> dict[str, dict[str, float]]:
        return {kind: dict(self.read(kind)) for kind in SHARED_TYPES}

    def read(self, kind: str, source: str = _COUNTS, *names: str) -> Iterator[tuple[str, float]]:
        starter = self.language.starter
        found, *counts = starter.columns("name, abusive, fine", source, self.number, kind, *names)
        rows, emphasis = list(zip(*counts, strict=True)), starter.emphases[kind]
        # Most rows are alike, and then share one object.
        weights = {row: bayes.weight(emphasis, row[0] / ONE, row[1] / ONE) for row in set(rows)}
        return zip(found, map(weights.__getitem__, rows), strict=True)


def _listed(names: Collection[str]) -> str:
    return json.dumps(list(names))


def _by_first_word(pairs: Iterator[tuple[str, float]]) -> dict[str, dict[str, float]]:
    followers: dict[str, dict[str, float]] = defaultdict(dict)
    for name, weight in pairs:
        first, _, second = name.partition(" ")
        followers[first][sys.intern(second)] = weight
    return {sys.intern(first): weights for first, weights in followers.items()}
