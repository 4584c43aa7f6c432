"""`run`, `demo`, `doctor` and `backup`: starting the bot, and looking after it."""

import contextlib
import os
import re
import shutil
import sys
import textwrap
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import print_json, printable, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions, read_rows
from bayeliff.files.writer import replacing

if TYPE_CHECKING:
    from bayeliff.demo.terminal import Voice

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
MAX_SHARDS = 2**16
WIDEST = 100
READING_SECONDS = 0.6
# Each voice's margin, and its colour as an ANSI code.
VOICES = {"heading": ("", 1), "person": ("  ", 36), "note": ("    ", 0), "bot": ("    | ", 33)}
SIDE_FILES = ("-wal", "-shm", "-journal")


@click.command()
@options.database
@click.option("--shard-ids", metavar="IDS", help="This process's: 0,1 or 0-3.")
@click.option(
    "--shard-count", type=int, metavar="N", help="Of all processes. Default: Discord's advice."
)
def run(target: Target, shard_ids: str | None, shard_count: int | None) -> None:
    """Run the bot, with the token in DISCORD_TOKEN."""
    import asyncio
    import logging

    from bayeliff.cog.standalone.bot import StandAloneBot, read_token, serve

    shards = _shards(shard_ids or "", shard_count)
    config, token = target.read_config(), read_token()
    # Libraries stay at warnings: their debug lines would hold members' messages.
    logging.basicConfig(level=logging.WARNING, format=LOG_FORMAT)
    logging.getLogger("bayeliff").setLevel(config.log_level.upper())
    asyncio.run(serve(StandAloneBot(config, shard_ids=shards, shard_count=shard_count), token))


def _shards(text: str, count: int | None) -> list[int] | None:
    if count is not None and not 1 <= count <= MAX_SHARDS:
        raise BayeliffError(f"--shard-count must be from 1 to {MAX_SHARDS:,}.")
    shards: set[int] = set()
    for part in filter(None, text.split(",")):
        ends = re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", part)
        if not (ends and (span := range(int(ends[1]), int(ends[2] or ends[1]) + 1))):
            raise click.UsageError("For --shard-ids, give numbers or ranges, such as 0,1 or 0-3.")
        shards.update(span)
    if shards and max(shards) >= (count or 0):
        raise BayeliffError(f"--shard-ids needs a --shard-count above {max(shards)}.")
    return sorted(shards) or None


@click.command()
@click.option("--web", is_flag=True, help="Open a playground in the browser.")
@click.option("--replay", "file", type=options.PATH, metavar="FILE", help="Send a file's messages.")
@click.option("--port", type=int, metavar="N", help="For --web. Default: any free one.")
@click.option("--no-browser", is_flag=True, help="For --web: only print its address.")
@options.reading
def demo(
    web: bool, file: Path | None, port: int | None, no_browser: bool, reading: ReadOptions
) -> None:
    """Watch the bot work, with no token or network."""
    import asyncio

    from bayeliff.demo.playground.server import serve
    from bayeliff.demo.terminal import replay, tour

    if web and file:
        raise click.UsageError("Give --web or --replay, not both.")
    if web:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(serve(port or 0, browse=not no_browser))
    elif port is not None or no_browser:
        raise BayeliffError("--port and --no-browser go with --web.")
    elif file:
        asyncio.run(replay(progress(read_rows(file, reading), "Replaying"), _tell))
    else:
        asyncio.run(tour(_tell))
        print("\nTry it yourself: bayeliff demo --web")


def _tell(voice: "Voice", text: str) -> None:
    margin, colour = VOICES[voice]
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    line = textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=margin)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        line = f"\x1b[{colour}m{line}\x1b[0m"
    if voice == "heading":
        time.sleep(READING_SECONDS if sys.stdout.isatty() else 0)
        print()
    print(line, flush=True)


@click.command()
@options.database
@options.as_json
def doctor(target: Target, as_json: bool) -> None:
    """Check the settings, the database and, given a token, Discord."""
    import asyncio

    from bayeliff.cog.standalone.doctor import Remark, examine

    async def gathered() -> list[Remark]:
        return [remark async for remark in examine(target.read_config)]

    remarks = asyncio.run(gathered())
    healthy = all(remark.status != "problem" for remark in remarks)
    if as_json:
        print_json({"healthy": healthy, "remarks": [each._asdict() for each in remarks]})
    else:
        print(*(f"{status:<7}  {printable(text)}" for status, text in remarks), sep="\n")
    if not healthy:
        raise click.exceptions.Exit(1)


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

    from bayeliff.store.database import back_up

    database = target.existing_database()
    destination = _new_file(path or database.parent, database)
    with replacing(destination) as draft:
        asyncio.run(back_up(database, draft))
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
