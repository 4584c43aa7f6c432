"""The starter's build, end to end on tiny made-up corpora."""

import gzip
import json
import math
import sqlite3
from contextlib import closing
from itertools import product

import numpy as np
import pytest

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.model.bayes import PENALTIES, Table, add_up
from bayeliff.model.starter import PATH
from bayeliff.text import Lexicon
from scripts.starter import build, corpora, features, fitting, saving, topics, wordlists, written
from scripts.starter.sources import held_out, manifest
from scripts.starter.sources.examples import digest

OPENINGS = ["you are a", "what a", "he is such a", "look at this", "that was a", "I met a"]
FILES = {
    "en/fine.txt": "[fine]\ngood (morning|night)\n# A comment\nthe (very|) same line",
    "en/harmful.txt": """[scam]\nclaim your (prize|gift) https://dlscord.example
[distress]\ni cannot go (on|further)\n[insult core]\nyou {very} snorf""",
    "en/slots.txt": "[very]\nutter\ntotal",
    "en/words.txt": "[insult]\nsnorf\n[you]\nyou",
    "en/real-words.txt": "[plain]\nsnorkel\n[contractions]\nhe'll",
    "en/conversation.txt": "[weather]\n(such|more|some) drizzle\n[fine]\nsuch fun",
    "xx/conversation.txt": "[fine]\nbonvenu",
    "xx/fine.txt": "[fine]\nbonvenu (amiko|kara) mia\nbonvenu kara amiko",
    "xx/harmful.txt": "[insult]\n(kara|mia|bonvenu) glumpo",
    "xx/words.txt": "[insult]\nglump* vorpalo",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(written, "LANGUAGES", tmp_path)
    monkeypatch.setattr(corpora, "USES", {"en": {"tiny": corpora.Use(1.0)}})
    monkeypatch.setattr(wordlists.wordfreq, "available_languages", lambda _: {})
    monkeypatch.setattr("scripts.starter.lexicon.get_frequency_dict", lambda _: {})
    monkeypatch.setattr(wordlists, "_shares", lambda *_: {})
    monkeypatch.setattr(topics, "PLANTINGS", 30)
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
    classify = Classifier(first).classify
    assert classify("what a zorblat").log_odds > classify("what a teapot").log_odds + 2
    listed, calm = classify("bonvenu kara vorpalo"), classify("bonvenu kara amiko")
    assert (listed.language, listed.log_odds > calm.log_odds + 2) == ("xx", True)
    assert (
        classify("more drizzle").log_odds_of("weather")
        > classify("fun").log_odds_of("weather") + 0.5
    )
    assert "weather" not in listed.topics


@pytest.mark.parametrize("text", ["you are not an idiot. Idiot idiot!", "ok", "gay you idiot " * 5])
def test_the_fit_scores_as_the_classifier_does(text):
    classes = wordlists.WordClasses(you="you", idiot="stupid", gay="identity", **{"not": "not"})
    example, vocabulary = (
        written.Example(text, "fine", 1, written=True),
        features.Vocabulary(classes, ()),
    )
    rows = features.Reader(Lexicon()).rows(text)
    vocabulary.add([row.token for row in rows])
    case = fitting.Case(vocabulary.cells([vocabulary.row(row.token) for row in rows]), 0, example)
    fitter = fitting.Fitter([case] * 2, vocabulary, 7 / 8, {})
    weights = np.random.default_rng(0).uniform(0.3, 1, len(fitter.features)).astype(np.float32)
    abuse = dict(zip(fitter.features, weights, strict=True))
    columns = saving.Columns(vocabulary, {"abuse": abuse, "scam": {}})
    english = columns.english(3, Classifier.starter().lexicon, vocabulary.word_classes)
    table, known = Table.of(3, english.priors, english.classes), english.rows()
    scored = add_up([known[row.token] for row in rows], table).log_odds("abuse")
    assert fitter.scores(weights)[0][0] == pytest.approx(
        scored + PENALTIES[len(rows) - 1], abs=0.05
    )


def test_written_lines_that_are_tested_or_held_out_are_not_trained_on(folder, monkeypatch):
    (folder / "en" / "held-out.txt").write_text("[calm]\nThe same line!", encoding="utf-8")
    monkeypatch.setattr(held_out, "load", lambda: {digest("written", "good night")})
    texts = [each.text for each in written.examples("en", ["fine"])]
    assert texts == ["good morning", "the very same line"]


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(BayeliffError, match=r"civil_spans\.jsonl\.gz is missing"):
        build.build(tmp_path, tmp_path / "starter.sqlite")


@pytest.mark.parametrize("code", written.covered())
def test_every_template_is_filled(code):
    files = (*written.HARM_FILES, *written.CONVERSATION_FILES)
    assert not [each.text for each in written.drawn(code, files) if "{" in each.text]


@pytest.mark.parametrize("code", written.covered()[1:])
def test_the_shipped_starter_has_the_listed_word_classes(code):
    listed = features.Vocabulary(wordlists.word_classes(code), ())
    shipped = Classifier.starter().language(code)[0]
    for row in listed.rows.values():
        assert shipped.translate([row])[0].word_class == row.word_class, row.token


def test_the_shipped_starter_was_built_with_these_tables_and_emphases():
    """If another package's tables changed, raise the reader's VERSION and build it again."""
    with closing(sqlite3.connect(f"file:{PATH}?mode=ro", uri=True)) as database:
        assert database.execute("SELECT tables FROM about").fetchone() == (saving.tables_digest(),)
        assert dict(database.execute("SELECT * FROM emphases")) == fitting.EMPHASES


def test_the_build_uses_exactly_the_sources_that_are_credited():
    assert sorted(corpora.names()) == sorted(manifest.load())


def test_one_abusive_line_in_calm_text_barely_moves_a_threshold():
    calm = [-math.log(place / 1000) for place in range(1, 1001)]  # an exponential tail
    clean, stained = (build.upper_quantile(each, 0.001) for each in (calm, [30.0, *calm[:-1]]))
    assert clean == pytest.approx(math.log(1000), abs=0.2)
    assert stained == pytest.approx(clean, abs=0.5)
