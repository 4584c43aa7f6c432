"""The rules that look across messages, applied to a file that says who wrote what and when.

A file may be in any order and of any size, so its rows are sorted in a temporary SQLite database.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any, NamedTuple
from unicodedata import normalize

import dateutil.parser
import msgspec

from bayeliff.files import FileError, Row
from bayeliff.files.exporter import objects
from bayeliff.files.reader import storable
from bayeliff.files.rows import Record, quote
from bayeliff.scanning.conversations import Answer
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.post import SECOND, Hit, Post, fingerprint
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.store.cases import Trait
from bayeliff.text.markup import MAX_LENGTH

FORGET_EVERY = 60 * SECOND
_LEAD_IN = 30 * 24 * 3600 * 1000  # so that no rule's window reaches back past the id 0

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d.\d\d:\d\d:\d\d")
_UNIX_TIME = re.compile(r"\d{10}(?:\d{3})?(?:\.\d+)?")  # in seconds or milliseconds
_SECONDS = re.compile(r"\d:\d\d:\d\d")
_DAY_AND_MONTH = re.compile(r"\b(\d\d?)([/.-])(\d\d?)\2\d\d")
_BETWEEN_MENTIONS = re.compile(r"[,;|\n]|(?<=[\d>])\s+(?=[\d<])|\s+(?=@)")

# Names and ids are stored as their hashes, and times in milliseconds.
_SCHEMA = """
    CREATE TABLE rows (number INTEGER PRIMARY KEY, text, written_time, month_first, day_first,
        id, reply_to, author, is_bot, details, post_id);
    CREATE TABLE reports (number INTEGER PRIMARY KEY, report);
"""
_ENDS = """
    SELECT min({time}),
        (SELECT {time} FROM rows WHERE {time} NOT NULL ORDER BY number LIMIT 1),
        (SELECT {time} FROM rows WHERE {time} NOT NULL ORDER BY number DESC LIMIT 1)
    FROM rows
"""
# As in Discord's ids, the time is above 22 bits that order the posts of one millisecond: by
# their rows, backwards in a file that is newest first. 41 bits of time are 69 years.
_GIVE_IDS = """
    UPDATE rows SET post_id = ({time} - :origin << 22) + (number * :direction & (1 << 22) - 1)
    WHERE {time} - :origin < 1 << 41
"""
_IN_ORDER_OF_TIME = """
    SELECT r.number, r.text, r.post_id, r.author, r.details,
        iif(answered.is_bot, NULL, answered.author)
    FROM rows AS r LEFT JOIN rows AS answered ON r.reply_to AND answered.number = (
        SELECT number FROM rows WHERE id = r.reply_to AND post_id < r.post_id
        ORDER BY post_id DESC LIMIT 1)
    ORDER BY r.post_id
"""


class Pattern(NamedTuple):
    """What the bot would make of several rows together."""

    reason: str
    rows: list[int]


Report = Callable[[int, str, Judgement | None, Pattern | None], str]


def replay(
    rows: Iterable[Row], judge: Judge, rules: Rules, report: Report, remark: Callable[[str], None]
) -> Iterator[str]:
    """Scan the rows in order of time, and yield their reports in the file's order.

    `report` is given a row's number, its text, its judgement unless it is too long, and the
    pattern that it completes or joins.
    """
    fault = None
    with closing(sqlite3.connect("")) as db:
        db.executescript(_SCHEMA)
        try:
            db.executemany("INSERT INTO rows VALUES (?,?,?,?,?,?,?,?,?,?,NULL)", map(_stored, rows))
        except FileError as error:  # The rows before it are still reported.
            fault = error
        _give_ids(db, remark)
        reports = ((scanned[0], report(*scanned)) for scanned in _scanned(db, judge, rules))
        db.executemany("INSERT INTO reports VALUES (?, ?)", reports)
        yield from (line for (line,) in db.execute("SELECT report FROM reports ORDER BY number"))
    if fault:
        raise fault


def _scanned(
    db: sqlite3.Connection, judge: Judge, rules: Rules
) -> Iterator[tuple[int, str, Judgement | None, Pattern | None]]:
    scanner, rules, forgot_at = Scanner(), msgspec.structs.replace(rules, spot_checks=0), 0
    for number, text, post_id, author, *details in db.execute(_IN_ORDER_OF_TIME):
        judgement = rules.judge(judge, text) if len(text) <= MAX_LENGTH else None
        if not (judgement and post_id):
            yield number, text, judgement, None
            continue
        if post_id - forgot_at > FORGET_EVERY:
            scanner.forget_old(forgot_at := post_id)
        post = _post(post_id, author, text, *details)
        hits = scanner.scan(post, judge, rules, judgement)
        events = scanner.conversations.take_events()
        yield number, text, judgement, _pattern(db, hits, events) if hits or events else None


def _post(post_id: int, author: int, text: str, details: bytes, answered: int | None) -> Post:
    channel, mentions, files, file_names = msgspec.msgpack.decode(details)
    addressed = dict.fromkeys([answered, *mentions])
    return Post(
        id=post_id,
        places=(channel, None),
        channel_id=channel,
        author_id=author,
        author_name="",
        text=text,
        attachments=tuple((name, "") for name in file_names),
        files=tuple(files),
        reply_author_id=answered,
        addressed=tuple(member for member in addressed if member and member != author),
    )


def _pattern(db: sqlite3.Connection, hits: list[Hit], events: Sequence[object]) -> Pattern | None:
    if reason := next(filter(None, map(_reason, hits)), None):
        # One of a crowd that is flagged for its own words has no other reason.
        parts = [hit for hit in hits if (_reason(hit) or (hit.crowd and "crowd")) == reason]
        ids = {message_id for hit in parts for message_id in hit.message_ids}
        ids |= {line.message_id for hit in parts for line in hit.exchange}
    elif ids := {each.message_id for each in events if isinstance(each, Answer) and each.laughed}:
        reason = "banter"
    else:
        return None
    found = (db.execute("SELECT number FROM rows WHERE post_id = ?", [each]) for each in ids)
    return Pattern(reason, sorted(number for cursor in found for (number,) in cursor))


def _reason(hit: Hit) -> str | None:
    if hit.reason:
        return hit.reason
    return "split" if hit.traits & Trait.SPLIT else "name" if hit.traits & Trait.FILE_NAME else None


def _give_ids(db: sqlite3.Connection, remark: Callable[[str], None]) -> None:
    """Give a post's id to each row that has an author and a time, and tell of those that do not."""
    month_first, day_first, differences = db.execute(
        "SELECT count(month_first), count(day_first), count(DISTINCT month_first - day_first) "
        "FROM rows"
    ).fetchone()
    cause = "which is not a date with a time to the second"
    if month_first == day_first and differences > 1:
        cause = "and no date in the file shows whether the day or the month comes first"
    elif month_first or day_first:
        time = "day_first" if day_first > month_first else "month_first"
        earliest, first, last = db.execute(_ENDS.format(time=time)).fetchone()
        values = {"origin": earliest - _LEAD_IN, "direction": -1 if first > last else 1}
        db.execute(_GIVE_IDS.format(time=time), values)
    db.execute("CREATE INDEX by_time ON rows (post_id)")
    db.execute("CREATE INDEX by_id ON rows (id, post_id) WHERE id NOT NULL")
    count, number, written = db.execute(
        "SELECT count(*), min(number), written_time FROM rows WHERE post_id IS NULL AND author"
    ).fetchone()
    if count:
        remark(
            f"Rows left out of the search for patterns: {count:,}. Row {number} has the time "
            f"{quote(written)}, {cause}. Write times like 2027-03-25 10:00:00."
        )


