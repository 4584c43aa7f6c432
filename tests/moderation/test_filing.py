"""Which cases share a card, and what happens to them while the database is unwritable."""

import asyncio
import sqlite3

import pytest

from bayeliff.moderation import intake
from bayeliff.moderation.filing import FLOOD_CARDS
from bayeliff.moderation.intake import Intake
from tests.support.desk import file, finding


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([("a fool", 1, 0), ("A FOOL!", 2, 299), ("a fool", 3, 598)], [1, 1, 1]),
        ([("a fool", 1, 0), ("a fool", 2, 301)], [1, 2]),
        ([("a fool", 1, 0), ("a clown", 1, 60), ("a toad", 2, 61)], [1, 1, 2]),
    ],
    ids=["one text", "too late", "one author"],
)
async def test_folding(app, server, messages, expected):
    filed = [
        await file(app, server, number, text, author_id=author, at=at)
        for number, (text, author, at) in enumerate(messages)
    ]
    assert [case.card_id for case in filed] == expected


async def test_servers_share_no_card(app, server):
    other = await app.configure(5, review_channel_id=6)
    assert (await file(app, server, 1)).card_id != (await file(app, other, 2, server_id=5)).card_id


async def test_a_flood_shares_one_card_for_as_long_as_it_lasts(app, server):
    times = [*range(0, 200, 2), 290]
    filed = [await file(app, server, at, f"fool {at}", author_id=at, at=at) for at in times]
    card_ids = [case.card_id for case in filed]
    assert set(card_ids[FLOOD_CARDS:-1]) == {FLOOD_CARDS + 1}
    assert card_ids[-1] == FLOOD_CARDS + 2


async def test_cases_wait_for_a_locked_database_within_a_bound(app, server, db_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_WAITING", 4 * intake.EVENT_OVERHEAD)
    async with app.db.write() as tx:
        await tx.all("PRAGMA busy_timeout = 0")
    clock, filed = [0.0], asyncio.Event()
    app.now = lambda: clock[0]
    queue = Intake(app, lambda _: filed.set())
    other_program = sqlite3.connect(db_path)
    other_program.execute("BEGIN IMMEDIATE")
    for number in range(5):
        queue.submit(server.id, finding(app, number))
    while not queue.worker.failures:
        await asyncio.sleep(0.001)
    assert "locked" in queue.worker.failures[server.id].reason
    other_program.close()
    clock[0] += 60
    queue.worker.retry()
    await filed.wait()
    await queue.close(5)
    assert await app.db.reader.value("SELECT count(*) FROM cases") == 3
    assert queue.lost[server.id] == 2
    assert not queue.worker.failures
