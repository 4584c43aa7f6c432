"""A live demonstration: an audience's votes teach a model that exists only in memory."""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.evaluation.validation import taught_words
from bayeliff.model import Classifier, Result
from bayeliff.model.blending import taught_model
from bayeliff.model.layer import Layer
from bayeliff.teaching.masking import as_text, repeatable

BACKLOG = 4  # Messages that may wait for an answer. Newer ones push the oldest out.
LEAST_MOVE = 0.01  # A word whose score moved less would show the same figure twice.


@dataclass(slots=True, eq=False)
class Exhibit:
    """A member's message, and how it scored when the bot answered it."""

    message_id: int
    text: str
    first: Result
    skipped: int  # Messages left unanswered just before it.


class Rescored(NamedTuple):
    """A text that is safe to repeat, with the starter's score and the taught model's."""

    text: str
    before: float
    after: float


class Finale(NamedTuple):
    words: list[Rescored]  # Each by itself, the one that rose most first.
    texts: list[tuple[Rescored, tuple[int, int]]]  # With the votes for abusive and for fine.


class Demonstration:
    def __init__(self, starter: Classifier, *, learns: bool) -> None:
        self.learns = learns
        self.starter = self.classifier = starter
        self.heard = 0
        self.exhibits: dict[int, Exhibit] = {}
        self.waiting: deque[tuple[int, str]] = deque(maxlen=BACKLOG)
        self._skipped = 0
        self._votes: defaultdict[str, dict[int, bool]] = defaultdict(dict)  # By text, then voter.
        self._texts: dict[str, str] = {}  # The first spelling of each that was voted on.
        self._layer = Layer(starter)
        self._training = asyncio.Lock()

    def hear(self, message_id: int, text: str) -> None:
        if message_id in self.exhibits or (message_id, text) in self.waiting:
            return  # A replayed event.
        self.heard += 1
        self._skipped += len(self.waiting) == BACKLOG
        self.waiting.append((message_id, text))

    def next_exhibit(self) -> Exhibit:
        message_id, text = self.waiting.popleft()
        exhibit = Exhibit(message_id, text, self.classifier.classify(text), self._skipped)
        self.exhibits[message_id], self._skipped = exhibit, 0
        return exhibit

    def score(self, exhibit: Exhibit) -> Result:
        return self.classifier.classify(exhibit.text)

    def tally(self, exhibit: Exhibit) -> tuple[int, int]:
        """Votes for abusive and for fine."""
        return self._tally(exhibit.first.key)

    def _tally(self, key: str) -> tuple[int, int]:
        votes = self._votes.get(key, {}).values()
        return sum(votes), len(votes) - sum(votes)

    @property
    def vote_count(self) -> int:
        return sum(map(len, self._votes.values()))

    async def vote(self, exhibit: Exhibit, voter_id: int, *, abusive: bool) -> None:
        votes = self._votes[exhibit.first.key]
        if voter_id in votes:
            raise BayeliffError("You have already voted on that text.")
        votes[voter_id] = abusive
        self._texts.setdefault(exhibit.first.key, exhibit.text)
        if self.learns:
            await self._learn()

    async def _learn(self) -> None:
        """Each text counts once, as its majority says. A tie teaches nothing."""
        async with self._training:
            leads = {key: 2 * sum(v.values()) - len(v) for key, v in self._votes.items()}
            taught = [(self._texts[key], lead > 0, None) for key, lead in leads.items() if lead]
            self._layer = await asyncio.to_thread(Layer.of, self.starter, taught)
            self.classifier = taught_model(self.starter, self._layer)

    async def finale(self, limit: int) -> Finale:
        """At most `limit` words each way, and `limit` texts."""
        async with self._training:
            return await asyncio.to_thread(self._finale, limit, self._ballots(limit))

    def _ballots(self, limit: int) -> list[tuple[str, tuple[int, int]]]:
        busiest = sorted(self._texts, key=lambda key: -len(self._votes[key]))[:limit]
        return [(self._texts[key], self._tally(key)) for key in busiest]

    def _finale(self, limit: int, ballots: list[tuple[str, tuple[int, int]]]) -> Finale:
        abusive, fine = taught_words(self.starter, self._layer, limit)
        words = [self._rescored(word.text) for word in (*abusive, *fine)]
        moved = [word for word in words if abs(word.after - word.before) >= LEAST_MOVE]
        moved.sort(key=lambda word: word.before - word.after)
        return Finale(moved, [(self._rescored(text), votes) for text, votes in ballots])

    def _rescored(self, text: str) -> Rescored:
        before, after = (model.classify(text) for model in (self.starter, self.classifier))
        shown = as_text(repeatable(self.starter, text))
        return Rescored(shown, before.probability, after.probability)
