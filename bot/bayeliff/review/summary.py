"""Everything that a card shows, and whether it deserves a ping."""

from typing import NamedTuple

from bayeliff.review.filing import REPEAT_SECONDS
from bayeliff.state.app import App
from bayeliff.store import actions, cards, cases
from bayeliff.store.actions import ActionCount
from bayeliff.store.cards import Card
from bayeliff.store.cases import Case, Extent, Trait

# A card shows this many different texts, and its verdict teaches only those.
TEXTS_SHOWN = 4
RAID_ACCOUNTS = 3
# Below this, a lone text on a flood card may be a false alarm that came at a busy time.
SURE_SCORE = 0.9
PING_SCORE = 0.99
PING_COOL_DOWN = 10 * 60


class Summary(NamedTuple):
    card: Card
    samples: list[Case]  # empty once the cases have expired or been erased
    totals: Extent
    actions: list[ActionCount]
    reporters: list[int]
    earlier: int  # the author's confirmed cases, if there is one author

    @property
    def is_raid(self) -> bool:
        return self.card.source == "flood" or self.totals.accounts >= RAID_ACCOUNTS


async def load(app: App, card: Card) -> Summary:
    db = app.db.reader
    samples = await cases.samples(db, card.id, TEXTS_SHOWN)
    totals = await cases.totals(db, card.id)
    alone = totals.accounts == 1 and samples and not samples[0].traits & Trait.WEBHOOK
    earlier = await cases.earlier_cards(db, samples[0]) if alone else 0
    tallies, reporters = await actions.tallies(db, card.id), await cases.reporters(db, card.id)
    return Summary(card, samples, totals, tallies, reporters, earlier)


async def bystanders(app: App, summary: Summary) -> set[int]:
    """The members on a shared card whom a timeout or a ban of all must leave out."""
    if summary.totals.accounts < 2:
        return set()
    lowest = SURE_SCORE if summary.card.source == "flood" else 0.0
    return await cases.doubtful_authors(app.db.reader, summary.card.id, lowest, RAID_ACCOUNTS)


async def deserves_ping(app: App, summary: Summary) -> bool:
    """A raid or a very high score that is still fresh: once a card, and with a cool-down."""
    card = summary.card
    if card.state != "open" or card.pinged_at or app.now() - card.last_at > REPEAT_SECONDS:
        return False
    if not (summary.is_raid or card.score > PING_SCORE):
        return False
    return app.now() - await cards.last_ping(app.db.reader, card.server_id) >= PING_COOL_DOWN
