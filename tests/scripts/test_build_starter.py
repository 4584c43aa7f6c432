"""The starter's build, end to end on tiny made-up corpora."""

import gzip
import json
import sqlite3
from contextlib import closing
from itertools import product
from random import Random

import numpy as np
import pytest

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.model.starter import PATH
from scripts.starter import augment, build, corpora, fitting, rows, saving, wordlists, written
from scripts.starter.sources import manifest

OPENINGS = ["you are a", "what a", "he is such a", "look at this", "that was a", "I met a"]
FILES = {
    "en/fine/chat.txt": "good (morning|night)",
    "en/scam/chat.txt": "claim your (prize|gift) https://dlscord.example",
    "en/distress/chat.txt": "i cannot go (on|further)",
    "en/insult/chat.txt": "you (utter|total) snorf",
    "en/classes/insult.txt": "snorf",
    "xx/fine/chat.txt": "bonvenu (amiko|kara) mia\nbonvenu kara amiko",
    "xx/insult/chat.txt": "(kara|mia|bonvenu) glumpo",
    "xx/classes/insult.txt": "glump* vorpalo",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(written, "LANGUAGES", tmp_path)
    monkeypatch.setattr(corpora, "USES", {"en": {"tiny": corpora.Use(1.0)}})
    monkeypatch.setattr(wordlists.wordfreq, "available_languages", lambda _: {})
    monkeypatch.setattr(wordlists, "_shares", lambda *_: {})
    monkeypatch.setattr(augment, "PLANTINGS", 30)
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    nouns = {"teapot": 0, "friend": 0, "zorblat": 1}
    lines = [
        json.dumps({"text": f"{opening} {noun} {number}", "label": nouns[noun]})
        for opening, noun, number in product(OPENINGS, nouns, range(4))
    ]
    (tmp_path / "train").mkdir()
    (tmp_path / "train" / "tiny.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    return tmp_path


def test_the_build_learns_a_new_language_from_its_folder_and_repeats_itself(folder):
    first, second = folder / "first.sqlite", folder / "second.sqlite"
    build.build(folder, first)
    build.build(folder, second)
    assert first.read_bytes() == second.read_bytes()
    classify = Classifier.load(first).classify
    assert classify("what a zorblat").log_odds > classify("what a teapot").log_odds + 2
    listed, calm = classify("bonvenu kara vorpalo"), classify("bonvenu kara amiko")
    assert (listed.language, listed.log_odds > calm.log_odds + 2) == ("xx", True)


def test_the_fit_scores_as_the_classifier_does():
    model = Classifier.starter()
    vocabulary, lexicon = model.vocabularies.english, model._starter.lexicon
    weights = vocabulary.weights
    texts = [
        "you are not an idiot. Idiot idiot!",
        "ok",
        "well " * 3 + "gay people are nice to me " * 3,
    ]
    read = rows.read(
        [rows.Row(t, "fine", 1, written=True) for t in texts * 2], lexicon, weights.language.classes
    )
    fitter = fitting.Fitter([rows.Example(each, 0) for each in read], weights.longest, {}, False)

    def weight(kind, name):
        if kind == "pair":
            return weights.load().followers.get(name.split(" ")[0], {}).get(name.split(" ")[1], 0)
        table = {"word": weights.load().words, "gram": weights.load().grams}.get(kind)
        return weights.shared((kind, name)) if table is None else table.get(name, 0)

    own, pairs, _ = fitter.matrix.weights(
        np.array([weight(*f) for f in fitter.matrix.features], "f")
    )
    fitted = np.maximum.reduceat(fitter._worst_runs(own, pairs)[0], fitter.matrix.starts)
    scored = [vocabulary.worst_run(model.terms(text, "en"))[0] for text in texts]
    assert fitted[:3] == pytest.approx(scored, abs=1e-3)


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(BayeliffError, match=r"civil_spans\.jsonl\.gz is missing"):
        build.build(tmp_path, tmp_path / "starter.sqlite")


def test_every_template_can_be_filled():
    for path in written.LANGUAGES.glob("*/*/*.txt"):
        for line in written.lines(path):
            assert "{" not in written.fill(line, path.parent.parent / "slots", Random(0)), line


@pytest.mark.parametrize("code", written.covered())
def test_the_shipped_starter_has_the_listed_word_classes(code):
    shipped = Classifier.starter().vocabularies[code, "abuse"].language.classes
    assert shipped.entries == wordlists.word_classes(code).entries


def test_the_shipped_starter_was_built_with_these_tables_and_emphases():
    """If another package's tables changed, raise the reader's VERSION and build it again."""
    with closing(sqlite3.connect(f"file:{PATH}?mode=ro", uri=True)) as database:
        assert database.execute("SELECT tables FROM about").fetchone() == (saving.tables_digest(),)
        assert dict(database.execute("SELECT * FROM emphases")) == fitting.EMPHASES


def test_the_build_uses_exactly_the_sources_that_are_credited():
    assert sorted(corpora.names()) == sorted(manifest.load())
