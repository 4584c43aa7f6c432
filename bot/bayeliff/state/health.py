"""The health of an installation, as far as it can be told without Discord."""

import os
import shutil
import stat
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from bayeliff.config import Config
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import backup

LOW_DISK_BYTES = 100 * 2**20


class Remark(NamedTuple):
    status: Literal["ok", "warning", "problem"]
    text: str


async def examine_database(config: Config, servers: dict[int, Server]) -> AsyncIterator[Remark]:
    """Neither creates nor upgrades the database. Fills `servers` if they can be read."""
    path = config.db_path
    for remark in _examine_place(path):
        yield remark
    if path.is_dir():
        yield Remark("problem", f"{path} is a folder. Give the path of a database file.")
    elif not path.exists():
        yield Remark("warning", f"There is no database at {path} yet; `bayeliff run` makes it.")
    elif await backup.verify(path):
        yield Remark("warning", f"The next start will upgrade {path}. Back it up first.")
    else:
        app = await App.open(config)
        await app.close()
        servers.update(app.servers)
        yield Remark("ok", f"The database {path} is sound. Servers in it: {len(servers):,}.")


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
