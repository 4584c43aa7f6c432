"""Write the starter's SQLite file."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from starter.matrix import Vector

from bayeliff.model.starter import ONE
from bayeliff.text import Lexicon
from bayeliff.text.features import passage_ids

LEAST_EVERYDAY_MESSAGES = 8
LICENCE = "CC BY-SA 4.0. Bayeliff's docs/model.md credits the sources."

SCHEMA = """
CREATE TABLE about (digest TEXT, prior REAL, everyday INTEGER, licence TEXT, lexicon BLOB);
CREATE TABLE counts (
    kind TEXT, name TEXT, abusive INTEGER, fine INTEGER,  -- in thousandths
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE TABLE word_classes (word TEXT PRIMARY KEY, class TEXT) WITHOUT ROWID;
-- How many of the about.everyday fine chat messages hold each feature, by its id in a layer.
CREATE TABLE everyday (id INTEGER PRIMARY KEY, messages INTEGER);
"""


def save(
    path: Path,
    counts: Mapping[tuple[str, str], Vector],
    classes: Mapping[str, str],
    lexicon: Lexicon,
    everyday: Sequence[Sequence[str]],
) -> None:
    """Everything but the prior, which `seal` adds."""
    whole = ((*key, *np.rint(pair * ONE).astype(int).tolist()) for key, pair in counts.items())
    holding = Counter(feature for words in everyday for feature in set(passage_ids(words)))
    common = sorted(item for item in holding.items() if item[1] >= LEAST_EVERYDAY_MESSAGES)
    about = len(everyday), LICENCE, lexicon.to_bytes()
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.execute("INSERT INTO about VALUES ('', 0, ?, ?, ?)", about)
        database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?)", sorted(whole))
        database.executemany("INSERT INTO word_classes VALUES (?, ?)", sorted(classes.items()))
        database.executemany("INSERT INTO everyday VALUES (?, ?)", common)


def seal(path: Path, prior: float) -> None:
    """Set the prior, and name the model after its contents."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE about SET prior = ?", (round(prior, 3),))
        digest = hashlib.sha256("".join(database.iterdump()).encode()).hexdigest()
        database.execute("UPDATE about SET digest = ?", (digest[:12],))
        database.execute("VACUUM")
