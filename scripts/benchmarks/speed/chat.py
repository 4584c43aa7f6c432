"""The texts that the speed benchmark sends. The starter was trained on none but `training`."""

import itertools
import random
import string
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from bayeliff.files import read_rows
from bayeliff.files.writer import label_table, write_file

Table = list[list[str]]
Labelled = list[tuple[str, bool]]
T = TypeVar("T")

LONGEST_MESSAGE = 4000


class Chat:
    def __init__(self, corpora: Path) -> None:
        self._corpora = corpora

    def texts(self, *names: str) -> list[str]:
        return _shuffled([row.text for name in names for row in read_rows(self._path(name))])

    def labelled(self, *names: str) -> Labelled:
        rows = (row for name in names for row in read_rows(self._path(name), labelled=True))
        return _shuffled([(row.text, bool(row.label)) for row in rows])

    def _path(self, name: str) -> Path:
        return self._corpora / f"{name}.jsonl.gz"

    @cached_property
    def everyday(self) -> list[str]:
        return self.texts(
            *(f"eval/everyday_{each}" for each in ("discord", "sms", "twitch", "slack"))
        )

    @cached_property
    def mixed(self) -> list[str]:
        """Everyday and game chat, with no text twice."""
        games = self.texts("servers/dota.test", "servers/tanks.test")
        return _shuffled(list(dict.fromkeys(self.everyday + games)))

    @cached_property
    def stream(self) -> Labelled:
        return self.labelled("servers/dota.stream", "servers/tanks.stream")

    @cached_property
    def training(self) -> Labelled:
        return self.labelled("train/jigsaw_wiki", "train/ubuntu_irc")[:100_000]

    def kinds(self) -> dict[str, list[str]]:
        return {
            "English": self.mixed,
            "Text messages": self.texts("eval/everyday_sms"),
            "Chinese": self.texts("eval/zh_cold")[:2000],
            "Disguised": self.texts("eval/noisy_disguised"),
            "English, 4,000 characters": _long(self.mixed),
        }

    def many_labels(self, count: int) -> Labelled:
        """Distinct labelled texts: pairs of real rows, abusive if either is."""
        chance = random.Random(0)
        pairs = (chance.sample(self.stream, 2) for _ in range(count))
        return [(f"{a} {b}", first or second) for (a, first), (b, second) in pairs]


def write_labels(path: Path, labels: Labelled) -> None:
    write_file(path, label_table([(text, abusive, None, None) for text, abusive in labels]))


def never_repeated() -> Iterator[str]:
    chance = random.Random(0)
    while True:
        yield " ".join("".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(5))


def _long(texts: list[str]) -> list[str]:
    joined = " ".join(texts)
    starts = range(0, len(joined) - LONGEST_MESSAGE, LONGEST_MESSAGE)
    return [joined[start : start + LONGEST_MESSAGE] for start in itertools.islice(starts, 40)]


def _shuffled(items: list[T]) -> list[T]:
    random.Random(0).shuffle(items)
    return items
