"""`bayeliff backup`: a checked copy of a live database."""

import os
from datetime import UTC, datetime
from pathlib import Path

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import print_json, printable
from bayeliff.errors import BayeliffError
from bayeliff.files.drafts import replacing

SIDE_FILES = ("-wal", "-shm", "-journal")


def _target(_context: click.Context, _option: click.Parameter, name: str | None) -> Path | None:
    """Otherwise a folder that is missing, or not mounted, would become the backup's name."""
    if name is None:
        return None
    if name == "-":
        raise click.BadParameter("a backup cannot go to standard output; name a file or a folder")
    if name.endswith(("/", os.sep)) and not Path(name).is_dir():
        raise click.BadParameter(f"there is no folder {printable(name)}")
    return Path(name)


@click.command()
@click.argument("path", required=False, callback=_target)
@options.database
@options.as_json
def backup(path: Path | None, target: Target, as_json: bool) -> None:
    """Copy the database, even while the bot runs.

    PATH is a new file, or a folder for a dated one; by default, the database's folder.
    """
    import asyncio

    from bayeliff.cli.database import existing_database, read_config
    from bayeliff.store.backup import copy

    database = existing_database(read_config(target))
    destination = _new_file(path or database.parent, database)
    with replacing(destination) as draft:
        asyncio.run(copy(database, draft))
    if as_json:
        print_json({"file": str(destination), "bytes": destination.stat().st_size})
    else:
        print(f"Backed up to {printable(str(destination))}")


def _new_file(destination: Path, database: Path) -> Path:
    if destination.is_dir():
        destination /= f"{database.stem}-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
    if destination.exists() or destination.name in {database.name + side for side in SIDE_FILES}:
        raise BayeliffError(f"The name {destination} is taken, and a backup overwrites nothing.")
    return destination
