"""``output="matrix"``: the coded columns as an array, from every kind of table."""

import dask.array as da
import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.pipeline import make_pipeline

from sklearn_ftest import (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLogisticSelector,
    from_json,
)

rng = np.random.default_rng(0)
X = pd.DataFrame({"rooms": rng.integers(1, 9, 200), "town": rng.choice(["Basel", "Bern"], 200)})
y = X.rooms + 4 * (X.town == "Bern") + 2 * rng.normal(size=200)
CODED = np.column_stack([X.rooms, X.town == "Bern"]).astype(float)


def check(found, expected=CODED):
    assert type(found) is np.ndarray
    assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize(
    "kind",
    [FTestForwardSelector, FTestForwardSelectorCV, BestSubsetSelector, FTestLogisticSelector],
)
def test_every_selector_gives_an_array_whatever_set_output_says(kind):
    selector = kind(output="matrix")
    with config_context(transform_output="polars"):
        check(selector.fit_transform(X, y > 6 if kind is FTestLogisticSelector else y))
    check(selector.set_output(transform="pandas").transform(X))
    check(from_json(selector.to_json(inference=False)).transform(X))
    assert selector.get_feature_names_out().tolist() == ["rooms", "town[Bern]"]


@pytest.mark.parametrize("missing", ["raise", "impute"])
@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.table,
        lambda X: pl.from_pandas(X).lazy(),
        lambda X: pa.table(X).to_reader(64),
        lambda X: duckdb.from_arrow(pa.table(X)),
    ],
)
def test_every_table_gives_an_array(convert, missing):
    check(FTestForwardSelector(output="matrix", missing=missing).fit(X, y).transform(convert(X)))


def test_dask_stays_lazy_and_sparse_stays_sparse():
    selector = FTestForwardSelector(output="matrix")
    check(selector.fit(X, y).transform(dd.from_pandas(X, npartitions=3)).compute())
    check(selector.fit(CODED, y).transform(da.from_array(CODED, 64)).compute())
    check(selector.transform(sparse.csr_array(CODED)).toarray())
    check(selector.transform(CODED.astype(np.float32)))


def test_absorbed_columns_and_an_empty_choice():
    selector = FTestForwardSelector(output="matrix", absorb="town")
    check(selector.fit_transform(X, y), CODED[:, :1])
    with pytest.warns(UserWarning, match="No feature was selected"):
        check(
            FTestForwardSelector(output="matrix", f_enter=1e9).fit_transform(X, y),
            np.ones((200, 1)),
        )


def test_it_feeds_lightgbm():
    booster = pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=30, n_jobs=1, verbose=-1)
    pipeline = make_pipeline(FTestForwardSelector(output="matrix", curves=True), booster)
    assert pipeline.fit(X, y).score(X, y) > 0.5
