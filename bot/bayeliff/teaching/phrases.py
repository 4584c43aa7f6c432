"""Editing a server's always-flag and never-flag phrases."""

from bayeliff.errors import BayeliffError
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import phrases, servers
from bayeliff.teaching.labels import WordlessError

MOST_PHRASES = 500
LONGEST_PHRASE = 100


async def set_phrase(app: App, server: Server, text: str, flag: bool | None) -> None:
    """Make a phrase always flag (True) or never (False), or remove it (None)."""
    key = app.starter.key(text)
    if not key:
        raise WordlessError
    async with app.db.write() as tx:
        current = await phrases.every(tx, server.id)
        kept = {other: rule for other, rule in current.items() if app.starter.key(other) != key}
        if flag is not None:
            kept[text.strip()] = flag
        elif kept == current:
            raise BayeliffError("That phrase is not on either list.")
        if len(kept) > MOST_PHRASES:
            raise BayeliffError(f"A server can keep {MOST_PHRASES} phrases. Remove one first.")
        await phrases.replace(tx, server.id, kept)
        await servers.revise(tx, server.id)
    await app.learner.refresh(server)
