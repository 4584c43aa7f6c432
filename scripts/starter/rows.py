"""A training row, before and after it is read."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.classes import WordClasses
from bayeliff.text.features import EDGE
from bayeliff.text.shapes import shapes

FINE = "fine"
ABUSIVE = "abusive"  # of no one kind


class Row(NamedTuple):
    text: str
    kind: str  # one of the six, or one of the two above
    weight: float
    # Log-odds by which its source is more abusive than chat. Fitting allows for them, so that the
    # source's style does not have to explain them.
    excess: float = 0.0
    written: bool = False


class Message(NamedTuple):
    words: list[str]  # with an edge after each sentence
    classes: list[str]
    shapes: list[str]
    row: Row


class Example(NamedTuple):
    message: Message
    target: float  # the probability that it should get


def read(rows: Iterable[Row], lexicon: Lexicon, classes: WordClasses) -> Iterator[Message]:
    """Rows without words are left out."""

    @cache
    def chunk_of(chunk: str) -> tuple[tuple[str, ...], list[str], bool]:
        words, ends_sentence = read_chunk(chunk, lexicon)
        return words, classes.of_chunk(words), ends_sentence

    for row in rows:
        message = Message([], [], [shape.name for shape in shapes(row.text)], row)
        for words, names, ends_sentence in map(chunk_of, [*split_chunks(row.text), "\n"]):
            message.words.extend(words)
            message.classes.extend(names)
            if ends_sentence and message.words and message.words[-1] != EDGE:
                message.words.append(EDGE)
                message.classes.append("")
        if message.words:
            yield message
