"""Giving and withdrawing labels, and rolling back all that someone did.

The functions that take a transaction run inside `app.change`, so that a caller can commit a label
together with changes of its own.
"""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from itertools import pairwise
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier
from bayeliff.model.counts import Counts, Term, is_coined
from bayeliff.scanning.judge import Judgement, files_in, is_of_files
from bayeliff.settings import THRESHOLDS
from bayeliff.state.app import App, Server
from bayeliff.store import labels, phrases, rulings
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Entry, Label, Reach, Selection
from bayeliff.text.shapes import DETAILS, hide_details

MOST_EVERYDAY_WORDS = 4
# From this score of the starter's, Fine on a message clears its text for that member only,
# until this many members' copies are cleared.
SURE_SCORE = 0.9
MEMBERS_FOR_EVERYONE = 3
# This far on the other side, and moved there by labels, is a disagreement worth mentioning.
CONTRADICTION_SHIFT = 0.25
DISTRESS_IS_NOT_TAUGHT = (
    "Distress is no offence, so no label was stored: it teaches nothing, and its text is not kept."
)


class LabelResult(NamedTuple):
    entry: Entry
    replaced: Entry | None  # what stood before; the entry itself when nothing changed
    before: Judgement
    contradicts: bool  # labels on similar texts had taught the opposite

    @property
    def repeat(self) -> bool:
        return self.replaced is not None and self.replaced.id == self.entry.id


@asynccontextmanager
async def updating_counts(
    tx: Connection, app: App, server: Server, keys: Collection[str]
) -> AsyncIterator[None]:
    """Around any change to the labels with these keys, so that the counts follow it."""
    distinct, change = list(set(keys)), Counts(app.starter)
    await app.learner.count_labels(tx, server, distinct, change, -1)
    yield
    if distinct:
        await app.learner.count_labels(tx, server, distinct, change, 1)
        await app.learner.store(tx, server, distinct, change)


async def record(app: App, server: Server, label: Label, *, owner: bool = False) -> LabelResult:
    async with app.change(server) as tx:
        return await write(tx, app, server, label, owner=owner)


async def write(
    tx: Connection, app: App, server: Server, label: Label, *, owner: bool
) -> LabelResult:
    """Add to the ledger. If its reach is less than every copy, `widen` can extend it."""
    label = _checked(app, label)
    key = label.key
    previous = await labels.standing(tx, server.id, key)
    # A Fine label would replace a colleague's verdict as surely as `undo` would.
    if previous and previous.abusive and not (label.abusive or owner):
        await _refuse_own(tx, previous, label.moderator_id)
    label = label._replace(reach=await _reach(tx, app, server, label, previous))
    if label.reach != "text":
        own = Selection(message_id=label.message_id or 0)
        earlier = await labels.entries(tx, server.id, own)
        previous = next((each for each in earlier if each.key == key), None)
    before = judge_copy(server, label)
    teaches = app.learns(server) or is_of_files(key)  # a label on files teaches no words
    if previous and _repeats(previous, label, teaches):
        return LabelResult(previous, previous, before, False)
    async with updating_counts(tx, app, server, [key]):
        await labels.add(tx, server.id, [(key, label)], teaches=teaches, now=app.now())
    (entry,) = await labels.entries(tx, server.id, Selection(), limit=1)
    return LabelResult(entry, previous, before, _contradicts(app, label, before))


def _checked(app: App, label: Label) -> Label:
    """The label as it is kept, with its key, and without anyone's address or number."""
    if label.kind == "distress":
        raise BayeliffError(DISTRESS_IS_NOT_TAUGHT)
    if label.kind and not label.abusive:
        raise BayeliffError("Only an abusive label has a kind. Leave the kind out for a fine one.")
    if is_of_files(label.key):
        return label._replace(text="")
    text = hide_details(label.text)
    if not (key := app.key(text)) and not label.message_id:
        raise BayeliffError("That has no words or links to label.")
    return label._replace(text=text, key=key)


async def _reach(
    tx: Connection, app: App, server: Server, label: Label, standing: Entry | None
) -> Reach:
    """Every copy of the text, unless that would flag the innocent or let abuse through."""
    if not (key := label.key):
        return "message"
    agrees = standing and standing.abusive == label.abusive and standing.reach == "text"
    if agrees or is_of_files(key):
        return "text"
    if label.abusive:
        return "message" if is_everyday(app.starter, label.text, key) else "text"
    result = app.starter.classify(label.text)
    # The key has no quotation marks or details: a victim's quotation would clear the abuse itself,
    # and a member's own number everyone else's.
    personal = label.borrowed or any(f"<{name}>" in result.tokens for name in DETAILS)
    if label.author_id is None or (result.probability < SURE_SCORE and not personal):
        return "text"
    cleared = await labels.members_cleared(tx, server.id, label, standing.id if standing else 0)
    return "member" if label.borrowed or cleared < MEMBERS_FOR_EVERYONE else "text"


def is_everyday(starter: Classifier, text: str, key: str) -> bool:
    """A few common words and no link, which the starter passes at any sensitivity: "gg"."""
    words = key.split()
    if len(set(words)) > MOST_EVERYDAY_WORDS or key.endswith(">"):
        return False
    terms: list[Term] = [*words, *pairwise(words)]
    if any(is_coined(starter, term) for term in terms):
        return False
    return not starter.classify(text).exceeds(THRESHOLDS["strict"])


