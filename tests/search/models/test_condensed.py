"""A category of hundreds of levels is searched and tested in few columns, as refits would."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from oracles.brute_force import assert_same_steps, partial_f, refitter, stepwise, term_blocks
from sklearn_ftest import (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
)
from sklearn_ftest._linalg.basis import Basis

pytestmark = pytest.mark.filterwarnings("ignore:Aliased columns")
PLANES = 230


@pytest.fixture(autouse=True)
def only_narrow_bases(monkeypatch):
    extend = Basis.extend

    def narrow(basis, columns):
        assert len(columns) < 60
        return extend(basis, columns)

    monkeypatch.setattr(Basis, "extend", narrow)


def flights(seed, by_plane=1.0):
    """Planes belong to carriers and have seats, so both follow from the plane."""
    rng = np.random.default_rng(seed)
    plane = np.append(np.arange(PLANES), rng.integers(PLANES, size=600))
    seats, effects = rng.normal(size=(2, PLANES))[:, plane]
    delay, idle, noise = rng.normal(size=(3, len(plane)))
    labels = {"plane": plane, "carrier": plane % 5, "origin": rng.integers(3, size=len(plane))}
    X = ("N" + pd.DataFrame(labels).astype(str)).astype("category")
    X = X.assign(seats=seats, delay=delay + effects / 2, idle=idle)
    y = X["delay"].to_numpy() + 2 * (plane % 5) + seats + by_plane * effects + noise
    return X[rng.permutation(X.columns)], y


def log_gvif(own, others):
    """From the angles between two spans, leaving out those in which they overlap."""
    spans = (linalg.orth(columns - columns.mean(axis=0)) for columns in (own, np.hstack(others)))
    sines = np.sin(linalg.subspace_angles(*spans))
    return -2 * np.log(sines[sines > 1e-6]).sum()


@pytest.mark.parametrize("by_plane", [0.0, 1.0])
@pytest.mark.parametrize(
    ("seed", "options"),
    [
        (0, {"direction": "forward"}),
        (1, {"direction": "both"}),
        (2, {"direction": "backward"}),
        (3, {"direction": "both", "criterion": "aic"}),
        (4, {"direction": "forward", "include": ["plane"]}),
    ],
)
def test_steps_are_those_of_refits(seed, options, by_plane):
    X, y = flights(seed, by_plane)
    selector = FTestForwardSelector(p_enter=0.05, **options).fit(X, y)
    assert_same_steps(selector, stepwise(term_blocks(X), y, **options))


def test_several_targets():
    X, y = flights(5)
    Y = np.column_stack([y, X["idle"] + np.random.default_rng(0).normal(size=len(y))])
    selector = FTestForwardSelector(p_enter=0.05, direction="both").fit(X, Y)
    assert "plane" in selector.get_feature_names_out()
    assert_same_steps(selector, stepwise(term_blocks(X), Y, direction="both"))


def test_the_category_left_out_has_its_test_and_tolerance():
    X, y = flights(6, by_plane=0.0)
    selector = FTestForwardSelector(p_enter=1e-4, include=["carrier", "seats"]).fit(X, y)
    blocks, chosen = term_blocks(X), frozenset(selector.get_feature_names_out())
    row = selector.excluded_table().loc["plane"]
    assert_allclose(
        row[["df", "f"]], partial_f(refitter(blocks, y), chosen, chosen | {"plane"})[:2]
    )
    assert_allclose(
        row["tolerance"], np.exp(-log_gvif(blocks["plane"], [*map(blocks.get, chosen)]))
    )


def test_max_vif_sees_what_the_category_explains():
    X, y = flights(7)
    X = X[["plane", "delay"]]
    vif = np.exp(log_gvif(X[["delay"]].to_numpy(), [term_blocks(X)["plane"]]))
    for limit, count in (vif * 1.001, 2), (vif * 0.999, 1):
        assert FTestForwardSelector(max_vif=limit).fit(X, y).support_.sum() == count


@pytest.mark.parametrize("seed", range(4))
def test_term_table_is_that_of_refits(seed):
    X, y = flights(seed)
    table, blocks = FTestLinearRegression().fit(X, y).term_table(), term_blocks(X)
    refit, everything = refitter(blocks, y), frozenset(blocks)
    for term, row in table.iterrows():
        assert_allclose(row[["df", "f"]], partial_f(refit, everything - {term}, everything)[:2])
        if row["df"]:
            others = [blocks[other] for other in everything - {term}]
            assert_allclose(np.log(row["gvif"]), log_gvif(blocks[term], others), atol=1e-9)


@pytest.mark.parametrize(
    "names", [["plane", "delay", "idle"], ["seats", "plane", "carrier", "delay"]]
)
@pytest.mark.parametrize("by_plane", [0.0, 3.0])
def test_best_subset_is_that_of_refits(names, by_plane):
    X, y = flights(8, by_plane)
    refit, n = refitter(term_blocks(X), y), len(y)

    def aic(terms):
        rss, df = refit(terms)
        return round(n * np.log(2 * np.pi * np.e * rss / n) + 2 * (n - df + 1), 6)

    selector = BestSubsetSelector(criterion="aic").fit(X[names], y)
    by_size = [min(map(aic, combinations(names, k + 1))) for k in range(len(names))]
    assert aic(tuple(selector.get_feature_names_out())) == min(by_size)


@pytest.mark.parametrize("by_plane", [0.0, 3.0])
def test_held_out_errors_are_those_of_regressions(by_plane):
    X, y = flights(9, by_plane)
    # The first rows have every plane.
    train, test = np.arange(700), np.arange(700, len(y))
    tuned = FTestForwardSelectorCV(p_enters=[0.01], cv=[(train, test)]).fit(X, y)
    predicted = FTestForwardSelector(p_enter=0.01).fit(X[:700], y[:700]).predict(X[700:])
    assert_allclose(tuned.mse_path_, np.mean((predicted - y[700:]) ** 2))


def few_flights(n_rows, n_numbers):
    """Almost every row has its own plane, which explains the target."""
    rng = np.random.default_rng(0)
    plane = np.arange(n_rows) % PLANES
    X = pd.DataFrame(rng.normal(size=(n_rows, n_numbers))).add_prefix("x")
    X["plane"] = pd.Categorical([f"N{each}" for each in plane])
    return X, 100 * rng.normal(size=PLANES)[plane] + rng.normal(size=n_rows)


def test_a_category_that_would_leave_no_df_is_no_candidate():
    X, y = few_flights(PLANES + 2, 2)
    selector = FTestForwardSelector(include=["x0", "x1"], criterion="aic").fit(X, y)
    assert list(selector.get_feature_names_out()) == ["x0", "x1"]
    assert np.isnan(selector.excluded_table().loc["plane", "f"])


def test_a_category_counts_in_full_towards_overfitting():
    with pytest.warns(UserWarning, match="overfitted"):
        FTestForwardSelector().fit(*few_flights(PLANES + 10, 12))
