"""The starter model: a fixed table of rows for each language, which holds no member's text."""

import os
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from itertools import repeat
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from bayeliff.errors import BayeliffError
from bayeliff.model.bayes import (
    SLOW_DECAY,
    SLOW_TOPIC,
    WHOLE_MESSAGE,
    WIDTH,
    ZERO,
    Row,
    Sums,
    Table,
    add_up,
)
from bayeliff.text import VERSION as READER_VERSION
from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.languages import ENGLISH, FOREIGN, HEAD_START, Frequencies
from bayeliff.text.reading import EDGE, is_word

PATH = Path(__file__).with_name("starter.sqlite")

STEM = "*"
SHORTEST_STEM, LONGEST_STEM = 3, 20
UNKNOWN = Row("?")


class Stored(msgspec.Struct):
    """A language's counts, worked out as weights. The lists are the columns of its rows."""

    decay: int
    priors: dict[str, float]
    harsh: list[str]
    contexts: dict[str, dict[str, dict[str, int]]]
    skips: dict[str, dict[str, int]]
    pairs: dict[str, dict[str, int]]
    compounds: dict[str, tuple[str, bool]]  # each one's class, and whether its characters count
    tokens: list[str]  # a word, a shape, the edge, or a `stem*`
    names: list[str | None]  # unless it is the token
    weights: list[int]
    classes: list[str]
    foreignness: list[int]
    chunks: dict[str, tuple[tuple[str, ...], bool]]  # common ones, such as "you?", already read


class Language:
    def __init__(self, stored: Stored) -> None:
        names = [name or token for name, token in zip(stored.names, stored.tokens, strict=True)]
        followers = map(stored.pairs.get, names, repeat(UNKNOWN.followers))
        cells = names, stored.weights, stored.classes, followers, stored.foreignness
        self.rows = dict(zip(stored.tokens, map(Row, stored.tokens, *cells), strict=True))
        columns = {t: (WIDTH * at, prior) for at, (t, prior) in enumerate(stored.priors.items())}
        zeros = sum(ZERO << shift for shift, _ in columns.values())
        # The lowest bits are left out, since they would spill into the next column.
        slow = ZERO - (1 << SLOW_DECAY) << columns[SLOW_TOPIC][0]
        others = columns.keys() - {SLOW_TOPIC} - WHOLE_MESSAGE
        decaying = sum(ZERO - (1 << stored.decay) << columns[topic][0] for topic in others)
        classes = frozenset(stored.harsh), stored.contexts, stored.skips
        self.table = Table(stored.decay, columns, zeros, decaying, slow, self.rows[EDGE], *classes)
        self._compounds = stored.compounds
        # The length of the longest compound that starts with these two characters.
        self._longest = {each[:2]: len(each) for each in sorted(stored.compounds, key=len)}

    def translate(self, rows: Sequence[Row]) -> list[Row]:
        """This language's rows for the same tokens."""
        own = [self.rows.get(row.token) or self._by_stem(row.token) for row in rows]
        if self._compounds:
            self._join_compounds(rows, own)
        return own

    def _by_stem(self, word: str) -> Row:
        for end in range(min(len(word), LONGEST_STEM), SHORTEST_STEM - 1, -1):
            if row := self.rows.get(word[:end] + STEM):
                return row
        return UNKNOWN

    def _join_compounds(self, typed: Sequence[Row], own: list[Row]) -> None:
        """The longest compound within a chunk wins, and its last character carries the class."""
        words, free = [row.token for row in typed], 0
        for at, longest in enumerate(map(self._longest.get, map(str.__add__, words, words[1:]))):
            if not longest or at < free:
                continue
            for last in range(min(at + longest, len(words)) - 1, at, -1):
                found = self._compounds.get("".join(words[at : last + 1]))
                if found and typed[last].place >= last - at:
                    free = last + 1
                    parts = own[at:free] if found[1] else [UNKNOWN] * (free - at)
                    own[at:last] = [replace(row, word_class="") for row in parts[:-1]]
                    own[last] = replace(parts[-1], word_class=found[0], size=free - at)
                    break


