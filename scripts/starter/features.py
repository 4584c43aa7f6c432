"""Which rows a language's table has, and what is counted at each token of a message."""

import zlib
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from bayeliff.model.bayes import REACH, Row
from bayeliff.model.starter import STEM, UNKNOWN, Language, entries_for
from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.reading import EDGE, is_word
from bayeliff.text.shapes import DETAILS, FALSE_LINKS
from scripts.starter.wordlists import HARSH, NAME, PLAIN, WordClasses
from scripts.starter.written import Example

# Every word of these classes is counted as the class, so that no identity is favoured.
ANONYMOUS = frozenset({"group", "identity"})
DETAIL = "detail"  # the class of a phone number, an address and the like
PLANTED = "??"  # the name of a word of which only the class is known
GRAM_SIZES = (3, 4, 5)
# A rare word takes the row of its longest beginning that has one. English has enough examples.
STEM_SIZES = (4, 5, 6, 8)
# A feature of fewer uses in the corpora is dropped: it is noise, and might quote one person.
LEAST_USES = {"word": 3, "gram": 8, "pair": 4, "class": 1, "meeting": 5, "skip": 5, "run": 5}
WRITTEN_USES = 4  # what a use in a written example counts for
LINES_IN_A_BUCKET = 8

Feature = tuple[str, str]  # its type, such as "word" or "pair", and its name
Part = tuple[str, ...]  # a row, a pair or a context: a set of features that recurs


class Message(NamedTuple):
    rows: list[Row]
    example: Example


