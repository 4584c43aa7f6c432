"""Lists of phrases: words by lines or commas, AutoMod's rules, and Bayeliff's own exports."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import ahocorasick

from bayeliff.files import source, tables
from bayeliff.files.reader import DEFAULTS, opened, storable
from bayeliff.files.rows import FileSource, ReadOptions, RowError, candidates, fold, quote
from bayeliff.files.writer import PHRASE_COLUMNS, PHRASE_LISTS, unescape_cell
from bayeliff.model import Classifier

MAX_BYTES = 8 * 2**20
MAX_CHARACTERS = 2**20  # It is held whole. AutoMod's six full rules are a third of this.
MAX_RULES = 100
EXAMINED = 100  # characters of an entry; no phrase is longer
# Log-odds. A word that weighs more is evidence, which a never-flag phrase would hide.
MAX_ALLOWED_WEIGHT = 2.5

# A column's name as `fold` leaves it, such as "Banned words".
_NAME = re.compile(
    "(?:bad|banned|blocked|blacklisted|filtered|forbidden)?(?:phrase|keyword|word|term)(?:s|list)?"
)
_REGEX = re.compile(
    r"""^/.*[\[(|+?\\].*/[a-z]*$ | ^/.+/[gimu]+$ | ^\^\w     # slashes around it, or an anchor
    | \(\?[a-z:=!<] | \([^()]*\|[^()]*\)     # a flag, a group or a choice
    | \w\[[^\]]+\] | \[[^\]]+\][\w+?{\[]     # a class
    | \\[bdswpBDSW.] | \.[*+].               # an escape, or any characters
    | [\w)][?+](?![\w-]+=)[\w:(\[]           # a count, which a link's query is not
    | [\w)]\{\d | ^\d*\}                     # either half of {2,3}, split at its comma""",
    re.VERBOSE,
)
_BULLET = re.compile(
    r"^(?:(?:[-*+>\N{EN DASH}\N{EM DASH}]|\(?(?:\d{1,4}|[a-z])[.)]|\[[ xX]])\s+|\N{BULLET}\s*)+"
)
# Stored whole, such a line would never match the word or site that it is about.
_MARKED_UP = re.compile(
    r"""(?:^|\s)(?:[\#|:=-]+|//|[-=]>)(?:\s|$) | \w:\s | \w{3}\|\w{3}   # a comment or a note
    | ^\|\|.*\^ | ^[\d.]{7,15}\s | ^hxxps?: | \[\.]        # a line of a block list""",
    re.VERBOSE,
)
_WIDE_COMMAS = re.compile("[\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]")
_RULE_KEYS = {"trigger_type", "trigger_metadata", "keyword_filter"}
_KEYWORD_RULE, _PRESET_RULE = "1", "4"
_OTHER_RULES = {"3": "spam", "5": "mention spam", "6": "members' profiles"}
_SCOPES = {"exempt_roles": "exempt roles", "exempt_channels": "exempt channels"}

Rows = list[tuple[int, list[str]]]


@dataclass(slots=True)
class PhraseList:
    always: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # sentences on what cannot be carried

    def add(self, number: int, cell: object) -> None:
        """Add an entry of a word list, as somebody typed it."""
        for text in _strings(cell):
            if _REGEX.search(text := _BULLET.sub("", unescape_cell(text)), endpos=EXAMINED):
                self.skipped.append(f"The regular expression {quote(text)} in row {number}.")
            elif _MARKED_UP.search(text, endpos=EXAMINED):
                self.skipped.append(f"Row {number}, {quote(text)}, which is more than a phrase.")
            else:
                self.always.append(text)

    def add_exported(self, number: int, cell: object, list_name: object) -> None:
        flag = PHRASE_LISTS.get(str(list_name or "").strip().casefold() or "always")
        if flag is None:
            raise RowError(number, f"the list {quote(list_name)} is not always or never.")
        (self.always if flag else self.never).extend(_strings(cell))


def read_phrases(file: FileSource, options: ReadOptions = DEFAULTS) -> PhraseList:
    options = options._replace(max_bytes=min(options.max_bytes, MAX_BYTES))
    with opened(file, options) as (form, _, pieces):
        lines = list(_bounded(pieces))
        if form == "json":
            found = _from_json(source.parse_json("".join(lines), 1))
        elif form == "jsonl":
            found = _from_json([value for _, value in source.line_values(lines)])
        else:
            found = _from_rows(_split(lines, options), options, is_table=form != "lines")
        if found == PhraseList():
            raise RowError(0, "it holds no phrases.")
    return found


def from_rules(rules: Iterable[dict[str, Any]]) -> PhraseList:
    """A server's AutoMod rules, as Discord's API gives them. Wildcards stay as they are.

    An allowed word exempts from its own rule alone, but a never-flag phrase holds everywhere. So
    it is carried only where the two come to the same.
    """
    lists = [(_rule_name(rule), _from_rule(rule)) for rule in rules]
    if len(lists) > MAX_RULES:
        raise RowError(0, f"it holds more than {MAX_RULES} rules, which no one server has.")
    found, keywords = PhraseList(), ahocorasick.Automaton()
    allowing: dict[str, set[int]] = {}  # the rules that allow a word
    for place, (_, rule) in enumerate(lists):
        found.always += rule.always
        for needle in map(_needle, rule.always):
            keywords.add_word(needle, keywords.get(needle, frozenset()) | {place})
        for word in rule.never:
            allowing.setdefault(_needle(word).strip(), set()).add(place)
    keywords.make_automaton()
    for place, (name, rule) in enumerate(lists):
        found.skipped += rule.skipped
        for word in rule.never:
            bare = _needle(word).strip()
            hits = keywords.iter(f" {bare} ") if len(keywords) else ()
            catching = {other for _, places in hits for other in places}
            if _is_evidence(word):
                reason = "it would then count for nothing in any message's score"
            elif place not in catching:
                reason = "no keyword of that rule catches it"
            elif not catching <= allowing[bare]:
                reason = "another rule blocks it"
            else:
                found.never.append(word)
                continue
            found.skipped.append(f"Allowing {quote(word)} in {name}: {reason}.")
    return found


def _needle(keyword: str) -> str:
    """Its words, with a space at each end that has no wildcard."""
    words = " ".join(re.findall(r"\w+|[^\s*./-]", keyword[:EXAMINED].casefold()))
    before, after = ("" if edge == "*" else " " for edge in (keyword[0], keyword[-1]))
    return before + words + after


def _is_evidence(word: str) -> bool:
    """By itself, or as one of a class, such as "kill", that counts beside other words."""
    starter, word = Classifier.starter(), word.strip("*")[:EXAMINED]
    result = starter.classify(word)
    return any(starter.classes(word)) or result.log_odds - result.prior > MAX_ALLOWED_WEIGHT


def _rule_name(rule: dict[str, Any]) -> str:
    return f"the rule {quote(rule['name'])}" if rule.get("name") else "the rule"


def _from_rule(rule: dict[str, Any]) -> PhraseList:
    name, metadata = _rule_name(rule), rule.get("trigger_metadata", rule)
    trigger = str(rule.get("trigger_type", _KEYWORD_RULE)).removesuffix(".0")
    if trigger not in (_KEYWORD_RULE, _PRESET_RULE):
        about = _OTHER_RULES.get(trigger, "something else")
        return PhraseList(skipped=[f"All of {name}: it is about {about}, not words in messages."])
    if not isinstance(metadata, dict):
        raise RowError(0, f"{name} is not as Discord writes one.")
    if rule.get("enabled") is False:
        return PhraseList(skipped=[f"All of {name}: it is switched off."])
    patterns = _strings(metadata.get("regex_patterns"))
    skipped = [f"The regular expression {quote(pattern)} of {name}." for pattern in patterns]
    if metadata.get("presets"):
        skipped.append(f"Discord's own word lists in {name}, which it does not publish.")
    skipped += [f"The {what} of {name}." for key, what in _SCOPES.items() if rule.get(key)]
    keywords, allowed = (_strings(metadata.get(key)) for key in ("keyword_filter", "allow_list"))
    return PhraseList(keywords, allowed, skipped)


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
    items = document if isinstance(document, list) else [document]
    found = from_rules(_rules_in(items))
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            found.add(number, item)
        elif "phrase" in item:
            found.add_exported(number, item["phrase"], item.get("list"))
        elif not any(_rules_in(item)):
            raise RowError(number, 'this is neither an AutoMod rule nor {"phrase": "..."}.')
    return found


def _rules_in(value: object) -> Iterator[dict[str, Any]]:
    """At any depth: a backup of a whole server keeps them under a key."""
    if isinstance(value, dict) and value.keys() & _RULE_KEYS:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _rules_in(inner)


def _split(lines: list[str], options: ReadOptions) -> Rows:
    """The rows that hold anything, split at a mark that most lines have, or else at commas."""
    lines = ["\n" if tables.CODE_FENCE.fullmatch(line) else line for line in lines]
    plain = [line for line in lines if line.strip() and not _REGEX.search(line, endpos=EXAMINED)]
    marks = (mark for mark in "\t;|" if 2 * sum(mark in line for line in plain) > len(plain))
    header = tables.Header(0, [], next(marks, ","), padded=True)
    lines = [line if '"' in line else _WIDE_COMMAS.sub(",", line) for line in lines]
    return [(n, row) for n, row in tables.split(lines, header, options) if "".join(row).strip()]


def _from_rows(rows: Rows, options: ReadOptions, *, is_table: bool) -> PhraseList:
    """Under a header, one column holds the phrases. Without one, every cell is a phrase."""
    widths = Counter(len(_strings(row)) for _, row in rows)
    has_columns = any(2 * n > max(2, len(rows)) for width, n in widths.items() if width > 1)
    for place, (number, names) in enumerate(rows[: source.HEAD_LINES]):
        columns = _phrase_columns(names, options, may_be_header=is_table or has_columns)
        if columns:
            found = _from_column(rows[place + 1 :], names, columns[0])
            if not (is_table or options.text_column):  # Plain text seldom has a header.
                found.skipped.append(f"The columns beside {quote(names[columns[0]])}.")
            return found
        if len(_strings(names)) > 1 and not options.text_column:  # Above it was only a title.
            if rows[place + 1 :] and is_table and candidates(names, "text"):
                advice = (
                    "Leave out --as to import its labels, or choose a column with --text-column."
                )
                raise RowError(number, f"this is a table of messages, not of phrases. {advice}")
            if has_columns:
                cause = f"{quote(', '.join(names))} may be phrases, or one with its details"
                advice = "Put one phrase on each line, or add a header with a column 'phrase'."
                raise RowError(number, f"{cause}. {advice}")
            break
    if options.text_column:
        raise RowError(0, f"no column is named {quote(options.text_column)}.")
    found = PhraseList()
    for place, (number, row) in enumerate(rows):
        if re.match("#+ ", row[0]) or (not place and _is_heading(row, is_table=is_table)):
            found.skipped.append(f"Row {number}, {quote(row[0])}, which looks like a heading.")
        else:
            found.add(number, row)
    return found


def _is_heading(row: list[str], *, is_table: bool) -> bool:
    named = _NAME.fullmatch(fold(row[0])) or (is_table and candidates(row, "text"))
    return len(_strings(row)) == 1 and bool(named)


def _phrase_columns(names: list[str], options: ReadOptions, *, may_be_header: bool) -> list[int]:
    if options.text_column:
        return candidates(names, "text", options.text_column)
    folded = [fold(name) for name in names]
    if set(PHRASE_COLUMNS) <= set(folded):
        return [folded.index("phrase")]
    named = [column for column, name in enumerate(folded) if _NAME.fullmatch(name)]
    return named if may_be_header and len(_strings(names)) > 1 else []


def _from_column(rows: Rows, names: list[str], column: int) -> PhraseList:
    found, lists = PhraseList(), candidates(names, "label", "list")
    for number, row in rows:
        cells = row + [""] * len(names)
        if row == names:  # again, where two files were joined
            continue
        if lists:
            found.add_exported(number, unescape_cell(cells[column]), cells[lists[0]])
        else:
            found.add(number, cells[column])
    return found
