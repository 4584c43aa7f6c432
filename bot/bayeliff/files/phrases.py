"""Lists of phrases: words by lines or commas, AutoMod's rules, and Bayeliff's own exports."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bayeliff.files import objects
from bayeliff.files.cells import unguard
from bayeliff.files.columns import candidates, fold
from bayeliff.files.formats import opened
from bayeliff.files.reader import DEFAULTS, is_fence, storable
from bayeliff.files.rows import FileSource, ReadOptions, RowError, quote
from bayeliff.files.source import explained

MAX_BYTES = 8 * 2**20
MAX_CHARACTERS = 2**20  # It is held whole. AutoMod's six full rules are a third of this.
COLUMNS = ("phrase", "list")
LISTS = {"always": True, "never": False}

# A column's name as `fold` leaves it, such as "Banned words".
_NAME = re.compile(
    "(?:bad|banned|blocked|blacklisted|filtered|forbidden)?(?:phrase|keyword|word|term)(?:s|list)?"
)
# Slashes around a pattern, a flag or group, a class with a count, or an escape such as \b.
_REGEX = re.compile(r"^/.*[\[(|+?\\].*/[a-z]*$|\(\?[a-z:]|\[[^\]]+\][+?{]|\\[bdswBDSW]")
_SEPARATORS = "\t;"
_WIDE_COMMAS = re.compile("[\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]")
_KEYWORD_RULE, _PRESET_RULE = "1", "4"
_OTHER_RULES = {"3": "spam", "5": "mention spam", "6": "members' profiles"}
_SCOPES = {"exempt_roles": "exempt roles", "exempt_channels": "exempt channels"}

Rows = list[tuple[int, list[str]]]


@dataclass(slots=True)
class PhraseList:
    always: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # sentences on what cannot be carried

    def extend(self, other: "PhraseList") -> None:
        self.always += other.always
        self.never += other.never
        self.skipped += other.skipped


def from_rule(rule: dict[str, Any]) -> PhraseList:
    """An AutoMod rule, as Discord's API gives it. Wildcards stay as they are written."""
    name = f"the rule {quote(rule['name'])}" if rule.get("name") else "the rule"
    metadata = rule.get("trigger_metadata", rule)
    trigger = str(rule.get("trigger_type", _KEYWORD_RULE)).removesuffix(".0")
    if not isinstance(metadata, dict):
        raise RowError(0, f"{name} is not as Discord writes one.")
    if trigger not in (_KEYWORD_RULE, _PRESET_RULE):
        about = _OTHER_RULES.get(trigger, "something else")
        return PhraseList(skipped=[f"All of {name}: it is about {about}, not words in messages."])
    if rule.get("enabled") is False:
        return PhraseList(skipped=[f"All of {name}: it is switched off."])
    patterns = _strings(metadata.get("regex_patterns"))
    skipped = [f"The regular expression {quote(pattern)} of {name}." for pattern in patterns]
    if metadata.get("presets"):
        skipped.append(f"Discord's own word lists in {name}, which it does not publish.")
    skipped += [f"The {what} of {name}." for key, what in _SCOPES.items() if rule.get(key)]
    keywords, allowed = (_strings(metadata.get(key)) for key in ("keyword_filter", "allow_list"))
    return PhraseList(keywords, allowed, skipped)


def read_phrases(source: FileSource, options: ReadOptions = DEFAULTS) -> PhraseList:
    options = options._replace(max_bytes=min(options.max_bytes, MAX_BYTES))
    with explained(source), opened(source, options) as file:
        lines = list(_bounded(file.pieces))
        if file.format == "json":
            found = _from_json(objects.parse("".join(lines), 1))
        elif file.format == "jsonl":
            found = _from_json([value for _, value in objects.line_values(lines)])
        else:
            found = _from_rows(_split(lines, options), options, is_table=file.format != "lines")
        if not (found.always or found.never or found.skipped):
            raise RowError(0, "it holds no phrases.")
    return found


def _bounded(pieces: Iterable[str]) -> Iterator[str]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_CHARACTERS:
            raise RowError(0, f"a list of phrases must be under {MAX_CHARACTERS:,} characters.")
        yield piece


