"""What the classifier says about one message. The costly parts are worked out when asked for."""

from collections.abc import Collection, Container, Sequence
from typing import NamedTuple, Protocol

import msgspec

from bayeliff.model import bayes, kinds
from bayeliff.model.bayes import THRESHOLD
from bayeliff.model.kinds import ABUSES, Kind
from bayeliff.model.vocabulary import Lessons as Weighed
from bayeliff.model.vocabulary import Term, Vocabulary
from bayeliff.text import Word, read_words
from bayeliff.text.shapes import Shape

# A lower score only says that a message holds a link or speaks of money.
LEAST_SCAM = -2.5
# No sensitivity flags below this, so the starter has no kind to name there.
LEAST_SUSPECT = -1.5
LONGEST_COMPOUND = 8  # characters


class Lessons(Protocol):
    """What scoring asks of a server's labels."""

    def in_jokes(self, tokens: Sequence[str]) -> Collection[int]: ...

    def term(self, tokens: Sequence[str], log_odds: float) -> float: ...

    def shares(self, tokens: Sequence[str], log_odds: float) -> dict[str, float]: ...

    def kind(self, tokens: Sequence[str]) -> Kind | None: ...


class Evidence(NamedTuple):
    """A normalised word or a link's shape, its span in the raw text, and its log-odds."""

    word: str
    start: int
    end: int
    weight: float


class Score(msgspec.Struct, gc=False):
    """One topic's log-odds in one language, and what they were summed from."""

    log_odds: float
    prior: float
    vocabulary: Vocabulary
    terms: Sequence[Term]
    lessons: Weighed
    first: int = 0  # of the worst run
    last: int = 0  # just past it
    shapes: Sequence[tuple[Shape, float]] = ()

    def evidence(self, words: Sequence[Word]) -> list[Evidence]:
        """`words` are the message's. Neighbours share the weight of their pair."""
        found = [Evidence(*shape, weight) for shape, weight in self.shapes]
        held = range(self.first, self.last)
        places = [at for at, term in enumerate(self.terms) if term.word]
        run = [(at, self._whole(words, n)) for n, at in enumerate(places) if at in held]
        if not run:
            return found
        opens, closes = self.vocabulary.weigh(self.terms, self.lessons)
        cuts = [(opens[at] + closes[at - 1]) / 2 for at, _ in run[1:]]
        cuts = [opens[self.first], *cuts, closes[self.last - 1]]
        scale = bayes.scale(cuts[-1] - cuts[0], self.last - self.first)
        shares = zip(run, cuts, cuts[1:], strict=False)
        return found + [Evidence(*word, scale * (end - start)) for (_, word), start, end in shares]

    def _whole(self, words: Sequence[Word], at: int) -> Word:
        """The last character of a listed compound carries its weight, and stands for it all."""
        before = [word.text for word in words[max(at - LONGEST_COMPOUND, 0) : at + 1]]
        size = self.vocabulary.language.classes.compound(before)
        return Word("".join(before[-size:]), words[at + 1 - size].start, words[at].end)


def worse(abuse: Score, scam: Score | None) -> Score:
    return scam if scam and scam.log_odds > max(abuse.log_odds, LEAST_SCAM) else abuse


