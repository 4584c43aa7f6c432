"""The one streaming reader: it checks each row, and names the place of a fault."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from bayeliff.files import exporter, objects, tables
from bayeliff.files.columns import UNLABELLED_ADVICE
from bayeliff.files.formats import Opened, opened
from bayeliff.files.labels import KindReader, LabelReader, class_of
from bayeliff.files.rows import (
    MAX_LABELLED_ROWS,
    FileSource,
    RawRow,
    ReadOptions,
    Row,
    RowError,
    Sender,
    quote,
)
from bayeliff.files.source import explained, whole_lines
from bayeliff.text import MAX_LENGTH

DEFAULTS = ReadOptions()
# Half an emoji, cut by another program, cannot be stored or printed.
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d.\d\d:\d\d:\d\d")
FENCE = re.compile(r"```\w*\s*")

OnRemark = Callable[[str], None]


def read_rows(
    source: FileSource,
    options: ReadOptions = DEFAULTS,
    *,
    labelled: bool = False,
    remark: OnRemark = lambda _: None,
) -> Iterator[Row]:
    """Yield a file's messages in order; `-` is standard input.

    Labels are read only if `labelled`, and a row left unlabelled then has the label None.
    Only then is a text past MAX_LENGTH refused: a scan can pass over it and go on.
    """
    labels, kinds = LabelReader(options), KindReader()
    with explained(source):
        records = _records(source, options, labelled=labelled)
        if not labelled:
            yield from (Row(r.number, _text(r), None, sender=_sender(r)) for r in records)
            return
        for record in _limited(records):
            yield Row(record.number, _text(record), labels.verdict(record), kinds.kind(record))
    kinds.report(remark)


def read_lessons(
    source: FileSource, options: ReadOptions, verdict: bool | None, remark: OnRemark
) -> Iterator[Row]:
    """The rows to teach. With a `verdict` the file needs no labels, and each row gets that one."""
    if verdict is None:
        return read_rows(source, options, labelled=True, remark=remark)
    return _all_alike(source, options, verdict, remark)


def _all_alike(
    source: FileSource, options: ReadOptions, verdict: bool, remark: OnRemark
) -> Iterator[Row]:
    labels, kinds = LabelReader(options), KindReader()
    with explained(source):
        for record in _limited(_records(source, options, labelled=False)):
            if record.label is not None and labels.says(record.label) == (not verdict):
                cause = f"this row has the opposite label, {quote(record.label)}"
                raise RowError(record.number, f"{cause}. Leave out --as to use the file's labels.")
            if (text := _text(record)).strip() and not is_fence(text):
                yield Row(record.number, text, verdict, kinds.kind(record))
    kinds.report(remark)


def read_classes(source: FileSource, options: ReadOptions = DEFAULTS) -> Iterator[tuple[str, str]]:
    """Yield (text, label) for each labelled row, with any string as the label."""
    spellings: dict[str, str] = {}  # Letter case is ignored, and the first spelling kept.
    with explained(source):
        for record in _limited(_records(source, options, labelled=True)):
            if label := class_of(record):
                yield _text(record), spellings.setdefault(label.casefold(), label)


def _records(source: FileSource, options: ReadOptions, *, labelled: bool) -> Iterator[RawRow]:
    with opened(source, options) as file:
        if file.first:
            yield from _parse(file, options, labelled=labelled)


def _parse(file: Opened, options: ReadOptions, *, labelled: bool) -> Iterator[RawRow]:
    if file.format == "json":
        values = objects.document_values(file.pieces, is_list=file.first.lstrip().startswith("["))
        return objects.read_objects(values, options, labelled=labelled)
    lines = whole_lines(file.pieces)
    if file.format == "jsonl":
        return objects.read_objects(objects.line_values(lines), options, labelled=labelled)
    if labelled and (file.format == "transcript" or options.format == "lines"):
        raise RowError(0, f"plain lines hold no labels. {UNLABELLED_ADVICE}")
    if file.format == "transcript":
        return exporter.read_transcript(lines)
    if file.format == "lines" and not labelled:
        return (RawRow(number, line.rstrip("\r\n")) for number, line in enumerate(lines, 1))
    return tables.read_table(lines, options, labelled=labelled)


def _limited(records: Iterator[RawRow]) -> Iterator[RawRow]:
    for count, record in enumerate(records, 1):
        if count > MAX_LABELLED_ROWS:
            cause = f"a file may hold {MAX_LABELLED_ROWS:,} labelled rows. Split it."
            raise RowError(record.number, cause)
        if isinstance(record.text, str) and len(record.text) > MAX_LENGTH:
            cause = f"the text has {len(record.text):,} characters; the limit is {MAX_LENGTH:,}"
            raise RowError(record.number, f"{cause}. Shorten it, or remove the row.")
        yield record


def _text(record: RawRow) -> str:
    if isinstance(record.text, dict | list):
        raise RowError(record.number, "the text is a list or an object. It must be a string.")
    return storable("" if record.text is None else str(record.text))


def _sender(record: RawRow) -> Sender | None:
    """Known only from a time to the second, in the one form that cannot be misread."""
    if not (record.author and isinstance(record.time, str) and ISO_TIME.match(record.time)):
        return None
    try:
        moment = datetime.fromisoformat(record.time)
    except ValueError:
        return None
    return Sender(str(record.author), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def is_fence(line: str) -> bool:
    """A list that was copied from a chat may still have its code block's marks around it."""
    return FENCE.fullmatch(line) is not None


def storable(text: str) -> str:
    """Of the same length, so that spans stay put."""
    return text if text.isascii() else HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)
