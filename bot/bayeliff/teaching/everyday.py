"""Texts that many members send in all innocence, so that one label must not flag them all."""

from bayeliff.model import Classifier
from bayeliff.settings import THRESHOLDS

MOST_WORDS = 4


def is_everyday(starter: Classifier, text: str, key: str) -> bool:
    """A few common words that the starter passes at any sensitivity, such as "gg"."""
    words = set(key.split())  # a link among them is no common word
    return (
        len(words) <= MOST_WORDS
        and all(map(starter.knows, words))
        and starter.classify(text).probability < THRESHOLDS["strict"]
    )
