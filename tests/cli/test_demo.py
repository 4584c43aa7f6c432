"""`bayeliff demo`: the tour, a replay, and the playground's process."""

import re
import signal
import subprocess
import sys

import pytest

from bayeliff.cli import main
from tests.support import lines


def test_the_tour_shows_the_bot_flag_miss_learn_and_remember(capsys, db_path):
    assert main(["demo"]) == 0
    _, *scenes = re.split(r"\n\d+\. ", capsys.readouterr().out)
    _, abuse, pile_on, banter, hacked, kinds, _, labels, _, restart = scenes
    assert [scene.count("A card") for scene in scenes] == [0, 1, 1, 1, 1, 5, 0, 0, 1, 1]
    assert "[Abusive] [Fine]" in abuse
    assert "Target: @Eli" in pile_on
    assert "its target laughed" in banter
    assert "may be stolen" in hacked
    assert all(kind in kinds.lower() for kind in ("threat", "scam", "distress"))
    assert labels.count("Labelled abusive") == len(lines.LESSONS)
    assert "Nothing was forgotten" in restart
    assert not db_path.exists()


def test_a_replay_reports_what_the_bot_did(capsys, tmp_path):
    path = tmp_path / "chat.csv"
    path.write_text("\n".join(["text", "good game", "you worthless idiot \x1b[2J", "x" * 30_000]))
    assert main(["demo", "--replay", str(path)]) == 0
    told = capsys.readouterr().out
    assert "Sent: 2 " in told
    assert "too long for Discord: 1." in told
    assert "Cards posted: 1." in told
    assert "\x1b" not in told


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [(["--replay", "absent.csv"], "absent.csv"), (["--port", "1"], "--web")],
)
def test_mistakes_are_explained(capsys, arguments, problem):
    assert main(["demo", *arguments]) == 1
    assert problem in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_the_playground_cleans_up_when_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "bayeliff", "demo", "--web", "--no-browser"]
    as_a_background_job = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]
    with subprocess.Popen(as_a_background_job, stdout=subprocess.PIPE, text=True) as process:
        announcement, while_running = process.stdout.readline(), list(tmp_path.iterdir())
        process.send_signal(signal.SIGTERM)
        try:
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert "http://127.0.0.1:" in announcement
    assert while_running
    assert not list(tmp_path.iterdir())


def test_the_bot_and_the_other_commands_do_without_simcord():
    script = (
        "import sys\n"
        "sys.modules['simcord'] = None\n"
        "import bayeliff.cog.standalone.bot, bayeliff.cog.standalone.bot\n"
        "from bayeliff.cli import main\n"
        "sys.exit(main(['check', 'good game']))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_replays_first_card_is_its_first_flagged_row(capsys, tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text("\n".join([lines.ABUSIVE, *[lines.CALM[0]] * 3000, lines.RAID]))
    assert main(["demo", "--replay", str(path)]) == 0
    assert re.findall(r"\| row (\d+)", capsys.readouterr().out) == ["1", "3002"]
