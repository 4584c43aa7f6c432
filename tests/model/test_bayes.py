"""One pass over packed columns gives what the formula gives, topic by topic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff.model import bayes

TOPICS = ["abuse", "scam", "objection", "laughter"]
CLASSES = {"you": "you", "not": "not", "dumb": "stupid", "moron": "stupid"}


def packed(weights):
    return sum(round(w * bayes.UNIT) << bayes.WIDTH * at for at, w in enumerate(weights))


def summed(words, weights=None, pairs=None, runs=None):
    """`runs` has weights for three classes in order."""
    weights, pairs = weights or {}, pairs or {}
    classes = ["", *CLASSES.values()]
    contexts = {own: {second: {"": 0} for second in classes} for own in classes}
    for (first, second, own), weight in (runs or {}).items():
        contexts[own][second][first] = packed([weight])
    skips = {own: dict.fromkeys(classes, 0) for own in classes}
    shared = bayes.Classes({"stupid": None}, contexts, skips)
    rows = [
        bayes.Row(w, w, packed(weights.get(w, ())), CLASSES.get(w, ""), pairs.get(w, {}))
        for w in [*words, ""]
    ]
    return bayes.add_up(rows, bayes.Table.of(3, dict.fromkeys(TOPICS, -1.0), shared))


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.floats(-30, 30)] * len(TOPICS)), min_size=1, max_size=30))
def test_each_column_follows_the_formula_whatever_the_others_hold(rows):
    words = [f"w{at}" for at in range(len(rows))]
    sums = summed(words, dict(zip(words, rows, strict=True)))
    prior = -1 - bayes.PENALTIES[len(rows)]
    for topic, column in zip(TOPICS, zip(*rows, strict=True), strict=True):
        runs = [0.0]
        for weight in column:
            runs.append((31 / 32 if topic == "scam" else 7 / 8) * max(runs[-1], 0) + weight)
        expected = prior + (sum(column) if topic == "objection" else max(runs[1:]))
        assert sums.log_odds(topic) == pytest.approx(expected, abs=0.1)
        assert sums.log_odds(topic, expected - 0.1) == sums.log_odds(topic)
    shown = sum(sums.shares("abuse").values())
    assert prior + shown == pytest.approx(sums.log_odds("abuse"), abs=0.5)


def test_a_word_that_was_just_said_adds_nothing():
    words = ["no", "no", "way", "no", "a", "b", "c", "no"]
    assert summed(words, {"no": [0, 0, 1]}).log_odds("objection") == -1 + 2


def test_each_word_of_a_pair_has_half_of_it():
    sums = summed(["shut", "up"], pairs={"shut": {"up": packed([0, 2])}})
    assert sums.shares("scam") == {0: 2 * 31 / 32, 1: 2}


@pytest.mark.parametrize(
    ("text", "run", "found"),
    [
        ("you are not such a moron", ("you", "not", "stupid"), True),
        ("you not a b c d e f moron", ("you", "not", "stupid"), False),
        ("you not  moron", ("you", "not", "stupid"), False),
        ("not dumb a b moron c d e dumb", ("not", "stupid", "stupid"), True),
    ],
    ids=["skips plain words", "out of reach", "another sentence", "harsh words in a row"],
)
def test_a_class_is_read_with_those_before_it(text, run, found):
    words = text.split(" ")
    assert (len(words) - 1 in summed(words, runs={run: 5}).shares("abuse")) == found


def test_the_threshold_is_even_odds():
    assert bayes.probability(0.0) == bayes.THRESHOLD < bayes.probability(0.001)
