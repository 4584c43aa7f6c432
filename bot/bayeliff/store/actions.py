"""Deletions, timeouts, lifts and bans: the queue of those that wait, and how the rest went."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from bayeliff.store import cases
from bayeliff.store.cases import Case
from bayeliff.store.connection import IN_LIST, Connection, listed
from bayeliff.store.records import BANNED, HAS_RECORD, IN_DISTRESS, TARGETED

ActionKind = Literal["delete", "timeout", "lift", "ban"]

_RUNNING = "actions.kind = 'timeout' AND problem = '' AND until > :now"
_WAITING = "actions.server_id = :server AND problem IS NULL"
_WITH_CASE = "actions CROSS JOIN cases AS this ON this.id = case_id"
# The grounds for an automatic action have gone, or its member has since become protected.
_OVERTURNED = f"""(this.verdict IS 'fine' OR this.ticked IS 0 OR {IN_DISTRESS} OR {TARGETED}
    OR signs LIKE '%record' AND NOT {HAS_RECORD})"""
# The end of the timeout that a lift is for.
_TO_LIFT = f"(SELECT max(until) FROM actions WHERE case_id = due.case_id AND {_RUNNING})"
# Whether a waiting action has lost its point. `:mode` is the setting for automatic actions.
_POINTLESS = f"""CASE WHEN due.kind = 'lift' THEN NOT replaces AND {_TO_LIFT} IS NULL
    WHEN NOT automatic THEN this.verdict IS 'fine' OR this.kind IS 'distress'
    ELSE {_OVERTURNED} OR coalesce(this.verdict, 'abusive') != 'abusive'
        OR :mode NOT IN ('timeout', due.kind)
        OR due.kind = 'timeout' AND (due.created_at + seconds <= :now OR {BANNED}) END"""


class Action(NamedTuple):
    case: Case  # blank but for its server and author, to lift a timeout that no card gave
    kind: ActionKind
    created_at: float
    moderator_id: int | None = None  # None for the bot, or a moderator who was erased
    automatic: bool = False
    seconds: int = 0  # a timeout's length
    signs: str = ""  # why the bot acted, with commas between
    mass: bool = False  # one of a list's
    replaces: bool = False  # whether it overrides any other timeout
    until: float | None = None  # the end of the timeout that it gave, or is to lift
    problem: str | None = None  # None while it waits, then "" if it worked
    retry_at: float | None = None
    action_id: int | None = None


class ActionCount(NamedTuple):
    """Like actions, counted together."""

    kind: ActionKind
    automatic: bool
    moderator_id: int | None
    problem: str | None
    messages: int
    accounts: int
    until: float | None
    signs: str


AUTOMATIC = "automatic"
DELETED = "kind = 'delete' AND problem = ''"

_COLUMNS = ", ".join(Action._fields[1:])


async def add(tx: Connection, actions: Sequence[Action]) -> None:
    """Queue actions, in place of like ones that failed or wait.

    A moderator's timeout also replaces a lift that waits, and the other way round.
    """
    await tx.run_many(
        """DELETE FROM actions WHERE server_id = :server_id AND member_id = :member_id AND (
            case_id IS :case_id AND kind = :kind AND automatic = :automatic AND problem IS NOT ''
            OR (kind, :kind) IN (VALUES ('lift', 'timeout'), ('timeout', 'lift'))
                AND NOT :automatic AND problem IS NULL)""",
        map(_row, actions),
    )
    await save(tx, actions)


async def save(tx: Connection, actions: Iterable[Action]) -> None:
    """One that was called off on its way to Discord comes back only if it worked."""
    await tx.run_many(
        f"""INSERT OR REPLACE INTO actions (server_id, member_id, case_id, {_COLUMNS})
        SELECT :server_id, :member_id, :case_id, :{", :".join(Action._fields[1:])}
        WHERE (:case_id IS NULL OR EXISTS (SELECT 1 FROM cases WHERE id = :case_id))
            AND (:action_id IS NULL OR :problem = ''
                OR EXISTS (SELECT 1 FROM actions WHERE action_id = :action_id))""",
        map(_row, actions),
    )


def _row(action: Action) -> dict[str, object]:
    case = action.case
    ids = {"server_id": case.server_id, "member_id": case.author_id, "case_id": case.id or None}
    return action._asdict() | ids


async def due(db: Connection, server_id: int, now: float, sizes: Mapping[str, int]) -> list[Action]:
    """The next batch of like actions.

    Lifts come first and the bot's own last. One click never waits behind a list's hundreds.
    Untried ones precede retries, or a batch that is slow to fail would be the only one ever tried.
    """
    columns = _COLUMNS.replace("until", f"iif(kind = 'lift', {_TO_LIFT}, NULL)")
    rows = await db.all(
        f"SELECT case_id, member_id, {columns} FROM actions AS due "
        "WHERE server_id = :server AND problem IS NULL AND coalesce(retry_at, 0) <= :now "
        "ORDER BY kind != 'lift', automatic, mass, kind != 'delete', kind, moderator_id, replaces, "
        "retry_at, action_id LIMIT :limit",
        {"server": server_id, "now": now, "limit": max(sizes.values())},
    )
    if not rows:
        return []
    rows = rows[: sizes[rows[0][2]]]
    found = {case.id: case for case in await cases.with_ids(db, {row[0] for row in rows})}
    queued = [
        Action(found.get(case_id) or blank_case(server_id, member_id), *fields)
        for case_id, member_id, *fields in rows
    ]
    return list(takewhile(lambda action: _batch_key(action) == _batch_key(queued[0]), queued))


def _batch_key(action: Action) -> tuple[object, ...]:
    return action.kind, action.moderator_id, action.automatic, action.mass, action.replaces


def blank_case(server_id: int, member_id: int) -> Case:
    return Case(server_id, 0, 0, member_id, "", 0.0, "")


async def any_untried(db: Connection, server_id: int, moderator_id: int, since: float) -> bool:
    sql = f"""SELECT 1 FROM actions INDEXED BY actions_due WHERE {_WAITING}
        AND moderator_id = :by AND created_at >= :since AND retry_at IS NULL LIMIT 1"""
    return bool(await db.value(sql, {"server": server_id, "by": moderator_id, "since": since}))


async def next_retry(db: Connection, server_id: int) -> float | None:
    sql = f"SELECT min(retry_at) FROM actions INDEXED BY actions_due WHERE {_WAITING}"
    at: float | None = await db.value(sql, {"server": server_id})
    return at


async def drop_pointless(tx: Connection, of: Sequence[Action], mode: str, now: float) -> int:
    """Delete those of the waiting actions that are no longer wanted. Returns how many."""
    return await tx.run(
        f"""DELETE FROM actions WHERE action_id IN (
            SELECT action_id FROM actions AS due LEFT JOIN cases AS this ON this.id = case_id
            WHERE action_id IN (SELECT value FROM json_each(:ids)) AND {_POINTLESS})""",
        {"ids": listed(action.action_id or 0 for action in of), "mode": mode, "now": now},
    )


async def cancel(tx: Connection, card_id: int, since: float) -> None:
    """Call off the card's punishments that were asked for since then, and still wait."""
    await tx.run(
        "DELETE FROM actions WHERE problem IS NULL AND kind != 'lift' AND created_at >= ? "
        "AND case_id IN (SELECT id FROM cases WHERE card_id = ?)",
        (since, card_id),
    )


