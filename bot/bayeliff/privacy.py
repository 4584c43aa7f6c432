"""Exporting, erasing and expiring what is kept about members."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from typing import NamedTuple

import msgspec

from bayeliff.review import intake
from bayeliff.review.statistics import DAYS_KEPT
from bayeliff.scanning.post import id_at
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import cards, members, retention, rulings, servers
from bayeliff.store.connection import Connection
from bayeliff.store.members import Hold
from bayeliff.store.records import DISTRESS_SECONDS, REQUEST_DAYS
from bayeliff.store.retention import Cutoffs
from bayeliff.teaching.labels import updating_counts

HOLD_DAYS = 7
CARDS_NAMED = 20

CONFIRMED_DAYS = 365
EXPIRIES_AT_ONCE = 2000
NEVER = float("-inf")

# Given a server and a channel; None when this process cannot know.
IsPrivate = Callable[[int, int], Awaitable[bool | None]]


class Erased(NamedTuple):
    cases: int
    labels: int
    hold: Hold
    was_moderator: bool


async def export(app: App, server_id: int, member_id: int) -> bytes | None:
    """A JSON document, or None if nothing is kept."""
    await app.store_waiting(server_id)
    found = await members.export(app.db.reader, server_id, member_id)
    if not any(found.values()):
        return None
    about = {"server_id": str(server_id), "member_id": str(member_id)}
    records = {name: [msgspec.Raw(text) for text in texts] for name, texts in found.items()}
    return await asyncio.to_thread(msgspec.json.format, msgspec.json.encode(about | records))


async def erase(app: App, server: Server, member_id: int, name: str = "") -> Erased:
    """At the member's request. Open cases wait for a decision, and confirmed ones are held."""
    async with _erasing(app, server, member_id, HOLD_DAYS) as (tx, newly_held):
        of_cases, of_labels = await _sweep(tx, app, server, {member_id: name} if newly_held else {})
        if acts := await members.forget_moderator(tx, server.id, member_id):
            await cards.add_notice(tx, server.id, _moderator_notice(member_id, name))
        hold = await members.hold_of(tx, server.id, member_id)
    return Erased(of_cases.count(member_id), of_labels.count(member_id), hold, acts)


async def erase_account(app: App, server: Server, member_id: int) -> None:
    """For an account that Discord has deleted: everything, at once, and nobody is named."""
    async with _erasing(app, server, member_id, 0) as (tx, _):
        async with updating_counts(tx, app, server, await members.marked_label_keys(tx, server.id)):
            await members.move_labels_to_copies(tx, server.id)
            card_ids = await members.delete_everything(tx, server.id, member_id)
        await _update_cards(tx, card_ids)
        await members.forget_moderator(tx, server.id, member_id)


@asynccontextmanager
async def _erasing(
    app: App, server: Server, member_id: int, hold_days: int
) -> AsyncIterator[tuple[Connection, int]]:
    """Marks the member's records, and gives the number of labels newly held."""
    # Cases that wait are stored first, and then follow the same rules as the rest.
    await app.store_waiting(server.id)
    await asyncio.to_thread(intake.erase_damaged, app, server.id, member_id)
    server.scanner.conversations.forget_member(member_id)
    async with app.change(server) as tx:
        await members.link_imported(tx, server.id, member_id)
        until = app.now() + hold_days * DAY
        yield tx, await members.mark_for_erasure(tx, server.id, member_id, until)
        await members.forget_mentions(tx, server.id, member_id)
    await app.db.scrub()


async def finish_erasing(app: App, server: Server) -> None:
    """Carry on with what has been decided since its author asked, or is held no longer."""
    if await members.has_erasures_due(app.db.reader, server.id, app.now()):
        async with app.change(server) as tx:
            await _sweep(tx, app, server, {})
        await app.db.scrub()


async def _sweep(
    tx: Connection, app: App, server: Server, asking: dict[int, str]
) -> tuple[list[int], list[int]]:
    """Returns the author of each case that went, and of each label."""
    now = app.now()
    newly_held = await members.start_holds(tx, server.id, now + HOLD_DAYS * DAY) | asking
    async with updating_counts(tx, app, server, await members.marked_label_keys(tx, server.id)):
        await members.move_labels_to_copies(tx, server.id)
        of_labels = await members.delete_due_labels(tx, server.id, now)
    of_cases = await members.delete_due_cases(tx, server.id, now)
    for member_id, name in newly_held.items():
        if (hold := await members.hold_of(tx, server.id, member_id)).confirmed:
            await cards.add_notice(tx, server.id, _hold_notice(member_id, name, hold))
    return of_cases, of_labels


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


