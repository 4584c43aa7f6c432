"""A server's answer to a text: its labels first, then its phrases, then its model."""

from collections.abc import Iterator, Mapping
from itertools import chain
from operator import attrgetter
from typing import Literal

import msgspec

from bayeliff.model import Classifier, Result
from bayeliff.model.kinds import HARMS
from bayeliff.model.layer import Layer
from bayeliff.scanning.phrases import Match, Phrasebook, blanked
from bayeliff.scanning.precedents import Precedent
from bayeliff.text.links import key_of

SUSPECT_SCORE = 0.1  # Below this the model sees no harm, so its words and its kind would mislead.

# The starter's word classes that make a text one kind rather than another.
_WORD_CLASSES = {
    "insult": ("insult", "stupid", "vile", "jibe", "bad", "filth", "swear", "fucking"),
    "hate": ("slur",),
    "threat": ("harm", "death"),
    "sexual": ("body",),
}


class Judgement(msgspec.Struct, frozen=True, gc=False):
    text: str
    result: Result  # the model's score and evidence, with spans into the text as given
    flagged: bool
    reason: Literal["model", "label", "phrase"] = "model"
    matches: tuple[Match, ...] = ()  # every phrase that applied
    ignored: frozenset[str] = frozenset()  # the kinds that its channel does not watch for
    labelled: str | None = None  # the kind that a label on the same text names

    @property
    def kind(self) -> str | None:
        """The harm that it was flagged for, or else distress, or nothing."""
        if self.flagged:
            return self.labelled or self._harm
        return "distress" if self.result.distress and "distress" not in self.ignored else None

    @property
    def named_kind(self) -> str | None:
        """The kind to show and to teach. A phrase or a label alone does not tell which it is."""
        guessed = self.flagged and not self.labelled and self.probability < SUSPECT_SCORE
        return None if guessed else self.kind

    @property
    def _harm(self) -> str:
        harm = self.result.harm
        if self.reason == "model" and harm in self.ignored:  # the other score flagged it
            return self.result.abuse_kind if harm == "scam" else "scam"
        return harm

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

    __slots__ = ("classifier", "layer", "phrase_revision", "phrases", "precedents", "revision")

    def __init__(
        self,
        classifier: Classifier,
        precedents: dict[str, Precedent] | None = None,
        phrases: Mapping[str, bool] | None = None,
        revision: int = 0,
        layer: Layer | None = None,
    ) -> None:
        self.classifier = classifier
        self.layer = layer  # the counts behind the classifier
        self.precedents = precedents or {}
        self.revision = revision
        self.phrase_revision = -1
        self.phrases = Phrasebook(phrases or {})

    def judge(
        self, text: str, threshold: float, ignored: frozenset[str] = frozenset()
    ) -> Judgement:
        result = self.classifier.classify(text)
        precedent = self.precedents.get(key_of(text, result.key)) if self.precedents else None
        matches = self.phrases.find(text, result.key) if self.phrases.rules else ()
        scored = text
        if matches and (never := [match for match in matches if not match.flag]):
            result = self.classifier.classify(scored := blanked(text, never))
        if precedent:
            passes = threshold >= precedent.passes_from
            if passes or (precedent.abusive and precedent.kind not in ignored):
                kind = precedent.kind
                return Judgement(text, result, not passes, "label", matches, ignored, kind)
            # Fine in a laxer channel must not let it pass here through the counts either.
            result = max(result, Classifier.starter().classify(scored), key=attrgetter("log_odds"))
        if matches and any(match.flag for match in matches):
            return Judgement(text, result, True, "phrase", matches, ignored)
        flagged = result.exceeds(threshold)
        if flagged and ignored:
            watched = set(HARMS) - ignored
            # A label has settled the kind of the whole, but not of what may hide in it.
            whole = [] if precedent and precedent.abusive else [result]
            for reading in chain(whole, self._rereadings(scored, ignored)):
                if reading.exceeds(threshold, watched):
                    return Judgement(text, reading, True, "model", matches, ignored)
            flagged = False
        return Judgement(text, result, flagged, "model", matches, ignored)

    def _rereadings(self, text: str, ignored: frozenset[str]) -> Iterator[Result]:
        """Without the ignored kinds' words, and then with only its slurs.

        A text has one kind, so where insults are allowed they would hide a slur or a threat.
        """
        allowed = {name for kind in ignored for name in _WORD_CLASSES.get(kind, ())}
        words = list(zip(self.classifier.words(text), self.classifier.classes(text), strict=True))
        yield self.classifier.classify(blanked(text, (w for w, name in words if name in allowed)))
        if "slur" not in allowed and any(name == "slur" for _, name in words):
            yield self.classifier.classify(blanked(text, (w for w, n in words if n != "slur")))
