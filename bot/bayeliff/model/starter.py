"""The starter model: a read-only SQLite file with two counts for each feature."""

import os
import sqlite3
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from bayeliff.errors import BayeliffError
from bayeliff.model import bayes
from bayeliff.model.languages import Guesser
from bayeliff.text import VERSION as READER_VERSION
from bayeliff.text import Lexicon
from bayeliff.text.classes import WordClasses
from bayeliff.text.features import Feature
from bayeliff.text.frequencies import ENGLISH, Frequencies

PATH = Path(__file__).with_name("starter.sqlite")
ONE = 100  # counts are stored as whole hundredths
# Every language starts from what English taught about these, and adds its own counts.
SHARED_TYPES = ("class", "meeting", "run", "shape")

Topic = Literal["abuse", "scam", "distress"]


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise BayeliffError(
            f"The starter model at {path} cannot be read ({error}). Install Bayeliff again."
        ) from error


class Starter:
    """A language is read from the file when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with opened(path) as database:
            about = database.execute("SELECT digest, reader, lexicon, frequencies FROM about")
            digest, reader, lexicon, frequencies = about.fetchone()
            self.emphases: dict[str, float] = dict(database.execute("SELECT * FROM emphases"))
            self.covered = {code for (code,) in database.execute("SELECT language FROM sums")}
        if reader != READER_VERSION:
            raise BayeliffError(
                f"The starter model at {path} was built for reader {reader}, and this is reader "
                f"{READER_VERSION}. Build it again, or install Bayeliff again."
            )
        self.digest: str = digest
        self.lexicon = Lexicon.from_bytes(lexicon, Frequencies.from_bytes(frequencies))
        # Interned, so that each word is in memory once, whichever tables hold it.
        deque(map(sys.intern, self.lexicon.counts), maxlen=0)
        self.guesser = Guesser(self.lexicon.frequencies, self.covered)
        self._languages: dict[str, Language] = {}

    def rows(self, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        with opened(self.path) as database:
            yield from database.execute(sql, parameters)

    def language(self, code: str) -> "Language":
        if code not in self._languages:
            self._languages[code] = Language(self, code)
        return self._languages[code]


class Language:
    def __init__(self, starter: Starter, code: str) -> None:
        self.code, self.starter = code, starter
        entries = starter.rows("SELECT entry, class FROM word_classes WHERE language = ?", code)
        self.classes = WordClasses({entry: sys.intern(name) for entry, name in entries})
        sql = "SELECT topic, id, prior, longest, cue FROM sums WHERE language = ?"
        self.weights: dict[Topic, Weights] = {
            row[0]: Weights(self, *row) for row in starter.rows(sql, code)
        }

    @cached_property
    def kind_counts(self) -> dict[str, tuple[float, ...]]:
        """For each feature, its count in each of the four kinds of abuse."""
        sql = "SELECT name, insult, hate, threat, sexual FROM kinds WHERE language = ?"
        rows = self.starter.rows(sql, self.code)
        return {name: tuple(map(_whole, counts)) for name, *counts in rows}


@dataclass
class Weights:
    """One language's weights for one topic. Each table is read when it is first needed."""

    language: Language
    topic: Topic
    number: int
    prior: float
    longest: int  # words in a run
    cue: float  # the sum is taken only for messages whose words' cues, scaled, come to this

    @cached_property
    def words(self) -> dict[str, float]:
        return {sys.intern(name): weight for name, weight in self._read("word")}

    @cached_property
    def grams(self) -> dict[str, float]:
        return dict(self._read("gram"))

    @cached_property
    def followers(self) -> dict[str, dict[str, float]]:
        """The pairs, by their first word."""
        followers: dict[str, dict[str, float]] = defaultdict(dict)
        for name, weight in self._read("pair"):
            first, _, second = name.partition(" ")
            followers[first][sys.intern(second)] = weight
        return {sys.intern(first): weights for first, weights in followers.items()}

    @cached_property
    def _shared(self) -> dict[Feature, float]:
        return {(kind, name): weight for kind in SHARED_TYPES for name, weight in self._read(kind)}

    def shared(self, feature: Feature) -> float:
        """Of a class's or a shape's feature: the language's own weight, added to English's."""
        english = self.language.starter.language(ENGLISH).weights[self.topic]
        return self._shared.get(feature, 0.0) + (
            0.0 if english is self else english.shared(feature)
        )

    def _read(self, kind: str) -> Iterator[tuple[str, float]]:
        starter = self.language.starter
        weight, emphasis = bayes.weight, starter.emphases[kind]
        sql = "SELECT name, abusive, fine FROM counts WHERE sum = ? AND type = ?"
        for name, abusive, fine in starter.rows(sql, self.number, kind):
            yield name, weight(emphasis, abusive / ONE, fine / ONE)


@cache  # most counts are alike, and then share one object
def _whole(hundredths: int) -> float:
    return hundredths / ONE
