"""What the desk has stored and has yet to do in Discord."""

from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cards, members


async def servers_with_work(app: App) -> set[int]:
    db = app.db.reader
    return {*await cards.servers_with_work(db), *await members.servers_with_marked_labels(db)}


async def unposted_cards(app: App, server: Server) -> int:
    return await cards.count_unposted(app.db.reader, server.id)
