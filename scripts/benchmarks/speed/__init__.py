"""Time Bayeliff beside its peers, and each feature through the interface that users call."""

import argparse
from pathlib import Path

from bayeliff.cli.output import table
from scripts.benchmarks.speed import bot, commands, files, peers
from scripts.benchmarks.speed.chat import Chat

USUAL = {
    "classify": peers.beside_fasttext,
    "bot": bot.throughput,
    "commands": commands.measure,
    "files": files.measure,
    "memory": bot.memory,
}
# A minute or more each.
ON_REQUEST = {"peers": peers.beside_others, "million": files.million, "servers": bot.many_servers}
PARTS = USUAL | ON_REQUEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, help="holds train, eval, servers")
    usual = f"default: {' '.join(USUAL)}"
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(USUAL), help=usual)


def run(options: argparse.Namespace) -> None:
    chat = Chat(options.corpora)
    for name in options.only:
        print(table(PARTS[name](chat)), end="\n\n", flush=True)
