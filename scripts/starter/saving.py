"""Write the starter's SQLite file."""

import hashlib
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from bayeliff.model.weights import ONE, Topic
from bayeliff.text import VERSION, Lexicon
from bayeliff.text.characters import FOLDS, SHAPES
from bayeliff.text.classes import WordClasses
from bayeliff.text.unicode_data import look_alikes
from scripts.starter.fitting import EMPHASES
from scripts.starter.topics import Counted

LICENCE = "CC BY-SA 4.0. Bayeliff's docs/sources.md credits the sources."

SCHEMA = """
CREATE TABLE about (
    digest TEXT, reader INTEGER, tables TEXT, licence TEXT, lexicon BLOB, frequencies BLOB
);
CREATE TABLE emphases (type TEXT PRIMARY KEY, emphasis REAL);
CREATE TABLE sums (
    id INTEGER PRIMARY KEY, language TEXT, topic TEXT, prior REAL, longest INTEGER, cue REAL
);
CREATE TABLE counts (
    sum INTEGER REFERENCES sums, type TEXT, name TEXT,
    abusive INTEGER, fine INTEGER,  -- in hundredths
    PRIMARY KEY (sum, type, name)
) WITHOUT ROWID;
CREATE TABLE kinds (
    language TEXT, name TEXT, insult INTEGER, hate INTEGER, threat INTEGER, sexual INTEGER,
    PRIMARY KEY (language, name)
) WITHOUT ROWID;
CREATE TABLE word_classes (
    language TEXT, entry TEXT, class TEXT, PRIMARY KEY (language, entry)
) WITHOUT ROWID;
"""
# Blocks that Unicode filled long ago, so that a newer Python does not change them.
_SETTLED = (range(0x20, 0x530), range(0x1E00, 0x1F00), range(0x3041, 0x3097), range(0x4E00, 0x9FA6))


def tables_digest() -> str:
    """Of what other packages' tables make of the characters that matter most."""
    codes = (code for block in _SETTLED for code in block)
    read = [(SHAPES[code], FOLDS[code], look_alikes(chr(code))) for code in codes]
    return hashlib.sha256(ascii(read).encode()).hexdigest()[:12]


def save(
    path: Path, lexicon: Lexicon, classes: Mapping[str, WordClasses], found: Mapping[str, Counted]
) -> None:
    about = VERSION, tables_digest(), LICENCE, lexicon.to_bytes(), lexicon.frequencies.to_bytes()
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.execute("INSERT INTO about VALUES ('', ?, ?, ?, ?, ?)", about)
        database.executemany("INSERT INTO emphases VALUES (?, ?)", EMPHASES.items())
        for code, counted in found.items():
            entries = [(code, *entry) for entry in sorted(classes[code].entries.items())]
            database.executemany("INSERT INTO word_classes VALUES (?, ?, ?)", entries)
            _save_counts(database, code, counted)


def _save_counts(database: sqlite3.Connection, code: str, counted: Counted) -> None:
    for topic, (fit, longest, cue) in counted.sums.items():
        values = code, topic, fit.prior, longest, round(cue, 5)
        number = database.execute("INSERT INTO sums VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        rows = [(number, *key, *(round(n * ONE) for n in pair)) for key, pair in fit.counts.items()]
        kept = sorted(row for row in rows if row[-2] != row[-1])
        database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?, ?)", kept)
    kinds = [(code, name, *(round(n * ONE) for n in row)) for name, row in counted.kinds.items()]
    database.executemany("INSERT INTO kinds VALUES (?, ?, ?, ?, ?, ?)", sorted(kinds))


def seal(path: Path, priors: Mapping[tuple[str, Topic], float]) -> None:
    """Set the priors, and name the model after its contents."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        sql = "UPDATE sums SET prior = round(?, 3) WHERE language = ? AND topic = ?"
        database.executemany(sql, [(prior, *key) for key, prior in priors.items()])
        digest = hashlib.sha256("".join(database.iterdump()).encode()).hexdigest()
        database.execute("UPDATE about SET digest = ?", (digest[:12],))
        database.execute("VACUUM")
