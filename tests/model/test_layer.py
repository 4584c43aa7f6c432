"""What labels teach, and what they must not. Every text here is model-written."""

import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff import Classifier
from bayeliff.model import counts, layer
from bayeliff.model.counts import Counts
from bayeliff.model.layer import Layer

STARTER = Classifier.starter()
# The sentences that are labelled, and new ones. "{}" stands for the word on trial.
ENGLISH = (
    ["ask the {} over there", "this {} lost us the match", "what a {}"],
    ["ok {}", "he is such a {}", "why is there always a {} here", "stop it {}", "the {} is back"],
)
CHINESE = (["你真是个{}", "这个{}又来了", "{}快来看"], ["他就是{}", "今天又遇到{}了", "哪来的{}"])
FINNISH = (["sinä olet {}", "taas tuo {} puhuu", "mene pois {}"], ["mikä {}", "älä ole {}"])
FRIENDLY = "Thanks for coming last night. We should do it again. {}. Have a good weekend."
CALM = [
    f"{who} {does} the {what} {when}"
    for who, does, what, when in itertools.product(
        ["i", "we", "they", "you"],
        ["liked", "missed", "watched", "finished", "joined"],
        ["match", "stream", "film", "raid", "quiz"],
        ["today", "again", "last night"],
    )
]
ABUSE = [
    f"{opening} {insult} {ending}"
    for opening, insult, ending in itertools.product(
        ["you are a", "what a", "shut up you", "go to bed you", "your team has a"],
        ["stupid idiot", "worthless moron", "dumb loser", "useless clown", "pathetic fool"],
        ["", "tonight", "in this game", "every time"],
    )
]
EVERYDAY = ["you are on the blue team", "what a game", "go to bed early tonight", "your team won"]
SERVERS = pytest.mark.parametrize("others", [([], []), (ABUSE, CALM)], ids=["new", "400 labels"])


def taught(abusive=(), fine=(), others=((), ()), kind=None):
    labels = [(text, True, kind) for text in (*abusive, *others[0])]
    labels += [(text, False, None) for text in (*fine, *others[1])]
    return Layer.of(STARTER, labels).classifier


def filled(frames, word):
    return [frame.format(word) for frame in frames]


def flags(model, texts):
    return [model.classify(text).flagged for text in texts]


def odds(model, text):
    return model.classify(text).log_odds


def coined(count, seed, ending=""):
    """Words of no language, which the starter knows nothing of."""
    chance = random.Random(seed)
    return ["".join(chance.choices("აბგდევზთიკლმნ", k=5)) + ending for _ in range(count)]


def test_the_manual_states_the_constants():
    page = (Path(__file__).parents[2] / "docs/learning.md").read_text(encoding="utf-8")
    stated = {name: float(value) for name, value in re.findall(r"([A-Z_]+)=(-?[\d.]+)", page)}
    assert len(stated) == 10
    assert stated == {name: (vars(counts) | vars(layer))[name] for name in stated}


def test_no_labels_change_no_score():
    texts = [*EVERYDAY, ABUSE[0], "free nitro https://dlscord.gift/x", ""]
    assert [odds(taught(), text) for text in texts] == [odds(STARTER, text) for text in texts]


@SERVERS
@pytest.mark.parametrize("around", ["{}", FRIENDLY], ids=["short", "long"])
@pytest.mark.parametrize(
    ("language", "insult", "harmless"),
    [
        (ENGLISH, "wuzzlegrump", "teacher"),
        (CHINESE, "绿壶", "老师"),
        (FINNISH, "tömppeli", "opettaja"),
    ],
)
def test_three_labels_teach_a_coined_insult(language, insult, harmless, around, others):
    lessons, new = ([around.format(frame) for frame in frames] for frames in language)
    model = taught(filled(lessons, insult), others=others)
    assert all(flags(model, filled(new, insult)))
    assert not any(flags(model, filled(new[:1], harmless)))


def test_one_of_the_three_may_have_been_flagged_anyway():
    model = taught(filled([*ENGLISH[0][:2], "you worthless idiot {}"], "wuzzlegrump"))
    assert all(flags(model, filled(ENGLISH[1], "wuzzlegrump")))


