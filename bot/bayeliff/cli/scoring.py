"""`check`, `scan` and `evaluate`: what the starter, or a server's model, makes of texts."""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from bayeliff.cli import options, output
from bayeliff.cli.options import Target
from bayeliff.cli.output import excerpt, note, percent, print_json, printable, progress
from bayeliff.errors import BayeliffError
from bayeliff.files import FileError, ReadOptions, Row, read_rows
from bayeliff.files.writer import replacing
from bayeliff.model import Classifier
from bayeliff.model.result import HARMS
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings
from bayeliff.text.markup import MAX_LENGTH

if TYPE_CHECKING:
    from bayeliff.evaluation import Comparison, Measures
    from bayeliff.scanning.replaying import Pattern
    from bayeliff.state.app import App, Server

MAX_WORDS_SHOWN = 10
ROWS_NAMED = 10
UNSCORED = {"probability": None, "flagged": False, "kind": None, "reason": "too long"}


def load_judge(target: Target) -> tuple[Judge, Rules]:
    """With the rules of the server as a whole, since a file names no channel."""
    if target.server is None:
        if target.db:
            note("Without --server, the starter model is used and --db is not read.")
        return Judge(Classifier.starter().with_cache()), Rules.of(Settings())
    return target.with_server(_of_server)


async def _of_server(app: "App", server: "Server") -> tuple[Judge, Rules]:
    judge = await app.judge(server)
    judge.classifier = judge.classifier.with_cache()
    return judge, Rules.of(server.settings)


def summary(judgement: Judgement) -> dict[str, Any]:
    return {
        "probability": judgement.probability,
        "flagged": judgement.flagged,
        "kind": judgement.named_kind,
        "reason": judgement.reason,
    }


@click.command(cls=options.TextCommand)
@options.text
@options.server(required=False)
@options.as_json
def check(text: str, target: Target, as_json: bool) -> None:
    """Score one text and show the words' weights.

    Put -- before a text that looks like an option.
    """
    judge, rules = load_judge(target)
    judgement = rules.judge(judge, text)
    if as_json:
        evidence = [word._asdict() for word in judgement.result.evidence]
        print_json(summary(judgement) | {"prior": judgement.result.prior, "evidence": evidence})
    else:
        working = [*_parts_not_scored(judgement, text), *_weights(judgement, text)]
        print(_verdict(judgement), *working, sep="\n")


def _verdict(judgement: Judgement) -> str:
    because = {
        "model": "",
        "label": " by a moderator's label on this text",
        "phrase": f' by the phrase "{printable(judgement.phrase)}"',
    }
    verdict = "Flagged" if judgement.flagged else "Passed"
    line = f"{verdict}{because[judgement.reason]}. Score: {percent(judgement.probability)}"
    if judgement.kind == "distress":
        signs = ", ".join(excerpt(word.word) for word in judgement.result.distress_evidence[:3])
        advice = "It is not flagged, but its writer may need help."
        return f"{line}\nKind: distress. {advice}\nSigns of it: {signs}"
    return f"{line}\nKind: {judgement.named_kind}" if judgement.named_kind else line


def _parts_not_scored(judgement: Judgement, text: str) -> Iterator[str]:
    """Why some of the text's words have no weight below."""
    for phrase in dict.fromkeys(match.phrase.text for match in judgement.matches if not match.flag):
        yield f'Left out of the score: the never-flag phrase "{printable(phrase)}"'
    result = judgement.result
    if 0 < len(result.evidence) < len(result.normalised.split()):
        yield f"Scored by its worst passage: {excerpt(text[slice(*result.span)])}"


def _weights(judgement: Judgement, text: str) -> list[str]:
    evidence = judgement.result.evidence
    strongest = sorted(evidence, key=lambda word: -abs(word.weight))
    rows = [
        (weight, _spelling(word, text[start:end]))
        for word, start, end, weight in strongest[:MAX_WORDS_SHOWN]
    ]
    if others := strongest[MAX_WORDS_SHOWN:]:
        rows.append((sum(word.weight for word in others), f"({len(others)} more)"))
    rows.append((judgement.result.prior, "(prior; log-odds, + is abusive)"))
    return [f"{weight:+7.2f}  {name}" for weight, name in rows]


