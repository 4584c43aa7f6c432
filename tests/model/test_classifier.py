import copy
import gc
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
from bayeliff.model.bayes import THRESHOLD
from bayeliff.model.layer import Layer
from bayeliff.text import TextTooLongError
from bayeliff.text.markup import MAX_LENGTH
from bayeliff.text.reading import read_tokens

WORDS = "you are a not i idiot IDIOT! kill the boss. gay women zorb fuck nice \n 你 好。 , ? 1d10t"
WORDS += " дебил le retard 傻逼 nitro https://dlscord.gift <link> 555-0142"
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
        assert result.flagged == (result.probability > THRESHOLD)
        assert weights == sorted(weights, reverse=True)
        start, end = result.span
        assert 0 <= start <= end <= len(text)
        assert all(start <= word.start < word.end <= end for word in result.evidence)


@seeded
@given(text=st.text(st.characters(), max_size=60) | chat)
def test_the_key_is_the_words_whatever_the_layer(starter, taught, text):
    key = " ".join(word.text for word in starter.words(text))
    assert starter.classify(text).tokens == [
        token.text for token in read_tokens(text, starter.lexicon)
    ]
    assert (
        starter.normalised(text)
        == taught.normalised(text)
        == taught.classify(text).normalised
        == key
    )


@seeded
@given(text=chat, other=chat)
def test_another_sentence_lowers_a_sentence_only_by_the_penalty_for_length(starter, text, other):
    sentence, other = (" ".join(re.findall("[a-z]{3,}", each)[:30]) for each in (text, other))
    both = starter.classify(f"{other} so we are all here\n{sentence} and that is that").log_odds
    assert (
        both
        >= starter.classify(f"so we are all here\n{sentence} and that is that").log_odds
        - bayes.PENALTIES[-1]
        - 1e-9
    )


@pytest.mark.parametrize("text", ["", "  \n", "?!", "<@123456>"])
def test_a_wordless_message_scores_next_to_nothing(taught, text):
    result = taught.classify(text)
    assert (result.normalised, result.evidence, result.span) == ("", [], (0, 0))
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


def test_scoring_leaves_no_text_behind(starter, taught):
    word = "zorblatt" + str(os.getpid())
    for text in f"mail {word}", f"дебил {word}", f"https://example.org {word}":
        assert taught.classify(text).evidence
        assert word in taught.normalised(text)
    tables = [each for each in gc.get_objects() if type(each) in (dict, set)]
    assert not any(word in table for table in tables)


def test_a_cache_changes_no_result_and_stays_bounded_and_private(starter, monkeypatch):
    monkeypatch.setattr(starter_file, "MOST_CACHED", 3)
    size, cached = len(starter._chunks), starter.with_cache()
    texts = "you 1d10t!!! zzqx", "... zzqx. you 1d10t!!!", "eres un idiota zzqx", "你是白痴"
    for text in (*texts, "qqzx " * 3) * 2:
        ours, theirs = cached.classify(text), starter.classify(text)
        assert (ours.log_odds, ours.tokens) == (theirs.log_odds, theirs.tokens)
    assert (len(starter._chunks), len(cached._chunks)) == (size, size + 3)


@pytest.mark.parametrize(
    ("text", "identity"),
    [
        ("Had fun.live", "had fun live"),
        ("lol https://bad.example/x", "lol <bad.example/x>"),
        ("lol b.com/x https://a.com https://b.com/x/", "lol <a.com> <b.com/x>"),
        ("`https://bad.example/x`", "<bad.example/x>"),
        ("<ht\ntps://bad.example/x>", "<bad.example/x>"),
        ("hi @everyone", "hi"),
    ],
)
def test_an_identity_has_the_words_and_every_link(starter, text, identity):
    assert starter.key(text) == starter.classify(text).key == identity


def test_a_shape_cannot_be_typed_by_its_name(starter):
    assert starter.classify("<invite>").tokens == ["invite", ""]


def test_a_starter_built_for_another_reader_is_refused(monkeypatch):
    monkeypatch.setattr(starter_file, "VERSION", 0)
    with pytest.raises(BayeliffError, match="built for reader"):
        Classifier(starter_file.PATH)


@pytest.mark.parametrize("content", [None, b"not a database" * 100])
def test_a_missing_or_damaged_starter_says_what_to_do(tmp_path, content):
    path = tmp_path / "starter.sqlite"
    if content:
        path.write_bytes(content)
    with pytest.raises(BayeliffError, match="Install Bayeliff again"):
        Classifier(path)


def test_scoring_imports_neither_discord_nor_numpy():
    code = (
        "import sys; from bayeliff import Classifier; Classifier.starter().classify('hi').evidence;"
        "print(sorted({'discord', 'numpy'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_result_can_be_copied(starter):
    assert copy.deepcopy(starter.classify("you are a worthless idiot")).kind == "insult"
