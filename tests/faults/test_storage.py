import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import load_config
from scripts.harness.deployment import Place, running
from scripts.harness.standin import StandIn
from tests.support.serving import serving
from tests.support.terminal import INSULT, LESSONS, bayeliff, labels_file

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process limits")
NEW_LABELS = [(f"a new label, number {n}", False) for n in range(2000)]
PAGE = 4096


@pytest.fixture
def taught(tmp_path, db_path):
    bayeliff("import", labels_file(tmp_path / "lessons.jsonl"), "--server", 1)
    return db_path


def labels_kept():
    return len(bayeliff("export", "-", "--server", 1).out.splitlines())


def limited(*arguments):
    """Run the real command under a wrapper from util-linux, which stands before `bayeliff`."""
    at = arguments.index("bayeliff")
    command = [*arguments[:at], sys.executable, "-m", *arguments[at:]]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


@linux_only
async def test_on_a_full_disk_the_bot_says_so_keeps_scanning_and_recovers():
    async with StandIn() as stage:
        place = Place(stage)
        async with running(stage) as process:
            await place.set_up()
            assert "Labelled" in await place.teach("before the disk filled")
            usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
            assert "disk" in await place.teach("while it was full")
            assert "%" in await place.command("bayeliff check", text=INSULT)
            place.say(INSULT)
            await stage.settle()
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
            assert "Labelled" in await place.teach("after space was freed")
            assert len(await place.card("worthless")) == 1
            history = await place.command("bayeliff history")
    assert [word in history for word in ("before", "while it", "after")] == [True, False, True]


@linux_only
def test_an_import_that_fills_the_disk_changes_nothing(taught, tmp_path):
    file = labels_file(tmp_path / "new.jsonl", NEW_LABELS)
    ran = limited("prlimit", "--fsize=50000", "bayeliff", "import", file, "--server", 1)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert "disk" in ran.stderr
    assert labels_kept() == len(LESSONS)


@linux_only
def test_a_backup_that_fills_the_disk_leaves_no_half_copy(taught, tmp_path):
    (tmp_path / "backups").mkdir()
    ran = limited("prlimit", "--fsize=40000", "bayeliff", "backup", tmp_path / "backups")
    assert "backup could not be written" in ran.stderr
    assert list((tmp_path / "backups").iterdir()) == []


@linux_only
def test_a_read_only_folder_is_named_and_untouched(taught, tmp_path):
    # Root ignores permissions until it gives up the capability to.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    file, before = labels_file(tmp_path / "new.jsonl", NEW_LABELS), taught.read_bytes()
    tmp_path.chmod(0o500)
    try:
        ran = limited(*wrapper, "bayeliff", "import", file, "--server", 1)
    finally:
        tmp_path.chmod(0o700)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert "cannot be written. Check the permissions" in ran.stderr
    assert taught.read_bytes() == before


async def test_a_locked_database_is_named_and_loses_no_case(db_path, monkeypatch):
    monkeypatch.setattr("bayeliff.store.database.LOCK_WAIT_SECONDS", 0.05)
    async with StandIn() as stage:
        place = Place(stage)
        async with stage.connected(StandAloneBot(load_config(), guild_ready_timeout=0.01)):
            await place.set_up()
            await place.teach("before the lock")
            with closing(sqlite3.connect(db_path)) as other:
                other.execute("BEGIN IMMEDIATE")
                assert "locked by another program" in await place.teach("while it was locked")
                place.say(INSULT)
                await stage.settle()
            assert "Labelled" in await place.teach("after the lock")
            assert len(await place.card("worthless")) == 1


async def test_with_counts_that_cannot_be_rebuilt_the_starter_scans_and_status_says_so(db_path):
    async with serving(db_path) as place:
        async with place.app.db.write() as tx:
            await tx.run("DROP TABLE counts")
        place.app.servers[place.server.id].judge = None
        place.say(INSULT)
        assert len(await place.card("worthless")) == 1
        assert "only the starter model" in await place.command("bayeliff-admin status")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:PAGE] + b"\xff" * (len(data) - PAGE),
    ],
    ids=["overwritten", "cut short", "bad pages"],
)
@pytest.mark.parametrize("command", [["doctor"], ["backup"], ["retrain", "--server", 1]])
def test_a_corrupt_file_is_named_and_left_as_it_is(taught, damage, command):
    damaged = damage(taught.read_bytes())
    taught.write_bytes(damaged)
    ran = bayeliff(*command)
    assert ran.code == 1
    assert "is damaged" in ran.out + ran.err
    assert taught.read_bytes() == damaged
    assert list(taught.parent.glob("*.db")) == [taught]


def test_a_backup_of_a_busy_database_restores_what_was_committed(taught, tmp_path):
    with closing(sqlite3.connect(taught)) as bot:
        bot.execute("SELECT count(*) FROM labels")  # While it is open, commits stay in the log.
        bayeliff("import", labels_file(tmp_path / "new.jsonl", NEW_LABELS[:3]), "--server", 1)
        score = bayeliff("check", "glorpwaffle", "--server", 1, "--json").json
        bot.execute("DELETE FROM labels")
        backup = tmp_path / bayeliff("backup", "--json").json["file"]
    assert backup.stat().st_mode & 0o777 == 0o600

    for file in tmp_path.glob("bayeliff.db*"):
        file.rename(file.with_name(f"broken-{file.name}"))
    taught.write_bytes(backup.read_bytes())
    assert bayeliff("doctor", "--json").json["healthy"]
    assert labels_kept() == len(LESSONS) + 3
    assert bayeliff("check", "glorpwaffle", "--server", 1, "--json").json == score


@pytest.mark.parametrize("name", ["bayeliff.db", "bayeliff.db-wal", "lessons.jsonl"])
def test_a_backup_overwrites_nothing(taught, name):
    assert "is taken" in bayeliff("backup", taught.with_name(name)).err
    assert labels_kept() == len(LESSONS)
