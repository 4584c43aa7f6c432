"""Trials on real communities' messages: ranking, drift and the review queue."""

import random
from collections.abc import AsyncIterator, Iterator, Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from bayeliff import Classifier
from bayeliff.charts import Chart, Series
from bayeliff.evaluation import rates, roc_auc
from bayeliff.files import Row
from bayeliff.model.bayes import THRESHOLD
from bayeliff.state.app import App, Server
from bayeliff.store.labels import Label
from bayeliff.teaching import labels
from bayeliff.teaching.transfer import import_rows
from scripts.benchmarks.detection.sets import EVERYDAY
from scripts.benchmarks.learning import bench
from scripts.benchmarks.learning.bench import Corpora, Figure, at_least, at_most

# A hundredth under those of 0.2.0. Each must pass the peer as well.
AUC_TARGETS = {
    "dota": {200: 0.918, 1000: 0.929},
    "tanks": {200: 0.880, 1000: 0.907},
    "tagalog": {200: 0.757, 1000: 0.801},
    "vietnamese": {200: 0.774, 1000: 0.896},
}
CURVE_ROWS = (20, 50, 100, 200, 500, 1000, 2000)
DRIFT_LIMIT = 1.5
QUEUE_LABELS = 1000
MISSES_REPORTED = 0.25
DETOXIFY_THRESHOLD = 0.5


async def new_server(app: App, rows: Sequence[Row] = ()) -> Server:
    server = await app.configure(len(app.servers) + 1, learn=True)
    await import_rows(app, server.id, rows, name="benchmark")
    return server


def peer_auc(rows: Sequence[Row], test: Sequence[Row]) -> float:
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    peer = make_pipeline(grams, LogisticRegression(C=10))
    peer.fit([row.text for row in rows], [row.label for row in rows])
    scores = peer.decision_function([row.text for row in test])
    return roc_auc(scores, [bool(row.label) for row in test]) or 0.0


async def ranking(app: App, corpora: Corpora, name: str) -> AsyncIterator[Figure]:
    test = corpora.test(name)
    yield Figure(f"{name}: AUC, no labels", f"{bench.auc(app.starter, test):.3f}")
    for size, target in AUC_TARGETS[name].items():
        rows = corpora.stream(name)[:size]
        found = bench.auc((await app.judge(await new_server(app, rows))).classifier, test)
        title, peer = f"{name}: AUC, {size:,} labels", peer_auc(rows, test)
        yield at_least(title, found, max(target, peer), ".3f", f"{peer:.3f}")


def curve(corpora: Corpora, name: str) -> Chart:
    stream, test, sizes = corpora.stream(name), corpora.test(name), list[float | str](CURVE_ROWS)
    untaught = bench.auc(Classifier.starter(), test)
    series = [
        Series("Bayeliff", sizes, [bench.auc(bench.taught(stream[:n]), test) for n in CURVE_ROWS]),
        Series("Logistic regression", sizes, [peer_auc(stream[:n], test) for n in CURVE_ROWS]),
        Series("Bayeliff before any label", sizes, [untaught] * len(sizes), "dashed"),
    ]
    return Chart(name, series, "Labelled messages", "ROC AUC", log_x=True)


def drift(corpora: Corpora, name: str) -> Iterator[Figure]:
    everyday = [row.text for source in EVERYDAY for row in corpora.rows(source)]
    stream, before = corpora.stream(name), bench.flag_rate(Classifier.starter(), everyday)
    abusive = [row for row in stream if row.label][:300]
    after, mixed = (bench.flag_rate(bench.taught(r), everyday) for r in (abusive, stream[:1000]))
    title, starter = f"{name}: everyday alarms per 1,000", f"starter {before * 1000:.1f}"
    limit = DRIFT_LIMIT * before * 1000
    yield at_most(f"{title}, 300 abusive labels", after * 1000, limit, ".1f", starter)
    yield Figure(f"{title}, 1,000 mixed labels", f"{mixed * 1000:.1f}", starter)


async def _replay(app: App, stream: Sequence[Row], *, confirms: bool) -> Server:
    """Label every flagged message and some of the misses, as they come."""
    chance, server, given = random.Random(0), await new_server(app), 0
    for row in stream:
        judgement = (await app.judge(server)).judge(row.text, THRESHOLD)
        reported = row.label and chance.random() < MISSES_REPORTED
        if judgement.key and (judgement.flagged or reported):
            outcome = await labels.record(app, server, Label(row.text, bool(row.label)))
            if confirms and outcome.entry.reach == "message":
                await labels.widen(app, server, outcome.entry.id)
            if (given := given + 1) == QUEUE_LABELS:
                break
    return server


async def queue(app: App, corpora: Corpora, name: str) -> AsyncIterator[Figure]:
    test = corpora.test(name)
    truth = [bool(row.label) for row in test]
    scores = [record["detoxify"] for record in corpora.records(f"servers/{name}.test")]
    peer = rates([score > DETOXIFY_THRESHOLD for score in scores], truth)
    caught, alarms = peer.recall or 0.0, peer.alarm_rate or 0.0
    for confirms, how in ((False, "queue"), (True, "queue, everyday talk confirmed")):
        judge = await app.judge(await _replay(app, corpora.stream(name), confirms=confirms))
        flags = [judge.judge(row.text, THRESHOLD).flagged for row in test]
        ours, title = rates(flags, truth), f"{name}: {how}"
        yield at_least(f"{title}, caught", ours.recall or 0, caught, ".1%", f"{caught:.1%}")
        yield at_most("  false alarms", ours.alarm_rate or 0, alarms / 2, ".1%", f"{alarms:.1%}")
