"""`import`, `export` and `retrain`: a server's labels and phrases."""

import dataclasses
import itertools
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import note, print_json, printable, progress
from bayeliff.files import STANDARD_STREAM, FileError, ReadOptions, Row, read_lessons
from bayeliff.files.phrases import read_phrases
from bayeliff.files.writer import write_file

if TYPE_CHECKING:
    from bayeliff.state.app import App

T = TypeVar("T")
Printout = tuple[dict[str, object], list[str]]  # for programs, and for people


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
    importer = _import_phrases if what == "phrases" else partial(_import_labels, what=what)
    facts, lines = importer(file, reading, target, dry_run=dry_run)
    if as_json:
        print_json(facts | {"dry_run": dry_run})
    else:
        print(*map(printable, lines), sep="\n")


def _import_labels(
    file: Path, reading: ReadOptions, target: Target, *, dry_run: bool, what: str | None
) -> Printout:
    from bayeliff.teaching.imports import import_rows

    rows = read_lessons(file, reading, what == "abusive" if what else None, note)
    store = partial(
        import_rows,
        server_id=target.server or 0,
        rows=progress(_started(file, rows), "Importing"),
        name=file.name,
        dry_run=dry_run,
        presumed_fine=what == "fine",
    )
    report = _run(target, store, dry_run=dry_run)
    done = f"Stored as import {report.import_id}." if report.import_id else "Nothing changed."
    headline = "Dry run: nothing was changed." if dry_run else done
    return dataclasses.asdict(report), [headline, *report.lines()]


def _import_phrases(file: Path, reading: ReadOptions, target: Target, *, dry_run: bool) -> Printout:
    from bayeliff.settings import Settings
    from bayeliff.state.app import Server
    from bayeliff.teaching.phrases import PhraseReport, import_phrases

    found, server_id = read_phrases(file, reading), target.server or 0

    async def store(app: "App") -> PhraseReport:
        if server_id not in app.servers and not dry_run:
            await app.configure(server_id)
        server = app.servers.get(server_id) or Server(server_id, Settings())
        return await import_phrases(app, server, found, name=file.name, dry_run=dry_run)

    report = _run(target, store, dry_run=dry_run)
    names = "always", "never", "changed", "unchanged", "skipped", "import_id"
    return {name: getattr(report, name) for name in names}, report.lines()


def _started(file: Path, rows: Iterator[Row]) -> Iterator[Row]:
    """Start reading now, so that a wrong file is refused before a database is made for it."""
    head = []
    for row in rows:
        head.append(row)
        if row.label is not None:
            return itertools.chain(head, rows)
    raise FileError(f"{file} holds no labelled rows. Nothing was imported.")


def _run(target: Target, work: Callable[["App"], Awaitable[T]], *, dry_run: bool) -> T:
    from bayeliff.cli.database import read_config, with_app
    from bayeliff.config import Config

    config = read_config(target)
    if not dry_run or config.db_path.exists():
        return with_app(config, work)
    with TemporaryDirectory() as folder:  # A dry run writes no text there.
        return with_app(Config(db=str(Path(folder, "empty.db"))), work)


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
    from bayeliff.cli.database import with_server
    from bayeliff.teaching import exports

    table = with_server(target, exports.phrases if what == "phrases" else exports.labels)
    count = write_file(file, table)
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
    from bayeliff.cli.database import with_server
    from bayeliff.teaching import insight

    report = with_server(target, insight.retrain)
    if not as_json:
        print(*report.lines(), sep="\n")
        return
    measured = report.validation and {
        name: {"precision": side.precision, "recall": side.recall}
        for name, side in [
            ("taught", report.validation.taught),
            ("starter", report.validation.starter),
        ]
    }
    print_json(report._asdict() | {"validation": measured})
