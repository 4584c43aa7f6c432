"""`bayeliff doctor`: what would keep the bot from working."""

import os
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import print_json, printable
from bayeliff.errors import BayeliffError

if TYPE_CHECKING:
    from bayeliff.state.health import Remark
    from bayeliff.state.server import Server


@click.command()
@options.database
@options.as_json
def doctor(target: Target, as_json: bool) -> None:
    """Check the settings, the database and, given a token, Discord."""
    import asyncio

    remarks = asyncio.run(_examine(target))
    healthy = all(remark.status != "problem" for remark in remarks)
    if as_json:
        print_json({"healthy": healthy, "remarks": [each._asdict() for each in remarks]})
    else:
        print(*(f"{status:<7}  {printable(text)}" for status, text in remarks), sep="\n")
    if not healthy:
        raise click.exceptions.Exit(1)


async def _examine(target: Target) -> list["Remark"]:
    """A fault in one part does not hide those in the other."""
    from bayeliff.state.health import Remark

    remarks: list[Remark] = []
    servers: dict[int, Server] = {}
    for part in (_this_machine(target, servers), _discord(servers)):
        try:
            async for remark in part:
                remarks.append(remark)  # noqa: PERF401 (those before a failure are kept)
        except BayeliffError as error:
            remarks.append(Remark("problem", str(error)))
    return remarks


async def _this_machine(target: Target, servers: dict[int, "Server"]) -> AsyncIterator["Remark"]:
    from bayeliff.cli.database import read_config
    from bayeliff.state.health import Remark, examine_database

    config = read_config(target)
    yield Remark("ok", "The settings are valid.")
    async for remark in examine_database(config, servers):
        yield remark


async def _discord(servers: dict[int, "Server"]) -> AsyncIterator["Remark"]:
    from bayeliff.cog.standalone.diagnosis import examine_discord
    from bayeliff.cog.standalone.running import TOKEN_VARIABLE
    from bayeliff.state.health import Remark

    if not os.environ.get(TOKEN_VARIABLE):
        yield Remark("warning", f"{TOKEN_VARIABLE} is not set, so Discord was not asked.")
        return
    async for remark in examine_discord(servers):
        yield remark
