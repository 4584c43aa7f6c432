"""Importing labelled rows, all or nothing."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from bayeliff.files import Row
from bayeliff.state.app import App
from bayeliff.store import labels, servers
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Label

BATCH_ROWS = 500

KeyOf = Callable[[str], str]
# For each key: a spelling that does not depend on row order, and the votes for abusive and fine.
Votes = dict[str, tuple[str, int, int]]


@dataclass(slots=True)
class ImportReport:
    """`rows`, `unlabelled` and `wordless` count rows; the rest count distinct texts."""

    rows: int = 0
    unlabelled: int = 0
    wordless: int = 0
    conflicts: int = 0  # settled by majority
    ties: int = 0
    added: int = 0
    changed: int = 0  # replaced the opposite verdict
    unchanged: int = 0
    import_id: int | None = None  # None after a dry run, or when nothing changed

    def lines(self) -> list[str]:
        details = {
            "new labels": self.added,
            "labels that replace the opposite verdict": self.changed,
            "texts that already had that label": self.unchanged,
            "texts labelled both ways, settled by majority": self.conflicts,
            "texts labelled both ways equally often, skipped": self.ties,
            "rows without words, skipped": self.wordless,
            "rows without a label, skipped": self.unlabelled,
        }
        return [f"Rows read: {self.rows:,}"] + [
            f"{what.capitalize()}: {count:,}" for what, count in details.items() if count
        ]


async def import_rows(
    app: App,
    server_id: int,
    rows: Iterable[Row],
    *,
    name: str,
    moderator_id: int | None = None,
    dry_run: bool = False,
) -> ImportReport:
    """Read `rows` in a worker thread, store them in one transaction, and retrain.

    Imported labels always teach. An unknown server is created, unless this is a dry run.
    """
    report = ImportReport()
    votes = await _read_votes(rows, app.key, report)
    wanted = await asyncio.to_thread(_by_majority, votes, moderator_id, report)
    if dry_run:
        if server := app.servers.get(server_id):
            await app.judge(server)
        await _drop_known(app.db.reader, server_id, wanted, report)
        return report
    server = app.servers.get(server_id) or await app.configure(server_id)
    await app.judge(server)
    async with app.db.write() as tx:
        await _drop_known(tx, server_id, wanted, report)
        if wanted:
            report.import_id = await _store(tx, server_id, wanted, name, app.now())
    del wanted  # a large import and its retrain need not be in memory together
    await app.learner.refresh(server)
    return report


async def _read_votes(rows: Iterable[Row], key_of: KeyOf, report: ImportReport) -> Votes:
    """In batches: a thread that keeps reading a file retakes the GIL before the loop can."""
    votes: Votes = {}
    remaining, before = iter(rows), -1
    while report.rows > before:
        before = report.rows
        await asyncio.to_thread(_vote, islice(remaining, BATCH_ROWS), key_of, votes, report)
    return votes


def _vote(rows: Iterable[Row], key_of: KeyOf, votes: Votes, report: ImportReport) -> None:
    for row in rows:
        report.rows += 1
        if row.label is None:
            report.unlabelled += 1
        elif key := key_of(row.text):
            text, abusive, fine = votes.get(key, (row.text, 0, 0))
            votes[key] = min(text, row.text), abusive + row.label, fine + (not row.label)
        else:
            report.wordless += 1


def _by_majority(votes: Votes, moderator: int | None, report: ImportReport) -> dict[str, Label]:
    wanted = {}
    for key, (text, abusive, fine) in votes.items():
        if abusive == fine:
            report.ties += 1
        else:
            report.conflicts += bool(abusive and fine)
            wanted[key] = Label(text, abusive > fine, moderator)
    votes.clear()  # the caller would otherwise hold them through the retrain
    return wanted


async def _drop_known(
    db: Connection, server_id: int, wanted: dict[str, Label], report: ImportReport
) -> None:
    standing = await labels.verdicts(db, server_id)
    teaching = await labels.verdicts(db, server_id, teaching=True)
    await asyncio.to_thread(_compare, wanted, standing, teaching, report)


def _compare(
    wanted: dict[str, Label],
    standing: Mapping[str, bool],
    teaching: Mapping[str, bool],
    report: ImportReport,
) -> None:
    for key, verdict in standing.items():
        if label := wanted.get(key):
            if label.abusive != verdict:
                report.changed += 1
            elif teaching.get(key) == verdict:
                report.unchanged += 1
                del wanted[key]
    report.added = len(wanted) - report.changed


async def _store(
    tx: Connection, server_id: int, wanted: Mapping[str, Label], name: str, now: float
) -> int:
    import_id = await labels.add_import(tx, server_id, name, now)
    await labels.add(tx, server_id, wanted.items(), teaches=True, now=now, import_id=import_id)
    await servers.revise(tx, server_id)
    return import_id
