"""The starter model: a fixed table of rows for each language, which holds no member's text."""

import copy
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Self
from urllib.parse import quote

import msgspec

from bayeliff.errors import BayeliffError
from bayeliff.model.bayes import Classes, Row, Sums, Table, add_up
from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.languages import ENGLISH, FOREIGN, HEAD_START
from bayeliff.text.reading import EDGE, VERSION, is_word

PATH = Path(__file__).with_name("starter.sqlite")

STEM = "*"
SHORTEST_STEM, LONGEST_STEM = 3, 20
UNKNOWN = Row("?")
MOST_CACHED, LONGEST_CACHED = 50_000, 24  # chunks, and characters in one


class English(msgspec.Struct):
    """Every message needs these rows, so all are made at once. The lists are their columns."""

    decay: int
    priors: dict[str, float]
    classes: Classes
    tokens: list[str]
    names: dict[str, str]  # where it is not the token
    weights: list[str]  # in hexadecimal, which packs best
    word_classes: list[str]
    foreignness: list[int]
    pairs: dict[str, tuple[list[int], list[int]]]  # the second words' places, and the weights
    chunks: dict[str, tuple[tuple[str, ...], bool]]  # common ones, such as "you?", already read

    def rows(self) -> dict[str, Row]:
        tokens = list(map(sys.intern, self.tokens))
        names = list(map(sys.intern, map(self.names.get, tokens, tokens)))
        shared = dict[int, int]().setdefault  # few weights differ, so each is kept once
        pairs = {
            first: dict(zip(map(names.__getitem__, at), map(shared, own, own), strict=True))
            for first, (at, own) in self.pairs.items()
        }
        weights, classes = map(int, self.weights, repeat(16)), map(sys.intern, self.word_classes)
        followers = map(pairs.get, names, repeat(UNKNOWN.followers))
        rows = map(Row, tokens, names, weights, classes, followers, self.foreignness)
        return dict(zip(tokens, rows, strict=True))


class Language(msgspec.Struct):
    """Any other is kept as lines of text, sorted by hash into buckets, in a tenth of the memory.

    A line has a key and its fields: for a word or a `stem*`, its weight, class and name; for a
    `first+second`, its weight; for a compound's spaced characters, its class and whether they
    count; and for its first two and a `+`, the length of the longest.
    """

    decay: int
    priors: dict[str, float]
    class_weights: dict[str, str]  # added to English's
    has_compounds: bool
    buckets: list[bytes]

    def _fields(self, key: str) -> list[str]:
        code = key.encode("utf-8", "surrogatepass")
        found = self.buckets[zlib.crc32(code) % len(self.buckets)].partition(b"\n%b\t" % code)[2]
        return found.partition(b"\n")[0].decode().split("\t") if found else []

    def translate(self, rows: Sequence[Row]) -> list[Row]:
        """This language's rows for the same tokens, each with only the pair that it starts here."""
        own = [self._row(row.token) for row in rows]
        if self.has_compounds:
            self._join_compounds(rows, own)
        for before, row in zip([own[-1], *own], own, strict=False):
            if row.word_class in self.class_weights:
                row.weight += int(self.class_weights[row.word_class], 16)
            if pair := self._fields(f"{before.name}+{row.name}"):
                before.followers = {row.name: int(pair[0], 16)}
        return own

    def _row(self, token: str) -> Row:
        for key in entries_for(token):
            if fields := self._fields(key):
                return Row(key, fields[2] or key, int(fields[0], 16), fields[1])
        return Row(token)

    def _join_compounds(self, typed: Sequence[Row], own: list[Row]) -> None:
        """The longest compound within a chunk wins, and its last character carries the class."""
        words, free = [row.token for row in typed], 0
        for at in range(len(words) - 1):
            if at < free or not (longest := self._fields(f"{words[at]} {words[at + 1]} +")):
                continue
            for end in range(min(at + int(longest[0]), len(words)), at + 1, -1):
                found = self._fields(" ".join(words[at:end]))
                if found and typed[end - 1].place >= end - 1 - at:
                    parts = own[at:end]
                    own[at:end] = [
                        Row(r.token, r.name, r.weight) if found[1] else Row("?") for r in parts
                    ]
                    last, free = own[end - 1], end
                    last.word_class, last.size = found[0], end - at
                    if found[0] and not found[1]:
                        last.name = f"<{found[0]}>"
                    break


def entries_for(token: str) -> Iterator[str]:
    """The token itself, and then the stems that would match it, the longest first."""
    yield token
    for end in range(min(len(token), LONGEST_STEM), SHORTEST_STEM - 1, -1):
        yield token[:end] + STEM


