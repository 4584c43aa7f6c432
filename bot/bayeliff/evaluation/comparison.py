"""A judge and the textbook model, measured side by side on labelled rows."""

import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bayeliff.evaluation import metrics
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


class Measures(NamedTuple):
    """None stands for a measure that the file has too few rows for."""

    precision: float | None
    recall: float | None
    alarm_rate: float | None
    auc: float | None
    catch: dict[float, float | None]  # by alarm rate
    curve: dict[float, float]  # the same, at every rate that the file can resolve


class Mistake(NamedTuple):
    row: int
    probability: float
    text: str


class KindCount(NamedTuple):
    rows: int  # that the file gives this kind
    found: int  # of those, under any kind
    named: int  # of those, under this one
    false_alarms: int  # fine rows that were given this kind


class Comparison(NamedTuple):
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

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {
            "bayeliff": self.bayeliff._asdict(),
            "textbook": self.textbook and self.textbook._asdict(),
            "false_alarms": [mistake._asdict() for mistake in self.false_alarms],
            "misses": [mistake._asdict() for mistake in self.misses],
            "kinds": {kind: count._asdict() for kind, count in self.kinds.items()},
        }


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
    counts = metrics.confusion(flags, labels)
    rates = counts.precision, counts.recall, counts.alarm_rate
    abusive, fine = metrics.split_scores(scores, labels)
    if not abusive.size or not fine.size:
        return Measures(*rates, None, dict.fromkeys(ALARM_RATES), {})
    catch = {
        rate: metrics.catch_at(abusive, fine, rate) if rate * fine.size >= 1 else None
        for rate in ALARM_RATES
    }
    resolved = np.geomspace(1 / fine.size, 1, CURVE_POINTS).clip(max=1).tolist()
    curve = {rate: metrics.catch_at(abusive, fine, rate) for rate in resolved}
    return Measures(*rates, metrics.roc_auc(scores, labels), catch, curve)


def _worst(rows: list[Row], scored: list[_Scored], *, flagged: bool) -> list[Mistake]:
    wrong = {
        row.text: (score.log_odds, Mistake(row.number, score.probability, row.text))
        for row, score in zip(rows, scored, strict=True)
        if score.flagged == flagged != row.label
    }
    pick = heapq.nlargest if flagged else heapq.nsmallest
    return [mistake for _, mistake in pick(MISTAKES_SHOWN, wrong.values())]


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
