"""Time Bayeliff beside its peers, and each feature through the interface that users call."""

import argparse
from pathlib import Path

from bayeliff.cli.output import table
from scripts.benchmarks.speed import bot, commands, files, peers
from scripts.benchmarks.speed.chat import Chat

SECTIONS = {
    "peers": peers.measure,
    "bot": bot.throughput,
    "commands": commands.measure,
    "files": files.measure,
    "memory": bot.memory,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, help="holds train, eval, servers")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))


def run(options: argparse.Namespace) -> None:
    chat = Chat(options.corpora)
    for name in options.only:
        print(table(SECTIONS[name](chat)), end="\n\n", flush=True)
