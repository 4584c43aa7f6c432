"""More rows, cut from or put together out of those that there are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from bayeliff.text.classes import WOUNDING
from scripts.starter.rows import FINE, Example, Message, Row

LEAST_MESSAGES = 2
MOST_ABUSIVE_SHARE = 0.35
# How often a message is abuse when all that is known of it is a word of this class. These are
# the authors' judgement: most languages have no corpus to count them in.
CHANCES = dict.fromkeys(sorted(WOUNDING), 0.97) | {
    "vile": 0.6, "jibe": 0.6, "body": 0.55, "swear": 0.5, "fucking": 0.45, "filth": 0.4,
    "beast": 0.3, "harm": 0.15, "hate": 0.15, "death": 0.1, "bad": 0.1,
}  # fmt: skip
PLANTINGS = 300  # of each class
UNSPELT = "?"  # no text is read as this word, so only its class can take the blame

_WORD = re.compile(r"[a-z]{2,20}")


def lone_words(rows: Sequence[Row]) -> Iterator[Row]:
    """Each innocent word by itself, so that "assassin" is not judged by its n-grams."""
    messages: Counter[str] = Counter()
    abusive: Counter[str] = Counter()
    for row in rows:
        words = set(_WORD.findall(row.text.lower()))
        messages.update(words)
        abusive.update(() if row.kind == FINE else words)
    for word, count in sorted(messages.items()):
        if count >= LEAST_MESSAGES and abusive[word] <= MOST_ABUSIVE_SHARE * count:
            yield Row(word, FINE, 1.0)


def planted(calm: Sequence[Message], names: Sequence[str]) -> Iterator[Example]:
    """Fine messages with one word of a class put in, so that a listed word needs no example."""
    random = Random(0)
    for name in names:
        for _ in range(PLANTINGS):
            words, classes, _, row = random.choice(calm)
            if random.random() < 0.2:
                words, classes = words[-1:], classes[-1:]
            at = random.randrange(len(words))
            words, classes = (
                [*words[:at], UNSPELT, *words[at:]],
                [*classes[:at], name, *classes[at:]],
            )
            row = row._replace(weight=1.0, excess=0.0)
            yield Example(Message(words, classes, [], row), CHANCES[name])
