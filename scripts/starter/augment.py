"""More rows, cut from or put together out of those that there are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
PADDING = 3  # words on each side
PLANTINGS = 300  # of each class
# How often, in a hundred fine messages, each set of shapes is put in.
HONEST_SHAPES = {
    (): 74, ("link",): 14, ("well-known link",): 7, ("invite",): 1, ("ping for everyone",): 1,
    ("short link",): 1, ("link", "cheap domain"): 1, ("link", "bait in a link"): 1,
}  # fmt: skip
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


def padded(examples: Iterable[Example], calm: Sequence[Message]) -> Iterator[Example]:
    """Between a few fine words, so that a lesson does not rest on where the message ends."""
    random = Random(0)
    for (words, classes, shapes, row), target in examples:
        before, after = random.choice(calm), random.choice(calm)
        start = slice(0, min(len(before.words) - 1, PADDING))
        end = slice(-min(len(after.words), PADDING + 1), None)
        longer = [*before.words[start], *words[:-1], *after.words[end]]
        names = [*before.classes[start], *classes[:-1], *after.classes[end]]
        yield Example(Message(longer, names, shapes, row), target)


def with_shapes(fine: Iterable[Message]) -> Iterator[Message]:
    """Only English has calm text with links, and a link alone must not pass for a scam."""
    random = Random(0)
    for message in fine:
        (shapes,) = random.choices(list(HONEST_SHAPES), list(HONEST_SHAPES.values()))
        yield message._replace(shapes=message.shapes or list(shapes))


def planted(
    calm: Sequence[Message], names: Sequence[str], weight: float = 1.0
) -> Iterator[Example]:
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
            row = row._replace(weight=weight, excess=0.0)
            yield Example(Message(words, classes, [], row), CHANCES.get(name, 0.0))
