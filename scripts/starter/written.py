"""The model-written examples and word lists, with templates filled in by seeded draws."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from random import Random
from typing import NamedTuple

from scripts.starter.sources import held_out
from scripts.starter.sources.examples import digest

LANGUAGES = Path(__file__).with_name("languages")
HARM_FILES, CONVERSATION_FILES = ("harmful", "fine", "shapes"), ("conversation",)
FINE = "fine"
ABUSIVE = "abusive"  # of no one kind

TEMPLATE_DRAWS, CHOICE_DRAWS = 60, 14
LINE_WEIGHT = 6.0  # shared among a line's draws, by the square root of their number
# Threats and advances are made in ordinary words, which must not take too much blame.
WEIGHTS = {"threat": 3.5, "sexual": 4.0}
# The corpora mention identities mostly in abuse, so these frames must outweigh them.
IDENTITY_WEIGHT = 18.0
# Log-odds by which lines must clear the threshold, so that they hold in other words or when padded.
MARGINS = {"insult": 1.0, "hate": 1.5, "scam": 1.5}
# A core section holds the commonest forms, made of the commonest words, which move least.
CORE_WEIGHT, CORE_MARGIN = 14.0, 2.5

_HEADER = re.compile(r"\[([\w -]+)\]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")


class Example(NamedTuple):
    text: str
    kind: str  # its section: a kind, a topic of conversation, FINE or ABUSIVE
    weight: float
    # Log-odds by which its source is more abusive than chat. Fitting allows for them, so that the
    # source's style does not have to explain them.
    excess: float = 0.0
    written: bool = False


def covered() -> list[str]:
    """The folders that have word classes, English first."""
    codes = sorted(path.parent.name for path in LANGUAGES.glob("*/words.txt"))
    return sorted(codes, key=lambda code: code != "en")


def sections(language: str, name: str) -> dict[str, list[str]]:
    """The lines under each `[header]` of one of a language's files, if it has the file."""
    path = LANGUAGES / language / f"{name}.txt"
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else ():
        if header := _HEADER.fullmatch(line):
            section = found.setdefault(header[1], [])
        elif line.strip() and not line.startswith("# "):
            section.append(line.strip())
    return found


def drawn(language: str, files: Iterable[str]) -> Iterator[Example]:
    slots = sections(language, "slots")
    for name in files:
        for header, lines in sections(language, name).items():
            kind = header.removesuffix(" core")
            for line in lines:
                texts = _draws(line, slots)
                weight, margin = _stress(line, kind, is_core=kind != header)
                weight /= len(texts) ** 0.5
                yield from (Example(text, kind, weight, -margin, written=True) for text in texts)


def examples(language: str, files: Iterable[str]) -> list[Example]:
    """Those that are drawn, less any that is in a test set or among the held-out lines."""
    tested, kept_back = held_out.load(), sections(language, "held-out").values()
    wordings = {held_out.wording(line) for lines in kept_back for line in lines} - {""}
    return [
        each
        for each in drawn(language, files)
        if digest(held_out.WRITTEN, each.text) not in tested
        and held_out.wording(each.text) not in wordings
    ]


def _stress(line: str, kind: str, *, is_core: bool) -> tuple[float, float]:
    """A line's weight and its margin."""
    if is_core:
        return (CORE_WEIGHT / 2, -CORE_MARGIN / 2) if kind == FINE else (CORE_WEIGHT, CORE_MARGIN)
    weight = IDENTITY_WEIGHT if "{group" in line else WEIGHTS.get(kind, LINE_WEIGHT)
    return weight, MARGINS.get(kind, 0.0)


def _draws(line: str, slots: Mapping[str, list[str]]) -> list[str]:
    """Seeded by the line, so that editing one leaves the draws of the others alone."""
    if not _SLOT.search(line) and not _CHOICE.search(line):
        return [line]
    random, draws = Random(line), TEMPLATE_DRAWS if _SLOT.search(line) else CHOICE_DRAWS
    return sorted({_fill(line, slots, random) for _ in range(draws)})


def _fill(template: str, slots: Mapping[str, list[str]], random: Random) -> str:
    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
    filled = _SLOT.sub(lambda slot: _fill(random.choice(slots[slot[1]]), slots, random), template)
    return " ".join(filled.split())
