"""A server's own counts, whose log ratios add to the starter's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Layer:
    ids: NDArray[np.int64]  # sorted and unique
    weights: NDArray[np.float32]
