"""`bayeliff scan`: what the bot would flag in a file of messages."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import excerpt, line_printer, note, percent, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions, Row, read_rows
from bayeliff.model.kinds import HARMS
from bayeliff.text import MAX_LENGTH

if TYPE_CHECKING:
    from bayeliff.scanning.judge import Judge, Judgement
    from bayeliff.scanning.replaying import Pattern, Replay
    from bayeliff.scanning.rules import Rules

ROWS_NAMED = 10
UNSCORED = {"probability": None, "flagged": False, "kind": None, "reason": "too long"}


@dataclass
class ScanCount:
    scanned: int = 0
    flagged: int = 0
    patterns: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    flagged_texts: set[int] = field(default_factory=set)
    too_long: list[int] = field(default_factory=list)  # row numbers

    def add(self, judgement: "Judgement", pattern: "Pattern | None") -> None:
        self.scanned += 1
        if kind := judgement.named_kind:
            self.kinds[kind] += 1
        if judgement.flagged:
            self.flagged += 1
            self.flagged_texts.add(hash(judgement.key))
        elif pattern:
            self.patterns += 1

    def describe(self) -> str:
        share = percent(self.flagged / self.scanned if self.scanned else 0)
        cards = f"{self.flagged:,}"
        if len(self.flagged_texts) < self.flagged:
            cards = f"{len(self.flagged_texts):,} if repeats share one, at most {cards}"
        total = f"Messages: {self.scanned:,}. Flagged: {self.flagged:,} ({share}). Cards: {cards}."
        if harms := [f"{kind} {self.kinds[kind]:,}" for kind in HARMS if self.kinds[kind]]:
            total += f" Kinds: {', '.join(harms)}."
        others = {
            "Also on cards, for distress": self.kinds["distress"],
            "Also on cards, as part of a pattern": self.patterns,
        }
        return total + "".join(f" {what}: {count:,}." for what, count in others.items() if count)


@click.command()
@options.file
@click.option("--all", "list_all", is_flag=True, help="Also list the messages that pass.")
@options.server(required=False)
@options.as_json
@options.reading
def scan(file: Path, list_all: bool, target: Target, as_json: bool, reading: ReadOptions) -> None:
    """List what would be flagged in a file; - is standard input."""
    from bayeliff.cli.judging import load_judge, summary

    judge, rules = load_judge(target)
    count, emit, replay = ScanCount(), line_printer(), cache(lambda: _replay(judge, rules))
    for row in progress(read_rows(file, reading), "Scanning"):
        if len(row.text) > MAX_LENGTH:
            count.too_long.append(row.number)
            if as_json:
                emit(json.dumps({"row": row.number, **UNSCORED, "text": row.text}))
            continue
        judgement = rules.judge(judge, row.text)
        pattern = replay().pattern(row) if row.sender else None
        count.add(judgement, pattern)
        if as_json:
            found = summary(judgement) | ({"pattern": pattern._asdict()} if pattern else {})
            emit(json.dumps({"row": row.number, **found, "text": row.text}))
        elif judgement.kind or pattern or list_all:
            emit(_line(row, judgement, pattern))
    (note if as_json else print)(count.describe())
    _refuse_unscored(count.too_long)


def _replay(judge: "Judge", rules: "Rules") -> "Replay":
    """Slow to import, and needed only by a file that has authors and times."""
    from bayeliff.scanning.replaying import Replay

    return Replay(judge, rules)


def _line(row: Row, judgement: "Judgement", pattern: "Pattern | None") -> str:
    mark = "flagged" if judgement.flagged else pattern.reason if pattern else "passed"
    earlier = ", ".join(map(str, pattern.rows[:-1][-ROWS_NAMED:])) if pattern else ""
    text = excerpt(row.text) + (f"  (with {earlier})" if earlier else "")
    score, kind = percent(judgement.probability), judgement.named_kind or ""
    return f"{row.number:>7}  {score:>6}  {mark:<7}  {kind:<8}  {text}"


def _refuse_unscored(rows: list[int]) -> None:
    """Only at the end, so that one such row does not cost the rest of a long scan."""
    if rows:
        others = f" and {len(rows) - 1:,} more" if rows[1:] else ""
        raise BayeliffError(
            f"Not scored: row {rows[0]}{others}. The limit for a text is {MAX_LENGTH:,} characters."
        )
