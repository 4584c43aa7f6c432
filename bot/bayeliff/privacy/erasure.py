"""A member's data: exporting it, erasing it, and letting it expire."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bayeliff.review.histogram import DAY, DAYS_KEPT
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cards, cases, members, notices, rulings
from bayeliff.store.cases import Case
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Selection, forget_moderator, totals
from bayeliff.teaching import labels

EXPIRIES_AT_ONCE = 2000
CARDS_NAMED = 20


class Erased(NamedTuple):
    cases: int
    labels: int
    waiting: int  # open cases, which go once they are decided or expire


async def export(app: App, server_id: int, member_id: int) -> bytes | None:
    """A JSON document, or None if nothing is kept."""
    found = await members.export(app.db.reader, server_id, member_id)
    if not any(found.values()):
        return None
    about = {"server_id": str(server_id), "member_id": str(member_id)}
    records = {name: [msgspec.Raw(text) for text in texts] for name, texts in found.items()}
    return await asyncio.to_thread(msgspec.json.format, msgspec.json.encode(about | records))


async def erase(app: App, server: Server, member_id: int) -> Erased:
    theirs = Selection(author_id=member_id)
    async with app.change(server) as tx:
        marked = await members.mark_for_erasure(tx, server.id, member_id)
        await members.hand_over(tx, server.id)
        closed = await members.erasable(tx, server.id)
        confirmed_labels = (await totals(tx, server.id, theirs)).abusive
        label_count = await labels.erase(tx, app, server, theirs)
        await _erase_cases(tx, app, server, closed, confirmed_labels)
        await _erase_moderator(tx, server, member_id)
        await cards.touch(tx, {*marked, *await members.forget_mentions(tx, server.id, member_id)})
    await _unlearn(app, server)
    gone = sum(case.author_id == member_id for case in closed)
    return Erased(gone, label_count, len(marked) - gone)


async def _erase_moderator(tx: Connection, server: Server, member_id: int) -> None:
    """Admins are told, since this would otherwise hide bad labels from a rollback."""
    given = await totals(tx, server.id, Selection(moderator_id=member_id))
    await forget_moderator(tx, server.id, member_id)
    if given.in_force:
        notice = (
            f"A moderator had their id erased. **Their labels stay: {given.in_force:,}**, up to "
            f"number {given.last_id} in `/bayeliff history`. Rollback now finds them only by time."
        )
        await notices.add(tx, server.id, notice)


async def finish_erasing(app: App, server: Server) -> None:
    """Erase the cases that were open when their authors asked, and have closed since."""
    if not await members.erasable(app.db.reader, server.id):
        return
    async with app.change(server) as tx:
        await members.hand_over(tx, server.id)
        await _erase_cases(tx, app, server, await members.erasable(tx, server.id))
    await _unlearn(app, server)


async def _erase_cases(
    tx: Connection, app: App, server: Server, closed: Sequence[Case], confirmed_labels: int = 0
) -> None:
    for label_id in await members.labels_on(tx, server.id, closed):
        await labels.erase(tx, app, server, Selection(label_id))
    await members.delete_cases(tx, closed)
    await cards.touch(tx, {case.card_id for case in closed})
    confirmed = [case for case in closed if case.verdict == "abusive"]
    if confirmed or confirmed_labels:
        await notices.add(tx, server.id, _notice(confirmed, confirmed_labels))


def _notice(confirmed: Sequence[Case], confirmed_labels: int) -> str:
    """It does not name the member, whose id is among what was erased."""
    card_ids = sorted({case.card_id for case in confirmed})[-CARDS_NAMED:]
    where = f" (card {', '.join(map(str, card_ids))})" if card_ids else ""
    return (
        "A member had their data erased, with what the model had learned from it alone. "
        f"**Confirmed cases erased: {max(len(confirmed), confirmed_labels):,}**{where}."
    )


async def _unlearn(app: App, server: Server) -> None:
    await app.learner.refresh(server)
    await app.db.scrub()


async def expire(app: App) -> None:
    """Delete the unlabelled cases that are past the retention period, and close their cards."""
    before = app.now() - app.config.retention_days * DAY
    if not await cases.any_unlabelled(app.db.reader, before):
        return
    while await cases.any_unlabelled(app.db.reader, before):
        async with app.db.write() as tx:
            card_ids = await cases.delete_unlabelled(tx, before, EXPIRIES_AT_ONCE)
            await cards.expire_empty(tx, card_ids)
            await cards.touch(tx, card_ids)
            await rulings.settle(tx, card_ids)
    await app.db.scrub()


async def prune(app: App) -> None:
    """Delete the cards that have no cases left and are too old for the statistics."""
    async with app.db.write() as tx:
        await cards.prune(tx, app.now() - DAYS_KEPT * DAY)
