"""The test sets, the model's answers on them, and tables."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from bayeliff import Classifier, Result
from scripts.starter.corpora import read_corpus
from scripts.starter.written import sections

EVERYDAY = [f"eval/everyday_{name}" for name in ("discord", "sms", "twitch", "slack")]

Rows = Sequence[dict[str, Any]]


class Sets:
    def __init__(self, corpora: Path, model: Classifier) -> None:
        self.model = model
        self._corpora = corpora
        self.rows = cache(lambda name: read_corpus(corpora / f"{name}.jsonl.gz"))
        self.results = cache(lambda name: [model.classify(row["text"]) for row in self.rows(name)])

    def exists(self, name: str) -> bool:
        return (self._corpora / f"{name}.jsonl.gz").exists()

    def labelled(self, name: str, label: int) -> list[Result]:
        pairs = zip(self.rows(name), self.results(name), strict=True)
        return [result for row, result in pairs if row["label"] == label]

    def written(self, language: str) -> list[tuple[str, Result]]:
        """The development lines, written apart from the examples: each one's kind and result."""
        held_out = sections(language, "held-out")
        held_out.pop("calm", None)
        return [(kind, self.model.classify(text)) for kind in held_out for text in held_out[kind]]


def share(found: Iterable[object]) -> float:
    answers = list(map(bool, found))
    return sum(answers) / len(answers) if answers else float("nan")


def out_of(found: Iterable[object]) -> str:
    answers = list(map(bool, found))
    return f"{sum(answers)} of {len(answers):,}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in header, ["---"] * len(header), *rows:
        print("|", " | ".join("" if "nan" in cell else cell for cell in cells), "|")
    print()
