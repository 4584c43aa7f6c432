"""What the classifier says about one message. The costly parts are worked out when asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import exp
from typing import NamedTuple

import msgspec

from bayeliff.model.passages import Verdict
from bayeliff.model.vocabulary import Term, Vocabulary
from bayeliff.text import features, read_words

THRESHOLD = 0.5
_MOST_LOG_ODDS = 700.0  # exp() overflows soon after


class Evidence(NamedTuple):
    """A normalised word, its span in the raw text, and its log-odds toward abusive."""

    word: str
    start: int
    end: int
    weight: float


class Result(msgspec.Struct, gc=False, eq=False):
    """`prior` and the weights of the `evidence` add up to `log_odds`."""

    _text: str
    _terms: Sequence[Term]
    _verdict: Verdict
    _vocabulary: Vocabulary

    def __repr__(self) -> str:
        return f"Result(probability={self.probability:.3f}, flagged={self.flagged})"

    @property
    def log_odds(self) -> float:
        return self._verdict[0]

    @property
    def prior(self) -> float:
        return self._verdict[1]

    @property
    def probability(self) -> float:
        against = -self._verdict[0]
        return 1 / (1 + exp(against)) if against < _MOST_LOG_ODDS else 0.0

    @property
    def flagged(self) -> bool:
        return self.probability >= THRESHOLD

    @property
    def key(self) -> str:
        """The normalised words of the whole message, joined by spaces."""
        return " ".join([term.word for term in self._terms])

    @property
    def span(self) -> tuple[int, int]:
        """Where in the raw text the deciding passage is."""
        evidence = self.evidence
        if not evidence:
            return 0, 0
        return min(word.start for word in evidence), max(word.end for word in evidence)

    @property
    def evidence(self) -> list[Evidence]:
        """The words of the deciding passage, the strongest push toward abusive first."""
        _, _, scale, spans = self._verdict
        words = read_words(self._text, self._vocabulary.starter.lexicon)
        weights: dict[int, float] = defaultdict(float)
        for start, end in spans:
            for weight, places in _features(self._terms[start:end], self._vocabulary):
                for place in places:
                    weights[start + place] += scale * weight / len(places)
        evidence = [Evidence(*words[place], weight) for place, weight in sorted(weights.items())]
        return sorted(evidence, key=lambda word: -word.weight)


def _features(terms: Sequence[Term], vocabulary: Vocabulary) -> Iterator[tuple[float, list[int]]]:
    """The weights that `passages.summed` adds up, each with the words that share the credit."""
    first_places = {term.word: place for place, term in reversed(list(enumerate(terms)))}
    for place, term in enumerate(terms):
        yield term.weight if first_places[term.word] == place else 0.0, [place]
    pairs = list(pairwise([features.EDGE, *(term.word for term in terms), features.EDGE]))
    for pair in dict.fromkeys(pairs):
        before, after, at = *map(vocabulary.terms.__getitem__, pair), pairs.index(pair)
        weight = before.followers.get(after.name, 0.0) + before.taught.get(after.hash, 0.0)
        yield weight, [place for place in (at - 1, at) if 0 <= place < len(terms)]
    classed = {place: term.mark for place, term in enumerate(terms) if term.mark}
    for feature in features.class_features(list(classed.values())):
        weight = vocabulary.starter.class_features.get(feature, 0.0)
        yield weight, [place for place, name in classed.items() if name in feature]
