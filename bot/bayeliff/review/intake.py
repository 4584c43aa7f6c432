"""The one queue between scanning and the database: files beside it, stored in order.

An event is written to a file first, so that neither a kill nor a locked database loses it.
"""

import asyncio
import glob
import json
import logging
import os
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from bayeliff.errors import BayeliffError
from bayeliff.review import filing
from bayeliff.review.filing import Event
from bayeliff.state.app import DAY, App, Server
from bayeliff.state.worker import Worker
from bayeliff.store import cases, records
from bayeliff.store.cases import Case
from bayeliff.store.connection import StoreError

log = logging.getLogger(__name__)

EVENTS_A_FILE = 500
# Committing this often gets cards out during a flood, and lets moderators' clicks in between.
TRANSACTION_SECONDS = 0.05
MOST_WITH_CASES = 50_000
MOST_UNWRITTEN = 20_000  # of one server's events, as on a full disk
# Seconds at shutdown. What is not stored by then waits on disk for the next start.
WRITE_TIMEOUT = 10.0
STORE_TIMEOUT = 5.0

_EVENT_TYPES = {each.__name__: each for each in get_args(Event)}


class File(NamedTuple):
    path: Path
    written_at: float
    server_id: int


class Intake:
    def __init__(self, app: App, on_filed: Callable[[int], None]) -> None:
        self.writing = Worker(self._write, app.now)
        self.storing = Worker(self._store, app.now)
        # Messages that have a case. Edits and deletions of all others never reach the disk.
        self.with_cases: OrderedDict[int, None] = OrderedDict()
        self.lost: Counter[int] = Counter()
        self._app = app
        self._on_filed = on_filed
        self._unwritten: dict[int, list[Event]] = {}
        self._stamp = 0
        app.store_waiting = self.flush

    @property
    def busy(self) -> bool:
        return self.writing.busy or self.storing.busy

    async def load(self) -> None:
        newest = await cases.newest_message_ids(self._app.db.reader, MOST_WITH_CASES)
        self.with_cases = OrderedDict.fromkeys(newest)
        for server_id, incident in await records.incidents(self._app.db.reader):
            if server := self._app.servers.get(server_id):
                server.scanner.conversations.restore(incident)
        for unfinished in await asyncio.to_thread(list, _files(self._app, "*.part")):
            await asyncio.to_thread(unfinished.path.unlink, missing_ok=True)
        await self.resume()

    async def resume(self) -> None:
        """Take up the files that an earlier run left, less those that have expired."""
        oldest = self._app.now() - self._app.config.retention_days * DAY
        for file in await asyncio.to_thread(list, _files(self._app)):
            if file.written_at < oldest:
                await asyncio.to_thread(file.path.unlink, missing_ok=True)
            elif file.path.suffix == ".json":
                self.storing.wake(file.server_id)

    def problems(self, server_id: int) -> list[str]:
        """What a server's moderators should be told."""
        failure = self.writing.failures.get(server_id) or self.storing.failures.get(server_id)
        delayed = "New cards are delayed until their cases can be stored."
        lost = "Some flagged messages could not be stored and have no card."
        problems = [f"{delayed} {failure.reason}"] if failure else []
        return [*problems, lost] if self.lost[server_id] else problems

    def watch(self, case: Case) -> None:
        self.with_cases.update(dict.fromkeys(case.message_ids))
        while len(self.with_cases) > MOST_WITH_CASES:
            self.with_cases.popitem(last=False)

    def submit(self, server_id: int, event: Event) -> None:
        unwritten = self._unwritten.setdefault(server_id, [])
        if len(unwritten) >= MOST_UNWRITTEN:
            if not self.lost[server_id]:
                log.warning("Server %s: too many cases wait to be stored; dropping.", server_id)
            self.lost[server_id] += 1
            return
        if isinstance(event, Case):
            self.watch(event)
        unwritten.append(event)
        self.writing.wake(server_id)

    async def flush(self, server_id: int) -> None:
        """Store all that waits for this server, or raise the reason why not."""
        await self.writing.finish(server_id)
        await self.storing.finish(server_id)

    async def close(self) -> None:
        """Stop storing. Later events are still written to files."""
        await self.writing.drain(WRITE_TIMEOUT)
        await self.storing.close(STORE_TIMEOUT)
        await self.writing.drain(WRITE_TIMEOUT)
        for server_id, events in self._unwritten.items():
            log.error("Server %s: %s events could not be written.", server_id, len(events))
            self.lost[server_id] += len(events)

    async def _write(self, server_id: int) -> None:
        unwritten = self._unwritten.get(server_id, [])

        def write_files(left: int) -> None:  # in one call, since each await is slow in a flood
            while events := unwritten[: min(left, EVENTS_A_FILE)]:
                _write_file(self._new_path(server_id), events)
                del unwritten[: len(events)]
                left -= len(events)

        try:
            await asyncio.to_thread(write_files, len(unwritten))
        except OSError as error:
            raise BayeliffError(f"The disk cannot be written: {error.strerror}.") from error
        finally:
            self.storing.wake(server_id)
        if not self._unwritten.get(server_id):
            self._unwritten.pop(server_id, None)

    def _new_path(self, server_id: int) -> Path:
        """Names sort in the order of writing, even if the clock is set back."""
        self._stamp = stamp = max(self._stamp + 1, int(self._app.now() * 1e9))
        return Path(f"{self._app.config.db_path}-waiting-{stamp:020}-{server_id}.json")

    async def _store(self, server_id: int) -> None:
        for file in await asyncio.to_thread(list, _files(self._app, f"{server_id}.json")):
            events = await self._read(file)
            while events and (server := self._app.servers.get(server_id)):
                del events[: await self._store_some(server, events)]
                self._on_filed(server_id)
            await asyncio.to_thread(file.path.unlink, missing_ok=True)

    async def _read(self, file: File) -> list[Event]:
        try:
            events = await asyncio.to_thread(_read_file, file.path)
        except FileNotFoundError:  # another process on this database has stored them
            return []
        except (ValueError, TypeError, KeyError):
            kept = await asyncio.to_thread(file.path.replace, file.path.with_suffix(".damaged"))
            log.error("The cases in %s cannot be read, and were not stored.", kept)
            self.lost[file.server_id] += 1
            return []
        for event in events:
            if isinstance(event, Case):
                self.watch(event)
        return events

    async def _store_some(self, server: Server, events: Sequence[Event]) -> int:
        """One transaction. Returns how many of the events it dealt with."""
        done, deadline = 0, time.monotonic() + TRANSACTION_SECONDS
        try:
            # Not `app.change`: storing must not wait for a model, or fail with one.
            async with self._app.db.write() as tx:
                while done < len(events) and (not done or time.monotonic() < deadline):
                    await filing.apply(tx, server, events[done])
                    done += 1
        except StoreError:
            raise
        except Exception:
            # One event that can never be stored must not hold up all that follow it.
            if done and len(events) > 1:
                return await self._store_some(server, events[: min(done, len(events) - 1)])
            log.exception("Server %s: an event could not be stored", server.id)
            self.lost[server.id] += 1
            return 1
        return done


