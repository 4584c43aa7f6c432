"""Putting a flagged or reported message on a card, once only and together with its like."""

import json
from collections.abc import Collection
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.review import policy, sanctions
from bayeliff.scanning.conversations import BANTER_KIND, Answer
from bayeliff.scanning.rules import spot_check_quota
from bayeliff.settings import Settings
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import cards, cases, records, rulings
from bayeliff.store.cards import SAME_ACCOUNT, SAME_AUTHOR, SAME_CROWD, SAME_TEXT, Card
from bayeliff.store.cases import PATTERNS, Case, Line, Source, Trait
from bayeliff.store.connection import Connection
from bayeliff.store.records import Incident
from bayeliff.store.rulings import Ruling

REPEAT_SECONDS = 5 * 60
# For this long, a verdict on a crowd, a spree or a pattern holds for its later messages.
VERDICT_SECONDS = 3600
# Past this many cards in a minute, distress shares a card, and so do a webhook's names.
MOST_CARDS_A_MINUTE = 7

# The source of a card, where a case's reason gives it one other than "flag".
_SOURCES: dict[str, Source] = {"crowd": "crowd", "copy": "copies", "spree": "spree", "trap": "trap"}
_SOURCES |= {pattern: pattern for pattern in PATTERNS}
# Cards that take their authors' next messages, and cards that take others' copies.
_PERSONAL: tuple[Source, ...] = ("flag", "distress", "trap")
_SHARED: tuple[Source, ...] = (*_PERSONAL, "flood", "crowd", "copies")
_SAME_WAVE = f"{cards.NEWCOMERS} AND abs(joined_at - :joined_at) <= {policy.JOIN_GAP}"

MOST_REPORTS = 5
# From all members together, so that a raid cannot bury the review channel in reports.
MOST_REPORT_CARDS = 50
REPORT_SECONDS = 10 * 60

_REOPENABLE = ("dismissed", "banter")


class Edit(NamedTuple):
    message_id: int
    key: str


class Deletion(NamedTuple):
    message_ids: Collection[int]


Event = Case | Edit | Deletion | Answer | Incident


async def apply(tx: Connection, server: Server, event: Event) -> None:
    """Applying an event again changes nothing."""
    match event:
        case Case():
            await file(tx, server.settings, event)
        case Edit():
            await cases.mark_edited(tx, *event)
        case Deletion():
            await cases.mark_deleted(tx, event.message_ids)
        case Answer():
            for case in await cases.of_message(tx, server.id, event.message_id):
                await _note_answer(tx, case, event)
        case Incident():
            await records.save_incident(tx, server.id, event)


async def file(tx: Connection, settings: Settings, case: Case) -> Case | None:
    """Returns the case, new or known. None if it is not wanted, as when spot checks are used up."""
    if case.traits & Trait.NAME:
        earlier = await cases.of_name(tx, case)
    else:
        earlier = await cases.of_message(tx, case.server_id, case.message_ids[-1])
    if known := next((other for other in earlier if _is_known(case, other)), None):
        return await _join_group(tx, settings, known, case)
    if not await _is_wanted(tx, settings, case):
        return None
    card_id = case.card_id or await _choose_card(tx, case)
    case = await cases.add(tx, case._replace(card_id=card_id))
    if case.reason == "spree":  # its card may be decided already
        await rulings.settle(tx, [card_id])
        (case,) = await cases.with_ids(tx, [case.id])
    await cards.note_case(tx, case)
    await sanctions.plan(tx, settings, case)
    if case.shows_distress:
        await cards.touch_author(tx, case)
    return case


def _is_known(case: Case, other: Case) -> bool:
    """`other` is an earlier case of the same message. A thread shares its first message's id."""
    if case.traits & Trait.NAME != other.traits & Trait.NAME:
        return False
    if case.traits & Trait.TITLE and not other.traits & Trait.TITLE:
        return other.key.startswith(case.key)  # Discord names a thread after its message
    if other.traits & Trait.TITLE and not case.traits & Trait.TITLE:
        return False
    return other.key == case.key or bool(case.traits & Trait.SPLIT) or case.reason == "crowd"


async def _is_wanted(tx: Connection, settings: Settings, case: Case) -> bool:
    if case.source in ("near", "random"):
        midnight = case.created_at // DAY * DAY
        taken = await cards.count_since(tx, case.server_id, case.source, midnight)
        return taken < spot_check_quota(case.source, settings.spot_checks)
    only_as_one_of_many = case.crowd is not None and (case.reason == "crowd" or not case.kind)
    since = case.created_at - VERDICT_SECONDS
    return not (only_as_one_of_many and await cards.crowd_was_cleared(tx, case, since))