def _stored(row: Row) -> tuple[object, ...]:
    record = row.record or Record(row.number, "", row.text)
    author, time = _hash(record.author), storable(str(record.time or "")).strip()
    date = time.removesuffix(" 00:00:00")  # as a workbook gives one
    if record.time_of_day not in (None, record.time) and not _SECONDS.search(date):
        time = f"{date} {storable(str(record.time_of_day)).strip()}"
    mentions = record.mentions or []
    if not isinstance(mentions, list):  # in one cell
        mentions = [name.strip(" []'\"<@!>") for name in _BETWEEN_MENTIONS.split(str(mentions))]
    files = [_file(each) for each in objects(record.attachments)] if record.attachments else []
    details = (
        _hash(record.channel) or 0,
        [_hash(member) for member in mentions if not _is_bot(member)],
        [identity for identity, _ in files if identity],
        [name for _, name in files],
    )
    times = _times(time) if author else (None, None)
    ids = _hash(record.id), _hash(record.reply_to), author, _is_bot(record.author)
    return row.number, row.text, time, *times, *ids, msgspec.msgpack.encode(details)


def _hash(value: object) -> int | None:
    """The same for 7, "7", 7.0 and {"id": 7}, as programs write them, and for Ada and ada."""
    if value is None:
        return None
    if isinstance(value, dict):
        value = value.get("id", value.get("name", ""))
    return hash(normalize("NFKC", str(value)).casefold().strip().removesuffix(".0")) or None


def _is_bot(member: object) -> bool:
    return isinstance(member, dict) and bool(member.get("isBot"))


def _file(attachment: dict[str, Any]) -> tuple[str, str]:
    """Its fingerprint, if it has a size, and its name. The extension stands for its type."""
    name = storable(str(attachment.get("fileName") or ""))[:MAX_LENGTH]
    size, width, height = map(attachment.get, ("fileSizeBytes", "width", "height"))
    identity = fingerprint(size, width, height, PurePath(name).suffix.lower()) if size else ""
    return storable(identity), name


def _times(written: str) -> tuple[int | None, int | None]:
    """In milliseconds, if the month comes first and if the day does. None where it cannot be."""
    with suppress(ValueError, ArithmeticError):
        if _ISO_TIME.match(written):
            with suppress(ValueError):
                return (time := _milliseconds(datetime.fromisoformat(written))), time
        if _UNIX_TIME.fullmatch(written):
            return (time := round(float(written) * (1000 if float(written) < 1e10 else 1))), time
        if _SECONDS.search(written := written[:100]):
            moment = dateutil.parser.parse(written, default=datetime.min, tzinfos=_offset)  # noqa: DTZ901
            if not (date := _DAY_AND_MONTH.search(written)):
                return (time := _milliseconds(moment)), time
            first, second = int(date[1]), int(date[3])
            # No country that writes dates with dots puts the month first.
            return (
                _milliseconds(moment) if first <= 12 and date[2] != "." else None,
                _milliseconds(moment.replace(month=second, day=first)) if second <= 12 else None,
            )
    return None, None


def _offset(_zone: str | None, offset: int | None) -> int:
    """Only the gaps between times matter, so a zone that has only a name may be any."""
    return offset or 0


def _milliseconds(moment: datetime) -> int:
    if moment.year < 1970:
        raise ValueError("a time without a date")
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
