"""Options that several commands share."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from pathlib import Path
from typing import TypeAlias

from bayeliff.files import FORMATS, ReadOptions

MAX_ID = 2**63 - 1

Subparsers: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_command(subparsers: Subparsers, name: str, summary: str) -> ArgumentParser:
    return subparsers.add_parser(name, help=summary, description=summary)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="the operator's TOML settings")
    parser.add_argument("--db", type=Path, metavar="PATH", help="the database")


def add_server(parser: ArgumentParser, *, required: bool) -> None:
    """Add --server with the options that find its database, and --json."""
    meaning = "the Discord server" if required else "use what this Discord server has taught"
    parser.add_argument("--server", type=_server_id, metavar="ID", required=required, help=meaning)
    add_config(parser)
    add_json(parser)


def add_file(parser: ArgumentParser, *, labelled: bool) -> None:
    kinds = "JSON Lines, JSON, CSV or TSV" + ("" if labelled else ", or plain lines")
    parser.add_argument("file", type=Path, metavar="FILE", help=f"{kinds}; - is standard input")
    add_file_options(parser, labelled=labelled)


def add_file_options(parser: ArgumentParser, *, labelled: bool) -> None:
    group = parser.add_argument_group("for unusual files")
    group.add_argument("--format", choices=FORMATS, help="default: by extension or first lines")
    group.add_argument("--encoding", metavar="NAME", help="default: UTF-8")
    group.add_argument("--text-column", metavar="NAME", help="the column or key of the text")
    group.add_argument(
        "--no-quotes", dest="quotes", action="store_false", help="quotes in a table are only text"
    )
    if labelled:
        group.add_argument("--label-column", metavar="NAME", help="the column or key of the label")
        for verdict in ("abusive", "fine"):
            group.add_argument(
                f"--{verdict}-label",
                dest=f"{verdict}_labels",
                action="append",
                metavar="VALUE",
                help=f"a label that means {verdict}; may be repeated",
            )


def read_options(args: Namespace) -> ReadOptions:
    given = {name: getattr(args, name, None) for name in ReadOptions._fields}
    return ReadOptions()._replace(**{name: v for name, v in given.items() if v is not None})


def _server_id(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,19}", text) and int(text) <= MAX_ID):
        raise ArgumentTypeError("give the number from Discord's Copy Server ID")
    return int(text)
