"""`bayeliff doctor`: what would keep the bot from working."""

import os
from argparse import Namespace
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from bayeliff.cli import options
from bayeliff.cli.output import print_json, printable
from bayeliff.errors import BayeliffError

if TYPE_CHECKING:
    from bayeliff.moderation.findings import Finding
    from bayeliff.moderation.server import Server


def add_parser(subparsers: options.Subparsers) -> None:
    summary = "check the settings, the database and, given a token, Discord"
    parser = options.add_command(subparsers, "doctor", summary)
    options.add_config(parser)
    options.add_json(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    import asyncio

    findings = asyncio.run(_examine(args))
    healthy = all(finding.status != "problem" for finding in findings)
    if args.json:
        print_json({"healthy": healthy, "findings": [each._asdict() for each in findings]})
    else:
        print(*(f"{status:<7}  {printable(text)}" for status, text in findings), sep="\n")
    return 0 if healthy else 1


async def _examine(args: Namespace) -> list["Finding"]:
    """A fault in one part does not hide those in the other."""
    from bayeliff.moderation.findings import Finding

    findings: list[Finding] = []
    servers: dict[int, Server] = {}
    for part in (_this_machine(args, servers), _discord(servers)):
        try:
            async for finding in part:
                findings.append(finding)  # noqa: PERF401 (those before a failure are kept)
        except BayeliffError as error:
            findings.append(Finding("problem", str(error)))
    return findings


async def _this_machine(args: Namespace, servers: dict[int, "Server"]) -> AsyncIterator["Finding"]:
    from bayeliff.cli.database import read_config
    from bayeliff.moderation.findings import Finding, examine_database

    config = read_config(args)
    yield Finding("ok", "The settings are valid.")
    async for finding in examine_database(config, servers):
        yield finding


async def _discord(servers: dict[int, "Server"]) -> AsyncIterator["Finding"]:
    from bayeliff.cog.diagnosis import examine_discord
    from bayeliff.cog.running import TOKEN_VARIABLE
    from bayeliff.moderation.findings import Finding

    if not os.environ.get(TOKEN_VARIABLE):
        yield Finding("warning", f"{TOKEN_VARIABLE} is not set, so Discord was not asked.")
        return
    async for finding in examine_discord(servers):
        yield finding
