"""Bayes' rule, as docs/model.md states it.

log-odds = prior + scale x sum of emphasis x log((abusive + 1) / (fine + 1)), over the worst run
"""

from collections.abc import Sequence
from math import exp, inf, log

THRESHOLD = 0.5
LONGEST_RUN = 40  # words; each sum has its own limit, up to this
# Neighbouring words are not independent witnesses, so a longer run is worth less than its sum.
SCALES = [((words + 2) / 3) ** -0.35 for words in range(LONGEST_RUN + 1)]
MOST_DOUBT = 1.5

Run = tuple[float, int, int]  # its scaled sum, its first word, and past its last


def weight(emphasis: float, abusive: float, fine: float) -> float:
    """The added one is Laplace's smoothing."""
    return emphasis * log((abusive + 1) / (fine + 1))


def scale(total: float, words: int) -> float:
    return SCALES[words] if total > 0 else 1.0


def doubt(words: int, longest: int) -> float:
    """A long message has more runs that may look bad by chance. Capped, or length would hide."""
    return 0.0 if words <= longest else min(log(words / longest), MOST_DOUBT)


def worst_run(opens: Sequence[float], closes: Sequence[float], longest: int) -> Run:
    """The run of up to `longest` words that weighs most, so that other words cannot excuse it.

    The words from `i` to `j` weigh `closes[j] - opens[i]`: both are running totals.
    """
    best, first, last, before = -inf, 0, 0, inf
    starts: list[int] = []  # those that no later, lower start outdoes
    for end, close in enumerate(closes):
        opening = opens[end]
        while starts and opens[starts[-1]] >= opening:
            starts.pop()
        if close - opening > best:
            best, first, last = close - opening, end, end + 1
        if close > before:  # otherwise the same run weighs more without this word
            for start in starts:
                if (total := close - opens[start]) <= best:
                    break
                if (size := end - start + 1) <= longest:
                    total = total * SCALES[size] if total > 0 else total
                    if total > best:
                        best, first, last = total, start, end + 1
        before = close
        if starts and end - starts[0] >= longest:
            del starts[0]
        starts.append(end)
    return best, first, last


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 700.0)))  # exp() overflows soon after


def exceeds(log_odds: float, threshold: float) -> bool:
    """The one comparison that decides a flag."""
    return probability(log_odds) > threshold
