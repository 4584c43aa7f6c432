"""Texts that many members send in all innocence, so that one label must not flag them all."""

from itertools import pairwise

from bayeliff.model import Classifier
from bayeliff.model.counts import is_coined
from bayeliff.settings import THRESHOLDS

MOST_WORDS = 4


def is_everyday(starter: Classifier, text: str, key: str) -> bool:
    """A few common words and no link, which the starter passes at any sensitivity: "gg"."""
    words = key.split()
    if len(set(words)) > MOST_WORDS or key.endswith(">"):
        return False
    if any(is_coined(starter, term) for term in (*words, *map(" ".join, pairwise(words)))):
        return False
    return not starter.classify(text).exceeds(THRESHOLDS["strict"])
