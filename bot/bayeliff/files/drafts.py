"""Writing a file so that it appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayeliff.files.rows import FileError

SQLITE_HEADER = b"SQLite format 3\0"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an owner-only draft that takes the place of `path` once it is whole and on disk."""
    try:
        _refuse_precious(path)
        yield from _drafted(Path(os.path.realpath(path)))
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from error


def _refuse_precious(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise FileError(f"{path} is not an ordinary file. Choose another name.")
    with path.open("rb") as file:
        if file.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise FileError(f"{path} is a database, and is never overwritten. Choose another name.")


def _drafted(target: Path) -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".bayeliff-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as handle:
            yield draft
            os.fsync(handle)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
