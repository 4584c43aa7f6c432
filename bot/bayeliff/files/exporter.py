"""What DiscordChatExporter writes, turned back into what the bot would have read."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from bayeliff.files.columns import fold
from bayeliff.files.rows import RawRow, RowError

# It also lists joins, pins and calls, in words that it wrote itself.
WRITTEN_TYPES = ("Default", "Reply")
SOMEONE = "<@0>"  # It writes a mention as "@name", and only its JSON has the id.
LONGEST_NAME = 32

_COLUMNS = {"authorid", "author", "date", "content", "attachments"}
_MENTION = re.compile(r"(?<![\w.])@(?!everyone\b|here\b)(?=\S)")
_FIRST_WORD = re.compile(r"[^\s,:;!?]*")
_WORD_END = re.compile(r"(?<=\S)(?!\w)")
_RULE = re.compile(r"={20,}")
_HEADING = re.compile(r"\[(?=[^]]*\d{1,2}[:.]\d\d)[^]]{8,40}] (.{1,80}?)(?: \(pinned\))?")
_SECTION = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Forwarded Message)}")


def is_message(item: dict[str, Any]) -> bool:
    return isinstance(item.get("author"), dict) and "isBot" in item["author"]


def is_notice(message: dict[str, Any]) -> bool:
    return message.get("type", "Default") not in WRITTEN_TYPES and not message["author"]["isBot"]


def message_text(content: str, message: dict[str, Any]) -> str:
    """With what it forwards, and with its embeds unless they only preview a member's link."""
    parts: list[object] = [content]
    parts += [forward.get("content") for forward in _objects([message.get("forwardedMessage")])]
    if message["author"]["isBot"] or not any(parts):
        for embed in _objects(message.get("embeds")):
            parts += [embed.get("title"), embed.get("description")]
            for field in _objects(embed.get("fields")):
                parts += [field.get("name"), field.get("value")]
            parts += [footer.get("text") for footer in _objects([embed.get("footer")])]
    text = "\n".join(str(part) for part in parts if part)
    users = _objects(message.get("mentions"))
    names = {str(user.get(key)) for user in users for key in ("nickname", "name")}
    return _without_names(text, names, guess=False)


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _without_names(text: str, names: Collection[str], *, guess: bool) -> str:
    """Restore the mentions of these names; with `guess`, any other "@word" is one too."""
    if "@" not in text:
        return text
    first, *rests = _MENTION.split(text)
    return first + "".join(_mention(rest, names, guess=guess) for rest in rests)


def _mention(rest: str, names: Collection[str], *, guess: bool) -> str:
    ends = [end.start() for end in _WORD_END.finditer(rest[: LONGEST_NAME + 1])]
    if end := max((end for end in ends if rest[:end] in names), default=0):
        return SOMEONE + rest[end:]
    return _FIRST_WORD.sub(SOMEONE, rest, count=1) if guess else f"@{rest}"


def is_header(names: Sequence[str]) -> bool:
    return _COLUMNS.issubset(map(fold, names))


def table_rows(
    rows: Iterable[tuple[int, list[str]]], names: Sequence[str]
) -> Iterator[tuple[int, list[str]]]:
    folded = [fold(name) for name in names]
    author, content, attachments = map(folded.index, ("author", "content", "attachments"))
    authors: set[str] = set()
    has_anything = False
    for number, cells in rows:
        authors.add(cells[author].partition("#")[0])
        has_anything = has_anything or bool(cells[content] or cells[attachments])
        cells[content] = _without_names(cells[content], authors, guess=True)
        yield number, cells
    if authors and not has_anything:
        cause = "no message has any text, since a CSV export leaves out embeds"
        raise RowError(0, f"{cause}. Export the channel as JSON.")


def is_transcript(head: Sequence[str]) -> bool:
    lines = [line.strip() for line in head if line.strip()]
    return bool(lines[1:] and _RULE.fullmatch(lines[0]) and lines[1].startswith("Guild:"))


def read_transcript(lines: Iterable[str]) -> Iterator[RawRow]:
    """Its plain text. A message runs from its heading to the next, and is numbered by it."""
    authors: set[str] = set()
    start, after_gap = 0, True
    body: list[str] = []
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if after_gap and (heading := _HEADING.fullmatch(line)):
            if start:
                yield RawRow(start, _without_names(_written(body), authors, guess=True))
            authors.add(heading[1].partition("#")[0])
            start, body = number, []
        elif line:
            body.append(line)
        after_gap = not line or not start
    if start:
        yield RawRow(start, _without_names(_written(body), authors, guess=True))


def _written(body: list[str]) -> str:
    if len(body) >= 3 and _RULE.fullmatch(body[-3]) and body[-2].startswith("Exported "):
        body = body[:-3]
    kept: list[str] = []
    keeps, has_link = True, False
    for line in body:
        if section := _SECTION.fullmatch(line):
            keeps = section[1] == "Forwarded Message" or (section[1] == "Embed" and not has_link)
        elif keeps:
            kept.append(line)
            has_link = has_link or "://" in line
    return "\n".join(kept)
