"""Abuse split over one author's short messages."""

from collections.abc import Callable, Sequence

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.rules import Rules, watched_probability
from bayeliff.store.cases import Trait

WINDOW_SECONDS = 15
LONGEST_FRAGMENT = 24  # characters; a longer message stands by itself
MOST_FRAGMENTS = 10
MOST_RUNS = 20_000
# Joining is a guess, so it must be surer than a message that someone sent whole.
LOWEST_THRESHOLD = 0.8

_WINDOW = WINDOW_SECONDS * SECOND


Speaker = tuple[int, int | str]  # a channel, and a member's id or a webhook's name


class Fragments:
    """The latest short messages of each speaker."""

    def __init__(self) -> None:
        self.runs: dict[Speaker, list[Post]] = {}

    def add(self, speaker: Speaker, post: Post, judge: Judge, rules: Rules) -> Hit | None:
        """Take a short message that passed by itself. Returns the abuse it completes, if any."""
        run, oldest = self.runs.get(speaker), post.id - _WINDOW
        if run is None or run[-1].id < oldest:
            if len(self.runs) >= MOST_RUNS:
                self.runs.clear()
            self.runs[speaker] = [post]
            return None
        if post.id <= run[-1].id:  # a replayed event
            return None
        while run[0].id < oldest or len(run) >= MOST_FRAGMENTS:
            del run[0]
        run.append(post)
        if not _is_sure(_judged(run, judge, rules)):
            return None
        del self.runs[speaker]
        # Small talk that came first is no part of it: keep the ending that scores highest.
        endings = [(run[at:], _judged(run[at:], judge, rules)) for at in range(len(run) - 1)]
        ending, judgement = max(endings, key=lambda end: (_is_sure(end[1]), end[1].result.log_odds))
        return Hit(post, judgement, [each.id for each in ending], post.traits | Trait.SPLIT)

    def forget_old(self, present_id: int) -> None:
        oldest = present_id - _WINDOW
        self.runs = {speaker: run for speaker, run in self.runs.items() if run[-1].id >= oldest}


def _judged(run: Sequence[Post], judge: Judge, rules: Rules) -> Judgement:
    return rules.judge(judge, join([post.text for post in run], judge.classifier.knows))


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
