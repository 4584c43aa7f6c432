"""Find the words in a run of letters that has lost its spaces."""

from itertools import pairwise
from math import inf

from bayeliff.text.lexicon import Lexicon

MAX_PART = 13
MAX_RUN = 120
MIN_LONG_RUN = 8
# A short part must be an everyday word, or any run could be cut into scraps.
MAX_SURPRISE_BY_LENGTH = {1: 8.0, 2: 8.5, 3: 10.5}
_ONE_LETTER_WORDS = frozenset("aiury")


def split_run_together(word: str, lexicon: Lexicon) -> list[str]:
    """Cut an unknown word only into words that are seen side by side: not Penistone."""
    if cut := lexicon.pairs.get(word):
        return [word[:cut], word[cut:]]
    if len(word) < MIN_LONG_RUN:
        return [word]
    parts = _likeliest_parts(word, lexicon)
    return parts if parts and _reads_as_phrase(parts, lexicon) else [word]


def split_spelled(letters: str, lexicon: Lexicon) -> list[str]:
    """The words in letters that were typed apart. They stay apart if they spell nothing."""
    if _ONE_LETTER_WORDS.issuperset(letters):
        return list(letters)
    if len(letters) == 3:
        is_word = letters in lexicon.rude or _part_surprise(letters, lexicon) < inf
        return [letters] if is_word else list(letters)
    if letters in lexicon.common or letters in lexicon.slips:
        return [letters]
    parts = _likeliest_parts(letters, lexicon)
    if parts and (_reads_as_phrase(parts, lexicon) or _is_word_after_article(parts)):
        return parts
    return [letters]


def _is_word_after_article(parts: list[str]) -> bool:
    return len(parts[-1]) > 2 and _ONE_LETTER_WORDS.issuperset(parts[:-1])


def _reads_as_phrase(parts: list[str], lexicon: Lexicon) -> bool:
    seen = sum(
        lexicon.pairs.get(left + right) == len(left)
        or (left in lexicon.rude and right in lexicon.rude and min(len(left), len(right)) > 3)
        for left, right in pairwise(parts)
    )
    has_long_parts = sum(map(len, parts)) >= 4 * len(parts)
    return seen >= (len(parts) - 1) * (0.5 if has_long_parts else 0.66)


def _part_surprise(part: str, lexicon: Lexicon) -> float:
    surprise = lexicon.common.get(part, inf)
    is_scrap = surprise > MAX_SURPRISE_BY_LENGTH.get(len(part), inf) and part not in lexicon.rude
    return inf if is_scrap or (len(part) == 1 and part not in _ONE_LETTER_WORDS) else surprise


def _likeliest_parts(letters: str, lexicon: Lexicon) -> list[str]:
    """The cut into common words with the least total surprise (Viterbi), or [] if there is none."""
    size, common = len(letters), lexicon.common
    if size > MAX_RUN:
        return []
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(size):
        if start not in best:
            continue
        so_far, parts = best[start]
        for end in range(start + 1, min(start + MAX_PART, size) + 1):
            if (part := letters[start:end]) in common:
                total = so_far + _part_surprise(part, lexicon)
                if total < (best[end][0] if end in best else inf):
                    best[end] = total, [*parts, part]
    return best[size][1] if size in best else []
