"""A quicker classifier for one large job, such as a file, that holds its texts anyway.

The bot's own classifier keeps nothing of a message, so it works out a rare chunk every time.
"""

from bayeliff.model.bayes import Row
from bayeliff.model.classifier import Classifier
from bayeliff.model.starter import Starter

MOST_CHUNKS = 50_000
LONGEST_CHUNK = 24


class _CachingStarter(Starter):
    """Shares a starter's counts, and adds the chunks that it reads to its own copy of the table."""

    def __init__(self, starter: Starter) -> None:
        vars(self).update(vars(starter))
        self._chunks = dict(self._chunks)
        self._full_size = len(self._chunks) + MOST_CHUNKS

    def _read(self, chunk: str) -> tuple[Row, ...]:
        rows = super()._read(chunk)
        if len(chunk) <= LONGEST_CHUNK and len(self._chunks) < self._full_size:
            self._chunks[chunk] = rows
        return rows


def with_cache(classifier: Classifier) -> Classifier:
    """It gives the same results. The cache goes when it does."""
    return Classifier(_CachingStarter(classifier._starter), classifier._layer)
