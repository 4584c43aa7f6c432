"""What a server's admins decide."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

import msgspec

from bayeliff.model.bayes import THRESHOLD
from bayeliff.model.result import HARMS

Sensitivity = Literal["relaxed", "balanced", "strict"]
Places = Iterable[int | None]  # from the narrowest to the widest: thread, channel, category
T = TypeVar("T")

# Each is the edge of a histogram band, so that its cards a day can be read off exactly.
THRESHOLDS: dict[Sensitivity, float] = {"relaxed": 0.8, "balanced": THRESHOLD, "strict": 0.25}


class Settings(msgspec.Struct, frozen=True):
    """Stored as JSON, so a new field needs a default and no migration."""

    review_channel_id: int | None = None  # nothing is scanned until it is set
    learn: bool = False
    moderator_role_id: int | None = None
    ping_role_id: int | None = None
    sensitivity: Sensitivity = "balanced"
    sensitivity_overrides: dict[int, Sensitivity] = {}  # by channel or category
    ignored_kinds: frozenset[str] = frozenset()
    watched_overrides: dict[int, dict[str, bool]] = {}  # each kind is inherited by itself
    automatic: bool = True  # whether `auto_action` may run, where no override says
    automatic_overrides: dict[int, bool] = {}
    patterns: bool = True  # whether conversations are watched, where no override says
    patterns_overrides: dict[int, bool] = {}
    trap_channel_ids: frozenset[int] = frozenset()
    spot_checks: int = 0  # a day
    exempt_role_ids: frozenset[int] = frozenset()
    exempt_channel_ids: frozenset[int] = frozenset()  # categories too
    paused_until: float = 0.0
    auto_action: Literal["off", "delete", "timeout"] = "off"
    auto_threshold: float = 0.99
    auto_kinds: frozenset[str] = frozenset(HARMS)
    auto_since: float = 0.0  # when automatic actions were last turned on
    left_at: float | None = None  # when the bot was removed from the server

    def threshold(self, places: Places = ()) -> float:
        return THRESHOLDS[self.level(places)]

    def level(self, places: Places = ()) -> Sensitivity:
        return narrowest(self.sensitivity_overrides, places, self.sensitivity)

    def ignored(self, places: Places = ()) -> frozenset[str]:
        """The kinds of harm that make no card there."""
        watched = dict.fromkeys(self.ignored_kinds, False)
        for place in reversed(list(places)):
            watched |= self.watched_overrides.get(place or 0, {})
        return frozenset(kind for kind, yes in watched.items() if not yes)


def narrowest(overrides: Mapping[int, T], places: Places, default: T) -> T:
    for place in places:
        if place is not None and place in overrides:
            return overrides[place]
    return default
