"""A server's answer to a text: its labels first, then its phrases, then its model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from bayeliff.model import Classifier, Result
from bayeliff.model.layer import Layer
from bayeliff.model.result import HARMS
from bayeliff.scanning.phrases import Match, Phrasebook, blanked
from bayeliff.scanning.quotations import own_words
from bayeliff.settings import THRESHOLDS

if TYPE_CHECKING:  # `bayeliff check` starts quicker without the database's libraries
    from bayeliff.store.labels import Given

SUSPECT_SCORE = 0.1  # Below this the model sees no harm, so its words and its kind would mislead.


def key_of_files(files: Iterable[str]) -> str:
    """The identity of a post that is about its files: each file's fingerprint, on a line."""
    return "\n".join(sorted({f"{{{file}}}" for file in files}))


def is_of_files(key: str) -> bool:
    return key.startswith("{")


def files_in(key: str) -> tuple[str, ...]:
    return tuple(line[1:-1] for line in key.split("\n") if is_of_files(line))


class Precedent(NamedTuple):
    """What labels have settled about a text or a file.

    It passes wherever the threshold is at least `passes_from`.
    """

    passes_from: float = math.inf
    abusive: bool = False  # whether it is flagged everywhere else; otherwise its score decides
    kind: str | None = None
    members: tuple[tuple[int, float], ...] = ()  # those with a `passes_from` of their own

    def passes(self, threshold: float, author_id: int) -> bool:
        own = (least for member, least in self.members if member == author_id)
        return threshold >= min([self.passes_from, *own])


_UNSETTLED = Precedent()


def add_precedents(precedents: dict[str, Precedent], labels: Iterable["Given"]) -> None:
    """Update the precedents with these labels, oldest first."""
    for _, key, abusive, threshold, kind, reach, author_id in labels:
        for each in key.split("\n"):
            earlier = precedents.get(each, _UNSETTLED)
            if reach == "text":
                precedents[each] = _after_label(earlier, abusive, threshold, kind)
            elif reach == "member":
                members = (*earlier.members, (author_id or -1, threshold or 0.0))
                precedents[each] = earlier._replace(members=members)
            elif earlier.passes_from < math.inf:
                del precedents[each]  # it flags no copy, but it does overturn a Fine label


@lru_cache  # a million texts share a few precedents
def _after_label(
    earlier: Precedent, abusive: bool, threshold: float | None, kind: str | None
) -> Precedent:
    """The precedent after one more label, given in a channel with that threshold."""
    if abusive:
        return Precedent(math.inf, True, kind or earlier.kind)
    return earlier._replace(passes_from=min(earlier.passes_from, threshold or 0.0))


class Judgement(msgspec.Struct, frozen=True, gc=False):
    text: str
    result: Result  # the model's score and evidence, with spans into the text as given
    flagged: bool
    reason: Literal["model", "label", "phrase"] = "model"
    matches: tuple[Match, ...] = ()  # every phrase that applied
    ignored: frozenset[str] = frozenset()  # the kinds that its channel does not watch for
    labelled: str | None = None  # the kind that a label on the same text names
    files: tuple[str, ...] = ()  # their fingerprints, if it is about files and not about the text
    own: "Judgement | None" = None  # without its quotations, if it has any and is flagged even so

    @property
    def kind(self) -> str | None:
        """The harm that it was flagged for, or else distress, or nothing."""
        if self.flagged:
            ignored = self.ignored if self.reason == "model" else frozenset()
            return self.labelled or self.result.harm_among(set(HARMS) - ignored)
        return "distress" if self.result.distress and "distress" not in self.ignored else None

    @property
    def named_kind(self) -> str | None:
        """The kind to show and to teach. A phrase or a label alone does not tell which it is."""
        guessed = self.flagged and not self.labelled and self.probability < SUSPECT_SCORE
        return None if guessed else self.kind

    @property
    def phrase(self) -> str:
        """The always-flag phrase that decided it, if one did."""
        always = (match.phrase.text for match in self.matches if match.flag)
        return next(always) if self.reason == "phrase" else ""

    @property
    def probability(self) -> float:
        return self.result.probability

    @property
    def watched_probability(self) -> float:
        """Without the kinds that its channel ignores: those must not set off an action."""
        # Telling the kinds apart is slow, and changes nothing for a score that passes everywhere.
        if self.ignored and self.result.exceeds(THRESHOLDS["strict"]):
            return self.result.probability_of(set(HARMS) - self.ignored)
        return self.result.probability

    @property
    def cleared(self) -> bool:
        """Whether a moderator has found it fine."""
        return self.reason == "label" and not self.flagged

    @property
    def is_quotation(self) -> bool:
        """Whether it quotes someone, and its author's own words are not flagged."""
        return self.own is None and own_words(self.text) != self.text

    def is_surer_than(self, threshold: float) -> bool:
        """A label or a phrase is sure."""
        return self.reason != "model" or self.watched_probability > threshold

    @property
    def key(self) -> str:
        """What a label on it would be about. Never-flag phrases are part of a text's key."""
        if self.files:
            return key_of_files(self.files)
        return Classifier.starter().key(self.text) if self.matches else self.result.key