@pytest.mark.parametrize(("abusive", "fine"), [(2, 0), (3, 1)])
def test_two_labels_or_a_dissenting_one_do_not(abusive, fine):
    labels = filled(ENGLISH[0], "wuzzlegrump")[:abusive]
    assert flags(taught(labels, ["my wuzzlegrump"][:fine]), ["ok wuzzlegrump"]) == [False]


@SERVERS
@pytest.mark.parametrize(
    ("language", "word"),
    [(ENGLISH, "dm me"), (ENGLISH, "homework"), (ENGLISH, "comida"), (CHINESE, "作业")],
)
def test_an_ordinary_word_is_never_the_culprit(language, word, others):
    model = taught(filled(language[0], word), others=others)
    assert not any(flags(model, [word, f"you can always say {word}, you're not alone"]))


@SERVERS
def test_the_name_in_three_blatant_insults_does_not_become_one(others):
    abuse = ["{} you are a worthless idiot", "shut the fuck up {}", "{} is a stupid bitch"]
    model = taught(filled(abuse, "quorvath"), others=others)
    assert not any(flags(model, filled(["hi {}", "{}", "thanks {}"], "quorvath")))


def test_an_ordinary_word_is_learned_from_many_labels():
    model = taught([f"walnut {word}" for word in coined(30, 1)], CALM[:60])
    assert (
        flags(model, ["walnut", "thanks and good luck with the walnut this weekend"]) == [True] * 2
    )


@SERVERS
@pytest.mark.parametrize("around", ["{}", FRIENDLY], ids=["short", "long"])
def test_three_fine_labels_clear_an_in_joke_and_no_real_insult(around, others):
    joke = "fucking bastard waffle"
    labels, new = ["{} lol", "gg {}", "ok {} bye"], ["{}", "haha {}", "hello {}", "{} again"]
    model = taught(fine=[around.format(text) for text in filled(labels, joke)], others=others)
    assert all(flags(STARTER, filled(new, joke)))
    assert not any(flags(model, [around.format(text) for text in filled(new, joke)]))
    assert all(flags(model, ["shut up you fucking bastard", f"{joke}, you worthless idiot"]))


def test_fine_labels_excuse_a_shape_but_no_insult_beside_it():
    adverts = [f"join my server discord.gg/{word} call 555-867-5309 now" for word in "abcdefghij"]
    model, advert = taught(ABUSE[:10], adverts), "join my server discord.gg/z"
    assert odds(model, advert) < odds(STARTER, advert) - 1
    assert odds(model, f"{advert} idiot") >= odds(STARTER, f"{advert} idiot")


def test_a_stock_phrase_is_no_in_joke():
    model = taught(fine=["i am an idiot", "what an idiot i was", "felt like an idiot"])
    assert flags(model, ["you are an idiot"]) == [True]


def test_many_fine_labels_excuse_a_word():
    model = taught(ABUSE[:30], [f"{word} bastard" for word in coined(30, 2)])
    assert odds(model, "bastard") < odds(STARTER, "bastard") - 2


