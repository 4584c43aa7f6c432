"""`bayeliff textbook`: classify a text by textbook naive Bayes, and show the working."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import isclose
from pathlib import Path
from typing import Any

import click

from bayeliff.cli import options
from bayeliff.cli.output import print_json, printable, progress, table
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions
from bayeliff.files.reader import LabelReader, read_classes
from bayeliff.model.textbook import CLASSIC_POSTS, Smoothing, Textbook, WordModel, measure_shape

MAX_LISTED_WORDS = 60
WIDTH = 88
# The working has a figure for each class and word, so a column of ids as labels would be huge.
MAX_CELLS = 20_000_000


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
    words: WordModel,
    smoothing: Smoothing,
    shape: bool,
    train: Path | None,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    """Show textbook naive Bayes at work on a text."""
    rows = progress(read_classes(train, reading), "Counting") if train else CLASSIC_POSTS
    model = Textbook(rows, words, smoothing, shape)
    if (classes := len(model.classes)) * (known := len(model.vocabulary)) > MAX_CELLS:
        raise BayeliffError(
            f"{classes:,} classes by {known:,} words is more than the limit of {MAX_CELLS:,} "
            "counts. Check that the label column holds classes, or use fewer rows."
        )
    working = _working(model, text, LabelReader(reading))
    if as_json:
        print_json(working)
    else:
        print("\n\n".join(_steps(model, text, working)))


def _working(model: Textbook, text: str, labels: LabelReader) -> dict[str, Any]:
    found, classes = Counter(model.find_words(text)), model.classes
    vector = {word: count for word, count in found.items() if word in model.vocabulary}
    posterior, terms = model.posterior(text), model.log_terms(text)
    abusive = [share for label, share in posterior.items() if labels.says(label)]
    return {
        "probability": sum(abusive) if abusive else None,
        "class": _most_probable(posterior)[0],
        "posterior": posterior,
        "priors": model.priors,
        "vocabulary_size": len(model.vocabulary),
        "vector": vector,
        "unknown": [word for word in found if word not in vector],
        "likelihoods": {w: {c: model.likelihoods([w], c)[0] for c in classes} for w in vector},
        "shape": {
            feature: {
                "value": value,
                "mean": {each: model.normals[feature, each].mean for each in classes},
                "variance": {each: model.normals[feature, each].variance for each in classes},
                "log_density": terms[feature],
            }
            for feature, value in measure_shape(text).items()
            if feature in terms
        },
        "log_joint": model.log_joint(text),
    }


def _most_probable(posterior: Mapping[str, float]) -> list[str]:
    best = max(posterior.values())
    return [label for label, share in posterior.items() if isclose(share, best)]


def _steps(model: Textbook, text: str, working: dict[str, Any]) -> Iterator[str]:
    def step(title: str, rows: Iterable[list[str]]) -> str:
        return _section(title, table([["", *map(printable, classes)], *rows]))

    def likelihoods(word: str) -> Iterator[str]:
        return (_fraction(model.counts[each][word] + 1, model.totals[each]) for each in classes)

    classes, vocabulary, texts = model.classes, sorted(model.vocabulary), model.texts.total()
    yield _section(f"Vocabulary: {len(vocabulary):,} words", _listed(vocabulary))
    yield _section(f"Vector: {model.words} of words", _vector(vocabulary, working))
    priors = [_fraction(model.texts[each], texts) for each in classes]
    yield step("Priors: each class's share of the training texts", [["P(class)", *priors]])
    if rows := [[f"P({word} | class)", *likelihoods(word)] for word in working["vector"]]:
        yield step("Likelihoods, with Laplace smoothing", rows)
    for name, fit in working["shape"].items():
        rows = [_row(key.replace("_", " "), fit[key]) for key in fit if key != "value"]
        yield step(f"Normal distribution of {name}, which is {fit['value']:.4f} here", rows)
    sums = model.log_terms(text) | {"total": working["log_joint"]}
    yield step("Sums of logs", map(_row, sums, sums.values()))
    yield step("Posterior", [_row("P(class | text)", working["posterior"], digits=7)])
    first, *tied = map(printable, _most_probable(working["posterior"]))
    yield f"Most probable class: {first}" + (f" (tied with {', '.join(tied)})" if tied else "")


def _vector(vocabulary: list[str], working: dict[str, Any]) -> str:
    vector, unknown = working["vector"], " ".join(working["unknown"])
    lines = [_listed([f"{word}={count}" for word, count in vector.items()]) or "all 0"]
    if len(vocabulary) <= MAX_LISTED_WORDS:
        lines.insert(0, _listed([str(vector.get(word, 0)) for word in vocabulary]))
    if unknown:
        lines.append(textwrap.fill(f"Unknown, so skipped: {unknown}", WIDTH))
    return "\n".join(lines)


def _section(title: str, body: str) -> str:
    return f"{title}\n{textwrap.indent(body, '  ')}"


def _listed(words: list[str]) -> str:
    more = len(words) - MAX_LISTED_WORDS
    ending = [f"... and {more:,} more"] if more > 0 else []
    return textwrap.fill(" ".join(words[:MAX_LISTED_WORDS] + ending), WIDTH)


def _fraction(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:#.4g}"


def _row(name: str, by_class: Mapping[str, float], digits: int = 4) -> list[str]:
    return [name, *(f"{value:.{digits}f}" for value in by_class.values())]
