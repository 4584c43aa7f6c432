"""What a server's admins decide."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from bayeliff.model.result import THRESHOLD

Sensitivity = Literal["relaxed", "balanced", "strict"]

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
    spot_checks: int = 0  # a day
    exempt_role_ids: frozenset[int] = frozenset()
    exempt_channel_ids: frozenset[int] = frozenset()  # categories too
    paused_until: float = 0.0
    auto_action: Literal["off", "delete", "timeout"] = "off"
    auto_threshold: float = 0.99
    auto_since: float = 0.0  # when automatic actions were last turned on
    left_at: float | None = None  # when the bot was removed from the server

    def threshold(self, places: Iterable[int | None] = ()) -> float:
        """`places` runs from the narrowest to the widest: thread, channel, category."""
        for place in places:
            if place in self.sensitivity_overrides:
                return THRESHOLDS[self.sensitivity_overrides[place]]
        return THRESHOLDS[self.sensitivity]
