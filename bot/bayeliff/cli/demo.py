"""`bayeliff demo`: the real bot on a stand-in for Discord, in the terminal or a browser."""

import contextlib
import os
import shutil
import sys
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.output import printable, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions, read_rows

if TYPE_CHECKING:
    from bayeliff.demo.terminal import Voice

WIDEST = 100
READING_SECONDS = 0.6
# Each voice's margin, and its colour as an ANSI code.
VOICES = {"heading": ("", 1), "person": ("  ", 36), "note": ("    ", 0), "bot": ("    | ", 33)}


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

    from bayeliff.demo.terminal import replay, tour

    if web and file:
        raise click.UsageError("Give --web or --replay, not both.")
    if web:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_playground(port or 0, browse=not no_browser))
    elif port is not None or no_browser:
        raise BayeliffError("--port and --no-browser go with --web.")
    elif file:
        asyncio.run(replay(progress(read_rows(file, reading), "Replaying"), _tell))
    else:
        asyncio.run(tour(_tell))
        print("\nTry it yourself: bayeliff demo --web")


async def _playground(port: int, *, browse: bool) -> None:
    import asyncio
    import signal
    import threading
    import webbrowser

    from bayeliff.demo.playground.server import playground

    # Not by way of SIGINT, which a script's background jobs ignore.
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with playground(port) as address:
        print(f"The playground is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if browse:  # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await stop.wait()


def _tell(voice: "Voice", text: str) -> None:
    margin, colour = VOICES[voice]
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    line = textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=margin)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        line = f"\x1b[{colour}m{line}\x1b[0m"
    if voice == "heading":
        time.sleep(READING_SECONDS * sys.stdout.isatty())
        print()
    print(line, flush=True)
