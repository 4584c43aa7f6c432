"""The open cards, most urgent first."""

from typing import NamedTuple

from bayeliff.review.summary import TEXTS_SHOWN
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cards, cases
from bayeliff.store.cards import Card
from bayeliff.store.cases import DOUBTFUL, Case


class Backlog(NamedTuple):
    """Cards that come after `newest` are left out, so nobody dismisses one unseen."""

    size: int
    newest: int


class Waiting(NamedTuple):
    card: Card
    example: Case
    messages: int


async def measure(app: App, server: Server) -> Backlog:
    return Backlog(*await cards.open_totals(app.db.reader, server.id))


async def page(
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
