"""How hard each feature is to move: the precision of a normal prior on its weight.

docs/learning.md says what the constants were chosen on.
"""

from typing import NamedTuple

import numpy as np

from bayeliff.model.classifier import Usage
from bayeliff.model.incidence import Ids, Vector
from bayeliff.model.lessons import Lessons
from bayeliff.text import features

# The variance of any feature. Spelling carries over to a word's other forms, and the two ends of
# a message single out short messages, which chat repeats. Most other pairs are chance.
SPELLING_VARIANCE = 2.4
END_VARIANCE = 4.0
OTHER_VARIANCE = 0.35
# A feature in many labels earns more; a server with many labels needs less from each.
USE_POWER = 0.3
CROWD_POWER = 0.2
CROWD = 200

# A whole word or pair that is rare elsewhere, yet recurs under one verdict, is probably the reason
# for that verdict. It is set nearly free, so it takes the blame and its neighbours do not.
CULPRIT_VARIANCE = 800.0
CULPRIT_LABELS = 3
# At this share of everyday messages, or this count in the starter, a feature is half as rare.
RARE_SHARE = 0.0003
RARE_COUNT = 15.0

# Moderators label what went wrong, so an excess of abusive labels says more about the queue than
# about the chat. Each fine label offsets this many abusive ones.
FINE_OFFSETS = 20.0
# This excess halves every variance.
HALVING_EXCESS = 45.0
# Unlabelled everyday chat holds a feature down in proportion to its share of that chat.
ANCHOR = 60.0
ANCHOR_PER_EXCESS = 10.0

# Real insults are rarer than false alarms on them are loud, so clearing is slower than accusing.
CLEARING = 0.45
CULPRIT_CLEARING = 0.08
CLEARING_ANCHOR = 30.0


class Stiffness(NamedTuple):
    up: Vector  # toward abusive
    down: Vector


def stiffness(lessons: Lessons, usage: Usage) -> Stiffness:
    abusive = lessons.feature_sums(lessons.abusive * 1.0)
    fine = lessons.feature_sums(~lessons.abusive * 1.0)
    crowding = (1 + len(lessons.abusive) / CROWD) ** CROWD_POWER
    ordinary = _kind_variances(lessons.ids) * (abusive + fine) ** USE_POWER / crowding
    culprit = CULPRIT_VARIANCE * _rarity(lessons.ids, usage)
    excess = _excess(int(lessons.abusive.sum()), len(lessons.abusive))
    up = (ordinary + culprit * _recurrence(abusive, fine)) / (1 + excess / HALVING_EXCESS)
    down = CLEARING * ordinary + CULPRIT_CLEARING * culprit * _recurrence(fine, abusive)
    return Stiffness(
        1 / up + usage.shares * (ANCHOR + ANCHOR_PER_EXCESS * excess),
        1 / down + usage.shares * CLEARING_ANCHOR,
    )


def _kind_variances(ids: Ids) -> Vector:
    kinds = [features.is_gram(ids), _is_end(ids)]
    return np.select(kinds, [SPELLING_VARIANCE, END_VARIANCE], OTHER_VARIANCE)


def _is_end(ids: Ids) -> features.Mask:
    """Whether each id is a pair that starts or ends a message."""
    differs = ids ^ features.pair_id(features.EDGE, features.EDGE)
    starts, ends = differs >> features.HASH_BITS == 0, differs & features.HASH_MASK == 0
    return features.is_pair(ids) & (starts | ends)


def _rarity(ids: Ids, usage: Usage) -> Vector:
    """1 for a word or inner pair that the starter never met, and toward 0 for a common one."""
    whole = features.is_word(ids) | features.is_pair(ids) & ~_is_end(ids)
    return whole / (1 + usage.shares / RARE_SHARE) / (1 + usage.counts / RARE_COUNT)


def _recurrence(agreeing: Vector, opposed: Vector) -> Vector:
    """0 for a feature in one label, and 1 once enough labels hold it and none disagrees."""
    enough = np.clip((agreeing - 1) / (CULPRIT_LABELS - 1), 0, 1)
    return (enough * agreeing / (agreeing + opposed)) ** 2


def _excess(abusive: int, labels: int) -> float:
    """All the abusive labels when there is no fine one, and few of them when there are many."""
    return abusive**2 / (abusive + FINE_OFFSETS * (labels - abusive))
