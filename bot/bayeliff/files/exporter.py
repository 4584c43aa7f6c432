"""What DiscordChatExporter writes, turned back into what the bot would have read."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from bayeliff.files.rows import Record, RowError, check_row, quote

MENTION = "<@0>"  # It writes a mention as "@name", and only its JSON has the id.
LONGEST_NAME = 32
CSV_COLUMNS = {"authorid", "author", "date", "content", "attachments"}

# It lists joins, pins and calls in sentences of its own, and only its JSON marks them.
_NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a (thread|call( that lasted [\d,]+ \w+)?)\."
    r"|Changed the channel (icon\.|name\.|name: \S+)|(Added|Removed) a recipient\."
    r"|(Added .{1,32} to|Removed .{1,32} from|Left) the group\."
)
_AT = re.compile(r"(?<![\w.])@(?!everyone\b|here\b)(?=\S)")
_FIRST_WORD = re.compile(r"[^\s,:;!?]*")
_WORD_END = re.compile(r"(?<=\S)(?!\w)")
_RULE = re.compile(r"={20,}")
_HEADING = re.compile(r"\[(?=[^]]*\d{1,2}[:.]\d\d)[^]]{8,40}] (.{1,80}?)(?: \(pinned\))?")
_SECTION = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Forwarded Message)}")
# How a line of another program's log begins.
LOG_LINE = re.compile(
    r"""\W{0,3}(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d)             # a date or a time
    |[\w ,.]{0,24}\d:\d\d:\d\d\b                                        # such as Jan 3 10:00:01
    |[^:]{0,80}?[\[(](?:\d{17,20}|[^])]{0,20}\d:\d\d[^])]{0,12})[])]    # an id or a time, enclosed
    |.{1,40}\ [\N{EM DASH}-]\ .{0,20}\d:\d\d(?:\s[AP]M)?\s*$            # copied from Discord
    |(?:<\w[\w.-]{1,31}>|[\w.\#-]{2,37}:)\s+\S                          # a name""",
    re.VERBOSE,
)


def is_message(item: dict[str, Any]) -> bool:
    return isinstance(item.get("author"), dict) and "isBot" in item["author"]


def is_notice(message: dict[str, Any]) -> bool:
    return not (message["author"]["isBot"] or message.get("type") in (None, "Default", "Reply"))


def complete(record: Record, message: dict[str, Any]) -> None:
    """Add what it answers and forwards, and its embeds unless they preview a member's link."""
    forwards = objects([message.get("forwardedMessage")])
    parts = [record.text, *(forward.get("content") for forward in forwards)]
    if message["author"]["isBot"] or not any(parts):
        for embed in objects(message.get("embeds")):
            parts += [embed.get("title"), embed.get("description")]
            for field in objects(embed.get("fields")):
                parts += [field.get("name"), field.get("value")]
            parts += [footer.get("text") for footer in objects([embed.get("footer")])]
    text = "\n".join(str(part) for part in parts if part)
    names = {
        str(user.get(key)) for user in objects(record.mentions) for key in ("nickname", "name")
    }
    record.text = _without_names(text, names, guess=False)
    record.attachments = [f for m in (message, *forwards) for f in objects(m.get("attachments"))]
    if message.get("type") == "Reply" and isinstance(message.get("reference"), dict):
        record.reply_to = message["reference"].get("messageId")


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in what should be a JSON list of them."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _without_names(text: str, names: Collection[str], *, guess: bool) -> str:
    """Restore the mentions of these names; with `guess`, any other "@word" is one too."""

    def mention(rest: str) -> str:
        ends = [end.start() for end in _WORD_END.finditer(rest[: LONGEST_NAME + 1])]
        if end := max((end for end in ends if rest[:end] in names), default=0):
            return MENTION + rest[end:]
        return _FIRST_WORD.sub(MENTION, rest, count=1) if guess else f"@{rest}"

    first, *rests = _AT.split(text) if "@" in text else [text]
    return first + "".join(map(mention, rests))


def written(messages: Iterable[tuple[str, Record]]) -> Iterator[Record]:
    """What members wrote, from the messages of its CSV or plain text and their authors' names."""
    names: set[str] = set()
    is_empty = True
    for name, record in messages:
        names.add(name.partition("#")[0][:LONGEST_NAME])
        is_empty = is_empty and record.attachments == record.text == ""
        if not _NOTICE.fullmatch(record.text):
            record.text = _without_names(record.text, names, guess=True)
            yield record
    if names and is_empty:
        cause = "no message has any text, since a CSV export leaves out embeds"
        raise RowError(0, f"{cause}. Export the channel as JSON.")


def is_transcript(head: Sequence[str]) -> bool:
    lines = [line.strip() for line in head if line.strip()]
    return bool(lines[1:] and _RULE.fullmatch(lines[0]) and lines[1].startswith("Guild:"))


def transcript_messages(lines: Iterable[str]) -> Iterator[tuple[str, Record]]:
    """Its plain text. A message runs from its heading to the next, and is numbered by it."""
    author, start, size, after_gap = "", 0, 0, True
    body: list[str] = []
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if after_gap and (heading := _HEADING.fullmatch(line)):
            if start:
                yield author, Record(start, "", _transcript_text(body))
            author, start, size, body = heading[1], number, 0, []
        elif line:
            check_row(size := size + len(line) + 1, start)
            body.append(line)
        after_gap = not line or not start
    if start:
        yield author, Record(start, "", _transcript_text(body))


def _transcript_text(body: list[str]) -> str:
    if len(body) >= 3 and _RULE.fullmatch(body[-3]) and body[-2].startswith("Exported "):
        body = body[:-3]
    kept, section, has_link = [], "", False
    for line in body:
        if heading := _SECTION.fullmatch(line):
            section = "Preview" if heading[1] == "Embed" and has_link else heading[1]
        elif section in ("", "Embed") or (
            section == "Forwarded Message" and not line.startswith("Originally sent: ")
        ):
            kept.append(line)
            has_link = has_link or "://" in line
    return "\n".join(kept)


def refuse_log(head: Sequence[str]) -> None:
    """Another program's log is no list of messages: its names would be scored and learned."""
    lines = [line for line in head if line.strip()]
    logged = list(filter(LOG_LINE.match, lines))
    if len(logged) >= max(2, len(lines) / 3):
        raise RowError(
            head.index(logged[-1]) + 1,
            f"lines such as {quote(logged[-1].strip())} hold names, ids or times, which would be "
            "read as members' words. Give a table or JSON with the text in its own column, "
            "or --format lines to read the lines as they are.",
        )
