"""Files beside the database, for events that it cannot take yet. These functions block."""

import glob
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bayeliff.review.filing import Deletion, Edit, Event
from bayeliff.store.cases import Case

_MARK = "-waiting-"
_UNFINISHED = ".part"


def write(database: Path, server_id: int, events: Sequence[Event]) -> Path:
    """A file is whole or absent, and only its owner may read it."""
    path = Path(f"{database}{_MARK}{time.time_ns():020}-{server_id}.json")
    draft = path.with_suffix(_UNFINISHED)
    try:
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            file.write(json.dumps([_encode(event) for event in events]))
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read(path: Path) -> list[Event]:
    try:
        return [_decode(*item) for item in json.loads(path.read_bytes())]
    except FileNotFoundError:  # another process on this database has stored them
        return []


def left_behind(database: Path) -> Iterator[tuple[int, Path]]:
    """Each file of an earlier run with its server, the oldest first."""
    for path in sorted(database.parent.glob(f"{glob.escape(database.name)}{_MARK}*-*.*")):
        server_id = path.stem.rpartition("-")[2]
        if path.suffix == _UNFINISHED:
            path.unlink(missing_ok=True)
        elif path.suffix == ".json" and server_id.isdecimal():
            yield int(server_id), path


def _encode(event: Event) -> tuple[str, dict[str, Any]]:
    """By name, so that the next version can read it after an upgrade."""
    return type(event).__name__, event._asdict()


def _decode(name: str, fields: dict[str, Any]) -> Event:
    if name == "Finding":  # as 0.2.0 wrote a case
        return Case(**fields["case"], source=fields["source"], pieces=fields["message_ids"][1:])
    if name == Case.__name__:
        return Case(**fields)
    return Edit(**fields) if name == Edit.__name__ else Deletion(**fields)
