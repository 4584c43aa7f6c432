"""A server's answer to a text: its labels first, then its phrases, then its model."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from bayeliff.model import Classifier, Result
from bayeliff.scanning.identity import key_of
from bayeliff.scanning.matching import Match, Phrasebook, blanked
from bayeliff.scanning.precedents import Precedent


class Judgement(NamedTuple):
    text: str
    result: Result  # the model's score and evidence, with spans into the text as given
    flagged: bool
    reason: Literal["model", "label", "phrase"] = "model"
    matches: tuple[Match, ...] = ()  # every phrase that applied

    @property
    def phrase(self) -> str:
        """The always-flag phrase that decided it, if one did."""
        always = (match.phrase.text for match in self.matches if match.flag)
        return next(always) if self.reason == "phrase" else ""

    @property
    def probability(self) -> float:
        return self.result.probability

    @property
    def key(self) -> str:
        """The text's identity. Never-flag phrases, which the result leaves out, are part of it."""
        return key_of(self.text, Classifier.starter().key(self.text))


class Judge:
    """Labels and phrases change it in place, on the event loop."""

    __slots__ = ("classifier", "phrase_revision", "phrases", "precedents", "revision")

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
        self.phrases = Phrasebook(phrases or {})

    def judge(self, text: str, threshold: float) -> Judgement:
        result = self.classifier.classify(text)
        precedent = self.precedents.get(key_of(text, result.key)) if self.precedents else None
        matches = self.phrases.find(text, result.key) if self.phrases.rules else ()
        if matches and (never := [match for match in matches if not match.flag]):
            result = self.classifier.classify(blanked(text, never))
        if precedent and (threshold >= precedent.passes_from or precedent.abusive):
            return Judgement(text, result, threshold < precedent.passes_from, "label", matches)
        if matches and any(match.flag for match in matches):
            return Judgement(text, result, True, "phrase", matches)
        return Judgement(text, result, result.probability > threshold, "model", matches)
