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
    if (scope.import_id or 0) > labels.LARGEST_INTEGER:
        return Reversal(0, 0, 0, 0)
    db, actors = app.db.reader, _actors(server, scope)
    return Reversal(
        await labels.count(db, server.id, scope),
        len(await labels.undone(db, server.id, scope)),
        sum([await rulings.count_acts(db, server.id, each, *scope.times) for each in actors]),
        await phrases.count_changes(db, server.id, scope),
    )


async def roll_back(app: App, server: Server, scope: Selection, by: int) -> Reversal:
    decisions, now = 0, app.now()
    async with app.change(server) as tx:
        undone = await labels.undone(tx, server.id, scope)
        async with changing(tx, app, server, undone.values()):
            await labels.restore(tx, undone)
        await rulings.restore_for(tx, undone)
        withdrawn = await mark_withdrawn(tx, app, server, scope, by)
        for actor in _actors(server, scope):
            decisions += await rulings.roll_back(tx, server.id, actor, *scope.times, by, now)
        changes = await phrases.roll_back(tx, server.id, scope, by, now)
    return Reversal(withdrawn, len(undone), decisions, changes)


def _actors(server: Server, scope: Selection) -> list[int | None]:
    """Who may have decided cards, where None is anyone. An import decides none."""
    if scope.import_id:
        return []
    moderator_id = scope.moderator_id
    return [moderator_id, labels.alias(server.id, moderator_id)] if moderator_id else [None]
