"""Who may be punished: the two signs.

What a message says is the first sign. The bot acts by itself, or ticks an account in a list, only
with a second sign, which is a fact about behaviour. Nothing here reads a message's words.
"""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import inf
from operator import attrgetter
from typing import Literal, NamedTuple

from more_itertools import map_reduce, split_when

from bayeliff.settings import Settings
from bayeliff.state.app import DAY
from bayeliff.store import cases, records
from bayeliff.store.cases import BORROWED, NEWCOMER_SECONDS, NO_MESSAGE, Case, Trait
from bayeliff.store.connection import Connection
from bayeliff.store.records import Facts

Sign = Literal[
    "score", "copy", "flagged",  # first signs
    "spree", "trap", "wave", "objection", "raid text", "record",  # second signs
]  # fmt: skip
Protection = Literal["staff", "target", "distress", "quoted"]

# A wave is this many flagged accounts, with no longer gap between their joins or their messages.
WAVE_ACCOUNTS = 5
JOIN_GAP = 2 * 60
MESSAGE_GAP = 5 * 60
WAVE_CASES_READ = 100
YOUNG_ACCOUNT = 30 * DAY
# Abuse is this much likelier from a raider, so a lower score is as sure: 50% for 99%.
WAVE_ODDS = 99

# A text is the raid's if this many newcomers or members of a crowd sent it, or that many others.
RAID_ACCOUNTS = 3
MANY_ACCOUNTS = 10

DISCORD_EPOCH = 1_420_070_400

# The text was not sent as one message by its author, or its channel allows no automatic action.
_CARDS_ONLY = NO_MESSAGE | Trait.FILE_NAME | Trait.SPLIT | Trait.PROXIED | Trait.CARDS_ONLY
_MENTION = re.compile(r"<@!?(\d+)>")


class Wave(NamedTuple):
    cases: list[Case]
    raiders: set[int]  # those for whom having joined with it is a sign
    answering: set[int]  # those who spoke only to it, or whom it attacked

    @property
    def joins(self) -> tuple[float, float]:
        """The time in which anyone who joined came with the wave."""
        times = [case.joined_at or 0 for case in self.cases]
        return min(times, default=inf) - JOIN_GAP, max(times, default=-inf) + JOIN_GAP


class Account(NamedTuple):
    """One row in the list before a mass action."""

    cases: list[Case]
    first: Sign | None
    second: list[Sign]
    protection: Protection | None
    facts: Facts
    in_wave: bool
    answering: bool

    @property
    def id(self) -> int:
        return self.cases[0].author_id

    @property
    def locked(self) -> bool:
        """Whether not even a moderator can tick it."""
        return self.protection == "staff"

    @property
    def has_two_signs(self) -> bool:
        return _enough(self.first, self.second) and not self.protection

    @property
    def ticked(self) -> bool:
        choice = self.facts.choice
        return self.has_two_signs if choice is None else bool(choice) and not self.locked


