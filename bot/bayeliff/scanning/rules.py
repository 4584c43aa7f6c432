"""What a server's settings mean in one channel."""

from collections.abc import Sequence
from typing import Self

import msgspec

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.settings import Settings


class Rules(msgspec.Struct, frozen=True, gc=False):
    scanned: bool
    threshold: float
    ignored: frozenset[str]
    automatic: bool
    spot_checks: int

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
        )

    def judge(self, judge: Judge, text: str) -> Judgement:
        return judge.judge(text, self.threshold, self.ignored)
