"""`bayeliff demo`: the real bot on a stand-in for Discord, in the terminal or a browser."""

import contextlib
import os
import shutil
import sys
import textwrap
import time
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from bayeliff.cli import options
from bayeliff.cli.output import printable, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import read_rows

if TYPE_CHECKING:
    from bayeliff.demo.transcript import Voice

WIDEST = 100
READING_SECONDS = 0.6
# Each voice's margin, and its colour as an ANSI code.
VOICES = {"heading": ("", 1), "person": ("  ", 36), "note": ("    ", 0), "bot": ("    | ", 33)}


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "demo", "watch the bot work, with no token or network")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--web", action="store_true", help="open a playground in the browser")
    mode.add_argument("--replay", type=Path, metavar="FILE", help="send a file's messages instead")
    parser.add_argument("--port", type=int, metavar="N", help="for --web; default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="for --web: print its address")
    options.add_file_options(parser, labelled=False)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    import asyncio

    from bayeliff.demo.replay import replay
    from bayeliff.demo.tour import tour

    if args.web:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_playground(args.port or 0, browse=not args.no_browser))
    elif args.port is not None or args.no_browser:
        raise BayeliffError("--port and --no-browser go with --web.")
    elif args.replay:
        rows = read_rows(args.replay, options.read_options(args))
        asyncio.run(replay(progress(rows, "Replaying"), _tell))
    else:
        asyncio.run(tour(_tell))
        print("\nTry it yourself: bayeliff demo --web")
    return 0


async def _playground(port: int, *, browse: bool) -> None:
    import asyncio
    import signal
    import threading
    import webbrowser

    from bayeliff.demo.playground.server import playground

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    async with playground(port) as address:
        print(f"The playground is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if browse:  # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()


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
