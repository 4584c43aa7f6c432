"""The model-written examples and word lists, with templates filled in by seeded draws."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from bayeliff.model.kinds import KINDS
from scripts.starter.rows import ABUSIVE, FINE, Row

LANGUAGES = Path(__file__).with_name("languages")
REAL_WORDS = Path(__file__).with_name("real_words.txt")

TEMPLATE_DRAWS, CHOICE_DRAWS = 60, 14
LINE_WEIGHT = 6.0  # shared among a line's draws, by the square root of their number
# Threats and advances are made in ordinary words, which must not take too much blame.
WEIGHTS = {"threat": 3.5, "sexual": 4.0}
# The corpora mention identities mostly in abuse, so these frames must outweigh them.
IDENTITY_WEIGHT = 18.0
# Log-odds by which lines must clear the threshold, so that they hold in other words or when padded.
MARGINS = {"insult": 1.0, "hate": 1.5}
# Each core.txt holds the commonest forms, made of the commonest words, which move least.
CORE_WEIGHT, CORE_MARGIN = 14.0, 2.5

_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")


def covered() -> list[str]:
    """The folders that have word classes, English first."""
    codes = sorted(path.parent.name for path in LANGUAGES.glob("*/classes"))
    return sorted(codes, key=lambda code: code != "en")


@cache
def lines(path: Path) -> list[str]:
    stripped = map(str.strip, path.read_text(encoding="utf-8").splitlines())
    return [line for line in stripped if line and not line.startswith("# ")]


def listed_words(path: Path) -> list[str]:
    return " ".join(lines(path)).split()


def class_lists(language: str) -> dict[str, list[str]]:
    paths = sorted((LANGUAGES / language / "classes").glob("*.txt"))
    return {path.stem: listed_words(path) for path in paths}


def calm_lines(language: str) -> list[str]:
    path = LANGUAGES / language / "held-out" / "calm.txt"
    return lines(path) if path.exists() else []


def fill(template: str, slots: Path, random: Random) -> str:
    def filler(slot: re.Match[str]) -> str:
        return fill(random.choice(lines(slots / f"{slot[1]}.txt")), slots, random)

    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
    return " ".join(_SLOT.sub(filler, template).split())


def written_rows(language: str) -> Iterator[Row]:
    folder = LANGUAGES / language
    for kind in (*KINDS, ABUSIVE, FINE):
        for path in sorted(folder.glob(f"{kind}/*.txt")):
            for line in lines(path):
                texts = _draws(line, folder / "slots")
                weight, margin = _stress(line, kind, is_core=path.stem == "core")
                weight /= len(texts) ** 0.5
                yield from (Row(text, kind, weight, -margin, written=True) for text in texts)


def _stress(line: str, kind: str, *, is_core: bool) -> tuple[float, float]:
    """A line's weight and its margin."""
    if is_core:
        return (CORE_WEIGHT / 2, 0.0) if kind == FINE else (CORE_WEIGHT, CORE_MARGIN)
    weight = IDENTITY_WEIGHT if "{group" in line else WEIGHTS.get(kind, LINE_WEIGHT)
    return weight, MARGINS.get(kind, 0.0)


def _draws(line: str, slots: Path) -> list[str]:
    """Seeded by the line, so that editing one leaves the draws of the others alone."""
    if not _SLOT.search(line) and not _CHOICE.search(line):
        return [line]
    random, draws = Random(line), TEMPLATE_DRAWS if _SLOT.search(line) else CHOICE_DRAWS
    return sorted({fill(line, slots, random) for _ in range(draws)})
