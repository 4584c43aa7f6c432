"""The `bayeliff` command. Every expected failure becomes one line and an exit code.

Commands import their heavy parts on use, so that `check` starts quickly.
"""

import io
import os
import sys
from collections.abc import Sequence

import click

from bayeliff.cli.operating import backup, demo, doctor, run
from bayeliff.cli.output import note
from bayeliff.cli.scoring import check, evaluate, scan
from bayeliff.cli.teaching import export, import_, retrain
from bayeliff.cli.textbook import textbook
from bayeliff.errors import BayeliffError

COMMANDS = (demo, run, check, scan, import_, export, evaluate, retrain, textbook, doctor, backup)
FAILED = 1
# What a shell reports for a process ended by SIGINT and by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


@click.group(
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `bayeliff demo`. `bayeliff COMMAND --help` lists a command's options.",
)
@click.version_option(package_name="bayeliff", message="%(prog)s %(version)s")
def bayeliff() -> None:
    """Flags likely abuse on Discord with naive Bayes, and learns from moderators."""


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show an emoji.
    try:
        code = _invoke(list(sys.argv[1:] if arguments is None else arguments) or ["--help"])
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


def _invoke(arguments: list[str]) -> int:
    """Not Click's own `main`, which ends with 1 on Ctrl-C and on a closed pipe."""
    try:
        with bayeliff.make_context("bayeliff", arguments) as context:
            bayeliff.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    return 0


def _flush_or_discard_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()


def _discard_output() -> None:
    """Python flushes once more as it exits, and would complain of the same fault again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
