"""Each feature's smoothing: the count that both classes start from. More makes it harder to move.

docs/learning.md says what the constants were chosen on.
"""

from typing import NamedTuple

import numpy as np

from bayeliff.model.incidence import Vector
from bayeliff.model.lessons import Lessons
from bayeliff.model.usage import Usage
from bayeliff.text import features
from bayeliff.text.features import Ids, Mask

# N-grams carry over to a word's other forms, but a word has many. The two ends of a message single
# out the short messages that chat repeats. Most other pairs are chance.
GRAM_SMOOTHING = 0.15
WORD_SMOOTHING = 0.05
END_SMOOTHING = 0.025
PAIR_SMOOTHING = 1.0

# A word or pair that is rare elsewhere, yet recurs under one verdict, is probably the reason for
# that verdict. Its smoothing all but vanishes, so it takes the blame and its neighbours do not.
CULPRIT_LABELS = 3
CULPRIT_LOG_GAIN = 38.0
# At this share of everyday messages, or this count in the starter, a feature is half as rare.
RARE_SHARE = 0.0006
RARE_COUNT = 7.0
# In messages of more words than this, features also recur by chance.
SHORT_MESSAGE = 5
# A mistake needs a culprit, but a verdict that the starter expected does not: the name in three
# blatant insults is their victim's. Right by only this much log-odds counts as half a mistake.
MISTAKE_MARGIN = 1.5
# The more abusive labels there are, the more bystanders recur in three, so the power by which
# expected verdicts lessen the blame grows with the logarithm of their number, in these units.
MISTAKE_POWER = 3.0
MISTAKE_CROWD = 30

# Moderators label what went wrong, so abusive labels with no fine ones beside them say more about
# the queue than about the chat. At this many fine labels to each abusive one, half are in excess.
HALF_OFFSET = 0.055
OFFSET_POWER = 3
# This much excess doubles the smoothing.
DOUBLING_EXCESS = 40.0
# Everyday chat, which nobody labels, holds a feature still: by its share of that chat to this
# power, times an anchor that grows with the excess.
SHARE_POWER = 1.2
ANCHOR = 200.0
ANCHOR_PER_EXCESS = 40.0

# Clearing is slower than accusing, so that a few fine labels do not excuse real insults.
CLEARING_SMOOTHING = 4.5
CLEARING_LOG_GAIN = 8.0
CLEARING_ANCHOR = 90.0


class Smoothing(NamedTuple):
    accusing: Vector  # applies while a feature's abusive count is the larger
    clearing: Vector


def smoothing(lessons: Lessons, usage: Usage) -> Smoothing:
    abusive = lessons.feature_sums(lessons.abusive * 1.0)
    fine = lessons.feature_sums(~lessons.abusive * 1.0)
    base = _by_kind(lessons.ids)
    suspicion = _rarity(lessons.ids, usage) * _blame(lessons, abusive + fine)
    accusing = base * np.exp(-CULPRIT_LOG_GAIN * suspicion * _agreement(abusive, fine))
    clearing = base * np.exp(-CLEARING_LOG_GAIN * suspicion * _agreement(fine, abusive))
    excess = _excess(lessons.abusive)
    anchor = ANCHOR + ANCHOR_PER_EXCESS * excess
    return Smoothing(
        accusing * (1 + excess / DOUBLING_EXCESS) + usage.shares**SHARE_POWER * anchor,
        clearing * CLEARING_SMOOTHING + usage.shares * CLEARING_ANCHOR,
    )


def _by_kind(ids: Ids) -> Vector:
    kinds = [features.is_gram(ids), features.is_word(ids), _is_end(ids)]
    return np.select(kinds, [GRAM_SMOOTHING, WORD_SMOOTHING, END_SMOOTHING], PAIR_SMOOTHING)


def _is_end(ids: Ids) -> Mask:
    """Whether each id is a pair that starts or ends a message."""
    differs = ids ^ features.pair_id(features.EDGE, features.EDGE)
    starts, ends = differs >> features.HASH_BITS == 0, differs & features.HASH_MASK == 0
    at_an_end: Mask = starts | ends
    return features.is_pair(ids) & at_an_end


def _rarity(ids: Ids, usage: Usage) -> Vector:
    """1 for a word or inner pair that the starter never met, and toward 0 for a common one."""
    whole = features.is_word(ids) | features.is_pair(ids) & ~_is_end(ids)
    return whole / (1 + usage.shares / RARE_SHARE) / (1 + usage.counts / RARE_COUNT)


def _blame(lessons: Lessons, uses: Vector) -> Vector:
    """1 for a feature whose labels are short messages that the starter got wrong, else toward 0."""
    brevity = lessons.feature_sums(SHORT_MESSAGE / lessons.lengths) / uses
    mistakes = np.exp(-np.logaddexp(0, lessons.signs * lessons.log_odds - MISTAKE_MARGIN))
    power = MISTAKE_POWER * (1 + np.log1p(lessons.abusive.sum() / MISTAKE_CROWD))
    blame: Vector = np.minimum(brevity, 1) * (lessons.feature_sums(mistakes) / uses) ** power
    return blame


def _agreement(agreeing: Vector, opposed: Vector) -> Vector:
    """1 once enough labels hold a feature and none of them disagrees."""
    return (agreeing >= CULPRIT_LABELS) * (agreeing / (agreeing + opposed)) ** 4


def _excess(verdicts: Mask) -> float:
    """All the abusive labels when there is no fine one, and few of them when there are many."""
    abusive = int(verdicts.sum())
    offset = (len(verdicts) - abusive) / max(abusive, 1) / HALF_OFFSET
    return float(abusive / (1 + offset**OFFSET_POWER))
