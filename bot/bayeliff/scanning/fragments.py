"""Abuse split over one author's short messages."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.post import SECOND
from bayeliff.scanning.rules import Rules, watched_probability

WINDOW_SECONDS = 15
LONGEST_FRAGMENT = 24  # characters; a longer message stands by itself
MOST_FRAGMENTS = 10
MOST_RUNS = 20_000
# Joining is a guess, so it must be surer than a message that someone sent whole.
LOWEST_THRESHOLD = 0.8

_WINDOW = WINDOW_SECONDS * SECOND


Speaker = tuple[int, int | str]  # a channel, and a member's id or a webhook's name
Fragment = tuple[int, str]  # a message's id and its text


class Joined(NamedTuple):
    message_ids: list[int]
    judgement: Judgement


class Fragments:
    """The latest short messages of each speaker, in memory only."""

    def __init__(self) -> None:
        self.runs: dict[Speaker, list[Fragment]] = {}

    def add(
        self, speaker: Speaker, fragment: Fragment, judge: Judge, rules: Rules
    ) -> Joined | None:
        """Take a short message that passed by itself. Returns the abuse it completes, if any."""
        run = self.runs.get(speaker)
        oldest = fragment[0] - _WINDOW
        if run is None or run[-1][0] < oldest:
            if len(self.runs) >= MOST_RUNS:
                self.runs.clear()
            self.runs[speaker] = [fragment]
            return None
        if fragment[0] <= run[-1][0]:  # a replayed event
            return None
        while run[0][0] < oldest or len(run) >= MOST_FRAGMENTS:
            del run[0]
        run.append(fragment)
        return self._abuse_in(speaker, judge, rules)

    def forget_old(self, present_id: int) -> None:
        """`present_id` is the id that a message sent now would have."""
        oldest = present_id - _WINDOW
        kept = {who: [each for each in run if each[0] >= oldest] for who, run in self.runs.items()}
        self.runs = {who: run for who, run in kept.items() if run}

    def _abuse_in(self, speaker: Speaker, judge: Judge, rules: Rules) -> Joined | None:
        run = self.runs[speaker]
        if not _is_sure(_judged(run, judge, rules)):
            return None
        del self.runs[speaker]
        # Small talk that came first is no part of it: keep the ending that scores highest.
        endings = [
            Joined([message_id for message_id, _ in ending], _judged(ending, judge, rules))
            for ending in (run[start:] for start in range(len(run) - 1))
        ]
        return max(endings, key=lambda end: (_is_sure(end[1]), end[1].result.log_odds))


def _judged(run: Sequence[Fragment], judge: Judge, rules: Rules) -> Judgement:
    return rules.judge(judge, join([text for _, text in run], judge.classifier.knows))


def _is_sure(judgement: Judgement) -> bool:
    return judgement.flagged and (
        judgement.reason != "model" or watched_probability(judgement) > LOWEST_THRESHOLD
    )


def join(pieces: Sequence[str], is_word: Callable[[str], bool]) -> str:
    """The pieces as one text, with no space wherever neighbours spell a word."""
    parts, start = [], 0
    while start < len(pieces):
        end = _end_of_word(pieces, start, is_word)
        parts.append("".join(pieces[start:end]))
        start = end
    return " ".join(parts)


def _end_of_word(pieces: Sequence[str], start: int, is_word: Callable[[str], bool]) -> int:
    """Past the last piece of the longest word that begins at the end of piece `start`."""
    end, word = start + 1, pieces[start].rpartition(" ")[2]
    for index in range(start + 1, len(pieces)):
        head, space, _ = pieces[index].partition(" ")
        word += head
        if is_word(word.lower()):
            end = index + 1
        if space:
            break
    return end
