"""`bayeliff scan`: what the bot would flag in a file of messages."""

import json
from argparse import Namespace
from dataclasses import dataclass, field

from bayeliff.cli import options
from bayeliff.cli.output import excerpt, line_printer, note, percent, progress
from bayeliff.files import read_rows


@dataclass
class Tally:
    scanned: int = 0
    flagged: int = 0
    flagged_texts: set[int] = field(default_factory=set)

    def describe(self) -> str:
        share = percent(self.flagged / self.scanned if self.scanned else 0)
        cards = f"{self.flagged:,}"
        if len(self.flagged_texts) < self.flagged:
            cards = f"{len(self.flagged_texts):,} if repeats share one, at most {cards}"
        return f"Messages: {self.scanned:,}. Flagged: {self.flagged:,} ({share}). Cards: {cards}."


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "scan", "list what would be flagged in a file")
    options.add_file(parser, labelled=False)
    parser.add_argument("--all", action="store_true", help="also list the messages that pass")
    options.add_server(parser, required=False)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    from bayeliff.cli.judging import load_judge, summary

    judge, tally, emit = load_judge(args), Tally(), line_printer()
    for number, text, _ in progress(read_rows(args.file, options.read_options(args)), "Scanning"):
        judgement = judge(text)
        tally.scanned += 1
        if judgement.flagged:
            tally.flagged += 1
            tally.flagged_texts.add(hash(judgement.result.key))
        if args.json:
            emit(json.dumps({"row": number, **summary(judgement), "text": text}))
        elif judgement.flagged or args.all:
            mark = "flagged" if judgement.flagged else "passed"
            emit(f"{number:>7}  {percent(judgement.probability):>6}  {mark:<7}  {excerpt(text)}")
    (note if args.json else print)(tally.describe())
    return 0
