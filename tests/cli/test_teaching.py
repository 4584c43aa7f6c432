import pytest

from tests.support.terminal import LESSONS, bayeliff, labels_file


@pytest.fixture
def lessons(tmp_path):
    return labels_file(tmp_path / "lessons.jsonl")


def score(*options):
    return bayeliff("check", "such a glorpwaffle", "--json", *options).json["probability"]


def test_an_import_teaches_one_server_once(lessons):
    assert "New labels: 4" in bayeliff("import", lessons, "--server", 1).out
    taught = score("--server", 1)
    assert taught > score()
    assert bayeliff("import", lessons, "--server", 1).out.startswith("Nothing changed.")
    assert bayeliff("retrain", "--server", 1, "--json").json["labels"] == len(LESSONS)
    assert score("--server", 1) == taught
    assert "by a moderator's label" in bayeliff("check", LESSONS[0][0], "--server", 1).out
    assert "Unknown server 2" in bayeliff("check", "hi", "--server", 2).err


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl.gz"])
def test_an_export_gives_the_same_model_and_texts(lessons, tmp_path, name):
    bayeliff("import", lessons, "--server", 1)
    assert bayeliff("export", tmp_path / name, "--server", 1, "--json").json["labels"] == 4
    elsewhere = ["--server", 2, "--db", tmp_path / "other.db"]
    bayeliff("import", tmp_path / name, *elsewhere)
    assert score(*elsewhere) == score("--server", 1)
    assert bayeliff("export", "-", *elsewhere).out == bayeliff("export", "-", "--server", 1).out


def test_a_dry_run_makes_nothing(lessons, db_path):
    assert bayeliff("import", lessons, "--server", 1, "--dry-run", "--json").json["added"] == 4
    assert not db_path.exists()


def test_a_file_without_labels_creates_no_server(tmp_path, db_path):
    ran = bayeliff("import", labels_file(tmp_path / "a.jsonl", [("hi", None)]), "--server", 1)
    assert "holds no labelled rows" in ran.err
    assert not db_path.exists()


def test_a_bad_row_stops_the_whole_import(lessons, tmp_path):
    bayeliff("import", lessons, "--server", 1)
    bad = labels_file(tmp_path / "bad.jsonl", [("one more", 1), ("and this", "perhaps")])
    assert "bad.jsonl, row 2" in bayeliff("import", bad, "--server", 1).err
    assert bayeliff("retrain", "--server", 1).out.startswith("Retrained on 4 labels")


def test_options_reach_the_reader(tmp_path):
    (tmp_path / "a.csv").write_bytes('said;call\n"olé;OFF\nhi;NOT\n'.encode("cp1252"))
    options = "--encoding cp1252 --text-column said --label-column call --no-quotes"
    options += " --abusive-label off --fine-label not --server 1 --json"
    assert bayeliff("import", tmp_path / "a.csv", *options.split()).json["added"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import gone.csv --server 1", "Cannot read gone.csv"),
        ("import empty.csv --server 1", "holds no labelled rows"),
        ("import empty.csv --server general", "Copy Server ID"),
        (f"import empty.csv --server {2**63}", "Copy Server ID"),
        ("evaluate empty.csv", "holds no labelled rows"),
        ("evaluate empty.csv --chart a.svg", "must end in .png"),
        ("export a.csv --server 1", "There is no database"),
        ("retrain --server 1", "There is no database"),
        ("check hi --server 1", "There is no database"),
        ("backup unmounted/", "there is no folder unmounted/"),
        ("backup -", "name a file or a folder"),
        ("backup --db ~no-such-user/a.db", "There is no database"),
        ("backup", "There is no database"),
    ],
)
def test_a_mistake_is_named_and_creates_no_file(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").touch()
    ran = bayeliff(*arguments.split())
    assert ran.code
    assert message in ran.err
    assert [file.name for file in tmp_path.iterdir()] == ["empty.csv"]


@pytest.mark.parametrize(("what", "label"), [("abusive", 1), ("fine", 0)])
def test_a_plain_file_takes_one_verdict(tmp_path, what, label):
    (tmp_path / "a.txt").write_text("shut it, snorfling\n")
    assert "--as abusive" in bayeliff("import", tmp_path / "a.txt", "--server", 1).err
    bayeliff("import", tmp_path / "a.txt", "--as", what, "--server", 1)
    exported = bayeliff("export", "-", "--server", 1).json
    assert exported == {"text": "shut it, snorfling", "label": label}


def test_phrases_move_between_servers(tmp_path, db_path):
    words, saved = tmp_path / "words.txt", tmp_path / "saved.csv"
    words.write_text("snorf*, mud licker\n")
    dry = bayeliff("import", words, "--as", "phrases", "--server", 1, "--dry-run", "--json").json
    assert (dry["always"], db_path.exists()) == (2, False)
    bayeliff("import", words, "--as", "phrases", "--server", 1)
    assert (
        bayeliff("export", saved, "--as", "phrases", "--server", 1, "--json").json["phrases"] == 2
    )
    bayeliff("import", saved, "--as", "phrases", "--server", 2)
    assert 'by the phrase "snorf*"' in bayeliff("check", "hi snorfling", "--server", 2).out


def test_a_kind_goes_in_and_comes_out(tmp_path):
    (tmp_path / "a.csv").write_text("text,label,kind\npay up grobnik,1,threat\nso low,1,distress\n")
    bayeliff("import", tmp_path / "a.csv", "--server", 1)
    expected = {"text": "pay up grobnik", "label": 1, "kind": "threat"}
    assert bayeliff("export", "-", "--server", 1).json == expected
    assert bayeliff("check", "pay up grobnik", "--server", 1, "--json").json["kind"] == "threat"
