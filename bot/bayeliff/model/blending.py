"""A server's model: the starter's score with the layer's weights, blended with its hints."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import hypot

import msgspec

from bayeliff.model.classifier import Classifier
from bayeliff.model.layer import Layer
from bayeliff.model.result import Evidence, Result, Score
from bayeliff.model.scoring import LEAST_SUSPECT
from bayeliff.text import Word
from bayeliff.text.shapes import Shape

# The log-odds that stand in for the starter's, as far as the labels show it to be blind here.
BLIND_LOG_ODDS = -4.5
HINT_WORDS = 26  # hints are averaged over a message's words and this many more
MOST_HINTED = 3.0  # log-odds, which the average approaches and never passes


def taught_model(starter: Classifier, layer: Layer) -> Classifier:
    return _TaughtClassifier(starter, layer) if layer.features else starter


class _TaughtClassifier(Classifier):
    def __init__(self, starter: Classifier, layer: Layer) -> None:
        super().__init__(starter, layer)
        self._blended = partial(_blended, layer)

    def classify(self, text: str) -> Result:
        return super().classify(text).rescored(self._blended)


class Blend(Score):
    """Its `shapes` have their final weights."""

    trust: float = 1.0
    hints: Mapping[str, float] = {}
    share: float = 0.0  # of each hint, in the score

    def evidence(self, words: Sequence[Word]) -> list[Evidence]:
        """A word's hint is shown where the word first stands."""
        found, size = super().evidence(words), len(self.shapes)
        weights = {item[:3]: self.trust * item.weight for item in found[size:]}
        for word in {word.text: word for word in reversed(words)}.values():
            if hint := self.hints.get(word.text):
                weights[word] = weights.get(word, 0.0) + self.share * hint
        return found[:size] + [Evidence(*word, weight) for word, weight in weights.items()]


def _blended(layer: Layer, abuse: Score, scam: Score | None) -> tuple[Score, Score | None]:
    """Hints go to the abuse score. The scam score takes them only where they lower it."""
    hints = layer.hints([term.word for term in abuse.terms])
    if scam is None:
        return _blend(abuse, layer, hints, {}), None
    shapes = {shape: layer.shape_hint(shape.name) for shape, _ in scam.shapes}
    lowering = sum(hints.values()) + sum(shapes.values()) < 0
    taken = (hints, shapes) if lowering else ({}, {})
    return _blend(abuse, layer, hints, shapes), _blend(scam, layer, *taken)


def _blend(
    score: Score, layer: Layer, hints: Mapping[str, float], shapes: Mapping[Shape, float]
) -> Score:
    """Hints never lower a suspect score, so that friendly words can hide nothing."""
    if not score.terms:
        return score
    trust, total = layer.trust, sum(hints.values()) + (sum(shapes.values()) if shapes else 0)
    share = 1 / hypot(len(hints) + HINT_WORDS, total / MOST_HINTED)
    shift = layer.prior + (1 - trust) * BLIND_LOG_ODDS
    log_odds = trust * score.log_odds + shift + share * total
    if score.log_odds > LEAST_SUSPECT and log_odds < score.log_odds + layer.prior:
        log_odds, prior = score.log_odds + layer.prior, score.prior + layer.prior
        return msgspec.structs.replace(score, log_odds=log_odds, prior=prior)
    both = score.shapes
    if shapes or both:
        own = dict(both)
        both = [(s, trust * own.get(s, 0) + share * shapes.get(s, 0)) for s in {**own, **shapes}]
    prior = trust * score.prior + shift
    summed = score.vocabulary, score.terms, score.lessons, score.first, score.last
    return Blend(log_odds, prior, *summed, both, trust, hints, share)
