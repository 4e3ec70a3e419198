"""Whole-number weights give no test until the user says what they mean."""

import inspect

import dask.dataframe as dd
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from pytest import approx

from sklearn_ftest import FTestLinearRegression, Moments
from sklearn_ftest.plot import AddedVariableDisplay, CoefficientDisplay, ResidualDisplay
from tests.helpers.datasets import mixed, stored


@pytest.fixture
def group_means():
    table, y = stored("group_means")
    return table[["x"]], y, table["size"]


def test_only_figures_that_both_readings_share_are_given(group_means):
    with pytest.warns(UserWarning, match="weight_type"):
        model = FTestLinearRegression().fit(*group_means)
    counted = FTestLinearRegression(weight_type="frequency").fit(*group_means)
    precise = FTestLinearRegression(weight_type="precision").fit(*group_means)
    assert precise.pvalues_[0] == approx(0.4048174428)
    for name, value in inspect.getmembers(counted):
        if name.endswith("_") and np.asarray(value).dtype.kind in "fi":
            is_shared = np.allclose(value, getattr(precise, name), atol=0)
            assert_allclose(getattr(model, name), value if is_shared else np.nan, err_msg=name)
    assert model.score(*group_means) == approx(precise.r2_)


@pytest.mark.parametrize(
    "report",
    [
        lambda model, X, y: model.coef_table(),
        lambda model, X, y: model.anova_table(),
        lambda model, X, y: model.term_table(),
        lambda model, X, y: model.f_test("x"),
        lambda model, X, y: model.predict_interval(X),
        lambda model, X, y: model.diagnose(X, y),
        lambda model, X, y: model.summary(),
        lambda model, X, y: CoefficientDisplay.from_estimator(model),
        ResidualDisplay.from_estimator,
        AddedVariableDisplay.from_estimator,
    ],
)
def test_reports_ask_for_the_weight_type(group_means, report):
    with pytest.warns(UserWarning, match="weight_type"):
        model = FTestLinearRegression().fit(*group_means)
    with pytest.raises(ValueError, match=r"weight_type.*frequency.*precision.*HC1"):
        report(model, *group_means[:2])


def test_a_refit_with_a_weight_type_has_its_tests(group_means):
    with pytest.warns(UserWarning, match="weight_type"):
        model = FTestLinearRegression().fit(*group_means)
    model.set_params(weight_type="precision").fit(*group_means)
    assert model.coef_table()["p"]["x"] == approx(0.4048174428)


@pytest.mark.parametrize("seed", range(3))
def test_bootstrap_counts_are_repeated_rows(seed):
    X, y = mixed(seed)
    X = X.drop(columns="year")
    X.loc[:9, "a"] = np.nan
    drawn = np.random.default_rng(seed).integers(150, size=150)
    counts, model = np.bincount(drawn, minlength=150), FTestLinearRegression(missing="drop")
    expected = model.fit(X.iloc[drawn], y.iloc[drawn]).coef_table()
    assert_frame_equal(model.fit(X, y, counts).coef_table(), expected)
    assert_frame_equal(model.fit(dd.from_pandas(X, 3), y, counts).coef_table(), expected)
    halves = [slice(70), slice(70, None)]
    moments = sum(Moments.from_data(X[h], y[h], counts[h], missing="drop") for h in halves)
    assert_frame_equal(model.fit_moments(moments).coef_table(), expected)


def test_dropped_rows_do_not_make_sizes_look_like_a_bootstrap():
    X, y = mixed(0)
    X.loc[:99, "a"] = np.nan
    with pytest.warns(UserWarning, match="weight_type"):
        model = FTestLinearRegression(missing="drop").fit(X, y, np.full(150, 2))
    assert np.isnan(model.pvalues_).all()


def test_a_subgroup_of_a_survey_is_ambiguous_but_a_small_bootstrap_is_not():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 1)), rng.normal(size=2000)
    subgroup = np.append(rng.integers(15, 40, 60), np.zeros(1940))
    with pytest.warns(UserWarning, match="weight_type"):
        assert np.isnan(FTestLinearRegression().fit(X, y, subgroup).pvalues_).all()
    for counts in (np.bincount(rng.integers(2000, size=1000), minlength=2000), subgroup > 0):
        assert FTestLinearRegression().fit(X, y, counts).df_resid_ == counts.sum() - 2
