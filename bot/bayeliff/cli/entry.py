"""Parses the command line, and turns every expected failure into one line and an exit code."""

import io
import os
import sys
from argparse import Action, ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from bayeliff.cli.output import note
from bayeliff.errors import BayeliffError

COMMANDS = (
    "demo",
    "run",
    "check",
    "scan",
    "import_",
    "export",
    "evaluate",
    "retrain",
    "textbook",
    "doctor",
    "backup",
)
FAILED = 1
# What a shell reports for a process ended by SIGINT and by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Version(Action):
    """Unlike argparse's own, this looks the version up only when asked, which is slow."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("bayeliff"))
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="bayeliff",
        description="Flags likely abuse on Discord with naive Bayes, and learns from moderators.",
        epilog="Start with `bayeliff demo`. `bayeliff COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show an emoji.
    try:
        given = sys.argv[1:] if arguments is None else arguments
        args = build_parser().parse_args(given or ["--help"])
        code: int = args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except (BayeliffError, OSError) as error:
        note(f"bayeliff: {error}")
        _flush_or_discard_output()
        return FAILED
    return code


def _flush_or_discard_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()


def _discard_output() -> None:
    """Python flushes once more as it exits, and would complain of the same fault again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