def _strings(values: object) -> list[str]:
    listed = values if isinstance(values, list) else [values]
    if any(isinstance(value, dict | list) for value in listed):
        raise RowError(0, "a phrase must be a string, not a list or an object.")
    texts = (storable(str(value)).strip() for value in listed if value is not None)
    return [text for text in texts if text]


def _from_json(document: object) -> PhraseList:
    found = PhraseList()
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        if not isinstance(item, dict):
            found.always += _strings(item)
        elif item.keys() & {"trigger_type", "trigger_metadata", "keyword_filter"}:
            found.extend(from_rule(item))
        elif "phrase" in item:
            _add(found, number, _strings(item["phrase"]), item.get("list"))
        else:
            raise RowError(number, 'this is neither an AutoMod rule nor {"phrase": "..."}.')
    return found


def _split(lines: list[str], options: ReadOptions) -> Rows:
    """The rows that hold anything, each with its number."""
    lines = ["\n" if is_fence(line) else line for line in lines]
    marked = [mark for mark in _SEPARATORS if all(mark in line for line in lines if line.strip())]
    reader = csv.reader(
        (line if '"' in line else _WIDE_COMMAS.sub(",", line) for line in lines),
        delimiter=marked[0] if marked else ",",
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE,
        strict=True,
    )
    try:
        return [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        advice = "Mend its quotes, or give --no-quotes if they are only text."
        raise RowError(reader.line_num, f"this row cannot be split ({error}). {advice}") from error


def _from_rows(rows: Rows, options: ReadOptions, *, is_table: bool) -> PhraseList:
    """Under a header, one column holds the phrases. Without one, every cell is a phrase."""
    for place, (_, names) in enumerate(rows):
        column = _phrase_column(names, options, may_be_header=is_table and not place)
        if column is not None:
            return _from_column(rows[place + 1 :], names, column)
    if options.text_column:
        raise RowError(0, f"no column is named {quote(options.text_column)}.")
    if is_table and rows[1:]:
        _refuse_messages(*rows[0])
    found = PhraseList()
    for place, (number, row) in enumerate(rows):
        if row[0].startswith("# ") or (not place and _is_heading(row, is_table=is_table)):
            found.skipped.append(f"Row {number}, {quote(row[0])}, which looks like a heading.")
            continue
        for text in _strings([unguard(cell) for cell in row]):
            if _REGEX.search(text):
                found.skipped.append(f"The regular expression {quote(text)} in row {number}.")
            else:
                found.always.append(text)
    return found


def _refuse_messages(number: int, names: list[str]) -> None:
    """Or every label, author and harmless message in the table would always flag."""
    if len(names) > 1 and candidates(names, "text", None):
        advice = "Leave out --as to import its labels, or choose one column with --text-column."
        raise RowError(number, f"this is a table of messages, not a list of phrases. {advice}")


def _is_heading(row: list[str], *, is_table: bool) -> bool:
    named = _NAME.fullmatch(fold(row[0])) or (is_table and candidates(row, "text", None))
    return len(row) == 1 and bool(named)


def _phrase_column(names: list[str], options: ReadOptions, *, may_be_header: bool) -> int | None:
    if options.text_column:
        return next(iter(candidates(names, "text", options.text_column)), None)
    folded = [fold(name) for name in names]
    if set(COLUMNS) <= set(folded):
        return folded.index(COLUMNS[0])
    named = (column for column, name in enumerate(folded) if _NAME.fullmatch(name))
    return next(named, None) if may_be_header and len(names) > 1 else None


def _from_column(rows: Rows, names: list[str], column: int) -> PhraseList:
    found, lists = PhraseList(), candidates(names, "label", COLUMNS[1])
    for number, row in rows:
        cells = row + [""] * len(names)
        if row != names:
            name = cells[lists[0]] if lists else None
            _add(found, number, _strings(unguard(cells[column])), name)
    return found


def _add(found: PhraseList, number: int, phrases: list[str], name: object) -> None:
    flag = LISTS.get(str(name or "").strip().casefold() or "always")
    if flag is None:
        raise RowError(number, f"the list {quote(name)} is not always or never.")
    (found.always if flag else found.never).extend(phrases)
