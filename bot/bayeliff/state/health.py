"""The health of an installation, as far as it can be told without Discord."""

import os
import shutil
import sqlite3
import stat
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from bayeliff.config import Config
from bayeliff.state.app import App, Server
from bayeliff.store import database
from bayeliff.store.connection import check_version

LOW_DISK_BYTES = 100 * 2**20
# SQLite's WAL-reset bug was fixed in the newest of these, and in the older two series.
WAL_FIXES = ((3, 51, 3), (3, 50, 7), (3, 44, 6))


class Remark(NamedTuple):
    status: Literal["ok", "warning", "problem"]
    text: str


async def examine_database(config: Config, servers: dict[int, Server]) -> AsyncIterator[Remark]:
    """Neither creates nor upgrades the database. Fills `servers` if they can be read."""
    check_version()
    if _has_wal_bug(sqlite3.sqlite_version_info):
        yield Remark(
            "warning",
            f"SQLite {sqlite3.sqlite_version} can, rarely, damage a database that two processes "
            "write to at once (its WAL-reset bug). One process is safe. To share the file between "
            "shards, or to import while the bot runs, use 3.51.3 or later, 3.50.7 or 3.44.6.",
        )
    path = config.db_path
    for remark in _examine_place(path):
        yield remark
    if path.is_dir():
        yield Remark("problem", f"{path} is a folder. Give the path of a database file.")
    elif not path.exists():
        yield Remark("warning", f"There is no database at {path} yet; `bayeliff run` makes it.")
    elif await database.verify(path):
        yield Remark("warning", f"The next start will upgrade {path}. Back it up first.")
    else:
        app = await App.open(config)
        await app.close()
        servers.update(app.servers)
        yield Remark("ok", f"The database {path} is sound. Servers in it: {len(servers):,}.")


def _has_wal_bug(version: tuple[int, int, int]) -> bool:
    fix = next((fix for fix in WAL_FIXES if fix[:2] == version[:2]), max(WAL_FIXES))
    return version < fix


def _examine_place(path: Path) -> Iterator[Remark]:
    folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
    for place in (folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            yield Remark("problem", f"{place} cannot be written. Check its permissions.")
    if (free := shutil.disk_usage(folder).free) < LOW_DISK_BYTES:
        yield Remark("warning", f"Only {free // 2**20} MiB are free in {folder}.")
    shared = stat.S_IRWXG | stat.S_IRWXO
    if os.name == "posix" and path.is_file() and path.stat().st_mode & shared:
        yield Remark("warning", f"Other users can read {path}. Run chmod 600 on it.")
