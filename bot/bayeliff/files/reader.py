"""The one streaming reader: it tells a file's format, and checks each row's text and label."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from bayeliff.files import exporter, rows, source, tables
from bayeliff.files.rows import FileError, FileSource, ReadOptions, Record, Row, RowError, quote
from bayeliff.model.result import KINDS, Kind
from bayeliff.text.markup import MAX_LENGTH

DEFAULTS = ReadOptions()
MAX_LABELLED_ROWS = 1_000_000  # Labelled rows are held in memory; others only stream past.
UNREADABLE = {
    **dict.fromkeys(("xls", "xlsb", "ods", "numbers"), "a workbook. Save it as .xlsx or CSV UTF-8"),
    **dict.fromkeys(("zip", "7z", "rar", "tar", "bz2", "xz"), "an archive. Unpack it"),
    **dict.fromkeys(("html", "htm", "pdf", "docx"), "a document. Export it as JSON or CSV"),
}
# A message that merely starts with a bracket, such as "[12:30] hi", does not match.
JSON_START = re.compile(r'\s*(?:\{\s*(?:"|$)|\[\s*(?:[{"]|$))')
# Half an emoji, cut by another program, cannot be stored or printed.
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")

OnRemark = Callable[[str], None]


def read_rows(
    file: FileSource,
    options: ReadOptions = DEFAULTS,
    *,
    labelled: bool = False,
    remark: OnRemark = lambda _: None,
) -> Iterator[Row]:
    """Yield a file's messages in order; `-` is standard input.

    Labels are read only if `labelled`, and a row left unlabelled then has the label None.
    Only then is a text past MAX_LENGTH refused: a scan can pass over it and go on.
    """
    if labelled:
        yield from read_lessons(file, options, None, remark)
        return
    with _records(file, options, labelled=False) as records:
        for each in records:
            is_bare = each.author is None and each.time is None
            yield Row(each.number, _text(each), None, None, None if is_bare else each)


def read_lessons(
    file: FileSource, options: ReadOptions, verdict: bool | None, remark: OnRemark
) -> Iterator[Row]:
    """The rows to teach. With a `verdict` the file needs no labels, and each row gets that one."""
    labels = LabelReader(options)
    with _records(file, options, labelled=verdict is None) as records:
        for record, text in _limited(records):
            if verdict is None:
                yield Row(record.number, text, labels.verdict(record), labels.kind(record))
            elif record.label is not None and labels.says(record.label) == (not verdict):
                cause = f"this row has the opposite label, {quote(record.label)}"
                raise RowError(record.number, f"{cause}. Leave out --as to use the file's labels.")
            elif text.strip() and not tables.CODE_FENCE.fullmatch(text):
                yield Row(record.number, text, verdict, labels.kind(record))
    labels.report_unknown_kinds(remark)


def read_classes(file: FileSource, options: ReadOptions = DEFAULTS) -> Iterator[tuple[str, str]]:
    """Yield (text, label) for each labelled row, with any string as the label."""
    spellings: dict[str, str] = {}  # Letter case is ignored, and the first spelling kept.
    with _records(file, options, labelled=True) as records:
        for record, text in _limited(records):
            if label := _class_of(record):
                yield text, spellings.setdefault(label.casefold(), label)


def storable(text: str) -> str:
    """Of the same length, so that spans stay put."""
    return text if text.isascii() else HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


class Opened(NamedTuple):
    format: str
    first: str  # the first line that is not blank; empty if there is none
    lines: Iterator[str]  # all of them, or a JSON document's blocks


@contextmanager
def opened(file: FileSource, options: ReadOptions) -> Iterator[Opened]:
    """The format is as the options say, else by the file's name, else by its first lines."""
    named = options.format or rows.extension(file.name)
    if what := UNREADABLE.get(named):
        raise FileError(f"{file.name} is {what} first.")
    with source.explained(file), source.open_bytes(file, options.max_bytes) as content:
        if named in ("xlsx", "xlsm"):
            with tables.open_workbook(content, options) as lines:
                yield Opened("xlsx", *_first_line(lines))
            return
        with closing(source.TextReader(content, options)) as reader:
            first, lines = _first_line(iter(reader))
            known = options.format or _format_by_name(named, first)
            reader.by_line = known != "json"
            lines = source.whole_lines(lines) if reader.by_line else lines
            is_live = file == rows.STANDARD_STREAM
            yield Opened(known, first, lines) if known else _sniffed(first, lines, options, is_live)


