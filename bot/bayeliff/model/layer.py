"""A server's own counts, whose log ratios add to the starter's."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeliff.errors import BayeliffError

# A weight this small changes no verdict, and would only take up memory.
LEAST_WEIGHT = 0.005
# Counts are 32-bit floats, which end near e^88.
MOST_WEIGHT = 80.0

_ROW = np.dtype([("id", "<i8"), ("abusive", "<f4"), ("fine", "<f4")])


class Layer:
    """Two counts for each of the sorted `ids`. `Layer()` changes no score."""

    __slots__ = ("abusive", "fine", "ids", "weights")

    def __init__(self, ids: ArrayLike = (), abusive: ArrayLike = (), fine: ArrayLike = ()) -> None:
        self.ids = np.array(ids, np.int64)
        self.abusive = np.array(abusive, np.float32)
        self.fine = np.array(fine, np.float32)
        # log((abusive + 1) / (fine + 1)): smoothed, so a feature without counts weighs nothing.
        self.weights = np.log1p(self.abusive) - np.log1p(self.fine)

    @classmethod
    def with_ratios(cls, ids: NDArray[np.int64], log_ratios: NDArray[np.float64]) -> Self:
        """The smallest counts that have these log ratios: what both classes share cancels."""
        kept = np.abs(log_ratios) >= LEAST_WEIGHT
        sides = (side.clip(0, MOST_WEIGHT) for side in (log_ratios[kept], -log_ratios[kept]))
        return cls(ids[kept], *map(np.expm1, sides))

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
