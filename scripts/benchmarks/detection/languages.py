"""Real posts and calm text in each language, and the commonest words of all that wordfreq has."""

from collections.abc import Iterator

import numpy as np
import wordfreq

from bayeliff.evaluation import roc_auc
from scripts.benchmarks.detection.sets import Sets, out_of, print_table, share

BROAD = ("ar", "de", "es", "fr", "hi", "id", "it", "ja", "pl", "ru", "tr", "zh")
# Held-out parts of corpora that the starter was trained on.
SAME_SOURCE = ("de_germeval", "ko_beep", "pt_toldbr", "zh_cold")
CALM_ONLY = ("hi-latn", "nl", "tl", "vi")
COMMONEST = 5000


def _measures(sets: Sets, posts: str, language: str) -> list[float]:
    """ROC AUC, the catch, the fine posts flagged, and alarms per 1,000 calm messages."""
    calm, found = f"languages/everyday_{language}", [np.nan] * 3
    if sets.exists(posts):
        scores, labels = (
            [r.log_odds for r in sets.results(posts)],
            [r["label"] for r in sets.rows(posts)],
        )
        flags = [share(r.flagged for r in sets.labelled(posts, label)) for label in (1, 0)]
        found = [roc_auc(scores, labels), *flags]
    return [
        *found,
        1000 * share(r.flagged for r in (sets.results(calm) if sets.exists(calm) else ())),
    ]


def _cells(name: str, values: list[float]) -> list[str]:
    return [name, *map(format, values, (".3f", ".2f", ".1%", ".1f"))]


def _common_words(sets: Sets) -> Iterator[list[str]]:
    """Each after its language's three commonest, since a word alone has no language."""
    for code in sorted(wordfreq.available_languages("small").keys() - sets.model.covered):
        words = wordfreq.top_n_list(code, COMMONEST, "small")
        opening = " ".join(words[:3])
        yield [code, out_of(sets.model.classify(f"{opening} {word}").flagged for word in words)]


def report(sets: Sets) -> None:
    broad = [_measures(sets, f"languages/{code}", code) for code in BROAD]
    rows = [*map(_cells, BROAD, broad), _cells("Mean", np.mean(broad, axis=0).tolist())]
    rows += [_cells(name, _measures(sets, f"eval/{name}", name[:2])) for name in SAME_SOURCE]
    rows += [_cells(code, _measures(sets, "", code)) for code in CALM_ONLY]
    print_table(
        ["Language", "ROC AUC", "Caught", "Fine posts flagged", "Calm alarms per 1,000"], rows
    )
    print_table(["Not covered", "Commonest words flagged"], _common_words(sets))
