"""`bayeliff scan`: what the bot would flag in a file of messages."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Place
from bayeliff.cli.output import excerpt, line_printer, note, percent, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions, Row, read_rows
from bayeliff.text import MAX_LENGTH

if TYPE_CHECKING:
    from bayeliff.scanning.judge import Judgement

UNSCORED = {"probability": None, "flagged": False, "reason": "too long"}


@dataclass
class ScanCount:
    scanned: int = 0
    flagged: int = 0
    flagged_texts: set[int] = field(default_factory=set)
    too_long: list[int] = field(default_factory=list)  # row numbers

    def count(self, judgement: "Judgement") -> None:
        self.scanned += 1
        if judgement.flagged:
            self.flagged += 1
            self.flagged_texts.add(hash(judgement.result.key))

    def describe(self) -> str:
        share = percent(self.flagged / self.scanned if self.scanned else 0)
        cards = f"{self.flagged:,}"
        if len(self.flagged_texts) < self.flagged:
            cards = f"{len(self.flagged_texts):,} if repeats share one, at most {cards}"
        return f"Messages: {self.scanned:,}. Flagged: {self.flagged:,} ({share}). Cards: {cards}."


@click.command()
@options.file
@click.option("--all", "list_all", is_flag=True, help="Also list the messages that pass.")
@options.server(required=False)
@options.as_json
@options.reading
def scan(file: Path, list_all: bool, place: Place, as_json: bool, reading: ReadOptions) -> None:
    """List what would be flagged in a file; - is standard input."""
    from bayeliff.cli.judging import load_judge, summary

    judge, count, emit = load_judge(place), ScanCount(), line_printer()
    for row in progress(read_rows(file, reading), "Scanning"):
        judgement = judge(row.text) if len(row.text) <= MAX_LENGTH else None
        if judgement is None:
            count.too_long.append(row.number)
        else:
            count.count(judgement)
        if as_json:
            verdict = summary(judgement) if judgement else UNSCORED
            emit(json.dumps({"row": row.number, **verdict, "text": row.text}))
        elif judgement and (judgement.flagged or list_all):
            emit(_line(row, judgement))
    (note if as_json else print)(count.describe())
    _refuse_unscored(count.too_long)


def _line(row: Row, judgement: "Judgement") -> str:
    mark = "flagged" if judgement.flagged else "passed"
    return f"{row.number:>7}  {percent(judgement.probability):>6}  {mark:<7}  {excerpt(row.text)}"


def _refuse_unscored(rows: list[int]) -> None:
    """Only at the end, so that one such row does not cost the rest of a long scan."""
    if rows:
        others = f" and {len(rows) - 1:,} more" if rows[1:] else ""
        raise BayeliffError(
            f"Not scored: row {rows[0]}{others}. The limit for a text is {MAX_LENGTH:,} characters."
        )
