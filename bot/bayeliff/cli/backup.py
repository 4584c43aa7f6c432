"""`bayeliff backup`: a checked copy of a live database."""

import os
from argparse import ArgumentTypeError, Namespace
from datetime import UTC, datetime
from pathlib import Path

from bayeliff.cli import options
from bayeliff.cli.output import print_json, printable
from bayeliff.errors import BayeliffError
from bayeliff.files.drafts import replacing

SIDE_FILES = ("-wal", "-shm", "-journal")


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "backup", "copy the database, even while the bot runs")
    parser.add_argument(
        "target",
        nargs="?",
        type=_target,
        metavar="PATH",
        help="a new file, or a folder for a dated one; default: the database's folder",
    )
    options.add_config(parser)
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    import asyncio

    from bayeliff.cli.database import existing_database, read_config
    from bayeliff.store import backup

    database = existing_database(read_config(args))
    target = _new_file(args.target or database.parent, database)
    with replacing(target) as draft:
        asyncio.run(backup.copy(database, draft))
    if args.json:
        print_json({"file": str(target), "bytes": target.stat().st_size})
    else:
        print(f"Backed up to {printable(str(target))}")
    return 0


def _target(name: str) -> Path:
    """Otherwise a folder that is missing, or not mounted, would become the backup's name."""
    if name == "-":
        raise ArgumentTypeError("a backup cannot go to standard output; name a file or a folder")
    if name.endswith(("/", os.sep)) and not Path(name).is_dir():
        raise ArgumentTypeError(f"there is no folder {printable(name)}")
    return Path(name)


def _new_file(target: Path, database: Path) -> Path:
    if target.is_dir():
        target /= f"{database.stem}-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
    if target.exists() or target.name in {database.name + side for side in SIDE_FILES}:
        raise BayeliffError(f"The name {target} is taken, and a backup overwrites nothing.")
    return target
