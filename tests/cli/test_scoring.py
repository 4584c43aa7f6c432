import json
import math

import pytest
from sklearn import metrics

from bayeliff import Classifier
from bayeliff.evaluation import catch_at
from bayeliff.text.markup import MAX_LENGTH
from tests.support.terminal import INSULT, bayeliff, labels_file

CALM = "thanks for the help"
STEERING = "\x1b[2J\x9b\N{RIGHT-TO-LEFT OVERRIDE}\r"


@pytest.mark.parametrize(("text", "verdict"), [(INSULT, "Flagged"), (CALM, "Passed"), ("", "Pass")])
def test_check_gives_the_librarys_score_and_its_working(text, verdict, db_path):
    assert bayeliff("check", text).out.startswith(verdict)
    checked = bayeliff("check", text, "--json").json
    log_odds = checked["prior"] + sum(word["weight"] for word in checked["evidence"])
    assert checked["probability"] == Classifier.starter().classify(text).probability
    assert checked["probability"] == pytest.approx(1 / (1 + math.exp(-log_odds)))
    assert not db_path.exists()


def test_check_refuses_a_text_past_the_limit():
    ran = bayeliff("check", "a" * (MAX_LENGTH + 1))
    assert (ran.code, ran.out, ran.err.count("\n")) == (1, "", 1)


def test_check_names_the_passage_that_decided():
    assert f"worst passage: {INSULT}\n" in bayeliff("check", f"{CALM}. {INSULT}").out
    assert "passage" not in bayeliff("check", INSULT).out


def test_check_names_the_phrases_that_applied_and_guesses_no_kind(tmp_path):
    (tmp_path / "a.csv").write_text("phrase,list\nhelp,always\nturnip,never\n")
    bayeliff("import", tmp_path / "a.csv", "--as", "phrases", "--server", 1)
    verdict, second, *_ = bayeliff("check", f"{CALM}, turnip", "--server", 1).out.splitlines()
    assert verdict.startswith('Flagged by the phrase "help"')
    assert second == 'Left out of the score: the never-flag phrase "turnip"'
    assert bayeliff("check", CALM, "--server", 1, "--json").json["kind"] is None


def test_a_database_without_a_server_is_not_silently_ignored():
    assert "--db is not read" in bayeliff("check", CALM, "--db", "mine.db").err


def test_scan_goes_on_past_a_text_that_is_too_long_and_then_fails(tmp_path):
    (tmp_path / "a.txt").write_text(f"{CALM}\n{'a' * (MAX_LENGTH + 1)}\n{INSULT}\n")
    ran = bayeliff("scan", tmp_path / "a.txt", "--json")
    rows = [json.loads(line) for line in ran.out.splitlines()]
    assert [row["reason"] for row in rows] == ["model", "too long", "model"]
    assert (rows[1]["probability"], rows[2]["flagged"], ran.code) == (None, True, 1)
    assert "Not scored: row 2." in ran.err


def test_scan_gives_a_json_line_for_each_row_in_order(tmp_path):
    texts = [CALM, "", INSULT, "https://example.com", INSULT, "a\N{LINE SEPARATOR}b"]
    ran = bayeliff("scan", labels_file(tmp_path / "a.jsonl", [(t, "?") for t in texts]), "--json")
    rows = [json.loads(line) for line in ran.out.splitlines()]
    results = map(Classifier.starter().classify, texts)
    assert [(row["probability"], row["flagged"]) for row in rows] == [
        (result.probability, result.flagged) for result in results
    ]
    assert ran.err.endswith("Cards: 1 if repeats share one, at most 2. Kinds: insult 2.\n")


@pytest.mark.parametrize(("options", "listed"), [([], ["2"]), (["--all"], ["1", "2"])])
def test_scan_lists_what_is_flagged_and_counts_the_cards(tmp_path, options, listed):
    (tmp_path / "a.txt").write_text(f"{CALM}\n{INSULT}\n")
    *lines, total = bayeliff("scan", tmp_path / "a.txt", *options).out.splitlines()
    assert [line.split()[0] for line in lines] == listed
    assert total == "Messages: 2. Flagged: 1 (50.0%). Cards: 1. Kinds: insult 1."


@pytest.mark.parametrize("command", ["check", "scan", "evaluate"])
def test_a_message_cannot_steer_the_terminal(tmp_path, command):
    text = f"{INSULT} id{STEERING}iot"
    given = text if command == "check" else labels_file(tmp_path / "a.jsonl", [(text, False)])
    output = bayeliff(command, given).out
    assert "worthless" in output
    assert set(output).isdisjoint("\x1b\x9b\N{RIGHT-TO-LEFT OVERRIDE}\r")


@pytest.fixture
def measured(tmp_path):
    labels = [(f"{INSULT} {n}", True) for n in range(10)] + [("good morning", True)]
    labels += [(f"{CALM} {n}", False) for n in range(20)] + [(INSULT, False), ("who knows", None)]
    return labels_file(tmp_path / "measured.jsonl", labels), labels[:-1]


def test_evaluate_agrees_with_scikit_learn(measured):
    path, labels = measured
    report = bayeliff("evaluate", path, "--json").json
    scores = [Classifier.starter().classify(text).log_odds for text, _ in labels]
    auc = metrics.roc_auc_score([label for _, label in labels], scores)
    ours = report["bayeliff"]
    assert (report["abusive"], report["fine"], report["unlabelled"]) == (11, 21, 1)
    assert [ours["precision"], ours["recall"], ours["auc"]] == pytest.approx([10 / 11] * 2 + [auc])
    caught = catch_at(scores[:11], scores[11:], 0.05)
    assert ours["catch"] == {"0.001": None, "0.01": None, "0.05": caught}
    assert [mistake["row"] for mistake in report["misses"] + report["false_alarms"]] == [11, 32]
    assert report["textbook"]["recall"] == pytest.approx(10 / 11)  # It never saw the miss.


