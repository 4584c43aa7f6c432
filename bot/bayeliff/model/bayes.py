"""Bayes' rule for every topic in one pass, as docs/model.md states it.

    run = decay x max(run, 0) + the word's weight
    log-odds = prior + the highest run - a penalty for length

A weight is one integer with a column of `WIDTH` bits for each topic, so that one addition sums
them all.
"""

from collections.abc import Mapping, Sequence
from math import exp, inf, log
from typing import Self

import msgspec

THRESHOLD = 0.5

WIDTH = 20
COLUMN = (1 << WIDTH) - 1
ZERO = 1 << WIDTH - 1  # a column's top bit, which is set unless its run is negative
UNIT = 512  # a log-odds of 1
# A long message has more runs that may look bad by chance. Capped, or length would hide abuse.
PENALTIES = [min(log(max(tokens / 10, 1)), 1.5) for tokens in range(46)]
# A classed word is read with the last two before it, across this many words at most.
REACH = 6
# These topics are the plain sum of a message, so that any word can overrule the others.
WHOLE_TOPICS = frozenset({"objection", "hurt", "mockery"})
# A scam is many weak signs spread over a long message, so its run decays slowly in any language.
SLOW_TOPIC, SLOW_DECAY = "scam", 5


class Row(msgspec.Struct, gc=False):
    """All that is known of a token in one language."""

    token: str
    name: str = "?"  # as it is counted: every group's is the same
    weight: int = 0
    word_class: str = ""
    followers: Mapping[str, int] = {}  # half the weight of each pair, by its second name
    foreignness: int = 0
    place: int = 0  # in its chunk
    size: int = 1  # the last character of a compound stands for this many


class Classes(msgspec.Struct, gc=False):
    """What word classes weigh together, in every language."""

    harsh: dict[str, None]  # a set, in a fixed order
    # By a word's class, the one before it and the one before that, where "" stands for any other.
    contexts: dict[str, dict[str, dict[str, int]]]
    skips: dict[str, dict[str, int]]  # added to that one: by the class, and the one before last


class Table(msgspec.Struct, gc=False):
    """What one language's rows are summed with."""

    classes: Classes
    columns: dict[str, tuple[int, float]]  # each topic's lowest bit, and its prior
    zeros: int  # `ZERO` in each column
    decay: int  # after each token, a run loses one part in 2 to this power
    decaying: int  # the bits that do so, less the lowest, which would spill into the next column
    slow: int  # and those that decay slowly

    @classmethod
    def of(cls, decay: int, priors: Mapping[str, float], classes: Classes) -> Self:
        columns = {topic: (WIDTH * at, priors[topic]) for at, topic in enumerate(priors)}
        zeros = sum(ZERO << shift for shift, _ in columns.values())
        usual = columns.keys() - {SLOW_TOPIC, *WHOLE_TOPICS}
        decaying = sum((ZERO - 2**decay) << columns[topic][0] for topic in usual)
        slow = (ZERO - 2**SLOW_DECAY) << columns[SLOW_TOPIC][0]
        return cls(classes, columns, zeros, decay, decaying, slow)


class Sums(msgspec.Struct, gc=False):
    """A message's runs in one language, one for each token before the last edge."""

    table: Table
    rows: Sequence[Row]
    runs: list[int]
    ceiling: int  # no column's run is higher than this one's
    penalty: float

    def log_odds(self, topic: str, least: float = -inf) -> float:
        """Minus infinity may stand for anything under `least`, which saves looking."""
        shift, prior = self.table.columns[topic]
        prior -= self.penalty
        column = COLUMN << shift
        if prior + ((self.ceiling & column) >> shift) / UNIT < least:
            return -inf
        if topic in WHOLE_TOPICS:
            runs = self._runs(shift)  # what was cleared from them is put back
            return prior + (runs[-1] + sum([run for run in runs[:-1] if run < 0])) / UNIT
        return prior + ((max([run & column for run in self.runs]) >> shift) - ZERO) / UNIT

    def topics(self) -> list[str]:
        """Those above 0. The ceiling rules out most at a glance."""
        return [
            topic
            for topic, (shift, prior) in self.table.columns.items()
            if self.ceiling >> shift & COLUMN > -prior * UNIT and self.log_odds(topic) > 0
        ]

    def shares(self, topic: str) -> dict[int, float]:
        """What each token of the highest run adds to it, by its place."""
        runs = self._runs(self.table.columns[topic][0])
        kept = 1 - 2 ** -(SLOW_DECAY if topic == SLOW_TOPIC else self.table.decay)
        at, shares, left = runs.index(max(runs)), {}, 1 / UNIT
        while True:
            before = max(runs[at - 1], 0) if at else 0
            shares[at] = left * (runs[at] - kept * before)
            if before < UNIT / 2:  # so little is not worth showing
                return shares
            at, left = at - 1, left * kept

    def _runs(self, shift: int) -> list[int]:
        return [(run >> shift & COLUMN) - ZERO for run in self.runs]


def add_up(rows: Sequence[Row], table: Table) -> Sums:
    """`rows` end in an edge. A word that repeats one of the three before it adds nothing."""
    decay, decaying, slow, zeros = table.decay, table.decaying, table.slow, table.zeros
    runs: list[int] = []
    carried = ceiling = classed_at = 0
    one = two = three = first = second = ""  # the last names, and the last classes
    row, classes = rows[0], table.classes
    left = rows[-1].followers.get(row.name, 0)
    for following in rows[1:]:
        name, right = row.name, row.followers.get(following.name, 0)
        weight = left + row.weight + right
        if own := row.word_class:
            if len(runs) - classed_at > REACH:
                first = second = ""
            known = classes.contexts[own][second]
            weight += known.get(first) or known[""] + classes.skips[own][first]
            # Harsh words in a row all stay tied to what came before them: "i am", or "not a".
            if not first or second not in classes.harsh:
                first = second
            second, classed_at = own, len(runs)
        elif not name:
            first = second = ""
        if name == one or name == two or name == three:  # noqa: SIM109 - quicker
            weight = 0
        run = carried + weight + zeros
        runs.append(run)
        # Each top bit becomes a mask of the bits below it, so negative columns are cleared.
        signs = run & zeros
        run &= signs - (signs >> WIDTH - 1)
        ceiling |= run
        carried = run - ((run & decaying) >> decay) - ((run & slow) >> SLOW_DECAY)
        one, two, three, left, row = name, one, two, right, following
    return Sums(table, rows, runs, ceiling, PENALTIES[min(len(runs), len(PENALTIES) - 1)])


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 700.0)))  # exp() overflows soon after
