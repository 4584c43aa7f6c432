"""The classifier: the starter model, with or without one server's layer on top."""

from collections.abc import Collection, Iterable
from functools import cache, cached_property, partial
from pathlib import Path
from zlib import crc32

from bayeliff.model import bayes
from bayeliff.model.caches import LAYER_BUDGET, SPELLING_BUDGET, STARTER_BUDGET, Cache
from bayeliff.model.result import Lessons, Result
from bayeliff.model.scoring import Scorer, Vocabularies
from bayeliff.model.starter import PATH, Starter
from bayeliff.text import Lexicon, Word, preload, read_chunk, read_words, split_chunks, unicode_data
from bayeliff.text.frequencies import ENGLISH, UNLISTED

# Raise this whenever features or their sums change; stored counts are then rebuilt.
SCORING_VERSION = 3


class Classifier(Scorer):
    """Scores messages, and says how it reads them. Threads may share it."""

    threshold = bayes.THRESHOLD

    def __init__(self, source: "Starter | Classifier", layer: Lessons | None = None) -> None:
        shared = source.vocabularies if isinstance(source, Classifier) else Vocabularies(source)
        super().__init__(shared, layer)
        self._untaught: Classifier = source if isinstance(source, Classifier) else self
        self._lexicon = self._starter.lexicon
        self._spellings = Cache(partial(_spelling, self._lexicon), SPELLING_BUDGET)

    @staticmethod
    @cache
    def starter() -> "Classifier":
        """The model that ships with Bayeliff, loaded once."""
        return Classifier.load(PATH)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        """A starter model that `python -m scripts.starter` wrote elsewhere."""
        return cls(Starter(path))

    def with_layer(self, layer: Lessons) -> "Classifier":
        """The starter with this layer, in place of any other."""
        return Classifier(self._untaught, layer)

    def classify(self, text: str) -> Result:
        result = super().classify(text)
        return result.taught(self._layer) if self._layer and result.tokens else result

    def tokens(self, text: str) -> list[str]:
        """The normalised words, with "" after each sentence."""
        return [word for sentence in self.sentences(text) for word in (*sentence, "")]

    @cached_property
    def version(self) -> str:
        """Changes whenever any text could get another key or score."""
        tables = crc32(unicode_data.versions().encode())
        return f"{SCORING_VERSION}.{self._starter.digest}.{tables:x}"

    def preload(self) -> None:
        """Load what unusual messages need. Otherwise the first of them waits some 0.1 s."""
        preload()
        self._lexicon.preload()
        _ = self.version
        for topic, weights in self._english.language.weights.items():
            weights.load()
            _ = self.vocabularies[ENGLISH, topic].contexts["you",]

    @staticmethod
    def forget() -> None:
        """Empty the caches, which hold the words, links and addresses of the messages scored."""
        STARTER_BUDGET.empty()
        LAYER_BUDGET.empty()
        SPELLING_BUDGET.empty()

    @property
    def covered(self) -> set[str]:
        """The codes of the languages that the starter was taught."""
        return self._starter.covered

    def words(self, text: str) -> list[Word]:
        """The normalised words, as scored, with their spans in the raw text."""
        return read_words(text, self._lexicon)

    def sentences(self, text: str) -> list[list[str]]:
        """Those words, by sentence."""
        return [words for line in self._spelt(text).split("\n") if (words := line.split())]

    def key(self, text: str) -> str:
        """Those words, joined by spaces."""
        return self._spelt(text).replace("\n", "")[:-1]

    def _spelt(self, text: str) -> str:
        return "".join(map(self._untaught._spellings.__getitem__, split_chunks(text)))

    def knows(self, word: str) -> bool:
        """Whether the starter's English corpora hold this lower-case word, or this pair."""
        if " " in word:
            first, second = map(self._english.words.__getitem__, word.split(" "))
            return second.name in first.followers
        return word in self._lexicon.counts

    @property
    def common_words(self) -> Collection[str]:
        """Those that they hold often, the commonest first."""
        return self._lexicon.common.keys()

    def frequency(self, word: str, languages: Iterable[str] | None = None) -> float:
        """On the Zipf scale, in the language that uses it most. 2 stands for anything under 3.

        With `languages`, only those codes count.
        Two Chinese, Japanese or Korean characters are asked for with a space between them.
        """
        frequencies = self._lexicon.frequencies
        if languages is None:
            return max(frequencies.entries(word)[1], default=UNLISTED) / 10
        uses = frequencies.uses(word)
        return max(uses.get(code, UNLISTED) for code in languages) / 10

    def classes(self, text: str) -> list[str]:
        """The class of each of `words`, such as "slur", in the text's language; "" for none."""
        code = self._untaught.classify(text).language
        terms = self.terms(text, code if code in self.covered else ENGLISH)
        both = zip(terms, self.terms(text, ENGLISH), strict=True)
        return [own.word_class or english.word_class for own, english in both if own.word]

    def word_class(self, word: str) -> str | None:
        """The class of one normalised word, in the language that it suggests by itself."""
        return next(filter(None, self.classes(word)), None)


def _spelling(lexicon: Lexicon, chunk: str) -> str:
    """Each word with a space after it, and a line break if a sentence ends. Nothing is weighed."""
    words, ends_sentence = read_chunk(chunk, lexicon)
    return " ".join([*words, "\n" if ends_sentence else ""])
