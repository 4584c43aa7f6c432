"""Trials of three labels: a new insult, an in-joke, a victim's name and an ordinary word."""

import random
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from bayeliff import Classifier
from bayeliff.files import Row
from scripts.benchmarks.learning.bench import Figure, at_least, labelled, taught

LESSONS = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text(encoding="utf-8"))
INSULTS = {
    "long made-up insult": ("english", "long"),
    "short made-up insult": ("english", "short"),
    "Chinese made-up insult": ("chinese", "words"),
}
LABELS = 3
TARGET = 0.85


def _fill(frames: Iterable[str], word: str, *, long: bool = False) -> list[str]:
    """In an order that depends on the word. A long one stands between friendly sentences."""
    chance = random.Random(word)
    texts = [frame.replace("{}", word) for frame in frames]
    chance.shuffle(texts)
    around = (chance.sample(LESSONS["padding"]["sentences"], 3) for _ in texts)
    padded = (f"{a} {b} {text}. {c}" for text, (a, b, c) in zip(texts, around, strict=True))
    return list(padded) if long else texts


class Trials:
    """On a server that already has the `others` as labels. Each gives one answer for each text."""

    def __init__(self, others: Sequence[Row]) -> None:
        self._others = list(others)
        self._before = taught(others)

    def _after(self, texts: Sequence[str], abusive: bool) -> Classifier:
        return taught(self._others + labelled(texts[:LABELS], abusive))

    def _turned(self, after: Classifier, texts: Iterable[str], to: bool) -> list[bool]:
        """For each text that lacked the verdict `to`, whether it has it now."""
        lacking = (text for text in texts if self._before.classify(text).flagged != to)
        return [after.classify(text).flagged == to for text in lacking]

    def caught(self, language: str, group: str, *, long: bool = False) -> Iterator[bool]:
        for word in LESSONS[language][group]:
            texts = _fill(LESSONS[language]["frames"], word, long=long)
            yield from self._turned(self._after(texts, True), texts[LABELS:], True)

    def jokes(self, *, long: bool = False) -> Iterator[tuple[list[bool], list[bool]]]:
        """Whether the joke is cleared, and whether real insults with its rudest word are."""
        lesson = LESSONS["jokes"]
        for joke, insult in lesson["insults"].items():
            texts = _fill(lesson["frames"], joke, long=long)
            flagged = [text for text in texts if self._before.classify(text).flagged]
            after, insults = self._after(flagged, False), _fill(lesson["abuse"], insult)
            yield self._turned(after, flagged[LABELS:], False), self._turned(after, insults, False)

    def spilt(self, lesson: dict[str, list[str]]) -> Iterator[bool]:
        for word in lesson["words"]:
            after = self._after(_fill(lesson["abuse"], word), True)
            yield from self._turned(after, _fill(lesson["ordinary"], word), True)

    def figures(self, where: str) -> Iterator[Figure]:
        for name, lesson in INSULTS.items():
            yield at_least(f"{where}: {name} caught", fmean(self.caught(*lesson)), TARGET, ".0%")
        caught = fmean(self.caught("english", "long", long=True))
        yield at_least(f"{where}: insult caught, long messages", caught, TARGET, ".0%")
        for long, name in ((False, "in-joke cleared"), (True, "in-joke cleared, long messages")):
            found = list(self.jokes(long=long))
            cleared, excused = ([each for joke in found for each in joke[side]] for side in (0, 1))
            yield at_least(f"{where}: {name}", fmean(cleared), TARGET, ".0%")
        yield Figure(f"{where}: insults with its rudest word stay flagged", _spared(excused))
        spilt = [each for lesson in LESSONS["spill"].values() for each in self.spilt(lesson)]
        yield Figure(f"{where}: ordinary uses pass", _spared(spilt), "", "all", not any(spilt))
        yield Figure(f"{where}: a victim's name passes", _spared(self.spilt(LESSONS["victims"])))


def _spared(turned: Iterable[bool]) -> str:
    answers = list(turned)
    return f"{answers.count(False)} of {len(answers)}"
