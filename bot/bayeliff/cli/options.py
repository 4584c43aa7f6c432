"""Options that several commands share. A group of them reaches the command as one value."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bayeliff.cli.database import Target
from bayeliff.files.rows import FORMATS, ReadOptions

MAX_ID = 2**63 - 1
PATH = click.Path(path_type=Path, readable=False)  # The reader explains a fault better.

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
file = click.argument("file", type=PATH)


class TextCommand(click.Command):
    """Takes `text`. One that starts with a dash needs no `--` if it cannot be an option."""

    _NO_OPTION = re.compile(r"-[^=]* |-[\d.]+$")
    _SHIELD = "\0"  # which no real argument can hold

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        shielded = [self._SHIELD + arg if self._NO_OPTION.match(arg) else arg for arg in args]
        rest = super().parse_args(ctx, shielded)
        ctx.params["text"] = " ".join(word.lstrip(self._SHIELD) for word in ctx.params["text"])
        return rest


text = click.argument("text", nargs=-1, required=True)


def _grouped(name: str, kind: Any, *members: Decorator) -> Decorator:
    """Add options, and pass them on as the one argument `name`, of that kind."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(**given: Any) -> Any:
            values = {field: given.pop(field) for field in kind._fields if field in given}
            return function(**given, **{name: kind(**values)})

        decorated: Function = call
        for member in reversed(members):
            decorated = member(decorated)
        return decorated

    return decorate


def _server_id(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is not None and not (re.fullmatch("[0-9]{1,19}", text) and int(text) <= MAX_ID):
        raise click.BadParameter("give the number from Discord's Copy Server ID")
    return None if text is None else int(text)


_DATABASE = (
    click.option("--config", type=PATH, metavar="FILE", help="The operator's TOML settings."),
    click.option("--db", type=PATH, metavar="PATH", help="The database."),
)
database = _grouped("target", Target, *_DATABASE)


def server(*, required: bool) -> Decorator:
    meaning = "The Discord server." if required else "Use what this Discord server has taught."
    option = click.option(
        "--server", metavar="ID", required=required, callback=_server_id, help=meaning
    )
    return _grouped("target", Target, option, *_DATABASE)


_READING = (
    click.option("--format", type=click.Choice(FORMATS), help="Default: by name or first lines."),
    click.option(
        "--encoding", metavar="NAME", default=ReadOptions().encoding, help="Default: UTF-8."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--text-column", metavar="NAME", help="The column or key of the text."),
    click.option(
        "--no-quotes",
        "quotes",
        is_flag=True,
        callback=lambda _context, _option, given: not given,
        help="Quotes in a table are only text.",
    ),
)
_LABELS = (
    click.option("--label-column", metavar="NAME", help="The column or key of the label."),
    *(
        click.option(
            f"--{verdict}-label",
            f"{verdict}_labels",
            multiple=True,
            metavar="VALUE",
            help=f"A label that means {verdict}; may be repeated.",
        )
        for verdict in ("abusive", "fine")
    ),
)
reading = _grouped("reading", ReadOptions, *_READING)
reading_labels = _grouped("reading", ReadOptions, *_READING, *_LABELS)
