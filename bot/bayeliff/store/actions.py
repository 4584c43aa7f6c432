"""Deletions, timeouts and bans: those that were tried, and automatic ones that are still due."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from bayeliff.store import cases
from bayeliff.store.cases import IN_LIST, Case, listed
from bayeliff.store.connection import Connection

Deed = Literal["delete", "timeout", "lift", "ban"]

_RUNNING = "actions.kind = 'timeout' AND problem = '' AND until > :now"


class Action(NamedTuple):
    case: Case
    deed: Deed
    moderator_id: int | None = None  # None when the bot acts by itself
    until: float | None = None
    problem: str | None = None  # None until it is tried, then "" if it worked


class ActionCount(NamedTuple):
    """Like actions on one card."""

    deed: Deed
    automatic: bool
    moderator_id: int | None
    problem: str | None
    messages: int
    accounts: int
    until: float | None


async def save(tx: Connection, actions: Iterable[Action], now: float) -> None:
    """A failure never replaces an earlier success. A case erased meanwhile is skipped."""
    await tx.run_many(
        "INSERT INTO actions (case_id, kind, automatic, moderator_id, until, problem, created_at) "
        "SELECT id, ?2, ?3 IS NULL, ?3, ?4, ?5, ?6 FROM cases WHERE id = ?1 "
        "ON CONFLICT DO UPDATE SET moderator_id = ?3, until = ?4, problem = ?5, created_at = ?6 "
        "WHERE ?5 = '' OR problem IS NOT ''",
        [(action.case.id, *action[1:], now) for action in actions],
    )


async def end_timeouts(tx: Connection, server_id: int, member_id: int, at: float) -> list[int]:
    """A member has one timeout, so a new end is the end of them all. Returns their cases."""
    rows = await tx.all(
        f"UPDATE actions SET until = :now WHERE {_RUNNING} AND case_id IN "
        "(SELECT id FROM cases WHERE server_id = :server AND author_id = :member) "
        "RETURNING case_id",
        {"now": at, "server": server_id, "member": member_id},
    )
    return [case_id for (case_id,) in rows]


async def due(db: Connection, server_id: int, deed: Deed, limit: int) -> list[Action]:
    rows = await db.all(
        "SELECT case_id, until FROM actions CROSS JOIN cases ON id = case_id "
        "WHERE problem IS NULL AND actions.kind = ? AND server_id = ? ORDER BY case_id LIMIT ?",
        (deed, server_id, limit),
    )
    return await _with_cases(db, deed, dict(rows))


async def cancel(tx: Connection, actions: Sequence[Action]) -> None:
    sql = "DELETE FROM actions WHERE case_id = ? AND kind = ? AND problem IS NULL"
    await tx.run_many(sql, [(action.case.id, action.deed) for action in actions])


async def to_lift(db: Connection, server_id: int, now: float, limit: int) -> list[Action]:
    """Automatic timeouts that still run, although the message was found fine or a cry for help.

    Where a moderator has given one too, it takes a moderator's rights to lift.
    """
    rows = await db.all(
        f"""SELECT case_id, until FROM actions CROSS JOIN cases ON id = case_id
        WHERE automatic AND {_RUNNING} AND server_id = :server
            AND (verdict = 'fine' OR cases.kind = 'distress')
            AND NOT EXISTS (
                SELECT 1 FROM actions WHERE case_id = id AND automatic AND kind = 'lift')
            AND NOT EXISTS (
                SELECT 1 FROM cases AS theirs CROSS JOIN actions ON case_id = theirs.id
                WHERE theirs.server_id = :server AND theirs.author_id = cases.author_id
                    AND +theirs.card_id = cases.card_id AND NOT automatic AND {_RUNNING})
        LIMIT :limit""",
        {"now": now, "server": server_id, "limit": limit},
    )
    return await _with_cases(db, "lift", dict(rows))


async def running(
    db: Connection, card_id: int, now: float, *, manual_since: float | None = None
) -> list[Action]:
    """A lift for each member whose timeout from this card still runs.

    With `manual_since`, only for those whom a moderator has timed out since then.
    """
    rows = await db.all(
        "SELECT case_id, max(until) FROM cases JOIN actions ON case_id = id "
        f"WHERE card_id = :card AND {_RUNNING} GROUP BY author_id HAVING :since IS NULL "
        "OR max(NOT automatic AND coalesce(actions.created_at, 0) >= :since)",
        {"now": now, "card": card_id, "since": manual_since},
    )
    return await _with_cases(db, "lift", dict(rows))


async def _with_cases(db: Connection, deed: Deed, ends: dict[int, float | None]) -> list[Action]:
    return [Action(case, deed, until=ends[case.id]) for case in await cases.with_ids(db, ends)]


async def done(db: Connection, of: Sequence[Case], deed: Deed) -> set[int]:
    """Which of these cases have had that action."""
    rows = await db.all(
        f"SELECT case_id FROM actions WHERE case_id {IN_LIST} AND kind = ? AND problem = ''",
        (listed(case.id for case in of), deed),
    )
    return {case_id for (case_id,) in rows}


async def counts(db: Connection, card_id: int, author_id: int | None = None) -> list[ActionCount]:
    rows = await db.all(
        "SELECT actions.kind, automatic, moderator_id, problem, count(DISTINCT message_id), "
        "count(DISTINCT author_id), max(until) FROM cases JOIN actions ON case_id = id "
        "WHERE card_id = ? AND author_id = coalesce(?, author_id) "
        "GROUP BY 1, 2, 3, 4 ORDER BY problem != '', max(actions.created_at)",
        (card_id, author_id),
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
