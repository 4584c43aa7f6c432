"""Pile-ons, hounding, grooming and banter, as `bayeliff scan` finds them."""

import argparse
import gzip
import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from bayeliff.store.cases import PATTERNS

Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, metavar="DIR")


def run(arguments: argparse.Namespace) -> None:
    folder = arguments.corpora / "conversations"
    scenes: defaultdict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in scanned(folder / "scenes.jsonl.gz"):
        scenes[row["tag"], row["scene"]].append(row)
    print("| Scenes | In all | With a pattern's card | With any open card |\n|---|---|---|---|")
    for tag in sorted({tag for tag, _ in scenes}):
        own = [rows for (each, _), rows in scenes.items() if each == tag]
        found = sum(bool(pattern_cards(rows)) for rows in own)
        print(f"| {tag} | {len(own)} | {found} | {sum(map(leaves_a_card, own))} |")
    chat = scanned(folder / "irc.jsonl.gz")
    cards = pattern_cards(chat)
    print(f"\nPatterns' cards in {len(chat):,} messages of help chat: {dict(cards)},", end=" ")
    print(f"or {cards.total() / len(chat) * 1000:.2f} per 1,000.")


def scanned(path: Path) -> list[Row]:
    """The file's rows, each with what `scan` says of it."""
    command = [sys.executable, "-m", "bayeliff", "scan", "--all", "--json", str(path)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    with gzip.open(path) as lines:
        pairs = zip(lines, output.splitlines(), strict=True)
        return [json.loads(row) | json.loads(said) for row, said in pairs]


def pattern_cards(rows: list[Row]) -> Counter[str]:
    """A pattern that covers a row of an earlier one is on the same card."""
    cards: Counter[str] = Counter()
    covered: set[int] = set()
    for pattern in (row["pattern"] for row in rows if row.get("pattern")):
        if pattern["reason"] in PATTERNS:
            cards[pattern["reason"]] += covered.isdisjoint(pattern["rows"])
            covered.update(pattern["rows"])
    return +cards


def leaves_a_card(rows: list[Row]) -> bool:
    patterns = [row["pattern"] for row in rows if row.get("pattern")]
    excused = {number for each in patterns if each["reason"] == "banter" for number in each["rows"]}
    flagged = {row["row"] for row in rows if row["flagged"]}
    return bool(flagged - excused) or any(each["reason"] != "banter" for each in patterns)
