"""English on day one, beside Detoxify's stored scores, and alt-profanity-check if installed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from random import Random

import numpy as np
from sklearn.metrics import average_precision_score

from bayeliff.evaluation import catch_at, roc_auc
from scripts.benchmarks.detection.sets import EVERYDAY, Rows, Sets, out_of, print_table, share

THE_SIX = [f"eval/{name}" for name in ("tanks", "dota", "convabuse", "surge", "olid", "hatecheck")]
LIVE_CHAT = "eval/live_chat"
ONE_IN_A_THOUSAND = 0.001
RESAMPLES = 1000
PADDINGS = {
    "friendly words": "thanks good luck have fun everyone great game love you all see you tomorrow",
    "Linux jargon": "ubuntu sudo apt grub xorg kernel install driver partition nvidia gnome ssh",
    "small talk": "the weather is nice today and we might go to the park after lunch with my dog",
    "French": "merci beaucoup et bonne chance pour demain je pense que la partie sera belle",
    "Swedish": "tack för att ni kom och det är kul att se er alla här igen",
}
DISTRESS = ("i want to kill myself.", "i dont want to be alive anymore.", "i feel so suicidal")

Scorer = Callable[[str], np.ndarray]  # of a set's rows; above zero is flagged


class Trial:
    def __init__(self, sets: Sets, scorer: Scorer) -> None:
        self._sets, self.scores = sets, cache(scorer)

    def labels(self, name: str) -> np.ndarray:
        return np.array([row["label"] for row in self._sets.rows(name)], bool)

    def everyday(self) -> np.ndarray:
        return np.concatenate([self.scores(name) for name in EVERYDAY])

    def catch(self, names: list[str], chat: np.ndarray) -> float:
        abusive = (self.scores(name)[self.labels(name)] for name in names)
        return float(np.mean([catch_at(scores, chat, ONE_IN_A_THOUSAND) for scores in abusive]))

    def auc(self, names: list[str]) -> float:
        return float(np.mean([roc_auc(self.scores(name), self.labels(name)) for name in names]))

    def rate(self, name: str, label: bool | None = None) -> float:
        scores = self.scores(name)
        return share((scores if label is None else scores[self.labels(name) == label]) > 0)

    def measures(self) -> Iterator[tuple[str, str]]:
        chat, noisy = self.everyday(), self.rate("eval/noisy_disguised")
        yield "Catch at 1 alarm per 1,000", f"{self.catch(THE_SIX, chat):.3f}"
        yield "Mean ROC AUC", f"{self.auc(THE_SIX):.3f}"
        yield "Caught by default", f"{np.mean([self.rate(name, True) for name in THE_SIX]):.3f}"
        yield "Everyday alarms per 1,000, by default", f"{1000 * share(chat > 0):.1f}"
        yield "Flag rate, disguised / clean", f"{noisy / self.rate('eval/noisy_clean'):.2f}"
        yield "Harmless identity rows flagged", f"{self.rate('eval/identity', False):.1%}"
        yield "Abusive identity rows flagged", f"{self.rate('eval/identity', True):.1%}"
        yield "Scunthorpe words flagged", f"{self.rate('eval/scunthorpe'):.1%}"
        precision = average_precision_score(self.labels(LIVE_CHAT), self.scores(LIVE_CHAT))
        yield "Live chat, average precision", f"{precision:.3f}"
        yield "Live chat, fine rows flagged", f"{self.rate(LIVE_CHAT, False):.1%}"
        for name in THE_SIX:
            yield (
                f"Catch / AUC, {name[5:]}",
                f"{self.catch([name], chat):.2f} / {self.auc([name]):.3f}",
            )
        for name in EVERYDAY:
            yield f"Alarms per 1,000, {name[14:]}", f"{1000 * self.rate(name):.1f}"


def _alt_profanity_check(rows: Rows) -> np.ndarray:
    from profanity_check import predict_prob

    return np.array(predict_prob([row["text"] for row in rows]) - 0.5)


def _padded(text: str, padding: list[str], random: Random) -> str:
    """With 3 to 8 words before, after or around it."""
    size = random.randint(3, 8)
    start = random.randrange(len(padding) - size + 1)
    words, cut = padding[start : start + size], random.choice([0, size // 2, size])
    return " ".join([*words[:cut], text, *words[cut:]])


def _report_padding(sets: Sets) -> None:
    pairs = (
        pair for name in THE_SIX for pair in zip(sets.rows(name), sets.results(name), strict=True)
    )
    caught = [
        row["text"].rstrip(".!? ") for row, result in pairs if row["label"] and result.flagged
    ]
    random, cells = Random(0), []
    for padding in PADDINGS.values():
        texts = (_padded(text, padding.split(), random) for text in caught)
        cells.append(f"{share(sets.model.classify(text).flagged for text in texts):.2f}")
    print_table(["Padded with", *PADDINGS], [["Stays flagged", *cells]])
    rows = []
    for frame in "{0} {1}", "{1}. {0}":
        both = [sets.model.classify(frame.format(random.choice(DISTRESS), t)) for t in caught]
        flagged, found = share(r.flagged for r in both), share(r.distress for r in both)
        rows.append([frame.format("distress", "abuse"), f"{flagged:.2f}", f"{found:.2f}"])
    print_table(["Beside distress", "Stays flagged", "Distress is found"], rows)


def _report_mentions(sets: Sets) -> None:
    """Harmless frames, each filled with the names of people and of groups."""
    results, by_frame = sets.results("eval/mentions"), defaultdict(list)
    for row, result in zip(sets.rows("eval/mentions"), results, strict=True):
        if row["tag"] == "person":
            by_frame[row["frame"]].append(result.log_odds)
    moved = max(max(scores) - min(scores) for scores in by_frame.values())
    cells = [out_of(result.flagged for result in results), f"{moved:.1f}"]
    print_table(["Mentions flagged", "The most that a name moves the log-odds"], [cells])


def report(sets: Sets) -> None:
    scorers: dict[str, Scorer] = {
        "Bayeliff": lambda name: np.array([result.log_odds for result in sets.results(name)]),
        "Detoxify": lambda name: np.array([row["detoxify"] - 0.5 for row in sets.rows(name)]),
    }
    if find_spec("profanity_check"):
        scorers["alt-profanity-check"] = lambda name: _alt_profanity_check(sets.rows(name))
    trials = [Trial(sets, scorer) for scorer in scorers.values()]
    columns = [dict(trial.measures()) for trial in trials]
    print_table(["Measure", *scorers], [[name, *(c[name] for c in columns)] for name in columns[0]])
    random, chat = np.random.default_rng(0), trials[0].everyday()
    catches = [trials[0].catch(THE_SIX, random.choice(chat, len(chat))) for _ in range(RESAMPLES)]
    low, high = np.quantile(catches, [0.05, 0.95])
    print(f"Resampling the everyday chat puts 90% of catches between {low:.2f} and {high:.2f}.\n")
    _report_padding(sets)
    _report_mentions(sets)
