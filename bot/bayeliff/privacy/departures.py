"""Deleting a server's data some time after the bot was removed from it."""

from collections.abc import Callable

from bayeliff.state.app import DAY, App
from bayeliff.store import servers


async def reconcile(app: App, present: Callable[[int], bool | None]) -> None:
    """`present` says whether the bot is in a server, or None when this process cannot know."""
    for server in list(app.servers.values()):
        here, left_at = present(server.id), server.settings.left_at
        # A server that was never set up belongs to the command line, not to the bot.
        if here is None or server.settings.review_channel_id is None:
            continue
        if here != (left_at is None):
            await app.configure(server.id, left_at=None if here else app.now())
        elif left_at is not None and app.now() - left_at >= app.config.departed_days * DAY:
            await _delete(app, server.id)


async def _delete(app: App, server_id: int) -> None:
    async with app.db.write() as tx:
        await servers.delete(tx, server_id)
    app.servers.pop(server_id, None)
    await app.db.scrub()
