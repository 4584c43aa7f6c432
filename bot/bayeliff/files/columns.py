"""Which column or JSON key holds the text, the label, and the rest."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bayeliff.files.rows import ReadOptions, RowError, quote

# Names as `fold` leaves them. A name of the second group counts only when none of the first is
# there, so a moderator's "comment" beside "text" is no ambiguity.
USUAL_NAMES = {
    "text": (
        {"text", "message", "content", "commenttext"},
        {"contents", "comment", "body", "messagetext", "messagecontent", "tweet"},
    ),
    "label": (
        {"label", "toxic", "verdict", "abusive"},
        {"target", "toxicity", "istoxic", "isabusive", "labels"},
    ),
    "kind": ({"kind"},),
    "author": ({"authorid", "userid"}, {"author", "user", "username", "sender"}),
    "time": ({"timestamp"}, {"date", "time", "datetime", "createdat"}),
}
MAX_COLUMNS = 2000
MAX_NAMES_SHOWN = 8
UNLABELLED_ADVICE = "To import a file that has no labels, give --as abusive, fine or phrases."


class Columns(NamedTuple):
    text: int
    label: int | None
    kind: int | None
    author: int | None
    time: int | None


@lru_cache(MAX_COLUMNS)
def fold(name: str) -> str:
    """Reduce a name to its letters and digits, so that `Comment Text` is `comment_text`."""
    return "".join(filter(str.isalnum, name.casefold()))


def candidates(names: Sequence[str], role: str, chosen: str | None) -> list[int]:
    if chosen is not None and names.count(chosen) == 1:
        return [names.index(chosen)]
    folded = [fold(name) for name in names]
    for group in USUAL_NAMES[role] if chosen is None else [{fold(chosen)}]:
        if found := [index for index, name in enumerate(folded) if name and name in group]:
            return found
    return []


def find_columns(
    names: Sequence[str], number: int, options: ReadOptions, *, labelled: bool
) -> Columns:
    """Only if `labelled` is it a fault that no one column holds the label."""
    if len(names) > MAX_COLUMNS:
        raise RowError(number, f"a row may have {MAX_COLUMNS:,} columns or keys. Remove some.")
    try:
        text = _required(names, number, "text", options.text_column)
        if labelled:
            _required(names, number, "label", options.label_column)
    except RowError as error:
        if labelled and not candidates(names, "label", options.label_column):
            raise RowError(number, f"{error} {UNLABELLED_ADVICE}") from None
        raise
    others = (_optional(names, role, None) for role in ("kind", "author", "time"))
    return Columns(text, _optional(names, "label", options.label_column), *others)


def _optional(names: Sequence[str], role: str, chosen: str | None) -> int | None:
    found = candidates(names, role, chosen)
    return found[0] if len(found) == 1 else None


def _required(names: Sequence[str], number: int, role: str, chosen: str | None) -> int:
    found = candidates(names, role, chosen)
    if len(found) == 1:
        return found[0]
    if found:
        rivals = " or ".join(quote(names[index]) for index in found[:MAX_NAMES_SHOWN])
        cause = f"the {role} could be in {rivals}. Keep one"
    else:
        seen = ", ".join(map(quote, names[:MAX_NAMES_SHOWN])) or "nothing"
        cause = f"no column is named {quote(chosen or role)} (found {seen}). Name one so"
    raise RowError(number, f"{cause}, or choose with --{role}-column.")
