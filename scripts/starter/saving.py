"""From counts to a table of weights, and the starter's SQLite file."""

import hashlib
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from bayeliff.model.bayes import UNIT, WIDTH, Classes
from bayeliff.model.starter import STEM, UNKNOWN, English, Language, entries_for
from bayeliff.text import Lexicon
from bayeliff.text.characters import CHAR_TYPES, FOLDS, look_alikes
from bayeliff.text.languages import ENGLISH
from bayeliff.text.reading import VERSION, is_word
from scripts.starter.features import Feature, Part, Vocabulary
from scripts.starter.fitting import EMPHASES, Fit
from scripts.starter.lexicon import packed
from scripts.starter.wordlists import HARSH

LICENCE = "CC BY-SA 4.0. Bayeliff's docs/sources.md credits the sources."
# A lesser weight is dropped after the columns of abuse and scam, so that most rows stay small.
LEAST_WEIGHT = 0.5
LEAST_GAP = 0.25  # of abuse, between a row and its stem's; twice that in other topics

SCHEMA = """
CREATE TABLE about (
    digest TEXT, reader INTEGER, tables TEXT, licence TEXT,
    english BLOB, lexicon BLOB
);
CREATE TABLE emphases (type TEXT PRIMARY KEY, emphasis REAL);
CREATE TABLE sums (id INTEGER PRIMARY KEY, language TEXT, topic TEXT, prior REAL);
CREATE TABLE counts (
    sum INTEGER REFERENCES sums, type TEXT, name TEXT,
    abusive INTEGER, fine INTEGER,  -- in the topic and outside it, in hundredths
    PRIMARY KEY (sum, type, name)
) WITHOUT ROWID;
CREATE TABLE languages (code TEXT, rows BLOB);  -- the counts, worked out as weights
"""
# Blocks that Unicode filled long ago, so that a newer Python does not change them.
_SETTLED = (range(0x20, 0x530), range(0x1E00, 0x1F00), range(0x3041, 0x3097), range(0x4E00, 0x9FA6))


def tables_digest() -> str:
    """Of what other packages' tables make of the characters that matter most."""
    codes = (code for block in _SETTLED for code in block)
    read = [(CHAR_TYPES[code], FOLDS[code], look_alikes(chr(code))) for code in codes]
    return hashlib.sha256(ascii(read).encode()).hexdigest()[:12]


