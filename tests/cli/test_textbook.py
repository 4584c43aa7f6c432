import json
import sys

import pytest

from bayeliff.cli import main


@pytest.fixture
def textbook(capsys):
    def run(*arguments):
        assert main(["textbook", *map(str, arguments)]) == 0
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return run


@pytest.fixture
def training(tmp_path):
    def write(*labels):
        texts = ["buy pills now", "lunch at noon", "buy lunch"]
        rows = (json.dumps({"text": t, "label": c}) for t, c in zip(texts, labels, strict=True))
        (tmp_path / "rows.jsonl").write_text("\n".join(rows))
        return tmp_path / "rows.jsonl"

    return write


@pytest.mark.parametrize(
    ("arguments", "probability", "winner"),
    [
        (["love my dalmation"], 0.0764202, "fine"),
        (["stupid", "garbage"], 0.9060638, "abusive"),
        (["love my dalmation", "--smoothing", "two"], 0.1060379, "fine"),
        (["stupid garbage", "--smoothing", "two"], 0.9246025, "abusive"),
        (["stupid stupid", "--words", "bag"], 224**2 / (224**2 + 51**2), "abusive"),
    ],
)
def test_json_gives_the_abusive_probability(textbook, arguments, probability, winner):
    result = textbook(*arguments, "--json")
    assert result["probability"] == pytest.approx(probability, abs=5e-8)
    assert (result["class"], result["vocabulary_size"]) == (winner, 32)


@pytest.mark.parametrize(("words", "count"), [("set", 1), ("bag", 2)])
def test_the_vector_counts_known_words_and_names_the_others(textbook, words, count):
    working = textbook("dog eat dog world", "--words", words, "--json")
    assert (working["vector"], working["unknown"]) == ({"dog": count}, ["eat", "world"])


def test_every_step_is_shown_in_order(textbook):
    output = textbook("stupid garbage truck")
    steps = ["32 words", "stupid=1", "skipped: truck", "3/6", "4/51", "total", "0.9060638"]
    places = [output.index(step) for step in steps]
    assert places == sorted(places)
    assert output.endswith("Most probable class: abusive\n")


def test_a_tie_is_called_a_tie(textbook):
    assert "abusive (tied with fine)" in textbook("zebra")


def test_shape_shows_its_fit(textbook):
    assert "share of capitals, which is 0.5000" in textbook("MY do", "--shape")
    fit = textbook("MY do", "--shape", "--json")["shape"]["share of capitals"]
    assert (fit["value"], fit["mean"]["abusive"]) == (0.5, 0)


def test_any_strings_can_be_classes(textbook, training):
    path = training("spam", "work\x1b[2J", "食")
    result = textbook("pills", "--train", path, "--json")
    assert (result["class"], result["probability"], len(result["posterior"])) == ("spam", None, 3)
    assert "\x1b" not in textbook("pills", "--train", path)


@pytest.mark.parametrize(
    ("labels", "options", "abusive"),
    [
        ((1, 0, 0), [], "1"),
        ((1.0, 0.0, 0.0), [], "1.0"),
        (("spam", "ham", "ham"), ["--abusive-label", "SPAM"], "spam"),
    ],
)
def test_the_abusive_class_is_found_by_its_label(textbook, training, labels, options, abusive):
    result = textbook("pills", "--train", training(*labels), *options, "--json")
    assert result["probability"] == result["posterior"][abusive]


def test_a_missing_file_is_one_line(tmp_path, capsys):
    assert main(["textbook", "hi", "--train", str(tmp_path / "none.csv")]) == 1
    assert "Cannot read none.csv" in capsys.readouterr().err


def test_a_table_past_the_limit_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(sys.modules["bayeliff.cli.textbook"], "MAX_CELLS", 63)
    assert main(["textbook", "hi"]) == 1
    assert "2 classes by 32 words" in capsys.readouterr().err
