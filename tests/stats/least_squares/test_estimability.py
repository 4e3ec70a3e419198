"""What aliased and overlapping columns leave to be estimated and tested."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from tests.helpers.datasets import stored

pytestmark = pytest.mark.filterwarnings("ignore:Aliased columns", "ignore:.*not estimable")


def has_bounds(model, X):
    return model.predict_interval(X)["lower"].notna().tolist()


def test_sum_column():
    model = FTestLinearRegression().fit(*stored("sum_column"))
    table = model.predict_interval(pd.DataFrame({"a": 1, "b": 2, "total": [3, 50]}), kind="mean")
    assert_allclose(table.iloc[0], [-1.316738964, -2.06571961, -0.567758318], rtol=1e-8)
    assert table.iloc[1].isna().tolist() == [False, True, True]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n", [6, 5000])
@pytest.mark.parametrize(
    ("dtype", "unit", "offset"),
    [("f8", 1, 0), ("f8", 1e-90, 0), ("f8", 1e90, 5), ("f8", 1, 1e9), ("f4", 1, 0), ("f4", 7, 300)],
)
def test_only_a_broken_relation_loses_its_bounds(dtype, unit, offset, n, intercept):
    rng = np.random.default_rng(n)

    def draw(size, reach=1):
        a, b = (unit * (offset + reach * rng.normal(size=(2, size)))).astype(dtype)
        return np.column_stack([a, b, a + b])

    X, weights = draw(n), rng.uniform(0.1, 9, n)
    model = FTestLinearRegression(fit_intercept=intercept).fit(X, rng.normal(size=n), weights)
    assert all(has_bounds(model, np.vstack([X, draw(200), draw(200, 1e4), 0 * X[:1]])))
    broken = draw(50)
    broken[:, 2] += 0.05 * unit
    assert not any(has_bounds(model, broken))


def test_constant_columns_and_nested_factors():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"region": list("NNSS") * 9, "town": list("abcd") * 9, "zero": 0.0, "k": 0.1})
    model = FTestLinearRegression().fit(X, rng.normal(size=36))
    new = pd.concat([X.iloc[[0]]] * 4, ignore_index=True)
    new.loc[1, "region"], new.loc[2, "zero"], new.loc[3, "k"] = "S", 1e-3, 0.2
    assert has_bounds(model, new) == [True, False, False, False]
    assert all(has_bounds(model, X.astype({"k": "float32"})))


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_tests_without_an_intercept_compare_refitted_models(is_nested, offset):
    rng = np.random.default_rng(1)
    f, g = rng.integers(0, 3, 80), rng.integers(0, 4, 80)
    X = pd.DataFrame({"x": offset + rng.normal(size=80), "f": f, "g": g + 4 * f * is_nested})
    y = (X["x"] + f + g + rng.normal(size=80)).to_numpy()
    X = X.astype({"f": "category", "g": "category"})

    def refit(table):
        design = pd.get_dummies(table, dtype=float).to_numpy(copy=True)
        if "x" in table and table.shape[1] > 1:
            design[:, 0] -= offset
        coef, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-10)
        return np.array([np.square(y - design @ coef).sum(), -rank])

    model = FTestLinearRegression(fit_intercept=False).fit(X, y)
    table = model.term_table()
    for name in X:
        expected = refit(X.drop(columns=name)) - refit(X)
        assert_allclose(table.loc[name, ["ss", "df"]], expected, rtol=1e-6, atol=1e-6)
    for names in (["f"], ["x", "f"], ["f", "g"]):
        test, expected = model.f_test(names), refit(X.drop(columns=names)) - refit(X)
        assert_allclose([test.ss, test.df_num], expected, rtol=1e-6, atol=1e-6)
    selector = FTestForwardSelector(fit_intercept=False, include=["x", "g"], max_features=2)
    entry = selector.fit(X, y).excluded_table().loc["f"]
    assert_allclose(entry[["df", "f"]], table.loc["f", ["df", "f"]], rtol=1e-6)


@pytest.mark.parametrize("offset", [0, 1e8, 1e10])
@pytest.mark.parametrize(
    "order", ["h far z twice g", "far fine twice h g z", "z one far g coarse", "h far coarse g z"]
)
@pytest.mark.filterwarnings("ignore:Aliased")
def test_aliased_columns_beside_a_far_one_cost_other_terms_no_df(order, offset):
    rng = np.random.default_rng(2)
    g, h, (x, z, y) = (
        rng.integers(11, size=200),
        rng.integers(4, size=200),
        rng.normal(size=(3, 200)),
    )
    levels = {"g": g, "h": h, "coarse": g % 3, "fine": 2 * g + (y + x > 0)}
    numbers = {"far": offset + x, "z": z, "twice": 2 * z, "one": 1.0}
    X = pd.DataFrame(levels, dtype="category").assign(**numbers)[order.split()]

    def rank(table):
        """A category always stays, so the offset changes no rank."""
        near = table.assign(far=x) if "far" in table else table
        return np.linalg.matrix_rank(pd.get_dummies(near, dtype=float))

    table = FTestLinearRegression(fit_intercept=False).fit(X, y).term_table()
    assert table["df"].to_dict() == {name: rank(X) - rank(X.drop(columns=name)) for name in X}


def test_a_column_named_intercept_keeps_its_own_row():
    X, y = stored("sum_column")
    X = X[["a", "b"]].rename(columns={"a": "intercept"})
    model = FTestLinearRegression().fit(X, y)
    table = model.coef_table()
    assert table.index.is_unique
    assert table.loc["intercept", "coef"] == model.coef_[0]


def test_a_gvif_past_float64_does_not_bar_a_term():
    # Each of 260 levels agrees with the other factor's in 59 rows of 60.
    rng = np.random.default_rng(0)
    f = np.repeat(np.arange(260), 60)
    g = np.where(np.arange(len(f)) % 60, f, rng.permutation(260)[f])
    y = rng.normal(size=260)[f] + rng.normal(size=260)[g] + rng.normal(0, 0.1, len(f))
    X = pd.DataFrame({"f": f, "g": g}).map("code {}".format).astype("category")
    # The mean log of 1 / (1 - r^2), from the cross-table's canonical correlations.
    r = np.linalg.svdvals(pd.crosstab(f, g).to_numpy() / 60)
    logs = -np.log1p(-(r[r < 1 - 1e-9] ** 2))
    assert logs.sum() > np.log(np.finfo(float).max)
    limit = np.exp(logs.mean())
    assert FTestForwardSelector(max_vif=1.001 * limit).fit(X, y).support_.sum() == 2
    assert FTestForwardSelector(max_vif=0.999 * limit).fit(X, y).support_.sum() == 1
    assert FTestLinearRegression().fit(X, y).term_table()["gvif"].tolist() == approx([np.inf] * 2)
