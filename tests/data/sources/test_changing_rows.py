import itertools

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, compare_blocks
from sklearn_ftest import FTestLinearRegression as Regression
from sklearn_ftest._data.sources import batches

N = 200
rng = np.random.default_rng(0)
ROWS = pd.DataFrame(rng.normal(size=(N, 3)), columns=["a", "b", "y"])
ROWS["g"], ROWS["w"] = rng.choice(["p", "q", "r"], N), rng.uniform(1, 2, N)
TWO_PASSES = [{"cov_type": "HC1"}, {"missing": "impute"}, {"formula": "curve(a) + b + g"}]


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(batches, "_batch_rows", lambda n_columns: 64)


def in_polars(first, later):
    tables = itertools.chain([first], itertools.repeat(later))
    start = pl.from_pandas(first).lazy()
    return start.map_batches(lambda _: pl.from_pandas(next(tables)), projection_pushdown=False)


def in_dask(first, later):
    tables = itertools.chain([first], itertools.repeat(later))
    return dd.from_map(lambda _: next(tables), [0], meta=first[:0]).repartition(npartitions=3)


engines = pytest.mark.parametrize("lazy", [in_polars, in_dask])


@engines
@pytest.mark.parametrize("options", TWO_PASSES)
@pytest.mark.parametrize("column", ROWS.columns)
def test_the_same_values_in_other_rows_are_refused(lazy, options, column):
    later = ROWS.assign(**{column: np.roll(ROWS[column], 1)})
    with pytest.raises(ValueError, match="other rows in its second pass"):
        Regression(**options).fit(lazy(ROWS, later), "y", "w")


@engines
def test_the_column_that_changes_is_named(lazy):
    later = ROWS.assign(b=ROWS.b.mask(ROWS.index == 7))
    with pytest.raises(ValueError, match="differ in 'b'"):
        FTestForwardSelector(missing="impute").fit(lazy(ROWS, later), "g")


def test_a_sample_is_refused():
    query = duckdb.sql("SELECT sin(i) a, cos(i * i) y FROM range(9999) t(i) USING SAMPLE 150 ROWS")
    assert Regression().fit(query, "y").n_samples_ == 150
    for model in Regression(cov_type="HC1"), FTestForwardSelector(cov_type="HC1", include=["a"]):
        with pytest.raises(ValueError, match="other rows"):
            model.fit(query, "y")
    with pytest.raises(ValueError, match="other rows"):
        compare_blocks(query, "y", ["a", "curve(a)"])


@engines
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_another_order_and_rounding_are_the_same_rows(lazy, dtype):
    first = ROWS.astype(dict.fromkeys("aby", dtype))
    later = first.assign(a=np.nextafter(first.a, np.inf), y=np.nextafter(first.y, np.inf))[::-1]
    model = Regression(cov_type="HC1", formula="a + b").fit(lazy(first, later), "y")
    expected = smf.ols("y ~ a + b", ROWS).fit(cov_type="HC1").bse[1:]
    assert_allclose(model.stderr_, expected, rtol=1e-6)


@engines
@pytest.mark.parametrize("y", ["y", "g", ["y", "w"]])
def test_imputation_is_no_change(lazy, y):
    rows = ROWS.assign(a=ROWS.a.mask(ROWS.index < 70), h=["rare", *"uv" * 99, None])
    selector = FTestForwardSelector(missing="impute", min_frequency=5, include=["a", "h"])
    expected = selector.fit(rows, y).excluded_table()["f"]
    assert_allclose(selector.fit(lazy(rows, rows[::-1]), y).excluded_table()["f"], expected)


@pytest.mark.parametrize("column", ["a", "y", "firm"])
@pytest.mark.parametrize("offset", [0, 10**7, 17 * 10**11])
def test_changed_clusters_and_whole_numbers_far_from_zero_are_refused(column, offset):
    draws = offset + np.random.default_rng(1).integers(300, size=(4, N))
    first = ROWS.assign(a=draws[0], y=draws[1], firm=draws[2])
    table = in_polars(first, first.assign(**{column: draws[3] + 50}))
    with pytest.raises(ValueError, match="other rows"):
        Regression(cov_type="cluster").fit(table, "y", groups="firm")


def test_a_sum_of_integers_in_duckdb_may_be_labels():
    query = "SELECT avg(a) AS a, sum(i % 2) AS n FROM (SELECT i, sin(i) AS a FROM range(90) t(i))"
    with pytest.warns(UserWarning, match="holds exactly the integers"):
        FTestForwardSelector(p_enter=1).fit(duckdb.sql(f"{query} GROUP BY i * i % 31"), "n")


def test_a_second_pass_without_rows_is_refused():
    with pytest.raises(ValueError, match="their number differs"):
        Regression(cov_type="HC1").fit(in_dask(ROWS, ROWS[:0]), "y")
