"""Importing a file, all or nothing, and exporting a server's labels or phrases."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from bayeliff.files.phrases import PhraseList, read_phrases
from bayeliff.files.reader import read_lessons
from bayeliff.files.rows import FileError, FileSource, ReadOptions, Row, quote
from bayeliff.files.writer import Table, label_table, phrase_table
from bayeliff.model import Classifier
from bayeliff.model.counts import Counts
from bayeliff.scanning.judge import Judge
from bayeliff.settings import THRESHOLDS, Settings
from bayeliff.state.app import App, Server
from bayeliff.store import labels
from bayeliff.store.labels import Label, Reach, Selection
from bayeliff.teaching.labels import is_everyday
from bayeliff.teaching.phrases import PhraseReport, import_phrases, listed
from bayeliff.text.shapes import hide_details

ROWS_READ_AT_ONCE = 500
LABELS_STORED_AT_ONCE = 5000
FLAGGED_ROWS_SHOWN = 10


@dataclass(slots=True)
class ImportReport:
    """Every row is counted once: from `added` to `unlabelled`, the counts add up to `rows`."""

    rows: int = 0
    added: int = 0
    changed: int = 0  # replaced the opposite verdict
    unchanged: int = 0
    repeats: int = 0  # of another row's text
    ties: int = 0
    flagged: int = 0
    distress: int = 0
    wordless: int = 0
    unlabelled: int = 0
    conflicts: int = 0  # texts that were settled by majority
    everyday: int = 0
    flagged_rows: list[int] = field(default_factory=list)
    flagged_examples: list[str] = field(default_factory=list)
    import_id: int | None = None  # None after a dry run, or when nothing changed

    def lines(self) -> list[str]:
        counts = {
            "New labels": self.added,
            "Labels that replace the opposite verdict": self.changed,
            "Texts that already had that label": self.unchanged,
            "Rows that repeat another's text": self.repeats,
            "Texts labelled both ways equally often, skipped": self.ties,
            "Rows that score as abuse or hold an always-flag phrase, skipped": self.flagged,
            "Rows of distress, which is never kept or taught, skipped": self.distress,
            "Rows without words, skipped": self.wordless,
            "Rows without a label, skipped": self.unlabelled,
            "Among those, texts labelled both ways, settled by majority": self.conflicts,
            "Among those, abusive texts that are everyday talk, so they teach but are not flagged "
            "on sight (`/bayeliff teach` can do that)": self.everyday,
        }
        lines = [f"Rows read: {self.rows:,}", *(f"{k}: {n:,}" for k, n in counts.items() if n)]
        if self.flagged:
            lines.append("If any of these is fine, import it from a file with a label column:")
            lines += self.flagged_examples
        if more := self.flagged - len(self.flagged_examples):
            lines.append(f"And {more:,} more.")
        return lines


class _Votes:
    """A file's labels, one for each key, whatever the order of its rows.

    A million of them must fit in memory, so most cost one entry of two byte strings.
    """

    def __init__(self, starter: Classifier, report: ImportReport, judges: list[Judge]) -> None:
        self._starter, self._report, self._judges = starter, report, judges
        self._labels: dict[bytes, bytes] = {}  # the verdict as one byte, and then the text
        # For a key that is repeated, each verdict's votes and its least such label.
        self._votes: dict[bytes, dict[int, tuple[int, bytes]]] = {}
        self._kinds: dict[bytes, str] = {}

    def read(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._report.rows += 1
            if row.kind == "distress":
                self._report.distress += 1
            elif row.label is None:
                self._report.unlabelled += 1
            elif self._judges and self._is_left_out(row):
                continue
            elif key := self._starter.key(text := hide_details(row.text)):
                self._vote(key.encode(), bytes([row.label]) + text.encode(), row.kind)
            else:
                self._report.wordless += 1

    def _is_left_out(self, row: Row) -> bool:
        """A Fine label would pass its text in every channel, so the strictest one decides."""
        report = self._report
        judgements = [judge.judge(row.text, THRESHOLDS["strict"]) for judge in self._judges]
        if not any(judgement.kind for judgement in judgements):
            return False
        if any(judgement.flagged for judgement in judgements):
            report.flagged += 1
            report.flagged_rows.append(row.number)
            if report.flagged <= FLAGGED_ROWS_SHOWN:
                report.flagged_examples.append(f"Row {row.number}: {quote(row.text)}")
        else:
            report.distress += 1
        return True

    def _vote(self, key: bytes, label: bytes, kind: str | None) -> None:
        if (first := self._labels.get(key)) is None:
            self._labels[key] = label
        else:
            self._report.repeats += 1
            votes = self._votes.setdefault(key, {first[0]: (1, first)})
            count, least = votes.get(label[0], (0, label))
            votes[label[0]] = count + 1, min(least, label)
        if label[0] and kind:
            self._kinds[key] = min(kind, self._kinds.get(key, kind))

    def settle(self) -> None:
        """Leave each key with its majority's verdict."""
        while self._votes:
            key, votes = self._votes.popitem()
            *minority, (count, self._labels[key]) = sorted(votes.values())
            if minority and minority[0][0] == count:
                self._report.ties += 1
                del self._labels[key]
            else:
                self._report.conflicts += len(minority)
        self._untaken = iter(list(self._labels))

    def take(self, moderator_id: int | None) -> dict[str, Label]:
        """The next batch, which is forgotten here."""
        batch: dict[str, Label] = {}
        for packed in islice(self._untaken, LABELS_STORED_AT_ONCE):
            label = self._labels.pop(packed)
            key, abusive, text = packed.decode(), bool(label[0]), label[1:].decode()
            kind = self._kinds.get(packed) if abusive else None
            everyday = abusive and is_everyday(self._starter, text, key)
            reach: Reach = "counts" if everyday else "text"
            batch[key] = Label(text, abusive, moderator_id, kind=kind, reach=reach)
        return batch


