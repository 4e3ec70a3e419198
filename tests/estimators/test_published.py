"""Figures that NIST, R and the commercial packages have published or recomputed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from oracles import brute_force
from oracles.reference import REFERENCE, ames, correct_digits, nist, reference_json
from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from tests.helpers.datasets import needs_reference

pytestmark = needs_reference

NIST_DIGITS = {
    "norris": 12, "pontius": 12, "noint1": 14, "noint2": 14, "filip": 7, "longley": 11,
    "wampler1": 12, "wampler2": 12, "wampler3": 12, "wampler4": 10, "wampler5": 8,
}  # fmt: skip
PUBLISHED = reference_json("published/cases.json")


@pytest.mark.filterwarnings("ignore:This is a perfect fit")
@pytest.mark.parametrize("name", NIST_DIGITS)
def test_nist_digits_in_any_row_order(name):
    X, y, case = nist(name)
    for seed in range(50):
        rows = np.random.default_rng(seed).permutation(len(y)) if seed else slice(None)
        table = FTestLinearRegression(fit_intercept=case["intercept"]).fit(X[rows], y[rows])
        table = table.coef_table()
        assert correct_digits(table["coef"], case["coef"]) >= NIST_DIGITS[name]
        if name in ("wampler1", "wampler2"):
            assert not table["stderr"].any()
        else:
            assert correct_digits(table["stderr"], case["stderr"]) >= (6 if name == "filip" else 10)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("size", [1, 2, 5, 13, 40])
@pytest.mark.parametrize("name", ["longley", "filip"])
def test_nist_in_chunks_loses_at_most_one_digit(name, size):
    X, y, case = nist(name)
    for seed in range(4):
        rows = np.random.default_rng(seed).permutation(len(y)) if seed else np.arange(len(y))
        model = FTestLinearRegression()
        for start in range(0, len(y), size):
            model.partial_fit(X[rows[start : start + size]], y[rows[start : start + size]])
        assert correct_digits(model.coef_table()["coef"], case["coef"]) >= NIST_DIGITS[name] - 1


@pytest.mark.parametrize("case", PUBLISHED, ids=[case["name"] for case in PUBLISHED])
def test_published_runs_follow_r(case):
    expected = reference_json("published/recomputed_r.json")[case["name"]]
    table = pd.read_csv(REFERENCE / "published" / case["data"])
    X = table[case["features"]].astype(dict.fromkeys(case["categorical"], "category"))
    keys = "direction", "p_enter", "p_remove", "f_enter", "f_remove", "include", "start"
    selector = FTestForwardSelector(
        missing="drop", target="numeric", **{key: case[key] for key in keys}
    )
    selector.fit(X, table[case["target"]])
    steps = [(s["action"], s["feature"], s["df"], s["f"]) for s in expected["steps"]]
    brute_force.assert_same_steps(selector, steps)
    assert_allclose(selector.step_table()["p"], [s["p"] for s in expected["steps"]], rtol=1e-7)
    model = selector.estimator_
    assert set(selector.get_feature_names_out()) == set(expected["selected"])
    assert_allclose(sorted(model.coef_), sorted(expected["coef"].values()), rtol=1e-8)
    assert_allclose(sorted(model.stderr_), sorted(expected["stderr"].values()), rtol=1e-8)
    assert_allclose([model.n_samples_, model.r2_], [expected["n"], expected["r2"]], rtol=1e-9)


@pytest.mark.parametrize("is_wide", [False, True])
def test_ames_forward_follows_r(is_wide, go_wide):
    if is_wide:
        go_wide()
    expected = reference_json("real/ames_forward_r.json")
    selector = FTestForwardSelector().fit(*ames())
    steps = [(s["action"], s["feature"], s["df"], s["f"]) for s in expected["steps"]]
    brute_force.assert_same_steps(selector, steps)
    assert selector.estimator_.df_resid_ == expected["df_resid"]
    assert selector.estimator_.r2_ == pytest.approx(expected["r2"], rel=1e-10)


@pytest.mark.parametrize("direction", ["both", "backward"])
def test_ames_matches_brute_force(direction):
    X, y = ames()
    X, y = (
        X.iloc[::3, :45],
        y.iloc[::3],
    )  # benchmarks/selection/ames.py checks the whole table, slowly.
    steps = brute_force.stepwise(brute_force.term_blocks(X), y, direction)
    brute_force.assert_same_steps(FTestForwardSelector(direction=direction).fit(X, y), steps, 1e-6)


@pytest.mark.filterwarnings("ignore:Found levels that were not seen", "ignore:Aliased columns")
@pytest.mark.parametrize(
    ("output", "model"),
    [("input", FTestLinearRegression()), ("coded", RandomForestRegressor(10, random_state=0))],
)
def test_ames_cross_validates_despite_unseen_levels(output, model):
    pipeline = make_pipeline(FTestForwardSelector(output=output), model)
    assert cross_val_score(pipeline, *ames(), error_score="raise").mean() > 0.8


@pytest.mark.parametrize(
    ("name", "target"), [("uscrime", "y"), ("bloodbrain", "logBBB"), ("gasoline_nir", "octane")]
)
def test_real_tables_match_brute_force_and_summarise(name, target):
    X = pd.read_csv(REFERENCE / "real" / f"{name}.csv")
    y = X.pop(target)
    selector = FTestForwardSelector().fit(X, y)
    steps = brute_force.stepwise(brute_force.term_blocks(X), y, p_enter=selector.p_enter_)
    brute_force.assert_same_steps(selector, steps)
    assert X.columns[selector.order_[0]] in str(selector.summary())