async def end_timeouts(tx: Connection, case: Case, now: float, end: float) -> None:
    """A member has one timeout, so a new end is the end of them all."""
    await tx.run(
        "UPDATE actions SET until = :end WHERE server_id = :server AND member_id = :member "
        f"AND {_RUNNING}",
        {"now": now, "end": end, "server": case.server_id, "member": case.author_id},
    )


async def wrongly_timed_out(db: Connection, server_id: int, now: float) -> list[Case]:
    """Cases whose automatic timeout still runs, although its grounds have gone.

    Where a moderator has given one too, it takes a moderator's rights to lift.
    """
    return await cases.select(
        db,
        f"""id IN (SELECT case_id FROM {_WITH_CASE}
        WHERE actions.server_id = :server AND automatic AND {_RUNNING} AND {_OVERTURNED}
            AND NOT EXISTS (
                SELECT 1 FROM actions WHERE case_id = this.id AND automatic AND kind = 'lift')
            AND NOT EXISTS (SELECT 1 FROM actions WHERE server_id = :server
                AND member_id = this.author_id AND NOT automatic AND {_RUNNING}))""",
        {"now": now, "server": server_id},
    )


async def timed_out_by_card(
    db: Connection, card_id: int, now: float, manual_since: float | None = None
) -> list[Case]:
    """The card's cases whose timeout runs, or waits to be given.

    With `manual_since`, only where a moderator has asked for it since then.
    """
    return await cases.select(
        db,
        f"""id IN (SELECT case_id FROM {_WITH_CASE} WHERE card_id = :card
        AND ({_RUNNING} OR actions.kind = 'timeout' AND problem IS NULL)
        AND (:since IS NULL OR NOT automatic AND actions.created_at >= :since))""",
        {"now": now, "card": card_id, "since": manual_since},
    )


