"""The words and phrases that a server's labels have taught, as a moderator would name them."""

import asyncio
import heapq
from collections.abc import Iterable
from math import log1p
from typing import NamedTuple

from bayeliff.model import Classifier
from bayeliff.model.counts import is_syllables, rarity
from bayeliff.model.layer import FLOOR, LESSON_LABELS, Layer
from bayeliff.state.app import App, Server
from bayeliff.store import labels

MOST_CANDIDATES = 1500  # of the words in most labels
LEAST_SHIFT = 0.3


class TaughtWord(NamedTuple):
    """`shift` is what labels add to the log-odds of a message that says only these words."""

    words: str
    shift: float
    abusive: int  # labels that hold them
    fine: int

    @property
    def text(self) -> str:
        return self.words.replace(" ", "") if is_syllables(self.words) else self.words


Lists = tuple[list[TaughtWord], list[TaughtWord]]  # more suspect here, and more harmless here


async def of_server(app: App, server: Server, limit: int) -> Lists:
    layer = await app.learner.layer(server)
    return await asyncio.to_thread(taught_words, app.starter, layer, limit)


async def sources(app: App, server: Server, word: TaughtWord) -> set[int | None]:
    """Some of the channels whose labels hold the word. None stands for typed or imported text."""
    return await labels.channels_of(app.db.reader, server.id, word.words)


def taught_words(
    starter: Classifier, layer: Layer, limit: int, least: int = LESSON_LABELS
) -> Lists:
    """Coined insults, in-jokes, and words whose labels agree.

    A word needs `least` more labels one way than chance explains, and a common one needs more.
    Only a word that the starter holds against a message is worth calling harmless.
    """

    def taught(term: str, shift: float) -> TaughtWord:
        return TaughtWord(term, shift, layer.count(term).abusive, layer.count(term).fine)

    def is_agreed(word: str, given: int, other: int) -> bool:
        return (given - LESSON_LABELS * other) * min(2 * rarity(starter, word) ** 2, 1) >= least

    words = (word for word in layer.words if len(word) > 1 and word.isalpha())
    candidates = heapq.nlargest(MOST_CANDIDATES, words, lambda word: _labels(taught(word, 0)))
    moved = [taught(w, layer.term(w.split(), FLOOR)) for w in {*candidates, *layer.insults}]
    suspect = [
        word
        for word in moved
        if word.words in layer.insults
        or (word.shift > LEAST_SHIFT and is_agreed(word.words, word.abusive, word.fine))
    ]
    harmless = [
        word
        for word in moved
        if word.shift < 0
        and is_agreed(word.words, word.fine, word.abusive)
        and layer.is_blamed(word.words)
    ]
    harmless += [taught(joke, FLOOR - starter.classify(joke).log_odds) for joke in layer.jokes]
    return _strongest(suspect, limit), _strongest(harmless, limit)


def _labels(word: TaughtWord) -> int:
    return word.abusive + word.fine


def _strongest(words: Iterable[TaughtWord], limit: int) -> list[TaughtWord]:
    """Chosen by use as well, or one insult's misspellings would fill the list."""
    chosen = heapq.nlargest(limit, words, lambda w: (abs(w.shift) * log1p(_labels(w)), w.words))
    return sorted(chosen, key=lambda word: -abs(word.shift))
