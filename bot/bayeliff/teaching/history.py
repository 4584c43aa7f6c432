"""Reading back what moderators did, and rolling it back."""

from typing import NamedTuple

from bayeliff.state.app import App, Server
from bayeliff.store import labels, phrases, rulings
from bayeliff.store.connection import Connection
from bayeliff.store.history import Act, History, phrase_change
from bayeliff.store.labels import Entry, Selection
from bayeliff.store.phrases import Change
from bayeliff.teaching.labels import changing, mark_withdrawn


class Record(NamedTuple):
    act: Act
    label: Entry | None = None
    phrase: Change | None = None  # of an import, its first


async def history_of(
    app: App, server: Server, moderator_id: int | None
) -> tuple[History, int, int]:
    """The acts up to now, with how many are labels and how many are not."""
    alias = labels.alias(server.id, moderator_id) if moderator_id else None
    history = History(server.id, app.now(), moderator_id, alias)
    return history, *await history.sizes(app.db.reader)


async def records(app: App, history: History, limit: int, offset: int) -> list[Record]:
    db, found = app.db.reader, []
    for act in await history.page(db, limit, offset):
        if act.what == "label":
            entries = await labels.entries(db, history.server, Selection(act.first))
            found += [Record(act, entry) for entry in entries]
        elif act.what == "phrases":
            found.append(Record(act, phrase=await phrase_change(db, act)))
        else:
            found.append(Record(act))
    return found


async def labels_in_force(app: App, server: Server, number: str, limit: int) -> list[Entry]:
    """The newest whose numbers start with these digits."""
    selection = Selection(number_start=number)
    return await labels.entries(app.db.reader, server.id, selection, limit=limit, in_force=True)


async def imports(app: App, server: Server, typed: str, limit: int) -> list[tuple[int, str]]:
    """The number and file name of the newest imports that hold `typed` in either."""
    return await labels.recent_imports(app.db.reader, server.id, typed, limit)


class Scope(NamedTuple):
    """The acts that match every field. Those after `until` were not in the preview."""

    until: float
    since: float = 0.0
    moderator_id: int | None = None
    import_id: int | None = None

    @property
    def given(self) -> Selection:
        return Selection(
            moderator_id=self.moderator_id,
            import_id=self.import_id,
            since=self.since,
            until=self.until,
        )

    def actors(self, server_id: int) -> list[int | None]:
        """Who may have undone labels and decided cards. An import does neither."""
        if self.import_id:
            return []
        if self.moderator_id is None:
            return [None]
        return [self.moderator_id, labels.alias(server_id, self.moderator_id)]


class Reversal(NamedTuple):
    withdrawn: int  # labels
    restored: int  # labels that had been undone
    decisions: int  # dismissals made or undone
    phrases: int


async def preview(
    app: App, server: Server, scope: Scope, examples: int
) -> tuple[Reversal, list[Entry]]:
    """What `roll_back` would change, and the latest of the labels that it would withdraw."""
    if (scope.import_id or 0) > labels.LARGEST_INTEGER:
        return Reversal(0, 0, 0, 0), []
    db, decisions = app.db.reader, 0
    for actor in scope.actors(server.id):
        decisions += await rulings.count_acts(db, server.id, actor, scope.since, scope.until)
    changes = await phrases.count_changes(db, server.id, scope.given)
    given = await labels.count(db, server.id, scope.given)
    latest = await labels.entries(db, server.id, scope.given, limit=examples, in_force=True)
    undone = await _undone(db, server, scope)
    return Reversal(given, len(undone), decisions, changes), latest


async def roll_back(app: App, server: Server, scope: Scope, by: int) -> Reversal:
    decisions, acts = 0, (scope.since, scope.until, by, app.now())
    async with app.change(server) as tx:
        undone = await _undone(tx, server, scope)
        async with changing(tx, app, server, set(undone.values())):
            await labels.restore(tx, undone)
        await rulings.restore_for(tx, undone)
        withdrawn = await mark_withdrawn(tx, app, server, scope.given, by)
        for actor in scope.actors(server.id):
            decisions += await rulings.roll_back(tx, server.id, actor, *acts)
        changes = await phrases.roll_back(tx, server.id, scope.given, by, app.now())
    return Reversal(withdrawn, len(undone), decisions, changes)


async def _undone(db: Connection, server: Server, scope: Scope) -> dict[int, str]:
    return {} if scope.import_id else await labels.undone(db, server.id, scope.given)
