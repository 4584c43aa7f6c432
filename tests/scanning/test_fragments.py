import pytest

from bayeliff.model import Classifier
from bayeliff.scanning import fragments
from bayeliff.scanning.fragments import Fragments, join
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import SECOND, Post
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings

is_word = {"worthless", "idiot", "id"}.__contains__
SPEAKER = (1, 2)
RULES = Rules.of(Settings())


def piece(seconds, text):
    return Post(int(seconds * SECOND), (1, None), 1, 2, "sam", text)


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["you are a", "worth", "less", "id", "iot"], "you are a worthless idiot"),
        (["I", "D", "I", "O", "T"], "IDIOT"),
        (["so worth", "less today", "ok"], "so worthless today ok"),
        (["good", "morning"], "good morning"),
    ],
)
def test_join(pieces, text):
    assert join(pieces, is_word) == text


@pytest.mark.parametrize(("seconds", "caught"), [(14, True), (16, False), (0, False)])
def test_pieces_count_only_within_the_window_and_once(seconds, caught):
    judge, recent = Judge(Classifier.starter()), Fragments()
    recent.add(SPEAKER, piece(0, "you worthless id"), judge, RULES)
    assert bool(recent.add(SPEAKER, piece(seconds, "iot"), judge, RULES)) == caught


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(fragments, "MOST_RUNS", 10)
    judge, recent = Judge(Classifier.starter()), Fragments()
    for number in range(99):
        recent.add((1, number), piece(number / 100, "ok"), judge, RULES)
        recent.add(SPEAKER, piece(number / 100, "ok"), judge, RULES)
        assert len(recent) <= 10
    recent.forget_old(16 * SECOND)
    assert not recent
