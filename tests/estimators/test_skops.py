"""skops, which MLflow saves models with, gives back every estimator whole."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_array_equal

import sklearn_ftest as ft

RNG, N = np.random.default_rng(0), 120
X = pd.DataFrame({"a": RNG.normal(size=N), "b": RNG.uniform(1, 3, N), "g": [*"uvw"] * 40})
Y = X.a**2 + X.a * X.b + 2 * (X.g == "u") + RNG.normal(size=N)
X.loc[:9, "b"] = np.nan
ESTIMATORS = [
    ft.FTestLinearRegression,
    ft.FTestForwardSelector,
    ft.FTestForwardSelectorCV,
    ft.BestSubsetSelector,
    ft.FTestLogisticRegression,
    ft.FTestLogisticSelector,
]
OPTIONS = {"curves": True, "interactions": True, "missing": "indicator", "formula": "a*g + log(b)"}
DAYS = pd.date_range("2020-01-01", periods=3)
LEVELS = [
    DAYS,
    DAYS.tz_localize("UTC"),
    DAYS.to_period("D"),
    DAYS - DAYS[0],
    pd.interval_range(DAYS[0], periods=3),
    pd.Index([3, 1, 2]),
]


def check_round_trip(model, table):
    saved = skops.io.dumps(model)
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    assert_array_equal(loaded.predict(table), model.predict(table))
    assert loaded.to_json() == model.to_json()
    assert str(loaded.summary()) == str(model.summary())


@pytest.mark.parametrize(
    ("estimator", "option"),
    [(kind, option) for kind in ESTIMATORS for option in OPTIONS if option in kind().get_params()],
)
def test_every_estimator(estimator, option):
    y = Y.median() < Y if "Logistic" in estimator.__name__ else Y
    model = estimator(**{"missing": "impute", option: OPTIONS[option]}).fit(X, y)
    check_round_trip(model, X)


@pytest.mark.parametrize("missing", ["drop", "impute"])
@pytest.mark.parametrize("levels", LEVELS, ids=lambda levels: str(levels.dtype))
def test_levels_of_pandas_types(levels, missing):
    table = X.assign(g=pd.Categorical.from_codes([0, 1, 2] * 40, levels))
    check_round_trip(ft.FTestLinearRegression(missing=missing).fit(table, Y), table)


@pytest.mark.parametrize("estimator", [ft.FTestLinearRegression, ft.FTestForwardSelector])
@pytest.mark.parametrize("levels", [*LEVELS, pd.Index([*"uvw"])], ids=lambda own: str(own.dtype))
def test_absorbed_levels(levels, estimator):
    table = X.assign(g=levels.take([0, 1, 2] * 40))
    check_round_trip(estimator(absorb="g", missing="impute").fit(table, Y), table)