class Starter:
    """The file is read once. A language other than English is unpacked when it is first met."""

    def __init__(self, path: Path) -> None:
        uri = f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as file:
                self._load(file)
        except (sqlite3.Error, BayeliffError) as error:
            raise BayeliffError(
                f"The starter model at {path} cannot be read ({error}). Install Bayeliff again."
            ) from error
        self.languages: dict[str, tuple[Language, Table]] = {}
        self._cache_limit = 0

    def _load(self, file: sqlite3.Connection) -> None:
        self.digest, reader = file.execute("SELECT digest, reader FROM about").fetchone()
        if reader != VERSION:
            raise BayeliffError(f"it was built for reader {reader}, and this is {VERSION}")

        def blob(column: str) -> bytes:
            """A query would copy it twice, and the process would keep that memory."""
            with file.blobopen("about", column, 1, readonly=True) as opened:
                return opened.read()

        english = msgspec.json.decode(blob("english"), type=English)
        self.rows = english.rows()
        self.table = Table.of(english.decay, english.priors, english.classes)
        self._stop = (self.rows[EDGE],)
        self._chunks: dict[str, tuple[Row, ...]] = {}  # those that are not simply a word
        for chunk, (words, ends_sentence) in english.chunks.items():
            found = tuple(map(self.rows.__getitem__, words))
            self._chunks[chunk] = found + self._stop if ends_sentence else found
        del english  # so that the lexicon can have its memory
        self.lexicon = msgspec.msgpack.decode(blob("lexicon"), type=Lexicon)
        self._packed: dict[str, bytes] = dict(file.execute("SELECT * FROM languages"))
        self.covered = {ENGLISH, *self._packed}

    def __deepcopy__(self, _: object) -> Self:
        """It never changes."""
        return self

    def with_cache(self) -> Self:
        """A quicker copy for one large job, such as a file, that holds its texts anyway.

        Any other keeps nothing of a message, so it works out a rare word every time.
        """
        cached = copy.copy(self)
        cached._chunks, cached._cache_limit = dict(self._chunks), len(self._chunks) + MOST_CACHED
        return cached

    def language(self, code: str) -> tuple[Language, Table]:
        if code not in self.languages:
            own = msgspec.msgpack.decode(zlib.decompress(self._packed[code]), type=Language)
            self.languages[code] = own, Table.of(own.decay, own.priors, self.table.classes)
        return self.languages[code]

    def read(self, text: str) -> list[Row]:
        """The English row of each token. The tokens are the same in any language."""
        rows: list[Row] = []
        word, known, stop = self.rows.get, self._chunks.get, self._stop
        for chunk in split_chunks(text):
            if (row := word(chunk)) is not None and "<" not in chunk:  # or a shape could be typed
                rows.append(row)
                continue
            if (found := known(chunk)) is None:
                found = self._read(chunk)
            if found is not stop or (rows and rows[-1].token):
                rows += found
        if rows and rows[-1].token:
            rows += stop
        return rows

    def _read(self, chunk: str) -> tuple[Row, ...]:
        words, ends_sentence = read_chunk(chunk, self.lexicon)
        known, foreignness = self.rows.get, self.lexicon.frequencies.foreignness
        rows: list[Row] = []
        for word in words:
            rows.append(known(word) or Row(word, foreignness=foreignness(word), place=len(rows)))
        found = tuple(rows) + self._stop if ends_sentence else tuple(rows)
        if len(self._chunks) < self._cache_limit and len(chunk) <= LONGEST_CACHED:
            self._chunks[chunk] = found
        return found

    def add_up(self, rows: list[Row]) -> tuple[str, list[Sums]]:
        """The likeliest language, and the sums in it and in any that words are borrowed from."""
        if sum([row.foreignness for row in rows]) <= HEAD_START:
            return ENGLISH, [add_up(rows, self.table)] if rows else []
        tokens = [row.token for row in rows]
        foreign = [row.token for row in rows if row.foreignness == FOREIGN]
        main, readings = self.lexicon.frequencies.readings(tokens, foreign, self.covered)
        sums = []
        for code, kept in readings.items():
            own, table = rows, self.table
            if kept:
                both = zip(rows, kept, strict=True)
                own = [row if keep or not is_word(row.token) else UNKNOWN for row, keep in both]
            if code != ENGLISH:
                language, table = self.language(code)
                own = language.translate(own)
            sums.append(add_up(own, table))
        return main, sums
