"""A server's answer to a text: its labels first, then its phrases, then its model."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from bayeliff.model import Classifier, Result
from bayeliff.scanning.identity import key_of
from bayeliff.scanning.matching import Phrases
from bayeliff.scanning.precedents import Precedent


class Judgement(NamedTuple):
    text: str
    result: Result  # the model's score and evidence, with spans into the text as given
    flagged: bool
    reason: Literal["model", "label", "phrase"] = "model"
    phrase: str = ""  # the always-flag phrase that matched

    @property
    def probability(self) -> float:
        return self.result.probability

    @property
    def key(self) -> str:
        """The text's identity. Never-flag phrases, which the result leaves out, are part of it."""
        return key_of(self.text, Classifier.starter().key(self.text))


class Judge:
    """Labels and phrases change it in place, on the event loop."""

    __slots__ = ("_always", "_never", "classifier", "phrase_revision", "precedents", "revision")

    def __init__(
        self,
        classifier: Classifier,
        precedents: dict[str, Precedent] | None = None,
        phrases: Mapping[str, bool] | None = None,
        revision: int = 0,
    ) -> None:
        self.classifier = classifier
        self.precedents = precedents or {}
        self.revision = revision
        self.phrase_revision = -1
        self.set_phrases(phrases or {})

    def set_phrases(self, phrases: Mapping[str, bool]) -> None:
        rules = phrases.items()
        self._always = Phrases.of(self.classifier, [text for text, flag in rules if flag])
        self._never = Phrases.of(self.classifier, [text for text, flag in rules if not flag])

    def judge(self, text: str, threshold: float) -> Judgement:
        result = self.classifier.classify(text)
        precedent = self.precedents.get(key_of(text, result.key)) if self.precedents else None
        if self._never and self._never.first_in(result.key):
            result = self.classifier.classify(self._never.blanked(text))
        if precedent and (threshold >= precedent.passes_from or precedent.abusive):
            return Judgement(text, result, threshold < precedent.passes_from, "label")
        if self._always and (phrase := self._always.first_in(result.key)):
            return Judgement(text, result, True, "phrase", phrase)
        return Judgement(text, result, result.probability > threshold)
