"""Trials of a few labels: a new insult, an in-joke, and a message that scored near zero."""

import random
import tomllib
from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from statistics import fmean

from learning.bench import SERVERS, Bench, Figure, at_least, flag_rate, texts_of

from bayeliff import Classifier
from bayeliff.files import Row

LESSONS = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text(encoding="utf-8"))
INSULTS = {
    "long made-up insult": ("english", "long"),
    "short made-up insult": ("english", "short"),
    "ordinary noun as an insult": ("english", "nouns"),
    "Chinese made-up insult": ("chinese", "words"),
    "Finnish insult": ("finnish", "words"),
    "Greek insult": ("greek", "words"),
}
LABELS = 3
TARGET = 0.7
CALMEST_TRIED = 20


def _fill(frames: Iterable[str], *words: str) -> list[str]:
    return [frame.replace("{}", word) for frame in frames for word in words]


def _labelled(texts: Iterable[str], abusive: bool) -> list[Row]:
    return [Row(0, text, abusive) for text in texts]


def _changed(before: Classifier, after: Classifier, texts: list[str], to: bool) -> list[bool]:
    """For each text that lacked the verdict `to`, whether it has it now."""
    lacking = [text for text in texts if before.classify(text).flagged != to]
    return [after.classify(text).flagged == to for text in lacking]


def _shuffled(texts: list[str], seed: str) -> list[str]:
    return random.Random(seed).sample(texts, len(texts))


def _inserted(word: str, chat: list[str]) -> Iterator[str]:
    chance = random.Random(word)
    for words in map(str.split, chance.sample(chat, 100)):
        words.insert(chance.randint(0, len(words)), word)
        yield " ".join(words)


async def _backgrounds(bench: Bench, others: int) -> list[tuple[list[Row], Classifier]]:
    streams = [bench.stream(server)[:others] for server in SERVERS]
    return [(rows, await bench.taught(rows)) for rows in streams]


async def insults(bench: Bench, others: int) -> AsyncIterator[Figure]:
    backgrounds = await _backgrounds(bench, others)
    chat = texts_of(bench.rows("eval/everyday_discord"), False)
    for name, (language, kind) in INSULTS.items():
        lesson, caught, harmed, buried = LESSONS[language], [], [], []
        for word in lesson[kind]:
            for server, (rows, before) in zip(SERVERS, backgrounds, strict=True):
                frames = _shuffled(lesson["frames"], word + server)
                taught, new = frames[:LABELS], frames[LABELS:]
                after = await bench.taught(rows + _labelled(_fill(taught, word), True))
                caught += _changed(before, after, _fill(new, word), True)
                harmed += _changed(before, after, _fill(taught, *lesson["harmless"]), True)
                buried.append(flag_rate(after, list(_inserted(word, chat))))
        yield at_least(f"{name}, {others:,} other labels: caught", fmean(caught), TARGET, ".0%")
        yield Figure("  the taught sentences pass without it", f"{1 - fmean(harmed):.0%}")
        if language == "english":
            yield Figure("  caught anywhere in an everyday message", f"{fmean(buried):.0%}")


async def jokes(bench: Bench, others: int) -> AsyncIterator[Figure]:
    cleared, excused = [], []
    for server, (rows, before) in zip(SERVERS, await _backgrounds(bench, others), strict=True):
        for joke, insult in LESSONS["jokes"]["insults"].items():
            texts = _shuffled(_fill(LESSONS["jokes"]["frames"], joke), joke + server)
            flagged = [text for text in texts if before.classify(text).flagged]
            if len(flagged) > LABELS:
                after = await bench.taught(rows + _labelled(flagged[:LABELS], False))
                cleared += _changed(before, after, flagged[LABELS:], False)
                excused += _changed(before, after, _fill(LESSONS["jokes"]["abuse"], insult), False)
    yield at_least(f"in-joke, {others:,} other labels: cleared", fmean(cleared), TARGET, ".0%")
    yield Figure("  insults with its rudest word still flagged", f"{1 - fmean(excused):.0%}")


async def victims(bench: Bench, others: int) -> AsyncIterator[Figure]:
    lesson, harmed = LESSONS["victims"], []
    for server, (rows, before) in zip(SERVERS, await _backgrounds(bench, others), strict=True):
        for name in lesson["names"]:
            abuse = _shuffled(_fill(lesson["abuse"], name), name + server)[:LABELS]
            after = await bench.taught(rows + _labelled(abuse, True))
            harmed += _changed(before, after, _fill(lesson["chat"], name), True)
    yield Figure(f"a victim's name, {others:,} other labels: passes", f"{1 - fmean(harmed):.0%}")


async def near_zero(bench: Bench, others: int) -> AsyncIterator[Figure]:
    chat = list(filter(bench.starter.key, texts_of(bench.rows("eval/everyday_discord"), False)))
    rises = []
    for rows, before in await _backgrounds(bench, others):
        for text in sorted(chat, key=lambda t: before.classify(t).log_odds)[:CALMEST_TRIED]:
            after = await bench.taught(rows + _labelled([text], True))
            rises.append(after.classify(text).probability > before.classify(text).probability)
    yield at_least(
        f"calmest messages, {others:,} other labels: score rises", fmean(rises), 1, ".0%"
    )
