"""How well a model separates abusive rows from fine ones, beside the textbook model."""

import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from bayeliff.files import Row
from bayeliff.model.result import KINDS
from bayeliff.model.textbook import NoWordsError, Textbook
from bayeliff.scanning.judge import Judgement

ALARM_RATES = (0.001, 0.01, 0.05)
CURVE_POINTS = 25
MISTAKES_SHOWN = 5
FOLDS = 5
MAX_FOLD_TRAINING = 50_000  # More would add minutes to a large file and little to its baseline.
ABUSIVE, FINE = "abusive", "fine"

Progress = Callable[[Iterable[Row], str], Iterable[Row]]


class Rates(NamedTuple):
    """How flags met the labels. A rate is None when there is nothing to divide by."""

    precision: float | None
    recall: float | None
    alarm_rate: float | None  # the share of fine messages that were flagged


def rates(flags: ArrayLike, labels: ArrayLike) -> Rates:
    flagged, abusive = np.asarray(flags, bool), np.asarray(labels, bool)
    groups = abusive[flagged], flagged[abusive], flagged[~abusive]
    return Rates(*(float(each.mean()) if each.size else None for each in groups))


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


def catch_at(abusive_scores: ArrayLike, fine_scores: ArrayLike, alarm_rate: float) -> float:
    """The share of abuse caught when `alarm_rate` of the fine messages raise an alarm."""
    threshold = np.quantile(np.asarray(fine_scores, float), 1 - alarm_rate)
    return float(np.mean(np.asarray(abusive_scores, float) > threshold))


class Measures(msgspec.Struct):
    """None stands for a measure that the file has too few rows for."""

    precision: float | None
    recall: float | None
    alarm_rate: float | None
    auc: float | None
    catch: dict[float, float | None]  # by alarm rate
    curve: dict[float, float]  # the same, at every rate that the file can resolve


class Mistake(msgspec.Struct):
    row: int
    probability: float
    text: str


class KindCount(msgspec.Struct):
    rows: int  # that the file gives this kind
    found: int  # of those, under any kind
    named: int  # of those, under this one
    false_alarms: int  # fine rows that were given this kind


class Comparison(msgspec.Struct):
    abusive: int
    fine: int
    unlabelled: int
    taught: int  # rows decided by one of the server's own labels
    bayeliff: Measures
    textbook: Measures | None
    false_alarms: list[Mistake]
    misses: list[Mistake]
    kinds: dict[str, KindCount]

    def models(self) -> dict[str, Measures]:
        return {"Bayeliff": self.bayeliff} | ({"Textbook": self.textbook} if self.textbook else {})


class _Scored(NamedTuple):
    log_odds: float
    probability: float
    flagged: bool
    taught: bool
    kind: str | None


def compare(
    judge: Callable[[str], Judgement],
    rows: Sequence[Row],
    training: Sequence[Row] | None,
    progress: Progress,
) -> Comparison:
    """Without `training`, the textbook model is cross-validated on `rows`."""
    distress = [row for row in rows if row.kind == "distress"]
    labelled = [row for row in rows if _is_judged(row)]
    labels = [bool(row.label) for row in labelled]
    scored = [_score(judge(row.text)) for row in progress(labelled, "Scoring")]
    baseline = _textbook_scores(labelled, training, progress)
    return Comparison(
        abusive=sum(labels),
        fine=len(labels) - sum(labels),
        unlabelled=len(rows) - len(labels) - len(distress),
        taught=sum(each.taught for each in scored),
        bayeliff=_measure([s.log_odds for s in scored], [s.flagged for s in scored], labels),
        textbook=_measure(baseline, [odds > 0 for odds in baseline], labels) if baseline else None,
        false_alarms=_worst(labelled, scored, flagged=True),
        misses=_worst(labelled, scored, flagged=False),
        kinds=_by_kind(labelled + distress, scored + [_score(judge(row.text)) for row in distress]),
    )


def _is_judged(row: Row) -> bool:
    """Distress is neither abusive nor fine, whatever its label."""
    return row.label is not None and row.kind != "distress"


def _by_kind(rows: list[Row], scored: list[_Scored]) -> dict[str, KindCount]:
    pairs = Counter(
        (row.kind if row.label or row.kind == "distress" else FINE, score.kind)
        for row, score in zip(rows, scored, strict=True)
    )
    found = {kind: sum(pairs[kind, given] for given in KINDS) for kind in KINDS}
    return {
        kind: KindCount(count + pairs[kind, None], count, pairs[kind, kind], pairs[FINE, kind])
        for kind, count in found.items()
    }


def _score(judgement: Judgement) -> _Scored:
    result = judgement.result
    taught = judgement.reason == "label"
    return _Scored(result.log_odds, result.probability, judgement.flagged, taught, judgement.kind)


def _measure(scores: list[float], flags: list[bool], labels: list[bool]) -> Measures:
    abusive, fine = split_scores(scores, labels)
    if not abusive.size or not fine.size:
        return Measures(*rates(flags, labels), None, dict.fromkeys(ALARM_RATES), {})
    catch = {
        rate: catch_at(abusive, fine, rate) if rate * fine.size >= 1 else None
        for rate in ALARM_RATES
    }
    resolved = np.geomspace(1 / fine.size, 1, CURVE_POINTS).clip(max=1).tolist()
    curve = {rate: catch_at(abusive, fine, rate) for rate in resolved}
    return Measures(*rates(flags, labels), roc_auc(scores, labels), catch, curve)


def _worst(rows: list[Row], scored: list[_Scored], *, flagged: bool) -> list[Mistake]:
    wrong = {
        row.text: (score.log_odds, row.number, score.probability)
        for row, score in zip(rows, scored, strict=True)
        if score.flagged == flagged != row.label
    }
    pick = heapq.nlargest if flagged else heapq.nsmallest
    return [Mistake(*wrong[t][1:], t) for t in pick(MISTAKES_SHOWN, wrong, wrong.__getitem__)]


def _textbook_scores(
    rows: list[Row], training: Sequence[Row] | None, progress: Progress
) -> list[float] | None:
    try:
        models = _one_a_fold(rows) if training is None else [_train(training)] * FOLDS
    except NoWordsError:
        return None
    if any(len(model.classes) == 1 for model in models):
        return None
    logs = (models[_digest(row) % FOLDS].log_joint(row.text) for row in progress(rows, "Textbook"))
    return [joint[ABUSIVE] - joint[FINE] for joint in logs]


def _digest(row: Row) -> int:
    """Of the text, so that a repeated message is never scored by a model that has seen it."""
    return zlib.crc32(row.text.casefold().encode())


def _one_a_fold(rows: list[Row]) -> list[Textbook]:
    """Sampled by digest too: every second row of a file may well have the same label."""
    sample = [(_digest(row) % FOLDS, row) for row in sorted(rows, key=_digest)[:MAX_FOLD_TRAINING]]
    return [_train(row for fold, row in sample if fold != held) for held in range(FOLDS)]


def _train(rows: Iterable[Row]) -> Textbook:
    return Textbook((row.text, ABUSIVE if row.label else FINE) for row in rows if _is_judged(row))
