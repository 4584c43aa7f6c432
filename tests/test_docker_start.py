import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "config/docker-start.sh"


@pytest.mark.skipif(os.name != "posix", reason="it is a shell script")
def test_only_a_quick_restart_of_the_bot_waits(tmp_path):
    for name in ("bayeliff", "sleep"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (tmp_path / name).chmod(0o700)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def start(command):
        lines = subprocess.check_output(["sh", SCRIPT, command], env=environment, text=True)
        return [line.split()[0] for line in lines.splitlines()]

    starts = [start(command) for command in ("run", "doctor", "run")]
    assert starts == [["bayeliff"], ["bayeliff"], ["sleep", "bayeliff"]]
