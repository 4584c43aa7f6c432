"""Who may be punished: the two signs, and the waves of accounts that are one of them.

What a message says is the first sign. The bot acts by itself, or ticks an account in a list, only
with a second sign, which is a fact about behaviour. Nothing here reads a message's words.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from math import inf
from operator import attrgetter
from typing import Literal, NamedTuple

from more_itertools import flatten, map_reduce, split_when

from bayeliff.scanning.post import time_of
from bayeliff.settings import Settings
from bayeliff.state.app import DAY
from bayeliff.store import cases, records
from bayeliff.store.cases import BORROWED, NO_MESSAGE, Case, Trait
from bayeliff.store.connection import Connection
from bayeliff.store.records import Facts
from bayeliff.text.links import addresses

FirstSign = Literal["score", "copy", "flagged", "link"]
SecondSign = Literal["spree", "trap", "wave", "objection", "raid text", "record"]
Protection = Literal["staff", "target", "distress", "quoted"]

# A wave is this many flagged accounts, with no longer gap between their joins or their messages.
WAVE_ACCOUNTS = 5
JOIN_GAP = 2 * 60
MESSAGE_GAP = 5 * 60
CREATION_GAP = 3 * DAY  # between accounts that were made for one raid
WAVE_CASES_READ = 100
# Abuse is this much likelier in a wave or a spree, so a lower score is as sure: 50% for 99%.
WAVE_ODDS = 99
# A text is a raid's if this many newcomers, or members of a crowd, sent it.
RAID_ACCOUNTS = 3

# The text was not sent as one message by its author, or its channel allows no automatic action.
_CARDS_ONLY = NO_MESSAGE | Trait.FILE_NAME | Trait.SPLIT | Trait.PROXIED | Trait.CARDS_ONLY


def protection(case: Case, facts: Facts) -> Protection | None:
    """Why the author is left alone, whatever the signs."""
    reasons: dict[Protection, object] = {
        "staff": case.traits & Trait.STAFF,
        "target": facts.targeted,
        "distress": facts.in_distress or case.shows_distress,
        "quoted": case.traits & BORROWED,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _second_sign(
    case: Case, facts: Facts, raiders: Collection[int], raid_texts: Collection[str] = ()
) -> SecondSign | None:
    """The first that holds. The record comes last, since an Undo can remove it."""
    signs: dict[SecondSign, object] = {
        "trap": case.traits & Trait.TRAP,
        "spree": case.reason == "spree",
        "wave": case.author_id in raiders,
        "objection": case.traits & Trait.AFTER_OBJECTION and not facts.target_flagged,
        "raid text": case.key in raid_texts,
        "record": facts.has_record,
    }
    return next((sign for sign, seen in signs.items() if seen), None)


def _is_enough(first: FirstSign | None, second: SecondSign | None) -> bool:
    return bool(first and second) or second == "trap"


def _link_sign(case: Case) -> FirstSign | None:
    """A stolen account's spree may have no words. Its link or file then stands for them."""
    carries_one = case.reason == "spree" and (case.attachments != "[]" or addresses(case.text))
    return "link" if carries_one else None


def automatic_signs(case: Case, facts: Facts, raiders: Collection[int], settings: Settings) -> str:
    """The signs on which the bot acts by itself, with a comma between. Empty if it may not."""
    left_to_moderators = case.traits & _CARDS_ONLY or case.reason == "grooming" or facts.unflagged
    if left_to_moderators or protection(case, facts) or facts.choice == 0:
        return ""
    second = _second_sign(case, facts, raiders)
    first = _sure_sign(case, settings, suspect=second in ("wave", "spree"))
    first = first or (_link_sign(case) if "scam" in settings.auto_kinds else None)
    return ",".join(filter(None, [first, second])) if _is_enough(first, second) else ""


def _sure_sign(case: Case, settings: Settings, *, suspect: bool) -> FirstSign | None:
    if not case.is_flagged or (case.kind or "insult") not in settings.auto_kinds:
        return None
    if case.reason in ("label", "copy") or case.traits & Trait.COPY:
        return "copy"
    if case.score > settings.auto_threshold:
        return "score"
    return "flagged" if suspect and case.score > wave_threshold(settings) else None


def wave_threshold(settings: Settings) -> float:
    """The admin's score as it applies in a wave or a spree: never below even odds."""
    odds = max(1.0, settings.auto_threshold / (1 - settings.auto_threshold) / WAVE_ODDS)
    return odds / (1 + odds)


def may_be_raiding(case: Case) -> bool:
    return case.by_newcomer and (case.is_flagged or case.reason in ("crowd", "spree", "trap"))


def waves(found: Iterable[Case]) -> Iterator[list[Case]]:
    """The cases of flagged accounts that joined together and then spoke together."""
    for burst in _runs(filter(may_be_raiding, found), attrgetter("created_at"), MESSAGE_GAP):
        yield from filter(_has_many_authors, _runs(burst, attrgetter("joined_at"), JOIN_GAP))


async def wave_of(db: Connection, found: Sequence[Case]) -> list[Case]:
    """The wave that these cases are part of, stored or not. It is empty if there is none."""
    if not (own := list(filter(may_be_raiding, found))):
        return []
    times, ids = [case.created_at for case in own], {case.id for case in own}
    around = await records.flagged_newcomers(
        db, own[0].server_id, min(times) - MESSAGE_GAP, max(times) + MESSAGE_GAP, WAVE_CASES_READ
    )
    nearby = [*own, *(case for case in around if case.id not in ids)]
    standing = [case for case in nearby if case.verdict in (None, "abusive")]
    return list(flatten(wave for wave in waves(standing) if any(c.id in ids for c in wave)))


