import pytest

from bayeliff.errors import BayeliffError
from bayeliff.files import Row
from bayeliff.store.labels import standing_texts
from bayeliff.teaching import transfer
from bayeliff.teaching.insight import retrain
from bayeliff.teaching.transfer import import_rows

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


async def test_kinds_are_kept_and_distress_is_not(app):
    given = [
        ("you grobnik", True, "hate"),
        ("i cannot go on", True, "distress"),
        ("hi", False, "hate"),
    ]
    assert (await import_rows(app, 1, rows(given), name="a.csv")).distress == 1
    stored = [(text, kind) for text, _, _, kind in await standing_texts(app.db.reader, 1)]
    assert stored == [("you grobnik", "hate"), ("hi", None)]


async def test_an_import_that_replaces_labels_counts_as_a_recount_does(app, monkeypatch):
    monkeypatch.setattr(transfer, "LABELS_STORED_AT_ONCE", 2)
    for lead in (0, 1):
        given = [(f"a grobnik in room {n}", n % (2 + lead) == 0) for n in range(7 + lead)]
        report = await import_rows(app, 1, rows(given), name="a.csv")
    assert (report.added, report.changed, report.unchanged) == (1, 3, 4)
    imported = await app.db.reader.all("SELECT * FROM counts")
    await retrain(app, app.servers[1])
    assert await app.db.reader.all("SELECT * FROM counts") == imported


async def test_a_dry_run_and_a_failed_read_leave_nothing(app):
    def broken():
        yield from rows(ROWS)
        raise BayeliffError("row 9")

    assert (await import_rows(app, 1, rows(ROWS), name="a.csv", dry_run=True)).added == 2
    with pytest.raises(BayeliffError):
        await import_rows(app, 1, broken(), name="a.csv")
    assert not app.servers


async def test_an_import_gives_back_its_page_cache(app):
    async def cache_size():
        async with app.db.write() as tx:
            return await tx.value("PRAGMA cache_size")

    usual = await cache_size()
    await import_rows(app, 1, rows(ROWS), name="a.csv")
    assert await cache_size() == usual


@pytest.mark.parametrize("dry_run", [True, False])
async def test_every_row_is_counted_once(app, dry_run):
    await import_rows(app, 1, rows([("hello there", False), ("so long", True)]), name="a.csv")
    given = [*ROWS, *ROWS, ("so long", False), ("i cannot go on", True, "distress")]
    report = await import_rows(app, 1, rows(given), name="b.csv", dry_run=dry_run)
    total, *parts = (
        int(line.rpartition(" ")[2]) for line in report.lines() if not line.startswith("Among")
    )
    assert total == sum(parts) == len(given)
    assert (report.added, report.changed, report.unchanged, report.repeats) == (1, 1, 1, 9)


async def test_a_softened_model_lets_no_abuse_in_as_fine(app):
    insult = "you are a worthless idiot"
    await import_rows(app, 1, rows((f"{insult} {n}", False) for n in range(300)), name="a.csv")
    report = await import_rows(app, 1, rows([(insult, False)]), name="b.txt", presumed_fine=True)
    assert (report.added, report.flagged_rows) == (0, [1])
