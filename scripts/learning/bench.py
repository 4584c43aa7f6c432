"""What every trial needs: the corpora, and a bot that learns as it does for a user."""

import gzip
import itertools
import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeliff import Classifier
from bayeliff.files import Row, read_rows
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.teaching.imports import import_rows

SERVERS = ("dota", "tanks")


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    met: bool | None = None  # None: there is no target
    detoxify: str = ""


def at_least(name: str, value: float, target: float, form: str, detoxify: str = "") -> Figure:
    return Figure(name, f"{value:{form}}", f">= {target:{form}}", value >= target, detoxify)


def at_most(name: str, value: float, target: float, form: str, detoxify: str = "") -> Figure:
    return Figure(name, f"{value:{form}}", f"<= {target:{form}}", value <= target, detoxify)


class Bench:
    def __init__(self, app: App, corpora: Path) -> None:
        self.app = app
        self.starter = app.starter
        self._corpora = corpora
        self._server_ids = itertools.count(1)

    def rows(self, name: str) -> list[Row]:
        return _read(self._path(name))

    def stream(self, server: str) -> list[Row]:
        return self.rows(f"servers/{server}.stream")

    def test(self, server: str) -> list[Row]:
        return self.rows(f"servers/{server}.test")

    def detoxify(self, server: str) -> NDArray[np.float64]:
        """The scores that came with the server's test rows."""
        with gzip.open(self._path(f"servers/{server}.test")) as lines:
            return np.array([json.loads(line)["detoxify"] for line in lines])

    async def server(self, rows: Iterable[Row]) -> Server:
        """A new server that has imported these rows."""
        server = await self.app.configure(next(self._server_ids), learn=True)
        await import_rows(self.app, server.id, rows, name="benchmark")
        return server

    async def taught(self, rows: Iterable[Row]) -> Classifier:
        return (await self.app.judge(await self.server(rows))).classifier

    def _path(self, name: str) -> Path:
        return self._corpora / f"{name}.jsonl.gz"


@cache
def _read(path: Path) -> list[Row]:
    return list(read_rows(path, labelled=True))


def flag_rate(model: Classifier, texts: Sequence[str]) -> float:
    return sum(model.classify(text).flagged for text in texts) / len(texts)


def texts_of(rows: Iterable[Row], label: bool) -> list[str]:
    return [row.text for row in rows if row.label == label]
