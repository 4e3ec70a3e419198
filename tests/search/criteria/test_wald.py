"""Searches under a robust cov_type, against statsmodels' refits of every model."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

from oracles.brute_force import assert_same_steps, robust_test, stepwise, term_blocks
from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from sklearn_ftest._model.selection import candidates as problem_module
from tests.search.models.test_generated import candidates

pytestmark = pytest.mark.filterwarnings("ignore:No feature was selected")
N = 150
GROUPS = np.arange(N) // 6
COV_TYPES = {
    "HC1": {},
    "HC2": {},
    "HC3": {},
    "cluster": {"groups": GROUPS},
    "HAC": {"maxlags": 3, "use_correction": True},
}


def table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.lognormal(0, 0.6, (N, 5)) + rng.normal(size=(N, 1))).add_prefix("x")
    X["x5"] = X.x0 + X.x1 + rng.normal(0, 0.6, N)  # Enters first, and later leaves.
    X["g"], X["h"] = rng.choice(list("abcd"), N), rng.choice(list("uvw"), N)
    noise = rng.normal(size=N) * (0.5 + X.x2.abs() / 2) + rng.normal(0, 0.5, N // 6)[GROUPS]
    y = X.x0 + X.x1 + 0.3 * X.x3 * X.x4 + 0.8 * (X.g == "b") + noise
    return X, y.to_numpy(), rng.integers(1, 4, N).astype(float)


def selector_for(cov_type, **settings):
    return FTestForwardSelector(
        cov_type=cov_type, max_lag=3 if cov_type == "HAC" else None, **settings
    )


def groups_for(cov_type):
    return {"groups": GROUPS} if cov_type == "cluster" else {}


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.parametrize("weight_type", [None, "precision", "frequency"])
@pytest.mark.parametrize("cov_type", COV_TYPES)
def test_path_and_excluded_terms_are_those_of_refits(cov_type, weight_type, direction):
    X, y, weights = table(len(cov_type) + len(direction))
    settings = {"direction": direction, "p_enter": 0.15, "p_remove": 0.2}
    selector = selector_for(cov_type, weight_type=weight_type or "auto", **settings)
    selector.fit(X, y, sample_weight=weights if weight_type else None, **groups_for(cov_type))

    rows = np.repeat(np.arange(N), weights.astype(int) if weight_type == "frequency" else 1)
    more = {"groups": GROUPS[rows]} if cov_type == "cluster" else COV_TYPES[cov_type]
    blocks, precisions = term_blocks(X.iloc[rows]), weights if weight_type == "precision" else None
    test = robust_test(blocks, y[rows], cov_type, precisions, **more)
    assert_same_steps(selector, stepwise(blocks, y[rows], test=test, **settings))
    chosen, excluded = frozenset(selector.get_feature_names_out()), selector.excluded_table()
    for name, row in excluded.iterrows():
        df, f, log_p = test(chosen, chosen | {name})
        np.testing.assert_allclose(row[["df", "f", "p"]], [df, f, np.exp(log_p)], rtol=1e-7)


@pytest.mark.parametrize("on_demand", [False, True])
@pytest.mark.parametrize("cov_type", ["HC3", "cluster"])
def test_generated_terms_and_the_parents_that_they_bring(cov_type, on_demand, monkeypatch):
    X, y, _ = table(1)
    X = X[["x2", "x3", "x4", "h"]]
    y = y + 3 * (X.x3 - X.x3.mean()) * (X.x4 - X.x4.mean())
    monkeypatch.setattr(problem_module, "wants_moments", lambda *_: not on_demand)
    settings = {"direction": "both", "p_enter": 0.1}
    selector = selector_for(cov_type, curves=True, interactions=True, **settings)
    selector.fit(X, y, **groups_for(cov_type))
    blocks, parents = candidates(X)
    test = robust_test(blocks, y, cov_type, **COV_TYPES[cov_type])
    expected = stepwise(blocks, y, auto_parents=parents, test=test, **settings)
    assert [step[1] for step in expected[:3]] == ["x3", "x4", "x3:x4"]
    assert_same_steps(selector, expected)


def test_no_intercept_and_a_threshold_on_f():
    X, y, _ = table(2)
    X, settings = X.select_dtypes("number"), {"f_enter": 4, "f_remove": 3.9, "direction": "both"}
    selector = selector_for("cluster", fit_intercept=False, **settings).fit(X, y, groups=GROUPS)
    test = robust_test(term_blocks(X), y, "cluster", intercept=False, groups=GROUPS)
    assert_same_steps(selector, stepwise(term_blocks(X), y, test=test, **settings))


def test_last_step_has_the_p_value_of_the_term_table():
    X, y, _ = table(3)
    selector = selector_for("cluster").fit(X, y, groups=GROUPS)
    last = selector.step_table().iloc[-1]
    assert last.p == pytest.approx(selector.estimator_.term_table().p[last.feature], rel=1e-9)
    assert "robust Wald test" in str(selector.summary())


@pytest.mark.parametrize(
    "lazy", [lambda t: pl.from_pandas(t).lazy(), lambda t: dd.from_pandas(t, 3)]
)
@pytest.mark.parametrize(
    "settings", [{"cov_type": "HC3"}, {"cov_type": "cluster"}, {"interactions": True}]
)
def test_lazy_tables_take_the_same_steps(lazy, settings):
    X, y, _ = table(4)
    rows, more = X.assign(y=y), {}
    if settings.get("cov_type") == "cluster":
        rows, more = rows.assign(school=GROUPS), {"groups": "school"}
    found, expected = (
        FTestForwardSelector(direction="both", **settings).fit(each, "y", **more)
        for each in (lazy(rows), rows)
    )
    assert found.selection_.rule == expected.selection_.rule
    pd.testing.assert_frame_equal(found.step_table(), expected.step_table(), rtol=1e-8)
    pd.testing.assert_frame_equal(found.excluded_table(), expected.excluded_table(), rtol=1e-8)


@pytest.mark.parametrize(
    ("cov_type", "column"),
    [
        ("HC3", np.arange(N) == 7),
        ("HC3", np.where(np.arange(N) == 7, "alone", np.where(GROUPS < 9, "a", "b"))),
        ("cluster", pd.Categorical([f"school {group}" for group in GROUPS])),
    ],
)
def test_a_term_with_no_robust_test_cannot_enter(cov_type, column):
    X, y, _ = table(5)
    X, y = X[["x0"]].assign(odd=column), y + 50 * (np.arange(N) == 7) + 9 * (GROUPS < 9)
    assert "odd" in FTestForwardSelector().fit(X, y).get_feature_names_out()
    selector = selector_for(cov_type).fit(X, y, **groups_for(cov_type))
    assert np.isnan(selector.excluded_table().f["odd"])
    with pytest.warns(UserWarning, match="NaN"):
        model = FTestLinearRegression(cov_type=cov_type).fit(X, y, **groups_for(cov_type))
    assert np.isnan(model.term_table().f["odd"])


@pytest.mark.filterwarnings("ignore:This is a perfect fit")
def test_a_perfect_fit_still_enters():
    X, _, _ = table(6)
    for settings in ({"cov_type": "HC3"}, {}):
        selector = FTestForwardSelector(interactions=True, **settings).fit(X, X.x0 * X.x1)
        assert selector.stop_reason_ == "perfect fit"


def test_one_clustered_noise_column_in_twenty_enters():
    rng, groups, entered = np.random.default_rng(0), np.arange(500) // 10, 0
    for _ in range(60):
        values = rng.normal(size=(50, 11))[groups] + rng.normal(0, 0.5, (500, 11))
        selector = FTestForwardSelector(cov_type="cluster")
        entered += selector.fit(values[:, 1:], values[:, 0], groups=groups).support_.sum()
    assert 0.03 < entered / 600 < 0.09


def wild_row():
    """A table whose one far row makes a product look certain."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    X.loc[0, ["a", "b"]] = 9.0
    return X.assign(y=X.a + X.b + rng.normal(size=200) + 60 * (X.index == 0))


