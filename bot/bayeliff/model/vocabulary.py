"""What each word is worth in one language, worked out once and cached."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Protocol

import msgspec

from bayeliff.model import bayes, languages
from bayeliff.model.caches import Budget, Cache
from bayeliff.model.starter import Starter, Topic, Weights
from bayeliff.text import features, read_chunk
from bayeliff.text.features import EDGE, REACH, Context

STARTER_BUDGET = Budget(80_000)
LAYER_BUDGET = Budget(40_000)  # of all servers together

_NOTHING: Mapping[str, float] = {}


class Layer(Protocol):
    """What a server's labels add to the starter's weights, in every language."""

    def word(self, word: str) -> float: ...

    def followers(self, word: str) -> Mapping[str, float]: ...

    def is_cleared(self, feature: str, text: str) -> bool: ...

    def kind_scores(self, words: Iterable[str]) -> Mapping[str, float]: ...


class Term(msgspec.Struct, gc=False):
    """A word, with all that scoring needs to know of it.

    The garbage collector is told to skip it: walking the caches would pause every thread.
    """

    word: str
    name: str  # as the starter counts it
    word_class: str
    weight: float  # of itself and its n-grams
    followers: Mapping[str, float]  # the starter's pair weights, by the next word's name
    foreignness: int = 0
    cues: complex = 0j  # for scam and for distress, so that one addition sums both
    taught: Mapping[str, float] | None = None  # the layer's pair weights, by the next word


Chunk = tuple[tuple[Term, ...], bool]  # its terms, and whether a sentence ends there


class Vocabulary:
    """One language's terms for one topic, with or without a server's layer."""

    __slots__ = ("__weakref__", "chunks", "contexts", "edge", "language", "layer", "weights")

    def __init__(
        self, starter: Starter, code: str, topic: Topic = "abuse", layer: Layer | None = None
    ) -> None:
        self.language = starter.language(code)
        self.weights = self.language.weights[topic]
        self.layer = layer
        self.contexts = Cache(partial(_context_weight, self.weights), STARTER_BUDGET)
        speller = _Speller(starter, code, topic)
        self.chunks: Mapping[str, Chunk] = Cache(speller.read, STARTER_BUDGET)
        self.edge = speller.term(EDGE)

    def with_layer(self, layer: Layer) -> "Vocabulary":
        taught = Vocabulary.__new__(Vocabulary)
        taught.language, taught.weights, taught.layer = self.language, self.weights, layer
        taught.contexts, taught.edge = self.contexts, _taught(layer, self.edge)
        taught.chunks = Cache(partial(_reread, self.chunks, layer), LAYER_BUDGET)
        return taught

    def terms(self, chunks: Iterable[str]) -> list[Term]:
        """Each sentence's terms, with the edge after it."""
        terms: list[Term] = []
        edge = self.edge
        for found, ends_sentence in map(self.chunks.__getitem__, chunks):
            terms += found
            if ends_sentence and terms and terms[-1] is not edge:
                terms.append(edge)
        if terms and terms[-1] is not edge:
            terms.append(edge)
        return terms

    def blank(self, term: Term) -> Term:
        """The word as one that the starter has never met."""
        blank = Term(term.word, " ", "", 0.0, _NOTHING)
        return blank if self.layer is None else _taught(self.layer, blank)

    def weigh(self, terms: Sequence[Term]) -> tuple[list[float], list[float]]:
        """Running totals for `bayes.worst_run`: `features.places`, unrolled for speed."""
        opens, closes = [], []
        total, before, contexts = 0.0, self.edge, self.contexts
        one = two = three = first = second = ""  # the last words, and the last classes
        first_at = second_at = 0
        for at, term in enumerate(terms):
            word, own = term.word, term.weight
            if name := term.word_class:
                if not second or at - second_at > REACH:
                    own += contexts[name,]
                elif not first or at - first_at > REACH:
                    own += contexts[second, name]
                else:
                    own += contexts[first, second, name]
                first, first_at, second, second_at = second, second_at, name, at
            elif not word:
                first = second = ""
            opens.append(total if word else inf)  # no run starts between sentences
            if word and (word == one or word == two or word == three):  # noqa: SIM109 - quicker
                closes.append(total)
            else:
                total += before.followers.get(term.name, 0.0)
                if before.taught:
                    total += before.taught.get(word, 0.0)
                closes.append(total)
                total += own
            before, one, two, three = term, word, one, two
        # A run holds the pairs at both of its ends, so a word closes after the next one's pair.
        return opens, closes[1:]

    def worst_run(self, terms: Sequence[Term]) -> bayes.Run:
        opens, closes = self.weigh(terms)
        return bayes.worst_run(opens, closes, self.weights.longest)


def cue(weight: float) -> float:
    """What a word adds to the reason for taking a topic's sum. Many weak words add little."""
    return weight * weight if weight > 0 else 0.0


class _Speller:
    """A feature that the starter lacks weighs nothing: smoothing alone would make it accuse."""

    def __init__(self, starter: Starter, code: str, topic: Topic) -> None:
        language = starter.language(code)
        self._lexicon, self._classes = starter.lexicon, language.classes
        self._weights = language.weights[topic]
        self._scam, self._distress = (language.weights[t].words for t in ("scam", "distress"))
        self._terms = Cache(self.term, STARTER_BUDGET)

    def read(self, chunk: str) -> Chunk:
        words, ends_sentence = read_chunk(chunk, self._lexicon)
        if len(words) == 1:
            return (self._terms[words[0]],), ends_sentence
        terms = tuple(map(self._terms.__getitem__, words))
        classes = self._classes.of_chunk(words)
        return tuple(map(_in_class, terms, classes)), ends_sentence

    def term(self, word: str) -> Term:
        weights, word_class = self._weights, self._classes.of_word(word)
        name, grams = features.spelling(word, word_class)
        weight = sum(filter(None, map(weights.grams.get, grams)), weights.words.get(name, 0.0))
        followers = weights.followers.get(name, _NOTHING)
        if not word:
            return Term(word, name, word_class, weight, followers)
        foreignness = languages.foreignness(word, self._lexicon.frequencies.uses(word))
        cues = complex(max(self._scam.get(name, 0.0), 0), max(self._distress.get(name, 0.0), 0))
        return Term(word, name, word_class, weight, followers, foreignness, cues)


def _in_class(term: Term, word_class: str) -> Term:
    """A character's class depends on the compound that it stands in."""
    if word_class == term.word_class:
        return term
    return msgspec.structs.replace(term, word_class=word_class)


def _taught(layer: Layer, term: Term) -> Term:
    shift, followers = layer.word(term.word), layer.followers(term.word)
    if not shift and not followers:
        return term
    return msgspec.structs.replace(term, weight=term.weight + shift, taught=followers)


def _reread(chunks: Mapping[str, Chunk], layer: Layer, chunk: str) -> Chunk:
    terms, ends_sentence = chunks[chunk]
    return tuple([_taught(layer, term) for term in terms]), ends_sentence


def _context_weight(weights: Weights, context: Context) -> float:
    return sum(weights.shared.get(feature, 0.0) for feature in features.of_context(context))