def join_times(wave: Sequence[Case]) -> tuple[float, float]:
    """The time in which anyone who joined came with the wave."""
    times = [case.joined_at or 0 for case in wave]
    return min(times, default=inf) - JOIN_GAP, max(times, default=-inf) + JOIN_GAP


def raiders_in(wave: Sequence[Case]) -> set[int]:
    """Those for whom having joined with the wave is a sign.

    Someone may happen to join during a raid, and swear back. So it takes several who are alike:
    their accounts were made together, and their own words are as grave.
    """
    answering = _answering(wave)
    own = (case for case in wave if not (case.author_id in answering or case.traits & BORROWED))
    gravest = [max(theirs, key=_gravity) for theirs in _by_author(own).values()]
    as_grave = map_reduce(gravest, _gravity).values()
    alike = flatten(_runs(group, _account_made_at, CREATION_GAP) for group in as_grave)
    return {case.author_id for case in flatten(filter(_has_many_authors, alike))}


def _answering(wave: Sequence[Case]) -> set[int]:
    """Those in a wave who spoke only to the others, or whom it attacked."""
    authors = {case.author_id for case in wave}
    to_the_server = {c.author_id for c in wave if not ((to := c.addressed) and to <= authors)}
    attacked = flatten(case.addressed for case in wave if _gravity(case) == 2)
    return (authors - to_the_server).union(attacked)


def _gravity(case: Case) -> int:
    """0 for a crowd's mild text, 1 for an insult, and 2 for worse."""
    if not case.is_flagged:
        return 0
    return 1 if case.kind in (None, "insult") else 2


def _account_made_at(case: Case) -> float:
    return time_of(case.author_id)


def _runs(found: Iterable[Case], time: Callable[[Case], float], gap: float) -> Iterable[list[Case]]:
    return split_when(sorted(found, key=time), lambda last, case: time(case) - time(last) > gap)


def _by_author(found: Iterable[Case]) -> dict[int, list[Case]]:
    return map_reduce(found, attrgetter("author_id"))


def _has_many_authors(found: Iterable[Case]) -> bool:
    return len({case.author_id for case in found}) >= WAVE_ACCOUNTS


class Account(NamedTuple):
    """One row in the list before a mass action."""

    id: int
    cases: list[Case]  # the worst first, which the signs are for
    first: FirstSign | None
    second: SecondSign | None
    protection: Protection | None
    facts: Facts
    in_wave: bool
    answering: bool

    @property
    def locked(self) -> bool:
        """Whether not even a moderator can tick it."""
        return self.protection == "staff"

    @property
    def has_two_signs(self) -> bool:
        return _is_enough(self.first, self.second) and not self.protection

    @property
    def ticked(self) -> bool:
        choice = self.facts.choice
        return self.has_two_signs if choice is None else bool(choice) and not self.locked


async def accounts(db: Connection, found: Sequence[Case], wave: Sequence[Case]) -> list[Account]:
    """The authors of a card's cases, those with the least against them first."""
    by_author = list(_by_author(case for case in found if case.verdict != "fine").values())
    known = await records.facts(db, [theirs[-1] for theirs in by_author])
    raiders, answering, texts = raiders_in(wave), _answering(wave), _raid_texts(found)
    first_join, last_join = join_times(wave)

    def judged(case: Case, facts: Facts) -> Account:
        first: FirstSign | None = "flagged" if case.is_flagged else _link_sign(case)
        if case.reason == "crowd" and case.verdict == "abusive":
            first = "copy"
        second, spared = _second_sign(case, facts, raiders, texts), protection(case, facts)
        author, in_wave = case.author_id, first_join <= (case.joined_at or 0) <= last_join
        return Account(author, [case], first, second, spared, facts, in_wave, author in answering)

    def by_worst_case(theirs: list[Case], facts: Facts) -> Account:
        each = [judged(case, facts) for case in theirs]
        each.sort(key=lambda a: (a.locked, a.has_two_signs, bool(a.first)), reverse=True)
        return each[0]._replace(cases=[account.cases[0] for account in each])

    listed = await asyncio.to_thread(lambda: list(map(by_worst_case, by_author, known)))
    return sorted(listed, key=lambda a: (bool(a.protection), a.has_two_signs, bool(a.second)))


def _raid_texts(found: Sequence[Case]) -> set[str]:
    """The keys of the texts that a raid sent. Any number of regulars may swear alike."""
    sent = {
        (case.key, case.author_id, case.author_name)  # a webhook's names count as accounts
        for case in found
        if (case.by_newcomer or (case.crowd and not case.target_id)) and not case.traits & BORROWED
    }
    senders = Counter(key for key, _, _ in sent if key)
    return {key for key, count in senders.items() if count >= RAID_ACCOUNTS}


async def spare_bystanders(tx: Connection, card_id: int, shown: Sequence[Case]) -> list[Case]:
    """Note whom confirming a shared card does not count against.

    They are those whom its list leaves unticked. If it ticks nobody, the verdict is on all but
    those who are protected, or whom a moderator has unticked. Returns the shown texts that the
    others wrote, each as a case of theirs.
    """
    found = await cases.all_of_card(tx, card_id)
    if len(_by_author(found)) < 2:
        return list(shown)
    as_confirmed = [case._replace(verdict=case.verdict or "abusive") for case in found]
    listed = await accounts(tx, as_confirmed, await wave_of(tx, found))
    bystanders = {account.id for account in listed if not account.ticked}
    if len(bystanders) == len(listed):
        bystanders = {each.id for each in listed if each.protection or each.facts.choice == 0}
    await records.set_bystanders(tx, card_id, bystanders)
    by_text = {c.key: c for c in (*reversed(found), *shown) if c.author_id not in bystanders}
    return [by_text[case.key] for case in shown if case.key in by_text]
