"""What stands against one member, and whether a case may be acted on automatically."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from bayeliff.store import cases
from bayeliff.store.cases import BORROWED, DOUBTFUL, Case, Trait
from bayeliff.store.connection import Connection

# A verdict on a whole card says little about a quote or a stray flag that nobody was shown.
_CONFIRMED = f"""verdict = 'abusive' AND (
    NOT traits & {BORROWED:d} AND (SELECT source FROM cards WHERE id = card_id) != 'flood'
    OR author_id IN (SELECT labels.author_id FROM rulings JOIN labels ON labels.id = label_id
                     WHERE rulings.card_id = cases.card_id AND rulings.withdrawn_at IS NULL))"""
_ACTED_ON = "EXISTS (SELECT 1 FROM actions WHERE case_id = cases.id AND {})"
_UNCLEARED = f"verdict IS NULL AND kind IS NOT 'distress' AND {_ACTED_ON.format('automatic')}"
_PUNISHED = _ACTED_ON.format("problem = ''")
COUNTED = f"({_CONFIRMED} OR kind IS NOT 'distress' AND {_PUNISHED})"
_ON_RECORD = f"""SELECT min(id) FROM cases WHERE server_id = ? AND author_id = ?
    AND {COUNTED} GROUP BY card_id"""

_FLAGGED = """{0}.reason NOT IN ('crowd', 'copy')
    AND (SELECT source FROM cards WHERE id = {0}.card_id) IN ('flag', 'flood')"""
# Two lines of banter prove no more than one. But a stolen account posts one scam in every channel,
# and a webhook, which has one id for all the names that it posts under, is no member.
_SPREADING = f"""(cases.traits & {Trait.WEBHOOK:d}
    OR cases.kind = 'scam' AND earlier.key = cases.key
        AND earlier.channel_id != cases.channel_id)"""
_OFFENDED_BEFORE = f"""EXISTS (
    SELECT 1 FROM cases AS earlier
    WHERE earlier.server_id = cases.server_id AND earlier.author_id = cases.author_id
        AND earlier.id < cases.id AND earlier.message_id != cases.message_id
        AND (NOT cases.traits & {Trait.WEBHOOK:d} OR earlier.author_name = cases.author_name)
        AND NOT earlier.traits & {DOUBTFUL | Trait.PROXIED | Trait.NAME | Trait.FILE_NAME:d}
        AND (EXISTS (SELECT 1 FROM cases WHERE id = earlier.id AND {_CONFIRMED})
            OR earlier.verdict IS NULL AND {_SPREADING}
            AND earlier.created_at > cases.created_at - :lately
            AND {_FLAGGED.format("earlier")}))"""
_IN_REACH = f"""score > :score AND NOT traits & :spared AND {_FLAGGED.format("cases")}
    AND coalesce(kind, 'insult') IN (SELECT value FROM json_each(:kinds))
    AND (:languages = 'null'
        OR coalesce(language, 'en') IN (SELECT value FROM json_each(:languages)))
    AND (joined_at > created_at - :settled OR {_OFFENDED_BEFORE})"""


class Coverage(NamedTuple):
    """Which cases automatic actions hit. One from before there were kinds is an English insult."""

    score: float
    kinds: Collection[str]
    languages: Collection[str] | None  # None for all
    spared: int  # traits
    settled: float  # seconds after joining, from when it takes an earlier offence
    lately: float  # seconds for which an undecided flag shows that a scam is spreading

    def parameters(self) -> dict[str, Any]:
        languages = self.languages and list(self.languages)
        lists = {"kinds": json.dumps(list(self.kinds)), "languages": json.dumps(languages)}
        return self._asdict() | lists


async def in_reach(db: Connection, case: Case, reach: Coverage) -> bool:
    sql = f"SELECT {_IN_REACH} FROM cases WHERE id = :id"
    return bool(await db.value(sql, reach.parameters() | {"id": case.id}))


async def verdicts_in_reach(
    db: Connection, server_id: int, reach: Coverage
) -> dict[str, tuple[int, int]]:
    """For each verdict: how many cases had it, and how many of those the bot would have hit."""
    rows = await db.all(
        f"SELECT verdict, count(*), count(*) FILTER (WHERE {_IN_REACH}) FROM cases "
        "WHERE server_id = :server_id AND verdict IS NOT NULL GROUP BY verdict",
        reach.parameters() | {"server_id": server_id},
    )
    return {verdict: (decided, hit) for verdict, decided, hit in rows}


async def earlier_cards(db: Connection, case: Case) -> tuple[int, int]:
    """On how many other cards the author was confirmed; and that, or acted on and not cleared."""
    ((confirmed, counted),) = await db.all(
        f"SELECT count(DISTINCT card_id) FILTER (WHERE {_CONFIRMED}), "
        f"count(DISTINCT card_id) FILTER (WHERE {_CONFIRMED} OR {_UNCLEARED}) FROM cases "
        "WHERE server_id = ? AND author_id = ? AND card_id != ? AND created_at <= ?",
        (case.server_id, case.author_id, case.card_id, case.created_at),
    )
    return confirmed, counted


async def count(db: Connection, server_id: int, member_id: int) -> tuple[int, int]:
    """The cards on which the member was confirmed; and those, or acted on."""
    ((confirmed, listed),) = await db.all(
        f"SELECT count(DISTINCT card_id) FILTER (WHERE {_CONFIRMED}), "
        f"count(DISTINCT card_id) FILTER (WHERE {COUNTED}) FROM cases "
        "WHERE server_id = ? AND author_id = ?",
        (server_id, member_id),
    )
    return confirmed, listed


async def page(
    db: Connection, server_id: int, member_id: int, limit: int, offset: int
) -> list[Case]:
    """One case for each card on which the member was confirmed or acted on, newest first."""
    condition = f"id IN ({_ON_RECORD}) ORDER BY id DESC LIMIT ? OFFSET ?"
    return await cases.select(db, condition, (server_id, member_id, limit, offset))
