"""Which column or JSON key holds the text, and which the label."""

from collections.abc import Sequence
from typing import NamedTuple

from bayeliff.files.rows import ReadOptions, RowError, quote

# Names as `fold` leaves them. A name of the second group counts only when none of the first is
# there, so a moderator's "comment" beside "text" is no ambiguity.
USUAL_NAMES = {
    "text": (
        {"text", "message", "content", "commenttext"},
        {"comment", "body", "messagetext", "messagecontent", "tweet"},
    ),
    "label": (
        {"label", "toxic", "verdict", "abusive"},
        {"target", "toxicity", "istoxic", "isabusive", "labels"},
    ),
}
MAX_NAMES_SHOWN = 8


class Columns(NamedTuple):
    text: int
    label: int | None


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
    text = _find(names, number, "text", options.text_column)
    label = _find(names, number, "label", options.label_column) if labelled else None
    return Columns(text, label)


def _find(names: Sequence[str], number: int, role: str, chosen: str | None) -> int:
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
