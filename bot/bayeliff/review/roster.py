"""Whom an action on a shared card would hit, and why. A score alone never picks anyone."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from bayeliff.state.app import DAY, App
from bayeliff.store import actions, cases
from bayeliff.store.actions import Deed
from bayeliff.store.cases import BORROWED, DOUBTFUL, NO_MESSAGE, Case, Trait

NEWCOMER_SECONDS = DAY
NEW_ACCOUNT_SECONDS = 7 * DAY
RAID_ACCOUNTS = 3
# A few members may well answer a raid alike: in a short text, or one that no newcomer sent.
SHORT_TEXT_WORDS = 3
CHORUS_ACCOUNTS = 10
# Where this share of the suspects has a script or has only just come in, they are the raid.
RAID_SHARE = 0.75
RUSH_SECONDS = 3600

DISCORD_EPOCH = 1_420_070_400

Sign = Literal["same text", "just joined", "new account"]
Doubt = Literal["staff", "passed on", "retold", "about self", "answering"]

_MENTION = re.compile(r"<@!?(\d+)>")
_RAIDERS = re.compile(r"\braiders?\b", re.IGNORECASE)


class Suspect(NamedTuple):
    """One account on a card."""

    cases: list[Case]
    signs: list[Sign]
    doubt: Doubt | None

    @property
    def id(self) -> int:
        return self.cases[0].author_id

    @property
    def preselected(self) -> bool:
        return bool(self.signs) and self.doubt is None


def made_at(snowflake: int) -> float:
    """An id begins with the milliseconds at which it was made."""
    return DISCORD_EPOCH + (snowflake >> 22) / 1000


async def pending(app: App, card_id: int, up_to_id: int, deed: Deed) -> list[Suspect]:
    """The card's accounts, with the cases that the deed can still be done to."""
    found = await cases.all_of_card(app.db.reader, card_id, up_to_id)
    done = set() if deed == "timeout" else await actions.done(app.db.reader, found, deed)
    return await asyncio.to_thread(_pending, found, deed, done)


def _pending(found: Sequence[Case], deed: Deed, done: set[int]) -> list[Suspect]:
    left = []
    for suspect in suspects(found):
        if deed == "ban" and any(case.id in done for case in suspect.cases):
            continue
        if theirs := [c for c in suspect.cases if c.id not in done and _applies(deed, c)]:
            left.append(suspect._replace(cases=theirs))
    return left


def _applies(deed: Deed, case: Case) -> bool:
    if case.verdict == "fine" or case.kind == "distress":
        return False
    if deed == "delete":
        return not case.traits & NO_MESSAGE and (
            not case.deleted or bool(case.traits & Trait.SPLIT)
        )
    return not case.traits & Trait.WEBHOOK


def suspects(found: Sequence[Case]) -> list[Suspect]:
    """Those to be hit come first, and among them those with the least against them."""
    by_author: defaultdict[int, list[Case]] = defaultdict(list)
    for case in found:
        by_author[case.author_id].append(case)
    shared = _shared(found)
    listed = [_suspect(theirs, shared) for theirs in by_author.values()]
    raid = _raid([suspect for suspect in listed if suspect.preselected])
    listed = [s._replace(doubt="answering") if _answers(s, raid) else s for s in listed]
    return sorted(listed, key=lambda suspect: (not suspect.preselected, len(suspect.signs)))


def _raid(signed: Sequence[Suspect]) -> set[int]:
    """The accounts that plainly came to raid. None where too few stand out from the rest."""
    plain = {each.id for each in signed if "same text" in each.signs or _rushed_in(each.cases[0])}
    return plain if len(plain) >= max(RAID_ACCOUNTS, RAID_SHARE * len(signed)) else set()


def _rushed_in(case: Case) -> bool:
    return case.created_at - (case.joined_at or 0) < RUSH_SECONDS


def _answers(suspect: Suspect, raid: set[int]) -> bool:
    """Whether a new member only swore in their own words: at a raid, or from before it came."""
    if not (raid and suspect.preselected) or "same text" in suspect.signs:
        return False
    if any(case.kind != "insult" or case.reason != "model" for case in suspect.cases):
        return False
    return suspect.id not in raid or all(_is_aimed_at(raid, case) for case in suspect.cases)


def _is_aimed_at(raid: set[int], case: Case) -> bool:
    addressed = {case.reply_author_id, *map(int, _MENTION.findall(case.text))}
    addressed -= {None, case.author_id}
    return bool(addressed or _RAIDERS.search(case.text)) and addressed <= raid


def _shared(found: Sequence[Case]) -> set[int]:
    """The cases whose whole text enough accounts sent: a link alone is in warnings of it too.

    Quoting a raid is not taking part, and a mild crowd is no raid until a moderator says so.
    """
    groups: defaultdict[str, list[Case]] = defaultdict(list)
    for case in found:
        if case.reason != "crowd" or case.verdict == "abusive" or _is_newcomer(case):
            groups[case.key].append(case)
    invaded = _accounts(filter(_is_newcomer, found)) >= RAID_ACCOUNTS
    shared: set[int] = set()
    for group in groups.values():
        senders = [case for case in group if not case.traits & BORROWED] or group
        short = group[0].crowd is None and len(group[0].key.split()) <= SHORT_TEXT_WORDS
        warning = all(case.crowd is not None and case.traits & DOUBTFUL for case in senders)
        answering = (invaded or warning) and not any(map(_is_newcomer, senders))
        if _accounts(senders) >= (CHORUS_ACCOUNTS if short or answering else RAID_ACCOUNTS):
            shared.update(case.id for case in senders)
    return shared


def _accounts(found: Iterable[Case]) -> int:
    return len({(case.author_id, case.author_name) for case in found})


def _is_newcomer(case: Case) -> bool:
    return case.created_at - (case.joined_at or 0) < NEWCOMER_SECONDS


def _suspect(theirs: list[Case], shared: set[int]) -> Suspect:
    # Words that many accounts sent are a raid's script, whatever voice they are written in.
    script = {case.key for case in theirs if case.id in shared}
    own = [case for case in theirs if case.key in script or not case.traits & DOUBTFUL]
    first = (own or theirs)[0]
    joined = first.created_at - (first.joined_at or 0)
    made = first.created_at - made_at(first.author_id)
    member = not first.traits & Trait.WEBHOOK
    signs: dict[Sign, object] = {
        "same text": script,
        "just joined": _is_newcomer(first),
        "new account": member and max(made, joined if first.joined_at else 0) < NEW_ACCOUNT_SECONDS,
    }
    doubts: dict[Doubt, object] = {
        "staff": any(case.traits & Trait.STAFF for case in theirs),
        "passed on": not own and first.traits & BORROWED,
        "retold": not own and first.traits & Trait.RETOLD,
        "about self": not own,
    }
    return Suspect(
        [first, *(case for case in theirs if case is not first)],
        [sign for sign, present in signs.items() if present],
        next((doubt for doubt, present in doubts.items() if present), None),
    )
