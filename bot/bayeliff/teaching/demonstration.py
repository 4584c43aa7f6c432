"""A live demonstration: an audience's votes teach a model that exists only in memory.

The bot repeats what the audience writes, so all but mild words are masked.
"""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bayeliff.charts import Move
from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier, Result
from bayeliff.model.layer import Layer
from bayeliff.teaching.insight import taught_words
from bayeliff.text import Word
from bayeliff.text.characters import FIRST_SYLLABLE

MOST_WAITING = 4  # Messages that may wait for an answer. Newer ones push the oldest out.
LEAST_MOVE = 0.01  # A word whose score moved less would show the same figure twice.

MASK = "\N{BULLET}"
ALWAYS_MASKED = frozenset({"slur", "insult"})  # The insults include slurs on the disabled.
# These word classes, and no class at all, hold a few slurs among many mild words.
MIXED_CLASSES = frozenset({"", "beast", "body", "group", "jibe", "stupid"})
MASKING_SCORE = 0.3  # A word of those classes that scores this much by itself is masked.
COMMON_FREQUENCY = 3.0  # On the Zipf scale.
# A Chinese, Japanese or Korean character is a word, and only a compound's last has its class.
LONGEST_COMPOUND = 4


@dataclass(slots=True, eq=False)
class Sample:
    """A message that the bot answered, and how it scored then."""

    message_id: int
    text: str
    first: Result
    skipped: int  # Messages left unanswered just before it.


class Summary(NamedTuple):
    """Masked texts, with the starter's score and the taught model's."""

    words: list[Move]  # Each by itself, the one that rose most first.
    texts: list[tuple[Move, tuple[int, int]]]  # With the votes for abusive and for fine.


class Demonstration:
    def __init__(self, starter: Classifier, *, learns: bool) -> None:
        self.learns = learns
        self.starter = self.classifier = starter
        self.received = 0
        self.samples: dict[int, Sample] = {}
        self.waiting: deque[tuple[int, str]] = deque(maxlen=MOST_WAITING)
        self._skipped = 0
        self._votes: defaultdict[str, dict[int, bool]] = defaultdict(dict)  # By text, then voter.
        self._texts: dict[str, str] = {}  # The first spelling of each that was voted on.
        self._layer = Layer(starter)
        self._training = asyncio.Lock()

    def receive(self, message_id: int, text: str) -> None:
        if message_id in self.samples or (message_id, text) in self.waiting:
            return  # A replayed event.
        self.received += 1
        self._skipped += len(self.waiting) == MOST_WAITING
        self.waiting.append((message_id, text))

    def next_sample(self) -> Sample:
        message_id, text = self.waiting.popleft()
        sample = Sample(message_id, text, self.classifier.classify(text), self._skipped)
        self.samples[message_id], self._skipped = sample, 0
        return sample

    def score(self, sample: Sample) -> Result:
        return self.classifier.classify(sample.text)

    def tally(self, key: str) -> tuple[int, int]:
        """A text's votes for abusive and for fine."""
        votes = self._votes.get(key, {}).values()
        return sum(votes), len(votes) - sum(votes)

    @property
    def vote_count(self) -> int:
        return sum(map(len, self._votes.values()))

    async def vote(self, sample: Sample, voter_id: int, *, abusive: bool) -> None:
        votes = self._votes[sample.first.normalised]
        if voter_id in votes:
            raise BayeliffError("You have already voted on that text.")
        votes[voter_id] = abusive
        self._texts.setdefault(sample.first.normalised, sample.text)
        if self.learns:
            await self._learn()

    async def _learn(self) -> None:
        """Each text counts once, as its majority says. A tie teaches nothing."""
        async with self._training:
            leads = {key: 2 * sum(v.values()) - len(v) for key, v in self._votes.items()}
            taught = [(self._texts[key], lead > 0, None) for key, lead in leads.items() if lead]
            self._layer = await asyncio.to_thread(Layer.of, self.starter, taught)
            self.classifier = self._layer.classifier

    async def summary(self, limit: int) -> Summary:
        """At most `limit` words each way, and `limit` texts."""
        async with self._training:
            busiest = sorted(self._texts, key=lambda key: -len(self._votes[key]))[:limit]
            voted = [(self._texts[key], self.tally(key)) for key in busiest]
            return await asyncio.to_thread(self._summary, limit, voted)

    def _summary(self, limit: int, voted: list[tuple[str, tuple[int, int]]]) -> Summary:
        abusive, fine = taught_words(self.starter, self._layer, limit, least=1)
        words = [self._rescored(word.text) for word in (*abusive, *fine)]
        moved = [word for word in words if abs(word.after - word.before) >= LEAST_MOVE]
        moved.sort(key=lambda word: word.before - word.after)
        return Summary(moved, [(self._rescored(text), votes) for text, votes in voted])

    def _rescored(self, text: str) -> Move:
        before, after = (model.classify(text) for model in (self.starter, self.classifier))
        shown = as_text(masked_words(self.starter, text))
        return Move(shown, before.probability, after.probability)


def masked_words(starter: Classifier, text: str) -> list[Word]:
    """The normalised words of `text`, each masked unless it is known to be mild.

    Only the starter is asked, so that no vote can unmask a word.
    """
    words, classes, result = starter.words(text), starter.classes(text), starter.classify(text)
    # No list of slurs is complete, least of all in languages that the starter never saw.
    covered = result.language in starter.covered
    pushing = [item for item in result.evidence if item.weight > 0]

    def is_mild(place: int, word: Word) -> bool:
        if _is_syllable(word):
            harsh = result.probability >= MASKING_SCORE and any(
                item.start <= word.start < item.end for item in pushing
            )
            return (
                covered
                and not harsh
                and ALWAYS_MASKED.isdisjoint(classes[place:][:LONGEST_COMPOUND])
            )
        if _is_part_of_a_word(words, place) or classes[place] in ALWAYS_MASKED:
            return False
        if classes[place] not in MIXED_CLASSES or not any(map(str.isalpha, word.text)):
            return True
        known = starter.knows(word.text) or (
            covered and starter.frequency(word.text) >= COMMON_FREQUENCY
        )
        return known and starter.classify(word.text).probability < MASKING_SCORE

    return [word if is_mild(place, word) else _masked(word) for place, word in enumerate(words)]


def as_text(words: list[Word]) -> str:
    """The words, with a space wherever the text had a gap."""
    rest = (w.text if w.start == last.end else f" {w.text}" for last, w in pairwise(words))
    return words[0].text + "".join(rest) if words else ""


def _is_syllable(word: Word) -> bool:
    return len(word.text) == 1 and word.text.isalpha() and word.text >= FIRST_SYLLABLE


def _is_part_of_a_word(words: list[Word], place: int) -> bool:
    """Mild words that were typed as one may make a slur."""
    word = words[place]
    return word.text.isalpha() and any(
        other.text.isalpha()
        and not _is_syllable(other)
        and (other.end == word.start or other.start == word.end)
        for other in words[max(place - 1, 0) : place + 2]
    )


def _masked(word: Word) -> Word:
    return word._replace(text=word.text[: len(word.text) // 3].ljust(len(word.text), MASK))
