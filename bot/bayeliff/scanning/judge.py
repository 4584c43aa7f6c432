"""A server's answer to a text: its labels first, then its phrases, then its model."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from bayeliff.model import Classifier, Result
from bayeliff.scanning.matching import Phrases


class Judgement(NamedTuple):
    result: Result  # the model's score and evidence, with spans into the text as given
    flagged: bool
    reason: Literal["model", "label", "phrase"] = "model"
    phrase: str = ""  # the always-flag phrase that matched

    @property
    def probability(self) -> float:
        return self.result.probability


class Judge:
    """Never changed once built, so that swapping in a new one is a single step."""

    __slots__ = ("_always", "_never", "classifier", "revision", "verdicts")

    def __init__(
        self,
        classifier: Classifier,
        verdicts: Mapping[str, bool] | None = None,
        phrases: Mapping[str, bool] | None = None,
        revision: int = 0,
    ) -> None:
        self.classifier = classifier
        self.verdicts = verdicts or {}
        self.revision = revision
        rules = (phrases or {}).items()
        self._always = Phrases.of(classifier, [text for text, flag in rules if flag])
        self._never = Phrases.of(classifier, [text for text, flag in rules if not flag])

    def judge(self, text: str, threshold: float) -> Judgement:
        result = self.classifier.classify(text)
        verdict = self.verdicts.get(result.key) if self.verdicts else None
        if self._never and self._never.first_in(result.key):
            result = self.classifier.classify(self._never.blanked(text))
        if verdict is not None:
            return Judgement(result, verdict, "label")
        if self._always and (phrase := self._always.first_in(result.key)):
            return Judgement(result, True, "phrase", phrase)
        return Judgement(result, result.probability > threshold)
