"""Measure how a server's model learns from labels, beside logistic regression and Detoxify."""

import argparse
import asyncio
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from bayeliff import charts
from bayeliff.config import Config
from bayeliff.state.app import App
from scripts.benchmarks.learning import costs, streams
from scripts.benchmarks.learning.bench import GAMES, SERVERS, Corpora, Figure
from scripts.benchmarks.learning.corrections import Trials

PARTS = ("ranking", "drift", "corrections", "queue", "costs")
OTHER_LABELS = 1000
PICTURED = ("dota", "tagalog")  # the starter knows the language of one and not of the other


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, help="holds servers/ and eval/")
    parser.add_argument("--only", choices=PARTS, action="append", help="measure only this part")
    parser.add_argument("--picture", type=Path, help="also draw the learning curves to this PNG")


def run(options: argparse.Namespace) -> None:
    corpora = Corpora(options.corpora)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_report(Path(folder), corpora, options.only or PARTS))
    if options.picture:
        options.picture.write_bytes(charts.draw(*(streams.curve(corpora, s) for s in PICTURED)))


async def _report(folder: Path, corpora: Corpora, parts: tuple[str, ...]) -> None:
    app = await App.open(Config(db=str(folder / "benchmark.db")))
    try:
        for part in parts:
            print(f"\n| {part.capitalize()} | Bayeliff | Peer | Target |\n|---|---|---|---|")
            async for name, value, peer, target, met in _figures(app, corpora, part):
                missed = ", **missed**" if met is False else ""
                print(f"| {name} | {value} | {peer} | {target}{missed} |", flush=True)
    finally:
        await app.close()


async def _figures(app: App, corpora: Corpora, part: str) -> AsyncIterator[Figure]:
    if part in ("drift", "corrections"):
        for figure in _drift(corpora) if part == "drift" else _corrections(corpora):
            yield figure
        return
    trials = {
        "ranking": [streams.ranking(app, corpora, name) for name in SERVERS],
        "queue": [streams.queue(app, corpora, name) for name in GAMES],
        "costs": [costs.label_times(app, corpora)],
    }
    for trial in trials[part]:
        async for figure in trial:
            yield figure


def _drift(corpora: Corpora) -> list[Figure]:
    return [figure for name in SERVERS for figure in streams.drift(corpora, name)]


def _corrections(corpora: Corpora) -> list[Figure]:
    others = corpora.stream("dota")[:OTHER_LABELS]
    return [*Trials([]).figures("New server"), *Trials(others).figures(f"{OTHER_LABELS:,} labels")]
