"""How a command reaches the database. Slow to import, so commands do that only on use."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from bayeliff.cli.options import Target
from bayeliff.config import Config, load_config
from bayeliff.errors import BayeliffError
from bayeliff.state.app import App, Server

MAX_SERVERS_SHOWN = 5

T = TypeVar("T")


def read_config(target: Target) -> Config:
    config = load_config(target.config)
    return msgspec.structs.replace(config, db=str(target.db)) if target.db else config


def existing_database(config: Config) -> Path:
    """A mistyped path must not quietly become a new, empty database."""
    if not config.db_path.is_file():
        raise BayeliffError(f"There is no database at {config.db_path}. Name yours with --db.")
    return config.db_path


def with_app(config: Config, work: Callable[[App], Awaitable[T]]) -> T:
    async def opened() -> T:
        app = await App.open(config)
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


def with_server(target: Target, work: Callable[[App, Server], Awaitable[T]]) -> T:
    config = read_config(target)
    existing_database(config)
    return with_app(config, lambda app: work(app, _known_server(app, target.server)))


def _known_server(app: App, server_id: int | None) -> Server:
    if server_id is not None and server_id in app.servers:
        return app.servers[server_id]
    known = ", ".join(map(str, list(app.servers)[:MAX_SERVERS_SHOWN])) or "none"
    more = " and more" * (len(app.servers) > MAX_SERVERS_SHOWN)
    raise BayeliffError(
        f"Unknown server {server_id}: {app.config.db_path} has {known}{more}. "
        "Set it up in Discord, or import labels for it."
    )