async def _choose_card(tx: Connection, case: Case) -> int:
    """An open card with cases like this one, or else a new card."""
    source = _source_of(case)
    if case.source != "flag":
        card_id = None
    elif source in PATTERNS:
        card_id = await _card_of_group(tx, case)
    else:
        card_id = (
            await _card_of_raid(tx, case)
            or await _card_of_group(tx, case)
            or await _card_of_repeat(tx, case, source)
        )
    return card_id or await cards.add(tx, case.server_id, source, case.created_at)


def _source_of(case: Case) -> Source:
    if case.source != "flag":
        return case.source
    return "distress" if case.kind == "distress" else _SOURCES.get(case.reason, "flag")


async def _card_of_raid(tx: Connection, case: Case) -> int | None:
    """Accounts that joined in one wave share a card, which takes in those they had before."""
    if case.kind == "distress" or not policy.may_be_raiding(case):
        return None
    since = case.created_at - policy.MESSAGE_GAP
    if card_id := await cards.latest_with(tx, _SAME_WAVE, case, ["flood"], since):
        return card_id
    if not (wave := await policy.wave_of(tx, [case])):
        return None
    theirs = [
        card
        for card in await cards.open_among(tx, {other.card_id for other in wave})
        if card.source in (*_SHARED, "spree") and card.kind != "distress"
    ]
    if not theirs:  # moderators have decided the raid's card, and it goes on
        return await cards.add(tx, case.server_id, "flood", case.created_at)
    raid = next((card for card in theirs if card.source == "flood"), theirs[-1])
    await cards.set_source(tx, raid.id, "flood")
    await cards.merge(tx, [card.id for card in theirs], raid.id)
    return raid.id


async def _card_of_group(tx: Connection, case: Case) -> int | None:
    """The card of the case's crowd, spree or pattern."""
    if case.crowd is None:
        return None
    if case.reason in PATTERNS:  # these can last for days
        return await cards.latest_with(tx, SAME_CROWD, case, PATTERNS, since=0)
    since = case.created_at - REPEAT_SECONDS
    card_id = await cards.latest_with(tx, SAME_CROWD, case, (*_SHARED, "spree"), since)
    if card_id or case.reason != "spree":
        return card_id
    # Only a spree's card takes cases once it is decided: they are more of the same.
    since = case.created_at - VERDICT_SECONDS
    return await cards.latest_with(tx, SAME_CROWD, case, ["spree"], since, "abusive")


async def _card_of_repeat(tx: Connection, case: Case, source: Source) -> int | None:
    """A card that has lately had the same text or the same author."""
    since = case.created_at - REPEAT_SECONDS
    shared: Collection[Source] = ("flood", "crowd") if source == "spree" else _SHARED
    if card_id := await cards.latest_with(tx, SAME_TEXT, case, shared, since):
        return card_id
    if source not in _PERSONAL:
        return None
    if card_id := await cards.latest_with(tx, SAME_AUTHOR, case, _PERSONAL, since):
        return card_id
    since = case.created_at - 60
    if await cards.count_since(tx, case.server_id, source, since) < MOST_CARDS_A_MINUTE:
        return None
    if source == "distress":
        latest = await cards.latest_distress(tx, case.server_id, since)
        return latest.id if latest else None
    return await cards.latest_with(tx, SAME_ACCOUNT, case, _PERSONAL, since)


async def _join_group(tx: Connection, settings: Settings, known: Case, case: Case) -> Case:
    """A message that has a case turns out to be part of a crowd, a spree or a pattern."""
    if case.crowd is None or known.crowd is not None or known.kind == "distress":
        return known
    # A flagged message that joins a crowd keeps the reason for which it was flagged.
    reason = case.reason if case.reason in (*PATTERNS, "spree") else known.reason
    known = known._replace(
        crowd=case.crowd,
        reason=reason,
        target_id=case.target_id,
        exchange=json.dumps(known.lines + case.lines),
        traits=known.traits | (case.traits & Trait.AFTER_OBJECTION),
    )
    own = await cards.get(tx, known.server_id, known.card_id)
    if own and own.state == "open" and own.source in _PERSONAL:
        await _move_to_group(tx, known, case.created_at)
    await cases.update(tx, known, "crowd", "reason", "target_id", "exchange", "traits")
    (known,) = await cases.with_ids(tx, [known.id])
    await cards.note_case(tx, known._replace(created_at=case.created_at))
    await sanctions.plan(tx, settings, known)
    return known


