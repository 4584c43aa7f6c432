"""JSON Lines, JSON lists and DiscordChatExporter's JSON."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import ijson

from bayeliff.files.columns import find_columns
from bayeliff.files.rows import ReadOptions, Record, RowError

# DiscordChatExporter also lists joins, pins and calls, in words that it wrote itself.
WRITTEN_TYPES = ("Default", "Reply")
MAX_SHAPES = 64

Values = Iterator[tuple[int, Any]]


def is_json_line(line: str) -> bool:
    """Whether a line is one whole row, rather than all or part of a document."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and not isinstance(value.get("messages"), list)


def line_values(lines: Iterable[str]) -> Values:
    for number, line in enumerate(lines, 1):
        # Joining files leaves their byte-order marks in the middle.
        if content := line.strip().removeprefix("\N{BYTE ORDER MARK}"):
            try:
                yield number, json.loads(content)
            except (ValueError, RecursionError) as error:
                cause = f"this is not JSON ({getattr(error, 'msg', 'too long or too deep')})"
                raise RowError(number, f"{cause}. Each line must be one object.") from error


def document_values(pieces: Iterable[str], *, is_list: bool) -> Values:
    """Stream the items of a list, or of an object's `messages`."""
    line, count = 0, 0
    items = ijson.sendable_list()
    parser = ijson.items_coro(items, "item" if is_list else "messages.item")
    try:
        for line, piece in enumerate(pieces, 1):  # noqa: B007
            parser.send(piece.encode())
            if items:
                yield from enumerate(items, count + 1)
                count += len(items)
                items.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        advice = "Export it again, or give --format lines if it is plain chat."
        raise RowError(line, f"the JSON is broken or cut short. {advice}") from error
    if not (count or is_list):
        raise RowError(1, 'this object has no "messages". Give a list, or one object a line.')


def read_objects(values: Values, options: ReadOptions, *, labelled: bool) -> Iterator[Record]:
    @lru_cache(MAX_SHAPES)
    def find_keys(keys: tuple[str, ...]) -> tuple[str, str | None]:
        text, label = find_columns(keys, number, options, labelled=labelled)
        return keys[text], None if label is None else keys[label]

    for number, value in values:
        item = {options.text_column or "text": value} if isinstance(value, str) else value
        if not isinstance(item, dict):
            raise RowError(number, 'this is not an object such as {"text": "...", "label": 0}.')
        if not _is_notice(item):
            text, label = find_keys(tuple(item))
            yield Record(number, _with_forward(item[text], item), item.get(label), label or "")


def _is_notice(item: dict[str, Any]) -> bool:
    author = item.get("author")
    exported = isinstance(author, dict) and "isBot" in author
    return exported and item.get("type", "Default") not in WRITTEN_TYPES


def _with_forward(text: object, item: dict[str, Any]) -> object:
    forward = item.get("forwardedMessage")
    if isinstance(forward, dict) and forward.get("content"):
        return f"{text}\n{forward['content']}" if text else forward["content"]
    return text
