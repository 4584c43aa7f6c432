"""How a command reaches the settings and the database."""

import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import msgspec

from bayeliff.config import Config, load_config
from bayeliff.errors import BayeliffError

if TYPE_CHECKING:
    from bayeliff.state.app import App, Server

MAX_SERVERS_SHOWN = 5

T = TypeVar("T")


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
