"""What the classifier says about one message. The costly parts are worked out when asked for."""

from collections.abc import Container, Sequence
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import msgspec

from bayeliff.model import bayes
from bayeliff.model.bayes import THRESHOLD, Row, Sums
from bayeliff.text.links import addresses
from bayeliff.text.reading import Word, is_word, read_tokens

if TYPE_CHECKING:
    from bayeliff.model.classifier import Classifier

Kind = Literal["insult", "hate", "threat", "sexual", "scam", "distress"]
KINDS: tuple[Kind, ...] = get_args(Kind)
HARMS = KINDS[:5]
# These share one score, and only then are told apart. Scam and distress each have their own.
ABUSES = KINDS[:4]

WORDLESS_LOG_ODDS = -12.0
# No sensitivity flags below this, so the starter has no kind to name there.
LEAST_SUSPECT = -1.5
# A graver kind needs evidence of its own: above 0, or above both this and that of an insult.
LEAST_KIND = -1.0


class Evidence(NamedTuple):
    """A normalised word or a shape, its span in the raw text, and its log-odds."""

    word: str
    start: int
    end: int
    weight: float


def highest(sums: Sequence[Sums], topic: str, least: float = -inf) -> float:
    """Of the languages that a message was read in, so that a foreign greeting hides nothing."""
    if len(sums) == 1:
        return sums[0].log_odds(topic, least)
    return max([each.log_odds(topic, least) for each in sums], default=WORDLESS_LOG_ODDS)


def key_of_rows(rows: list[Row], text: str = "") -> str:
    """Their words, and the links of `text`, such as `lol <bad.example/x>`."""
    key = " ".join(tokens := [row.token for row in rows if row.token])
    if "<" not in key:  # every link has a shape
        return key
    return " ".join([*filter(is_word, tokens), *(f"<{each}>" for each in addresses(text))])


class Result(msgspec.Struct, gc=False, eq=False):
    """`prior` and the weights of the `evidence` add up to `log_odds`."""

    _text: str
    _model: "Classifier"
    _rows: list[Row]
    _sums: list[Sums]
    _harm_sums: list[Sums]  # the same, without a server's in-jokes
    _abuse: float
    _scam: float
    language: str
    log_odds: float
    _key: str | None = None

    def __repr__(self) -> str:
        return f"Result(probability={self.probability:.3f}, kind={self.kind})"

    @property
    def probability(self) -> float:
        """That the message harms others. Distress is no part of it."""
        return bayes.probability(self.log_odds)

    @property
    def flagged(self) -> bool:
        return self.probability > THRESHOLD

    def exceeds(self, threshold: float, watched: Container[str] | None = None) -> bool:
        """With `watched`, only those harms count. One that is not watched hides no other."""
        return (self.probability if watched is None else self.probability_of(watched)) > threshold

    def probability_of(self, watched: Container[str]) -> float:
        scores = [log_odds for harm, log_odds in self._harms().items() if harm in watched]
        return bayes.probability(max(scores, default=-inf))

    @property
    def distress(self) -> bool:
        """Whether the writer may harm themselves."""
        return highest(self._sums, "distress", 0) > 0

    @property
    def kind(self) -> Kind | None:
        if self.flagged:
            return self.harm_among(HARMS)
        return "distress" if self.distress else None

    def harm_among(self, watched: Container[str]) -> Kind:
        """The likeliest of these harms, whatever the score."""
        harms = self._harms()
        return max(harms, key=lambda harm: (harm in watched, harms[harm]))

    def _harms(self) -> dict[Kind, float]:
        """Those that there is evidence of, with their log-odds. Of equals, the first is named."""
        harms: dict[Kind, float] = {}
        if self._model.layer and (taught := self._model.layer.kind(self.tokens)):
            harms[taught] = self.log_odds
        signs = {kind: highest(self._harm_sums, kind, LEAST_KIND) for kind in ABUSES}
        least = min(0, max(signs["insult"], LEAST_KIND))
        shown = [kind for kind in ABUSES if signs[kind] > least]
        if highest(self._harm_sums, "abuse") <= LEAST_SUSPECT:
            shown = []
        for kind in sorted(shown, key=lambda kind: (kind == "insult", -signs[kind])):
            harms.setdefault(kind, self._abuse)
        harms = harms or {"insult": self._abuse}
        harms.setdefault("scam", self._scam)
        return harms

    @property
    def topics(self) -> set[str]:
        """The starter's topics, such as "laughter", whose log-odds are above 0."""
        return {topic for each in self._sums for topic in each.topics()}

    @property
    def classes(self) -> set[str]:
        """The classes of its words, such as "you" and "slur"."""
        return {row.word_class for each in self._sums for row in each.rows} - {""}

    def log_odds_of(self, topic: str) -> float:
        """The starter's own, which labels do not change."""
        return highest(self._sums, topic)

    @property
    def tokens(self) -> list[str]:
        return [row.token for row in self._rows]

    @property
    def normalised(self) -> str:
        """The normalised words of the whole message, joined by spaces."""
        return key_of_rows(self._rows)

    @property
    def key(self) -> str:
        """Those and the links, which together are what a label is about."""
        if self._key is None:
            self._key = key_of_rows(self._rows, self._text)
        return self._key

    @property
    def prior(self) -> float:
        return self.log_odds - sum(each.weight for each in self.evidence)

    @property
    def span(self) -> tuple[int, int]:
        """Where in the raw text the deciding passage is."""
        if not (evidence := self.evidence):
            return 0, 0
        return min(word.start for word in evidence), max(word.end for word in evidence)

    @property
    def evidence(self) -> list[Evidence]:
        """The words of the deciding passage, the strongest push toward abusive first."""
        topic = "scam" if self._scam > self._abuse else "abuse"
        untaught, taught = highest(self._harm_sums, topic), {}
        if self._model.layer and self.log_odds != untaught:
            taught = self._model.layer.shares(self.tokens, untaught)
        return self._evidence(self._harm_sums, topic, taught) if self._rows else []

    @property
    def distress_evidence(self) -> list[Evidence]:
        """The words that suggest distress, if it was found. They are no part of `log_odds`."""
        return self._evidence(self._sums, "distress", {}) if self.distress else []

    def _evidence(self, sums: list[Sums], topic: str, taught: dict[str, float]) -> list[Evidence]:
        worst, tokens = max(sums, key=lambda each: each.log_odds(topic)), self.tokens
        shares = worst.shares(topic)
        for token, share in taught.items():
            at = tokens.index(token)
            shares[at] = shares.get(at, 0.0) + share
        located = read_tokens(self._text, self._model.lexicon)
        weights: dict[Word, float] = {}
        for at, share in shares.items():
            at -= not tokens[at]  # noqa: PLW2901 - an edge weighs with the word before it
            first = at + 1 - worst.rows[at].size
            word = "".join(tokens[first : at + 1]).strip("<>")
            whole = Word(word, located[first].start, located[at].end)
            weights[whole] = weights.get(whole, 0.0) + share
        found = [Evidence(*word, weight) for word, weight in weights.items()]
        return sorted(found, key=lambda word: -word.weight)
