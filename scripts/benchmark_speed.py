"""Time Bayeliff beside its peers, and each feature through the interface that users call.

From the repository's root, with the `benchmark` extra installed:
python -m scripts.benchmark_speed --corpora DIR [--only peers bot commands files memory]
"""

import argparse
from pathlib import Path

from bayeliff.cli.output import table
from scripts.speed import bot, commands, files, peers
from scripts.speed.chat import Chat

SECTIONS = {
    "peers": peers.measure,
    "bot": bot.throughput,
    "commands": commands.measure,
    "files": files.measure,
    "memory": bot.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="holds train, eval, servers")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    args = parser.parse_args()
    chat = Chat(args.corpora)
    for name in args.only:
        print(table(SECTIONS[name](chat)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
