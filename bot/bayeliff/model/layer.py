"""A server's own counts, whose log ratios add to the starter's."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bayeliff.errors import BayeliffError

_ROW = np.dtype([("id", "<i8"), ("abusive", "<f4"), ("fine", "<f4")])


@dataclass(frozen=True, eq=False)
class Layer:
    """Two counts a feature, in units of that feature's smoothing. `Layer()` teaches nothing."""

    ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # sorted
    abusive: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    fine: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    weights: NDArray[np.float32] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", np.log1p(self.abusive) - np.log1p(self.fine))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self.ids), _ROW)
        rows["id"], rows["abusive"], rows["fine"] = self.ids, self.abusive, self.fine
        return rows.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Layer":
        if len(data) % _ROW.itemsize:
            raise BayeliffError("This server's stored counts are damaged. Run retrain.")
        rows = np.frombuffer(data, _ROW)
        return cls(rows["id"].copy(), rows["abusive"].copy(), rows["fine"].copy())
