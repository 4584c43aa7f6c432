"""What the values in the label and kind columns mean."""

import math
from collections.abc import Callable

from bayeliff.files.columns import fold
from bayeliff.files.rows import FileError, RawRow, ReadOptions, RowError, quote
from bayeliff.model.kinds import KINDS, Kind

USUAL_LABELS: dict[str, bool | None] = {
    **dict.fromkeys(("1", "true", "yes", "y", "abusive", "toxic"), True),
    **dict.fromkeys(("0", "false", "no", "n", "fine", "ok", "non-toxic", "not toxic"), False),
    "": None,
}
# Jigsaw's files give the share of raters who objected, or -1 for a row that nobody rated.
SHARE_COLUMNS = frozenset({"target", "toxicity"})
ABUSIVE_SHARE = 0.5
UNRATED = ("toxic", -1)
NO_KIND = ("", "none", "fine")


def class_of(record: RawRow) -> str:
    """The label as it is written, except that Jigsaw's numbers become 0, 1 or a blank."""
    label = _written(record)
    column, number = fold(record.label_column), _number(label)
    if column in SHARE_COLUMNS and 0 <= number <= 1:
        return str(int(number >= ABUSIVE_SHARE))
    return "" if (column, number) == UNRATED else label


class LabelReader:
    """Turns labels into verdicts; None stands for a row that was left unlabelled."""

    def __init__(self, options: ReadOptions) -> None:
        abusive = {_plain(label): True for label in options.abusive_labels}
        fine = {_plain(label): False for label in options.fine_labels}
        if both := abusive.keys() & fine.keys():
            raise FileError(f"The label {quote(min(both))} cannot be both abusive and fine.")
        self._known = USUAL_LABELS | abusive | fine

    def says(self, label: object) -> bool | None:
        """None if the label is blank or unknown."""
        return self._known.get(_plain(str(label)))

    def verdict(self, record: RawRow) -> bool | None:
        label = _written(record)
        if label not in self._known and (label := _plain(label)) not in self._known:
            label = class_of(record)
        if label not in self._known:
            raise _unknown(record)
        return self._known[label]


class KindReader:
    """A column named `kind` may mean something else, so an unknown value is only reported."""

    def __init__(self) -> None:
        self._unknown = 0
        self._example = ""

    def kind(self, record: RawRow) -> Kind | None:
        if not record.kind or (name := str(record.kind).strip().casefold()) in NO_KIND:
            return None
        if name not in KINDS:
            self._unknown += 1
            self._example = self._example or f"{quote(record.kind)} in row {record.number}"
        return next((kind for kind in KINDS if kind == name), None)

    def report(self, remark: Callable[[str], None]) -> None:
        if self._unknown:
            remark(
                f"Rows read without their kind, such as {self._example}: {self._unknown:,}. "
                f"The kinds are {', '.join(KINDS)}."
            )


def _written(record: RawRow) -> str:
    return "" if record.label is None else str(record.label).strip()


def _plain(label: str) -> str:
    """One spelling for `Yes` and `yes`, and for `1`, `1.0` and `1,0`."""
    number = _number(label)
    return str(int(number)) if number.is_integer() else label.strip().casefold()


def _number(label: str) -> float:
    try:
        return float(label.replace(",", "."))
    except ValueError:
        return math.nan


def _unknown(record: RawRow) -> RowError:
    return RowError(
        record.number,
        f"the label {quote(record.label)} is not 0/1, true/false, yes/no or abusive/fine. "
        "Change it, or give its meaning with --abusive-label or --fine-label.",
    )
