"""A file or standard input as lines of text, within the size limits."""

import gzip
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bayeliff.files.rows import STANDARD_STREAM, FileError, ReadOptions, RowError, is_gzipped

MAX_LINE = 2**20
ENCODING_ADVICE = (
    "Save the file as UTF-8 (in Excel: CSV UTF-8), or give --encoding: "
    "utf-16 for Excel's Unicode Text, or a code page such as cp1252 for its plain CSV."
)


@contextmanager
def open_text(path: Path, options: ReadOptions) -> Iterator[TextIO]:
    if path == STANDARD_STREAM:
        stream = io.TextIOWrapper(sys.stdin.buffer, options.encoding, newline="")
        try:
            yield stream
        finally:
            stream.detach()  # Standard input is not ours to close.
        return
    if path.stat().st_size > options.max_bytes:
        raise FileError(f"{path.name}: {_too_large(options)}")
    opener = gzip.open if is_gzipped(path) else open
    with opener(path, "rt", encoding=options.encoding, newline="") as file:
        yield file


def read_pieces(stream: TextIO, options: ReadOptions) -> Iterator[str]:
    """Yield lines with their endings; one longer than MAX_LINE comes in several pieces."""
    number, size = 1, 0
    try:
        while piece := stream.readline(MAX_LINE):
            if not size and "\0" in piece:
                raise RowError(number, f"this is not plain text. {ENCODING_ADVICE}")
            size += len(piece)
            if size > options.max_bytes:
                raise RowError(number, _too_large(options))
            number += len(piece) < MAX_LINE
            yield piece
    except UnicodeDecodeError as error:
        # Decoding runs a block ahead of the lines handed out.
        number += error.object.count(b"\n", 0, error.start)
        raise RowError(number, f"this is not {error.encoding} text. {ENCODING_ADVICE}") from error


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    for number, piece in enumerate(pieces, 1):
        if len(piece) == MAX_LINE:
            raise RowError(number, f"a line must be under {MAX_LINE:,} characters. Shorten it.")
        yield piece


def _too_large(options: ReadOptions) -> str:
    return f"the file holds more than {options.max_bytes / 2**20:,.0f} MiB. Split it."
