"""Numbered migrations. SQLite's `user_version` is the number of those applied."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from bayeliff.store.connection import Connection, StoreError

APPLICATION_ID = int.from_bytes(b"BYLF")
MIGRATIONS = [
    path.read_text(encoding="utf-8")
    for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))
]


async def pending(db: Connection, path: Path) -> list[str]:
    """The migrations that the file lacks. Refuses a newer file, or another program's."""
    ((owner, version, tables),) = await db.all(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    )
    if tables and owner != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database. Give Bayeliff its own file.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path} was written by a newer Bayeliff (schema {version}; this one knows "
            f"{len(MIGRATIONS)}). Upgrade Bayeliff. The file was not changed."
        )
    return MIGRATIONS[version:]


async def migrate(tx: Connection, path: Path) -> None:
    # Asked again inside the transaction: another process may just have migrated.
    for script in await pending(tx, path):
        for statement in _statements(script):
            await tx.run(statement)
    await tx.run(f"PRAGMA application_id = {APPLICATION_ID}")
    await tx.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    """One at a time, since `executescript` would commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
