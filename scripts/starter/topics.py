"""What each topic is counted from, in one language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

import numpy as np

from bayeliff.model.bayes import SLOW_DECAY, SLOW_TOPIC, WHOLE_TOPICS, Row
from bayeliff.model.result import ABUSES, KINDS
from scripts.starter.features import ANONYMOUS, DETAIL, PLANTED, Feature, Message, Vocabulary
from scripts.starter.fitting import Case, Fit, Fitter
from scripts.starter.wordlists import HARSH, OFFENSIVE, WOUNDING
from scripts.starter.written import ABUSIVE, CORE_MARGIN, FINE, Example

# After each token a run loses an eighth, or a sixteenth where a word is one character.
WORD_DECAY, CHARACTER_DECAY = 3, 4
MOST_ENGLISH, MOST_OTHER = 110_000, 20_000  # features of abuse; other topics get fewer
MISLABELLED_IF_WOUNDING, MISLABELLED_IF_OFFENSIVE = 0.35, 0.7  # the chance of abuse
# How often a message is abuse when all that is known of it is a word of this class. These are
# the authors' judgement: most languages have no corpus to count them in.
CHANCES = dict.fromkeys(sorted(WOUNDING), 0.97) | {
    "vile": 0.6, "jibe": 0.6, "body": 0.55, "swear": 0.5, "fucking": 0.45, "filth": 0.4,
    "beast": 0.3, "harm": 0.15, "hate": 0.15, "death": 0.1, "bad": 0.1,
}  # fmt: skip
KIND_OF_CLASS = dict.fromkeys(["begone", "insult", "jibe", "stupid", "vile"], "insult")
KIND_OF_CLASS |= {"slur": "hate", DETAIL: "threat"}
PLANTINGS, ENGLISH_PLANTING = 300, 0.3  # of each class, and their weight where corpora know it
WOUNDING_MARGIN = 1.5  # by which held-out text makes most languages' priors stricter
SPEAKERS, SELF_MARGIN = frozenset({"am", "self"}), 1.5
SHARED_TYPES = ("meeting", "skip", "run")  # every language has English's weights for these
TWIN_TIMES = 3  # honest trade is in a scam's own words, so its core lines must outweigh them
PRONOUNS = frozenset({"self", "they"})
PADDING, PADDED_COPIES = 3, 2  # words on each side, and of each line
# Public rows that show what is outside a topic. English has more.
BACKGROUND, BACKGROUNDS, ENGLISH_TIMES = 2_000, {"scam": 25_000, "distress": 10_000}, 6
# A conversation's topics rest on common words, whose weights a small sample would leave to chance.
TALK_BACKGROUND, TALK_BACKGROUND_WEIGHT = 8_000, 0.5
TALK = 4  # how much more a line of conversation weighs, since its words are in no other example
# Calm chat is full of this topic, so rows that hold its lone words are no examples of its absence.
EVERYDAY_TOPIC = "laughter"
PLANTED_LAUGHS = 20  # of each of those words
# Abuse is no example of this topic's absence either.
ABUSIVE_TOPIC = "mockery"


class Counter:
    """A language other than English starts from what `english` knows of classes and shapes."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        messages: Sequence[Message],
        conversation: Sequence[Message],
        english: Mapping[str, Fit],
    ) -> None:
        self._vocabulary, self._english, self._random = vocabulary, english, Random(0)
        self._messages, self._conversation = messages, conversation
        self._written = [each for each in messages if each.example.written]
        fine = (each for each in messages if each.example.kind == FINE and not each.example.excess)
        self._calm = [m for m in fine if not any(row.word_class in CHANCES for row in m.rows)]
        sample = [row.token for rows, _ in self._written[:500] for row in rows]
        in_characters = sum(map(len, sample)) < 2 * len(sample)
        self.decay = CHARACTER_DECAY if in_characters else WORD_DECAY
        self._most = MOST_OTHER if english else MOST_ENGLISH
        self._laughs = {
            tokens.pop()
            for rows, example in conversation
            if example.kind == EVERYDAY_TOPIC and len(tokens := {r.token for r in rows[:-1]}) == 1
        }

    def count(self, topic: str, *, plain: bool = False) -> Fit:
        self._random.seed(topic)
        if topic == "abuse":
            return self._abuse(plain=plain)
        if topic in ABUSES:
            cases = self._kind(topic)
        else:
            cases = self._harm(topic) if topic in BACKGROUNDS else self._talk(topic)
        fitter = self._fitter(topic, cases)
        fitter.settle()
        return fitter.finish(self._most // (7 if topic in BACKGROUNDS else 40))

    def is_outside(self, topic: str, rows: Sequence[Row]) -> bool:
        """Whether unlabelled calm text may be taken to lack the topic."""
        return topic != EVERYDAY_TOPIC or not any(row.token in self._laughs for row in rows)

    def given(self, topic: str) -> dict[Feature, float]:
        weights = self._english[topic].weights() if topic in self._english else {}
        return {
            (kind, name): weight
            for (kind, name), weight in weights.items()
            if kind in ("class", *SHARED_TYPES) or (kind == "word" and name.startswith("<"))
        }

    def _fitter(self, topic: str, labelled: Iterable[tuple[Message, float]]) -> Fitter:
        cells = self._vocabulary.cells
        cases = [Case(cells(rows), target, example) for (rows, example), target in labelled]
        decay: float | None = 1 - 2 ** -(SLOW_DECAY if topic == SLOW_TOPIC else self.decay)
        # Runs of letters would give every English row a weight in every column, and so triple it.
        spelt = topic in ("abuse", EVERYDAY_TOPIC, *KINDS)
        uncounted = SHARED_TYPES if self._english else () if spelt else ("gram",)
        decay = None if topic in WHOLE_TOPICS else decay
        return Fitter(cases, self._vocabulary, decay, self.given(topic), uncounted)

    def _abuse(self, *, plain: bool) -> Fit:
        """Distress counts as fine: it is no accusation."""
        labelled = [
            (message, float(message.example.kind in (*ABUSES, ABUSIVE)))
            for message in self._messages
            if message.example.kind != "scam"
        ]
        core = [m for m, target in labelled if target and m.example.excess <= -CORE_MARGIN]
        labelled += [(message, 1.0) for message in self._padded(core)]
        for name in CHANCES if self._english else sorted(WOUNDING):
            weight = 1.0 if self._english else ENGLISH_PLANTING
            excess = -WOUNDING_MARGIN if self._english and name in WOUNDING else 0.0
            planted = self._planted(Row(PLANTED, PLANTED, word_class=name), weight, excess)
            labelled += [(message, CHANCES[name]) for message in planted]
        labelled += [(message, 0.0) for message in (*self._about_groups(), *self._about_oneself())]
        fitter = self._fitter("abuse", labelled)
        if plain:
            return fitter.plain()
        fitter.settle()
        # A public row that is called fine, holds an offensive word and scores high is mislabelled.
        for at in np.flatnonzero(fitter.chances > MISLABELLED_IF_WOUNDING):
            (rows, example), target = labelled[at]
            telling = OFFENSIVE if fitter.chances[at] > MISLABELLED_IF_OFFENSIVE else WOUNDING
            if not target and not example.written and any(r.word_class in telling for r in rows):
                fitter.trust[at] = 0
        return fitter.finish(self._most)

    def _harm(self, topic: str) -> Iterator[tuple[Message, float]]:
        own = [each for each in self._messages if each.example.kind == topic]
        yield from ((each, 1.0) for each in own)
        for rows, example in self._written:
            if topic == "scam" and example.excess > 0:
                twin = example._replace(weight=example.weight * TWIN_TIMES, excess=CORE_MARGIN)
                yield Message(rows, twin), 0.0
            elif example.kind != topic:
                yield Message(rows, example), 0.0
        yield from ((each, 0.0) for each in self._background(topic, BACKGROUNDS[topic]))
        core = [each for each in own if each.example.excess <= -CORE_MARGIN]
        yield from ((each, 1.0) for each in self._padded(core))

    def _kind(self, kind: str) -> Iterator[tuple[Message, float]]:
        """Against the other kinds, and against calm words, which must be evidence of none."""
        for rows, example in self._written:
            if example.kind in ABUSES:
                yield Message(rows, example._replace(excess=0.0)), float(example.kind == kind)
        for name, own in KIND_OF_CLASS.items():
            planted = self._planted(Row(PLANTED, PLANTED, word_class=name), 0.5)
            yield from ((each, float(own == kind)) for each in planted)
        fine = [each for each in self._written if each.example.kind == FINE]
        calm = [*self._sample(self._calm, BACKGROUND), *self._sample(fine, BACKGROUND)]
        for rows, example in [*calm, *islice(self._about_groups(), BACKGROUND)]:
            yield Message(rows, example._replace(weight=1.0)), 0.0

    def _talk(self, topic: str) -> Iterator[tuple[Message, float]]:
        lines = [
            Message(rows, e._replace(weight=e.weight * TALK)) for rows, e in self._conversation
        ]
        own = [each for each in lines if each.example.kind == topic]
        yield from ((each, 1.0) for each in own)
        if topic not in WHOLE_TOPICS:
            yield from ((each, 1.0) for each in self._padded(own))
        if topic == EVERYDAY_TOPIC:
            yield from ((each, 1.0) for each in self._laughing())
        others = [each for each in lines if each.example.kind != topic]
        others += self._background(topic, TALK_BACKGROUND, TALK_BACKGROUND_WEIGHT)
        kinds = (FINE,) if topic == ABUSIVE_TOPIC else (FINE, *ABUSES[:2])
        lines = [each for each in self._written if each.example.kind in kinds]
        others += self._sample(lines, BACKGROUND)
        for rows, example in others:
            if self.is_outside(topic, rows):
                yield Message(rows, example._replace(excess=0.0)), 0.0

    def _laughing(self) -> Iterator[Message]:
        """Each lone word of laughter, in calm messages."""
        for token in sorted(self._laughs & self._vocabulary.rows.keys()):
            yield from islice(self._planted(self._vocabulary.rows[token], TALK), PLANTED_LAUGHS)

    def _sample(self, messages: Sequence[Message], size: int) -> list[Message]:
        return self._random.sample(
            messages, min(size * (1 if self._english else ENGLISH_TIMES), len(messages))
        )

    def _background(self, topic: str, size: int, weight: float = 2.0) -> Iterator[Message]:
        kinds = (FINE,) if topic == ABUSIVE_TOPIC else (FINE, ABUSIVE)
        public = [m for m in self._messages if not m.example.written and m.example.kind in kinds]
        for rows, example in self._sample(public, size):
            yield Message(rows, example._replace(weight=weight, excess=0.0))

    def _padded(self, messages: list[Message]) -> Iterator[Message]:
        """Between a few fine words, so that a lesson does not rest on where the message ends."""
        for rows, example in messages * PADDED_COPIES:
            before, after = self._random.choices(self._calm, k=2)
            start, end = before.rows[:-1][:PADDING], after.rows[-PADDING - 1 :]
            yield Message([*start, *rows[:-1], *(end if end[0].name else end[1:] or end)], example)

    def _planted(self, row: Row, weight: float, excess: float = 0.0) -> Iterator[Message]:
        """Calm messages with one token put in, so that a listed word needs no example."""
        for rows, _ in self._random.choices(self._calm, k=PLANTINGS):
            around = rows[-1:] if self._random.random() < 0.2 else rows
            at = self._random.randrange(len(around))
            yield Message([*around[:at], row, *around[at:]], Example("", FINE, weight, excess))

    def _about_oneself(self) -> Iterator[Message]:
        """Written insults with "i" in place of "you", so that every harsh word has its twin."""
        speakers = [row for row in self._vocabulary.rows.values() if row.word_class in SPEAKERS]
        for (first, *rest), example in self._written if speakers else ():
            others = {row.word_class for row in rest} - {""}
            if (
                example.kind == "insult"
                and first.word_class == "you"
                and others
                and others <= HARSH
            ):
                twin = [self._random.choice(speakers), *rest]
                yield Message(twin, example._replace(kind=FINE, excess=SELF_MARGIN))

    def _about_groups(self) -> Iterator[Message]:
        """Calm messages with a group in place of a pronoun, since corpora name groups in abuse."""
        groups = {
            row.name: row for row in self._vocabulary.rows.values() if row.word_class in ANONYMOUS
        }
        calm = [m for m in self._calm if any(row.word_class in PRONOUNS for row in m.rows)]
        for rows, example in self._sample(calm, len(self._calm) // 100) if groups else ():
            at = self._random.choice([at for at, r in enumerate(rows) if r.word_class in PRONOUNS])
            group = self._random.choice([*groups.values()])
            yield Message([*rows[:at], group, *rows[at + 1 :]], example)