@dataclass
class Judge:
    """One server's labels, phrases and model. They change it in place, on the event loop."""

    classifier: Classifier
    precedents: dict[str, Precedent] = field(default_factory=dict)
    phrases: Phrasebook = field(default_factory=lambda: Phrasebook({}))
    revision: int = 0
    phrase_revision: int = -1
    layer: Layer | None = None  # the counts behind the classifier

    def judge(
        self,
        text: str,
        threshold: float,
        ignored: frozenset[str] = frozenset(),
        author_id: int = 0,
        files: tuple[str, ...] = (),
    ) -> Judgement:
        judgement = self._of_text(text, threshold, ignored, author_id)
        if judgement.flagged and (words := own_words(text)) != text:
            own = self._of_text(words, threshold, ignored, author_id)
            judgement = replace(judgement, own=own if own.flagged else None)
        return self._with_files(judgement, files, threshold) if files else judgement

    def _with_files(
        self, of_text: Judgement, files: tuple[str, ...], threshold: float
    ) -> Judgement:
        """A file that was labelled abusive is flagged whatever is written beside it."""
        known = {file: self.precedents.get(key_of_files([file]), _UNSETTLED) for file in files}
        uncleared = {file: each for file, each in known.items() if threshold < each.passes_from}
        for file, (_, abusive, kind, _) in uncleared.items():
            if abusive and kind not in of_text.ignored and not of_text.flagged:
                return replace(of_text, flagged=True, reason="label", labelled=kind, files=(file,))
        key = of_text.key
        if key and (of_text.flagged or of_text.reason == "label" or key.endswith(">")):
            return of_text
        # Words that give no cause, and hold no link, are only a caption.
        cleared = not uncleared and not key
        return replace(of_text, files=files, reason="label" if cleared else of_text.reason)

    def _of_text(
        self, text: str, threshold: float, ignored: frozenset[str], author_id: int
    ) -> Judgement:
        result = self.classifier.classify(text)
        precedent = self.precedents.get(result.key) if self.precedents else None
        matches = self.phrases.find(text, result.normalised) if self.phrases.rules else ()
        scored = text
        if matches and (never := [match for match in matches if not match.flag]):
            result = self.classifier.classify(scored := blanked(text, never))
        if precedent:
            passes = precedent.passes(threshold, author_id)
            if passes or (precedent.abusive and precedent.kind not in ignored):
                kind = precedent.kind
                return Judgement(text, result, not passes, "label", matches, ignored, kind)
            # Fine for someone else, or in a laxer channel, must not pass it by its counts either.
            result = max(result, Classifier.starter().classify(scored), key=attrgetter("log_odds"))
        if matches and any(match.flag for match in matches):
            return Judgement(text, result, True, "phrase", matches, ignored)
        flagged = result.exceeds(threshold)
        if flagged and ignored:
            watched = set(HARMS) - ignored
            if precedent and precedent.abusive:
                # Its label has named the kind, so only evidence of a graver one still counts.
                watched.discard("insult")
            flagged = result.exceeds(threshold, watched)
        return Judgement(text, result, flagged, "model", matches, ignored)
