"""The classifier: the starter model, with or without one server's labels on top."""

import copy
from functools import cache, cached_property
from math import inf
from typing import TYPE_CHECKING, Self
from zlib import crc32

from bayeliff.model.result import LEAST_SUSPECT, Result, highest, key_of_rows
from bayeliff.model.starter import PATH, UNKNOWN, Starter
from bayeliff.text import Word, characters, read_words
from bayeliff.text.languages import UNLISTED
from bayeliff.text.reading import VERSION, is_word

if TYPE_CHECKING:
    from bayeliff.model.layer import Layer

# Mixed scripts, a flag, Chinese, an accent, a link, digits for letters and lost spaces.
_UNUSUAL = "sπam 🇮🇹 個 café https://example.com f00d unheardofword"


class Classifier(Starter):
    """Scores messages, and says how it reads them. Threads may share it."""

    layer: "Layer | None" = None

    @staticmethod
    @cache
    def starter() -> "Classifier":
        """The model that ships with Bayeliff, loaded once."""
        return Classifier(PATH)

    def with_layer(self, layer: "Layer") -> Self:
        """The starter with this layer, in place of any other."""
        taught = copy.copy(self)
        taught.layer = layer
        return taught

    def classify(self, text: str) -> Result:
        rows, layer = self.read(text), self.layer
        language, sums = self.add_up(rows)
        harm_sums, tokens = sums, layer and [row.token for row in rows]
        if layer and tokens and (jokes := layer.in_jokes(tokens)):
            _, harm_sums = self.add_up([UNKNOWN if n in jokes else r for n, r in enumerate(rows)])
        abuse, scam = highest(harm_sums, "abuse"), highest(harm_sums, "scam", LEAST_SUSPECT)
        if scam < LEAST_SUSPECT:  # this only says that it holds a link or speaks of money
            scam = -inf
        if layer and tokens:
            abuse += layer.adjustment(tokens, abuse)
            if scam > abuse:  # labels never raise it: a taught insult is no sign of a scam
                scam += min(layer.adjustment(tokens, scam), 0)
        return Result(text, self, rows, sums, harm_sums, abuse, scam, language, max(scam, abuse))

    @cached_property
    def version(self) -> str:
        """Changes whenever any text could get another key or score."""
        return f"{VERSION}.{self.digest}.{crc32(characters.versions().encode()):x}"

    def preload(self) -> None:
        """Load what unusual messages need. Otherwise the first of them waits some 0.1 s."""
        _ = self.version, self.classify(_UNUSUAL).evidence

    def words(self, text: str) -> list[Word]:
        """The normalised words, as scored, with their spans in the raw text."""
        return read_words(text, self.lexicon)

    def normalised(self, text: str) -> str:
        """Those words, joined by spaces."""
        return key_of_rows(self.read(text))

    def key(self, text: str) -> str:
        """Those and the links, the same for every copy of a text: `lol <bad.example/x>`."""
        return key_of_rows(self.read(text), text)

    def knows(self, term: str) -> bool:
        """Whether the starter's English has this lower-case word, or this pair of words."""
        rows = list(map(self.rows.get, term.split(" ")))
        if len(rows) == 2 and rows[0] and rows[1]:
            return rows[1].name in rows[0].followers
        return term in self.lexicon.counts

    def frequency(self, word: str) -> float:
        """On the Zipf scale, in the language that uses it most. 2 stands for anything under 3.

        Two Chinese, Japanese or Korean characters are asked for with a space between them.
        """
        return (max(self.lexicon.frequencies.levels(word)) + UNLISTED) / 10

    def classes(self, text: str) -> list[str]:
        """The class of each of `words`, such as "slur", in the text's language; "" for none."""
        rows = self.read(text)
        own = next((each.rows for each in self.add_up(rows)[1]), rows)
        both = zip(own, rows, strict=True)
        return [a.word_class or b.word_class for a, b in both if is_word(b.token)]
