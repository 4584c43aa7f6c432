import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from bayeliff.errors import BayeliffError
from bayeliff.model.textbook import Textbook, measure_shape

WORDS = ["red", "Green", "BLUE", "cat", "dog", "a", "sun", "Moon", "x9", "tree", "über", "go"]


def random_rows(seed, labels, count=60):
    rng = random.Random(seed)
    return [
        (" ".join(rng.choices(WORDS, k=rng.randint(1, 9))), rng.choice(labels))
        for _ in range(count)
    ]


def fit_reference(rows, words):
    texts, labels = zip(*rows, strict=True)
    vectorizer = CountVectorizer(token_pattern=r"\w+", binary=words == "set")
    return vectorizer, MultinomialNB(alpha=1).fit(vectorizer.fit_transform(texts), labels)


@pytest.mark.parametrize(
    ("text", "smoothing", "expected"),
    [
        ("love my dalmation", "vocabulary", 0.0764202),
        ("stupid garbage", "vocabulary", 0.9060638),
        ("love my dalmation", "two", 0.1060379),
        ("stupid garbage", "two", 0.9246025),
        ("STUPID, stupid garbage truck!", "vocabulary", 0.9060638),
        ("", "vocabulary", 0.5),
    ],
)
def test_the_classic_posts(text, smoothing, expected):
    model = Textbook(smoothing=smoothing)
    assert len(model.vocabulary) == 32
    assert model.posterior(text)["abusive"] == pytest.approx(expected, abs=5e-8)


@pytest.mark.parametrize("words", ["set", "bag"])
@pytest.mark.parametrize("labels", [["0", "1"], ["spam", "spam", "ham", "垃圾", "not sure"]])
def test_agrees_with_scikit_learn(words, labels):
    rows = random_rows(1, labels)
    model = Textbook(rows, words)
    vectorizer, reference = fit_reference(rows, words)
    assert list(model.classes) == list(reference.classes_)
    for text, _ in random_rows(2, labels, 20):
        expected = reference.predict_proba(vectorizer.transform([text + " unseen"]))[0]
        assert list(model.posterior(text + " unseen").values()) == pytest.approx(expected)


def test_shape_agrees_with_scikit_learn():
    rows = random_rows(3, ["a", "b", "c"])
    model = Textbook(rows, shape=True)
    vectorizer, by_words = fit_reference(rows, "set")
    by_shape = GaussianNB(var_smoothing=0)
    by_shape.fit(
        [[*measure_shape(text).values()] for text, _ in rows], [label for _, label in rows]
    )
    for text, _ in random_rows(4, ["a"], 20):
        expected = (
            by_words.predict_joint_log_proba(vectorizer.transform([text]))
            + by_shape.predict_joint_log_proba([[*measure_shape(text).values()]])
            - by_words.class_log_prior_
        )
        assert list(model.log_joint(text).values()) == pytest.approx(expected[0])


def test_shape_is_log_length_and_share_of_capitals():
    assert measure_shape("ABc, d") == {"log length": np.log(6), "share of capitals": 0.5}
    assert set(measure_shape("").values()) == {0}


@pytest.mark.parametrize("text", ["", "STUPID", "stupid " * 5000])
def test_neither_long_texts_nor_zero_variance_break_the_posterior(text):
    posterior = Textbook(words="bag", shape=True).posterior(text)
    assert sum(posterior.values()) == pytest.approx(1)


def test_log_odds_still_rank_texts_whose_posterior_is_one():
    model = Textbook(words="bag")
    assert model.posterior("stupid " * 100)["abusive"] == 1
    joint = model.log_joint("stupid " * 100)
    assert joint["abusive"] - joint["fine"] == pytest.approx(100 * np.log(4 / 51 * 56))


def test_a_single_class_is_certain():
    assert Textbook([("hello", "only")]).posterior("hello there") == {"only": 1}


@pytest.mark.parametrize("rows", [[], [("...", "a"), ("", "b")]])
def test_training_needs_words(rows):
    with pytest.raises(BayeliffError, match="no words to learn from"):
        Textbook(rows)


def test_a_phones_apostrophe_is_an_apostrophe():
    assert Textbook().find_words("Don\N{RIGHT SINGLE QUOTATION MARK}t") == ["don't"]
