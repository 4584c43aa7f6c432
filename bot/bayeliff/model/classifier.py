"""The classifier: the starter model, with or without one server's layer on top."""

from collections.abc import Iterable
from functools import cache, cached_property, partial
from pathlib import Path
from zlib import crc32

from bayeliff.model import bayes, languages
from bayeliff.model.caches import LAYER_BUDGET, SPELLING_BUDGET, STARTER_BUDGET, Cache
from bayeliff.model.jokes import without_jokes
from bayeliff.model.result import Result, Score, worse
from bayeliff.model.starter import PATH, Starter, Topic
from bayeliff.model.vocabulary import TaughtWeights, Term, Vocabulary, cue_scale
from bayeliff.text import Lexicon, Word, preload, read_chunk, read_words, split_chunks, unicode_data
from bayeliff.text.frequencies import ENGLISH, UNLISTED
from bayeliff.text.shapes import may_have_shapes, shapes

# Raise this whenever features or their sums change; stored counts are then rebuilt.
SCORING_VERSION = 2
# A message without words cannot be abuse that the model could see.
WORDLESS_LOG_ODDS = -12.0
# No sensitivity flags below this, so nothing there needs excusing.
LEAST_SUSPECT = -1.5
# The classes of words that point at someone other than the writer.
OTHERS = frozenset({"you", "your", "yourself", "group", "identity", "slur", "begone"})


