"""More fine messages, cut from or joined out of those that there are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from starter.corpora import Row, Source

FRAGMENT = Source(1.0)
FRAGMENTS = 60_000
FRAGMENT_WORDS = (2, 4)
RUNS = 6000
RUN_SENTENCES = (2, 4)
LEAST_MESSAGES = 2
MOST_ABUSIVE_SHARE = 0.35

_WORD = re.compile(r"[a-z]{2,20}")


def lone_words(rows: Sequence[Row]) -> Iterator[Row]:
    """Each innocent word by itself, so that "assassin" is not judged by its n-grams."""
    messages: Counter[str] = Counter()
    abusive: Counter[str] = Counter()
    for row in rows:
        words = set(_WORD.findall(row.text.lower()))
        messages.update(words)
        abusive.update(words if row.abusive else ())
    for word, count in sorted(messages.items()):
        if count >= LEAST_MESSAGES and abusive[word] <= MOST_ABUSIVE_SHARE * count:
            yield Row(word, False, FRAGMENT)


def fragments(rows: Sequence[Row]) -> Iterator[Row]:
    """A few words from the middle of a fine message."""
    random = Random(0)
    fine = [row for row in rows if not row.abusive and row.text.count(" ") >= max(FRAGMENT_WORDS)]
    for row in random.sample(fine, min(FRAGMENTS, len(fine))):
        words, size = row.text.split(" "), random.randint(*FRAGMENT_WORDS)
        start = random.randrange(len(words) - size + 1)
        yield Row(" ".join(words[start : start + size]), False, FRAGMENT)


def runs(rows: Sequence[Row]) -> Iterator[Row]:
    """Neighbouring fine lines as one message, so that talk of one topic does not add up."""
    random = Random(0)
    fine = [row.text for row in rows if not row.abusive]
    for _ in range(RUNS):
        start = random.randrange(len(fine))
        yield Row("\n".join(fine[start : start + random.randint(*RUN_SENTENCES)]), False, FRAGMENT)
