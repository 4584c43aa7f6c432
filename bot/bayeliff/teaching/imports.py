"""Importing labelled rows, all or nothing."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from bayeliff.files import Row
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import labels, standing
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Label
from bayeliff.teaching.everyday import is_everyday
from bayeliff.teaching.ledger import changing

ROWS_READ_AT_ONCE = 500
LABELS_STORED_AT_ONCE = 50_000


@dataclass(slots=True)
class ImportReport:
    """`rows`, `unlabelled`, `distress` and `wordless` count rows; the rest count distinct texts."""

    rows: int = 0
    unlabelled: int = 0
    distress: int = 0
    wordless: int = 0
    conflicts: int = 0  # settled by majority
    ties: int = 0
    added: int = 0
    changed: int = 0  # replaced the opposite verdict
    unchanged: int = 0
    everyday: int = 0
    import_id: int | None = None  # None after a dry run, or when nothing changed

    def lines(self) -> list[str]:
        details = {
            "New labels": self.added,
            "Labels that replace the opposite verdict": self.changed,
            "Abusive texts that are everyday talk, so they teach but are not flagged on sight "
            "(`/bayeliff teach` can do that)": self.everyday,
            "Texts that already had that label": self.unchanged,
            "Texts labelled both ways, settled by majority": self.conflicts,
            "Texts labelled both ways equally often, skipped": self.ties,
            "Rows of distress, which is never kept or taught, skipped": self.distress,
            "Rows without words, skipped": self.wordless,
            "Rows without a label, skipped": self.unlabelled,
        }
        return [f"Rows read: {self.rows:,}"] + [
            f"{what}: {count:,}" for what, count in details.items() if count
        ]


class _Votes:
    """A file's labels, one for each key, whatever the order of its rows.

    Most keys occur once, and cost one entry: a million of them must fit in memory.
    """

    def __init__(self, app: App, report: ImportReport) -> None:
        self._app, self._report = app, report
        self._texts: dict[bool, dict[str, str]] = {True: {}, False: {}}
        self._repeats: Counter[tuple[str, bool]] = Counter()
        self._kinds: dict[str, str] = {}

    def read(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._report.rows += 1
            if row.kind == "distress":
                self._report.distress += 1
            elif row.label is None:
                self._report.unlabelled += 1
            elif key := self._app.key(row.text):
                self._vote(key, row.text, row.label, row.kind)
            else:
                self._report.wordless += 1

    def _vote(self, key: str, text: str, abusive: bool, kind: str | None) -> None:
        texts = self._texts[abusive]
        if key in texts:
            self._repeats[key, abusive] += 1
            text = min(text, texts[key])
        texts[key] = key if text == key else text
        if abusive and kind:
            self._kinds[key] = min(kind, self._kinds.get(key, kind))

    def settle(self) -> None:
        """Leave each key with its majority's verdict."""
        for key in [key for key in self._texts[True] if key in self._texts[False]]:
            lead = self._repeats[key, True] - self._repeats[key, False]
            self._report.conflicts += lead != 0
            self._report.ties += lead == 0
            if lead <= 0:
                del self._texts[True][key]
            if lead >= 0:
                del self._texts[False][key]

    def take(self, moderator_id: int | None) -> dict[str, Label]:
        """The next batch, which is forgotten here."""
        return dict(islice(self._taken(moderator_id), LABELS_STORED_AT_ONCE))

    def _taken(self, moderator_id: int | None) -> Iterator[tuple[str, Label]]:
        for abusive, texts in self._texts.items():
            for key in list(islice(texts, LABELS_STORED_AT_ONCE)):
                label = Label(texts.pop(key), abusive, moderator_id)
                if abusive and key in self._kinds:
                    label = label._replace(kind=self._kinds[key])
                if abusive and is_everyday(self._app.starter, label.text, key):
                    label = label._replace(reach="counts")
                yield key, label


async def import_rows(
    app: App,
    server_id: int,
    rows: Iterable[Row],
    *,
    name: str,
    moderator_id: int | None = None,
    dry_run: bool = False,
) -> ImportReport:
    """Read `rows` in a worker thread, then store and count them in one transaction.

    Imported labels always teach. An unknown server is created, unless this is a dry run.
    """
    report = ImportReport()
    votes = await _read(app, rows, report)
    server = app.servers.get(server_id)
    if dry_run:
        if server:
            await app.learner.prepare(server)
        while batch := await asyncio.to_thread(votes.take, moderator_id):
            await _drop_known(app.db.reader, server_id, batch, report)
        return report
    server = server or await app.configure(server_id)
    async with app.change(server, judging=False) as tx:
        now = app.now()
        while batch := await asyncio.to_thread(votes.take, moderator_id):
            await _drop_known(tx, server_id, batch, report)
            if batch:
                report.import_id = report.import_id or await labels.add_import(
                    tx, server_id, name, now
                )
                await _store(tx, app, server, batch, report.import_id, now)
    return report


async def _read(app: App, rows: Iterable[Row], report: ImportReport) -> _Votes:
    """In batches: a thread that keeps reading a file retakes the GIL before the loop can."""
    votes, remaining, before = _Votes(app, report), iter(rows), -1
    while report.rows > before:
        before = report.rows
        await asyncio.to_thread(votes.read, islice(remaining, ROWS_READ_AT_ONCE))
    await asyncio.to_thread(votes.settle)
    return votes


async def _drop_known(
    db: Connection, server_id: int, batch: dict[str, Label], report: ImportReport
) -> None:
    changed = 0
    known = await standing.verdicts(db, server_id, list(batch))
    for key, (abusive, teaches, kind) in known.items():
        if batch[key].abusive != abusive:
            changed += 1
        elif teaches and batch[key].kind in (None, kind):
            report.unchanged += 1
            del batch[key]
    report.changed += changed
    report.added += len(batch) - changed
    report.everyday += sum(label.reach == "counts" for label in batch.values())


async def _store(
    tx: Connection, app: App, server: Server, batch: dict[str, Label], import_id: int, now: float
) -> None:
    async with changing(tx, app, server, batch):
        await labels.add(tx, server.id, batch.items(), teaches=True, now=now, import_id=import_id)
