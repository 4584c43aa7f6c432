"""`bayeliff import`: teach a server from a file."""

import dataclasses
import itertools
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

import click

from bayeliff.cli import options
from bayeliff.cli.options import Place
from bayeliff.cli.output import note, print_json, printable, progress
from bayeliff.files import FileError, ReadOptions, Row, read_lessons

if TYPE_CHECKING:
    from bayeliff.state.app import App

T = TypeVar("T")


@click.command("import")
@options.file
@click.option(
    "--as",
    "what",
    type=click.Choice(["abusive", "fine"]),
    help="What a file without labels holds: abusive or fine messages, or phrases.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@options.server(required=True)
@options.as_json
@options.reading_labels
def import_(
    file: Path, what: str | None, dry_run: bool, place: Place, as_json: bool, reading: ReadOptions
) -> None:
    """Teach a server from a file; - is standard input."""
    from bayeliff.teaching.imports import import_rows

    server_id = place.server or 0
    rows = _started(file, read_lessons(file, reading, what == "abusive" if what else None, note))
    report = _run(
        place,
        lambda app: import_rows(
            app, server_id, progress(rows, "Importing"), name=file.name, dry_run=dry_run
        ),
        dry_run=dry_run,
    )
    if as_json:
        print_json(dataclasses.asdict(report) | {"dry_run": dry_run})
    else:
        lines = [_headline(report.import_id, dry_run=dry_run), *report.lines()]
        print(*map(printable, lines), sep="\n")


def _headline(import_id: int | None, *, dry_run: bool) -> str:
    if dry_run:
        return "Dry run: nothing was changed."
    return f"Stored as import {import_id}." if import_id else "Nothing changed."


def _started(file: Path, rows: Iterator[Row]) -> Iterator[Row]:
    """Start reading now, so that a wrong file is refused before a database is made for it."""
    head = []
    for row in rows:
        head.append(row)
        if row.label is not None:
            return itertools.chain(head, rows)
    raise FileError(f"{file} holds no labelled rows. Nothing was imported.")


def _run(place: Place, work: Callable[["App"], Awaitable[T]], *, dry_run: bool) -> T:
    from bayeliff.cli.database import read_config, with_app
    from bayeliff.config import Config

    config = read_config(place)
    if not dry_run or config.db_path.exists():
        return with_app(config, work)
    with TemporaryDirectory() as folder:  # A dry run writes no text there.
        return with_app(Config(db=str(Path(folder, "empty.db"))), work)
