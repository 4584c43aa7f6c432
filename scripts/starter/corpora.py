"""The public corpora, and how much each is trusted."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from bayeliff.errors import BayeliffError


@dataclass(frozen=True, eq=False)
class Source:
    weight: float
    # Log-odds by which the source is more abusive than chat. Fitting allows for them, so that
    # the source's language does not have to explain them.
    excess: float = 0.0
    # Whether its rows are chat that nobody labelled, and so only assumed to be fine.
    assumed_fine: bool = False


class Row(NamedTuple):
    text: str
    abusive: bool
    source: Source


# Sources whose labels count mere swearing, or miss most kinds of abuse, weigh least.
SOURCES = {
    "civil_spans": Source(0.2),
    "convabuse": Source(0.7),
    "davidson": Source(0.15),
    "edos": Source(0.2),
    "goemotions": Source(1.5, assumed_fine=True),
    "hatemoji": Source(0.7),
    "hatexplain": Source(0.3),
    "jigsaw_wiki": Source(0.7),
    "paradetox": Source(0.07),
    "ubuntu_irc": Source(3.5, assumed_fine=True),
    "wiki_context": Source(2.0),
    "de_germeval": Source(3.0, excess=1.5),
    "ko_beep": Source(1.2, excess=1.5),
    "ko_curse": Source(1.2, excess=1.5),
    "pt_toldbr": Source(1.2, excess=1.5),
    "zh_cold": Source(0.7, excess=1.5),
    "zh_swsr": Source(0.4, excess=1.5),
}
ANGRY_TAGS = ("anger", "annoyance", "disgust")
# These tweets name real accounts. Discord's mentions give no word, so neither should theirs.
NAMING_SOURCE = SOURCES["de_germeval"]
HELD_OUT_SOURCE = SOURCES["ubuntu_irc"]
HELD_OUT_ONE_IN = 8


def read_corpus(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        raise BayeliffError(f"{path} is missing. docs/model.md says what --corpora must hold.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def public_rows(corpora: Path) -> Iterator[Row]:
    for name, source in SOURCES.items():
        for row in read_corpus(corpora / "train" / f"{name}.jsonl.gz"):
            if not any(tag in row.get("tag", "") for tag in ANGRY_TAGS):
                text = re.sub(r"@\w+", "", row["text"]) if source is NAMING_SOURCE else row["text"]
                yield Row(text, bool(row["label"]), source)


def is_held_out(row: Row) -> bool:
    """Chat kept for setting the threshold. Going by the text keeps its repeats together."""
    return row.source is HELD_OUT_SOURCE and crc32(row.text.encode()) % HELD_OUT_ONE_IN == 0
