"""The kinds of harm, and the multi-class naive Bayes that tells four of them apart."""

from collections.abc import Iterable, Sequence
from math import log1p
from typing import Literal, get_args

from bayeliff.text import features

Kind = Literal["insult", "hate", "threat", "sexual", "scam", "distress"]
KINDS: tuple[Kind, ...] = get_args(Kind)
HARMS = KINDS[:5]
# These share one score, and only then are told apart. Scam and distress each have their own.
ABUSES = KINDS[:4]


def kind_features(words: Sequence[str], classes: Sequence[str]) -> set[str]:
    """Words, pairs and classes, named so that no two types can clash."""
    found = {f"[{name}]" for name in classes if name} | {word for word in words if word}
    for _, before, word, context in features.places(words, classes):
        found.add(f"{before} {word}")
        if len(context) > 1:
            found.add(f"[{context[-2]} {context[-1]}]")
    return found


def log_likelihoods(rows: Iterable[Sequence[float]]) -> list[float]:
    """For each of `ABUSES`. The counts are weighted by surprise, which evens out their totals."""
    return [sum(map(log1p, column)) for column in zip((0.0,) * len(ABUSES), *rows, strict=True)]