def erase_damaged(app: App, server_id: int, member_id: int) -> None:
    """Delete the damaged files that name a member. It blocks."""
    for file in _files(app, f"{server_id}.damaged"):
        if str(member_id).encode() in file.path.read_bytes():
            file.path.unlink()


def _files(app: App, ending: str = "*") -> Iterator[File]:
    """The oldest first."""
    database = app.config.db_path
    for path in sorted(database.parent.glob(f"{glob.escape(database.name)}-waiting-*-{ending}")):
        *_, stamp, server_id = path.stem.split("-")
        if stamp.isdecimal() and server_id.isdecimal():
            yield File(path, int(stamp) / 1e9, int(server_id))


def _write_file(path: Path, events: Sequence[Event]) -> None:
    """It is whole or absent, and only its owner may read it. Fields are named, for upgrades."""
    draft = path.with_suffix(".part")
    try:
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            file.write(json.dumps([(type(event).__name__, event._asdict()) for event in events]))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read_file(path: Path) -> list[Event]:
    return [_decode(*item) for item in json.loads(path.read_bytes())]


def _decode(name: str, fields: dict[str, Any]) -> Event:
    if name == "Finding":  # as 0.2.0 wrote a case
        pieces = fields["message_ids"][1:]
        name, fields = "Case", fields["case"] | {"source": fields["source"], "pieces": pieces}
    kind = _EVENT_TYPES[name]
    event: Event = kind(**{field: fields[field] for field in kind._fields if field in fields})
    return event
