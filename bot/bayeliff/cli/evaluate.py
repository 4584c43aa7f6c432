"""`bayeliff evaluate`: how well the model does on a labelled file."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import excerpt, note, percent, print_json, progress, table
from bayeliff.files import FileError, ReadOptions, Row, read_rows
from bayeliff.files.drafts import replacing

if TYPE_CHECKING:
    from bayeliff.evaluation.comparison import Comparison, Measures, Mistake


def _png(_context: click.Context, _option: click.Parameter, name: str | None) -> Path | None:
    if name is not None and not name.lower().endswith(".png"):
        raise click.BadParameter("the chart is a PNG picture, so its name must end in .png")
    return Path(name) if name else None


@click.command()
@options.file
@click.option(
    "--train",
    type=options.PATH,
    metavar="FILE",
    help="Labels for the textbook model. Default: cross-validate it on the file itself.",
)
@click.option("--chart", callback=_png, metavar="FILE.png", help="Draw catch against alarms.")
@options.server(required=False)
@options.as_json
@options.reading_labels
def evaluate(
    file: Path,
    train: Path | None,
    chart: Path | None,
    target: Target,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Measure the model on a labelled file; - is standard input."""
    from bayeliff.cli.judging import load_judge
    from bayeliff.evaluation.comparison import compare

    judge, rules = load_judge(target)
    training = _labelled(train, reading) if train else None
    comparison = compare(partial(rules.judge, judge), _labelled(file, reading), training, progress)
    if as_json:
        print_json(comparison.as_json())
    else:
        print(*_describe(comparison, cross_validated=training is None), sep="\n\n")
    if chart:
        _draw(comparison, chart)


def _labelled(path: Path, reading: ReadOptions) -> list[Row]:
    rows = list(progress(read_rows(path, reading, labelled=True, remark=note), "Reading"))
    if all(row.label is None and row.kind != "distress" for row in rows):
        raise FileError(f"{path} holds no labelled rows.")
    return rows


def _describe(comparison: "Comparison", *, cross_validated: bool) -> list[str]:
    return [
        "\n".join(_counts(comparison)),
        table(_measures(comparison)),
        _textbook_note(comparison, cross_validated=cross_validated),
        *_kinds(comparison),
        *_mistakes("Worst false alarms", comparison.false_alarms),
        *_mistakes("Worst misses", comparison.misses),
    ]


def _counts(comparison: "Comparison") -> list[str]:
    lines = [f"Messages: {comparison.abusive:,} abusive, {comparison.fine:,} fine."]
    if comparison.unlabelled:
        lines.append(f"Rows without a label, skipped: {comparison.unlabelled:,}")
    if comparison.taught:
        lines.append(f"Already labelled on this server, which flatters it: {comparison.taught:,}")
    return lines


def _measures(comparison: "Comparison") -> list[tuple[str, ...]]:
    names = ["", "Precision", "Recall", "Fine messages flagged", "ROC AUC"]
    names += [f"Catch at {rate:.1%} alarms" for rate in comparison.bayeliff.catch]
    columns = [_column(name, measures) for name, measures in comparison.models().items()]
    return list(zip(names, *columns, strict=True))


def _column(name: str, measures: "Measures") -> list[str]:
    rates = map(percent, (measures.precision, measures.recall, measures.alarm_rate))
    auc = "-" if measures.auc is None else f"{measures.auc:.3f}"
    return [name, *rates, auc, *map(percent, measures.catch.values())]


def _textbook_note(comparison: "Comparison", *, cross_validated: bool) -> str:
    if comparison.textbook is None:
        textbook = "There are too few labelled words of each kind to train the textbook model."
    elif cross_validated:
        textbook = "The textbook model was cross-validated on this file: a home advantage."
    else:
        textbook = "The textbook model was trained on the --train file."
    return f"{textbook}\nCatch is the abuse caught when that share of fine messages is flagged."


def _kinds(comparison: "Comparison") -> list[str]:
    """A file that names no kinds can show only the false alarms."""
    rows = [["Kind", "False alarms", "Rows", "Found", "Named rightly"]] + [
        [kind, *(f"{n:,}" for n in (count.false_alarms, count.rows, count.found, count.named))]
        for kind, count in comparison.kinds.items()
        if count.rows or count.false_alarms
    ]
    width = None if any(count.rows for count in comparison.kinds.values()) else 2
    return [table([row[:width] for row in rows])] if rows[1:] else []


def _mistakes(title: str, mistakes: list["Mistake"]) -> list[str]:
    lines = [f"{row:>7}  {percent(score):>6}  {excerpt(text)}" for row, score, text in mistakes]
    return ["\n".join([f"{title} (row, score, text):", *lines])] if lines else []


def _draw(comparison: "Comparison", path: Path) -> None:
    from bayeliff.charts import Chart, Series, draw

    if comparison.bayeliff.auc is None:
        raise FileError("A chart needs both abusive and fine messages.")
    series = [
        Series(name, [100 * rate for rate in each.curve], [100 * y for y in each.curve.values()])
        for name, each in comparison.models().items()
    ]
    labels = {"x_label": "Fine messages flagged (%)", "y_label": "Abuse caught (%)"}
    with replacing(path) as draft:
        draft.write_bytes(draw(Chart("Catch against false alarms", series, log_x=True, **labels)))
