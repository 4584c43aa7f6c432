"""The classifier: the starter model, with or without one server's layer on top."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bayeliff.model import passages
from bayeliff.model.result import THRESHOLD, Result
from bayeliff.model.starter import PATH, Starter
from bayeliff.model.vocabulary import Term, Vocabulary
from bayeliff.text import VERSION as READER_VERSION
from bayeliff.text import Word, preload, read_words, split_chunks
from bayeliff.text.features import Ids, passage_ids

if TYPE_CHECKING:
    from bayeliff.model.layer import Layer
    from bayeliff.model.usage import Usage

# Raise this whenever features, their ids or their sums change; stored counts are then rebuilt.
SCORING_VERSION = 1


class Features(NamedTuple):
    """A key as one passage. A layer adds `scale` times the weights of `ids` to `log_odds`."""

    ids: list[int]
    scale: float
    log_odds: float


class Classifier:
    """Scores messages. It never changes, and threads may share it."""

    threshold = THRESHOLD

    def __init__(self, untaught: Vocabulary, layer: "Layer | None" = None) -> None:
        self._untaught = untaught
        self._vocabulary = untaught if layer is None else untaught.with_layer(layer)
        self._starter = untaught.starter
        self.version = f"{READER_VERSION}.{SCORING_VERSION}.{self._starter.digest}"

    @staticmethod
    @cache
    def starter() -> "Classifier":
        """The model that ships with Bayeliff, loaded once."""
        return Classifier.load(PATH)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        """A starter model that scripts/build_starter.py wrote elsewhere."""
        return cls(Vocabulary.of(Starter(path)))

    def with_layer(self, layer: "Layer") -> "Classifier":
        """The starter with this layer, in place of any other."""
        return Classifier(self._untaught, layer)

    def preload(self) -> None:
        """Load what unusual messages need. Otherwise the first of them waits some 0.1 s."""
        preload()
        self._starter.lexicon.preload()

    def classify(self, text: str) -> Result:
        vocabulary = self._vocabulary
        stops = []
        terms: list[Term] = []
        for found, ends_sentence in map(vocabulary.chunks.__getitem__, split_chunks(text)):
            terms += found
            if ends_sentence:
                stops.append(len(terms))
        stops.append(len(terms))
        return Result(text, terms, passages.worst_passage(terms, stops, vocabulary), vocabulary)

    def words(self, text: str) -> list[Word]:
        """The normalised words, as scored, with their spans in the raw text."""
        return read_words(text, self._starter.lexicon)

    def key(self, text: str) -> str:
        """Those words, joined by spaces. Texts with the same key share a label."""
        chunks = self._untaught.chunks
        return " ".join([term.word for chunk in split_chunks(text) for term in chunks[chunk][0]])

    def knows(self, word: str) -> bool:
        """Whether the starter's corpora hold this lower-case word."""
        return word in self._starter.lexicon.counts

    def word_class(self, word: str) -> str | None:
        """The list in scripts/word_classes that holds this normalised word, such as "slur"."""
        return self._starter.classes.get(word)

    def features(self, key: str) -> Features:
        words = key.split()
        terms = [self._untaught.terms[word] for word in words]
        total, size = passages.summed(terms, self._untaught)
        scale = passages.scale(size)
        return Features(passage_ids(words), scale, self._starter.prior + scale * total)

    def usage(self, ids: Ids) -> "Usage":
        # Imported late: scoring alone does not need numpy.
        from bayeliff.model.usage import usage

        return usage(self._starter.path, ids)
