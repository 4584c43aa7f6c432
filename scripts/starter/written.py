"""The model-written examples and word lists, with templates filled in by seeded draws."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from starter.corpora import Row, Source

EXAMPLES = Path(__file__).with_name("languages")
WORD_CLASSES = EXAMPLES / "en" / "classes"
REAL_WORDS = Path(__file__).with_name("real_words.txt")

DRAWS = 60
ENGLISH_LINE, ENGLISH_TEMPLATE = Source(7.0), Source(1.0)
OTHER_LINE, OTHER_TEMPLATE = Source(1.5), Source(0.2)
# The corpora mention identities mostly in abuse, so these frames must outweigh them.
IDENTITY_TEMPLATE = Source(2.5)
# The Chinese corpora hold opinions on groups, and almost no chat insults.
CHINESE_LINE = Source(6.0)
LINES = (ENGLISH_LINE, CHINESE_LINE, OTHER_LINE)
SOURCES = (*LINES, ENGLISH_TEMPLATE, IDENTITY_TEMPLATE, OTHER_TEMPLATE)

_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def lines(path: Path) -> list[str]:
    stripped = map(str.strip, path.read_text(encoding="utf-8").splitlines())
    return [line for line in stripped if line and not line.startswith("#")]


def listed_words(path: Path) -> list[str]:
    return " ".join(lines(path)).split()


def word_classes() -> dict[str, str]:
    paths = sorted(WORD_CLASSES.glob("*.txt"))
    return {word: path.stem for path in paths for word in listed_words(path)}


def fill(template: str, slots: Path, random: Random) -> str:
    def filler(slot: re.Match[str]) -> str:
        return fill(random.choice(lines(slots / f"{slot[1]}.txt")), slots, random)

    chosen = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
    return " ".join(_SLOT.sub(filler, chosen).split())


def written_rows() -> Iterator[Row]:
    for label in ("abusive", "fine"):
        for path in sorted(EXAMPLES.glob(f"*/{label}/*.txt")):
            language = path.parent.parent
            for line in lines(path):
                source = _source(language.name, line)
                for text in _draws(line, language / "slots"):
                    yield Row(text, label == "abusive", source)


def _source(language: str, line: str) -> Source:
    if not _SLOT.search(line):
        return {"en": ENGLISH_LINE, "zh": CHINESE_LINE}.get(language, OTHER_LINE)
    if language != "en":
        return OTHER_TEMPLATE
    return IDENTITY_TEMPLATE if "{group" in line else ENGLISH_TEMPLATE


def _draws(line: str, slots: Path) -> list[str]:
    """Seeded by the line, so that editing one leaves the draws of the others alone."""
    if not _SLOT.search(line) and not _CHOICE.search(line):
        return [line]
    random = Random(line)
    return sorted({fill(line, slots, random) for _ in range(DRAWS)})
