"""Trials on real servers' chat: learning curves, drift and the review queue."""

import random
from collections.abc import AsyncIterator, Iterator
from itertools import islice

import numpy as np
from learning.bench import Bench, Figure, at_least, at_most, flag_rate, texts_of

from bayeliff import Classifier
from bayeliff.charts import Chart, Series
from bayeliff.evaluation.metrics import confusion, roc_auc
from bayeliff.files import Row
from bayeliff.model.training import Trainer
from bayeliff.scanning.judge import Judge

CURVE_ROWS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)
AUC_TARGETS = {"dota": {200: 0.91, 1000: 0.93}, "tanks": {200: 0.87, 1000: 0.90}}
TITLES = {"dota": "Dota 2 chat", "tanks": "World of Tanks chat"}
DRIFT_LIMIT = 1.5
QUEUE_LABELS = (200, 1000)
QUEUE_SEEDS = 5
MISSES_REPORTED = 0.25
DETOXIFY_THRESHOLD = 0.5


def _probabilities(model: Classifier, rows: list[Row]) -> np.ndarray:
    return np.array([model.classify(row.text).probability for row in rows])


def _labels(rows: list[Row]) -> np.ndarray:
    return np.array([row.label for row in rows])


async def curve(bench: Bench, server: str) -> Chart:
    test, sizes = bench.test(server), list(CURVE_ROWS)
    truth = _labels(test)
    models = [await bench.taught(bench.stream(server)[:size]) for size in sizes]
    learnt = [roc_auc(_probabilities(model, test), truth) for model in models]
    fixed = {
        "Detoxify (cannot learn)": bench.detoxify(server),
        "Bayeliff before any label": _probabilities(bench.starter, test),
    }
    series = [Series("Bayeliff", sizes, learnt)] + [
        Series(name, sizes, [roc_auc(scores, truth)] * len(sizes), "dashed")
        for name, scores in fixed.items()
    ]
    return Chart(TITLES[server], series, "Labelled messages", "ROC AUC", log_x=True)


async def ranking(bench: Bench, server: str) -> AsyncIterator[Figure]:
    test, peer = bench.test(server), bench.detoxify(server)
    truth = _labels(test)
    for size in (0, *AUC_TARGETS[server], CURVE_ROWS[-1]):
        rows = bench.stream(server)[:size]
        scores = _probabilities(await bench.taught(rows), test)
        name, auc = f"{server}: AUC, {size:,} labels", roc_auc(scores, truth)
        if target := AUC_TARGETS[server].get(size):
            yield at_least(name, auc, target, ".3f", f"{roc_auc(peer, truth):.3f}")
        else:
            yield Figure(name, f"{auc:.3f}", detoxify=f"{roc_auc(peer, truth):.3f}")
        if rows:
            seen = {bench.starter.key(row.text) for row in rows}
            new = np.array([bench.starter.key(row.text) not in seen for row in test])
            ours, theirs = (f"{roc_auc(s[new], truth[new]):.3f}" for s in (scores, peer))
            yield Figure("  rows that were not taught", ours, detoxify=theirs)


async def drift(bench: Bench, server: str) -> AsyncIterator[Figure]:
    everyday = [
        row.text for name in ("discord", "irc") for row in bench.rows(f"eval/everyday_{name}")
    ]
    own = texts_of(bench.test(server), False)
    abusive = [row for row in bench.stream(server) if row.label]
    fine = [row for row in bench.stream(server) if not row.label]
    before, own_before = flag_rate(bench.starter, everyday), flag_rate(bench.starter, own)
    for lesson, rows, limited in (
        ("5 abusive", abusive[:5], True),
        ("300 abusive", abusive[:300], True),
        ("300 abusive, 10 fine", abusive[:300] + fine[:10], True),
        ("1,000 abusive", abusive[:1000], False),
        ("1,000 mixed", bench.stream(server)[:1000], False),
        ("20,000 mixed", bench.stream(server)[:20_000], False),
    ):
        model = await bench.taught(rows)
        after, name = flag_rate(model, everyday), f"{server}: drift factor, {lesson}"
        figure = at_most(name, after / before, DRIFT_LIMIT, ".2f")
        yield figure if limited else Figure(name, figure.value)
        yield Figure("  everyday alarms per 1,000", f"{before * 1000:.1f} -> {after * 1000:.1f}")
        yield Figure("  own fine rows flagged", f"{own_before:.1%} -> {flag_rate(model, own):.1%}")


def _replay(bench: Bench, server: str, seed: int) -> Iterator[Judge]:
    """The judge after each verdict on a flagged or reported message. Repeats count as verdicts."""
    chance, trainer = random.Random(seed), Trainer(bench.starter)
    labels: dict[str, bool] = {}
    judge = Judge(bench.starter)
    for row in bench.stream(server):
        result, flagged, *_ = judge.judge(row.text, bench.starter.threshold)
        if result.key and (flagged or (row.label and chance.random() < MISSES_REPORTED)):
            labels[result.key] = bool(row.label)
            judge = Judge(bench.starter.with_layer(trainer.fit(labels)), labels)
            yield judge


def _queue_run(bench: Bench, server: str, seed: int) -> Iterator[list[float]]:
    """At each stop: the catch and false-alarm rate of the bot, then of its model alone."""
    test = bench.test(server)
    for count, judge in enumerate(islice(_replay(bench, server, seed), max(QUEUE_LABELS)), 1):
        if count in QUEUE_LABELS:
            found = [judge.judge(row.text, bench.starter.threshold) for row in test]
            bot = confusion([each.flagged for each in found], _labels(test))
            model = confusion([each.result.flagged for each in found], _labels(test))
            yield [bot.recall, bot.alarm_rate, model.recall, model.alarm_rate]


async def queue(bench: Bench, server: str) -> AsyncIterator[Figure]:
    peer = confusion(bench.detoxify(server) > DETOXIFY_THRESHOLD, _labels(bench.test(server)))
    limit = peer.alarm_rate / 2
    runs = np.array([list(_queue_run(bench, server, seed)) for seed in range(QUEUE_SEEDS)])
    for count, outcomes in zip(QUEUE_LABELS, runs.swapaxes(0, 1), strict=True):
        caught, alarms, model_caught, model_alarms = outcomes.mean(axis=0)
        name = f"{server}: queue, {count:,} labels, caught"
        yield at_least(name, caught, peer.recall, ".1%", f"{peer.recall:.1%}")
        yield at_most("  false alarms", alarms, limit, ".2%", f"{peer.alarm_rate:.1%}")
        met = np.sum((outcomes[:, 0] > peer.recall) & (outcomes[:, 1] <= limit))
        yield Figure("  runs that meet both", f"{met} of {QUEUE_SEEDS}")
        alone = f"{model_caught:.1%} at {model_alarms:.2%}"
        yield Figure("  without the verdicts on labelled texts", alone)
