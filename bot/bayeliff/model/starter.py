"""The starter model: a read-only SQLite file with two counts for each feature."""

import os
import sqlite3
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from bayeliff.errors import BayeliffError
from bayeliff.model import bayes
from bayeliff.text import VERSION as READER_VERSION
from bayeliff.text import Lexicon
from bayeliff.text.classes import WordClasses
from bayeliff.text.frequencies import ENGLISH, Frequencies

PATH = Path(__file__).with_name("starter.sqlite")
ONE = 100  # counts are stored as whole hundredths
# Every language starts from what English taught about these, and adds its own counts.
SHARED_TYPES = ("class", "meeting", "run", "shape")

Topic = Literal["abuse", "scam", "distress"]


class Weights(NamedTuple):
    """One language's weights for one topic."""

    prior: float
    longest: int  # words in a run
    cue: float  # the sum is taken only if the weights of the words that raise it come to this
    words: dict[str, float]
    grams: dict[str, float]
    followers: dict[str, dict[str, float]]  # the pairs, by their first word
    shared: dict[tuple[str, str], float]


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
        self._languages: dict[str, Language] = {}

    def language(self, code: str) -> "Language":
        if code not in self._languages:
            self._languages[code] = Language(self, code)
        return self._languages[code]


class Language:
    def __init__(self, starter: Starter, code: str) -> None:
        self.code = code
        self._starter = starter
        with opened(starter.path) as database:
            sql = "SELECT entry, class FROM word_classes WHERE language = ?"
            entries = database.execute(sql, (code,))
            self.classes = WordClasses({entry: sys.intern(name) for entry, name in entries})
            sql = "SELECT topic, id, prior, longest, cue FROM sums WHERE language = ?"
            self.weights: dict[Topic, Weights] = {
                topic: Weights(prior, longest, cue, *self._read(database, topic, number))
                for topic, number, prior, longest, cue in database.execute(sql, (code,)).fetchall()
            }

    @cached_property
    def kind_counts(self) -> dict[str, list[float]]:
        """For each feature, its count in each of the four kinds of abuse."""
        with opened(self._starter.path) as database:
            sql = "SELECT name, insult, hate, threat, sexual FROM kinds WHERE language = ?"
            rows = database.execute(sql, (self.code,))
            return {name: [count / ONE for count in counts] for name, *counts in rows}

    def _read(
        self, database: sqlite3.Connection, topic: Topic, number: int
    ) -> tuple[
        dict[str, float],
        dict[str, float],
        dict[str, dict[str, float]],
        dict[tuple[str, str], float],
    ]:
        def weights(kind: str) -> Iterator[tuple[str, float]]:
            sql = "SELECT name, abusive, fine FROM counts WHERE sum = ? AND type = ?"
            emphasis = self._starter.emphases[kind]
            for name, abusive, fine in database.execute(sql, (number, kind)):
                yield name, bayes.weight(emphasis, abusive / ONE, fine / ONE)

        followers: dict[str, dict[str, float]] = defaultdict(dict)
        for name, weight in weights("pair"):
            first, second = map(sys.intern, name.split(" "))
            followers[first][second] = weight
        english = None if self.code == ENGLISH else self._starter.language(ENGLISH)
        shared = dict(english.weights[topic].shared) if english else {}
        for kind in SHARED_TYPES:
            for name, weight in weights(kind):
                shared[kind, name] = shared.get((kind, name), 0.0) + weight
        words = {sys.intern(name): weight for name, weight in weights("word")}
        return words, dict(weights("gram")), dict(followers), shared