class Reader:
    """Reads as `Starter.read` does, before there is a starter."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._edge = lexicon, Row(EDGE)
        self._chunk = cache(self._read_chunk)

    def _read_chunk(self, chunk: str) -> tuple[list[Row], bool]:
        words, ends_sentence = read_chunk(chunk, self._lexicon)
        return [Row(word, place=place) for place, word in enumerate(words)], ends_sentence

    def rows(self, text: str) -> list[Row]:
        rows: list[Row] = []
        for found, ends_sentence in map(self._chunk, [*split_chunks(text), "\n"]):
            rows += found
            if ends_sentence and rows and rows[-1].token:
                rows.append(self._edge)
        return rows


class Vocabulary:
    """A language's rows, and the parts that its messages are counted by."""

    def __init__(self, classes: WordClasses, names: Collection[str]) -> None:
        self._classes, self._names = classes, names
        self.word_classes = {*classes.values(), DETAIL} - {PLAIN, NAME}
        self.rows = {EDGE: Row(EDGE, EDGE)}
        self.extra: set[str] = set()  # words with a weight of their own, but another row's name
        self._parts: dict[Part, int] = {("none",): 0}
        self.parts = list(self._parts)
        self.add([entry for entry in classes if " " not in entry])
        self.add([f"<{name}>" for name in sorted(DETAILS | FALSE_LINKS)])

    def add(self, tokens: Collection[str]) -> None:
        for token in filter(None, tokens):
            word = token.removesuffix(STEM)
            own = self._classes.get(token) or self._classes.of_word(word)
            if own == NAME or (not own and word in self._names):
                self.rows[token] = Row(token)
            elif own in ANONYMOUS:
                self.rows[token] = Row(token, f"<{own}>", word_class=own)
            else:
                own = DETAIL if token[1:-1] in DETAILS and not is_word(token) else own
                self.rows[token] = Row(token, token, word_class="" if own == PLAIN else own)

    def add_used(self, messages: Sequence[Message], *, with_stems: bool) -> None:
        uses: Counter[str] = Counter()
        for rows, example in messages:
            uses.update([row.token for row in rows] * (WRITTEN_USES if example.written else 1))
        # The commonest rows come first, and so lie close together in memory.
        listed, self.rows = self.rows, {}
        common = (token for token, count in uses.most_common() if count >= LEAST_USES["word"])
        # Anonymous editors sign with their IP addresses, which must not be shipped.
        self.add([token for token in common if token.count(".") < 3 or not token[0].isdigit()])
        self.rows |= listed
        if with_stems:
            words = [word for word in uses if is_word(word) and word not in self._names]
            stems = Counter(w[:size] + STEM for w in words for size in STEM_SIZES if len(w) >= size)
            self.add([stem for stem, forms in stems.items() if forms > 1])

    def add_extra(self, messages: Sequence[Message]) -> None:
        """The words of these messages get rows that weigh as before in every other topic."""
        for token in sorted({row.token for rows, _ in messages for row in rows} - self.rows.keys()):
            if token not in self._names:
                before = self.row(token)
                self.extra.add(token)
                self.rows[token] = Row(token, before.name, word_class=before.word_class)

    def row(self, token: str) -> Row:
        return next(filter(None, map(self.rows.get, entries_for(token))), UNKNOWN)

    def language(self, pairs: Mapping[str, int]) -> Language:
        """The rows as they stand, as any language but English is stored."""
        lines = {name: [f"{weight:x}"] for name, weight in pairs.items()}
        for token, row in self.rows.items():
            lines[token] = [
                f"{row.weight:x}",
                row.word_class,
                "" if row.name == token else row.name,
            ]
        compounds = sorted((entry.split(" ") for entry in self._classes if " " in entry), key=len)
        for parts in compounds:
            own = self._classes[" ".join(parts)]
            counts = "" if own in (*ANONYMOUS, NAME) else "1"
            lines[" ".join(parts)] = ["" if own in (PLAIN, NAME) else own, counts]
            lines[" ".join([*parts[:2], "+"])] = [str(len(parts))]
        buckets = [b""] * (1 + len(lines) // LINES_IN_A_BUCKET)
        for key, fields in lines.items():
            line = "\t".join([f"\n{key}", *fields])
            buckets[zlib.crc32(key.encode()) % len(buckets)] += line.encode()
        return Language(0, {}, {}, bool(compounds), buckets)

    def cells(self, rows: Sequence[Row]) -> "array[int]":
        """As `bayes.add_up` weighs each token: the numbers of its row, context and two pairs."""
        cells, names = array("i"), [EDGE, EDGE, EDGE]
        first = second = ""
        classed_at, left = 0, self._number(("pair", EDGE, rows[0].name))
        for at, row in enumerate(rows[:-1]):
            context, right = 0, self._number(("pair", row.name, rows[at + 1].name))
            if row.word_class:
                if at - classed_at > REACH:
                    first = second = ""
                context = self._number(("context", first, second, row.word_class))
                first = first if first and second in HARSH else second
                second, classed_at = row.word_class, at
            elif not row.name:
                first = second = ""
            own = self._number(("row", row.token))
            cells.extend((0, 0, 0, 0) if row.name in names[-3:] else (own, context, left, right))
            names.append(row.name)
            left = right
        return cells

    def _number(self, part: Part) -> int:
        if (number := self._parts.get(part)) is None:
            number = self._parts[part] = len(self.parts)
            self.parts.append(part)
        return number

    def features(self, part: Part) -> Iterator[Feature]:
        match part:
            case "row", token if token in self.rows and token:
                if token in self.extra:
                    yield "word", token
                if (name := self.rows[token].name) != UNKNOWN.name:
                    yield "word", name
                    yield from _grams(name)
            case "pair", before, after if UNKNOWN.name not in part and PLANTED not in part:
                yield "pair", f"{before}+{after}"
            case "context", first, second, own:
                yield "class", own
                yield "meeting", f"{second}+{own}"
                if first:
                    yield "run", f"{first}+{second}+{own}"
                yield from self.features(("skip", first, own))
            case "skip", first, own if first:
                yield "skip", f"{first}+{own}"


def _grams(name: str) -> Iterator[Feature]:
    """The runs of 3 to 5 letters in a word, its two ends included."""
    if len(name) > 1 and is_word(name):
        marked = f"<{name[:-1]}" if name.endswith(STEM) else f"<{name}>"
        for size in GRAM_SIZES:
            yield from (("gram", marked[at : at + size]) for at in range(len(marked) - size + 1))
