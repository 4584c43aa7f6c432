"""What a server's settings mean in one channel."""

from collections.abc import Sequence
from typing import Self

import msgspec

from bayeliff.model.kinds import HARMS
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.settings import THRESHOLDS, Settings


class Rules(msgspec.Struct, frozen=True, gc=False):
    scanned: bool
    threshold: float
    ignored: frozenset[str]
    automatic: bool
    spot_checks: int
    patterns: bool = True
    trap: bool = False

    @classmethod
    def of(cls, settings: Settings, places: Sequence[int | None] = ()) -> Self:
        review = settings.review_channel_id
        skipped = settings.exempt_channel_ids | {review}
        return cls(
            scanned=review is not None and skipped.isdisjoint(places),
            threshold=settings.threshold(places),
            ignored=settings.ignored(places),
            automatic=settings.allows_automatic(places),
            spot_checks=settings.spot_checks,
            patterns=settings.finds_patterns(places),
            trap=not settings.trap_channel_ids.isdisjoint(places),
        )

    def judge(self, judge: Judge, text: str) -> Judgement:
        return judge.judge(text, self.threshold, self.ignored)


def watched_probability(judgement: Judgement) -> float:
    """The score, without the kinds that its channel ignores: those must not set off an action."""
    result, ignored = judgement.result, judgement.ignored
    # Telling the kinds apart is slow, and makes no difference to a score that passes everywhere.
    if ignored and result.exceeds(THRESHOLDS["strict"]):
        return result.probability_of(set(HARMS) - ignored)
    return result.probability
