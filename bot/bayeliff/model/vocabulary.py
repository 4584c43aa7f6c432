"""What each word is worth in one language, worked out once and cached."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Protocol

import msgspec

from bayeliff.model import bayes
from bayeliff.model.caches import LAYER_BUDGET, STARTER_BUDGET, Cache
from bayeliff.model.starter import Weights
from bayeliff.text import features, read_chunk
from bayeliff.text.classes import HARSH
from bayeliff.text.features import EDGE, REACH, Context
from bayeliff.text.frequencies import ENGLISH

BLANK = " "  # the name of a word that is left out of the sum

_NOTHING: Mapping[str, float] = {}


class TaughtWeights(Protocol):
    """What a server's labels add to the starter's weights, in every language."""

    @property
    def words(self) -> Container[str]:
        """Those that labels hold. It adds nothing to any other."""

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

    __slots__ = ("chunks", "contexts", "edge", "language", "layer", "taught", "weights", "words")

    def __init__(
        self, weights: Weights, taught: "tuple[Vocabulary, TaughtWeights] | None" = None
    ) -> None:
        self.weights, self.language = weights, weights.language
        self.layer: TaughtWeights | None = None
        self.words: Mapping[str, Term]
        self.chunks: Mapping[str, Chunk]
        self.contexts: Mapping[Context, float]
        if taught is None:
            self.words = Cache(partial(_term, weights), STARTER_BUDGET)
            self.chunks = Cache(partial(_read, weights, self.words), STARTER_BUDGET)
            self.contexts = Cache(partial(_context_weight, weights), STARTER_BUDGET)
        else:
            untaught, self.layer = taught
            self.words, self.chunks = untaught.words, untaught.chunks
            self.contexts = untaught.contexts
            self.taught = Cache(partial(_taught_word, self.words, self.layer), LAYER_BUDGET)
        self.edge = self.words[EDGE]

    def like(self, terms: Iterable[Term]) -> list[Term]:
        """Another topic's terms as this one's, with the same classes and the same blanks."""
        words, held = self.words, self.layer.words if self.layer else ()
        return [
            self.blank(t)
            if t.name == BLANK
            else _in_class((self.taught if t.word in held else words)[t.word], t.word_class)
            for t in terms
        ]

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
        if self.layer is None:
            return terms
        held, taught = self.layer.words, self.taught
        return [_in_class(taught[t.word], t.word_class) if t.word in held else t for t in terms]

    def blank(self, term: Term) -> Term:
        """The word as one that the starter has never met."""
        blank = Term(term.word, BLANK, "", 0.0, _NOTHING)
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
                    first = ""
                elif not first or at - first_at > REACH:
                    own += contexts[second, name]
                    first = second
                else:
                    own += contexts[first, second, name]
                    first = first if second in HARSH else second
                first_at, second, second_at = second_at, name, at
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


def cue_scale(terms: int) -> int:
    """A longer message needs more cues, up to a point, since they also add up by chance."""
    return 6 + (min(25, terms))


def _term(weights: Weights, word: str) -> Term:
    """A feature that the starter lacks weighs nothing: smoothing alone would make it accuse."""
    language = weights.language
    word_class = language.classes.of_word(word)
    name, grams = features.spelling(word, word_class)
    weight = sum(filter(None, map(weights.grams.get, grams)), weights.words.get(name, 0.0))
    term = Term(word, name, word_class, weight, weights.followers.get(name, _NOTHING))
    if word and weights.topic == "abuse":
        scam, distress = language.weights["scam"].words, language.weights["distress"].words
        if name in scam or name in distress:
            term.cues = complex(cue(scam.get(name, 0.0)), cue(distress.get(name, 0.0)))
        if language.code == ENGLISH:
            term.foreignness = language.starter.guesser.foreignness(word)
    return term


def _read(weights: Weights, terms: Mapping[str, Term], chunk: str) -> Chunk:
    language = weights.language
    words, ends_sentence = read_chunk(chunk, language.starter.lexicon)
    if len(words) == 1:
        return (terms[words[0]],), ends_sentence
    found = map(terms.__getitem__, words)
    if language.classes.has_compounds:
        found = map(_in_class, found, language.classes.of_chunk(words))
    return tuple(found), ends_sentence


def _in_class(term: Term, word_class: str) -> Term:
    """A character's class depends on the compound that it stands in."""
    if word_class == term.word_class:
        return term
    return msgspec.structs.replace(term, word_class=word_class)


def _taught(layer: TaughtWeights, term: Term) -> Term:
    shift, followers = layer.word(term.word), layer.followers(term.word)
    if not shift and not followers:
        return term
    return msgspec.structs.replace(term, weight=term.weight + shift, taught=followers)


def _taught_word(terms: Mapping[str, Term], layer: TaughtWeights, word: str) -> Term:
    return _taught(layer, terms[word])


def _context_weight(weights: Weights, context: Context) -> float:
    return sum(map(weights.shared, features.of_context(context)))
