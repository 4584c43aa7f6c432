"""Measures of how well flags and scores separate abusive messages from fine ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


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


def confusion(flags: ArrayLike, labels: ArrayLike) -> Confusion:
    cells = 2 * np.asarray(labels, bool) + np.asarray(flags, bool)
    return Confusion(*np.bincount(cells, minlength=4)[::-1].tolist())


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None


def split_scores(scores: ArrayLike, labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the abusive messages, and those of the fine ones."""
    values, abusive = np.asarray(scores, float), np.asarray(labels, bool)
    return values[abusive], values[~abusive]


def roc_auc(scores: ArrayLike, labels: ArrayLike) -> float:
    """The chance that an abusive message outscores a fine one; a tie counts half."""
    abusive, fine = split_scores(scores, labels)
    if not abusive.size or not fine.size:
        raise ValueError("ROC AUC needs both abusive and fine messages")
    fine.sort()
    beaten = np.searchsorted(fine, abusive, "left") + np.searchsorted(fine, abusive, "right")
    return float(beaten.sum() / (2 * abusive.size * fine.size))


def threshold_at(fine_scores: ArrayLike, alarm_rate: float) -> float:
    """The score that `alarm_rate` of the fine messages lie above."""
    return float(np.quantile(np.asarray(fine_scores, float), 1 - alarm_rate))


def catch_at(abusive_scores: ArrayLike, fine_scores: ArrayLike, alarm_rate: float) -> float:
    """The share of abuse caught when `alarm_rate` of the fine messages raise an alarm."""
    return float(np.mean(np.asarray(abusive_scores, float) > threshold_at(fine_scores, alarm_rate)))
