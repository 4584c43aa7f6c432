"""Measure the starter model beside its peers and the textbook model, on data it never saw."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from starter.corpora import SOURCES, read_corpus

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.evaluation.metrics import catch_at, roc_auc, split_scores
from bayeliff.model.starter import PATH
from bayeliff.model.textbook import Textbook

THE_SIX = ("tanks", "dota", "convabuse", "surge", "olid", "hatecheck")
EVERYDAY = ("everyday_discord", "everyday_irc")
LANGUAGES = {"zh_cold": 0.88, "pt_toldbr": 0.83, "de_germeval": 0.79, "ko_beep": 0.78}
REPORTED = "reported"
REPORTED_PATH = Path(__file__).parent.parent / "tests" / "model" / "reported.jsonl"
ONE_IN_A_THOUSAND = 0.001
RESAMPLES = 1000

Rows = Sequence[dict[str, Any]]
Scorer = Callable[[Rows], Sequence[float]]  # above zero is flagged; NaN where it has no score


class Trial:
    """One scorer's answers."""

    def __init__(self, scorer: Scorer, rows: Callable[[str], Rows]) -> None:
        self._rows = rows
        self.scores = cache(lambda name: np.array(scorer(rows(name)), float))

    def labels(self, name: str) -> np.ndarray:
        return np.array([row["label"] for row in self._rows(name)], bool)

    def flags(self, name: str) -> np.ndarray:
        return np.where(np.isnan(self.scores(name)), np.nan, self.scores(name) > 0)

    def everyday(self) -> np.ndarray:
        return np.concatenate([self.scores(name) for name in EVERYDAY])

    def abusive(self, name: str) -> np.ndarray:
        return split_scores(self.scores(name), self.labels(name))[0]

    def catch(self, names: Sequence[str], everyday: np.ndarray | None = None) -> float:
        chat = self.everyday() if everyday is None else everyday
        return np.mean([catch_at(self.abusive(name), chat, ONE_IN_A_THOUSAND) for name in names])

    def auc(self, names: Sequence[str]) -> float:
        if any(np.isnan(self.scores(name)).any() for name in names):
            return np.nan
        return np.mean([roc_auc(self.scores(name), self.labels(name)) for name in names])

    def flag_rate(self, name: str, *, label: bool | None = None) -> float:
        flags = self.flags(name)
        return np.mean(flags if label is None else flags[self.labels(name) == label])

    def right(self, name: str) -> float:
        return np.sum(1 - np.abs(self.flags(name) - self.labels(name)))


class Measure(NamedTuple):
    name: str
    of: Callable[[Trial], float]
    form: str = ".3f"
    least: float | None = None
    most: float | None = None


def _measures() -> Iterator[Measure]:
    yield Measure("Catch at 1 alarm per 1,000", lambda t: t.catch(THE_SIX), least=0.5)
    yield Measure("Mean ROC AUC over the six", lambda t: t.auc(THE_SIX), least=0.86)
    yield Measure(
        "Everyday alarms per 1,000", lambda t: 1e3 * np.mean(t.everyday() > 0), ".1f", most=3
    )
    yield Measure(
        "Flag rate, disguised / clean",
        lambda t: t.flag_rate("noisy_disguised") / t.flag_rate("noisy_clean"),
        ".2f",
        least=0.85,
    )
    for name, label, bound in (
        ("Harmless", False, {"most": 0.005}),
        ("Abusive", True, {"least": 0.7}),
    ):
        yield Measure(
            f"{name} identity rows flagged",
            lambda t, label=label: t.flag_rate("identity", label=label),
            ".1%",
            **bound,
        )
    yield Measure(
        "Scunthorpe words flagged", lambda t: t.flag_rate("scunthorpe"), ".1%", most=0.005
    )
    yield Measure("Reported faults right, of 29", lambda t: t.right(REPORTED), ".0f", least=29)
    for name, target in LANGUAGES.items():
        yield Measure(f"AUC {name}", lambda t, name=name: t.auc([name]), least=target)
    for name in THE_SIX:
        yield Measure(f"Catch on {name}", lambda t, name=name: t.catch([name]))
    for name in THE_SIX:
        yield Measure(f"AUC {name}", lambda t, name=name: t.auc([name]))
    for name in EVERYDAY:
        yield Measure(f"Alarms per 1,000, {name}", lambda t, n=name: 1e3 * t.flag_rate(n), ".1f")


def _detoxify(rows: Rows) -> list[float]:
    """Its scores are stored with the English test rows."""
    return [row.get("detoxify", np.nan) - 0.5 for row in rows]


def _alt_profanity_check(rows: Rows) -> Sequence[float]:
    if find_spec("profanity_check") is None:
        return [np.nan] * len(rows)
    from profanity_check import predict_prob

    return predict_prob([row["text"] for row in rows]) - 0.5


def _textbook(corpora: Path) -> Scorer:
    files = (read_corpus(corpora / "train" / f"{name}.jsonl.gz") for name in SOURCES)
    model = Textbook.train((row["text"], str(row["label"])) for rows in files for row in rows)
    return lambda rows: [model.log_odds(row["text"], "1") for row in rows]


def _bayeliff(path: Path) -> Scorer:
    model = Classifier.load(path)
    return lambda rows: [model.classify(row["text"]).log_odds for row in rows]


def _test_rows(corpora: Path, name: str) -> Rows:
    if name == REPORTED:
        return [json.loads(line) for line in REPORTED_PATH.read_text("utf-8").splitlines()]
    return read_corpus(corpora / "eval" / f"{name}.jsonl.gz")


def _cells(measure: Measure, trials: Sequence[Trial]) -> list[str]:
    values = [measure.of(trial) for trial in trials]
    cells = ["" if np.isnan(value) else format(value, measure.form) for value in values]
    if measure.least is not None:
        target, met = f"{measure.least:{measure.form}}", values[0] >= measure.least
    elif measure.most is not None:
        target, met = f"{measure.most:{measure.form}} at most", values[0] <= measure.most
    else:
        target, met = "", True
    return [measure.name, *cells, target if met else f"{target}, **missed**"]


def _catch_interval(trial: Trial) -> np.ndarray:
    """The threshold rests on about 18 messages, so show what another sample of chat might give."""
    random, chat = np.random.default_rng(0), trial.everyday()
    catches = [trial.catch(THE_SIX, random.choice(chat, len(chat))) for _ in range(RESAMPLES)]
    return np.quantile(catches, [0.05, 0.95])


def _report(corpora: Path, model: Path, *, alone: bool) -> None:
    scorers = {"Bayeliff": _bayeliff(model), "Detoxify": _detoxify}
    if not alone:
        scorers |= {"alt-profanity-check": _alt_profanity_check, "Textbook": _textbook(corpora)}
    rows = cache(lambda name: _test_rows(corpora, name))
    trials = [Trial(scorer, rows) for scorer in scorers.values()]
    header = ["Measure", *scorers, "Target"]
    for cells in header, ["---"] * len(header), *(_cells(m, trials) for m in _measures()):
        print("|", " | ".join(cells), "|")
    low, high = _catch_interval(trials[0])
    print(f"\nResampling the everyday chat puts 90% of catches between {low:.2f} and {high:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="holds train/ and eval/")
    parser.add_argument("--model", type=Path, default=PATH, help="another starter file")
    parser.add_argument("--quick", action="store_true", help="skip the peers that must be run")
    options = parser.parse_args()
    try:
        _report(options.corpora, options.model, alone=options.quick)
    except BayeliffError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
