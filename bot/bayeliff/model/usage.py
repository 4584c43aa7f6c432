"""How familiar each feature is to the starter. Only learning needs this, so it loads late."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeliff.model.starter import ONE, opened, read_counts
from bayeliff.text.features import Ids, gram_id, pair_id, word_id

_ID_OF: dict[str, Callable[[str], int]] = {
    "word": word_id,
    "gram": gram_id,
    "pair": lambda name: pair_id(*name.split(" ")),
}
_ROW = np.dtype([("id", np.int64), ("value", np.float64)])


class Usage(NamedTuple):
    counts: NDArray[np.float64]  # abusive and fine together
    shares: NDArray[np.float64]  # of the everyday messages in training


class _Column:
    def __init__(self, rows: NDArray[np.void]) -> None:
        order = rows["id"].argsort(kind="stable")
        self._ids, self._values = rows["id"][order], rows["value"][order]

    def at(self, ids: Ids) -> NDArray[np.float64]:
        places = self._ids.searchsorted(ids).clip(max=len(self._ids) - 1)
        values: NDArray[np.float64] = np.where(self._ids[places] == ids, self._values[places], 0.0)
        return values


@cache
def _columns(path: Path) -> tuple[_Column, _Column]:
    with opened(path) as database:
        counts = (
            (id_of(name), (abusive + fine) / ONE)
            for kind, id_of in _ID_OF.items()
            for name, abusive, fine in read_counts(database, kind)
        )
        shares = database.execute("SELECT id, 1.0 * messages / everyday FROM everyday, about")
        return _Column(np.fromiter(counts, _ROW)), _Column(np.fromiter(shares, _ROW))


def usage(path: Path, ids: Ids) -> Usage:
    counts, shares = _columns(path)
    return Usage(counts.at(ids), shares.at(ids))