class Columns:
    """Each topic's weights become a column. A word's n-grams are folded into its row."""

    def __init__(
        self, vocabulary: Vocabulary, weights: Mapping[str, Mapping[Feature, float]]
    ) -> None:
        self._vocabulary, self._topics = vocabulary, list(weights)
        self._weights: dict[Feature, list[tuple[int, float]]] = defaultdict(list)
        for column, own in enumerate(weights.values()):
            for feature, weight in own.items():
                self._weights[feature].append((column, weight))
        self._pairs = {
            name: weight
            for kind, name in sorted(self._weights)
            if kind == "pair" and (weight := _packed(self._sums(("pair", *name.split("+"))) / 2))
        }

    def _sums(self, part: Part) -> NDArray[np.float64]:
        sums = np.zeros(len(self._topics))
        for feature in self._vocabulary.features(part):
            for column, weight in self._weights.get(feature, ()):
                sums[column] += weight
        sums[2:][np.abs(sums[2:]) < LEAST_WEIGHT / (1 if part[0] == "row" else 2)] = 0
        return sums

    def _weigh_rows(self, spared: Container[str]) -> None:
        """Less those that tell little more than their stem's would, or than having none."""
        rows, paired = self._vocabulary.rows, {n for pair in self._pairs for n in pair.split("+")}
        sums = {token: self._sums(("row", token)) for token in rows}
        for token in sorted(rows, key=len):
            row = rows[token]
            row.weight = _packed(sums[token])
            shorter = (key for key in entries_for(token.removesuffix(STEM)) if STEM in key)
            other = next((rows[key] for key in shorter if key != token and key in rows), UNKNOWN)
            gaps = np.abs(sums[token] - sums.get(other.token, 0))
            alike = gaps[0] < LEAST_GAP and gaps.max() < 2 * LEAST_GAP
            alike &= row.word_class == other.word_class and paired.isdisjoint(
                [row.name, other.name]
            )
            if alike and is_word(token) and token not in spared:
                del rows[token]

    def language(self, decay: int) -> Language:
        self._weigh_rows(())
        language = self._vocabulary.language(self._pairs)
        language.decay, language.priors = decay, dict.fromkeys(self._topics, 0.0)
        for own in sorted(self._vocabulary.word_classes):
            language.class_weights[own] = f"{_packed(self._sums(('context', '', '', own))):x}"
        return language

    def english(self, decay: int, lexicon: Lexicon, word_classes: Iterable[str]) -> English:
        self._weigh_rows(lexicon.counts)
        rows = self._vocabulary.rows.values()
        places = {row.name: at for at, row in enumerate(rows)}
        pairs: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for pair, weight in self._pairs.items():
            first, second = pair.split("+")
            pairs[first][0].append(places[second])
            pairs[first][1].append(weight)
        return English(
            decay=decay,
            priors=dict.fromkeys(self._topics, 0.0),
            classes=self._classes(["", *sorted(word_classes)]),
            tokens=[row.token for row in rows],
            names={row.token: row.name for row in rows if row.name != row.token},
            weights=[f"{row.weight:x}" for row in rows],
            word_classes=[row.word_class for row in rows],
            foreignness=[lexicon.frequencies.foreignness(row.token) for row in rows],
            pairs=dict(pairs),
            chunks={},
        )

    def _classes(self, names: list[str]) -> Classes:
        def weight(*part: str) -> int:
            return _packed(self._sums(part))

        skips = {own: {first: weight("skip", first, own) for first in names} for own in names}
        contexts = {
            own: {second: {"": weight("context", "", second, own)} for second in names}
            for own in names
        }
        for (kind, name), weights in sorted(self._weights.items()):
            if kind == "run" and max(abs(each) for _, each in weights) >= LEAST_WEIGHT / 4:
                first, second, own = name.split("+")
                contexts[own][second][first] = weight("context", first, second, own)
        return Classes(dict.fromkeys(sorted(HARSH)), contexts, skips)


def _packed(weights: NDArray[np.float64]) -> int:
    return sum(round(weight * UNIT) << WIDTH * at for at, weight in enumerate(weights.tolist()))


def save(
    path: Path,
    lexicon: Lexicon,
    languages: Mapping[str, tuple[English | Language, Mapping[str, Fit]]],
) -> None:
    english = msgspec.json.encode(languages[ENGLISH][0])
    blobs = english, packed(lexicon)
    others = {
        code: msgspec.msgpack.encode(languages[code][0]) for code in languages if code != ENGLISH
    }
    digest = hashlib.sha256(b"".join([*blobs, *others.values()])).hexdigest()[:12]
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        about = digest, VERSION, tables_digest(), LICENCE, *blobs
        database.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?, ?)", about)
        database.executemany("INSERT INTO emphases VALUES (?, ?)", EMPHASES.items())
        compressed = [(code, zlib.compress(rows, 9)) for code, rows in others.items()]
        database.executemany("INSERT INTO languages VALUES (?, ?)", compressed)
        for code, (stored, fits) in languages.items():
            for topic, fit in fits.items():
                _save_counts(database, (code, topic, stored.priors[topic]), fit)
        database.commit()
        database.execute("VACUUM")


def _save_counts(database: sqlite3.Connection, about: tuple[str, str, float], fit: Fit) -> None:
    number = database.execute("INSERT INTO sums VALUES (NULL, ?, ?, ?)", about).lastrowid
    rows = [
        (number, *feature, round(100 * inside), round(100 * outside))
        for feature, (inside, outside) in sorted(fit.counts.items())
        if inside != outside and feature[0] != "gram"  # they would double the table's size
    ]
    database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?, ?)", rows)