def test_evaluate_trains_the_textbook_model_on_another_file(measured, tmp_path):
    backwards = labels_file(tmp_path / "train.jsonl", [(INSULT, False), (CALM, True)])
    report = bayeliff("evaluate", measured[0], "--train", backwards, "--json").json
    assert report["textbook"]["auc"] < 0.1


def test_evaluate_prints_a_table_and_draws_a_chart(measured, tmp_path):
    output = bayeliff("evaluate", measured[0], "--chart", tmp_path / "a.png").out
    assert ["Precision", "90.9%", "90.9%"] in [line.split() for line in output.splitlines()]
    assert "good morning" in output.partition("Worst misses")[2]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_leaves_out_what_one_class_cannot_show(tmp_path):
    report = bayeliff("evaluate", labels_file(tmp_path / "a.jsonl", [(CALM, 0)]), "--json").json
    assert (report["bayeliff"]["auc"], report["textbook"]) == (None, None)


def test_evaluate_does_without_the_textbook_model_when_it_finds_no_words(tmp_path):
    labels = [("\N{CLOWN FACE}" * n, n % 2) for n in range(1, 20)]
    assert not bayeliff("evaluate", labels_file(tmp_path / "a.jsonl", labels), "--json").json[
        "textbook"
    ]


def test_a_large_file_of_alternating_labels_is_sampled_from_both(tmp_path, monkeypatch):
    monkeypatch.setattr("bayeliff.evaluation.MAX_FOLD_TRAINING", 60)
    labels = [(f"{INSULT if n % 2 else CALM} {n}", n % 2) for n in range(100)]
    report = bayeliff("evaluate", labels_file(tmp_path / "a.jsonl", labels), "--json").json
    assert report["textbook"]["auc"] == 1


LINK = "look https://gifts.example/a"


@pytest.mark.parametrize(
    ("posts", "gap", "pattern"),
    [
        ([(1, "you id"), (2, "hi"), (1, "iot")], 1, {"reason": "split", "rows": [2, 4]}),
        ([(1, "you id"), (2, "hi"), (1, "iot")], 20, None),
        ([(1, "you id"), (2, "iot")], 1, None),
        ([(n, LINK) for n in range(1, 31)], 1, {"reason": "crowd", "rows": [31]}),
        ([(n, "gg") for n in range(1, 31)], 1, None),
    ],
)
def test_scan_looks_across_messages_as_the_bot_does(tmp_path, posts, gap, pattern):
    rows = [f"{who},2026-03-01 10:00:{at * gap:02},{text}" for at, (who, text) in enumerate(posts)]
    (tmp_path / "a.csv").write_text("\n".join(["author,date,text", *rows]))
    last = json.loads(bayeliff("scan", tmp_path / "a.csv", "--json").out.splitlines()[-1])
    assert (last["flagged"], last.get("pattern")) == (False, pattern)
    assert ("part of a pattern" in bayeliff("scan", tmp_path / "a.csv").out) == bool(pattern)


KINDS = {
    INSULT: "insult",
    "free nitro https://dlscord.gift/x claim now": "scam",
    "i want to kill myself, i can't go on any more": "distress",
    CALM: None,
}


def test_check_and_scan_name_the_kind(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(KINDS))
    scanned = map(json.loads, bayeliff("scan", tmp_path / "a.txt", "--json").out.splitlines())
    for (text, kind), row in zip(KINDS.items(), scanned, strict=True):
        for answer in (row, bayeliff("check", text, "--json").json):
            assert (answer["kind"], answer["flagged"]) == (kind, kind not in (None, "distress"))
        assert (f"Kind: {kind}" in bayeliff("check", text).out) == bool(kind)
    *lines, total = bayeliff("scan", tmp_path / "a.txt").out.splitlines()
    assert [line.split()[3] for line in lines] == ["insult", "scam", "distress"]
    assert total.endswith("Kinds: insult 1, scam 1. Also on cards, for distress: 1.")


def test_evaluate_counts_each_kind_and_keeps_distress_apart(tmp_path):
    insult, scam, distress, calm = KINDS
    rows = [(insult, 1, "insult"), (scam, 1, "insult"), (calm, 1, "insult"), (scam, 0, "")]
    rows += [(distress, 1, "distress"), (insult, 1, "")]
    path = tmp_path / "a.tsv"
    path.write_text("text\tlabel\tkind\n" + "".join("{}\t{}\t{}\n".format(*row) for row in rows))
    report = bayeliff("evaluate", path, "--json").json
    assert (report["abusive"], report["fine"], report["unlabelled"]) == (4, 1, 0)
    assert report["kinds"]["insult"] == {"rows": 3, "found": 2, "named": 1, "false_alarms": 0}
    assert report["kinds"]["scam"] == {"rows": 0, "found": 0, "named": 0, "false_alarms": 1}
    assert report["kinds"]["distress"]["named"] == 1
    lines = bayeliff("evaluate", path).out.splitlines()
    assert ["insult", "0", "3", "2", "1"] in map(str.split, lines)
