"""Rows -> sparse matrices of the same passages and features that the classifier scores."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bayeliff.model import passages
from bayeliff.model.starter import CLASS_KINDS
from bayeliff.text import Lexicon, features, read_chunk, split_chunks

# A feature in fewer sentences is dropped: it is noise, and might quote one person.
LEAST_SENTENCES = {"word": 3, "gram": 8, "pair": 4, "class": 5, "meeting": 5, "run": 5}

Vector = NDArray[np.float32]
_Key = TypeVar("_Key", bound=Hashable)


class _Table(Generic[_Key]):
    """A sparse matrix that grows by rows, and gives each new key a column."""

    def __init__(self) -> None:
        self.keys: dict[_Key, int] = {}
        self._columns, self._ends = array("i"), array("i", [0])

    def add(self, keys: Iterable[_Key]) -> None:
        known = self.keys
        self._columns.extend([known.setdefault(key, len(known)) for key in keys])
        self._ends.append(len(self._columns))

    def matrix(self) -> sparse.csr_array:
        ones = np.ones(len(self._columns), np.float32)
        shape = len(self._ends) - 1, len(self.keys)
        return sparse.csr_array((ones, self._columns, self._ends), shape)


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._read_chunk = cache(partial(read_chunk, lexicon=lexicon))

    def sentences(self, text: str) -> Iterator[list[str]]:
        words: list[str] = []
        stops = []
        for found, ends_sentence in map(self._read_chunk, split_chunks(text)):
            words += found
            if ends_sentence:
                stops.append(len(words))
        return (words[start:end] for start, end in passages.sentence_spans([*stops, len(words)]))


class Matrix:
    """Passages by features. It is kept as a product, so that a word's n-grams are summed once."""

    def __init__(self, messages: Iterable[list[list[str]]], classes: Mapping[str, str]) -> None:
        """Each message is a list of sentences, and has at least one."""
        self._spelling = cache(lambda word: features.starter_spelling(word, classes.get(word, "")))
        self._classes = classes
        words, contexts, grouping = _Table[str](), _Table[tuple[str, str]](), _Table[int]()
        self._read(messages, words, contexts, grouping)
        held, context = words.matrix(), contexts.matrix()
        spellings = _Table[tuple[str, str]]()
        for name, grams in map(self._spelling, words.keys):
            spellings.add([("word", name), *(("gram", gram) for gram in grams)])
        self._grouping, spelled = grouping.matrix(), spellings.matrix()
        sizes = self._grouping @ (held @ (spelled.sum(axis=1) + 1) + 1)
        self.scales = np.array([passages.scale(size) for size in sizes.tolist()], np.float32)
        self._spelled, own = _common(spelled, spellings, held.sum(axis=0) @ spelled)
        context, others = _common(context, contexts, context.sum(axis=0))
        self._sentences = sparse.hstack([held, context], format="csr")
        self.features = own + others  # each a kind and a name

    def _read(
        self,
        messages: Iterable[list[list[str]]],
        words: _Table[str],
        contexts: _Table[tuple[str, str]],
        grouping: _Table[int],
    ) -> None:
        owners = []
        for number, sentences in enumerate(messages):
            first = len(grouping.keys)
            for place, sentence in enumerate(sentences, first):
                words.add(dict.fromkeys(sentence))
                contexts.add(self._context(sentence))
                grouping.add([place])
                owners.append(number)
            if passages.is_read_whole(len(sentences), sum(map(len, sentences))):
                grouping.add(range(first, first + len(sentences)))
                owners.append(number)
        self.owners = np.array(owners)  # each passage's message

    def _context(self, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        for first, second in features.pairs(words):
            yield "pair", f"{self._spelling(first)[0]} {self._spelling(second)[0]}"
        classes = [self._classes[word] for word in words if word in self._classes]
        for feature in features.class_features(classes):
            yield CLASS_KINDS[len(feature) - 1], " ".join(feature)

    def passage_sums(self, by_feature: Vector) -> Vector:
        own, others = np.split(by_feature, [self._spelled.shape[1]])
        return self._grouping @ (self._sentences @ np.concatenate([self._spelled @ own, others]))

    def feature_sums(self, by_passage: Vector) -> Vector:
        sums = self._sentences.T @ (self._grouping.T @ by_passage)
        by_word, others = np.split(sums, [self._spelled.shape[0]])
        return np.concatenate([self._spelled.T @ by_word, others])


def _common(
    matrix: sparse.csr_array, table: _Table[tuple[str, str]], uses: Vector
) -> tuple[sparse.csr_array, list[tuple[str, str]]]:
    named = list(table.keys)
    kept = np.flatnonzero(uses >= [LEAST_SENTENCES[kind] for kind, _ in named])
    return matrix[:, kept], [named[column] for column in kept]
