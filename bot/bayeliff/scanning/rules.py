"""What a server's settings mean in one channel: its threshold, its kinds and its spot checks."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import msgspec

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.settings import Settings, narrowest

if TYPE_CHECKING:  # `bayeliff check` starts quicker without the database's libraries
    from bayeliff.scanning.post import Post
    from bayeliff.store.cases import Source

# A score above this share of the threshold is near it.
NEAR_SHARE = 0.5
# On the first day nothing says how busy the server is: assume at least this many candidates.
FEWEST_CANDIDATES: dict["Source", int] = {"near": 1, "random": 20}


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
            automatic=narrowest(settings.automatic_overrides, places, settings.automatic),
            spot_checks=settings.spot_checks,
            patterns=narrowest(settings.patterns_overrides, places, settings.patterns),
            trap=not settings.trap_channel_ids.isdisjoint(places),
        )

    def judge(self, judge: Judge, text: str) -> Judgement:
        return judge.judge(text, self.threshold, self.ignored)

    def judge_post(self, judge: Judge, post: "Post") -> Judgement:
        """A label may be about its author, or about one of its files."""
        return judge.judge(post.text, self.threshold, self.ignored, post.author_id, post.files)


def spot_check_quota(source: "Source", a_day: int) -> int:
    """Half are near the threshold, to learn from; half are random, to estimate what is missed."""
    return a_day // 2 if source == "near" else a_day - a_day // 2


class Sampler:
    """Picks unflagged messages to review, at a rate that fills the quota on a usual day."""

    def __init__(self) -> None:
        self._day = 0
        self._today: Counter[Source] = Counter()
        self._yesterday: Counter[Source] = Counter()

    def pick(self, a_day: int, judgement: Judgement, threshold: float) -> "Source | None":
        if judgement.reason != "model" or not judgement.result.normalised:
            return None
        if self._draw("random", a_day):
            return "random"
        near = judgement.watched_probability > NEAR_SHARE * threshold
        return "near" if near and self._draw("near", a_day) else None

    def begin_day(self, day: int) -> None:
        if day != self._day:
            self._day, self._yesterday, self._today = day, self._today, Counter()

    def _draw(self, source: "Source", a_day: int) -> bool:
        self._today[source] += 1
        expected = max(self._today[source], self._yesterday[source], FEWEST_CANDIDATES[source])
        return random.random() * expected < spot_check_quota(source, a_day)
