"""What each word is worth, worked out once and cached. This is where the speed comes from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import msgspec

from bayeliff.model.starter import Starter
from bayeliff.text import Lexicon, features, read_chunk

if TYPE_CHECKING:
    from bayeliff.model.layer import Layer

MAX_STARTER_ENTRIES = 80_000
MAX_LAYER_ENTRIES = 40_000  # of all servers together
MAX_CACHED_LENGTH = 40

_Value = TypeVar("_Value")
_NO_FOLLOWERS: Mapping[str, float] = {}
_NOTHING_TAUGHT: Mapping[int, float] = {}


class Term(msgspec.Struct, gc=False):
    """A word, with all that scoring needs to know of it.

    The garbage collector is told to skip it: walking the caches would pause every thread.
    """

    word: str
    name: str  # as the starter counts it
    mark: str  # one character for its class, or nothing
    size: int  # features: itself, its n-grams and the pair that it ends
    weight: float  # of itself and its n-grams
    followers: Mapping[str, float]  # the starter's pair weights, by the next word's name
    taught: Mapping[int, float]  # the layer's, by the next word's hash
    hash: int


Reading = tuple[tuple[Term, ...], bool]  # a chunk's terms, and whether a sentence ends there


class Budget:
    """Bounds many caches as one, by emptying them all when it is spent."""

    def __init__(self, entries: int) -> None:
        self._entries = self._left = entries
        self._caches: WeakValueDictionary[int, Cache[Any]] = WeakValueDictionary()

    def spend(self, cache: "Cache[Any]") -> None:
        self._left -= 1
        if self._left < 0:
            self._left = self._entries
            spent, self._caches = self._caches, WeakValueDictionary()
            for reference in spent.valuerefs():
                (reference() or {}).clear()
        # Not "if it is empty": another thread may have refilled it since it was cleared.
        if cache.listed_in is not self._caches:
            cache.listed_in = self._caches
            cache.listed_in[id(cache)] = cache


class Cache(dict[str, _Value]):
    """A dict that fills itself, so that a hit runs no Python."""

    __slots__ = ("__weakref__", "_budget", "_compute", "_longest", "listed_in")

    def __init__(self, compute: Callable[[str], _Value], budget: Budget, longest: int) -> None:
        self._compute, self._budget, self._longest = compute, budget, longest
        self.listed_in: WeakValueDictionary[int, Cache[Any]] | None = None

    def __missing__(self, key: str) -> _Value:
        value = self._compute(key)
        if len(key) <= self._longest:
            self._budget.spend(self)
            self[key] = value
        return value


_STARTER_BUDGET = Budget(MAX_STARTER_ENTRIES)
_LAYER_BUDGET = Budget(MAX_LAYER_ENTRIES)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    starter: Starter
    chunks: Mapping[str, Reading]
    terms: Mapping[str, Term]
    patterns: Mapping[str, float]  # the weight of a passage's marks, joined
    edge: Term

    @classmethod
    def of(cls, starter: Starter) -> "Vocabulary":
        terms = Cache(partial(_starter_term, starter), _STARTER_BUDGET, MAX_CACHED_LENGTH)
        chunks = Cache(partial(_read, starter.lexicon, terms), _STARTER_BUDGET, MAX_CACHED_LENGTH)
        patterns = Cache(partial(_pattern_weight, starter), _STARTER_BUDGET, MAX_CACHED_LENGTH)
        return cls(starter, chunks, terms, patterns, terms[features.EDGE])

    def with_layer(self, layer: "Layer") -> "Vocabulary":
        if not len(layer.ids):
            return self
        terms = Cache(partial(_taught_term, self.terms, layer), _LAYER_BUDGET, MAX_CACHED_LENGTH)
        chunks = Cache(partial(_reread, self.chunks, terms), _LAYER_BUDGET, MAX_CACHED_LENGTH)
        return Vocabulary(self.starter, chunks, terms, self.patterns, terms[features.EDGE])


def _read(lexicon: Lexicon, terms: Mapping[str, Term], chunk: str) -> Reading:
    words, ends_sentence = read_chunk(chunk, lexicon)
    return tuple(map(terms.__getitem__, words)), ends_sentence


def _reread(chunks: Mapping[str, Reading], terms: Mapping[str, Term], chunk: str) -> Reading:
    untaught, ends_sentence = chunks[chunk]
    return tuple([terms[term.word] for term in untaught]), ends_sentence


def _starter_term(starter: Starter, word: str) -> Term:
    """A feature that the starter lacks weighs nothing: smoothing alone would make it accuse."""
    word_class = starter.classes.get(word, "")
    name, grams = features.starter_spelling(word, word_class)
    weight = sum(filter(None, map(starter.grams.get, grams)), starter.words.get(name, 0.0))
    followers = starter.followers.get(name, _NO_FOLLOWERS)
    mark, size = starter.marks[word_class], len(grams) + 2 if word else 1
    return Term(
        word, name, mark, size, weight, followers, _NOTHING_TAUGHT, features.pair_hash(word)
    )


def _taught_term(terms: Mapping[str, Term], layer: "Layer", word: str) -> Term:
    term, own = terms[word], features.word_feature_ids(word) if word else []
    first_pair = features.first_pair_id(term.hash)
    wanted = [first_pair, first_pair + features.HASH_MASK + 1, *own]
    start, end, *places = layer.ids.searchsorted(wanted).tolist()
    ids, weights = layer.ids.data, layer.weights.data
    shift, size = 0.0, len(ids)
    for at, feature in zip(places, own, strict=True):
        if at < size and ids[at] == feature:
            shift += weights[at]
    if not shift and start == end:
        return term
    taught = {ids[at] - first_pair: weights[at] for at in range(start, end)}
    weight = term.weight + shift
    return Term(word, term.name, term.mark, term.size, weight, term.followers, taught, term.hash)


def _pattern_weight(starter: Starter, marks: str) -> float:
    found = features.class_features(marks)
    return sum(filter(None, map(starter.class_features.get, found)), 0.0)
