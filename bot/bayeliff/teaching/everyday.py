"""Texts that many members send in all innocence, so that one label must not flag them all."""

from bayeliff.model import Classifier
from bayeliff.scanning.identity import links
from bayeliff.settings import THRESHOLDS

MOST_WORDS = 4


def is_everyday(starter: Classifier, text: str) -> bool:
    """A few common words that the starter passes at any sensitivity, such as "gg"."""
    result = starter.classify(text)
    words = set(result.key.split())
    return (
        len(words) <= MOST_WORDS
        and result.probability < THRESHOLDS["strict"]
        and all(map(starter.knows, words))
        and not links(text)
    )
