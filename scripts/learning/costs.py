"""What learning costs in time and memory."""

import asyncio
import random
import time
import tracemalloc
from collections.abc import AsyncIterator, Callable
from statistics import median

from learning.bench import SERVERS, Bench, Figure, at_most

from bayeliff.evaluation.validation import cross_validate
from bayeliff.files import Row
from bayeliff.model.training import Trainer
from bayeliff.store.labels import Label
from bayeliff.teaching import labels

SWAP_SECONDS = {1000: 0.1, 50_000: 2.0}
STALL_MS = 50
TICK_SECONDS = 0.001
LAYERS, LAYER_LABELS, LAYERS_MB = 1000, 200, 500
LARGE_FITS = (100_000, 1_000_000)


def _distinct(bench: Bench, count: int) -> dict[str, bool]:
    """Game chat. Past its end, two of its messages joined make each further label."""
    rows = [row for server in SERVERS for row in bench.stream(server)]
    real = [(key, bool(row.label)) for row in rows if (key := bench.starter.key(row.text))]
    found, chance = dict(list(dict(real).items())[:count]), random.Random(0)
    while len(found) < count:
        (first, one), (second, other) = chance.sample(real, 2)
        found[f"{first} {second}"] = one or other
    return found


async def _in_thread(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """The seconds that the work took, and the event loop's longest wait meanwhile in ms."""
    started = last = time.perf_counter()
    task, longest = asyncio.ensure_future(asyncio.to_thread(work, *arguments)), 0.0
    while not task.done():
        await asyncio.sleep(TICK_SECONDS)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    task.result()
    return last - started, longest * 1000


async def swaps(bench: Bench) -> AsyncIterator[Figure]:
    for count, limit in SWAP_SECONDS.items():
        server = await bench.server(Row(0, *label) for label in _distinct(bench, count).items())
        seconds = []
        for number in range(5):
            started = time.perf_counter()
            await labels.record(bench.app, server, Label(f"what a snorgleblat {number}", True))
            seconds.append(time.perf_counter() - started)
        name = f"label to swapped and saved model, {count:,} labels, s"
        yield at_most(name, median(seconds), limit, ".3f")


async def large_fits(bench: Bench) -> AsyncIterator[Figure]:
    for count in LARGE_FITS:
        taught = _distinct(bench, count)
        seconds, stall = await _in_thread(Trainer(bench.starter).fit, taught)
        yield Figure(f"first fit, {count:,} labels, s", f"{seconds:.1f}")
        yield at_most("  longest event-loop stall, ms", stall, STALL_MS, ".0f")
        seconds, _ = await _in_thread(cross_validate, bench.starter, taught)
        yield Figure("  cross-validation, s", f"{seconds:.1f}")


async def layers(bench: Bench) -> AsyncIterator[Figure]:
    pool, chance = list(_distinct(bench, 30_000).items()), random.Random(0)
    tracemalloc.start()
    models = []
    for _ in range(LAYERS):
        taught = dict(chance.sample(pool, LAYER_LABELS))
        models.append(bench.starter.with_layer(Trainer(bench.starter).fit(taught)))
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield at_most(
        f"{len(models):,} layers of {LAYER_LABELS} labels, MB", size / 1e6, LAYERS_MB, ".0f"
    )
