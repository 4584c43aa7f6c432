import pytest

from bayeliff.errors import BayeliffError
from bayeliff.files import Row
from bayeliff.store.labels import standing_texts
from bayeliff.teaching.imports import import_rows

ROWS = [
    ("you grobnik", True),
    ("You Grobnik!", True),
    ("you grobnik", False),
    ("hello there", False),
    ("maybe", True),
    ("maybe", False),
    ("...", True),
    ("no label here", None),
]


def rows(pairs):
    return (Row(number, *pair) for number, pair in enumerate(pairs, 1))


async def test_conflicts_go_by_majority_and_everything_skipped_is_reported(app):
    report = await import_rows(app, 1, rows(ROWS), name="a.csv")
    assert (report.rows, report.added, report.conflicts) == (8, 2, 1)
    assert (report.ties, report.wordless, report.unlabelled) == (1, 1, 1)
    precedents = (await app.judge(app.servers[1])).precedents
    assert {k: p.abusive for k, p in precedents.items()} == {
        "you grobnik": True,
        "hello there": False,
    }


async def test_order_and_repeats_change_nothing(app):
    await import_rows(app, 1, rows(ROWS), name="a.csv")
    await import_rows(app, 2, rows(ROWS[::-1]), name="a.csv")
    again = await import_rows(app, 2, rows(ROWS), name="a.csv")
    assert (again.import_id, again.added, again.unchanged) == (None, 0, 2)
    first, second = [sorted(await standing_texts(app.db.reader, n)) for n in (1, 2)]
    assert first == second
    assert await app.learner.layer(app.servers[1]) == await app.learner.layer(app.servers[2])


async def test_a_dry_run_and_a_failed_read_leave_nothing(app):
    def broken():
        yield from rows(ROWS)
        raise BayeliffError("row 9")

    assert (await import_rows(app, 1, rows(ROWS), name="a.csv", dry_run=True)).added == 2
    with pytest.raises(BayeliffError):
        await import_rows(app, 1, broken(), name="a.csv")
    assert not app.servers
