import os
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bayeliff.cli import COMMANDS, main
from bayeliff.config import Config, load_config
from tests.support.terminal import INSULT, bayeliff

ROOT = Path(__file__).parents[2]
BAYELIFF = [sys.executable, "-m", "bayeliff"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


@pytest.mark.parametrize("command", [command.name for command in COMMANDS])
def test_every_command_and_option_is_documented(command):
    page = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+[a-z]", bayeliff(command, "--help").out)) - {"--help"}
    assert f"| `{command}" in page
    assert [option for option in options if f"`{option}" not in page] == []


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert bayeliff("--version") == (0, f"bayeliff {project['version']}\n", "")


def test_the_example_settings_are_all_the_defaults():
    path = ROOT / "config/bayeliff.example.toml"
    assert {"db", *tomllib.loads(path.read_text())} == set(Config.__struct_fields__)
    assert load_config(path) == load_config()


def test_check_loads_nothing_heavy_and_survives_an_ascii_console():
    command = [sys.executable, "-X", "importtime", *BAYELIFF[1:], "check", "你好"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ran = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    assert "\\u4f60" in ran.stdout
    assert not re.findall(
        r"\| +(discord|aiosqlite|asyncio|matplotlib|tqdm)$", ran.stderr, re.MULTILINE
    )


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*BAYELIFF, "scan", "-"], **PIPES) as process:
        process.stdout.close()
        _, errors = process.communicate(INSULT.encode())
    assert (process.returncode, errors) == (141, b"")


def test_ctrl_c_ends_without_a_traceback():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with subprocess.Popen([sys.executable, "-u", *BAYELIFF[1:], "scan", "-"], **PIPES) as process:
        process.stdin.write(f"{INSULT}\n".encode())
        process.stdin.flush()
        assert b"flagged" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"Interrupted.\n")


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(tmp_path, monkeypatch, capsys, terminal):
    (tmp_path / "a.txt").write_text(INSULT)
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: terminal)
    main(["scan", str(tmp_path / "a.txt")])
    out, err = capsys.readouterr()
    assert ("Scanning" in err, out.count("\n")) == (terminal, 2)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 0),
        (["check", "-h"], 0),
        (["check", "-_- oh, hi"], 0),
        (["check", "-5"], 0),
        (["check", "--", "--json"], 0),
        (["check"], 2),
        (["check", "hi", "--jason"], 2),
        (["chock"], 2),
        (["retrain"], 2),
        (["run", "0"], 2),
        (["run", "--shard-ids", "0", "x"], 2),
        (["run", "--shard-ids", "0,4", "--shard-count", "4"], 1),
        (["demo", "--web", "--replay", "a.csv"], 2),
        (["scan", "gone.csv"], 1),
    ],
)
def test_exit_codes(arguments, code):
    ran = bayeliff(*arguments)
    assert (ran.code, bool(ran.out), bool(ran.err)) == (code, not code, bool(code))