def with_caption(app: App, label: Label) -> list[Label]:
    """For a post that was missed: its harm may be in its files, or in what is said beside them."""
    if label.abusive and is_of_files(label.key):
        caption = label._replace(key=app.key(label.text))
        if not is_everyday(app.starter, caption.text, caption.key):
            return [caption, label]
    return [label]


def _repeats(previous: Entry, label: Label, teaches: bool) -> bool:
    """Another moderator's agreement is kept, so that it outlives a rollback of the first."""
    same = ("abusive", "moderator_id", "message_id", "threshold", "reach")
    return (
        all(getattr(previous, name) == getattr(label, name) for name in same)
        and label.kind in (None, previous.kind)
        and previous.teaches >= teaches
    )


def _contradicts(app: App, label: Label, before: Judgement) -> bool:
    taught = before.probability - app.starter.classify(label.text).probability
    against = -taught if label.abusive else taught
    return before.flagged != label.abusive and against > CONTRADICTION_SHIFT


def judge_copy(server: Server, label: Label | Entry) -> Judgement:
    """How a copy by the same author would be judged now."""
    assert server.judge is not None  # `app.change` loads it
    threshold, files = label.threshold or server.settings.threshold(), files_in(label.key)
    return server.judge.judge(label.text, threshold, author_id=label.author_id or 0, files=files)


async def widen(app: App, server: Server, label_id: int) -> LabelResult:
    """Let a label that was for one message, or for one member, decide every copy of its text."""
    async with app.change(server) as tx:
        found = await labels.entries(tx, server.id, Selection(label_id))
        if not found:
            raise BayeliffError("That label has been withdrawn.")
        (entry,) = found
        before = judge_copy(server, entry)
        previous = await labels.standing(tx, server.id, entry.key)
        if previous and previous.id > entry.id:
            raise BayeliffError(f"That text has been labelled again since, as label {previous.id}.")
        async with updating_counts(tx, app, server, [entry.key]):
            await labels.widen(tx, entry.id, previous.id if previous else None)
    return LabelResult(entry._replace(reach="text"), previous, before, False)


async def mark_withdrawn(
    tx: Connection,
    app: App,
    server: Server,
    selection: Selection,
    by: int | None,
    *,
    reopen: bool = True,
) -> int:
    """The labels that these replaced stand again. With `reopen`, their cards open again."""
    async with updating_counts(tx, app, server, await labels.keys(tx, server.id, selection)):
        count = await labels.withdraw(tx, server.id, selection, by, app.now())
    if count and reopen:
        await rulings.drop_withdrawn(tx, server.id)
    elif count:
        await rulings.unlink_withdrawn(tx, server.id)
    return count


async def undo(
    app: App, server: Server, moderator_id: int, label_id: int | None = None, *, owner: bool = False
) -> Entry:
    """Withdraw the label with this number, or else the moderator's latest."""
    selection = Selection(label_id) if label_id else Selection(moderator_id=moderator_id)
    async with app.change(server) as tx:
        found = await labels.entries(tx, server.id, selection, limit=1)
        if not found:
            missing = f"There is no label {label_id}" if label_id else "You have no label"
            raise BayeliffError(f"{missing} to undo.")
        (entry,) = found
        if entry.import_id and not label_id:
            raise BayeliffError(
                f"Your latest labels came from import {entry.import_id}; "
                "`/bayeliff-admin rollback` withdraws a whole import."
            )
        if not owner:
            await _refuse_own(tx, entry, moderator_id)
        await mark_withdrawn(tx, app, server, Selection(entry.id), moderator_id)
    return entry


async def _refuse_own(tx: Connection, entry: Entry, moderator_id: int | None) -> None:
    """Nobody overturns a colleague's verdict on something that they wrote themselves."""
    if moderator_id is None or moderator_id == entry.moderator_id:
        return
    if entry.author_id == moderator_id or await rulings.label_concerns(tx, entry.id, moderator_id):
        raise BayeliffError("That label is about your own message. Ask another moderator.")


async def include_waiting(app: App, server: Server) -> int:
    """Let the labels that were given while learning was off teach."""
    if not app.learns(server):
        raise BayeliffError("Learning is off here, so those labels were left as they are.")
    async with app.change(server) as tx:
        waiting = await labels.keys(tx, server.id, Selection(teaches=False))
        async with updating_counts(tx, app, server, waiting):
            return await labels.let_teach(tx, server.id)


class Reversal(NamedTuple):
    withdrawn: int  # labels
    restored: int  # labels that had been undone
    decisions: int  # dismissals made or undone
    phrases: int


async def preview_rollback(app: App, server: Server, scope: Selection) -> Reversal:
    db = app.db.reader
    return Reversal(
        await labels.count(db, server.id, scope),
        len(await labels.undone(db, server.id, scope)),
        await rulings.count_changes(db, server.id, scope),
        await phrases.count_changes(db, server.id, scope),
    )


async def roll_back(app: App, server: Server, scope: Selection, by: int) -> Reversal:
    """`scope` has both times, so that nothing which came after the preview is reversed."""
    now = app.now()
    async with app.change(server) as tx:
        undone = await labels.undone(tx, server.id, scope)
        async with updating_counts(tx, app, server, undone.values()):
            await labels.restore(tx, undone)
        await rulings.restore_for(tx, undone)
        withdrawn = await mark_withdrawn(tx, app, server, scope, by)
        decisions = await rulings.roll_back(tx, server.id, scope, by, now)
        changes = await phrases.roll_back(tx, server.id, scope, by, now)
    return Reversal(withdrawn, len(undone), decisions, changes)
