"""Reading back what moderators did."""

from typing import NamedTuple

from bayeliff.state.app import App, Server
from bayeliff.store import labels
from bayeliff.store.history import Act as Act
from bayeliff.store.history import History, phrase_change
from bayeliff.store.labels import Entry, Selection
from bayeliff.store.phrases import Change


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
