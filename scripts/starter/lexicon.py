"""Make a lexicon from labelled text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import pairwise

import msgspec
from msgspec.structs import replace
from wordfreq import get_frequency_dict

from bayeliff.text import Lexicon, read_chunk, split_chunks
from bayeliff.text.markup import MAX_LENGTH

MIN_KNOWN = 6  # messages
# A word's rudeness is its share of abusive messages, as if it also had this many fine ones.
FINE_PRIOR = 25
MIN_RUDENESS = 0.5
MIN_HOSTILITY = 0.3  # words such as `kill`, which get only the safer repairs
MIN_FOR_WILD_TYPOS = 100  # abusive messages
MIN_PAIR = 40
MIN_HOSTILE_PAIR = 5
TYPO_RARITY = 12  # a misspelling is at least this much rarer than its word

_PLAIN_WORD = re.compile(r"(?!.*(.)\1\1)[a-z]{1,24}")
_VOWEL = re.compile("[aeiou]")
_LOOK_ALIKE_SPELLINGS = (
    ("i", "l"), ("ll", "ii"), ("u", "v"), ("g", "q"), ("w", "vv"),
    *((vowel, "x") for vowel in "aeiou"),
)  # fmt: skip
_SOUND_ALIKE_SPELLINGS = (
    ("f", "ph"), ("ck", "k"), ("ck", "kk"), ("ck", "cc"), ("ck", "q"), ("c", "k"), ("s", "z"),
    ("i", "y"), ("l", "i"), ("u", "oo"), ("y", "ie"), ("y", "i"),
)  # fmt: skip


class _Tally:
    """How many messages hold each word, and how often each pair of words occurs."""

    def __init__(self, rows: Iterable[tuple[str, bool]], reader: Lexicon) -> None:
        self.words: Counter[str] = Counter()
        self.abusive: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        read = cache(partial(_plain_words, reader))
        for text, abusive in rows:
            words = [word for chunk in split_chunks(text[:MAX_LENGTH]) for word in read(chunk)]
            distinct = set(words) - {""}
            self.words.update(distinct)
            self.abusive.update(distinct if abusive else ())
            self.pairs.update(set(pairwise(words)))

    def rudeness(self, word: str) -> float:
        return self.abusive[word] / (self.words[word] + FINE_PRIOR)

    def is_innocent(self, word: str) -> bool:
        return self.abusive[word] * 2 < self.words[word]


def _plain_words(reader: Lexicon, chunk: str) -> list[str]:
    """A chunk's words, with "" for each that is not plain and for the end of a sentence."""
    words, ends_sentence = read_chunk(chunk, reader)
    return [word if _PLAIN_WORD.fullmatch(word) else "" for word in words] + [""] * ends_sentence


def build_lexicon(rows: Iterable[tuple[str, bool]], marked: Iterable[str] = ()) -> Lexicon:
    """Learn a lexicon from (raw text, is it abusive) rows."""
    reader = Lexicon(marked=frozenset(marked))
    tally = _Tally(rows, reader)
    ranked = sorted(tally.words, key=lambda word: (-tally.words[word], word))
    typos = _find_typos(ranked, tally)
    seen = [word for word in ranked if word not in typos]
    rude = [word for word in seen if len(word) > 2 and tally.rudeness(word) >= MIN_RUDENESS]
    # A mask that fits several rude words is read as the one that fine messages use most.
    rude.sort(key=lambda word: tally.abusive[word] - tally.words[word])
    counts = {word: tally.words[word] for word in seen if tally.words[word] >= MIN_KNOWN}
    lexicon = Lexicon(counts, dict.fromkeys(rude), typos, _find_pairs(tally), reader.marked)
    spared = {word: tally.words[word] for word in seen if _needs_sparing(word, tally, lexicon)}
    return replace(lexicon, counts=counts | spared)


def packed(lexicon: Lexicon) -> bytes:
    """As the starter holds it. A set is sorted, so that the same inputs give the same file."""
    return msgspec.msgpack.encode(replace(lexicon, marked=sorted(lexicon.marked)))


def _needs_sparing(word: str, tally: _Tally, lexicon: Lexicon) -> bool:
    """Is this a rare, innocent word that the repairs would make rude?"""
    if word in lexicon.counts or not tally.is_innocent(word):
        return False
    return any(reading in lexicon.rude for reading in read_chunk(word, lexicon)[0])