async def timeouts_of(db: Connection, server_id: int, member_id: int, now: float) -> list[Case]:
    """The cases of a member's timeouts that still run."""
    running = f"""SELECT case_id FROM actions
        WHERE server_id = :server AND member_id = :member AND {_RUNNING}"""
    values = {"now": now, "server": server_id, "member": member_id}
    return await cases.select(db, f"id IN ({running})", values)


async def without(db: Connection, of: Sequence[Case], condition: str) -> list[Case]:
    """Those cases that have no action which meets the condition."""
    sql = f"SELECT case_id FROM actions WHERE case_id {IN_LIST} AND {condition}"
    having = set(await db.column(sql, (listed(case.id for case in of),)))
    return [case for case in of if case.id not in having]


async def spree_deleted_by(db: Connection, case: Case) -> int | None:
    """The moderator who has confirmed this spree and had its earlier copies deleted."""
    moderator_id: int | None = await db.value(
        f"SELECT moderator_id FROM {_WITH_CASE} WHERE actions.server_id = ? AND member_id = ? "
        "AND actions.kind = 'delete' AND NOT automatic AND crowd = ? AND verdict = 'abusive' "
        "ORDER BY action_id DESC LIMIT 1",
        (case.server_id, case.author_id, case.crowd),
    )
    return moderator_id


async def counts(db: Connection, card_id: int, member_id: int | None = None) -> list[ActionCount]:
    """What was done from a card, to everyone or to one member."""
    condition = "card_id = ? AND member_id = coalesce(?, member_id)"
    return await _counts(db, condition, (card_id, member_id))


async def asked_by(
    db: Connection, server_id: int, moderator_id: int, since: float
) -> list[ActionCount]:
    condition = "+actions.server_id = ? AND moderator_id = ? AND actions.created_at >= ?"
    return await _counts(db, condition, (server_id, moderator_id, since))


async def _counts(db: Connection, condition: str, values: Sequence[object]) -> list[ActionCount]:
    """Failures come last."""
    rows = await db.all(
        "SELECT actions.kind, automatic, moderator_id, problem, count(DISTINCT message_id), "
        "count(DISTINCT member_id), max(until), group_concat(DISTINCT signs) "
        f"FROM actions LEFT JOIN cases ON id = case_id WHERE {condition} "
        "GROUP BY 1, 2, 3, 4 ORDER BY problem IS NOT '', problem IS NOT NULL, max(action_id)",
        values,
    )
    return [ActionCount(*row) for row in rows]


async def recent_automatic_states(
    db: Connection, server_id: int, since: float, limit: int
) -> list[str]:
    """What moderators last decided on the cards where the bot has acted since then."""
    return await db.column(
        "SELECT state FROM cards INDEXED BY cards_automatic WHERE automatic AND server_id = ?1 "
        "AND decided_at >= ?2 AND last_at >= ?2 AND state IN ('abusive', 'fine') "
        "ORDER BY decided_at DESC, id DESC LIMIT ?3",
        (server_id, since, limit),
    )