class Starter:
    """The file is read once. A language other than English is unpacked when it is first met."""

    def __init__(self, path: Path) -> None:
        uri = f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as file:
                self.digest, reader = file.execute("SELECT digest, reader FROM about").fetchone()
                if reader != READER_VERSION:
                    raise BayeliffError(
                        f"The starter model at {path} was built for reader {reader}, and this is "
                        f"reader {READER_VERSION}. Build it again, or install Bayeliff again."
                    )
                self._packed: dict[str, bytes] = dict(file.execute("SELECT * FROM languages"))
                # A query would copy these twice, and the process would keep that memory.
                with file.blobopen("about", "frequencies", 1, readonly=True) as blob:
                    frequencies = Frequencies.from_bytes(blob.read())
                (lexicon,) = file.execute("SELECT lexicon FROM about").fetchone()
        except sqlite3.Error as error:
            raise BayeliffError(
                f"The starter model at {path} cannot be read ({error}). Install Bayeliff again."
            ) from error
        self.lexicon = Lexicon.from_bytes(lexicon, frequencies)
        self.covered = tuple(self._packed)
        stored = self._unpack(ENGLISH)
        self.english = Language(stored)
        self.languages = {ENGLISH: self.english}
        rows = self.english.rows
        self._chunks: dict[str, tuple[Row, ...]] = {
            word: (row,) for word, row in rows.items() if "<" not in word
        }
        self._stop = self._chunks[EDGE]
        for chunk, (words, ends_sentence) in stored.chunks.items():
            found = tuple(map(rows.__getitem__, words))
            self._chunks[chunk] = found + self._stop if ends_sentence else found

    def __deepcopy__(self, _: object) -> "Starter":
        """It never changes."""
        return self

    def _unpack(self, code: str) -> Stored:
        return msgspec.json.decode(zlib.decompress(self._packed[code]), type=Stored)

    def language(self, code: str) -> Language:
        if code not in self.languages:
            self.languages[code] = Language(self._unpack(code))
        return self.languages[code]

    def read(self, text: str) -> list[Row]:
        """The English row of each token. The tokens are the same in any language."""
        rows: list[Row] = []
        known, stop = self._chunks.get, self._stop
        for chunk in split_chunks(text):
            if (found := known(chunk)) is None:
                found = self._read(chunk)
            if found is not stop or (rows and rows[-1].token):
                rows += found
        if rows and rows[-1].token:
            rows += stop
        return rows

    def _read(self, chunk: str) -> tuple[Row, ...]:
        words, ends_sentence = read_chunk(chunk, self.lexicon)
        known, foreignness = self.english.rows.get, self.lexicon.frequencies.foreignness
        rows = [
            known(w) or Row(w, foreignness=foreignness(w), place=n) for n, w in enumerate(words)
        ]
        return tuple(rows) + self._stop if ends_sentence else tuple(rows)

    def add_up(self, rows: list[Row]) -> tuple[str, list[Sums]]:
        """The likeliest language, and the sums in it and in any that words are borrowed from."""
        if sum([row.foreignness for row in rows]) <= HEAD_START:
            return ENGLISH, [add_up(rows, self.english.table)] if rows else []
        tokens = [row.token for row in rows]
        foreign = [row.token for row in rows if row.foreignness == FOREIGN]
        main, readings = self.lexicon.frequencies.readings(tokens, foreign, self.covered)
        sums = []
        for code, kept in readings.items():
            language = self.language(code)
            own = rows if code == ENGLISH else language.translate(rows)
            if kept:
                both = zip(own, kept, tokens, strict=True)
                own = [row if keep or not is_word(token) else UNKNOWN for row, keep, token in both]
            sums.append(add_up(own, language.table))
        return main, sums
