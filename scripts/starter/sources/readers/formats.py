"""The file formats that the sources come in."""

import csv
import io
from collections.abc import Iterator
from zipfile import ZipFile

Files = dict[str, bytes]


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def unzip(archive: bytes, member: str) -> bytes:
    with ZipFile(io.BytesIO(archive)) as opened:
        return opened.read(member)


def lines(*files: bytes) -> Iterator[str]:
    for data in files:
        # Not splitlines(), which also breaks at characters that occur inside messages.
        for line in decode(data).rstrip("\n").split("\n"):
            yield line.rstrip("\r")


def fields(*files: bytes) -> Iterator[list[str]]:
    """Tab-separated lines, in which quotation marks are plain text."""
    return (line.split("\t") for line in lines(*files))


def records(
    *files: bytes, delimiter: str = ",", columns: list[str] | None = None
) -> Iterator[dict[str, str]]:
    """The rows of CSV files, each of which names its columns unless `columns` does."""
    for data in files:
        yield from csv.DictReader(
            io.StringIO(decode(data), newline=""), columns, delimiter=delimiter
        )
