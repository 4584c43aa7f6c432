"""A member's data: exporting it and erasing it. Confirmed abuse is first held for some days."""

import asyncio
from typing import NamedTuple

import msgspec

from bayeliff.state.app import DAY, App
from bayeliff.state.server import Server
from bayeliff.store import cards, holds, members, retention, rulings
from bayeliff.store.connection import Connection
from bayeliff.store.holds import Hold
from bayeliff.teaching.ledger import changing

HOLD_DAYS = 7
CARDS_NAMED = 20


class Erased(NamedTuple):
    cases: int
    labels: int
    hold: Hold
    was_moderator: bool


async def export(app: App, server_id: int, member_id: int) -> bytes | None:
    """A JSON document, or None if nothing is kept."""
    found = await members.export(app.db.reader, server_id, member_id)
    if not any(found.values()):
        return None
    about = {"server_id": str(server_id), "member_id": str(member_id)}
    records = {name: [msgspec.Raw(text) for text in texts] for name, texts in found.items()}
    return await asyncio.to_thread(msgspec.json.format, msgspec.json.encode(about | records))


async def erase(app: App, server: Server, member_id: int, name: str = "") -> Erased:
    """At the member's request. Open cases wait for a decision, and confirmed ones are held."""
    until = app.now() + HOLD_DAYS * DAY
    async with app.change(server) as tx:
        await members.link_imported(tx, server.id, member_id)
        card_ids, newly_held = await holds.mark(tx, server.id, member_id, until)
        asking = {member_id: name} if newly_held else {}
        of_cases, of_labels = await _sweep(tx, app, server, asking)
        await cards.touch(tx, card_ids | await members.forget_mentions(tx, server.id, member_id))
        if acts := await members.forget_moderator(tx, server.id, member_id):
            await cards.add_notice(tx, server.id, _moderator_notice(member_id, name))
        hold = await holds.of_member(tx, server.id, member_id)
    await app.db.scrub()
    return Erased(of_cases.count(member_id), of_labels.count(member_id), hold, bool(acts))


async def erase_account(app: App, server: Server, member_id: int) -> None:
    """For an account that Discord has deleted: everything, at once, and nobody is named."""
    async with app.change(server) as tx:
        await members.link_imported(tx, server.id, member_id)
        card_ids, _ = await holds.mark(tx, server.id, member_id, app.now())
        async with changing(tx, app, server, await holds.label_keys(tx, server.id)):
            await holds.hand_over(tx, server.id)
            await holds.delete_member(tx, server.id, member_id)
        await cards.expire_empty(tx, card_ids)
        await rulings.settle(tx, await retention.still_open(tx, card_ids))
        await cards.touch(tx, card_ids | await members.forget_mentions(tx, server.id, member_id))
        await members.forget_moderator(tx, server.id, member_id)
    await app.db.scrub()


async def finish_erasing(app: App, server: Server) -> None:
    """Carry on with what has been decided since its author asked, or is held no longer."""
    if await holds.has_work(app.db.reader, server.id, app.now()):
        async with app.change(server) as tx:
            await _sweep(tx, app, server, {})
        await app.db.scrub()


async def _sweep(
    tx: Connection, app: App, server: Server, asking: dict[int, str]
) -> tuple[list[int], list[int]]:
    """Returns the author of each case that went, and of each label."""
    now = app.now()
    newly_held = await holds.start(tx, server.id, now + HOLD_DAYS * DAY) | asking
    async with changing(tx, app, server, await holds.label_keys(tx, server.id)):
        await holds.hand_over(tx, server.id)
        of_labels = await holds.delete_due_labels(tx, server.id, now)
    gone = await holds.delete_due_cases(tx, server.id, now)
    await cards.touch(tx, {card_id for _, card_id in gone})
    for member_id, name in newly_held.items():
        if (hold := await holds.of_member(tx, server.id, member_id)).confirmed:
            await cards.add_notice(tx, server.id, _hold_notice(member_id, name, hold))
    return [author_id for author_id, _ in gone], of_labels


def _hold_notice(member_id: int, name: str, hold: Hold) -> str:
    card_ids = ", ".join(map(str, hold.card_ids[-CARDS_NAMED:]))
    where = f" (card {card_ids})" if card_ids else ""
    return (
        f"{_named(member_id, name)} asked to be erased. **Confirmed messages held: "
        f"{hold.confirmed:,}**{where}. They go <t:{hold.until:.0f}:f>, with what the filter "
        "learned from them alone, so act on them before then."
    )


def _moderator_notice(member_id: int, name: str) -> str:
    return (
        f"{_named(member_id, name)} asked to be erased. What they did as a moderator stays, shown "
        "as a former moderator's, and `/bayeliff-admin rollback` with their name still reverses it."
    )


def _named(member_id: int, name: str) -> str:
    """The name too, since a phone may show the mention as a bare number."""
    plain = " ".join(name.replace("`", "").split())
    return f"<@{member_id}> (`{plain}`)" if plain else f"<@{member_id}>"
