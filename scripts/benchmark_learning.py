"""Measure how a server's model learns from labels, and draw the learning curves."""

import argparse
import asyncio
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from learning import corrections, costs, streams
from learning.bench import SERVERS, Bench, Figure

from bayeliff import charts
from bayeliff.config import Config
from bayeliff.state.app import App

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "learning.png"
OTHER_LABELS = (0, 1000)


async def _curves(bench: Bench) -> AsyncIterator[Figure]:
    picture = charts.draw(*[await streams.curve(bench, server) for server in SERVERS])
    await asyncio.to_thread(PICTURE.write_bytes, picture)
    yield Figure("learning curves drawn to docs/images", PICTURE.name)


def _trials(bench: Bench, part: str) -> list[AsyncIterator[Figure]]:
    if part == "curves":
        return [_curves(bench)]
    if part == "costs":
        return [costs.swaps(bench), costs.layers(bench), costs.large_fits(bench)]
    if part == "corrections":
        trials = (
            corrections.insults,
            corrections.jokes,
            corrections.victims,
            corrections.near_zero,
        )
        return [trial(bench, others) for trial in trials for others in OTHER_LABELS]
    trial = {"ranking": streams.ranking, "drift": streams.drift, "queue": streams.queue}[part]
    return [trial(bench, server) for server in SERVERS]


def _show(figure: Figure) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
    line = f"{figure.name:<56}{figure.value:>15}{figure.detoxify:>10}{figure.target:>11}  {verdict}"
    print(line.rstrip(), flush=True)


async def _run(corpora: Path, parts: list[str], folder: Path) -> None:
    app = await App.open(Config(db=str(folder / "benchmark.db")))
    try:
        bench = Bench(app, corpora)
        for part in parts:
            _show(Figure(f"== {part}", "Bayeliff", "Target", detoxify="Detoxify"))
            for trial in _trials(bench, part):
                async for figure in trial:
                    _show(figure)
    finally:
        await app.close()


def main() -> None:
    parts = ["ranking", "drift", "corrections", "queue", "curves", "costs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="holds servers/ and eval/")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="parts to run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_run(arguments.corpora, arguments.only, Path(folder)))


if __name__ == "__main__":
    main()
