"""The one way to change the ledger, so that the counts and the live model follow it."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from bayeliff.model.counts import Counts
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store.connection import Connection


@asynccontextmanager
async def changing(
    tx: Connection, app: App, server: Server, keys: Collection[str]
) -> AsyncIterator[None]:
    """Around statements that change the labels with these keys, inside `app.change`."""
    distinct, change = list(set(keys)), Counts(app.starter)
    await app.learner.gather(tx, server, distinct, change, -1)
    yield
    if distinct:
        await app.learner.gather(tx, server, distinct, change, 1)
        await app.learner.store(tx, server, distinct, change)