def read_file(
    file: FileSource, options: ReadOptions, what: str | None, remark: Callable[[str], None]
) -> PhraseList | Iterator[Row]:
    """Start reading a file of `what`, so that a wrong one is refused before anything is made."""
    if what == "phrases":
        return read_phrases(file, options)
    head, rows = [], read_lessons(file, options, what == "abusive" if what else None, remark)
    for row in rows:
        head.append(row)
        if row.label is not None:
            return chain(head, rows)
    raise FileError(f"{file.name} holds no labelled rows. Nothing was imported.")


async def import_file(
    app: App, server_id: int, content: PhraseList | Iterable[Row], what: str | None, **how: Any
) -> ImportReport | PhraseReport:
    """Store what `read_file` gave. `how` has the import's name, its moderator and `dry_run`."""
    if not isinstance(content, PhraseList):
        return await import_rows(app, server_id, content, presumed_fine=what == "fine", **how)
    if server_id not in app.servers and not how["dry_run"]:
        await app.configure(server_id)
    server = app.servers.get(server_id) or Server(server_id, Settings())
    return await import_phrases(app, server, content, **how)


async def import_rows(
    app: App,
    server_id: int,
    rows: Iterable[Row],
    *,
    name: str,
    moderator_id: int | None = None,
    dry_run: bool = False,
    presumed_fine: bool = False,
) -> ImportReport:
    """Read `rows` in a worker thread, then store and count them in one transaction.

    Imported labels always teach. An unknown server is created, unless this is a dry run.
    If the rows are only `presumed_fine`, as a chat history is, any that would make a card is
    left out.
    """
    report, server, judges = ImportReport(), app.servers.get(server_id), []
    starter = app.starter.with_cache()
    if presumed_fine:
        # The starter too, or each such import would soften the model and let more of the next in.
        judges = [Judge(starter), *([await app.judge(server)] if server else [])]
    votes = _Votes(starter, report, judges)
    await _read(rows, votes, report)
    server = app.servers.get(server_id)  # It may have been set up or erased meanwhile.
    if dry_run:
        if server:
            await app.learner.prepare(server)
        while batch := await asyncio.to_thread(votes.take, moderator_id):
            known = await labels.verdicts(app.db.reader, server_id, list(batch))
            _drop_known(batch, known, report)
        return report
    server = server or await app.configure(server_id)
    async with app.change(server, judging=False) as tx:
        now, change = app.now(), Counts(starter)
        # A file's keys are distinct, so only labels from before it can be replaced.
        any_earlier = await labels.entries(tx, server_id, Selection(), limit=1)
        while batch := await asyncio.to_thread(votes.take, moderator_id):
            known = await labels.verdicts(tx, server_id, list(batch)) if any_earlier else {}
            replaced = _drop_known(batch, known, report)
            if batch and not report.import_id:
                report.import_id = await labels.add_import(tx, server_id, name, now)
            await app.learner.count_labels(tx, server, replaced, change, -1)
            await labels.add(
                tx, server_id, batch.items(), teaches=True, now=now, import_id=report.import_id
            )
            taught = ((label.text, label.abusive, label.kind) for label in batch.values())
            await asyncio.to_thread(change.add, taught)
        if report.import_id:
            await app.learner.store(tx, server, None, change)
    return report


async def _read(rows: Iterable[Row], votes: _Votes, report: ImportReport) -> None:
    """In batches: a thread that keeps reading a file retakes the GIL before the loop can."""
    remaining, before = iter(rows), -1
    while report.rows > before:
        before = report.rows
        await asyncio.to_thread(votes.read, islice(remaining, ROWS_READ_AT_ONCE))
    await asyncio.to_thread(votes.settle)


def _drop_known(
    batch: dict[str, Label], known: dict[str, tuple[bool, bool, str | None]], report: ImportReport
) -> list[str]:
    """Leave out what is taught already. Returns the keys whose labels will be replaced."""
    changed = 0
    for key, (abusive, teaches, kind) in known.items():
        if batch[key].abusive != abusive:
            changed += 1
        elif teaches and batch[key].kind in (None, kind):
            report.unchanged += 1
            del batch[key]
    report.changed += changed
    report.added += len(batch) - changed
    report.everyday += sum(label.reach == "counts" for label in batch.values())
    return [key for key in known if key in batch]


async def export(
    app: App,
    server: Server,
    what: str,
    can_read: Callable[[int | None], Awaitable[bool]] | None = None,
) -> tuple[Table, list[str]]:
    """Its phrases or its standing labels, and a line for each sort that is left out."""
    if what == "phrases":
        return phrase_table(await listed(app, server)), []
    rows = await labels.standing_texts(app.db.reader, server.id)
    channels = await asyncio.to_thread(lambda: {row[2] for row in rows})
    hidden = {channel for channel in channels if can_read and not await can_read(channel)}
    shown = await asyncio.to_thread(lambda: [row for row in rows if row[2] not in hidden])
    narrow = await labels.count_narrow(app.db.reader, server.id)
    left_out = {
        "from channels that you cannot read": len(rows) - len(shown),
        "on files, or for one member or message": narrow,
    }
    notes = [f"Labels left out, {why}: {count:,}" for why, count in left_out.items() if count]
    return await asyncio.to_thread(label_table, shown), notes
