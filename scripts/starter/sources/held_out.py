"""The sources' and the written texts that also occur in a test set, and so are never trained on.

held_out.txt lists their digests, so that a rebuild needs no test set.
"""

import gzip
import json
import re
from collections.abc import Iterable
from pathlib import Path

from scripts.starter.sources.examples import LINK, MENTION, Example, digest, tidy

PATH = Path(__file__).with_name("held_out.txt")
# Shorter texts, such as "thank you", recur by chance.
SHORTEST_LEAK = 25
WRITTEN, FEWEST_WRITTEN_WORDS = "written", 3
NOT_WORDING = re.compile(rf"{MENTION}|{re.escape(LINK)}|\W")


def load() -> frozenset[str]:
    return frozenset(PATH.read_text(encoding="ascii").split())


def record(sources: Iterable[tuple[str, list[Example]]], tests: Iterable[Path]) -> None:
    """Rewrite the list from each source's examples and the gzipped JSON Lines test sets."""
    tested = {
        wording(json.loads(line)["text"])
        for path in tests
        for line in gzip.decompress(path.read_bytes()).splitlines()
    } - {""}
    leaks = {
        digest(name, each.text)
        for name, examples in sources
        for each in examples
        if _could_leak(name, each.text) and wording(each.text) in tested
    }
    PATH.write_text("".join(f"{leak}\n" for leak in sorted(leaks)), encoding="ascii")


def _could_leak(name: str, text: str) -> bool:
    if name == WRITTEN:  # their author may have seen a test row, so only the barest are chance
        return len(text.split()) >= FEWEST_WRITTEN_WORDS
    # Some test sets are drawn from Tatoeba itself, so there no match is chance.
    return len(text) >= SHORTEST_LEAK or name.endswith("_tatoeba")


def wording(text: str) -> str:
    return NOT_WORDING.sub("", tidy(text).lower())
