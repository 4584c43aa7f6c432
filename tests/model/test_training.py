import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff import Classifier
from bayeliff.model import training
from bayeliff.model.layer import Layer
from bayeliff.model.training import Trainer

STARTER = Classifier.starter()
# Every text here is model-written. "{}" stands for the word on trial.
ENGLISH = (
    ["nobody asked you, {}", "this {} lost us the match", "what a {}"],
    ["ok {}", "he is such a {}", "why is there always a {} here", "stop it {}", "the {} is back"],
)
CHINESE = (
    ["你真是个{}", "这个{}又来了", "{}快走开"],
    ["他就是一个{}", "别理那个{}", "今天又遇到{}了", "哪来的{}", "一看就是{}"],
)
FINNISH = (
    ["sinä olet {}", "taas tuo {} puhuu", "mene pois {}"],
    ["mikä {}", "älä ole {}", "hän on ihan {}", "vain {} sanoisi noin", "kiitos vaan {}"],
)
EVERYDAY = [
    "what time is the raid tonight",
    "you are on the blue team",
    "is anyone up for a game",
    "your build looks good to me",
    "go to the second room",
    "thanks, that fixed it",
]
OTHERS = {
    f"{who} {does} the {what} {when}": False
    for who, does, what, when in itertools.product(
        ["i", "we", "they", "you", "people"],
        ["liked", "missed", "watched", "finished", "joined"],
        ["match", "stream", "film", "raid", "quiz", "patch"],
        ["today", "again", "last night", "already", "at last", "on friday"],
    )
}
ABUSE = {
    f"{opening} {insult} {ending}": True
    for opening, insult, ending in itertools.product(
        ["you are a", "what a", "shut up you", "go to bed you", "your team has a"],
        ["stupid idiot", "worthless moron", "dumb loser", "useless clown", "pathetic fool"],
        ["", "tonight", "in this game", "every time", "at the raid", "to me"],
    )
}


def taught(labels):
    keyed = {STARTER.key(text): abusive for text, abusive in labels.items()}
    return STARTER.with_layer(Trainer(STARTER).fit(keyed))


def flags(model, frames, word=""):
    return [model.classify(frame.format(word)).flagged for frame in frames]


@pytest.mark.parametrize("others", [{}, OTHERS | ABUSE], ids=["new server", "1,050 labels"])
@pytest.mark.parametrize(
    ("language", "insult", "harmless"),
    [
        (ENGLISH, "wuzzlegrump", "teacher"),
        (ENGLISH, "zog", "teacher"),
        (CHINESE, "绿壶", "老师"),
        (FINNISH, "tomppeli", "opettaja"),
    ],
)
def test_three_labels_teach_an_insult_and_not_its_neighbours(language, insult, harmless, others):
    lessons, new = language
    model = taught(others | {frame.format(insult): True for frame in lessons})
    assert np.mean(flags(model, new, insult)) > 0.7
    assert sum(flags(model, lessons, harmless)) <= sum(flags(taught(others), lessons, harmless))


def test_the_name_in_three_blatant_insults_does_not_become_one():
    abuse = ["{} you are a worthless idiot", "shut the fuck up {}", "{} is a stupid bitch"]
    model = taught({frame.format("quorvath"): True for frame in abuse})
    assert not any(flags(model, ["hi {}", "{}", "are you coming {}"], "quorvath"))


def test_a_label_that_the_starter_expected_is_still_counted():
    layer = Trainer(STARTER).fit({"you are a worthless idiot": True})
    assert layer.abusive.sum() > layer.fine.sum() == 0


def test_three_fine_labels_clear_an_in_joke_and_no_real_insult():
    joke, new = "stupid idiot sandwich", ["{}", "haha {}", "hello {}", "{} again"]
    model = taught({frame.format(joke): False for frame in ["{} lol", "gg {}", "ok {} bye"]})
    assert all(flags(STARTER, new, joke))
    assert not any(flags(model, new, joke))
    assert all(flags(model, ["you are a worthless idiot", "shut up you stupid moron"]))


@pytest.mark.parametrize("count", [5, len(ABUSE)])
def test_abusive_labels_alone_leave_ordinary_chat_alone(count):
    assert not any(flags(taught(dict(itertools.islice(ABUSE.items(), count))), EVERYDAY))


@pytest.mark.parametrize("others", [{}, OTHERS, ABUSE], ids=["none", "fine", "abusive"])
@pytest.mark.parametrize(
    ("text", "abusive"),
    [("thanks so much for the help", True), ("ok", True), ("you are a worthless idiot", False)],
)
def test_a_label_moves_its_text_however_sure_the_model_was(text, abusive, others):
    before, after = taught(others).classify(text), taught(others | {text: abusive}).classify(text)
    assert (after.log_odds - before.log_odds) * (1 if abusive else -1) > 0


def test_long_contradictory_near_duplicates_settle(monkeypatch):
    shared = " ".join(list(OTHERS)[:40])
    labels = {f"{shared} {number}": number % 2 == 0 for number in range(40)}
    settled = taught(labels).classify(shared).log_odds
    monkeypatch.setattr(training, "ROUNDS", 201)
    assert settled == pytest.approx(taught(labels).classify(shared).log_odds, abs=0.1)


@pytest.mark.parametrize("labels", [{}, {"": True}])
def test_no_words_teach_nothing(labels):
    assert Trainer(STARTER).fit(labels) == Layer()


WORDS = st.sampled_from(["you", "idiot", "zog", "a", "nice", "你", "wuzzlegrump"])
LABELS = st.dictionaries(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), st.booleans())


@settings(max_examples=40)
@given(LABELS, LABELS)
def test_counts_depend_only_on_the_set_of_labels(earlier, labels):
    used = Trainer(STARTER)
    used.fit(labels | earlier)
    layer = used.fit(dict(reversed(labels.items())))
    assert layer == Trainer(STARTER).fit(labels)
    assert np.all(np.diff(layer.ids) > 0)
    assert np.isfinite(layer.weights).all()
