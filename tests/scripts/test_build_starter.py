"""The starter's build, end to end on tiny made-up corpora."""

import gzip
import importlib
import json
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import pytest

from bayeliff import Classifier
from bayeliff.errors import BayeliffError

SCRIPTS = Path(__file__).parents[2] / "scripts"
OPENINGS = ["you are a", "what a", "he is such a", "look at this", "that was a", "I met a"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return importlib.import_module("build_starter")


@pytest.fixture
def corpora(script, tmp_path, monkeypatch):
    monkeypatch.setattr(script.written, "EXAMPLES", tmp_path)
    (tmp_path / "train").mkdir()
    (tmp_path / "en" / "fine").mkdir(parents=True)
    (tmp_path / "en" / "fine" / "chat.txt").write_text("good (morning|night)", encoding="utf-8")
    for name, source in script.SOURCES.items():
        nouns = {"teapot": 0, "friend": 0} | ({} if source.assumed_fine else {"zorblat": 1})
        rows = [
            json.dumps({"text": f"{opening} {noun} {number}", "label": nouns[noun]})
            for opening, noun, number in product(OPENINGS, nouns, range(4))
        ]
        path = tmp_path / "train" / f"{name}.jsonl.gz"
        path.write_bytes(gzip.compress("\n".join(rows).encode()))
    return tmp_path


def test_the_build_learns_and_repeats_itself_exactly(script, corpora):
    first, second = corpora / "first.sqlite", corpora / "second.sqlite"
    script.build(corpora, first)
    script.build(corpora, second)
    assert first.read_bytes() == second.read_bytes()
    model = Classifier.load(first)
    assert model.classify("what a zorblat").log_odds > model.classify("what a teapot").log_odds + 3


def test_a_missing_corpus_is_named(script, tmp_path):
    with pytest.raises(BayeliffError, match=r"civil_spans\.jsonl\.gz is missing"):
        script.build(tmp_path, tmp_path / "starter.sqlite")


def test_every_template_can_be_filled(script):
    written = script.written
    for path in written.EXAMPLES.glob("*/*/*.txt"):
        for line in written.lines(path):
            assert "{" not in written.fill(line, path.parent.parent / "slots", Random(0)), line


def test_the_shipped_starter_has_the_listed_word_classes(script):
    written, starter = script.written, Classifier.starter()
    paths = written.WORD_CLASSES.glob("*.txt")
    assert max(Counter(word for path in paths for word in written.listed_words(path)).values()) == 1
    assert all(starter.word_class(word) == name for word, name in written.word_classes().items())