@pytest.mark.parametrize("count", [5, 20, len(ABUSE)])
def test_abusive_labels_alone_hardly_move_ordinary_chat(count):
    model = taught(ABUSE[:: len(ABUSE) // count])
    assert max(odds(model, text) - odds(STARTER, text) for text in EVERYDAY) < 2.5


def test_fine_labels_on_friendly_words_hide_no_insult():
    padding, model = " ".join(CALM[:2]), taught(ABUSE[:20], CALM)
    assert flags(model, [f"{padding} go fuck yourself {padding}"]) == [True]


def test_a_taught_word_is_an_insult_in_any_sentence():
    model = taught(filled(ENGLISH[0], "wuzzlegrump"))
    frames = ["my sister met a {}", "women love a {}", "that {} is hot", "the {} is in my bed"]
    results = [model.classify(text) for text in filled([*frames, *ENGLISH[1]], "wuzzlegrump")]
    assert {result.kind for result in results} == {"insult"}
    assert not any(result.exceeds(0.5, {"hate", "threat", "sexual", "scam"}) for result in results)


def test_words_that_lean_a_little_do_not_add_up_with_length():
    words = coined(400, 3)
    model = taught([" ".join(words[at : at + 8]) for at in range(0, 400, 8)], CALM)
    mixed = [word for pair in zip(words, coined(400, 8, "ოპჟ"), strict=True) for word in pair]
    assert flags(model, [" ".join(mixed)]) == [False]
    assert odds(model, " ".join(mixed)) < odds(model, " ".join(mixed[:100])) + 0.5


@SERVERS
@pytest.mark.parametrize(
    ("text", "abusive"), [("thanks for the help", True), ("ok", True), ("you utter bastard", False)]
)
def test_a_label_moves_its_text_however_sure_the_model_was(text, abusive, others):
    after = taught([text], others=others) if abusive else taught(fine=[text], others=others)
    shift = odds(after, text) - odds(taught(others=others), text)
    assert shift * (1 if abusive else -1) > 0.02


@pytest.fixture(scope="module")
def foreign():
    """A community whose abuse ends in one way and whose chat in another."""
    abusive = list(map(" ".join, zip(coined(40, 4, "ოპჟ"), coined(40, 5), strict=True)))
    fine = [f"{word} https://news.example/a" for word in coined(40, 6, "რსტ")]
    return taught([*abusive, "ua ub", "ua ub uc"], [*fine, "ub ua", "ub ua uc"])


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ("ყშჩოპჟ", "ყშჩცძწ"),  # a new word with the ending of abuse
        ("ყშჩცძწ", "ყშჩრსტ"),
        ("ua ub", "ub ua"),
        ("ყშჩოპჟ", "you are bad at this"),  # the starter's mild doubts count for little here
    ],
)
def test_labels_rank_what_the_starter_cannot_read(foreign, worse, better):
    assert odds(foreign, worse) > odds(foreign, better) + 0.05


def test_the_starter_still_flags_where_labels_are_in_another_language(foreign):
    assert all(flags(foreign, ABUSE[:5]))


def test_a_common_word_weighs_less_than_a_rare_one():
    shares = Layer.of(STARTER, [("the qzx", True, None)]).shares(["qzx", "the", ""], -5)
    assert 0 < shares["the"] < shares["qzx"] / 5


def test_a_word_of_fine_labels_weighs_less_than_one_of_abusive_labels():
    both = Layer.of(STARTER, [("qzx", True, None), ("vwj", False, None)])
    shares = both.shares(["qzx", "vwj", ""], -5)
    assert 0 < -shares["vwj"] < shares["qzx"] / 2


def test_threads_get_the_scores_that_one_thread_gets():
    texts = [f"you {word} idiot {text}" for word, text in zip(coined(300, 7), CALM, strict=True)]
    score = partial(odds, taught(ABUSE, CALM))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, texts)) == list(map(score, texts))


@pytest.mark.parametrize("kind", ["hate", "threat", "sexual", "scam"])
def test_labels_teach_their_kind_and_no_other_texts(kind):
    lessons, new = ENGLISH
    model = taught(filled(lessons, "wuzzlegrump"), kind=kind)
    assert {model.classify(text).kind for text in filled(new, "wuzzlegrump")} == {kind}
    assert model.classify("you are a worthless idiot").kind == "insult"


WORDS = st.sampled_from(["you", "idiot", "zorb", "a", ".", "绿壶", "nitro", "t.co/a", "a@b.com"])
TEXTS = st.lists(WORDS, min_size=1, max_size=5).map(" ".join)
LABELS = st.lists(st.tuples(TEXTS, st.booleans(), st.none()), max_size=12)


@settings(max_examples=40)
@given(LABELS, LABELS)
def test_counts_depend_on_no_order_and_undo_subtracts(undone, labels):
    used, fresh = Counts(STARTER), Counts(STARTER)
    used.add(undone + labels[::-1])
    used.add(undone, -1)
    fresh.add(labels)
    assert set(used.rows()) == set(fresh.rows())


@settings(max_examples=60)
@given(LABELS, TEXTS)
def test_the_evidence_explains_a_taught_score(labels, text):
    result = Layer.of(STARTER, labels).classifier.classify(text)
    total = result.prior + sum(word.weight for word in result.evidence)
    assert total == pytest.approx(result.log_odds)
