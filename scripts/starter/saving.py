"""From counts to a table of weights, and the starter's SQLite file."""

import hashlib
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import closing
from itertools import compress
from pathlib import Path

import msgspec

from bayeliff.model.bayes import COLUMN, UNIT, WIDTH, ZERO, Row
from bayeliff.model.starter import STEM, Language, Stored
from bayeliff.text import VERSION, Lexicon
from bayeliff.text.characters import FOLDS, SHAPES, look_alikes
from bayeliff.text.reading import is_word
from scripts.starter.features import Feature, Part, Vocabulary
from scripts.starter.fitting import EMPHASES, Fit

LICENCE = "CC BY-SA 4.0. Bayeliff's docs/sources.md credits the sources."
# A lesser weight is dropped in the columns after abuse and scam, so that most rows are small numbers.
LEAST_WEIGHT = 0.5
LEAST_GAP = 0.25  # of abuse, between a row and its stem's; twice that in other topics

SCHEMA = """
CREATE TABLE about (
    digest TEXT, reader INTEGER, tables TEXT, licence TEXT, lexicon BLOB, frequencies BLOB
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
    read = [(SHAPES[code], FOLDS[code], look_alikes(chr(code))) for code in codes]
    return hashlib.sha256(ascii(read).encode()).hexdigest()[:12]


def tabulate(vocabulary: Vocabulary, weights: Mapping[str, Mapping[Feature, float]]) -> Stored:
    """Each topic's weights become a column. A word's n-grams are folded into its row."""
    columns: dict[Feature, list[tuple[int, float]]] = defaultdict(list)
    for column, own in enumerate(weights.values()):
        for feature, weight in own.items():
            columns[feature].append((column, weight))

    def packed(part: Part, share: float = 1.0) -> int:
        sums: dict[int, float] = defaultdict(float)
        for feature in vocabulary.features(part):
            for column, weight in columns.get(feature, ()):
                sums[column] += weight
        least = LEAST_WEIGHT if part[0] == "row" else LEAST_WEIGHT / 2
        kept = {c: total for c, total in sums.items() if c < 2 or abs(total) >= least}
        return sum(round(share * total * UNIT) << WIDTH * c for c, total in kept.items())

    for token, row in vocabulary.rows.items():
        row.weight = packed(("row", token))
    stored = vocabulary.stored()
    classes = sorted({*stored.classes, *(own for own, _ in stored.compounds.values())})
    stored.contexts = {
        own: {second: {"": packed(("context", "", second, own))} for second in classes}
        for own in classes[1:]
    }
    stored.skips = {own: {c: packed(("skip", c, own)) for c in classes} for own in classes[1:]}
    for kind, name in sorted(columns):
        parts = name.split("+")
        if kind == "pair" and (weight := packed(("pair", *parts), 0.5)):
            stored.pairs.setdefault(parts[0], {})[parts[1]] = weight
        elif kind == "run" and set(parts) <= set(classes) and _tells(columns[kind, name]):
            stored.contexts[parts[2]][parts[1]][parts[0]] = packed(("context", *parts))
    return stored


def _tells(weights: list[tuple[int, float]]) -> bool:
    return any(abs(weight) >= LEAST_WEIGHT / 4 for _, weight in weights)


def pruned(stored: Stored, spared: Container[str]) -> Stored:
    """Without the rows that tell little more than their stem's would, or than having none."""
    paired = {*stored.pairs, *(name for followers in stored.pairs.values() for name in followers)}
    language = Language(stored)
    for token in sorted(language.rows, key=len):
        row = language.rows.pop(token)
        (other,) = language.translate([Row(token.removesuffix(STEM))])
        gap = row.weight - other.weight + language.table.zeros
        gaps = [abs((gap >> shift & COLUMN) - ZERO) for shift, _ in language.table.columns.values()]
        telling = gaps[0] >= LEAST_GAP * UNIT or max(gaps) >= 2 * LEAST_GAP * UNIT
        distinct = row.word_class != other.word_class or (
            row.name in paired or other.name in paired
        )
        if telling or distinct or token in spared or not is_word(token):
            language.rows[token] = row
    kept = [token in language.rows for token in stored.tokens]
    for column in "tokens", "names", "weights", "classes", "foreignness":
        setattr(stored, column, list(compress(getattr(stored, column), kept)))
    return stored


def save(
    path: Path, lexicon: Lexicon, languages: Mapping[str, tuple[Stored, Mapping[str, Fit]]]
) -> None:
    blobs = lexicon.to_bytes(), lexicon.frequencies.to_bytes()
    tables = {code: msgspec.json.encode(stored) for code, (stored, _) in languages.items()}
    digest = hashlib.sha256(b"".join([*blobs, *tables.values()])).hexdigest()[:12]
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        about = digest, VERSION, tables_digest(), LICENCE, *blobs
        database.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?, ?)", about)
        database.executemany("INSERT INTO emphases VALUES (?, ?)", EMPHASES.items())
        for code, (stored, fits) in languages.items():
            packed = zlib.compress(tables[code])
            database.execute("INSERT INTO languages VALUES (?, ?)", (code, packed))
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
