"""Counting right and wrong flags. Without numpy, which would add 10 MB to the running bot."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Confusion(NamedTuple):
    """How flags met the labels. A rate is None when there is nothing to divide by."""

    caught: int
    missed: int
    false_alarms: int
    passed: int

    @property
    def precision(self) -> float | None:
        return _share(self.caught, self.false_alarms)

    @property
    def recall(self) -> float | None:
        return _share(self.caught, self.missed)

    @property
    def alarm_rate(self) -> float | None:
        """The share of fine messages that were flagged."""
        return _share(self.false_alarms, self.passed)


def confusion(flags: Iterable[object], labels: Iterable[object]) -> Confusion:
    cells = Counter(zip(map(bool, flags), map(bool, labels), strict=True))
    return Confusion(cells[True, True], cells[False, True], cells[True, False], cells[False, False])


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
