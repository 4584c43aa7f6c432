"""The public corpora of each language, and how much each is trusted."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from bayeliff.errors import BayeliffError
from scripts.starter.written import ABUSIVE, FINE, Example


class Use(NamedTuple):
    weight: float
    excess: float = 0.0
    calm: bool = False  # nobody labelled it, so it is only assumed to be fine
    kind: str = ABUSIVE  # of its rows that are labelled 1


CALM = Use(1.0, calm=True)
# Sources whose labels count mere swearing, or miss most kinds of abuse, weigh least.
USES: dict[str, dict[str, Use]] = {
    "en": {
        "civil_spans": Use(0.4),
        "convabuse": Use(0.7),
        "edos": Use(0.2),
        "en_chitchat": Use(1.5, calm=True),
        "en_tweets": Use(3.0, calm=True),
        "goemotions": Use(1.5, calm=True),
        "hatemoji": Use(0.7),
        "hatexplain": Use(0.5),
        "jigsaw_wiki": Use(1.0),
        "ubuntu_irc": Use(2.5, calm=True),
    },
    "ar": {"ar_mlma": Use(0.3, 2.5), "ar_mpold": Use(1.0, 0.5), "ar_tatoeba": CALM},
    "de": {"de_germeval": Use(3.0, 1.5), "de_gahd": Use(0.3, 1.5), "de_tatoeba": CALM},
    "es": {"es_goldstd": Use(0.7, 2.0), "es_tatoeba": CALM},
    "fr": {"fr_mlma": Use(0.2, 3.0), "fr_tatoeba": CALM, "fr_xpersona": CALM},
    "hi": {"hi_tatoeba": CALM},
    "hi-latn": {"ur-latn_rushold": Use(0.7, 1.5), "hi-latn_top": CALM},
    "id": {"id_stif": CALM, "id_tatoeba": CALM, "id_xpersona": CALM},
    "it": {"it_tatoeba": CALM, "it_xpersona": CALM},
    "ja": {"ja_tatoeba": CALM, "ja_personachat": CALM},
    "ko": {
        "ko_beep": Use(5.0, 1.5),
        "ko_curse": Use(2.5, 1.5),
        "ko_chatbot": CALM,
        "ko_xpersona": CALM,
    },
    "pl": {"pl_tatoeba": CALM},
    "pt": {"pt_toldbr": Use(2.5, 1.5), "pt_tatoeba": CALM},
    "ru": {"ru_taiga": CALM, "ru_tatoeba": CALM, "ru_telegram_spam": Use(1.0, kind="scam")},
    "tr": {"tr_offenseval": Use(1.0, 0.5), "tr_tatoeba": CALM},
    "zh": {
        "zh_cold": Use(0.7, 1.5),
        "zh_swsr": Use(0.3, 1.5),
        "zh_tatoeba": CALM,
        "zh_xpersona": CALM,
    },
}
ANGRY_TAGS = ("anger", "annoyance", "disgust")
# Comments and tweets hold too much real abuse to set a threshold by.
NEVER_HELD_OUT = ("en_tweets", "goemotions", "id_stif", "ru_taiga")
HELD_OUT_ONE_IN = 8
# Long rows are unlike chat. Past the first length, one fine row in three is enough.
LONG_ROW, LONGEST_ROW = 250, 700

# Tweets name real accounts. Discord's mentions give no word, so neither should theirs.
_TWEET_MARKS = re.compile(r"(?:^[Rr][Tt] )?(?<![\w<])@\w+|\|LBR\|")


def names() -> list[str]:
    return [name for uses in USES.values() for name in uses]


def read_corpus(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        raise BayeliffError(f"{path} is missing. docs/sources.md says what the folder must hold.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def examples(corpora: Path, language: str) -> Iterator[tuple[Example, bool]]:
    """Each row, and whether it is held out for the threshold."""
    for name, use in USES.get(language, {}).items():
        for row in read_corpus(corpora / "train" / f"{name}.jsonl.gz"):
            text, kind = _TWEET_MARKS.sub("", row["text"]), use.kind if row["label"] else FINE
            draw = crc32(text.encode())  # by the text, which keeps its repeats together
            too_long = len(text) > (LONG_ROW if kind == FINE and draw % 3 else LONGEST_ROW)
            if not too_long and not any(tag in row.get("tag", "") for tag in ANGRY_TAGS):
                held_out = use.calm and name not in NEVER_HELD_OUT and draw % HELD_OUT_ONE_IN == 0
                yield Example(text, kind, use.weight, use.excess), held_out
