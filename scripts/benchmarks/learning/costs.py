"""What a label costs on a large server."""

import random
import time
from collections.abc import AsyncIterator, Sequence
from statistics import median

from bayeliff.files import Row
from bayeliff.state.app import App
from bayeliff.store.labels import Label
from bayeliff.teaching import labels
from scripts.benchmarks.learning.bench import GAMES, Corpora, Figure, at_most
from scripts.benchmarks.learning.streams import new_server

SIZES = (5000, 50_000)
LABEL_MS, FIRST_LABEL_MS = 30, 300
TIMED = 9


def _joined(rows: Sequence[Row], count: int) -> list[Row]:
    """Distinct texts: two messages each, abusive if either is."""
    chance = random.Random(0)
    pairs = (chance.sample(rows, 2) for _ in range(count))
    return [Row(0, f"{a.text} {b.text}", a.label or b.label) for a, b in pairs]


async def label_times(app: App, corpora: Corpora) -> AsyncIterator[Figure]:
    chat = [row for name in GAMES for row in corpora.stream(name)]
    tweets = corpora.rows("train/davidson") + corpora.rows("train/goemotions")
    random.Random(0).shuffle(tweets)
    for name, rows in (("game chat", _joined(chat, max(SIZES) + TIMED)), ("tweets", tweets)):
        for size in SIZES:
            server, spent = await new_server(app, rows[:size]), []
            started = time.perf_counter()
            await app.judge(server)
            loading = (time.perf_counter() - started) * 1000
            for row in rows[size : size + TIMED]:
                started = time.perf_counter()
                await labels.record(app, server, Label(row.text, bool(row.label)))
                spent.append((time.perf_counter() - started) * 1000)
            server.judge = None
            title, cold = f"{size:,} labels, {name}", loading + spent[0]
            yield at_most(f"{title}: a label, ms", median(spent), LABEL_MS, ".0f")
            yield at_most("  the first after a start", spent[0], FIRST_LABEL_MS, ".0f")
            yield at_most("  if no message has loaded the model yet", cold, FIRST_LABEL_MS, ".0f")
