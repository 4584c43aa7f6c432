"""A file, an upload or standard input as text, within the size limits."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from bayeliff.files.rows import (
    STANDARD_STREAM,
    FileError,
    FileSource,
    ReadOptions,
    RowError,
    Upload,
    check_empty,
    check_size,
    is_gzipped,
    name_of,
)

MAX_LINE = 2**20
BLOCK = 2**14
ENCODING_ADVICE = (
    "Save the file as UTF-8 (in Excel: CSV UTF-8), or give --encoding: "
    "utf-16 for Excel's Unicode Text, or a code page such as cp1252 for its plain CSV."
)


@contextmanager
def explained(source: FileSource) -> Iterator[None]:
    """Whatever goes wrong in reading becomes one sentence that names the file."""
    name = name_of(source)
    try:
        yield
    except RowError as error:
        place = f", row {error.number}" if error.number else ""
        raise FileError(f"{name}{place}: {error}") from error
    except (EOFError, zlib.error) as error:
        raise FileError(f"{name} is damaged or cut short. Copy it again.") from error
    except (OSError, LookupError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {name}: {cause}.") from error


@contextmanager
def open_bytes(source: FileSource, limit: int) -> Iterator[BinaryIO]:
    if source == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    with io.BytesIO(source.content) if isinstance(source, Upload) else source.open("rb") as packed:
        file = cast("BinaryIO", gzip.open(packed) if is_gzipped(source.name) else packed)  # noqa: SIM115
        if packed.seekable():
            _measure(file, limit)
        yield file


def _measure(file: BinaryIO, limit: int) -> None:
    """Unpacking is far quicker than reading rows, so too much is refused before the first."""
    file.seek(limit)
    check_size(limit + len(file.read(1)), limit)
    file.seek(0)


class Pieces:
    """Lines with their endings; one longer than MAX_LINE comes in several pieces."""

    def __init__(self, stream: io.TextIOWrapper, limit: int) -> None:
        # Switched off for a JSON document, whose many short lines mean nothing.
        self.by_line = True
        self._stream = stream
        self._limit = limit

    def __iter__(self) -> Iterator[str]:
        stream, number, size, empty = self._stream, 1, 0, 0
        try:
            while piece := stream.readline(MAX_LINE) if self.by_line else stream.read(BLOCK):
                if not size and "\0" in piece:
                    raise RowError(number, f"this is not plain text. {ENCODING_ADVICE}")
                if (size := size + len(piece)) > self._limit:  # a pipe cannot be measured first
                    check_size(size, self._limit)
                if piece.isspace():
                    check_empty(empty := empty + 1, number)
                number += len(piece) < MAX_LINE if self.by_line else piece.count("\n")
                yield piece
        except UnicodeDecodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            number += error.object.count(b"\n", 0, error.start)
            cause = f"this is not {error.encoding} text"
            raise RowError(number, f"{cause}. {ENCODING_ADVICE}") from error


@contextmanager
def open_pieces(source: FileSource, options: ReadOptions) -> Iterator[Pieces]:
    with open_bytes(source, options.max_bytes) as file:
        stream = io.TextIOWrapper(file, options.encoding, newline="")
        try:
            yield Pieces(stream, options.max_bytes)
        finally:
            stream.detach()  # Standard input is not ours to close.


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    for number, piece in enumerate(pieces, 1):
        if len(piece) == MAX_LINE:
            raise RowError(number, f"a line must be under {MAX_LINE:,} characters. Shorten it.")
        yield piece
