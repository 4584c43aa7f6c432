import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from bayeliff.errors import BayeliffError
from bayeliff.model import textbook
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
    model = Textbook.train(smoothing=smoothing)
    assert len(model.vocabulary) == 32
    assert model.explain(text).posterior[0] == pytest.approx(expected, abs=5e-8)


@pytest.mark.parametrize(("words", "count"), [("set", 1), ("bag", 2)])
def test_the_vector_counts_known_words_and_names_the_others(words, count):
    working = Textbook.train(words=words).explain("dog eat dog world")
    assert working.vector == {"dog": count}
    assert working.unknown == ["eat", "world"]


@pytest.mark.parametrize("words", ["set", "bag"])
@pytest.mark.parametrize("labels", [["0", "1"], ["spam", "spam", "ham", "垃圾", "not sure"]])
def test_agrees_with_scikit_learn(words, labels):
    rows = random_rows(1, labels)
    model = Textbook.train(rows, words)
    vectorizer, reference = fit_reference(rows, words)
    assert list(model.classes) == list(reference.classes_)
    for text, _ in random_rows(2, labels, 20):
        expected = reference.predict_proba(vectorizer.transform([text + " unseen"]))[0]
        assert model.explain(text + " unseen").posterior == pytest.approx(expected)


def test_shape_agrees_with_scikit_learn():
    rows = random_rows(3, ["a", "b", "c"])
    model = Textbook.train(rows, shape=True)
    vectorizer, by_words = fit_reference(rows, "set")
    by_shape = GaussianNB(var_smoothing=0)
    by_shape.fit([measure_shape(text) for text, _ in rows], [label for _, label in rows])
    for text, _ in random_rows(4, ["a"], 20):
        expected = (
            by_words.predict_joint_log_proba(vectorizer.transform([text]))
            + by_shape.predict_joint_log_proba([measure_shape(text)])
            - by_words.class_log_prior_
        )
        assert model.explain(text).log_joint == pytest.approx(expected[0])


def test_shape_is_log_length_and_share_of_capitals():
    assert measure_shape("ABc, d") == (np.log(6), 0.5)
    assert measure_shape("") == (0, 0)


@pytest.mark.parametrize("text", ["", "STUPID", "stupid " * 5000])
def test_neither_long_texts_nor_zero_variance_break_the_posterior(text):
    posterior = Textbook.train(words="bag", shape=True).explain(text).posterior
    assert posterior.sum() == pytest.approx(1)


def test_log_odds_still_rank_texts_whose_posterior_is_one():
    model = Textbook.train(words="bag")
    assert model.explain("stupid " * 100).posterior[0] == 1
    assert model.log_odds("stupid " * 100, "abusive") == pytest.approx(100 * np.log(4 / 51 * 56))


def test_a_single_class_is_certain():
    assert Textbook.train([("hello", "only")]).explain("hello there").posterior == [1]


@pytest.mark.parametrize("rows", [[], [("...", "a"), ("", "b")]])
def test_training_needs_words(rows):
    with pytest.raises(BayeliffError, match="no words to learn from"):
        Textbook.train(rows)


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(textbook, "MAX_CELLS", 63)
    with pytest.raises(BayeliffError, match="2 classes by 32 words"):
        Textbook.train()


def test_log_odds_set_one_class_against_all_the_others():
    model = Textbook.train(random_rows(5, ["a", "b", "c"]), shape=True)
    for text, _ in random_rows(6, ["a"], 5):
        share = model.explain(text).posterior[1]
        assert model.log_odds(text, "b") == pytest.approx(np.log(share / (1 - share)))


def test_a_phones_apostrophe_is_an_apostrophe():
    model = Textbook.train([("don't", "a")])
    assert model.explain("Don\N{RIGHT SINGLE QUOTATION MARK}t").vector == {"don't": 1}
