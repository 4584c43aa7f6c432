"""Giving, withdrawing and erasing labels.

`record` and `withdraw` do the whole job. The functions that take a transaction let a caller
commit a label together with changes of its own; it then calls `outcome` or refreshes the model.
"""

from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import labels, rulings, servers
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Entry, Label, Selection

# This far on the other side, and moved there by labels, is a disagreement worth mentioning.
CONTRADICTION_SHIFT = 0.25


class WordlessError(BayeliffError):
    def __init__(self) -> None:
        super().__init__("That has no words to label: links, mentions and pictures are not read.")


class Written(NamedTuple):
    entry: Entry
    replaced: Entry | None  # what stood before; the entry itself when nothing changed

    @property
    def repeat(self) -> bool:
        return self.replaced is not None and self.replaced.id == self.entry.id


class Outcome(NamedTuple):
    written: Written
    before: Judgement
    after: Judgement
    contradicts: bool  # labels on similar texts had taught the opposite


async def record(app: App, server: Server, label: Label) -> Outcome:
    """Put the label on disk, then bring the live model up to date."""
    before = await app.judge(server)
    async with app.db.write() as tx:
        written = await write(tx, app, server, label)
    return await outcome(app, server, written, before)


async def write(tx: Connection, app: App, server: Server, label: Label) -> Written:
    """Add to the ledger. Get `app.judge(server)` first: loading it may itself write."""
    key = app.starter.key(label.text)
    if not key:
        raise WordlessError
    teaches = app.learns(server)
    previous = await labels.standing(tx, server.id, key)
    if previous and _repeats(previous, label, teaches):
        return Written(previous, previous)
    await labels.add(tx, server.id, [(key, label)], teaches=teaches, now=app.now())
    await servers.revise(tx, server.id)
    entry = await labels.standing(tx, server.id, key)
    assert entry is not None
    return Written(entry, previous)


def _repeats(previous: Entry, label: Label, teaches: bool) -> bool:
    """Another moderator's agreement is kept, so that it outlives a rollback of the first."""
    return (
        previous.abusive == label.abusive
        and previous.moderator_id == label.moderator_id
        and previous.message_id == label.message_id
        and previous.teaches >= teaches
    )


async def outcome(app: App, server: Server, written: Written, before: Judge) -> Outcome:
    """Retrain, and compare the new judge with the one from before the label."""
    after = await app.learner.refresh(server)
    text, threshold = written.entry.text, server.settings.threshold()
    was = before.judge(text, threshold)
    taught = before.classifier.classify(text).probability - app.starter.classify(text).probability
    against = -taught if written.entry.abusive else taught
    contradicts = was.flagged != written.entry.abusive and against > CONTRADICTION_SHIFT
    return Outcome(written, was, after.judge(text, threshold), contradicts)


async def withdraw(
    app: App, server: Server, selection: Selection, by: int | None, *, reopen: bool = True
) -> int:
    """Withdraw labels, so that those they replaced stand again. Returns how many."""
    async with app.db.write() as tx:
        count = await mark_withdrawn(tx, app, server, selection, by, reopen=reopen)
    await app.learner.refresh(server)
    return count


async def mark_withdrawn(
    tx: Connection,
    app: App,
    server: Server,
    selection: Selection,
    by: int | None,
    *,
    reopen: bool = True,
) -> int:
    """With `reopen`, the cards that those labels decided go back to what they were before."""
    count = await labels.withdraw(tx, server.id, selection, by, app.now())
    if count:
        await servers.revise(tx, server.id)
        await (rulings.drop_withdrawn if reopen else rulings.outlive_withdrawn)(tx, server.id)
    return count


class Undone(NamedTuple):
    entry: Entry
    standing: Entry | None


async def undo(app: App, server: Server, moderator_id: int, label_id: int | None = None) -> Undone:
    """Withdraw the label with this number, or else the moderator's latest."""
    selection = Selection(label_id) if label_id else Selection(moderator_id=moderator_id)
    async with app.db.write() as tx:
        found = await labels.entries(tx, server.id, selection, limit=1, in_force=True)
        if not found:
            missing = f"There is no label {label_id}" if label_id else "You have no label"
            raise BayeliffError(f"{missing} to undo.")
        (entry,) = found
        if entry.import_id and not label_id:
            raise BayeliffError(
                f"Your latest labels came from import {entry.import_id}; "
                "`/bayeliff-admin rollback` withdraws a whole import."
            )
        await mark_withdrawn(tx, app, server, Selection(entry.id), moderator_id)
        standing = await labels.standing(tx, server.id, entry.key)
    await app.learner.refresh(server)
    return Undone(entry, standing)


async def erase(tx: Connection, server: Server, selection: Selection) -> int:
    """Delete labels and the counts made from them. Then refresh the model and scrub the file."""
    count = await labels.delete(tx, server.id, selection)
    if count:
        await servers.drop_counts(tx, server.id)
        await servers.revise(tx, server.id)
    return count


async def include_waiting(app: App, server: Server) -> int:
    """Let the labels that were given while learning was off teach."""
    if not app.learns(server):
        raise BayeliffError("Learning is off here, so those labels were left as they are.")
    async with app.db.write() as tx:
        count = await labels.let_teach(tx, server.id)
        await servers.revise(tx, server.id)
    await app.learner.refresh(server)
    return count
