"""Frequency weights tell a category from an identifier as repeated rows would."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression

COUNTS = pd.DataFrame({"town": [*"abcdefghijkl", "a"], "x": np.cos(np.arange(13)), "n": 30.0})
COUNTS["y"] = np.arange(13.0) ** 2


@pytest.mark.parametrize("missing", ["raise", "impute"])
@pytest.mark.parametrize("container", [pd.DataFrame, pl.LazyFrame, lambda t: dd.from_pandas(t, 2)])
@pytest.mark.parametrize("estimator", [FTestLinearRegression, FTestForwardSelector])
def test_a_table_of_counts_has_no_identifier(estimator, container, missing):
    counts = pd.concat([COUNTS, COUNTS[:1].assign(y=5.0)], ignore_index=True)
    repeated = counts.loc[counts.index.repeat(30)].drop(columns="n")
    model = estimator(weight_type="frequency", missing=missing)
    model.fit(container(counts), "y", sample_weight="n")
    assert not model.ignored_
    assert_allclose(model.predict(COUNTS), estimator().fit(repeated, "y").predict(COUNTS))


@pytest.mark.parametrize(("weight_type", "n"), [("precision", 30), ("frequency", 1)])
def test_other_weights_leave_an_identifier(weight_type, n):
    selector = FTestForwardSelector(weight_type=weight_type, include="x")
    assert [*selector.fit(COUNTS.assign(n=n), "y", sample_weight="n").ignored_] == ["town"]
