"""Runs the real command line in its own process, with discord.py pointed at a stand-in.

python -m scripts.harness.launcher PORT run --db ...
"""

import asyncio
import contextlib
import functools
import os
import sys
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from pathlib import Path
from unittest.mock import AsyncMock, patch

import discord

from scripts.harness.standin import StandIn
from scripts.harness.wire import pointed_at

ROOT = Path(__file__).parents[2]


@contextlib.asynccontextmanager
async def launched(
    stage: StandIn, *arguments: object, **environment: str
) -> AsyncIterator[Process]:
    """`bayeliff ARGUMENTS` with the stand-in's token and piped output; killed afterwards."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-u", "-m", __name__, str(stage.port), *map(str, arguments)),
        cwd=ROOT,
        env=os.environ | {"DISCORD_TOKEN": stage.token} | environment,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


def skip_discords_waits() -> None:
    """The stand-in sends every server at once and needs no five seconds between shards."""
    prompt = functools.partialmethod(discord.Client.__init__, guild_ready_timeout=0.05)
    patch.object(discord.Client, "__init__", prompt).start()
    patch.object(discord.Client, "before_identify_hook", AsyncMock()).start()


if __name__ == "__main__":
    from bayeliff.cli import main

    skip_discords_waits()
    with pointed_at(int(sys.argv.pop(1))):
        sys.exit(main())
