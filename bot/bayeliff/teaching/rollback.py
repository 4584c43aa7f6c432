"""Reversing all that a moderator did, an import, or everything since a time.

A scope is a `Selection` with both times. What came after `until` was not in the preview.
"""

from typing import NamedTuple

from bayeliff.state.app import App, Server
from bayeliff.store import labels, phrases, rulings
from bayeliff.store.labels import Selection
from bayeliff.teaching.labels import changing, mark_withdrawn


class Reversal(NamedTuple):
    withdrawn: int  # labels
    restored: int  # labels that had been undone
    decisions: int  # dismissals made or undone
    phrases: int


async def preview(app: App, server: Server, scope: Selection) -> Reversal:
    db = app.db.reader
    return Reversal(
        await labels.count(db, server.id, scope),
        len(await labels.undone(db, server.id, scope)),
        await rulings.count_changes(db, server.id, scope),
        await phrases.count_changes(db, server.id, scope),
    )


async def roll_back(app: App, server: Server, scope: Selection, by: int) -> Reversal:
    now = app.now()
    async with app.change(server) as tx:
        undone = await labels.undone(tx, server.id, scope)
        async with changing(tx, app, server, undone.values()):
            await labels.restore(tx, undone)
        await rulings.restore_for(tx, undone)
        withdrawn = await mark_withdrawn(tx, app, server, scope, by)
        decisions = await rulings.roll_back(tx, server.id, scope, by, now)
        changes = await phrases.roll_back(tx, server.id, scope, by, now)
    return Reversal(withdrawn, len(undone), decisions, changes)
