"""A server's labels and phrases, as tables for a file."""

import asyncio
from collections.abc import Awaitable, Callable

from bayeliff.files.writer import Table, label_table, phrase_table
from bayeliff.state.app import App, Server
from bayeliff.store.labels import standing_texts
from bayeliff.store.phrases import every


async def labels(app: App, server: Server) -> Table:
    """Those that stand, oldest first."""
    return label_table(await standing_texts(app.db.reader, server.id))


async def readable_labels(
    app: App, server: Server, can_read: Callable[[int | None], Awaitable[bool]]
) -> tuple[Table, int]:
    """Those from channels that someone can read, and how many others there are."""
    rows = await standing_texts(app.db.reader, server.id)
    channels = await asyncio.to_thread(lambda: {row[2] for row in rows})
    readable = {channel_id for channel_id in channels if await can_read(channel_id)}
    shown = await asyncio.to_thread(lambda: [row for row in rows if row[2] in readable])
    return await asyncio.to_thread(label_table, shown), len(rows) - len(shown)


async def phrases(app: App, server: Server) -> Table:
    return phrase_table(await every(app.db.reader, server.id))
