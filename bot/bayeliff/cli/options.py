"""Options that several commands share. A group of them reaches the command as one value."""

import functools
import re
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click
import msgspec

from bayeliff.config import Config, load_config
from bayeliff.errors import BayeliffError
from bayeliff.files.rows import FORMATS, ReadOptions

if TYPE_CHECKING:
    from bayeliff.state.app import App, Server

MAX_SERVERS_SHOWN = 5
MAX_ID = 2**63 - 1
PATH = click.Path(path_type=Path, readable=False)  # The reader explains a fault better.

T = TypeVar("T")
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


class Target(NamedTuple):
    """Which database, and which server in it."""

    config: Path | None
    db: Path | None
    server: int | None = None

    def read_config(self) -> Config:
        config = load_config(self.config)
        return msgspec.structs.replace(config, db=str(self.db)) if self.db else config

    def existing_database(self) -> Path:
        """A mistyped path must not quietly become a new, empty database."""
        if not (path := self.read_config().db_path).is_file():
            raise BayeliffError(f"There is no database at {path}. Name yours with --db.")
        return path

    def with_app(self, work: Callable[["App"], Awaitable[T]], *, create: bool = True) -> T:
        """Without `create`, an empty stand-in takes the place of a database that is missing."""
        import asyncio

        from bayeliff.state.app import App

        if not (create or self.read_config().db_path.exists()):
            with TemporaryDirectory() as folder:
                return self._replace(db=Path(folder, "empty.db")).with_app(work)

        async def opened() -> T:
            app = await App.open(self.read_config())
            try:
                return await work(app)
            finally:
                await app.close()

        # Worker threads cannot be interrupted, and transactions make it safe to stop at any moment.
        previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            return asyncio.run(opened())
        finally:
            signal.signal(signal.SIGINT, previous)

    def with_server(self, work: Callable[["App", "Server"], Awaitable[T]]) -> T:
        self.existing_database()
        return self.with_app(lambda app: work(app, self._known_server(app)))

    def _known_server(self, app: "App") -> "Server":
        if self.server is not None and self.server in app.servers:
            return app.servers[self.server]
        known = ", ".join(map(str, list(app.servers)[:MAX_SERVERS_SHOWN])) or "none"
        more = " and more" if len(app.servers) > MAX_SERVERS_SHOWN else ""
        raise BayeliffError(
            f"Unknown server {self.server}: {app.config.db_path} has {known}{more}. "
            "Set it up in Discord, or import labels for it."
        )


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
