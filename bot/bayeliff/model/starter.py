"""The starter model: a read-only SQLite file with two counts for each feature."""

import os
import sqlite3
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import finalize

import msgspec

from bayeliff.errors import BayeliffError
from bayeliff.model.languages import Guesser
from bayeliff.model.weights import Language
from bayeliff.text import VERSION as READER_VERSION
from bayeliff.text import Lexicon
from bayeliff.text.frequencies import Frequencies

PATH = Path(__file__).with_name("starter.sqlite")

# Threads take turns at the file. A fork waits for its turn, or the child would never get one.
_TURN = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_TURN.acquire, after_in_parent=_TURN.release, after_in_child=_TURN.release
    )


class Starter:
    """A language is read from the file when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            uri = f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable=1"
            self._file = file = sqlite3.connect(uri, uri=True, check_same_thread=False)
            finalize(self, file.close)
            digest, reader = file.execute("SELECT digest, reader FROM about").fetchone()
            self.emphases: dict[str, float] = dict(file.execute("SELECT * FROM emphases"))
            self.covered = {code for (code,) in file.execute("SELECT language FROM sums")}
        if reader != READER_VERSION:
            raise BayeliffError(
                f"The starter model at {path} was built for reader {reader}, and this is reader "
                f"{READER_VERSION}. Build it again, or install Bayeliff again."
            )
        self.digest: str = digest
        frequencies = Frequencies.from_bytes(self._blob("frequencies"))
        self.lexicon = Lexicon.from_bytes(self._blob("lexicon"), frequencies)
        # Interned, so that each word is in memory once, whichever tables hold it.
        deque(map(sys.intern, self.lexicon.counts), maxlen=0)
        self.guesser = Guesser(frequencies, self.covered)
        self._languages: dict[str, Language] = {}

    def __deepcopy__(self, _: object) -> "Starter":
        """It never changes, and an open file cannot be copied."""
        return self

    def language(self, code: str) -> Language:
        if code not in self._languages:
            self._languages[code] = Language(self, code)
        return self._languages[code]

    def columns(self, names: str, source: str, *parameters: object) -> list[list[Any]]:
        """As one row: beside a busy thread, each of many would wait for the interpreter."""
        lists = ", ".join(f"json_group_array({name})" for name in names.split(", "))
        with self._reading():
            row = self._file.execute(f"SELECT {lists} FROM {source}", parameters).fetchone()
        return [msgspec.json.decode(column) for column in row]

    def _blob(self, column: str) -> bytes:
        """A query would copy it twice, and the process would keep that memory."""
        with (
            self._reading(),
            closing(self._file.blobopen("about", column, 1, readonly=True)) as blob,
        ):
            return blob.read()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with _TURN:
                yield
        except sqlite3.Error as error:
            raise BayeliffError(
                f"The starter model at {self.path} cannot be read ({error}). "
                "Install Bayeliff again."
            ) from error
