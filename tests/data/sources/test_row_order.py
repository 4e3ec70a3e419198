"""A Dask X and a separate y are paired only if their rows are sure to be in one order."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from sklearn_ftest import FTestLinearRegression

ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["x", "y"])
LAZY = dd.from_pandas(ROWS.assign(key=np.arange(120) // 6), 4)


@pytest.mark.parametrize(
    ("X", "y"), [(ROWS[["x"]], LAZY.y), (LAZY[["x"]], dd.from_pandas(ROWS.y, 3))]
)
def test_rows_in_order_are_paired_however_they_are_cut(X, y):
    slope, _ = np.polyfit(ROWS.x, ROWS.y, 1)
    assert FTestLinearRegression().fit(X, y).coef_ == pytest.approx([slope])


def test_a_shuffled_target_is_refused():
    with pytest.raises(ValueError, match="different orders"):
        FTestLinearRegression().fit(LAZY[["x"]], LAZY.shuffle("key").y)


def test_a_reversed_target_is_refused():
    with pytest.raises(ValueError, match="in another order"):
        FTestLinearRegression().fit(LAZY[["x"]], dd.from_pandas(ROWS.y[::-1], 4, sort=False))


def test_the_labels_that_a_merge_makes_prove_nothing():
    merged = LAZY.merge(dd.from_pandas(pd.DataFrame({"key": range(20)}), 2), on="key")
    with pytest.raises(ValueError, match="different orders"):
        FTestLinearRegression().fit(merged[["x"]].persist(), merged.y.persist())
