"""Messages -> arrays with a cell for each word, holding the features that the classifier sums."""

from array import array
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bayeliff.text import features
from bayeliff.text.features import EDGE, Feature
from scripts.starter.augment import UNSPELT
from scripts.starter.rows import Message

# A feature of fewer uses in the corpora is dropped: it is noise, and might quote one person.
LEAST_USES = {"word": 3, "gram": 8, "pair": 4, "class": 1, "meeting": 5, "run": 5, "shape": 1}
WRITTEN_USES = 4  # what a use in a written example counts for

Vector = NDArray[np.float32]
Indices = NDArray[np.int32]
_Key = TypeVar("_Key", bound=Hashable)


class Numbers(dict[_Key, int], Generic[_Key]):
    def __missing__(self, key: _Key) -> int:
        number = self[key] = len(self)
        return number


class Matrix:
    """A *part* is a word, a pair, a context or a message's shapes: a set of features that recurs.

    Part 0 is empty. `owners` gives each cell's message.
    """

    def __init__(self, messages: Sequence[Message], *, with_shapes: bool) -> None:
        parts: Numbers[tuple[object, ...]] = Numbers({("context", ()): 0})
        cells = array("i")
        for message in messages:
            cells.extend(_cells(message, parts))
        self.words, self.pairs, self.contexts = np.array(cells, np.int32).reshape(-1, 3).T.copy()
        self.edges = self.words == parts["word", EDGE, ""]
        self.shapes = np.array(
            [parts["shapes", *m.shapes] * with_shapes for m in messages], np.int32
        )
        self._lay_out(np.array([len(message.words) for message in messages]))
        numbers: Numbers[Feature] = Numbers()
        self._table = table([numbers[each] for each in _features(*part)] for part in parts)
        self.features = list(numbers)
        says = np.array([WRITTEN_USES if m.row.written else 1 for m in messages], np.float32)
        uses = self.feature_sums(says[self.owners], says[self.owners], says)
        self.keep_features(uses >= np.array([LEAST_USES[kind] for kind, _ in self.features]))

    def _lay_out(self, lengths: NDArray[np.int64]) -> None:
        self.lengths, self.starts = lengths, np.cumsum(lengths) - lengths
        self.owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def keep_features(self, kept: NDArray[np.bool_]) -> None:
        self._table = self._table[:, np.flatnonzero(kept)]
        self.features = [self.features[at] for at in np.flatnonzero(kept)]

    def keep_messages(self, kept: NDArray[np.bool_]) -> None:
        cells = kept[self.owners]
        self.words, self.pairs = self.words[cells], self.pairs[cells]
        self.contexts, self.edges = self.contexts[cells], self.edges[cells]
        self.shapes = self.shapes[kept]
        self._lay_out(self.lengths[kept])

    def weights(self, by_feature: Vector) -> tuple[Vector, Vector, Vector]:
        """Each cell's own weight and that of its pair, and each message's for its shapes."""
        by_part = self._table @ by_feature
        own = by_part[self.words] + by_part[self.contexts]
        return own, by_part[self.pairs], by_part[self.shapes]

    def feature_sums(self, by_own: Vector, by_pair: Vector, by_message: Vector) -> Vector:
        uses = (self.words, self.contexts, self.pairs, self.shapes)
        says = (by_own, by_own, by_pair, by_message)
        size = self._table.shape[0]
        by_part = sum(np.bincount(part, say, size) for part, say in zip(uses, says, strict=True))
        sums: Vector = self._table.T @ np.asarray(by_part, np.float32)
        return sums


@cache
def _name(word: str, word_class: str) -> str:
    return features.spelling(word, word_class)[0]


def _cells(message: Message, parts: Numbers[tuple[object, ...]]) -> list[int]:
    words, classes = message.words, message.classes
    cells = [0] * (3 * len(words))
    for at, before, word, context in features.places(words, classes):
        names = _name(before, classes[at - 1]), _name(word, classes[at])
        if word != UNSPELT:
            cells[3 * at] = parts["word", word, classes[at]]
        if UNSPELT not in names:
            cells[3 * at + 1] = parts["pair", *names]
        cells[3 * at + 2] = parts["context", context]
    return cells


def _features(sort: object, *names: object) -> list[Feature]:
    match sort, names:
        case "word", (str(word), str(word_class)):
            return features.of_word(word, word_class)
        case "pair", (str(before), str(name)):
            return [features.of_pair(before, name)]
        case "context", (tuple(context),):
            return features.of_context(context)
    return [("shape", str(name)) for name in names]


def table(rows: Iterable[list[int]]) -> sparse.csr_array:
    columns, ends = array("i"), array("i", [0])
    for row in rows:
        columns.extend(row)
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends))
