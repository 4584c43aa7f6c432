"""A server's own counts, whose log ratios add to the starter's."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeliff.errors import BayeliffError
from bayeliff.text.features import Ids, is_word

# A weight this small changes no verdict, and would only take up memory.
LEAST_WEIGHT = 0.005

_ROW = np.dtype([("id", "<i8"), ("abusive", "<f4"), ("fine", "<f4")])


def log_ratios(abusive: NDArray[np.floating], fine: NDArray[np.floating]) -> NDArray[np.float64]:
    """Smoothed by one, so a feature without counts weighs nothing."""
    ratios: NDArray[np.float64] = np.log((abusive + 1) / (fine + 1), dtype=np.float64)
    return ratios


class Layer:
    """Two counts for each of the sorted `ids`. ."""

    __slots__ = ("abusive", "fine", "ids", "weights")

    def __init__(self, ids: ArrayLike = (), abusive: ArrayLike = (), fine: ArrayLike = ()) -> None:
        self.ids = np.array(ids, np.int64)
        self.abusive = np.array(abusive, np.float32)
        self.fine = np.array(fine, np.float32)
        self.weights = log_ratios(self.abusive, self.fine).astype(np.float32)

    @classmethod
    def pruned(cls, ids: Ids, abusive: NDArray[np.float64], fine: NDArray[np.float64]) -> Self:
        """Every word, and the other features that weigh something, from ids in any order."""
        kept = np.flatnonzero(is_word(ids) | (np.abs(log_ratios(abusive, fine)) >= LEAST_WEIGHT))
        kept = kept[ids[kept].argsort(kind="stable")]
        return cls(ids[kept], abusive[kept], fine[kept])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) % _ROW.itemsize:
            raise BayeliffError("This server's stored counts are damaged. Retrain to rebuild them.")
        rows = np.frombuffer(data, _ROW)
        return cls(rows["id"], rows["abusive"], rows["fine"])

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self.ids), _ROW)
        rows["id"], rows["abusive"], rows["fine"] = self.ids, self.abusive, self.fine
        return rows.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())