async def _move_to_group(tx: Connection, case: Case, now: float) -> None:
    """With its whole card, unless that would put other members into a pattern."""
    card_id, source = await _card_of_group(tx, case._replace(created_at=now)), _source_of(case)
    shared = (await cases.totals(tx, case.card_id)).accounts > 1
    if shared and source in PATTERNS:
        await cards.move(tx, case, card_id or await cards.add(tx, case.server_id, source, now))
    elif card_id:
        await cards.merge(tx, [case.card_id], card_id)
    elif not shared:
        await cards.set_source(tx, case.card_id, source)


async def _note_answer(tx: Connection, case: Case, answer: Answer) -> None:
    """The card shows it. Laughter at every case closes the card, and an objection reopens it."""
    line = Line(*answer.line)
    if line in case.lines or case.kind == "distress" or case.traits & Trait.NAME:
        return
    case = case._replace(
        exchange=json.dumps([*case.lines, line]),
        traits=case.traits | Trait.LAUGHED if answer.laughed else case.traits & ~Trait.LAUGHED,
    )
    await cases.update(tx, case, "exchange", "traits")
    card = await cards.get(tx, case.server_id, case.card_id)
    if answer.laughed and card and card.state == "open" and await _is_banter(tx, card):
        await rulings.add(tx, [Ruling(card.id, "banter", None, case.created_at)])
    elif card and card.state == "banter" and not answer.laughed and line.role == "request":
        await rulings.withdraw_last_turn(tx, card.id, None, case.created_at)


async def _is_banter(tx: Connection, card: Card) -> bool:
    if card.source not in ("flag", "pile-on") or card.automatic or await cases.reports(tx, card.id):
        return False
    found = await cases.all_of_card(tx, card.id)
    raid = card.source == "flag" and len({c.author_id for c in found}) >= policy.RAID_ACCOUNTS
    return not raid and all(map(_is_excused, found))


def _is_excused(case: Case) -> bool:
    """A pile-on's mild line needs no laugh of its own, but any other answer counts against it."""
    roles = {line.role for line in case.lines}
    if "request" in roles or case.traits & (Trait.AFTER_OBJECTION | Trait.DISTRESS):
        return False
    mild = case.reason == "pile-on" and case.kind is None
    if case.traits & Trait.LAUGHED:
        return mild or (case.kind == BANTER_KIND and case.reason in ("model", "label", "pile-on"))
    return mild and "answer" not in roles


class Reports:
    """A report teaches nothing. The limit is kept in memory, where erasure does not reset it."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._recent: list[tuple[tuple[int, int], float]] = []  # who reported, and when

    async def file(self, server: Server, reported: Case, reporter_id: int) -> Case | None:
        """None if moderators have settled that message. A dismissed one is reopened, once."""
        self._count(server.id, reporter_id)
        now = self._app.now()
        async with self._app.change(server) as tx:
            recent_cards = await cards.count_since(tx, server.id, "report", now - REPORT_SECONDS)
            if recent_cards >= MOST_REPORT_CARDS:
                raise BayeliffError("Too many reports have just come in; try again in a while.")
            # One member's reports of another share a card.
            shared = await cards.reported_by(tx, reporter_id, reported)
            card_id = shared.id if shared and reported.kind != "distress" else 0
            case = await file(tx, server.settings, reported._replace(card_id=card_id))
            if case and case.verdict in _REOPENABLE and not case.traits & Trait.REOPENED:
                # On another card, since nobody would notice an old one change.
                card_id = card_id or await cards.add(tx, server.id, "report", now)
                await cards.move(tx, case, card_id, Trait.REOPENED)
            elif case is None or case.verdict is not None:
                return None
            await cases.add_report(tx, case.id, reporter_id)
        return case

    async def explain(self, server: Server, case_id: int, reporter_id: int, reason: str) -> None:
        async with self._app.change(server) as tx:
            if not await cases.explain_report(tx, case_id, reporter_id, reason):
                raise BayeliffError("That report is no longer kept, so the reason was not added.")

    def _count(self, server_id: int, reporter_id: int) -> None:
        now, who = self._app.now(), (server_id, reporter_id)
        self._recent = [each for each in self._recent if each[1] > now - REPORT_SECONDS]
        recent = [time for reporter, time in self._recent if reporter == who]
        if len(recent) >= MOST_REPORTS:
            raise BayeliffError(
                f"You have sent {MOST_REPORTS} reports in a short time; "
                f"you can send another <t:{recent[0] + REPORT_SECONDS:.0f}:R>."
            )
        self._recent.append((who, now))
