"""Everything that a card shows, and whether it deserves a ping."""

from collections.abc import Sequence
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.review.filing import REPEAT_SECONDS
from bayeliff.review.roster import RAID_ACCOUNTS
from bayeliff.review.sanctions import next_timeout
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import actions, cards, cases, records
from bayeliff.store.actions import ActionCount
from bayeliff.store.cards import Card
from bayeliff.store.cases import DOUBTFUL, Case, Extent, Report, Trait

# A card shows this many different texts, and its verdict teaches only those.
TEXTS_SHOWN = 4
PING_SCORE = 0.99
PING_COOL_DOWN = 10 * 60


class GoneError(BayeliffError):
    def __init__(self, card: Card | None = None) -> None:
        if card and card.moved_to:
            super().__init__(f"That case is now on card {card.moved_to}; decide it there.")
        else:
            super().__init__("That case is no longer kept: it was closed, expired or was erased.")


def spares_doubtful(card: Card, accounts: int, shown: Sequence[Case]) -> bool:
    """Whether confirming the card is no verdict on those in it who may be warning or hurt."""
    beside_others = accounts > 1 and any(not case.traits & DOUBTFUL for case in shown)
    return card.source == "flood" or beside_others


class Summary(NamedTuple):
    card: Card
    samples: list[Case]  # empty once the cases have moved, expired or been erased
    totals: Extent
    actions: list[ActionCount]
    reports: list[Report]
    earlier: int = 0  # the author's confirmed cases, if there is one author
    next_timeout: int | None = None  # on their ladder, in seconds; None if they may be the victim
    successor: Card | None = None  # the card that took its cases

    @property
    def is_distress(self) -> bool:
        return self.card.kind == "distress"

    @property
    def is_raid(self) -> bool:
        return self.totals.accounts >= RAID_ACCOUNTS and not self.is_distress

    @property
    def has_webhook(self) -> bool:
        return any(case.traits & Trait.WEBHOOK for case in self.samples)

    def has_timeout(self, now: float) -> bool:
        """Whether one that was given from this card still runs."""
        given = (each for each in self.actions if each.deed == "timeout" and each.problem == "")
        return any((each.until or 0) > now for each in given)


async def find(app: App, server: Server, card_id: int) -> Summary:
    card = await cards.get(app.db.reader, server.id, card_id)
    if card is None:
        raise GoneError
    return await load(app, card)


async def load(app: App, card: Card) -> Summary:
    db = app.db.reader
    samples, totals = await cases.samples(db, card.id, TEXTS_SHOWN), await cases.totals(db, card.id)
    summary = Summary(
        card, samples, totals, await actions.counts(db, card.id), await cases.reports(db, card.id)
    )
    if card.moved_to:
        return summary._replace(successor=await cards.get(db, card.server_id, card.moved_to))
    if totals.accounts != 1 or not samples or summary.has_webhook or summary.is_distress:
        return summary
    earlier, strikes = await records.earlier_cards(db, samples[0])
    doubtful = all(case.traits & DOUBTFUL for case in samples)
    timeout = None if doubtful else next_timeout(strikes)
    return summary._replace(earlier=earlier, next_timeout=timeout)


async def page_of_cases(app: App, card_id: int, limit: int, offset: int) -> list[Case]:
    return await cases.of_card(app.db.reader, card_id, limit=limit, offset=offset)


async def concerns(app: App, card: Card, member_id: int) -> bool:
    return await cases.involves(app.db.reader, card.server_id, card.id, member_id)


async def deserves_ping(app: App, summary: Summary) -> bool:
    """An urgent kind, a raid or a very high score that is still fresh, once a card.

    A ping holds back the next for a while, unless that one is more urgent.
    """
    card, now = summary.card, app.now()
    if card.state != "open" or card.pinged_at or now - card.last_at > REPEAT_SECONDS:
        return False
    if not (card.urgency or summary.is_raid or card.score > PING_SCORE):
        return False
    since = now - PING_COOL_DOWN
    return not await cards.pinged_since(app.db.reader, card.server_id, since, card.urgency)


class Backlog(NamedTuple):
    """Cards that come after `newest` are left out, so nobody dismisses one unseen."""

    size: int
    newest: int


class Waiting(NamedTuple):
    card: Card
    example: Case
    messages: int


async def backlog(app: App, server: Server) -> Backlog:
    return Backlog(*await cards.open_totals(app.db.reader, server.id))


async def backlog_page(
    app: App, server: Server, backlog: Backlog, limit: int, offset: int
) -> list[Waiting]:
    db = app.db.reader
    return [
        Waiting(card, _typical(first), await cases.count(db, card.id))
        for card in await cards.most_urgent(db, server.id, backlog.newest, limit, offset)
        if (first := await cases.of_card(db, card.id, limit=TEXTS_SHOWN))
    ]


def _typical(found: list[Case]) -> Case:
    """A raid is not to be listed under its victim's words."""
    return min(found, key=lambda case: bool(case.traits & DOUBTFUL))
