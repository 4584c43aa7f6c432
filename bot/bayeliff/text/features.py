"""Words -> features, and the stable ids under which a server's layer keeps them."""

from collections.abc import Sequence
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

# An id is a kind followed by two 30-bit hashes, so the pairs that a word starts sort together.
HASH_BITS = 30
HASH_MASK = (1 << HASH_BITS) - 1
_KIND_SHIFT = 2 * HASH_BITS
_WORD, _PAIR, _GRAM = range(3)


def grams(word: str) -> list[str]:
    """The distinct runs of 3 to 5 characters in a word, its two ends included."""
    if len(word) < 2:
        return []
    marked = f"<{word}>"
    runs = [marked[at : at + size] for size in GRAM_SIZES for at in range(len(marked) - size + 1)]
    return list(dict.fromkeys(runs))


def pairs(words: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip([EDGE, *words], [*words, EDGE], strict=True))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass"))


def word_id(word: str) -> int:
    return _WORD << _KIND_SHIFT | _hash(word)


def gram_id(gram: str) -> int:
    return _GRAM << _KIND_SHIFT | _hash(gram)


def pair_id(first: str, second: str) -> int:
    hashes = (_hash(first) & HASH_MASK) << HASH_BITS | _hash(second) & HASH_MASK
    return _PAIR << _KIND_SHIFT | hashes


def word_feature_ids(word: str) -> list[int]:
    return [word_id(word), *map(gram_id, grams(word))]


def is_word(ids: Ids) -> Mask:
    return _is_kind(ids, _WORD)


def is_pair(ids: Ids) -> Mask:
    return _is_kind(ids, _PAIR)


def is_gram(ids: Ids) -> Mask:
    return _is_kind(ids, _GRAM)


def _is_kind(ids: Ids, kind: int) -> Mask:
    mask: Mask = ids >> _KIND_SHIFT == kind
    return mask
