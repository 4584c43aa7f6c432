"""Putting a case on a card: once only, and together with its repeats."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bayeliff.review import automatic
from bayeliff.review.histogram import DAY
from bayeliff.scanning import spot_checks
from bayeliff.settings import Settings
from bayeliff.store import cards, cases
from bayeliff.store.cards import Source
from bayeliff.store.cases import Case, Trait
from bayeliff.store.connection import Connection

REPEAT_SECONDS = 5 * 60
# More unrelated cards than this in a minute are a flood, and the rest of it shares one card.
FLOOD_CARDS = 7
FLOOD_SECONDS = 60


class Finding(NamedTuple):
    case: Case
    message_ids: Sequence[int]
    source: Source = "flag"


class Edit(NamedTuple):
    message_id: int
    key: str


class Deletion(NamedTuple):
    message_ids: Collection[int]


Event = Finding | Edit | Deletion


async def apply(tx: Connection, settings: Settings, event: Event) -> None:
    """Applying an event again changes nothing."""
    if isinstance(event, Finding):
        await file(tx, settings, event)
    elif isinstance(event, Edit):
        await cards.touch(tx, await cases.mark_edited(tx, *event))
    else:
        await cards.touch(tx, await cases.mark_deleted(tx, event.message_ids))


async def file(tx: Connection, settings: Settings, finding: Finding) -> Case | None:
    """Returns the case, new or known. None if the day's spot checks are used up."""
    case, message_ids, source = finding
    earlier = await cases.of_message(tx, case.server_id, message_ids[-1])
    if known := next((other for other in earlier if _is_known(case, other)), None):
        return known
    card_id = await _card_for(tx, settings, finding, earlier)
    if card_id is None:
        return None
    case = await cases.add(tx, case._replace(card_id=card_id), message_ids)
    acted = source == "flag" and await automatic.plan(tx, settings, case)
    await cards.note_case(tx, case, automatic=acted)
    return case


def _is_known(case: Case, other: Case) -> bool:
    """`other` is an earlier case of the same message. A thread shares its first message's id."""
    if case.traits & Trait.TITLE and not other.traits & Trait.TITLE:
        return other.key.startswith(case.key)  # Discord names a thread after its message
    if other.traits & Trait.TITLE and not case.traits & Trait.TITLE:
        return False
    return other.key == case.key or bool(case.traits & Trait.SPLIT)


async def _card_for(
    tx: Connection, settings: Settings, finding: Finding, earlier: Sequence[Case]
) -> int | None:
    case, _, source = finding
    if source == "flag":
        return await _card_for_flag(tx, case, earlier)
    if source != "report":
        taken = await cards.count_since(tx, case.server_id, source, case.created_at // DAY * DAY)
        if taken >= spot_checks.quota(source, settings.spot_checks):
            return None
    return await cards.add(tx, case.server_id, source, case.created_at)


async def _card_for_flag(tx: Connection, case: Case, earlier: Sequence[Case]) -> int:
    """A decided card takes no more cases: nobody would look at it again."""
    for other in (each for each in earlier if each.author_id == case.author_id):
        card = await cards.get(tx, case.server_id, other.card_id)
        if card and card.state == "open" and card.source in ("flag", "flood"):
            return card.id
    if repeated := await cards.repeated_by(tx, case, case.created_at - REPEAT_SECONDS):
        return repeated
    since = case.created_at - FLOOD_SECONDS
    flood = await cards.latest_flood(tx, case.server_id)
    flooding = (flood and await cards.grew_by(tx, flood.id, FLOOD_CARDS, since)) or (
        await cards.count_since(tx, case.server_id, "flag", since) >= FLOOD_CARDS
    )
    if flooding and flood and flood.state == "open" and flood.last_at >= since:
        return flood.id
    return await cards.add(tx, case.server_id, "flood" if flooding else "flag", case.created_at)
