"""`bayeliff textbook`: classify a text by textbook naive Bayes, and show the working."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from bayeliff.cli import options
from bayeliff.cli.output import print_json, printable, progress, table
from bayeliff.files import ReadOptions
from bayeliff.files.reader import LabelReader, read_classes

if TYPE_CHECKING:
    from bayeliff.model.textbook import Textbook, Working

MAX_LISTED_WORDS = 60
WIDTH = 88


@click.command(cls=options.TextCommand)
@options.text
@click.option(
    "--words",
    type=click.Choice(["set", "bag"]),
    default="set",
    help="Count a word once, or each time.",
)
@click.option(
    "--smoothing",
    type=click.Choice(["vocabulary", "two"]),
    default="vocabulary",
    help="Start each class's total at the vocabulary's size, or at 2.",
)
@click.option("--shape", is_flag=True, help="Add length and share of capitals.")
@click.option(
    "--train", type=options.PATH, metavar="FILE", help="Labelled texts. Default: six classic posts."
)
@options.as_json
@options.reading_labels
def textbook(
    text: str,
    words: Literal["set", "bag"],
    smoothing: Literal["vocabulary", "two"],
    shape: bool,
    train: Path | None,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Show textbook naive Bayes at work on a text."""
    from bayeliff.model.textbook import CLASSIC_POSTS, Textbook

    rows = progress(read_classes(train, reading), "Counting") if train else CLASSIC_POSTS
    model = Textbook.train(rows, words, smoothing, shape)
    working = model.explain(text)
    if as_json:
        print_json(_as_json(model, working, LabelReader(reading)))
    else:
        print("\n\n".join(_steps(model, working)))


def _most_probable(model: "Textbook", working: "Working") -> list[str]:
    best = working.log_joint.max()
    scores = zip(model.classes, working.log_joint, strict=True)
    return [label for label, score in scores if math.isclose(score, best, rel_tol=1e-12)]


def _as_json(model: "Textbook", working: "Working", labels: LabelReader) -> dict[str, object]:
    def by_class(values: Any) -> dict[str, Any]:
        return dict(zip(model.classes, values.tolist(), strict=True))

    posterior = by_class(working.posterior)
    abusive = [share for label, share in posterior.items() if labels.says(label)]
    likelihoods = map(by_class, model.likelihoods(working.vector).T)
    return {
        "probability": sum(abusive) if abusive else None,
        "class": _most_probable(model, working)[0],
        "posterior": posterior,
        "priors": by_class(model.priors),
        "vocabulary_size": len(model.vocabulary),
        "vector": working.vector,
        "unknown": working.unknown,
        "likelihoods": dict(zip(working.vector, likelihoods, strict=True)),
        "shape": {
            name: {"value": value} | {key: by_class(values) for key, values in fit.items()}
            for name, value, fit in _shape_features(model, working)
        },
        "log_joint": by_class(working.log_joint),
    }


def _shape_features(
    model: "Textbook", working: "Working"
) -> Iterator[tuple[str, float, dict[str, Any]]]:
    from bayeliff.model.textbook import SHAPE_FEATURES

    if model.normals is None:
        return
    for column, name in enumerate(SHAPE_FEATURES):
        fit = {
            "mean": model.normals.means[:, column],
            "variance": model.normals.variances[:, column],
            "log_density": working.shape_logs[:, column],
        }
        yield name, working.shape[column], fit


def _steps(model: "Textbook", working: "Working") -> Iterator[str]:
    def step(title: str, rows: list[list[str]]) -> str:
        return _section(title, table([["", *map(printable, model.classes)], *rows]))

    yield _section(f"Vocabulary: {len(model.vocabulary):,} words", _listed(model.vocabulary))
    yield _section(f"Vector: {model.words} of words", _vector(model, working))
    priors = [_fraction(size, model.texts.sum()) for size in model.texts]
    yield step("Priors: each class's share of the training texts", [["P(class)", *priors]])
    if working.vector:
        counts = {word: model.counts[:, model.vocabulary[word]] for word in working.vector}
        rows = [[f"P({w} | class)", *map(_fraction, n, model.totals)] for w, n in counts.items()]
        yield step("Likelihoods, with Laplace smoothing", rows)
    for name, value, fit in _shape_features(model, working):
        rows = [_row(key.replace("_", " "), values) for key, values in fit.items()]
        yield step(f"Normal distribution of {name}, which is {value:.4f} here", rows)
    sums = [_row("log prior", map(math.log, model.priors)), _row("words", working.word_logs)]
    if working.shape:
        sums.append(_row("shape", working.shape_logs.sum(axis=1)))
    yield step("Sums of logs", [*sums, _row("total", working.log_joint)])
    yield step("Posterior", [_row("P(class | text)", working.posterior, digits=7)])
    first, *tied = map(printable, _most_probable(model, working))
    yield f"Most probable class: {first}" + (f" (tied with {', '.join(tied)})" if tied else "")


def _vector(model: "Textbook", working: "Working") -> str:
    lines = [_listed([f"{word}={count}" for word, count in working.vector.items()]) or "all 0"]
    if len(model.vocabulary) <= MAX_LISTED_WORDS:
        lines.insert(0, _listed([str(working.vector.get(word, 0)) for word in model.vocabulary]))
    if working.unknown:
        lines.append(textwrap.fill("Unknown, so skipped: " + " ".join(working.unknown), WIDTH))
    return "\n".join(lines)


def _section(title: str, body: str) -> str:
    return f"{title}\n{textwrap.indent(body, '  ')}"


def _listed(words: Iterable[str]) -> str:
    listed = list(words)
    more = len(listed) - MAX_LISTED_WORDS
    ending = [f"... and {more:,} more"] if more > 0 else []
    return textwrap.fill(" ".join(listed[:MAX_LISTED_WORDS] + ending), WIDTH)


def _fraction(part: float, whole: float) -> str:
    return f"{part:.0f}/{whole:.0f} = {part / whole:#.4g}"


def _row(name: str, values: Iterable[float], digits: int = 4) -> list[str]:
    return [name, *(f"{value:.{digits}f}" for value in values)]