class Result(msgspec.Struct, gc=False, eq=False):
    """`prior` and the weights of the `evidence` add up to `log_odds`."""

    _text: str
    _layer: Lessons | None
    language: str
    log_odds: float
    _abuse: Score
    _scam: Score | None = None  # unless nothing hints at one
    _distress: Score | None = None
    # Kept once asked for, since a scan needs each several times.
    _key: str | None = None
    _abuse_kind: Kind | None = None

    def __repr__(self) -> str:
        return f"Result(probability={self.probability:.3f}, kind={self.kind})"

    def taught(self, layer: Lessons) -> "Result":
        """Labels may lower the scam score but never raise it: their words are no sign of a scam."""
        abuse, worst = self._abuse.log_odds, self.log_odds
        self.log_odds = abuse + layer.term(self.tokens, abuse)
        if worst > abuse:
            self.log_odds = max(self.log_odds, worst + min(layer.term(self.tokens, worst), 0))
        return self

    @property
    def tokens(self) -> list[str]:
        return [term.word for term in self._abuse.terms]

    @property
    def _worst(self) -> Score:
        return worse(self._abuse, self._scam)

    @property
    def prior(self) -> float:
        return self.log_odds - sum(word.weight for word in self.evidence)

    @property
    def probability(self) -> float:
        """That the message harms others. Distress is no part of it."""
        return bayes.probability(self.log_odds)

    def exceeds(self, threshold: float, watched: Container[str] | None = None) -> bool:
        log_odds = self.log_odds if watched is None else self._log_odds_of(watched)
        return bayes.exceeds(log_odds, threshold)

    def probability_of(self, watched: Container[str]) -> float:
        """The probability when only these harms count."""
        return bayes.probability(self._log_odds_of(watched))

    def _log_odds_of(self, watched: Container[str]) -> float:
        term = self.log_odds - self._worst.log_odds
        scam = self._scam.log_odds if self._scam and "scam" in watched else -float("inf")
        scam += min(term, 0)
        return max(scam, self._abuse.log_odds + term) if self.abuse_kind in watched else scam

    @property
    def flagged(self) -> bool:
        return bayes.exceeds(self.log_odds, THRESHOLD)

    @property
    def distress(self) -> bool:
        """Whether the writer may harm themselves."""
        return self._distress is not None and bayes.exceeds(self._distress.log_odds, THRESHOLD)

    @property
    def kind(self) -> Kind | None:
        if self.flagged:
            return self.harm
        return "distress" if self.distress else None

    @property
    def harm(self) -> Kind:
        """The likeliest of the five harms, whatever the score."""
        return "scam" if self._worst is self._scam else self.abuse_kind

    @property
    def abuse_kind(self) -> Kind:
        """The likeliest kind of the abuse score. Only labels can make that a scam."""
        self._abuse_kind = self._abuse_kind or self._likeliest_kind()
        return self._abuse_kind

    def _likeliest_kind(self) -> Kind:
        scores = dict(zip(ABUSES, self.abuse_scores, strict=True))
        if self._layer and (taught := self._layer.kind(self.tokens)):
            return taught
        if self._layer and self._abuse.log_odds <= LEAST_SUSPECT:
            return "insult"
        return max(scores, key=scores.__getitem__)

    @property
    def abuse_scores(self) -> list[float]:
        """The log-likelihood of each of `ABUSES`."""
        terms, language = self._abuse.terms, self._abuse.vocabulary.language
        names = kinds.kind_features([t.name for t in terms], [t.word_class for t in terms])
        return kinds.log_likelihoods(language.kind_counts(sorted(names)))

    @property
    def key(self) -> str:
        """The normalised words of the whole message, joined by spaces."""
        if self._key is None:
            self._key = " ".join([term.word for term in self._abuse.terms if term.word])
        return self._key

    @property
    def span(self) -> tuple[int, int]:
        """Where in the raw text the deciding passage is."""
        evidence = self.evidence
        if not evidence:
            return 0, 0
        return min(word.start for word in evidence), max(word.end for word in evidence)

    @property
    def evidence(self) -> list[Evidence]:
        """The words of the deciding passage, the strongest push toward abusive first."""
        found = self._evidence(self._worst)
        if not self._layer:
            return found
        shares = self._layer.shares(self.tokens, self._worst.log_odds)
        weights = {each[:3]: each.weight for each in found}
        for word in read_words(self._text, self._abuse.vocabulary.language.starter.lexicon):
            if share := shares.pop(word.text, 0):
                weights[word] = weights.get(word, 0.0) + share
        found = [Evidence(*word, weight) for word, weight in weights.items()]
        return sorted(found, key=lambda word: -word.weight)

    @property
    def distress_evidence(self) -> list[Evidence]:
        """The words that suggest distress, if it was found. They are no part of `log_odds`."""
        return self._evidence(self._distress) if self._distress and self.distress else []

    def _evidence(self, score: Score) -> list[Evidence]:
        found = score.evidence(read_words(self._text, score.vocabulary.language.starter.lexicon))
        return sorted(found, key=lambda word: -word.weight)
