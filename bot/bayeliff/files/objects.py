"""JSON Lines and JSON documents, within limits that keep a small file from filling memory."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import ijson

from bayeliff.files import exporter
from bayeliff.files.columns import find_columns
from bayeliff.files.rows import MAX_DEPTH, RawRow, ReadOptions, RowError, check_empty

MAX_SHAPES = 64
MAX_ITEM = 2**21

_ESCAPE = re.compile(rb"\\.?", re.DOTALL)
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))

Items = Iterator[tuple[int, Any]]


class Nesting:
    """Follows the depth of JSON as it passes. A parser's memory grows with its square."""

    def __init__(self) -> None:
        self._depth = 0
        self._unfinished = b""  # an open string's quote, and a backslash that the block cut off

    def check(self, block: bytes, number: int) -> None:
        block = self._unfinished + block
        cut_escape = (len(block) - len(block.rstrip(b"\\"))) % 2
        parts = _ESCAPE.sub(b"", block).translate(None, _NOT_STRUCTURE).split(b'"')
        steps = map(_STEPS.__getitem__, b"".join(parts[::2]))
        depths = list(accumulate(steps, initial=self._depth))
        if max(depths) > MAX_DEPTH:
            raise RowError(number, f"the JSON is nested more than {MAX_DEPTH} deep.")
        self._depth = depths[-1]
        self._unfinished = b'"' * (1 - len(parts) % 2) + b"\\" * cut_escape


def is_json_line(line: str) -> bool:
    """Whether a line is one whole row, rather than all or part of a document."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and not isinstance(value.get("messages"), list)


def parse(text: str, number: int) -> Any:
    if text.count("[") + text.count("{") > MAX_DEPTH:
        Nesting().check(text.encode(errors="replace"), number)
    try:
        return json.loads(text)
    except ValueError as error:
        cause = getattr(error, "msg", "a number is too long")
        place = number + getattr(error, "lineno", 1) - 1
        raise RowError(
            place, f"this is not JSON ({cause}). Mend it, or export it again."
        ) from error


def line_values(lines: Iterable[str]) -> Items:
    for number, line in enumerate(lines, 1):
        # Joining files leaves their byte-order marks in the middle.
        if content := line.strip().removeprefix("\N{BYTE ORDER MARK}"):
            yield number, parse(content, number)


def document_values(pieces: Iterable[str], *, is_list: bool) -> Items:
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


def read_objects(values: Items, options: ReadOptions, *, labelled: bool) -> Iterator[RawRow]:
    @lru_cache(MAX_SHAPES)
    def find_keys(keys: tuple[str, ...]) -> list[str | None]:
        found = find_columns(keys, number, options, labelled=labelled)
        return [None if index is None else keys[index] for index in found]

    empty = 0
    for number, value in values:
        item = {options.text_column or "text": value} if isinstance(value, str) else value
        if not isinstance(item, dict):
            raise RowError(number, 'this is not an object such as {"text": "...", "label": 0}.')
        is_exported = exporter.is_message(item)
        if is_exported and exporter.is_notice(item):
            continue
        text_key, label, kind, author_key, time = find_keys(tuple(item))
        text, author = item[text_key], item.get(author_key)
        if is_exported and isinstance(text, str | None):
            text = exporter.message_text(text or "", item)
        if isinstance(author, dict):
            author = author.get("id")
        if not text:
            check_empty(empty := empty + 1, number)
        yield RawRow(
            number, text, item.get(label), label or "", item.get(kind), author, item.get(time)
        )
