"""What every trial needs: the corpora, a model taught from rows, and a way to show figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bayeliff import Classifier
from bayeliff.evaluation import roc_auc
from bayeliff.files import Row
from bayeliff.model.layer import Layer
from scripts.starter.corpora import read_corpus

GAMES = ("dota", "tanks")
SERVERS = (*GAMES, "tagalog", "vietnamese")


class Figure(NamedTuple):
    name: str
    value: str
    peer: str = ""
    target: str = ""
    met: bool | None = None  # None: there is no target


def at_least(name: str, value: float, target: float, form: str, peer: str = "") -> Figure:
    return Figure(name, f"{value:{form}}", peer, f"at least {target:{form}}", value >= target)


def at_most(name: str, value: float, target: float, form: str, peer: str = "") -> Figure:
    return Figure(name, f"{value:{form}}", peer, f"at most {target:{form}}", value <= target)


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.records = cache(lambda name: read_corpus(folder / f"{name}.jsonl.gz"))

    def rows(self, name: str) -> list[Row]:
        records: list[dict[str, Any]] = self.records(name)
        return [Row(0, record["text"], bool(record["label"])) for record in records]

    def stream(self, server: str) -> list[Row]:
        return self.rows(f"servers/{server}.stream")

    def test(self, server: str) -> list[Row]:
        return self.rows(f"servers/{server}.test")


def labelled(texts: Iterable[str], abusive: bool) -> list[Row]:
    return [Row(0, text, abusive) for text in texts]


def taught(rows: Iterable[Row]) -> Classifier:
    """The model that an import of these rows gives, without a database."""
    starter, leads, texts = Classifier.starter(), Counter[str](), dict[str, str]()
    for row in rows:
        leads[key := starter.normalised(row.text)] += 1 if row.label else -1
        texts.setdefault(key, row.text)
    labels = [(texts[key], lead > 0, None) for key, lead in leads.items() if lead]
    return Layer.of(starter, labels).classifier


def auc(model: Classifier, rows: Sequence[Row]) -> float:
    scores = [model.classify(row.text).probability for row in rows]
    return roc_auc(scores, [bool(row.label) for row in rows]) or 0.0


def flag_rate(model: Classifier, texts: Sequence[str]) -> float:
    return sum(model.classify(text).flagged for text in texts) / len(texts)
