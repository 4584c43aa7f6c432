"""The starter model: a read-only SQLite file with two counts for each feature."""

import sqlite3
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from math import log
from pathlib import Path

from bayeliff.errors import BayeliffError
from bayeliff.text import Lexicon

PATH = Path(__file__).with_name("starter.sqlite")

# Counts are stored as whole thousandths. Each starts at one: Laplace smoothing.
ONE = 1000
# How many times a feature of each kind is counted. A word has a dozen n-grams that all say the
# same thing, and naive Bayes would take them for a dozen witnesses.
EMPHASIS = {"word": 3.0, "gram": 0.75, "pair": 3.5, "class": 6.0, "meeting": 2.5, "run": 3.0}
CLASS_KINDS = ("class", "meeting", "run")  # features of one, two and three classes


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise BayeliffError(
            f"The starter model at {path} cannot be read ({error}). Install Bayeliff again."
        ) from error


class Starter:
    """Each feature's weight: its emphasis times the log of the ratio of its counts."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with opened(path) as database:
            about = database.execute("SELECT digest, prior, lexicon FROM about").fetchone()
            self.classes: dict[str, str] = dict(database.execute("SELECT * FROM word_classes"))
            self.lexicon = Lexicon.from_bytes(about[2])
            # Interned, so that each word is in memory once, whichever tables hold it.
            deque(map(sys.intern, self.lexicon.counts), maxlen=0)
            self.words = {sys.intern(word): weight for word, weight in _weights(database, "word")}
            self.grams = dict(_weights(database, "gram"))
            self.followers = _by_first_word(_weights(database, "pair"))
            self.marks = _marks(self.classes.values())
            self.class_features = {
                tuple(map(self.marks.__getitem__, name.split(" "))): weight
                for kind in CLASS_KINDS
                for name, weight in _weights(database, kind)
            }
        self.digest: str = about[0]
        self.prior: float = about[1]


def read_counts(database: sqlite3.Connection, kind: str) -> Iterator[tuple[str, int, int]]:
    return database.execute("SELECT name, abusive, fine FROM counts WHERE kind = ?", (kind,))


def _weights(database: sqlite3.Connection, kind: str) -> Iterator[tuple[str, float]]:
    emphasis = EMPHASIS[kind]
    for name, abusive, fine in read_counts(database, kind):
        yield name, emphasis * log((abusive + ONE) / (fine + ONE))


def _marks(classes: Iterable[str]) -> dict[str, str]:
    """One character for each class, in the names' order, so that a passage's are a short key."""
    return {"": ""} | {name: chr(code) for code, name in enumerate(sorted(set(classes)))}


def _by_first_word(pairs: Iterable[tuple[str, float]]) -> dict[str, dict[str, float]]:
    followers: dict[str, dict[str, float]] = defaultdict(dict)
    for name, weight in pairs:
        first, second = name.split(" ")
        followers[first][sys.intern(second)] = weight
    return {sys.intern(first): weights for first, weights in followers.items()}
