"""The public corpora, and how much each is trusted."""

import gzip
import json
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


OTHER_LANGUAGE = Source(1.0, excess=1.5)
# Sources whose labels count mere swearing, or miss most kinds of abuse, weigh least.
SOURCES = {
    "civil_spans": Source(0.4),
    "convabuse": Source(1.5),
    "davidson": Source(0.3),
    "edos": Source(0.4),
    "goemotions": Source(3.0, assumed_fine=True),
    "hatemoji": Source(1.5),
    "hatexplain": Source(0.7),
    "jigsaw_wiki": Source(1.5),
    "paradetox": Source(0.15),
    "ubuntu_irc": Source(7.0, assumed_fine=True),
    "wiki_context": Source(4.0),
    "de_germeval": OTHER_LANGUAGE,
    "ko_beep": OTHER_LANGUAGE,
    "ko_curse": OTHER_LANGUAGE,
    "pt_toldbr": OTHER_LANGUAGE,
    "zh_cold": OTHER_LANGUAGE,
    "zh_swsr": OTHER_LANGUAGE,
}
ANGRY_TAGS = ("anger", "annoyance", "disgust")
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
                yield Row(row["text"], bool(row["label"]), source)


def is_held_out(row: Row) -> bool:
    """Chat kept for setting the threshold. Going by the text keeps its repeats together."""
    return row.source is HELD_OUT_SOURCE and crc32(row.text.encode()) % HELD_OUT_ONE_IN == 0
