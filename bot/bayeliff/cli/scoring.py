"""`check`, `scan` and `evaluate`: what the starter, or a server's model, makes of texts."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import (
    excerpt,
    line_printer,
    note,
    percent,
    print_json,
    printable,
    progress,
    table,
)
from bayeliff.errors import BayeliffError
from bayeliff.files import FileError, ReadOptions, Row, read_rows
from bayeliff.files.drafts import replacing
from bayeliff.model import Classifier
from bayeliff.model.caches import STARTER_BUDGET
from bayeliff.model.kinds import HARMS
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings
from bayeliff.text import MAX_LENGTH

if TYPE_CHECKING:
    from bayeliff.evaluation.comparison import Comparison, Measures, Mistake
    from bayeliff.scanning.replaying import Pattern, Replay
    from bayeliff.state.app import App
    from bayeliff.state.server import Server

# A long file has more words than the bot keeps in memory.
FILE_CACHE_ENTRIES = 400_000
MAX_WORDS_SHOWN = 10
ROWS_NAMED = 10
UNSCORED = {"probability": None, "flagged": False, "kind": None, "reason": "too long"}


def load_judge(target: Target) -> tuple[Judge, Rules]:
    """With the rules of the server as a whole, since a file names no channel."""
    STARTER_BUDGET.widen(FILE_CACHE_ENTRIES)
    if target.server is None:
        if target.db:
            note("Without --server, the starter model is used and --db is not read.")
        return Judge(Classifier.starter()), Rules.of(Settings())
    from bayeliff.cli.database import with_server

    return with_server(target, _of_server)


async def _of_server(app: "App", server: "Server") -> tuple[Judge, Rules]:
    return await app.judge(server), Rules.of(server.settings)


def summary(judgement: Judgement) -> dict[str, object]:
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
        working = [*_left_out(judgement), *_passage(judgement, text), *_weights(judgement, text)]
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


def _left_out(judgement: Judgement) -> list[str]:
    phrases = dict.fromkeys(match.phrase.text for match in judgement.matches if not match.flag)
    return [f'Left out of the score: the never-flag phrase "{printable(p)}"' for p in phrases]


def _passage(judgement: Judgement, text: str) -> list[str]:
    """Why some of the text's words have no weight below."""
    result = judgement.result
    if not result.evidence or len(result.evidence) >= len(result.key.split()):
        return []
    return [f"Scored by its worst passage: {excerpt(text[slice(*result.span)])}"]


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


@dataclass
class ScanCount:
    scanned: int = 0
    flagged: int = 0
    patterns: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    flagged_texts: set[int] = field(default_factory=set)
    too_long: list[int] = field(default_factory=list)  # row numbers

    def add(self, judgement: Judgement, pattern: "Pattern | None") -> None:
        self.scanned += 1
        if kind := judgement.named_kind:
            self.kinds[kind] += 1
        if judgement.flagged:
            self.flagged += 1
            self.flagged_texts.add(hash(judgement.key))
        elif pattern:
            self.patterns += 1

    def describe(self) -> str:
        share = percent(self.flagged / self.scanned if self.scanned else 0)
        cards = f"{self.flagged:,}"
        if len(self.flagged_texts) < self.flagged:
            cards = f"{len(self.flagged_texts):,} if repeats share one, at most {cards}"
        total = f"Messages: {self.scanned:,}. Flagged: {self.flagged:,} ({share}). Cards: {cards}."
        if harms := [f"{kind} {self.kinds[kind]:,}" for kind in HARMS if self.kinds[kind]]:
            total += f" Kinds: {', '.join(harms)}."
        others = {
            "Also on cards, for distress": self.kinds["distress"],
            "Also on cards, as part of a pattern": self.patterns,
        }
        return total + "".join(f" {what}: {count:,}." for what, count in others.items() if count)


@click.command()
@options.file
@click.option("--all", "list_all", is_flag=True, help="Also list the messages that pass.")
@options.server(required=False)
@options.as_json
@options.reading
def scan(file: Path, list_all: bool, target: Target, as_json: bool, reading: ReadOptions) -> None:
    """List what would be flagged in a file; - is standard input."""
    judge, rules = load_judge(target)
    count, emit, replay = ScanCount(), line_printer(), cache(lambda: _replay(judge, rules))
    for row in progress(read_rows(file, reading), "Scanning"):
        if len(row.text) > MAX_LENGTH:
            count.too_long.append(row.number)
            if as_json:
                emit(json.dumps({"row": row.number, **UNSCORED, "text": row.text}))
            continue
        judgement = rules.judge(judge, row.text)
        pattern = replay().pattern(row) if row.sender else None
        count.add(judgement, pattern)
        if as_json:
            found = summary(judgement) | ({"pattern": pattern._asdict()} if pattern else {})
            emit(json.dumps({"row": row.number, **found, "text": row.text}))
        elif judgement.kind or pattern or list_all:
            emit(_line(row, judgement, pattern))
    (note if as_json else print)(count.describe())
    _refuse_unscored(count.too_long)


def _replay(judge: Judge, rules: Rules) -> "Replay":
    """Slow to import, and needed only by a file that has authors and times."""
    from bayeliff.scanning.replaying import Replay

    return Replay(judge, rules)


def _line(row: Row, judgement: Judgement, pattern: "Pattern | None") -> str:
    mark = "flagged" if judgement.flagged else pattern.reason if pattern else "passed"
    earlier = ", ".join(map(str, pattern.rows[:-1][-ROWS_NAMED:])) if pattern else ""
    text = excerpt(row.text) + (f"  (with {earlier})" if earlier else "")
    score, kind = percent(judgement.probability), judgement.named_kind or ""
    return f"{row.number:>7}  {score:>6}  {mark:<7}  {kind:<8}  {text}"


def _refuse_unscored(rows: list[int]) -> None:
    """Only at the end, so that one such row does not cost the rest of a long scan."""
    if rows:
        others = f" and {len(rows) - 1:,} more" if rows[1:] else ""
        raise BayeliffError(
            f"Not scored: row {rows[0]}{others}. The limit for a text is {MAX_LENGTH:,} characters."
        )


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
