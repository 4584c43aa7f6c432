"""`bayeliff import`: teach a server from a file of labels."""

import dataclasses
import itertools
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from bayeliff.cli import options
from bayeliff.cli.output import print_json, progress
from bayeliff.files import FileError, Row, read_rows

if TYPE_CHECKING:
    from bayeliff.teaching.imports import ImportReport


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "import", "teach a server from a file of labels")
    options.add_file(parser, labelled=True)
    parser.add_argument("--dry-run", action="store_true", help="only say what would change")
    options.add_server(parser, required=True)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    report = _import(args, _rows(args))
    if args.json:
        print_json(dataclasses.asdict(report) | {"dry_run": args.dry_run})
    else:
        print(_headline(report, dry_run=args.dry_run), *report.lines(), sep="\n")
    return 0


def _headline(report: "ImportReport", *, dry_run: bool) -> str:
    if dry_run:
        return "Dry run: nothing was changed."
    return f"Stored as import {report.import_id}." if report.import_id else "Nothing changed."


def _rows(args: Namespace) -> Iterator[Row]:
    """Start reading now, so that a wrong file is refused before a database is made for it."""
    rows = read_rows(args.file, options.read_options(args), labelled=True)
    head = []
    for row in rows:
        head.append(row)
        if row.label is not None:
            return itertools.chain(head, rows)
    raise FileError(f"{args.file} holds no labelled rows. Nothing was imported.")


def _import(args: Namespace, rows: Iterator[Row]) -> "ImportReport":
    from bayeliff.cli.database import read_config, with_app
    from bayeliff.config import Config
    from bayeliff.teaching.imports import import_rows

    config = read_config(args)
    with TemporaryDirectory() as folder:
        if args.dry_run and not config.db_path.exists():
            config = Config(db=str(Path(folder, "empty.db")))
        counted = progress(rows, "Importing")
        return with_app(
            config,
            lambda app: import_rows(
                app, args.server, counted, name=args.file.name, dry_run=args.dry_run
            ),
        )