def protection(case: Case, facts: Facts) -> Protection | None:
    """Why the author is left alone, whatever the signs."""
    reasons: dict[Protection, object] = {
        "staff": case.traits & Trait.STAFF,
        "target": facts.targeted,
        "distress": facts.in_distress or case.traits & Trait.DISTRESS or case.kind == "distress",
        "quoted": case.traits & BORROWED,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def second_signs(case: Case, facts: Facts, wave: Wave, *, raid_text: bool = False) -> list[Sign]:
    """The record comes last, since it alone can be taken back."""
    signs: dict[Sign, object] = {
        "spree": case.reason == "spree",
        "trap": case.reason == "trap",
        "wave": case.author_id in wave.raiders,
        "objection": case.traits & Trait.AFTER_OBJECTION,
        "raid text": raid_text,
        "record": facts.has_record,
    }
    return [sign for sign, seen in signs.items() if seen]


def _enough(first: Sign | None, second: Sequence[Sign]) -> bool:
    return bool(second) and (first is not None or second[0] in ("spree", "trap"))


def automatic_signs(case: Case, facts: Facts, wave: Wave, settings: Settings) -> list[Sign]:
    """The signs on which the bot acts by itself. Empty if a moderator must decide."""
    left_to_moderators = case.traits & _CARDS_ONLY or case.reason == "grooming" or facts.unflagged
    if left_to_moderators or protection(case, facts) or facts.choice == 0:
        return []
    second = second_signs(case, facts, wave)
    first = _sure_sign(case, settings, in_wave="wave" in second)
    return [sign for sign in (first, second[0]) if sign] if _enough(first, second) else []


def _sure_sign(case: Case, settings: Settings, *, in_wave: bool) -> Sign | None:
    if not _is_flagged(case) or (case.kind or "insult") not in settings.auto_kinds:
        return None
    if case.reason in ("label", "copy"):
        return "copy"
    if case.score > settings.auto_threshold:
        return "score"
    return "flagged" if in_wave and case.score > wave_threshold(settings) else None


def wave_threshold(settings: Settings) -> float:
    """The admin's score as it applies to a raider: never below even odds."""
    odds = max(1.0, settings.auto_threshold / (1 - settings.auto_threshold) / WAVE_ODDS)
    return odds / (1 + odds)


def _is_flagged(case: Case) -> bool:
    """Whether it is a case because of what it says, and not only of who else posted or joined."""
    return case.reason not in ("crowd", "wave", "grooming") and case.kind != "distress"


def _is_newcomer(case: Case) -> bool:
    return case.created_at - (case.joined_at or -NEWCOMER_SECONDS) < NEWCOMER_SECONDS


def _may_be_raiding(case: Case) -> bool:
    return _is_newcomer(case) and (_is_flagged(case) or case.reason == "crowd")


def made_at(snowflake: int) -> float:
    """An id begins with the milliseconds at which it was made."""
    return DISCORD_EPOCH + (snowflake >> 22) / 1000


def find_wave(found: Iterable[Case], wanted: Callable[[Case], bool] = bool) -> Wave:
    """Flagged accounts that joined together and then spoke together, with a `wanted` case."""
    wave = Wave([], set(), set())
    for burst in _runs(filter(_may_be_raiding, found), attrgetter("created_at"), MESSAGE_GAP):
        for group in _runs(burst, attrgetter("joined_at"), JOIN_GAP):
            if len(_by_author(group)) >= WAVE_ACCOUNTS and any(map(wanted, group)):
                _add_group(wave, group)
    return wave


def _runs(found: Iterable[Case], time: Callable[[Case], float], gap: float) -> Iterable[list[Case]]:
    return split_when(sorted(found, key=time), lambda last, case: time(case) - time(last) > gap)


def _add_group(wave: Wave, group: Sequence[Case]) -> None:
    """Someone may happen to join during a raid, and swear back.

    So it takes several who are alike, in the age of their accounts and in how grave their messages
    are. Not counted is whoever only quoted or addressed the others, or was attacked by them.
    """
    by_author = _by_author(group)
    answering = {
        author
        for author, theirs in by_author.items()
        if all((to := _addressed(case)) and to <= by_author.keys() for case in theirs)
    }
    answering.update(*(_addressed(case) for case in group if _gravity(case) == 2))
    likeness = {
        author: (theirs[0].created_at - made_at(author) < YOUNG_ACCOUNT, max(map(_gravity, theirs)))
        for author, theirs in by_author.items()
        if author not in answering and not all(case.traits & BORROWED for case in theirs)
    }
    answering.update(*(_addressed(case) for case in group if _gravity(case) == 2))
    alike = Counter(likeness.values())
    wave.raiders.update(author for author, sort in likeness.items() if alike[sort] >= WAVE_ACCOUNTS)
    wave.answering.update(answering)
    wave.cases.extend(group)


def _gravity(case: Case) -> int:
    """0 for a crowd's mild text, 1 for an insult, and 2 for worse."""
    return _is_flagged(case) * (1 if case.kind in (None, "insult") else 2)


def _addressed(case: Case) -> set[int]:
    ids = {case.reply_author_id or case.author_id, *map(int, _MENTION.findall(case.text))}
    return ids - {case.author_id}


def _by_author(found: Iterable[Case]) -> dict[int, list[Case]]:
    return map_reduce(found, attrgetter("author_id"))


async def wave_of(db: Connection, found: Sequence[Case]) -> Wave:
    """The wave that these cases are part of, stored or not. It is empty if there is none."""
    if not (own := [case for case in found if _may_be_raiding(case)]):
        return find_wave([])
    times, ids = [case.created_at for case in own], {case.id for case in own}
    around = await records.flagged_newcomers(
        db, own[0].server_id, min(times) - MESSAGE_GAP, max(times) + MESSAGE_GAP, WAVE_CASES_READ
    )
    nearby = [*own, *(case for case in around if case.id not in ids)]
    standing = [case for case in nearby if case.verdict in (None, "abusive")]
    return find_wave(standing, lambda case: case.id in ids)


async def accounts(
    db: Connection, found: Sequence[Case], wave: Wave, *, confirmed: bool = False
) -> list[Account]:
    """The authors of a card's cases, those with the least against them first.

    `confirmed` takes the card to be confirmed already.
    """
    by_author = list(_by_author(case for case in found if case.verdict != "fine").values())
    known = await records.facts(db, [theirs[-1] for theirs in by_author])
    texts, (first_join, last_join) = _raid_texts(found), wave.joins

    def judged(case: Case, facts: Facts) -> Account:
        first: Sign | None = "flagged" if _is_flagged(case) else None
        if case.reason == "crowd" and (confirmed or case.verdict == "abusive"):
            first = "copy"
        second = second_signs(case, facts, wave, raid_text=case.key in texts)
        in_wave = first_join <= (case.joined_at or 0) <= last_join
        answering = case.author_id in wave.answering
        return Account([case], first, second, protection(case, facts), facts, in_wave, answering)

    def by_worst_case(theirs: list[Case], facts: Facts) -> Account:
        each = [judged(case, facts) for case in theirs]
        each.sort(key=lambda a: (a.locked, a.has_two_signs, bool(a.first)), reverse=True)
        return each[0]._replace(cases=[account.cases[0] for account in each])

    listed = await asyncio.to_thread(lambda: list(map(by_worst_case, by_author, known)))
    return sorted(listed, key=lambda a: (bool(a.protection), a.has_two_signs, len(a.second)))


def _raid_texts(found: Sequence[Case]) -> set[str]:
    """The keys of the texts that a raid sent. A few members may well swear back alike."""
    senders: defaultdict[str, dict[object, bool]] = defaultdict(dict)
    for case in found:
        if case.key and not case.traits & BORROWED:
            suspect = _is_newcomer(case) or (case.crowd is not None and case.target_id is None)
            senders[case.key][case.author_id, case.author_name] = suspect
    return {
        key
        for key, sent in senders.items()
        if sum(sent.values()) >= RAID_ACCOUNTS or len(sent) >= MANY_ACCOUNTS
    }


async def spare_bystanders(tx: Connection, card_id: int, shown: Sequence[Case]) -> list[Case]:
    """Note whom confirming a shared card does not count against.

    They are those whom its list leaves unticked. If it ticks nobody, the verdict is on all but
    those who are protected, or whom a moderator has unticked. Returns the shown texts that the
    others wrote, each as a case of theirs.
    """
    found = await cases.all_of_card(tx, card_id)
    if len({case.author_id for case in found}) < 2:
        return list(shown)
    listed = await accounts(tx, found, await wave_of(tx, found), confirmed=True)
    left_out = [account for account in listed if not account.ticked]
    if len(left_out) == len(listed):
        left_out = [each for each in listed if each.protection or each.facts.choice == 0]
    bystanders = {account.id for account in left_out}
    await records.set_bystanders(tx, card_id, bystanders)
    by_text = {c.key: c for c in (*reversed(found), *shown) if c.author_id not in bystanders}
    return [by_text[case.key] for case in shown if case.key in by_text]