class Classifier:
    """Scores messages. Threads may share it."""

    threshold = bayes.THRESHOLD

    def __init__(self, source: "Starter | Classifier", layer: TaughtWeights | None = None) -> None:
        self._untaught: Classifier = source if isinstance(source, Classifier) else self
        self._starter: Starter = source._starter if isinstance(source, Classifier) else source
        self._layer = layer
        self._lexicon = self._starter.lexicon
        self._spellings = Cache(partial(_spelling, self._lexicon), SPELLING_BUDGET)
        self._guesser = self._starter.guesser
        self._vocabularies: dict[tuple[str, Topic], Vocabulary] = {}
        self._english = self.vocabulary(ENGLISH)
        weights = self._english.language.weights
        self._cues = weights["scam"].cue, weights["distress"].cue

    @staticmethod
    @cache
    def starter() -> "Classifier":
        """The model that ships with Bayeliff, loaded once."""
        return Classifier.load(PATH)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        """A starter model that `python -m scripts.starter` wrote elsewhere."""
        return cls(Starter(path))

    def with_layer(self, layer: TaughtWeights) -> "Classifier":
        """The starter with this layer, in place of any other."""
        return Classifier(self._untaught, layer)

    @cached_property
    def version(self) -> str:
        """Changes whenever any text could get another key or score."""
        tables = crc32(unicode_data.versions().encode())
        return f"{SCORING_VERSION}.{self._starter.digest}.{tables:x}"

    def preload(self) -> None:
        """Load what unusual messages need. Otherwise the first of them waits some 0.1 s."""
        preload()
        self._lexicon.preload()
        _ = self.version, self._english.language.kind_counts
        for topic in self._english.language.weights:
            _ = self.vocabulary(ENGLISH, topic).contexts["you",]

    @staticmethod
    def forget() -> None:
        """Empty the caches, which hold the words, links and addresses of the messages scored."""
        STARTER_BUDGET.empty()
        LAYER_BUDGET.empty()
        SPELLING_BUDGET.empty()

    def classify(self, text: str) -> Result:
        chunks = split_chunks(text)
        terms = self._english.terms(chunks)
        foreignness, cues = 0, 0j
        for term in terms:
            foreignness += term.foreignness
            cues += term.cues
        if foreignness > languages.HEAD_START:
            words = [term.word for term in terms if term.word]
            main = self._guesser.likeliest(words)
            if main != ENGLISH or foreignness > languages.SUMMONS // 2:
                summoning = [t.word for t in terms if t.foreignness == languages.SUMMONS]
                guests = self._guesser.guests(words, summoning, main)
                return self._classify_mixed(text, chunks, main, guests)
        abuse = _score(self._english, terms)
        cues /= cue_scale(len(terms))
        if cues.real < self._cues[0] and cues.imag < self._cues[1] and not may_have_shapes(text):
            return Result(text, self._lexicon, ENGLISH, abuse.log_odds, abuse)
        return self._with_other_topics(text, ENGLISH, abuse, abuse)

    def _classify_mixed(self, text: str, chunks: list[str], main: str, guests: list[str]) -> Result:
        """In its likeliest language, and in others for the words that are borrowed from them."""
        scores, guesser = [], self._guesser
        if main in self.covered:
            vocabulary = self.vocabulary(main)
            scores.append(_score(vocabulary, vocabulary.terms(chunks)))
        for code in guests or ([] if scores else [ENGLISH]):
            vocabulary = self.vocabulary(code)
            terms = vocabulary.terms(chunks)
            kept = zip(terms, guesser.borrowed([t.word for t in terms], code, main), strict=True)
            terms = [t if keep or not t.word else vocabulary.blank(t) for t, keep in kept]
            scores.append(_score(vocabulary, terms))
        worst = max(scores, key=lambda score: score.log_odds)
        return self._with_other_topics(text, main, worst, scores[0])

    def _with_other_topics(self, text: str, language: str, abuse: Score, own: Score) -> Result:
        """`own` is the reading in the message's own language, or else in English."""
        cues, known = sum([term.cues for term in own.terms]), own.vocabulary.language
        cues /= cue_scale(len(own.terms))
        scam = distress = None
        found = shapes(text) if may_have_shapes(text) else []
        if found or cues.real >= known.weights["scam"].cue:
            vocabulary = self.vocabulary(known.code, "scam")
            scam = _score(vocabulary, vocabulary.like(own.terms), vocabulary.weights.prior)
            scam.shapes = [
                (each, vocabulary.weights.shared(("shape", each.name))) for each in found
            ]
            scam.log_odds += sum(weight for _, weight in scam.shapes)
        if cues.imag >= known.weights["distress"].cue:
            vocabulary = self.vocabulary(known.code, "distress")
            distress = _score(vocabulary, vocabulary.like(own.terms))
            if bayes.exceeds(distress.log_odds, bayes.THRESHOLD):
                abuse = _without_self_reproach(abuse)
        return Result(
            text, self._lexicon, language, worse(abuse, scam).log_odds, abuse, scam, distress
        )

    def vocabulary(self, code: str, topic: Topic = "abuse") -> Vocabulary:
        """Labels teach nothing about distress."""
        if (found := self._vocabularies.get((code, topic))) is None:
            if self._untaught is self:
                found = Vocabulary(self._starter.language(code).weights[topic])
            else:
                found = self._untaught.vocabulary(code, topic)
            if self._layer is not None and topic != "distress":
                found = Vocabulary(found.weights, (found, self._layer))
            self._vocabularies[code, topic] = found
        return found

    @property
    def covered(self) -> set[str]:
        """The codes of the languages that the starter was taught."""
        return self._starter.covered

    def words(self, text: str) -> list[Word]:
        """The normalised words, as scored, with their spans in the raw text."""
        return read_words(text, self._lexicon)

    def sentences(self, text: str) -> list[list[str]]:
        """Those words, by sentence."""
        return [words for line in self._spelt(text).split("\n") if (words := line.split())]

    def key(self, text: str) -> str:
        """Those words, joined by spaces."""
        return self._spelt(text).replace("\n", "")[:-1]

    def _spelt(self, text: str) -> str:
        return "".join(map(self._untaught._spellings.__getitem__, split_chunks(text)))

    def knows(self, word: str) -> bool:
        """Whether the starter's English corpora hold this lower-case word."""
        return word in self._lexicon.counts

    @property
    def common_words(self) -> Iterable[str]:
        """Those that they hold often, the commonest first."""
        return self._lexicon.common.keys()

    def frequency(self, word: str, languages: Iterable[str] | None = None) -> float:
        """On the Zipf scale, in the language that uses it most. 2 stands for anything under 3.

        With `languages`, only those codes count.
        Two Chinese, Japanese or Korean characters are asked for with a space between them.
        """
        uses = self._lexicon.frequencies.uses(word)
        if languages is not None:
            return max(uses.get(code, UNLISTED) for code in languages) / 10
        return max(uses.values()) / 10 if uses else UNLISTED / 10

    def classes(self, text: str) -> list[str]:
        """The class of each of `words`, such as "slur", in the text's language; "" for none."""
        code, chunks = self._untaught.classify(text).language, split_chunks(text)
        terms = self._untaught.vocabulary(code if code in self.covered else ENGLISH).terms(chunks)
        both = zip(terms, self._untaught._english.terms(chunks), strict=True)
        return [own.word_class or english.word_class for own, english in both if own.word]

    def word_class(self, word: str) -> str | None:
        """The class of one normalised word, in the language that it suggests by itself."""
        return next(filter(None, self.classes(word)), None)


def _without_self_reproach(abuse: Score) -> Score:
    """In a cry for help that names nobody else, the harsh words are about the writer."""
    if abuse.log_odds < LEAST_SUSPECT or not OTHERS.isdisjoint(t.word_class for t in abuse.terms):
        return abuse
    return Score(abuse.prior, abuse.prior, abuse.vocabulary, abuse.terms)


def _spelling(lexicon: Lexicon, chunk: str) -> str:
    """Each word with a space after it, and a line break if a sentence ends. Nothing is weighed."""
    words, ends_sentence = read_chunk(chunk, lexicon)
    return " ".join([*words, "\n" if ends_sentence else ""])


def _score(vocabulary: Vocabulary, terms: list[Term], wordless: float = WORDLESS_LOG_ODDS) -> Score:
    if not terms:
        return Score(wordless, wordless, vocabulary, terms)
    total, first, last = vocabulary.worst_run(terms)
    prior = vocabulary.weights.prior - bayes.doubt(len(terms), vocabulary.weights.longest)
    if vocabulary.layer and prior + total > LEAST_SUSPECT:
        terms = without_jokes(terms, vocabulary.layer)
        total, first, last = vocabulary.worst_run(terms)
    return Score(prior + total, prior, vocabulary, terms, first, last)
