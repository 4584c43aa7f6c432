"""The ladder of timeouts, and the record of what was done to whom."""

from collections.abc import Sequence
from typing import NamedTuple

from bayeliff.review.caution import with_caution
from bayeliff.review.voice import with_voice
from bayeliff.state.app import DAY, App
from bayeliff.state.server import Server
from bayeliff.store import actions, cards, cases, records
from bayeliff.store.actions import Action, ActionCount
from bayeliff.store.cards import Card
from bayeliff.store.cases import DOUBTFUL, Case, Trait

TIMEOUTS = {600: "10 minutes", 3600: "1 hour", DAY: "1 day", 7 * DAY: "1 week", 28 * DAY: "28 days"}
# A first case gets the first; each earlier one moves a step along. Longer ones take a choice.
LADDER = tuple(TIMEOUTS)[:3]

DELETIONS_AT_ONCE = 100
MEMBERS_AT_ONCE = 10
BANS_AT_ONCE = 200


class RecordEntry(NamedTuple):
    """One card in a member's record."""

    card: Card
    case: Case
    actions: list[ActionCount]


def next_timeout(strikes: int) -> int:
    return LADDER[min(strikes, len(LADDER) - 1)]


async def fitting_timeout(app: App, case: Case) -> int | None:
    """For a case that may not be filed yet. None for a webhook, or if they may be the victim."""
    if with_caution(with_voice(case)).traits & (DOUBTFUL | Trait.WEBHOOK):
        return None
    filed = await cases.of_message(app.db.reader, case.server_id, case.message_id)
    own = case._replace(card_id=filed[-1].card_id) if filed else case
    _, strikes = await records.earlier_cards(app.db.reader, own)
    return next_timeout(strikes)


async def has_timeout(app: App, server: Server, message_id: int) -> bool:
    """Whether one that a moderator gave its author, from the message's card, still runs."""
    for case in await cases.of_message(app.db.reader, server.id, message_id):
        running = await to_lift(app, case.card_id, manual_since=0)
        if any(lift.case.author_id == case.author_id for lift in running):
            return True
    return False


async def record(app: App, server: Server, tried: Sequence[Action]) -> None:
    """Store how actions went, a moderator's or the bot's, and have their cards say so."""
    now, changed = app.now(), [action.case.id for action in tried]
    async with app.change(server) as tx:
        for case, deed, _, until, problem in tried:
            if problem == "" and deed in ("timeout", "lift"):
                end = until if until and deed == "timeout" else now
                changed += await actions.end_timeouts(tx, server.id, case.author_id, end)
        await actions.save(tx, tried, now)
        await cards.touch_cases(tx, changed)


async def record_lift(app: App, server: Server, member_id: int, by: int) -> None:
    """A member's timeout was lifted, whichever cards gave it."""
    async with app.change(server) as tx:
        ended = await actions.end_timeouts(tx, server.id, member_id, app.now())
        lifts = [Action(case, "lift", by, problem="") for case in await cases.with_ids(tx, ended)]
        await actions.save(tx, lifts, app.now())
        await cards.touch_cases(tx, ended)


async def to_lift(app: App, card_id: int, *, manual_since: float | None = None) -> list[Action]:
    """The card's timeouts that still run; or only those that moderators gave since then."""
    return await actions.running(app.db.reader, card_id, app.now(), manual_since=manual_since)


async def record_size(app: App, server: Server, member_id: int) -> tuple[int, int]:
    """How many confirmed cases the member has, and how many entries their record."""
    return await records.count(app.db.reader, server.id, member_id)


async def record_page(
    app: App, server: Server, member_id: int, limit: int, offset: int
) -> list[RecordEntry]:
    db = app.db.reader
    return [
        RecordEntry(card, case, await actions.counts(db, card.id, member_id))
        for case in await records.page(db, server.id, member_id, limit, offset)
        if (card := await cards.get(db, server.id, case.card_id))
    ]


async def message_ids(app: App, of: Sequence[Case]) -> list[int]:
    return await cases.message_ids(app.db.reader, of)