def _first_line(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    for blanks, line in enumerate(lines):
        if line.strip():
            return line, chain(repeat("\n", blanks), [line], lines)
    return "", iter(())


def _format_by_name(named: str, first: str) -> str | None:
    if named == "jsonl":
        return "json" if first.lstrip().startswith("[") else named
    if named in rows.FORMATS and named != "json":
        return named
    if named == "json" or JSON_START.match(first):
        return "jsonl" if source.is_json_line(first) else "json"
    return None


def _sniffed(first: str, lines: Iterator[str], options: ReadOptions, is_live: bool) -> Opened:
    """Live input is kept waiting only if its first line could be more than a message."""
    if options.text_column:
        return Opened("csv", first, lines)
    is_unusual = (
        first[:1] == "=" or exporter.LOG_LINE.match(first) or tables.is_table([first], options)
    )
    if is_live and not is_unusual:
        return Opened("lines", first, lines)
    head, lines = source.peek(lines)
    if exporter.is_transcript(head):
        return Opened("transcript", first, lines)
    if tables.is_table(head, options):
        return Opened("csv", first, lines)
    exporter.refuse_log(head)
    return Opened("lines", first, lines)


@contextmanager
def _records(
    file: FileSource, options: ReadOptions, *, labelled: bool
) -> Iterator[Iterator[Record]]:
    with opened(file, options) as (form, first, lines):
        if not first:
            yield iter(())
        elif form == "json":
            values = source.document_values(lines, is_list=first.lstrip().startswith("["))
            yield _json_records(values, options, labelled=labelled)
        elif form == "jsonl":
            yield _json_records(source.line_values(lines), options, labelled=labelled)
        elif labelled and (form == "transcript" or options.format == "lines"):
            raise RowError(0, f"plain lines hold no labels. {rows.UNLABELLED_ADVICE}")
        elif form == "transcript":
            yield exporter.written(exporter.transcript_messages(lines))
        elif form == "lines" and not labelled:
            yield (Record(number, "", line.rstrip("\r\n")) for number, line in enumerate(lines, 1))
        else:
            yield tables.read_table(lines, options, labelled=labelled)


def _json_records(
    values: source.Values, options: ReadOptions, *, labelled: bool
) -> Iterator[Record]:
    @lru_cache(64)  # A file's objects have few shapes.
    def find_keys(names: tuple[str, ...]) -> list[str | None]:
        columns = rows.find_columns(names, number, options, labelled=labelled)
        return [None if column is None else names[column] for column in columns]

    empty = 0
    for number, value in values:
        item = {options.text_column or "text": value} if isinstance(value, str) else value
        if not isinstance(item, dict):
            raise RowError(number, 'this is not an object such as {"text": "...", "label": 0}.')
        is_exported = "author" in item and exporter.is_message(item)
        if is_exported and exporter.is_notice(item):
            continue
        keys = find_keys(tuple(item))
        record = Record(number, keys[1] or "", *map(item.get, keys))
        if is_exported and isinstance(record.text, str | None):
            exporter.complete(record, item)
        if not record.text:
            rows.check_empty(empty := empty + 1, number)
        yield record


def _limited(records: Iterator[Record]) -> Iterator[tuple[Record, str]]:
    """Each with its text, within the limits for what is held in memory."""
    for count, record in enumerate(records, 1):
        if count > MAX_LABELLED_ROWS:
            cause = f"a file may hold {MAX_LABELLED_ROWS:,} labelled rows. Split it."
            raise RowError(record.number, cause)
        if len(text := _text(record)) > MAX_LENGTH:
            cause = f"the text has {len(text):,} characters; the limit is {MAX_LENGTH:,}"
            raise RowError(record.number, f"{cause}. Shorten it, or remove the row.")
        yield record, text


def _text(record: Record) -> str:
    if isinstance(record.text, str):
        return storable(record.text)
    if isinstance(record.text, dict | list):
        raise RowError(record.number, "the text is a list or an object. It must be a string.")
    return "" if record.text is None else str(record.text)


class LabelReader:
    """What the values in the label and kind columns mean."""

    def __init__(self, options: ReadOptions) -> None:
        abusive = {_plain(label): True for label in options.abusive_labels}
        fine = {_plain(label): False for label in options.fine_labels}
        if both := abusive.keys() & fine.keys():
            raise FileError(f"The label {quote(min(both))} cannot be both abusive and fine.")
        self._known = rows.USUAL_LABELS | abusive | fine
        self._unknown_kinds, self._example = 0, ""

    def says(self, label: object) -> bool | None:
        """None if the label is blank or unknown."""
        return self._known.get(_plain(str(label)))

    def verdict(self, record: Record) -> bool | None:
        """None for a row that was left unlabelled."""
        label = "" if record.label is None else str(record.label)
        if label not in self._known and (label := _plain(label)) not in self._known:
            label = _class_of(record)
        if label not in self._known:
            cause = (
                f"the label {quote(record.label)} is not 0/1, true/false, yes/no or abusive/fine"
            )
            advice = "Change it, or give its meaning with --abusive-label or --fine-label."
            raise RowError(record.number, f"{cause}. {advice}")
        return self._known[label]

    def kind(self, record: Record) -> Kind | None:
        """A column named `kind` may mean something else, so an unknown value is only reported."""
        if not record.kind or (name := str(record.kind).strip().casefold()) in ("", "none", "fine"):
            return None
        if name not in KINDS:
            self._unknown_kinds += 1
            self._example = self._example or f"{quote(record.kind)} in row {record.number}"
        return next((kind for kind in KINDS if kind == name), None)

    def report_unknown_kinds(self, remark: OnRemark) -> None:
        if count := self._unknown_kinds:
            kinds = f"The kinds are {', '.join(KINDS)}."
            remark(f"Rows read without their kind, such as {self._example}: {count:,}. {kinds}")


def _class_of(record: Record) -> str:
    """The label as it is written, but for Jigsaw's: a share of raters, or -1 for none."""
    label = "" if record.label is None else str(record.label).strip()
    column, number = rows.fold(record.label_column), _number(label)
    if column in ("target", "toxicity") and 0 <= number <= 1:
        return "1" if number >= 0.5 else "0"
    return "" if (column, number) == ("toxic", -1) else label


@lru_cache(64)
def _plain(label: str) -> str:
    """One spelling for `Yes` and `yes`, and for `1`, `1.0` and `1,0`."""
    number = _number(label)
    return str(int(number)) if number.is_integer() else label.strip().casefold()


def _number(label: str) -> float:
    try:
        return float(label.replace(",", "."))
    except ValueError:
        return math.nan
