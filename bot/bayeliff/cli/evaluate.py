"""`bayeliff evaluate`: how well the model does on a labelled file."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from bayeliff.cli import options
from bayeliff.cli.output import excerpt, percent, print_json, progress, table
from bayeliff.files import FileError, Row, read_rows
from bayeliff.files.drafts import replacing

if TYPE_CHECKING:
    from bayeliff.evaluation.comparison import Comparison, Measures, Mistake


def add_parser(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "evaluate", "measure the model on a labelled file")
    options.add_file(parser, labelled=True)
    parser.add_argument(
        "--train",
        type=Path,
        metavar="FILE",
        help="labels for the textbook model; default: cross-validate it on the file itself",
    )
    parser.add_argument("--chart", type=_png, metavar="FILE.png", help="draw catch against alarms")
    options.add_server(parser, required=False)
    parser.set_defaults(run=run)


def run(args: Namespace) -> int:
    from bayeliff.cli.judging import load_judge
    from bayeliff.evaluation.comparison import compare

    judge = load_judge(args)
    training = _labelled(args.train, args) if args.train else None
    comparison = compare(judge, _labelled(args.file, args), training, progress)
    if args.json:
        print_json(comparison.as_json())
    else:
        print(*_describe(comparison, cross_validated=training is None), sep="\n\n")
    if args.chart:
        _draw(comparison, args.chart)
    return 0


def _png(name: str) -> Path:
    if not name.lower().endswith(".png"):
        raise ArgumentTypeError("the chart is a PNG picture, so its name must end in .png")
    return Path(name)


def _labelled(path: Path, args: Namespace) -> list[Row]:
    rows = list(progress(read_rows(path, options.read_options(args), labelled=True), "Reading"))
    if all(row.label is None for row in rows):
        raise FileError(f"{path} holds no labelled rows.")
    return rows


def _describe(comparison: "Comparison", *, cross_validated: bool) -> list[str]:
    return [
        "\n".join(_counts(comparison)),
        table(_measures(comparison)),
        _textbook_note(comparison, cross_validated=cross_validated),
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