def _spelling(word: str, typed: str) -> str:
    return excerpt(typed) if typed.lower() == word else f"{excerpt(typed)} -> {excerpt(word)}"


class ScanReport:
    """Gives each row's line of output, and counts the rows, in whatever order they come."""

    def __init__(self, *, as_json: bool, list_all: bool) -> None:
        self._as_json, self._list_all = as_json, list_all
        self._scanned = self._in_patterns = self._excused = 0
        self._kinds: Counter[str] = Counter()
        self._flagged = array("q")  # the hash of each one's key
        self._too_long: list[int] = []

    def line(
        self, number: int, text: str, judgement: Judgement | None, pattern: "Pattern | None"
    ) -> str:
        """Empty for a row that is not listed. A text that is too long has no judgement."""
        if judgement is None:
            self._too_long.append(number)
            return json.dumps({"row": number, **UNSCORED, "text": text}) if self._as_json else ""
        found = summary(judgement)
        self._scanned += 1
        if kind := found["kind"]:
            self._kinds[kind] += 1
        if judgement.flagged:
            self._flagged.append(hash(judgement.key))
        if pattern:
            found["pattern"] = pattern._asdict()
            if pattern.reason == "banter":
                self._excused += len(pattern.rows)
            elif not judgement.flagged:
                self._in_patterns += 1
        if self._as_json:
            return _json_line({"row": number, **found, "text": text})
        if not (judgement.flagged or kind or pattern or self._list_all):
            return ""
        mark = "flagged" if judgement.flagged else pattern.reason if pattern else "passed"
        score = percent(judgement.probability)
        line = f"{number:>7}  {score:>6}  {mark:<8}  {kind or '':<8}  {excerpt(text)}"
        if pattern and (others := [str(row) for row in pattern.rows if row != number]):
            line += f"  ({pattern.reason} with {', '.join(others[-ROWS_NAMED:])})"
        return line

    def total(self) -> str:
        flagged = len(self._flagged)
        share, cards = percent(flagged / (self._scanned or 1)), f"{flagged:,}"
        if (distinct := len(set(self._flagged))) < flagged:
            cards = f"{distinct:,} if repeats share one, at most {cards}"
        total = f"Messages: {self._scanned:,}. Flagged: {flagged:,} ({share}). Cards: {cards}."
        if harms := [f"{kind} {self._kinds[kind]:,}" for kind in HARMS if self._kinds[kind]]:
            total += f" Kinds: {', '.join(harms)}."
        others = {
            "Flagged but excused as banter": self._excused,
            "Also on cards, for distress": self._kinds["distress"],
            "Also on cards, as part of a pattern": self._in_patterns,
        }
        return total + "".join(f" {what}: {count:,}." for what, count in others.items() if count)

    def refuse_too_long(self) -> None:
        """Only at the end, so that one such row does not cost the rest of a long scan."""
        if rows := self._too_long:
            others = f" and {len(rows) - 1:,} more" if rows[1:] else ""
            limit = f"The limit for a text is {MAX_LENGTH:,} characters."
            raise BayeliffError(f"Not scored: row {min(rows)}{others}. {limit}")


def _json_line(value: object) -> str:
    """msgspec is several times quicker, but only `json` escapes what could steer a terminal."""
    line = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return line if line.isascii() else json.dumps(value)


@click.command()
@options.file
@click.option("--all", "list_all", is_flag=True, help="Also list the messages that pass.")
@options.server(required=False)
@options.as_json
@options.reading
def scan(file: Path, list_all: bool, target: Target, as_json: bool, reading: ReadOptions) -> None:
    """List what would be flagged in a file; - is standard input."""
    judge, rules = load_judge(target)
    report = ScanReport(as_json=as_json, list_all=list_all)
    output.print_lines(_scan(progress(read_rows(file, reading), "Scanning"), judge, rules, report))
    (note if as_json else print)(report.total())
    report.refuse_too_long()


