"""What each word is worth in one language, worked out once and cached."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from math import inf

import msgspec

from bayeliff.model import bayes
from bayeliff.model.caches import STARTER_BUDGET, Cache
from bayeliff.model.weights import Tables, Weights
from bayeliff.text import features, read_chunk
from bayeliff.text.classes import HARSH
from bayeliff.text.features import EDGE, REACH, Context
from bayeliff.text.frequencies import ENGLISH

# The names of words that the starter's sum leaves out. Labels add nothing to a joke's either.
BLANK, JOKE = " ", "  "

# What a server's labels add to a message's words, and to pairs of them.
Lessons = Mapping[str | tuple[str, str], float]
NO_LESSONS: Lessons = {}

_NOTHING: Mapping[str, float] = {}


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
    scam_cue: float = 0.0
    distress_cue: float = 0.0


class Vocabulary:
    """One language's terms for one topic."""

    def __init__(self, weights: Weights) -> None:
        self.weights, self.language = weights, weights.language
        self.words = Cache(self._term, STARTER_BUDGET)
        self.contexts = Cache(self._context_weight, STARTER_BUDGET)
        self.edge = self.words[EDGE]

    def translate(self, terms: Sequence[Term]) -> list[Term]:
        """Another vocabulary's terms as this one's, with the same blanks."""
        if self.weights.whole is None:
            self._meet({term.word for term in terms if term.name != BLANK})
        words = self.words
        return [term if term.name == BLANK else words[term.word] for term in terms]

    def like(self, terms: Sequence[Term]) -> list[Term]:
        """The same for another topic's terms, whose compounds are this one's too."""
        found = self.translate(terms)
        if not self.language.classes.has_compounds:
            return found
        return [
            own if own.word_class == term.word_class else _in_class(own, term.word_class)
            for own, term in zip(found, terms, strict=True)
        ]

    def join_compounds(self, terms: list[Term], ends: Sequence[int]) -> None:
        """Class characters by their compounds. `ends` counts the words up to each chunk's end."""
        places = [at for at, term in enumerate(terms) if term.word]
        words = [terms[at].word for at in places]
        for at, name in self.language.classes.in_compounds(words, ends):
            if (term := terms[places[at]]).word_class != name and term.name != BLANK:
                terms[places[at]] = _in_class(term, name)

    def weigh(self, terms: Sequence[Term], lessons: Lessons) -> tuple[list[float], list[float]]:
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
            if (word == one or word == two or word == three) and word:  # noqa: SIM109 - quicker
                closes.append(total)
            else:
                if term.name in before.followers:
                    total += before.followers[term.name]
                if word in lessons and term.name != JOKE:
                    own += lessons[word]
                    total += lessons.get((one, word), 0.0)
                closes.append(total)
                total += own
            one, two, three = word, one, two
            before = term
        # A run holds the pairs at both of its ends, so a word closes after the next one's pair.
        return opens, closes[1:]

    def worst_run(self, terms: Sequence[Term], lessons: Lessons = NO_LESSONS) -> bayes.Run:
        opens, closes = self.weigh(terms, lessons)
        return bayes.worst_run(opens, closes, self.weights.longest)

    def _meet(self, words: set[str]) -> None:
        """Look a message's new words up together, which is quicker than one by one."""
        if new := words.difference(self.words):
            of_word = self.language.classes.of_word
            spellings = [features.spelling(word, of_word(word)) for word in new]
            tables = self.weights.tables(spellings, len(self.words))
            for word in new:
                self.words.keep(word, self._term(word, tables))

    def _term(self, word: str, tables: Tables | None = None) -> Term:
        """A feature that the starter lacks weighs nothing: smoothing alone would make it accuse."""
        weights, language = self.weights, self.language
        word_class = language.classes.of_word(word)
        name, grams = features.spelling(word, word_class)
        tables = tables or weights.whole or weights.tables([(name, grams)], len(self.words))
        words, spelt, followers = tables
        weight = sum(filter(None, map(spelt.get, grams)), words.get(name, 0.0))
        term = Term(word, name, word_class, weight, followers.get(name, _NOTHING))
        if word and weights.topic == "abuse":
            if name in language.cues:
                term.scam_cue, term.distress_cue = language.cues[name]
            if language.code == ENGLISH:
                term.foreignness = language.starter.guesser.foreignness(word)
        return term

    def _context_weight(self, context: Context) -> float:
        return sum(map(self.weights.shared, features.of_context(context)))


class English(Vocabulary):
    """Every message is read into these terms first. Its words are the same in any language."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.chunks = Cache(self._read, STARTER_BUDGET)
        self._stop = (self.edge,)

    def terms(self, chunks: Iterable[str]) -> list[Term]:
        """Each sentence's terms, with one edge after it."""
        terms: list[Term] = []
        stop = self._stop
        for found in map(self.chunks.__getitem__, chunks):
            if found is not stop or (terms and terms[-1].word):
                terms += found
        if terms and terms[-1].word:
            terms += stop
        return terms

    def ends(self, chunks: Iterable[str]) -> list[int]:
        """How many words there are up to the end of each chunk that is not empty."""
        read = filter(None, map(self.chunks.__getitem__, chunks))
        return list(accumulate([len(found) - (found[-1] is self.edge) for found in read]))

    def _read(self, chunk: str) -> tuple[Term, ...]:
        """Its terms, and the edge if a sentence ends there."""
        words, ends_sentence = read_chunk(chunk, self.language.starter.lexicon)
        found = tuple(map(self.words.__getitem__, words))
        if not ends_sentence:
            return found
        return found + self._stop if found else self._stop


def only(terms: list[Term], kept: Iterable[bool] | None, name: str = BLANK) -> list[Term]:
    """The other words become ones that the starter has never met. None keeps them all."""
    if kept is None:
        return terms
    return [
        term if keep or not term.word else Term(term.word, name, "", 0.0, _NOTHING)
        for term, keep in zip(terms, kept, strict=True)
    ]


def _in_class(term: Term, word_class: str) -> Term:
    """A character's class depends on the compound that it stands in."""
    return msgspec.structs.replace(term, word_class=word_class)
