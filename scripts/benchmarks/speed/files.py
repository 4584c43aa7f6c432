"""The command line, as whole processes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from scripts.benchmarks.speed.chat import Chat, Table, write_labels

SIZES = (3000, 30_000)
HEADINGS = ["bayeliff ...", "Seconds", "Peak MB"]


def measure(chat: Chat) -> Table:
    rows = [HEADINGS]
    rows.append(["check", *min(_run("check", "see you at eight") for _ in range(3))])
    rows.append(["textbook", *min(_run("textbook", "stupid garbage") for _ in range(3))])
    return rows + [row for size in SIZES for row in _with_rows(chat, size)]


def million(chat: Chat) -> Table:
    return [HEADINGS, *_with_rows(chat, 1_000_000)]


def _with_rows(chat: Chat, size: int) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.jsonl")
        write_labels(file, chat.many_labels(size))
        server = ("--db", Path(folder, "bayeliff.db"), "--server", "1")
        commands: list[tuple[str | Path, ...]] = [
            ("scan", file, "--json"),
            ("evaluate", file),
            ("import", file, *server),
            ("check", "see you at eight", *server),
            ("export", Path(folder, "labels.csv"), *server),
        ]
        return [[f"{command[0]}, {size:,} rows", *_run(*command)] for command in commands]


def _run(*arguments: str | Path) -> list[str]:
    began = time.perf_counter()
    command = [sys.executable, "-m", "bayeliff", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    peak = _peak_megabytes(process)
    if process.returncode:
        raise RuntimeError(process.communicate()[1].decode())
    return [f"{time.perf_counter() - began:.2f}", f"{peak:.0f}"]


def _peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """Sampled, since the kernel's own peak includes the parent's size at the fork."""
    peak, watched = 0, psutil.Process(process.pid)
    while process.poll() is None:
        peak = max(peak, watched.memory_info().rss)
        time.sleep(0.01)
    return peak / 2**20
