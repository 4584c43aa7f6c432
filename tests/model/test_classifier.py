import copy
import math
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.model import bayes
from bayeliff.model import starter as starter_file
from bayeliff.model.caches import Budget, Cache
from bayeliff.model.layer import Layer
from bayeliff.text import MAX_LENGTH, TextTooLongError

WORDS = "you are a not i idiot IDIOT! kill the boss. gay women zorb fuck nice \n 你 好。 , ? 1d10t"
WORDS += " дебил le retard 傻逼 nitro https://dlscord.gift"
chat = st.lists(st.sampled_from(WORDS.split(" ")), max_size=120).map(" ".join)
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.fixture(scope="module")
def starter():
    return Classifier.starter()


@pytest.fixture(scope="module")
def taught(starter):
    abusive = ["you zorb", "what a zorb", "zorb go away", "such a zorb you are"]
    labels = dict.fromkeys(abusive, True) | {"nice boss": False, "you are nice": False}
    return starter.with_layer(Layer.of(starter, [(*label, None) for label in labels.items()]))


@seeded
@given(text=st.text(st.characters(), max_size=60) | chat)
def test_any_text_gets_a_score_that_its_evidence_explains(starter, taught, text):
    for model in starter, taught:
        result = model.classify(text)
        weights = [word.weight for word in result.evidence]
        assert 0 <= result.probability <= 1
        assert result.prior + sum(weights) == pytest.approx(result.log_odds, abs=1e-6)
        assert result.probability == pytest.approx(1 / (1 + math.exp(-result.log_odds)))
        assert result.flagged == (result.probability > model.threshold)
        assert weights == sorted(weights, reverse=True)
        start, end = result.span
        assert 0 <= start <= end <= len(text)
        assert all(start <= word.start < word.end <= end for word in result.evidence)


@seeded
@given(text=st.text(st.characters(), max_size=60) | chat)
def test_the_key_is_the_words_whatever_the_layer(starter, taught, text):
    key = " ".join(word.text for word in starter.words(text))
    assert starter.key(text) == taught.key(text) == taught.classify(text).key == key


@seeded
@given(text=chat, other=chat)
def test_another_sentence_lowers_a_sentence_only_by_the_doubt_of_length(starter, text, other):
    sentence, other = (" ".join(re.findall("[a-z]{3,}", each)[:30]) for each in (text, other))
    both = starter.classify(f"{other} so we are all here\n{sentence} and that is that").log_odds
    assert (
        both
        >= starter.classify(f"so we are all here\n{sentence} and that is that").log_odds
        - bayes.MOST_DOUBT
        - 1e-9
    )


@pytest.mark.parametrize("text", ["", "  \n", "?!", "https://example.org", "<@123456>"])
def test_a_wordless_message_scores_next_to_nothing(taught, text):
    result = taught.classify(text)
    assert (result.key, result.evidence, result.span) == ("", [], (0, 0))
    assert result.probability < 0.01


def test_evidence_points_at_what_was_typed(starter):
    text = "Hello there. You ID10T!"
    strongest = starter.classify(text).evidence[0]
    assert (strongest.word, text[strongest.start : strongest.end]) == ("idiot", "ID10T")


def test_text_past_the_limit_is_refused(starter):
    assert math.isfinite(starter.classify("a" * MAX_LENGTH).log_odds)
    with pytest.raises(TextTooLongError, match="limit"):
        starter.classify("a" * (MAX_LENGTH + 1))


def test_a_layer_weighs_new_words_and_leaves_the_starter_alone(starter, taught):
    before = starter.classify("total zorb").log_odds
    assert taught.classify("total zorb").log_odds > before + 1
    assert starter.classify("total zorb").log_odds == before
    assert taught.version == starter.version


def test_frequency_tells_everyday_words_in_any_language_from_coined_ones(starter):
    assert min(map(starter.frequency, ["the", "dm", "mierda", "привет", "垃 圾"])) >= 3
    assert starter.frequency("glorpwaffle") == 2


def test_nothing_that_was_scored_outlives_forget(starter, taught):
    taught.classify("mail zorblatt@example.org or дебил")
    taught.key("mail zorblatt@example.org")
    chunks = [taught.vocabularies.english.chunks, starter._spellings]
    words = [starter.vocabularies["ru", "abuse"].words, starter._starter.guesser._usages]
    assert all("zorblatt@example.org" in cache for cache in chunks)
    assert all("дебил" in cache for cache in words)
    Classifier.forget()
    assert not any([*chunks, *words])


def test_a_starter_built_for_another_reader_is_refused(monkeypatch):
    monkeypatch.setattr(starter_file, "READER_VERSION", 0)
    with pytest.raises(BayeliffError, match="built for reader"):
        Classifier.load(starter_file.PATH)


def test_caches_share_one_bound_and_skip_long_keys():
    budget = Budget(10)
    caches = [Cache(str.upper, budget) for _ in range(4)]
    for number in range(200):
        assert caches[number % 4][f"a{number}"] == f"A{number}"
        assert sum(map(len, caches)) <= 11
    assert caches[0]["a" * 99] == "A" * 99
    assert "a" * 99 not in caches[0]


@pytest.mark.parametrize("content", [None, b"not a database" * 100])
def test_a_missing_or_damaged_starter_says_what_to_do(tmp_path, content):
    path = tmp_path / "starter.sqlite"
    if content:
        path.write_bytes(content)
    with pytest.raises(BayeliffError, match="Install Bayeliff again"):
        Classifier.load(path)


def test_scoring_imports_neither_discord_nor_numpy():
    code = (
        "import sys; from bayeliff import Classifier; Classifier.starter().classify('hi').evidence;"
        "print(sorted({'discord', 'numpy'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_result_can_be_copied(starter):
    assert copy.deepcopy(starter.classify("you are a worthless idiot")).kind == "insult"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_a_process_forked_while_a_thread_reads_the_starter_can_score():
    program = """if True:
        import os, signal, threading, time
        from bayeliff import Classifier

        model, reading = Classifier.starter(), threading.Event()

        def read():
            with model._starter._reading():
                reading.set()
                time.sleep(0.1)

        threading.Thread(target=read).start()
        reading.wait()
        if not os.fork():
            signal.alarm(10)
            print(model.classify("you are a worthless idiot").kind, flush=True)
            os._exit(0)
        os.wait()
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "insult\n"
