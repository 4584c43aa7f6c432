"""The one way to change the ledger, so that the counts and the live model follow it."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import servers
from bayeliff.store.connection import Connection


@asynccontextmanager
async def changing(
    tx: Connection, app: App, server: Server, keys: Collection[str]
) -> AsyncIterator[None]:
    """Around statements that change the labels with these keys, inside `app.change`."""
    yield
    if keys:
        await servers.drop_counts(tx, server.id)
        await servers.revise(tx, server.id)
