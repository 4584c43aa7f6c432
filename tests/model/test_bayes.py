"""The quick path gives what the formula gives, summed feature by feature."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff import Classifier
from bayeliff.model import bayes
from bayeliff.text import features

WORDS = "you are a not i im stupid ugly IDIOT! kill the boss. gay women zorb fuck \n 5550142 , ?"
SAMPLES = {
    "en": WORDS,
    "ru": "ты не дебил дебилы я сука привет. и",
    "zh": "你 不是 傻逼 垃圾桶 垃圾 好。",
}
LESSONS = {"zorb": 7.0, "stupid": -2.0, "圾": 0.5, ("垃", "圾"): 3.0}


def plain_score(weights, words, classes):
    """Every run is tried, and every feature looked up by itself."""
    names = [features.spelling(*pair)[0] for pair in zip(words, classes, strict=True)]
    tables = {"word": weights.load().words, "gram": weights.load().grams}
    own, pairs = [0.0] * len(words), [0.0] * len(words)
    for at, _, word, context in features.places(words, classes):
        own[at] = sum(
            tables[kind].get(name, 0) for kind, name in features.of_word(word, classes[at])
        )
        own[at] += LESSONS.get(word, 0) + sum(map(weights.shared, features.of_context(context)))
        pairs[at] = weights.load().followers.get(names[at - 1], {}).get(names[at], 0)
        pairs[at] += LESSONS.get((words[at - 1], word), 0)
    runs = (
        (sum(own[start:end]) + sum(pairs[start : end + 1]), end - start)
        for start in range(len(words))
        for end in range(start + 1, min(start + weights.longest + 1, len(words)))
        if words[start]
    )
    return max(total * bayes.scale(total, size) for total, size in runs)


@pytest.mark.parametrize("topic", ["abuse", "scam", "distress"])
@pytest.mark.parametrize("language", SAMPLES)
@settings(max_examples=40)
@given(data=st.data())
def test_the_cached_path_equals_the_plain_one(language, topic, data):
    chunks = data.draw(st.lists(st.sampled_from(SAMPLES[language].split(" ")), max_size=40))
    vocabulary = Classifier.starter().vocabularies[language, topic]
    terms = Classifier.starter().terms(" ".join([*chunks, "ok"]), language, topic)
    words, classes = [term.word for term in terms], [term.word_class for term in terms]
    expected = plain_score(vocabulary.weights, words, classes)
    assert vocabulary.worst_run(terms, LESSONS)[0] == pytest.approx(expected, abs=1e-9)


def test_a_score_at_the_threshold_is_not_flagged():
    assert (bayes.exceeds(0.0, 0.5), bayes.exceeds(0.001, 0.5)) == (False, True)


def test_length_lowers_the_prior_only_so_far():
    assert (
        bayes.doubt(5, 10) == 0 < bayes.doubt(20, 10) < bayes.doubt(99, 10) == bayes.doubt(999, 10)
    )