def confirmed_days(app: App) -> int:
    return max(CONFIRMED_DAYS, app.config.retention_days)


async def expire(app: App, is_private: IsPrivate) -> None:
    """Delete what is past its period. Cheap when that is nothing."""
    cutoffs = await _cutoffs(app)
    async with app.db.write() as tx:
        requests = await retention.delete_old_incidents(tx, id_at(app.now() - REQUEST_DAYS * DAY))
    deleted = [
        await _expire_cases(app, cutoffs),
        await _expire_withdrawn(app, cutoffs.cleared),
        await _expire_private(app, cutoffs.cleared, is_private),
    ]
    if requests or any(deleted):
        await app.db.scrub()


async def _cutoffs(app: App) -> Cutoffs:
    now, start = app.now(), await retention.upgraded_at(app.db.reader) or NEVER
    short, long = now - app.config.retention_days * DAY, now - confirmed_days(app) * DAY
    # Open and dismissed cases always expired. For the rest, the clock starts at the upgrade.
    return Cutoffs(short, short if short > start else NEVER, long if long > start else NEVER)


async def _expire_cases(app: App, cutoffs: Cutoffs) -> bool:
    deleted = False
    while True:
        async with app.db.write() as tx:  # of many servers, and no model changes
            if not (card_ids := await retention.delete_old_cases(tx, cutoffs, EXPIRIES_AT_ONCE)):
                return deleted
            await _update_cards(tx, card_ids)
        deleted = True


async def _update_cards(tx: Connection, card_ids: Collection[int]) -> None:
    """After some of their cases have gone."""
    await cards.expire_empty(tx, card_ids)
    await rulings.settle(tx, [card.id for card in await cards.open_among(tx, card_ids)])


async def _expire_withdrawn(app: App, before: float) -> bool:
    """They are in no count, so the model is not concerned."""
    servers = await retention.servers_with_old_withdrawn(app.db.reader, before)
    for server_id in servers:
        async with app.db.write() as tx:
            await members.link_imported(tx, server_id)
        deleted = EXPIRIES_AT_ONCE
        while deleted == EXPIRIES_AT_ONCE:
            async with app.db.write() as tx:
                deleted = await retention.delete_old_withdrawn(tx, server_id, before, deleted)
    return bool(servers)


async def _expire_private(app: App, before: float, is_private: IsPrivate) -> bool:
    deleted = False
    for server_id, channel_id in await retention.channels_of_old_fine_labels(app.db.reader, before):
        server = app.servers.get(server_id)
        if server is None or (private := await is_private(server_id, channel_id)) is None:
            continue
        async with app.change(server) as tx:
            if private:
                await members.link_imported(tx, server_id)
                old = await retention.old_fine_labels(tx, server_id, channel_id, before)
                async with updating_counts(tx, app, server, set(old.values())):
                    await retention.delete_labels(tx, old)
            else:
                await retention.mark_public(tx, server_id, channel_id, before)
        deleted |= private
    return deleted


async def prune(app: App) -> None:
    """The daily part: bystanders' cases, which are slow to find, and old cards with no cases."""
    cutoffs = await _cutoffs(app)
    if await _expire_cases(app, cutoffs._replace(bystanders=cutoffs.cleared)):
        await app.db.scrub()
    async with app.db.write() as tx:
        await retention.prune(tx, app.now() - DAYS_KEPT * DAY, app.now() - DISTRESS_SECONDS)


async def forget_departed(app: App, present: Callable[[int], bool | None]) -> None:
    """Delete a server's data some time after the bot was removed from it.

    `present` says whether the bot is in a server, or None when this process cannot know.
    """
    for server in list(app.servers.values()):
        here, left_at = present(server.id), server.settings.left_at
        # A server that was never set up belongs to the command line, not to the bot.
        if here is None or server.settings.review_channel_id is None:
            continue
        if here != (left_at is None):
            await app.configure(server.id, left_at=None if here else app.now())
        elif left_at is not None and app.now() - left_at >= app.config.departed_days * DAY:
            async with app.db.write() as tx:
                await servers.delete(tx, server.id)
            app.servers.pop(server.id, None)
            await app.db.scrub()
