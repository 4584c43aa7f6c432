import sqlite3
from contextlib import closing

import pytest

from tests.support.terminal import bayeliff, labels_file


def test_doctor_creates_nothing(db_path):
    ran = bayeliff("doctor")
    assert ran.code == 0
    assert "no database" in ran.out
    assert "Discord was not asked" in ran.out
    assert not db_path.exists()


def from_the_future(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("change", "code", "message"),
    [
        (lambda path: None, 0, "is sound. Servers in it: 1."),
        (lambda path: path.chmod(0o644), 0, "chmod 600"),
        (from_the_future, 1, "newer Bayeliff"),
    ],
)
def test_doctor_examines_the_database(tmp_path, db_path, change, code, message):
    bayeliff("import", labels_file(tmp_path / "a.jsonl"), "--server", 1)
    change(db_path)
    ran = bayeliff("doctor")
    assert ran.code == code
    assert message in ran.out


@pytest.mark.parametrize(
    ("version", "code", "said"),
    [
        ((3, 34, 1), 1, "needs SQLite 3.35"),
        ((3, 44, 5), 0, "WAL-reset"),
        ((3, 44, 6), 0, ""),
        ((3, 49, 9), 0, "WAL-reset"),
        ((3, 50, 7), 0, ""),
        ((3, 51, 2), 0, "WAL-reset"),
        ((3, 52, 0), 0, ""),
    ],
)
def test_doctor_knows_sqlites_versions(monkeypatch, version, code, said):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    ran = bayeliff("doctor")
    assert (ran.code, "SQLite" in ran.out) == (code, bool(said))
    assert said in ran.out


def test_doctor_names_a_mistyped_setting(tmp_path):
    (tmp_path / "a.toml").write_text("alow_learning = false")
    ran = bayeliff("doctor", "--config", tmp_path / "a.toml")
    assert ran.code == 1
    assert "Did you mean allow_learning?" in ran.out


def test_doctor_names_a_folder_given_as_the_database(tmp_path):
    ran = bayeliff("doctor", "--db", tmp_path)
    assert ran.code == 1
    assert "is a folder" in ran.out
