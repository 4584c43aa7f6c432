"""What a server's labels have settled about one text."""

import math
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `bayeliff check` starts quicker without the database's libraries
    from bayeliff.store.standing import Given


class Precedent(NamedTuple):
    """A text passes wherever the threshold is at least `passes_from`."""

    passes_from: float
    abusive: bool  # whether it is flagged everywhere else; otherwise its score decides there
    kind: str | None


def follow(precedents: dict[str, Precedent], labels: Iterable["Given"]) -> None:
    """Take in labels, oldest first."""
    for _, key, abusive, threshold, kind, reach in labels:
        if reach == "text":
            precedents[key] = _settled(precedents.get(key), abusive, threshold, kind)
        elif key in precedents and precedents[key].passes_from < math.inf:
            del precedents[key]  # it flags no copy, but it does overturn a Fine label


@cache  # a million texts share a few precedents
def _settled(
    earlier: Precedent | None, abusive: bool, threshold: float | None, kind: str | None
) -> Precedent:
    """The precedent after one more label, given in a channel with that threshold."""
    passes_from, flagged, known_kind = earlier or (math.inf, False, None)
    if abusive:
        return Precedent(math.inf, True, kind or known_kind)
    passes_from = min(passes_from, threshold or 0.0)
    return Precedent(passes_from, flagged, known_kind)
