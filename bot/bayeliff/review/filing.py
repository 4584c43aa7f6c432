"""Putting a case on a card: once only, and together with its repeats."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bayeliff.review import automatic
from bayeliff.review.caution import with_caution
from bayeliff.review.roster import NEWCOMER_SECONDS
from bayeliff.review.voice import with_voice
from bayeliff.scanning import spot_checks
from bayeliff.settings import Settings
from bayeliff.state.app import DAY
from bayeliff.store import cards, cases
from bayeliff.store.cards import SAME_AUTHOR, SAME_CROWD, SAME_TEXT
from bayeliff.store.cases import Case, Source, Trait
from bayeliff.store.connection import Connection

REPEAT_SECONDS = 5 * 60
# More unrelated cards than this in a minute are a flood, and all of it shares one card.
FLOOD_CARDS = 7
FLOOD_SECONDS = 60
# For this long, a crowd that moderators have let pass makes no new card.
CLEARED_CROWD_SECONDS = 3600

# Cases that were made for their likeness to others, not for their own score, and their cards.
_GATHERED: dict[str, Source] = {"crowd": "crowd", "copy": "copies"}
_FLAGGED: tuple[Source, ...] = ("flag", "flood", "distress")
_SHARED: tuple[Source, ...] = (*_FLAGGED, *_GATHERED.values())


class Edit(NamedTuple):
    message_id: int
    key: str


class Deletion(NamedTuple):
    message_ids: Collection[int]


Event = Case | Edit | Deletion


async def apply(tx: Connection, settings: Settings, event: Event) -> None:
    """Applying an event again changes nothing."""
    if isinstance(event, Case):
        await file(tx, settings, event)
    elif isinstance(event, Edit):
        await cards.touch(tx, await cases.mark_edited(tx, *event))
    else:
        await cards.touch(tx, await cases.mark_deleted(tx, event.message_ids))


async def file(tx: Connection, settings: Settings, case: Case) -> Case | None:
    """Returns the case, new or known. None if it is not wanted, as when spot checks are used up."""
    source = case.source
    if case.traits & Trait.NAME:
        earlier = await cases.of_name(tx, case)
    else:
        earlier = await cases.of_message(tx, case.server_id, case.message_ids[-1])
    if known := next((other for other in earlier if _is_known(case, other)), None):
        await _join_crowd(tx, known, case)
        return known
    cleared_since = case.created_at - CLEARED_CROWD_SECONDS
    if case.reason == "crowd" and await cards.crowd_was_cleared(tx, case, cleared_since):
        return None
    case = with_caution(with_voice(case))
    if source == "flag":
        card_id = await _card_for_flag(tx, case, earlier)
    elif source == "report" or await _wants_spot_check(tx, settings, case, source):
        card_id = await cards.add(tx, case.server_id, source, case.created_at)
    else:
        return None
    case = await cases.add(tx, case._replace(card_id=card_id))
    await cards.note_case(tx, case, automatic=await automatic.plan(tx, settings, case))
    return case


def _is_known(case: Case, other: Case) -> bool:
    """`other` is an earlier case of the same message. A thread shares its first message's id."""
    if (case.traits ^ other.traits) & Trait.NAME:
        return False
    if case.traits & Trait.TITLE and not other.traits & Trait.TITLE:
        return other.key.startswith(case.key)  # Discord names a thread after its message
    if other.traits & Trait.TITLE and not case.traits & Trait.TITLE:
        return False
    return other.key == case.key or bool(case.traits & Trait.SPLIT) or case.reason == "crowd"


async def _join_crowd(tx: Connection, known: Case, case: Case) -> None:
    """A message that has a card of its own turns out to be one of a crowd's."""
    if case.crowd is None or known.crowd is not None or known.kind == "distress":
        return
    crowds_card = await _open_card(tx, case._replace(kind=known.kind), [SAME_CROWD], _SHARED)
    await cards.join_crowd(tx, known.id, case.crowd)
    own = await cards.get(tx, known.server_id, known.card_id)
    if crowds_card and own and own.source == "flag":
        await cards.merge(tx, [own.id], crowds_card)


async def _wants_spot_check(tx: Connection, settings: Settings, case: Case, source: Source) -> bool:
    taken = await cards.count_since(tx, case.server_id, source, case.created_at // DAY * DAY)
    return taken < spot_checks.quota(source, settings.spot_checks)


async def _card_for_flag(tx: Connection, case: Case, earlier: Sequence[Case]) -> int:
    """A decided card takes no more cases: nobody would look at it again."""
    alike = [SAME_TEXT] if case.crowd is None else [SAME_CROWD, SAME_TEXT]
    if card_id := await _card_of_edit(tx, case, earlier) or await _open_card(
        tx, case, alike, _SHARED
    ):
        return card_id
    if case.reason in _GATHERED and case.kind != "distress":
        return await cards.add(tx, case.server_id, _GATHERED[case.reason], case.created_at)
    if card_id := await _open_card(tx, case, [SAME_AUTHOR], _FLAGGED):
        return card_id
    return await (_card_for_distress if case.kind == "distress" else _card_for_harm)(tx, case)


async def _card_of_edit(tx: Connection, case: Case, earlier: Sequence[Case]) -> int | None:
    for other in (each for each in earlier if each.author_id == case.author_id):
        card = await cards.get(tx, case.server_id, other.card_id)
        fits = card and (card.kind == "distress") == (case.kind == "distress")
        if card and fits and card.state == "open" and card.source in _FLAGGED:
            return card.id
    return None


async def _open_card(
    tx: Connection, case: Case, likenesses: Sequence[str], sources: Collection[Source]
) -> int | None:
    since = case.created_at - REPEAT_SECONDS
    for likeness in likenesses:
        if card_id := await cards.open_card_with(tx, likeness, case, sources, since):
            return card_id
    return None


async def _card_for_distress(tx: Connection, case: Case) -> int:
    """Never a raid's card. Only a flood of them shares one, or it would bury the channel."""
    since = case.created_at - FLOOD_SECONDS
    flooding = await cards.count_since(tx, case.server_id, "distress", since) >= FLOOD_CARDS
    latest = await cards.latest_distress(tx, case.server_id, since) if flooding else None
    return latest.id if latest else await cards.add(tx, case.server_id, "distress", case.created_at)


async def _card_for_harm(tx: Connection, case: Case) -> int:
    server_id, now = case.server_id, case.created_at
    since = now - FLOOD_SECONDS
    flood = await cards.latest_flood(tx, server_id)
    flooding = (flood and await cards.grew_by(tx, flood.id, FLOOD_CARDS, since)) or (
        await cards.count_since(tx, server_id, "flag", since) >= FLOOD_CARDS
    )
    if not flooding:
        return await cards.add(tx, server_id, "flag", now)
    if flood and flood.state == "open" and flood.last_at >= since:
        return flood.id
    card_id = await cards.add(tx, server_id, "flood", now)
    first = await cards.forerunners(tx, server_id, since, now - REPEAT_SECONDS, NEWCOMER_SECONDS)
    await cards.merge(tx, first, card_id)
    return card_id
