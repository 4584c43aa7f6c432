"""The classifier: the starter model, with or without one server's labels on top."""

from collections.abc import Collection
from functools import cache, cached_property
from math import inf
from pathlib import Path
from zlib import crc32

from bayeliff.model import bayes
from bayeliff.model.result import LEAST_SUSPECT, Lessons, Result, highest, key_of_rows
from bayeliff.model.starter import PATH, UNKNOWN, Starter
from bayeliff.text import Word, characters, read_words
from bayeliff.text.languages import UNLISTED
from bayeliff.text.reading import is_word

# Raise this whenever tokens or their sums change; stored counts are then rebuilt.
SCORING_VERSION = 4


class Classifier:
    """Scores messages, and says how it reads them. Threads may share it."""

    threshold = bayes.THRESHOLD

    def __init__(self, starter: Starter, layer: Lessons | None = None) -> None:
        self._starter, self._layer, self._lexicon = starter, layer, starter.lexicon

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
        return Classifier(self._starter, layer)

    def with_cache(self) -> "Classifier":
        """A quicker one for one large job, such as a file, that holds its texts anyway.

        Any other keeps nothing of a message, so it works out a rare word every time.
        """
        return Classifier(self._starter.with_cache(), self._layer)

    def classify(self, text: str) -> Result:
        starter, layer = self._starter, self._layer
        rows = starter.read(text)
        language, sums = starter.add_up(rows)
        harm_sums = sums
        tokens = [row.token for row in rows] if layer else None
        if layer and tokens and (jokes := layer.in_jokes(tokens)):
            _, harm_sums = starter.add_up(
                [UNKNOWN if n in jokes else r for n, r in enumerate(rows)]
            )
        abuse, scam = highest(harm_sums, "abuse"), highest(harm_sums, "scam", LEAST_SUSPECT)
        if scam < LEAST_SUSPECT:  # this only says that it holds a link or speaks of money
            scam = -inf
        if layer and tokens:
            abuse += layer.term(tokens, abuse)
            if scam > abuse:  # labels never raise it: a taught insult is no sign of a scam
                scam += min(layer.term(tokens, scam), 0)
        log_odds = max(scam, abuse)
        return Result(text, starter, layer, rows, sums, harm_sums, abuse, scam, language, log_odds)

    @cached_property
    def version(self) -> str:
        """Changes whenever any text could get another key or score."""
        tables = crc32(characters.versions().encode())
        return f"{SCORING_VERSION}.{self._starter.digest}.{tables:x}"

    def preload(self) -> None:
        """Load what unusual messages need. Otherwise the first of them waits some 0.1 s."""
        characters.preload()
        self._lexicon.preload()
        _ = self.version, self.classify("https://example.com")

    @property
    def covered(self) -> set[str]:
        """The codes of the languages that the starter was taught."""
        return set(self._starter.covered)

    def tokens(self, text: str) -> list[str]:
        """The normalised words and shapes, such as "<invite>", with "" after each sentence."""
        return [row.token for row in self._starter.read(text)]

    def words(self, text: str) -> list[Word]:
        """The normalised words, as scored, with their spans in the raw text."""
        return read_words(text, self._lexicon)

    def key(self, text: str) -> str:
        """Those words, joined by spaces."""
        return key_of_rows(self._starter.read(text))

    def identity(self, text: str) -> str:
        """The key and the links, such as `lol <bad.example/x>`."""
        return key_of_rows(self._starter.read(text), text)

    def knows(self, term: str) -> bool:
        """Whether the starter's English has this lower-case word, or this pair of words."""
        rows = list(map(self._starter.rows.get, term.split(" ")))
        if len(rows) == 2 and rows[0] and rows[1]:
            return rows[1].name in rows[0].followers
        return term in self._lexicon.counts

    @property
    def common_words(self) -> Collection[str]:
        """Those that its corpora hold often, the commonest first."""
        return self._lexicon.common.keys()

    def frequency(self, word: str) -> float:
        """On the Zipf scale, in the language that uses it most. 2 stands for anything under 3.

        Two Chinese, Japanese or Korean characters are asked for with a space between them.
        """
        return (max(self._lexicon.frequencies.levels(word)) + UNLISTED) / 10

    def classes(self, text: str) -> list[str]:
        """The class of each of `words`, such as "slur", in the text's language; "" for none."""
        rows = self._starter.read(text)
        own = next((each.rows for each in self._starter.add_up(rows)[1]), rows)
        both = zip(own, rows, strict=True)
        return [a.word_class or b.word_class for a, b in both if is_word(b.token)]

    def word_class(self, word: str) -> str | None:
        """The class of one normalised word, in the language that it suggests by itself."""
        return next(filter(None, self.classes(word)), None)