def _find_typos(ranked: list[str], tally: _Tally) -> dict[str, str]:
    """Misspellings of hostile words that are neither words nor likelier typos of innocent ones."""
    typos: dict[str, str] = {}
    for word in ranked:
        if tally.rudeness(word) >= MIN_HOSTILITY and word not in typos:
            for typo in _typos_of(word, tally):
                typos.setdefault(typo, word)
    for word in ranked:
        if tally.words[word] >= MIN_KNOWN and tally.rudeness(word) < MIN_HOSTILITY:
            for typo in typos.keys() & {*_mild_typos(word), *_drops(word), *_swaps(word)}:
                is_proven = len(typo) > 3 and tally.abusive[typo] >= MIN_KNOWN
                if tally.words[word] > tally.words[typos[typo]] and not is_proven:
                    del typos[typo]
    return typos


def _typos_of(word: str, tally: _Tally) -> Iterator[str]:
    choices = list(_mild_typos(word))
    if tally.rudeness(word) >= MIN_RUDENESS and tally.abusive[word] >= MIN_FOR_WILD_TYPOS:
        choices += _wild_typos(word)
    # Doubled letters need no entry, unless people type them so often that they pass for words.
    doubled = (word[: at + 1] + word[at:] for at in range(len(word)))
    choices += [typo for typo in doubled if tally.words[typo] >= MIN_KNOWN and len(word) > 3]
    # The corpora lean to abuse, so they alone would take "rapping" or a surname for a typo.
    in_print = get_frequency_dict("en")
    for typo in choices:
        is_rare = all(
            uses.get(typo, 0) * TYPO_RARITY <= uses.get(word, 0) for uses in (tally.words, in_print)
        )
        if len(typo) > 2 and len(set(typo)) > 1 and is_rare and not tally.is_innocent(typo):
            yield typo


def _mild_typos(word: str) -> Iterator[str]:
    """Typos that seldom make another word. The shorter the word, the fewer there are."""
    if len(word) > 4:
        yield from _swaps(word)
    if len(word) > 6:
        yield from _drops(word)
    if len(word) > 3:
        yield from _respellings(word, _LOOK_ALIKE_SPELLINGS)
    if len(word) > 4:
        yield re.sub(r"(.)\1", r"\1", word)


def _wild_typos(word: str) -> Iterator[str]:
    """Dodges that are worth the risk only for the commonest rude words."""
    if len(word) < 4:
        return
    yield from _swaps(word)
    yield from _respellings(word, _SOUND_ALIKE_SPELLINGS)
    # Text messages drop vowels too, so few consonants say little: "mrn" is morning.
    if len(bare := word[0] + _VOWEL.sub("", word[1:])) > 3 or len(word) == 4:
        yield bare
    if len(word) > 4:
        yield from _drops(word)
        yield word[1] + word[0] + word[2:]
    # The first vowel tells words apart (batch, botch); later ones are often misspelt.
    for vowel in list(_VOWEL.finditer(word[:-1]))[1:]:
        yield from (word[: vowel.start()] + other + word[vowel.end() :] for other in "aeiou")


def _swaps(word: str) -> Iterator[str]:
    return (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(1, len(word) - 1))


def _drops(word: str) -> Iterator[str]:
    return (word[:i] + word[i + 1 :] for i in range(1, len(word) - 1))


def _respellings(word: str, spellings: Iterable[tuple[str, str]]) -> Iterator[str]:
    for usual, odd in spellings:
        if usual in word:
            yield word.replace(usual, odd)
            yield from (word[: m.start()] + odd + word[m.end() :] for m in re.finditer(usual, word))


def _find_pairs(tally: _Tally) -> dict[str, int]:
    """Frequent neighbours, run together, with the place to cut them."""
    pairs: dict[str, int] = {}
    frequent = [(-count, pair) for pair, count in tally.pairs.items() if count >= MIN_HOSTILE_PAIR]
    for negated, (left, right) in sorted(frequent):
        enough = -negated >= MIN_PAIR or max(map(tally.rudeness, (left, right))) >= MIN_HOSTILITY
        joined = left + right
        if left and right and enough and len(joined) > 3:
            pairs.setdefault(joined, len(left))
    return pairs
