"""What a server's labels have settled about one text."""

import math
from functools import cache
from typing import NamedTuple


class Precedent(NamedTuple):
    """A text passes wherever the threshold is at least `passes_from`."""

    passes_from: float
    abusive: bool  # whether it is flagged everywhere else; otherwise its score decides there
    kind: str | None


@cache  # a million texts share a few precedents
def settled(
    earlier: Precedent | None, abusive: bool, threshold: float | None, kind: str | None
) -> Precedent:
    """The precedent after one more label, given in a channel with that threshold."""
    passes_from, flagged, known_kind = earlier or (math.inf, False, None)
    if abusive:
        return Precedent(math.inf, True, kind or known_kind)
    passes_from = min(passes_from, threshold or 0.0)
    return Precedent(passes_from, flagged, known_kind)
