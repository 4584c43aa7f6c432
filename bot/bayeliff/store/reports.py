"""Who reported a case, and why."""

from typing import NamedTuple

from bayeliff.store.connection import Connection


class Report(NamedTuple):
    reporter_id: int
    reason: str | None


async def add(tx: Connection, case_id: int, reporter_id: int) -> None:
    sql = "INSERT OR IGNORE INTO reports (case_id, reporter_id) VALUES (?, ?)"
    await tx.run(sql, (case_id, reporter_id))


async def explain(tx: Connection, case_id: int, reporter_id: int, reason: str) -> bool:
    """False if the report is gone."""
    sql = "UPDATE reports SET reason = ? WHERE case_id = ? AND reporter_id = ?"
    return bool(await tx.run(sql, (reason, case_id, reporter_id)))


async def of_card(db: Connection, card_id: int) -> list[Report]:
    """One for each member, those with a reason first."""
    rows = await db.all(
        "SELECT reporter_id, max(reports.reason) FROM cases JOIN reports ON case_id = id "
        "WHERE card_id = ? GROUP BY reporter_id ORDER BY max(reports.reason) IS NULL",
        (card_id,),
    )
    return [Report(*row) for row in rows]
