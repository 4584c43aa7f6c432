"""A file, an upload or standard input as lines or JSON values, within the size limits."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, chain
from typing import Any, BinaryIO, cast

import ijson

from bayeliff.files import rows
from bayeliff.files.rows import (
    MAX_DEPTH,
    MAX_ROW,
    STANDARD_STREAM,
    FileError,
    FileSource,
    RowError,
    Upload,
)

BLOCK = 2**14
HEAD_LINES = 51  # a title of up to 50 lines, and a header
MAX_ITEM = 2**21
ENCODING_ADVICE = (
    "Save the file as UTF-8 (in Excel: CSV UTF-8), or give --encoding: "
    "utf-16 for Excel's Unicode Text, or a code page such as cp1252 for its plain CSV."
)

Values = Iterator[tuple[int, Any]]  # each after its row's number


@contextmanager
def explained(source: FileSource) -> Iterator[None]:
    """Whatever goes wrong in reading becomes one sentence that names the file."""
    name = "standard input" if source == STANDARD_STREAM else source.name or str(source)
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
        file = cast("BinaryIO", gzip.open(packed) if rows.is_gzipped(source.name) else packed)  # noqa: SIM115
        if packed.seekable():  # Unpacking is far quicker than reading rows, so measure it first.
            file.seek(limit)
            rows.check_size(limit + len(file.read(1)), limit)
            file.seek(0)
        yield file


class TextReader:
    """Yields lines with their endings. One longer than MAX_ROW comes in several pieces."""

    def __init__(self, file: BinaryIO, options: rows.ReadOptions) -> None:
        self.by_line = True  # Switched off for a JSON document, whose lines mean nothing.
        self._stream = io.TextIOWrapper(file, options.encoding, newline="")
        self._limit = options.max_bytes

    def __iter__(self) -> Iterator[str]:
        stream, number, size, empty = self._stream, 1, 0, 0
        try:
            while piece := stream.readline(MAX_ROW) if self.by_line else stream.read(BLOCK):
                if not size and "\0" in piece:
                    raise RowError(number, f"this is not plain text. {ENCODING_ADVICE}")
                if (size := size + len(piece)) > self._limit:  # A pipe cannot be measured first.
                    rows.check_size(size, self._limit)
                if piece.isspace():
                    rows.check_empty(empty := empty + 1, number)
                number += len(piece) < MAX_ROW if self.by_line else piece.count("\n")
                yield piece
        except UnicodeDecodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            number += error.object.count(b"\n", 0, error.start)
            cause = f"this is not {error.encoding} text"
            raise RowError(number, f"{cause}. {ENCODING_ADVICE}") from error

    def close(self) -> None:
        self._stream.detach()  # Standard input is not ours to close.


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    for number, piece in enumerate(pieces, 1):
        if len(piece) >= MAX_ROW:
            rows.check_row(len(piece), number)
        yield piece


def peek(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, which tell what the file is, and all the lines."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        if (size := size + len(line)) >= MAX_ROW or len(head) == HEAD_LINES:
            break
    return head, chain(head, lines)


class Nesting:
    """Follows the depth of JSON as it passes. A parser's memory grows with its square."""

    _ESCAPE = re.compile(rb"\\.?", re.DOTALL)
    _NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))

    def __init__(self) -> None:
        self._depth = 0
        self._unfinished = b""  # an open string's quote, and a backslash that the block cut off

    def check(self, block: bytes, number: int) -> None:
        block = self._unfinished + block
        cut_escape = (len(block) - len(block.rstrip(b"\\"))) % 2
        parts = self._ESCAPE.sub(b"", block).translate(None, self._NOT_STRUCTURE).split(b'"')
        steps = (1 if bracket in b"[{" else -1 for bracket in b"".join(parts[::2]))
        depths = list(accumulate(steps, initial=self._depth))
        if max(depths) > MAX_DEPTH:
            raise RowError(number, f"the JSON is nested more than {MAX_DEPTH} deep.")
        self._depth = depths[-1]
        self._unfinished = b'"' * (1 - len(parts) % 2) + b"\\" * cut_escape


def parse_json(text: str, number: int) -> Any:
    if len(text) > 2 * MAX_DEPTH and text.count("[") + text.count("{") > MAX_DEPTH:
        Nesting().check(text.encode(errors="replace"), number)
    try:
        return json.loads(text)
    except ValueError as error:
        cause = f"this is not JSON ({getattr(error, 'msg', 'a number is too long')})"
        number += getattr(error, "lineno", 1) - 1
        raise RowError(number, f"{cause}. Mend it, or export it again.") from error


def is_json_line(line: str) -> bool:
    """Whether a line is one whole row, rather than all or part of a document."""
    with suppress(RowError):
        value = parse_json(line, 1)
        return isinstance(value, dict) and not isinstance(value.get("messages"), list)
    return False


def line_values(lines: Iterable[str]) -> Values:
    for number, line in enumerate(lines, 1):
        # Joining files leaves their byte-order marks in the middle.
        if content := line.strip().removeprefix("\N{BYTE ORDER MARK}"):
            yield number, parse_json(content, number)


def document_values(pieces: Iterable[str], *, is_list: bool) -> Values:
    """Stream the items of a list, or of an object's `messages`."""
    count, pending, nesting = 0, 0, Nesting()
    items = ijson.sendable_list()
    parser = ijson.items_coro(items, "item" if is_list else "messages.item")
    try:
        for block in map(str.encode, pieces):
            nesting.check(block, count + 1)
            parser.send(block)
            if (pending := 0 if items else pending + len(block)) > MAX_ITEM:
                raise RowError(count + 1, f"one item must be under {MAX_ITEM // 2**20} MiB.")
            yield from enumerate(items, count + 1)
            count += len(items)
            items.clear()
        parser.close()
    except (ijson.JSONError, ArithmeticError, ValueError) as error:
        advice = "Export it again, or give --format lines if it is plain chat."
        cause = f"the JSON is broken or cut short. {advice}"
        raise RowError(count + len(items) + 1, cause) from error
    if not (count or is_list):
        advice = "Give a list, or one object a line. For an AutoMod rule, import --as phrases."
        raise RowError(1, f'this object has no "messages". {advice}')