def test_a_product_that_fits_one_row_is_not_confirmed():
    selector = FTestForwardSelector(interactions=True).fit(wild_row(), "y")
    assert "a:b" not in set(selector.step_table().feature)
    assert selector.excluded_table().p["a:b"] < 1e-10
    assert selector.stop_reason_ == "no term that passes is confirmed"
    assert "by the HC3 robust test too" in str(selector.summary())
    by_f_alone = FTestForwardSelector(interactions=True, p_enter=0.05).fit(wild_row(), "y")
    assert "a:b" in set(by_f_alone.step_table().feature)


def test_the_summary_says_when_there_were_no_rows_to_confirm_by():
    selector = FTestForwardSelector(interactions=True).partial_fit(wild_row(), "y")
    assert "a:b" in set(selector.step_table().feature)
    assert "not confirmed" in str(selector.summary())


@pytest.mark.filterwarnings("ignore:.*clusters")
@pytest.mark.parametrize(("margin", "enters"), [(1.001, True), (0.999, False)])
def test_few_clusters_set_the_df_of_the_threshold(margin, enters):
    X, y, _ = table(0)
    X, groups = X[["x0"]], GROUPS % 6
    p = FTestLinearRegression(cov_type="cluster").fit(X, y, groups=groups).coef_table().p["x0"]
    selector = selector_for("cluster", p_enter=margin * p).fit(X, y, groups=groups)
    assert selector.support_.any() == enters
