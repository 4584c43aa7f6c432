"""A message's scores: for abuse in each language that it needs, then for scam and distress."""

from operator import attrgetter

from bayeliff.model import bayes, languages
from bayeliff.model.cues import cue_scale
from bayeliff.model.result import LEAST_SUSPECT, Result, Score, worse
from bayeliff.model.result import Lessons as TaughtWeights
from bayeliff.model.starter import Starter
from bayeliff.model.vocabulary import NO_LESSONS, English, Lessons, Term, Vocabulary, only
from bayeliff.model.weights import Topic
from bayeliff.text import split_chunks
from bayeliff.text.frequencies import ENGLISH
from bayeliff.text.shapes import Shape, may_have_shapes, shapes

# A message without words cannot be abuse that the model could see.
WORDLESS_LOG_ODDS = -12.0
# The classes of words that point at someone other than the writer.
OTHERS = frozenset({"you", "your", "yourself", "group", "identity", "slur", "begone"})

_log_odds = attrgetter("log_odds")


class Vocabularies(dict[tuple[str, Topic], Vocabulary]):
    """By language and topic, each made when it is first needed. Every server shares them."""

    def __init__(self, starter: Starter) -> None:
        self.starter = starter
        self[ENGLISH, "abuse"] = self.english = English(starter.language(ENGLISH).weights["abuse"])

    def __missing__(self, key: tuple[str, Topic]) -> Vocabulary:
        return self.setdefault(key, Vocabulary(self.starter.language(key[0]).weights[key[1]]))


class Scorer:
    def __init__(self, vocabularies: Vocabularies, layer: TaughtWeights | None) -> None:
        self.vocabularies, self._layer = vocabularies, layer
        self._starter, self._english = vocabularies.starter, vocabularies.english
        weights = self._english.language.weights
        self._scam_cue, self._distress_cue = weights["scam"].cue, weights["distress"].cue

    def terms(self, text: str, code: str, topic: Topic = "abuse") -> list[Term]:
        """The text as wholly in one language."""
        chunks = split_chunks(text)
        return self._translated(self.vocabularies[code, topic], chunks, self._english.terms(chunks))

    def classify(self, text: str) -> Result:
        chunks, layer = split_chunks(text), self._layer
        terms = self._english.terms(chunks)
        lessons = NO_LESSONS
        foreignness, scam, distress = 0, 0.0, 0.0
        for term in terms:
            foreignness += term.foreignness
            scam += term.scam_cue
            distress += term.distress_cue
        if foreignness > languages.HEAD_START:
            main = self._starter.guesser.likeliest([term.word for term in terms])
            if main != ENGLISH or foreignness > languages.SUMMONS // 2:
                return self._classify_mixed(text, chunks, terms, lessons, main)
        abuse, scale = self._score(self._english, terms, lessons), cue_scale(len(terms))
        cued = scam / scale >= self._scam_cue or distress / scale >= self._distress_cue
        if cued or may_have_shapes(text):
            return self._with_other_topics(text, ENGLISH, abuse, [abuse])
        return Result(text, layer, ENGLISH, abuse.log_odds, abuse)

    def _classify_mixed(
        self, text: str, chunks: list[str], english: list[Term], lessons: Lessons, main: str
    ) -> Result:
        """In its likeliest language, and in others for the words that are borrowed from them."""
        words, scores = [term.word for term in english], []
        summoning = [term.word for term in english if term.foreignness == languages.SUMMONS]
        for code, kept in self._starter.guesser.readings(words, summoning, main):
            vocabulary = self.vocabularies[code, "abuse"]
            terms = self._translated(vocabulary, chunks, only(english, kept))
            scores.append(self._score(vocabulary, terms, lessons))
        return self._with_other_topics(text, main, max(scores, key=_log_odds), scores)

    def _translated(self, to: Vocabulary, chunks: list[str], english: list[Term]) -> list[Term]:
        terms = to.translate(english)
        if to.language.classes.has_compounds:
            to.join_compounds(terms, self._english.ends(chunks))
        return terms

    def _with_other_topics(
        self, text: str, language: str, abuse: Score, readings: list[Score]
    ) -> Result:
        """In each language that it was read in, so that a foreign greeting hides nothing."""
        found = shapes(text) if may_have_shapes(text) else []
        scams, distresses = [], []
        for own in readings:
            weights, scale = own.vocabulary.language.weights, cue_scale(len(own.terms))
            if found or sum([t.scam_cue for t in own.terms]) / scale >= weights["scam"].cue:
                scams.append(self._scam(own, found))
            if sum([t.distress_cue for t in own.terms]) / scale >= weights["distress"].cue:
                # Labels teach nothing about distress.
                distresses.append(self._rescore(own, "distress", NO_LESSONS))
        scam = max(scams, key=_log_odds) if scams else None
        distress = max(distresses, key=_log_odds) if distresses else None
        if distress and bayes.exceeds(distress.log_odds, bayes.THRESHOLD):
            abuse = _without_self_reproach(abuse)
        log_odds = worse(abuse, scam).log_odds
        return Result(text, self._layer, language, log_odds, abuse, scam, distress)

    def _scam(self, reading: Score, found: list[Shape]) -> Score:
        scam = self._rescore(reading, "scam", reading.lessons)
        weights = scam.vocabulary.weights
        scam.shapes = [(each, weights.shared(("shape", each.name))) for each in found]
        scam.log_odds += sum([weight for _, weight in scam.shapes])
        return scam

    def _rescore(self, reading: Score, topic: Topic, lessons: Lessons) -> Score:
        vocabulary = self.vocabularies[reading.vocabulary.language.code, topic]
        return self._score(vocabulary, vocabulary.like(reading.terms), lessons)

    def _score(self, vocabulary: Vocabulary, terms: list[Term], lessons: Lessons) -> Score:
        weights = vocabulary.weights
        if not terms:  # a bare link may still be a scam
            prior = weights.prior if weights.topic == "scam" else WORDLESS_LOG_ODDS
            return Score(prior, prior, vocabulary, terms, lessons)
        prior = weights.prior - bayes.doubt(len(terms), weights.longest)
        layer = self._layer if weights.topic != "distress" else None
        if layer and (jokes := layer.in_jokes([term.word for term in terms])):
            terms = only(terms, (at not in jokes for at in range(len(terms))))
        total, first, last = vocabulary.worst_run(terms, lessons)
        return Score(prior + total, prior, vocabulary, terms, lessons, first, last)


def _without_self_reproach(abuse: Score) -> Score:
    """In a cry for help that names nobody else, the harsh words are about the writer."""
    if abuse.log_odds < LEAST_SUSPECT or not OTHERS.isdisjoint(t.word_class for t in abuse.terms):
        return abuse
    return Score(abuse.prior, abuse.prior, abuse.vocabulary, abuse.terms, abuse.lessons)
