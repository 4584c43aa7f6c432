"""Words -> features, and the stable ids under which a server's layer keeps them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias
from zlib import crc32

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Ids: TypeAlias = "NDArray[np.int64]"
Mask: TypeAlias = "NDArray[np.bool_]"

# Stands before a passage's first word and after its last. No word holds a space or is empty.
EDGE = ""
GRAM_SIZES = (3, 4, 5)
MAX_SPELLED = 64  # letters of a word that give n-grams

# The starter reads every word of these classes as the class's name, so it cannot favour one
# identity over another.
ANONYMOUS_CLASSES = frozenset({"group", "identity"})

# An id is a kind followed by two 30-bit hashes, so the pairs that a word starts sort together.
HASH_BITS = 30
HASH_MASK = (1 << HASH_BITS) - 1
_KIND_SHIFT = 2 * HASH_BITS
_WORD, _PAIR, _GRAM = (kind << _KIND_SHIFT for kind in range(3))


def grams(word: str) -> list[str]:
    """The distinct runs of 3 to 5 characters in a word, its two ends included."""
    if len(word) < 2:
        return []
    marked = f"<{word[:MAX_SPELLED]}>"
    return list(dict.fromkeys(_gram_cutter(len(marked))(marked)))


@cache
def _gram_cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    return itemgetter(*(slice(at, at + n) for n in GRAM_SIZES for at in range(length - n + 1)))


def pairs(words: Sequence[str]) -> list[tuple[str, str]]:
    """The distinct pairs of neighbours, the passage's two ends included."""
    return list(dict.fromkeys(pairwise([EDGE, *words, EDGE])))


def starter_spelling(word: str, word_class: str) -> tuple[str, list[str]]:
    """The name under which the starter counts a word, and the n-grams that it counts with it."""
    return (f"<{word_class}>", []) if word_class in ANONYMOUS_CLASSES else (word, grams(word))


def class_features(classes: Sequence[str]) -> list[tuple[str, ...]]:
    """Each class, each two that meet, and each run of three, given the classed words in order.

    Skipping the other words makes "you are not such an idiot" the run (you, not, insult).
    """
    present = sorted(set(classes))
    runs = zip([EDGE, EDGE, *classes], [EDGE, *classes], classes, strict=False)
    return [*zip(present), *combinations(present, 2), *dict.fromkeys(runs)]


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def pair_hash(word: str) -> int:
    return _hash(word) & HASH_MASK


def word_id(word: str) -> int:
    return _WORD | _hash(word)


def gram_id(gram: str) -> int:
    return _GRAM | _hash(gram)


def pair_id(first: str, second: str) -> int:
    return first_pair_id(pair_hash(first)) | pair_hash(second)


def first_pair_id(first_hash: int) -> int:
    """The lowest id of a pair that starts with this word."""
    return _PAIR | first_hash << HASH_BITS


def word_feature_ids(word: str) -> list[int]:
    return [word_id(word), *map(gram_id, grams(word))]


def passage_ids(words: Sequence[str]) -> list[int]:
    """Every feature of a passage that a layer can weigh. Two words may share an n-gram."""
    own = [feature for word in dict.fromkeys(words) for feature in word_feature_ids(word)]
    return own + [pair_id(*pair) for pair in pairs(words)] if words else []


def is_word(ids: Ids) -> Mask:
    return _is_kind(ids, _WORD)


def is_pair(ids: Ids) -> Mask:
    return _is_kind(ids, _PAIR)


def is_gram(ids: Ids) -> Mask:
    return _is_kind(ids, _GRAM)


def _is_kind(ids: Ids, kind: int) -> Mask:
    mask: Mask = ids >> _KIND_SHIFT == kind >> _KIND_SHIFT
    return mask
