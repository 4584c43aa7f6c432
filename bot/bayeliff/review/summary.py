"""What a card shows, and whether it deserves a ping."""

from collections.abc import Sequence
from typing import NamedTuple

from more_itertools import unique_everseen

from bayeliff.errors import BayeliffError
from bayeliff.review.filing import REPEAT_SECONDS
from bayeliff.review.policy import RAID_ACCOUNTS, WAVE_ACCOUNTS
from bayeliff.review.sanctions import fitting_timeout
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import actions, cards, cases, records, rulings
from bayeliff.store.actions import ActionCount
from bayeliff.store.cards import GRAVITY, Card
from bayeliff.store.cases import BORROWED, PATTERNS, Case, Line, Report, Text, Totals, Trait

# A card shows this many different texts, and its verdict teaches only those.
TEXTS_SHOWN = 4
PATTERN_TEXTS_SHOWN = 8
LINES_SHOWN = 5
# Long enough for the owner of a stolen account to get it back.
SPREE_TIMEOUT = DAY
PING_SCORE = 0.99
PING_COOL_DOWN = 10 * 60


class GoneError(BayeliffError):
    def __init__(self, card: Card | None = None) -> None:
        if card and card.moved_to:
            super().__init__(f"That case is now on card {card.moved_to}; decide it there.")
        else:
            super().__init__("That case is no longer kept: it was closed, expired or was erased.")


class Summary(NamedTuple):
    card: Card
    samples: list[Case]  # the cases shown; none once they have moved, expired or been erased
    texts: list[Text]  # those that the samples were chosen from
    totals: Totals
    actions: Sequence[ActionCount] = ()
    reports: Sequence[Report] = ()
    exchange: Sequence[Line] = ()  # of a pattern
    successor: Card | None = None  # the card that took its cases
    personal_labels: Sequence[int] = ()  # Fine, but for their authors only
    # The rest is for a card with one author.
    earlier: int = 0  # their confirmed cases
    banned: bool = False  # from any card, since this case
    next_timeout: int | None = None  # for the one click, in seconds; None if it needs more thought
    distress_card: Card | None = None  # another of theirs, which is open

    @property
    def is_distress(self) -> bool:
        return self.card.kind == "distress"

    @property
    def is_raid(self) -> bool:
        """It takes newcomers: regulars who post alike are no raid."""
        own_title = self.is_distress or self.card.source in PATTERNS
        return not own_title and self.totals.newcomers >= RAID_ACCOUNTS

    @property
    def is_widespread(self) -> bool:
        """A raid, or many members posting the same harm, as stolen accounts do."""
        return self.is_raid or (self.totals.accounts >= WAVE_ACCOUNTS and bool(self.card.kind))

    @property
    def gravest(self) -> Case:
        return max(self.samples, key=lambda case: (GRAVITY.get(case.kind or "", 0), case.score))

    @property
    def has_one_author(self) -> bool:
        webhook = any(case.traits & Trait.WEBHOOK for case in self.samples)
        return self.totals.accounts == 1 and bool(self.samples) and not webhook

    def has_timeout(self, now: float) -> bool:
        """Whether one that was given from this card still runs."""
        given = (each for each in self.actions if each.kind == "timeout" and each.problem == "")
        return any((each.until or 0) > now for each in given)


async def find(app: App, server: Server, card_id: int) -> Summary:
    card = await cards.get(app.db.reader, server.id, card_id)
    if card is None:
        raise GoneError
    return await load(app, card)


async def load(app: App, card: Card) -> Summary:
    db = app.db.reader
    texts = await cases.texts(db, card.id)
    # A card that is partly decided shows what is left.
    texts = [text for text in texts if not text.decided] or texts
    shown = await samples(app, card, texts)
    summary = Summary(
        card,
        shown,
        texts,
        await cases.totals(db, card.id),
        await actions.counts(db, card.id),
        await cases.reports(db, card.id),
        await _exchange(app, card, shown) if card.source in PATTERNS else (),
        await cards.get(db, card.server_id, card.moved_to) if card.moved_to else None,
        await rulings.labels_for_one_member(db, card.id) if card.state == "fine" else (),
    )
    if summary.is_distress or not summary.has_one_author:
        return summary
    earlier, _ = await records.earlier_cards(db, shown[0])
    (facts,) = await records.facts(db, shown[-1:])
    distress_card = await cards.open_distress(db, shown[0])
    summary = summary._replace(earlier=earlier, banned=facts.banned, distress_card=distress_card)
    return summary if facts.banned else summary._replace(next_timeout=await _timeout(app, summary))


async def samples(app: App, card: Card, texts: Sequence[Text]) -> list[Case]:
    """The gravest text, the newest, the most posted, one in distress, and one of each kind."""
    ranked = sorted(texts, key=lambda text: (-GRAVITY.get(text.kind or "", 0), -text.score))
    distress = [text for text in ranked if text.traits & Trait.DISTRESS][:1]
    most_posted = sorted(ranked, key=lambda text: -text.senders)[:1]
    of_each_kind = {text.kind: text for text in reversed(ranked)}.values()
    wanted = [*ranked[:1], *texts[-1:], *most_posted, *distress, *reversed(of_each_kind), *ranked]
    limit = PATTERN_TEXTS_SHOWN if card.source in PATTERNS else TEXTS_SHOWN
    chosen = list(dict.fromkeys(text.case_id for text in wanted))[:limit]
    return sorted(await cases.with_ids(app.db.reader, chosen), key=lambda case: case.id)


async def _exchange(app: App, card: Card, shown: Sequence[Case]) -> list[Line]:
    """The request to stop, and the newest of the other lines around a pattern's cases."""
    holders = await cases.with_exchange(app.db.reader, card.id, PATTERN_TEXTS_SHOWN)
    own = {case.message_id for case in shown}
    lines = [line for case in (*holders, *shown) for line in case.lines]
    lines.sort(key=lambda line: (line.role != "request", not line.text, -line.message_id))
    once = unique_everseen(lines, key=lambda line: line.message_id)
    return [line for line in once if line.message_id not in own][:LINES_SHOWN]


async def _timeout(app: App, summary: Summary) -> int | None:
    card = summary.card
    if card.source == "spree":
        return SPREE_TIMEOUT
    if card.warns_of_distress or summary.distress_card or card.source == "grooming":
        return None
    own = min(reversed(summary.samples), key=lambda case: bool(case.traits & BORROWED))
    return await fitting_timeout(app.db.reader, own)


async def deserves_ping(app: App, summary: Summary) -> bool:
    """An urgent, widespread or very sure card that is still fresh, once a card.

    A ping holds back the next for a while, unless that one is more urgent.
    """
    card, now = summary.card, app.now()
    if card.state != "open" or card.pinged_at or now - card.last_at > REPEAT_SECONDS:
        return False
    if not (card.urgency or summary.is_widespread or card.score > PING_SCORE):
        return False
    since = now - PING_COOL_DOWN
    return not await cards.pinged_since(app.db.reader, card.server_id, since, card.urgency)
