"""What a server's phrases cost: for each message, and to load."""

import argparse
import random
import string
import time
from pathlib import Path

from bayeliff.model import Classifier
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.phrases import Phrasebook
from scripts.benchmarks.speed.chat import Chat

SIZES = (0, 6, 600, 6_000)
ROUNDS = 5
SHAPES = ("{}", "{} {}", "you {} {}", "{}*", "*{}*", "{}.com", "discord.gg/{}", "{}+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds eval/")


def made_up(count: int) -> dict[str, bool]:
    """Words, wildcards, links and symbols, in equal shares."""
    chance = random.Random(count)

    def word() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 9)))

    return {SHAPES[each % len(SHAPES)].format(word(), word()): True for each in range(count)}


def run(options: argparse.Namespace) -> None:
    texts, starter = Chat(options.corpora).texts("eval/everyday_discord"), Classifier.starter()
    print(f"{len(texts):,} messages, the best of {ROUNDS} rounds")
    for size in SIZES:
        started = time.process_time()
        judge = Judge(starter, phrases=Phrasebook(made_up(size)))
        loading = time.process_time() - started
        each = min(_seconds(judge, texts) for _ in range(ROUNDS)) / len(texts)
        print(
            f"{size:>6,} phrases: {each * 1e6:5.1f} µs a message, {loading * 1e3:4.0f} ms to load"
        )


def _seconds(judge: Judge, texts: list[str]) -> float:
    started = time.process_time()
    for text in texts:
        judge.judge(text, 0.5)
    return time.process_time() - started
