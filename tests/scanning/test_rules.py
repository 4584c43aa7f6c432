import random
from collections import Counter
from types import SimpleNamespace

from bayeliff.scanning.judge import Judgement
from bayeliff.scanning.rules import Sampler


def test_a_day_like_the_last_yields_about_the_quota_of_each_kind():
    random.seed(1)
    sampler, picked = Sampler(), Counter()
    calm, near = (
        Judgement("a", SimpleNamespace(normalised="a", probability=p), False) for p in (0.01, 0.4)
    )
    for day in range(1, 22):
        sampler.begin_day(day)
        for judgement in [calm] * 9 * 50 + [near] * 50:
            kind = sampler.pick(6, judgement, 0.5)
            assert kind != "near" or judgement is near
            picked[kind] += day > 1
    assert 40 < picked["near"] < 80
    assert 40 < picked["random"] < 80
