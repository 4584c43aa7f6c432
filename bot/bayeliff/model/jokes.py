"""In-jokes: phrases that a server's labels have cleared, however rude their words."""

from collections.abc import Iterator
from itertools import groupby

from bayeliff.model.lessons import TaughtWeights
from bayeliff.model.vocabulary import JOKE, Term, only


def without_jokes(terms: list[Term], layer: TaughtWeights) -> list[Term]:
    """The terms, with those of in-jokes weighing nothing."""
    silent = set(_joking(terms, layer))
    return only(terms, (at not in silent for at in range(len(terms))), JOKE) if silent else terms


def _joking(terms: list[Term], layer: TaughtWeights) -> Iterator[int]:
    """The places of cleared words, and of runs of cleared pairs with one that the starter lacks.

    So clearing "idiot sandwich" excuses neither "idiot" nor a stock phrase such as "an idiot".
    """

    def is_cleared(at: int) -> bool:
        first, second = terms[at].word, terms[at + 1].word
        return bool(first and second) and layer.is_cleared("pair", f"{first} {second}")

    yield from (at for at, term in enumerate(terms) if layer.is_cleared("word", term.word))
    for cleared, places in groupby(range(len(terms) - 1), is_cleared):
        run = list(places)
        if cleared and any(terms[at + 1].name not in terms[at].followers for at in run):
            yield from range(run[0], run[-1] + 2)
