"""Letting members' text expire."""

from collections.abc import Awaitable, Callable

from bayeliff.review.statistics import DAYS_KEPT
from bayeliff.state.app import DAY, App
from bayeliff.store import cards, members, retention, rulings
from bayeliff.store.retention import Cutoffs
from bayeliff.teaching.ledger import changing

CONFIRMED_DAYS = 365
EXPIRIES_AT_ONCE = 2000
NEVER = float("-inf")

# Given a server and a channel; None when this process cannot know.
IsPrivate = Callable[[int, int], Awaitable[bool | None]]


def confirmed_days(app: App) -> int:
    return max(CONFIRMED_DAYS, app.config.retention_days)


async def expire(app: App, is_private: IsPrivate) -> None:
    """Delete what is past its period. Cheap when that is nothing.

    Cards to be drawn again are left as outstanding work.
    """
    cutoffs = await _cutoffs(app)
    deleted = [
        await _expire_cases(app, cutoffs),
        await _expire_withdrawn(app, cutoffs.cleared),
        await _expire_private(app, cutoffs.cleared, is_private),
    ]
    if any(deleted):
        await app.db.scrub()


async def _cutoffs(app: App) -> Cutoffs:
    now, upgraded_at = app.now(), await retention.upgraded_at(app.db.reader)
    short, long = now - app.config.retention_days * DAY, now - confirmed_days(app) * DAY
    # Open and dismissed cases always expired. For the rest, the clock starts at the upgrade.
    start = NEVER if upgraded_at is None else upgraded_at
    return Cutoffs(short, short if short > start else NEVER, long if long > start else NEVER)


async def _expire_cases(app: App, cutoffs: Cutoffs) -> bool:
    deleted = False
    while await retention.any_old_cases(app.db.reader, cutoffs):
        async with app.db.write() as tx:  # of many servers, and no model changes
            card_ids = await retention.delete_old_cases(tx, cutoffs, EXPIRIES_AT_ONCE)
            await cards.expire_empty(tx, card_ids)
            await cards.touch(tx, card_ids)
            await rulings.settle(tx, await retention.still_open(tx, card_ids))
        deleted = True
    return deleted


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
                async with changing(tx, app, server, set(old.values())):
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
        await cards.prune(tx, app.now() - DAYS_KEPT * DAY)
