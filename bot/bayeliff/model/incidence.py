"""Which features each of many texts holds: a sparse matrix of ones.

It is kept in blocks, so that no single numpy call holds the GIL or a large temporary for long.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeliff.text.features import Ids

Vector: TypeAlias = NDArray[np.float64]

BLOCK_BYTES = 2_000_000
ID_BYTES = 8


def pack(ids: ArrayLike) -> bytes:
    """One row. As bytes it is small, and the garbage collector never has to visit it."""
    return np.asarray(ids, np.int64).tobytes()


def _unpacked(rows: Sequence[bytes]) -> Iterator[tuple[slice, Ids, Ids]]:
    """Each block's rows, their lengths, and their ids end to end."""
    sizes = np.fromiter((len(row) for row in rows), np.int64)
    starts = np.flatnonzero(np.diff(sizes.cumsum() // BLOCK_BYTES, prepend=-1))
    for start, end in pairwise([*starts.tolist(), len(rows)]):
        ids = np.frombuffer(b"".join(rows[start:end]), np.int64)
        yield slice(start, end), sizes[start:end] // ID_BYTES, ids


def tally(rows: Sequence[bytes]) -> tuple[Ids, Ids]:
    """The distinct ids, sorted, and how often each occurs."""
    ids = np.concatenate([ids for *_, ids in _unpacked(rows)])
    ids.sort()
    firsts = np.ones(len(ids), bool)
    firsts[1:] = ids[1:] != ids[:-1]
    return ids[firsts], np.diff(np.flatnonzero(firsts), append=len(ids))


class _Block(NamedTuple):
    rows: slice
    row: NDArray[np.int32]  # counted from the block's first
    column: NDArray[np.int32]


class Incidence:
    """One row for each packed list of ids; one column for each of `ids`, and none for others."""

    def __init__(self, rows: Sequence[bytes], ids: Ids) -> None:
        self._height, self._width = len(rows), len(ids)
        self._blocks = [_block(*block, ids) for block in _unpacked(rows)]

    def row_sums(self, by_column: Vector) -> Vector:
        sums = np.zeros(self._height)
        for rows, row, column in self._blocks:
            np.add.at(sums[rows], row, by_column.take(column))
        return sums

    def column_sums(self, by_row: Vector) -> Vector:
        sums = np.zeros(self._width)
        for rows, row, column in self._blocks:
            np.add.at(sums, column, by_row[rows].take(row))
        return sums


def _block(rows: slice, sizes: Ids, held: Ids, ids: Ids) -> _Block:
    # Looking ids up in sorted order is several times faster.
    distinct, places = np.unique(held, return_inverse=True)
    columns = ids.searchsorted(distinct)
    known = (columns < ids.searchsorted(distinct, "right"))[places]
    row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return _Block(rows, row[known], columns.astype(np.int32)[places[known]])
