"""What the values in a label column mean."""

from bayeliff.files.columns import fold
from bayeliff.files.rows import FileError, ReadOptions, Record, RowError, quote

USUAL_LABELS: dict[str, bool | None] = {
    **dict.fromkeys(("1", "true", "yes", "y", "abusive", "toxic"), True),
    **dict.fromkeys(("0", "false", "no", "n", "fine", "ok", "non-toxic", "not toxic"), False),
    "": None,
}
# Jigsaw's files give the share of raters who objected, or -1 for a row that nobody rated.
SHARE_COLUMNS = frozenset({"target", "toxicity"})
ABUSIVE_SHARE = 0.5
UNRATED = ("toxic", -1)


def spelling(value: object) -> str:
    return "" if value is None else str(value).strip()


class LabelReader:
    """Turns labels into verdicts; None stands for a row that was left unlabelled."""

    def __init__(self, options: ReadOptions) -> None:
        abusive = {label.strip().casefold(): True for label in options.abusive_labels}
        fine = {label.strip().casefold(): False for label in options.fine_labels}
        if both := abusive.keys() & fine.keys():
            raise FileError(f"The label {quote(min(both))} cannot be both abusive and fine.")
        self._known = USUAL_LABELS | abusive | fine

    def verdict(self, record: Record) -> bool | None:
        label = spelling(record.label).casefold()
        return self._known[label] if label in self._known else self._numeric(label, record)

    def _numeric(self, label: str, record: Record) -> bool | None:
        try:
            number = float(label.replace(",", "."))
        except ValueError:
            raise _unknown(record) from None
        column = fold(record.label_column)
        if number.is_integer() and str(int(number)) in self._known:
            return self._known[str(int(number))]
        if column in SHARE_COLUMNS and 0 <= number <= 1:
            return number >= ABUSIVE_SHARE
        if (column, number) == UNRATED:
            return None
        raise _unknown(record)


def _unknown(record: Record) -> RowError:
    return RowError(
        record.number,
        f"the label {quote(record.label)} is not 0/1, true/false, yes/no or abusive/fine. "
        "Change it, or give its meaning with --abusive-label or --fine-label.",
    )
