"""Make a lexicon from labelled text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from bayeliff.text.lexicon import Lexicon
from bayeliff.text.message import MAX_LENGTH, split_chunks
from bayeliff.text.reading import read_chunk

MIN_KNOWN = 6  # messages
MIN_RUDE = 8  # abusive messages
MIN_RUDE_SHARE = 0.45
MIN_PAIR = 40
MIN_RUDE_PAIR = 4
SLIP_RARITY = 12  # a misspelling is at least this much rarer than its word

_PLAIN_WORD = re.compile(r"(?!.*(.)\1\1)[a-z]{1,24}")
_VOWELS = "aeiou"
_SWAPPED_SPELLINGS = (
    ("f", "ph"), ("ck", "k"), ("ck", "kk"), ("ck", "cc"), ("ck", "q"), ("c", "k"), ("s", "z"),
    ("ss", "zz"), ("i", "y"), ("i", "l"), ("l", "i"), ("ll", "ii"), ("u", "v"), ("u", "oo"),
    ("g", "q"), ("gg", "qq"), ("y", "ie"), ("y", "i"), ("er", "ur"), ("m", "rn"), ("w", "vv"),
    *((vowel, "x") for vowel in _VOWELS),
)  # fmt: skip


class _Tally:
    """How many messages hold each word, and how often each pair of words occurs."""

    def __init__(self, rows: Iterable[tuple[str, bool]]) -> None:
        self.words: Counter[str] = Counter()
        self.abusive: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        read = cache(_plain_words)
        for text, abusive in rows:
            words = [word for chunk in split_chunks(text[:MAX_LENGTH]) for word in read(chunk)]
            distinct = set(words) - {""}
            self.words.update(distinct)
            self.abusive.update(distinct if abusive else ())
            self.pairs.update(set(pairwise(words)))

    def is_mostly_abusive(self, word: str) -> bool:
        return self.abusive[word] >= MIN_RUDE_SHARE * self.words[word]


def _plain_words(chunk: str) -> list[str]:
    """A chunk's words, with "" for each that is not plain and for the end of a sentence."""
    words, ends_sentence = read_chunk(chunk, Lexicon())
    return [word if _PLAIN_WORD.fullmatch(word) else "" for word in words] + [""] * ends_sentence


def build_lexicon(rows: Iterable[tuple[str, bool]]) -> Lexicon:
    """Learn a lexicon from (raw text, is it abusive) rows."""
    tally = _Tally(rows)
    ranked = sorted(tally.words, key=lambda word: (-tally.words[word], word))
    rude = [word for word in ranked if _is_rude(word, tally)]
    slips = _find_slips(rude, tally)
    rude = [word for word in rude if word not in slips]
    slips = {slip: word for slip, word in slips.items() if word not in slips}
    pairs = _find_pairs(set(rude), tally)
    seen = [word for word in ranked if word not in slips]
    counts = {
        word: tally.words[word]
        for word in seen
        if tally.words[word] >= MIN_KNOWN and word not in pairs
    }
    lexicon = Lexicon(counts, rude, slips, pairs)
    spared = [word for word in seen if _needs_sparing(word, tally, lexicon)]
    return Lexicon(counts | {word: tally.words[word] for word in spared}, rude, slips, pairs)


def _is_rude(word: str, tally: _Tally) -> bool:
    return len(word) > 2 and tally.abusive[word] >= MIN_RUDE and tally.is_mostly_abusive(word)


def _needs_sparing(word: str, tally: _Tally, lexicon: Lexicon) -> bool:
    """Is this a rare, innocent word that the repairs would make rude?"""
    if word in lexicon.counts or tally.is_mostly_abusive(word):
        return False
    return any(reading in lexicon.rude for reading in read_chunk(word, lexicon)[0])


def _find_slips(rude: list[str], tally: _Tally) -> dict[str, str]:
    """Misspellings of rude words that are neither innocent words nor likelier slips of one."""
    slips: dict[str, str] = {}
    for word in rude:
        for slip in misspellings(word):
            is_rare = tally.words[slip] * SLIP_RARITY <= tally.words[word]
            if len(slip) > 2 and is_rare and tally.is_mostly_abusive(slip):
                slips.setdefault(slip, word)
    for word, count in tally.words.items():
        if count >= MIN_KNOWN and not tally.is_mostly_abusive(word):
            for slip in misspellings(word):
                if slip in slips and count > tally.words[slips[slip]] and not tally.words[slip]:
                    del slips[slip]
    return slips


def misspellings(word: str) -> Iterator[str]:
    """Likely slips and dodges. Shorter words get fewer, as theirs are often other words."""
    if len(word) < 4:
        return
    for at in range(1, len(word)):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        if after:
            yield before + after[0] + letter + after[1:]
        if (after and (len(word) > 5 or letter in _VOWELS)) or letter == before[-1]:
            yield before + after
        if after and len(word) > 5 and letter in _VOWELS:
            yield from (before + vowel + after for vowel in _VOWELS)
    if len(word) > 5:
        yield word[1] + word[0] + word[2:]
        yield word[0] + re.sub(f"[{_VOWELS}]", "", word[1:])
    for usual, odd in _SWAPPED_SPELLINGS:
        yield word.replace(usual, odd)
        yield from (word[: m.start()] + odd + word[m.end() :] for m in re.finditer(usual, word))


def _find_pairs(rude: set[str], tally: _Tally) -> dict[str, int]:
    """Frequent neighbours whose joined form is not a word of its own."""
    pairs: dict[str, int] = {}
    frequent = [(-count, pair) for pair, count in tally.pairs.items() if count >= MIN_RUDE_PAIR]
    for negated, (left, right) in sorted(frequent):
        enough = -negated >= MIN_PAIR or left in rude or right in rude
        joined = left + right
        is_word = joined in rude or tally.words[joined] >= MIN_KNOWN
        if left and right and enough and not is_word and len(joined) > 3:
            pairs.setdefault(joined, len(left))
    return pairs
