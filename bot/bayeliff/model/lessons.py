"""What scoring asks of a server's labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from bayeliff.model.vocabulary import Lessons


class TaughtWeights(Protocol):
    """What they add to the starter's weights, in every language."""

    def lessons(self, words: Sequence[str]) -> Lessons: ...

    def is_cleared(self, feature: str, text: str) -> bool: ...

    def kind_scores(self, words: Iterable[str]) -> Mapping[str, float]: ...
