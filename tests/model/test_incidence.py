from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bayeliff.model import incidence
from bayeliff.model.incidence import Incidence, pack, tally

ROWS = st.lists(st.lists(st.integers(0, 9), max_size=6), min_size=1, max_size=8)


@given(ROWS)
def test_a_tally_counts_each_id(rows):
    ids, uses = tally([pack(row) for row in rows])
    expected = Counter(id_ for row in rows for id_ in row)
    assert list(zip(ids, uses, strict=True)) == sorted(expected.items())


@given(ROWS, st.sets(st.integers(0, 9)), st.sampled_from([8, 40, 10_000]))
def test_sums_are_those_of_the_dense_matrix(rows, kept, block_bytes):
    ids = np.array(sorted(kept), np.int64)
    dense = np.array([[row.count(id_) for id_ in ids] for row in rows])
    with patch.object(incidence, "BLOCK_BYTES", block_bytes):
        sparse = Incidence([pack(row) for row in rows], ids)
    by_column, by_row = 7.0 ** np.arange(len(ids)), 7.0 ** np.arange(len(rows))
    assert np.array_equal(sparse.row_sums(by_column), dense @ by_column)
    assert np.array_equal(sparse.column_sums(by_row), by_row @ dense)
