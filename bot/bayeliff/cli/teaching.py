"""`import`, `export` and `retrain`: a server's labels and phrases."""

import dataclasses
from functools import partial
from pathlib import Path

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import note, print_json, printable, progress
from bayeliff.files.phrases import PhraseList
from bayeliff.files.rows import STANDARD_STREAM, ReadOptions
from bayeliff.files.writer import write_file

PHRASE_FACTS = ("unchanged", "skipped", "import_id")


@click.command("import")
@options.file
@click.option(
    "--as",
    "what",
    type=click.Choice(["abusive", "fine", "phrases"]),
    help="What a file without labels holds: abusive or fine messages, or phrases.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@options.server(required=True)
@options.as_json
@options.reading_labels
def import_(
    file: Path, what: str | None, dry_run: bool, target: Target, as_json: bool, reading: ReadOptions
) -> None:
    """Teach a server from a file; - is standard input."""
    from bayeliff.teaching import transfer

    found = transfer.read_file(file, reading, what, note)
    content = found if isinstance(found, PhraseList) else progress(found, "Importing")
    how = {"name": file.name, "dry_run": dry_run}
    report = target.with_app(
        lambda app: transfer.import_file(app, target.server or 0, content, what, **how),
        create=not dry_run,
    )
    if isinstance(report, transfer.ImportReport):
        done = f"Stored as import {report.import_id}." if report.import_id else "Nothing changed."
        headline = "Dry run: nothing was changed." if dry_run else done
        facts, lines = dataclasses.asdict(report), [headline, *report.lines()]
    else:
        facts = report.counts() | {name: getattr(report, name) for name in PHRASE_FACTS}
        lines = report.lines()
    if as_json:
        print_json(facts | {"dry_run": dry_run})
    else:
        print(*map(printable, lines), sep="\n")


@click.command()
@options.file
@click.option(
    "--as",
    "what",
    type=click.Choice(["labels", "phrases"]),
    default="labels",
    help="What to write. Default: labels.",
)
@options.server(required=True)
@options.as_json
def export(file: Path, what: str, target: Target, as_json: bool) -> None:
    """Write a server's labels or phrases to a file.

    FILE ends in .jsonl or .csv, and perhaps .gz; - is standard output.
    """
    from bayeliff.teaching import transfer

    table, notes = target.with_server(partial(transfer.export, what=what))
    count = write_file(file, table)
    for line in notes:
        note(line)
    if file == STANDARD_STREAM:
        return
    if as_json:
        print_json({"file": str(file), what: count})
    else:
        print(f"{what.capitalize()} written to {printable(str(file))}: {count:,}")


@click.command()
@options.server(required=True)
@options.as_json
def retrain(target: Target, as_json: bool) -> None:
    """Rebuild a server's model and measure it."""
    from bayeliff.teaching import insight

    report = target.with_server(insight.retrain)
    sides = {name: getattr(report.validation, name, None) for name in ("taught", "starter")}
    measured = {k: {"precision": v.precision, "recall": v.recall} for k, v in sides.items() if v}
    if as_json:
        print_json(report._asdict() | {"validation": measured or None})
    else:
        print(*report.lines(), sep="\n")
