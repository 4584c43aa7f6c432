"""Deletions, timeouts and bans: those that were tried, and automatic ones that are still due."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from bayeliff.store import cases
from bayeliff.store.cases import IN_LIST, Case, listed
from bayeliff.store.connection import Connection

Deed = Literal["delete", "timeout", "lift", "ban"]


class Action(NamedTuple):
    case: Case
    kind: Deed
    moderator_id: int | None = None  # None when the bot acts by itself
    until: float | None = None
    problem: str | None = None  # None until it is tried, then "" if it worked


class ActionCount(NamedTuple):
    """Like actions on one card."""

    kind: Deed
    automatic: bool
    moderator_id: int | None
    problem: str | None
    messages: int
    accounts: int
    until: float | None


async def save(tx: Connection, actions: Iterable[Action]) -> None:
    """A failure never replaces an earlier success. A case erased meanwhile is skipped."""
    await tx.run_many(
        "INSERT INTO actions (case_id, kind, automatic, moderator_id, until, problem) "
        "SELECT id, ?2, ?3 IS NULL, ?3, ?4, ?5 FROM cases WHERE id = ?1 "
        "ON CONFLICT DO UPDATE SET moderator_id = ?3, until = ?4, problem = ?5 "
        "WHERE ?5 = '' OR problem IS NOT ''",
        [(action.case.id, *action[1:]) for action in actions],
    )


async def due(db: Connection, server_id: int, kind: Deed, limit: int) -> list[Action]:
    rows = await db.all(
        "SELECT case_id, until FROM actions CROSS JOIN cases ON id = case_id "
        "WHERE problem IS NULL AND actions.kind = ? AND server_id = ? ORDER BY case_id LIMIT ?",
        (kind, server_id, limit),
    )
    return await _with_cases(db, kind, dict(rows))


async def cancel(tx: Connection, actions: Sequence[Action]) -> None:
    sql = "DELETE FROM actions WHERE case_id = ? AND kind = ? AND problem IS NULL"
    await tx.run_many(sql, [(action.case.id, action.kind) for action in actions])


async def to_lift(db: Connection, server_id: int, now: float, limit: int) -> list[Action]:
    """Automatic timeouts that still run, although a moderator found the message fine."""
    rows = await db.all(
        "SELECT case_id, until FROM actions CROSS JOIN cases ON id = case_id "
        "WHERE automatic AND actions.kind = 'timeout' AND until > ? AND problem = '' "
        "AND server_id = ? "
        "AND verdict = 'fine' AND NOT EXISTS "
        "(SELECT 1 FROM actions WHERE case_id = id AND kind = 'lift') LIMIT ?",
        (now, server_id, limit),
    )
    return await _with_cases(db, "lift", dict(rows))


async def _with_cases(db: Connection, kind: Deed, ends: dict[int, float | None]) -> list[Action]:
    found = await cases.select(db, f"id {IN_LIST}", (listed(ends),)) if ends else []
    return [Action(case, kind, until=ends[case.id]) for case in found]


async def done(db: Connection, of: Sequence[Case], kind: Deed, until: float | None) -> set[int]:
    """Which of these cases have had that action, lasting at least until then."""
    rows = await db.all(
        f"SELECT case_id FROM actions WHERE case_id {IN_LIST} AND kind = ? AND problem = '' "
        "AND coalesce(until >= ?, 1)",
        (listed(case.id for case in of), kind, until),
    )
    return {case_id for (case_id,) in rows}


async def tallies(db: Connection, card_id: int) -> list[ActionCount]:
    rows = await db.all(
        "SELECT actions.kind, automatic, moderator_id, problem, count(DISTINCT message_id), "
        "count(DISTINCT author_id), max(until) FROM cases JOIN actions ON case_id = id "
        "WHERE card_id = ? GROUP BY 1, 2, 3, 4 ORDER BY problem != '', automatic DESC",
        (card_id,),
    )
    return [ActionCount(*row) for row in rows]


async def recent_automatic_states(
    db: Connection, server_id: int, since: float, limit: int
) -> list[str]:
    """What moderators last decided on the cards where the bot has acted since then."""
    rows = await db.all(
        "SELECT state FROM cards INDEXED BY cards_automatic WHERE automatic AND server_id = ?1 "
        "AND decided_at >= ?2 AND last_at >= ?2 AND state IN ('abusive', 'fine') "
        "ORDER BY decided_at DESC, id DESC LIMIT ?3",
        (server_id, since, limit),
    )
    return [state for (state,) in rows]


async def verdicts_above(
    db: Connection, server_id: int, score: float, spared: int
) -> dict[str, tuple[int, int]]:
    """For each verdict: how many cases had it, and how many of those the bot would have hit."""
    rows = await db.all(
        "SELECT verdict, count(*), sum(score > ? AND NOT traits & ?) FROM cases "
        "WHERE server_id = ? AND verdict IS NOT NULL GROUP BY verdict",
        (score, spared, server_id),
    )
    return {verdict: (decided, hit) for verdict, decided, hit in rows}