def _scan(rows: Iterable[Row], judge: Judge, rules: Rules, report: ScanReport) -> Iterator[str]:
    """Rows stream past until one has an author and a time. The rest are then sorted by time."""
    rows, record = iter(rows), None
    for row in rows:
        number, text, _, _, record = row
        if record and None not in (record.author, record.time):
            from bayeliff.scanning.replaying import replay

            yield from replay(chain([row], rows), judge, rules, report.line, note)
            return
        judgement = rules.judge(judge, text) if len(text) <= MAX_LENGTH else None
        yield report.line(number, text, judgement, None)
    if record:
        missing = "author" if record.author is None else "timestamp"
        note(f"Patterns were not looked for: the file has no column '{missing}'.")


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
    from bayeliff.evaluation import compare

    judge, rules = load_judge(target)
    training = _labelled(train, reading) if train else None
    comparison = compare(partial(rules.judge, judge), _labelled(file, reading), training, progress)
    if as_json:
        print_json(msgspec.to_builtins(comparison))
    else:
        print(*_describe(comparison, cross_validated=training is None), sep="\n")
    if chart:
        _draw(comparison, chart)


def _labelled(path: Path, reading: ReadOptions) -> list[Row]:
    rows = list(progress(read_rows(path, reading, labelled=True, remark=note), "Reading"))
    if all(row.label is None and row.kind != "distress" for row in rows):
        raise FileError(f"{path} holds no labelled rows.")
    return rows


def _describe(comparison: "Comparison", *, cross_validated: bool) -> Iterator[str]:
    yield f"Messages: {comparison.abusive:,} abusive, {comparison.fine:,} fine."
    if comparison.unlabelled:
        yield f"Rows without a label, skipped: {comparison.unlabelled:,}"
    if comparison.taught:
        yield f"Already labelled on this server, which flatters it: {comparison.taught:,}"
    names = ["", "Precision", "Recall", "Fine messages flagged", "ROC AUC"]
    names += [f"Catch at {rate:.1%} alarms" for rate in comparison.bayeliff.catch]
    columns = [_column(name, measures) for name, measures in comparison.models().items()]
    yield f"\n{output.table(list(zip(names, *columns, strict=True)))}\n"
    if comparison.textbook is None:
        yield "There are too few labelled words of each kind to train the textbook model."
    elif cross_validated:
        yield "The textbook model was cross-validated on this file: a home advantage."
    else:
        yield "The textbook model was trained on the --train file."
    yield "Catch is the abuse caught when that share of fine messages is flagged."
    yield from _kinds(comparison)
    for title, worst in ("false alarms", comparison.false_alarms), ("misses", comparison.misses):
        if worst:
            yield f"\nWorst {title} (row, score, text):"
            yield from (
                f"{m.row:>7}  {percent(m.probability):>6}  {excerpt(m.text)}" for m in worst
            )


def _column(name: str, measures: "Measures") -> list[str]:
    rates = map(percent, (measures.precision, measures.recall, measures.alarm_rate))
    auc = "-" if measures.auc is None else f"{measures.auc:.3f}"
    return [name, *rates, auc, *map(percent, measures.catch.values())]


def _kinds(comparison: "Comparison") -> list[str]:
    """A file that names no kinds can show only the false alarms."""
    rows = [["Kind", "False alarms", "Rows", "Found", "Named rightly"]] + [
        [kind, *(f"{n:,}" for n in (count.false_alarms, count.rows, count.found, count.named))]
        for kind, count in comparison.kinds.items()
        if count.rows or count.false_alarms
    ]
    width = None if any(count.rows for count in comparison.kinds.values()) else 2
    return ["", output.table([row[:width] for row in rows])] if rows[1:] else []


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
