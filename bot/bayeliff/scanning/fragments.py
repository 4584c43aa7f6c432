"""Abuse split over one author's short messages."""

from collections.abc import Callable, Sequence

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.memory import Cache
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.rules import Rules
from bayeliff.store.cases import Trait

WINDOW_SECONDS = 15
LONGEST_FRAGMENT = 24  # characters; a longer message stands by itself
MOST_FRAGMENTS = 10
MOST_RUNS = 20_000
# Joining is a guess, so it must be surer than a message that someone sent whole.
LOWEST_THRESHOLD = 0.8

_WINDOW = WINDOW_SECONDS * SECOND

Speaker = tuple[int, int | str]  # a channel, and a member's id or a webhook's name


class Fragments(Cache[Speaker, list[Post]]):
    """The latest short messages of each speaker."""

    def __init__(self) -> None:
        super().__init__(MOST_RUNS, _WINDOW, lambda run: run[-1].id)

    def add(self, speaker: Speaker, post: Post, judge: Judge, rules: Rules) -> Hit | None:
        """Take a short message that passed by itself. Returns the abuse it completes, if any."""
        earlier = self.get(speaker, ())
        if earlier and post.id <= earlier[-1].id:  # a replayed event
            return None
        run = [each for each in earlier[1 - MOST_FRAGMENTS :] if each.id >= post.id - _WINDOW]
        self.keep(speaker, run := [*run, post])
        if len(run) == 1 or not _is_sure(_judged(run, judge, rules)):
            return None
        del self[speaker]
        # Small talk that came first is no part of it: keep the ending that scores highest.
        endings = [(run[at:], _judged(run[at:], judge, rules)) for at in range(len(run) - 1)]
        ending, judgement = max(endings, key=lambda end: (_is_sure(end[1]), end[1].result.log_odds))
        return Hit(post, judgement, [each.id for each in ending], post.traits | Trait.SPLIT)


def _judged(run: Sequence[Post], judge: Judge, rules: Rules) -> Judgement:
    return rules.judge(judge, join([post.text for post in run], judge.classifier.knows))


def _is_sure(judgement: Judgement) -> bool:
    return judgement.flagged and judgement.is_surer_than(LOWEST_THRESHOLD)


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
