"""The displays of a logistic model."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats

from sklearn_ftest import plot, pool_models
from tests.helpers.loans import loans, logistic, separated_loans


@pytest.fixture(autouse=True)
def closing():
    yield
    pyplot.close("all")


def test_coefficients_are_odds_ratios_on_a_log_axis():
    display = plot.CoefficientDisplay.from_estimator(logistic())
    # R's exp(confint.default(m))
    assert_allclose(display.table.loc["debt"], [2.1158415, 1.5014582, 2.9816251], rtol=1e-6)
    assert display.ax_.get_xscale() == "log"
    assert display.ax_.get_xlabel() == "Odds ratio for late = yes (log scale)"
    assert display.ax_.child_axes[0].get_yticklabels()[1].get_text() == "2.116 (1.501, 2.982)"
    age, debt, own, _ = map(tuple, display.points_.get_facecolors())
    assert age == debt != own


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_odds_ratios_of_any_size_can_be_drawn(unit):
    model = logistic("debt", loans().assign(debt=lambda table: table["debt"] * unit))
    plot.CoefficientDisplay.from_estimator(model).figure_.canvas.draw()


def test_a_diverging_coefficient_is_not_drawn():
    with pytest.warns(UserWarning, match="separated"):
        model = logistic(table=separated_loans(), firth=False)
    display = plot.CoefficientDisplay.from_estimator(model)
    display.figure_.canvas.draw()
    assert display.table.loc["home[van]"].isna().all() and display.ax_.get_xlim()[0] > 0.1


def test_effects_are_probabilities():
    model = logistic("age*home + debt")
    display = plot.EffectDisplay.from_estimator(model, "age")
    ages = np.unique(display.table.index.get_level_values("age"))
    assert_allclose(display.table, model.marginal_means(["age", "home"], {"age": ages}))
    assert display.ax_.get_ylabel() == "P(late = yes)"


def test_deviance_residuals_are_drawn_against_risks():
    ax = plot.ResidualDisplay.from_estimator(logistic(), loans(), "late").ax_
    rows = logistic().diagnose(loans(), "late").rows
    assert_allclose(ax.collections[0].get_offsets(), rows[["fitted", "residual"]])
    assert ax.get_ylabel() == "Deviance residual"


def test_added_variables_are_refused():
    with pytest.raises(ValueError, match="a likelihood model lacks"):
        plot.AddedVariableDisplay.from_estimator(logistic(), loans(), "late")


def test_a_path_of_deviances_has_each_chi_squared():
    steps = pd.DataFrame({"action": "enter", "feature": "age", "chi2": 28.25, "deviance": 300}, [1])
    ax = plot.SelectionPathDisplay(steps, measure="deviance").plot().ax_
    assert ax.get_xlabel() == "Deviance after the step"
    assert ax.child_axes[0].get_yticklabels()[0].get_text() == "χ² = 28.2"


def test_a_curve_is_one_row_with_the_test_of_all_of_it():
    model = logistic("curve(age) + debt")
    display = plot.CoefficientDisplay.from_estimator(model)
    assert sorted(display.table.index) == ["curve(age)", "debt"]
    assert display.table.loc["curve(age)"].isna().all() and display.ax_.get_xlim()[1] < 10
    drop = logistic("debt").deviance_ - model.deviance_
    whole = stats.chi2.sf(drop, len(model.coef_table()) - 2)
    assert_allclose(display.curves["curve(age)"], [whole, model.term_table()["p"]["curve(age)"]])


def test_a_pooled_model_is_drawn_with_its_own_intervals():
    noise = np.random.default_rng(0).normal(size=(3, len(loans())))
    tables = [loans().assign(debt=loans()["debt"] + each) for each in noise]
    pooled = pool_models([logistic("curve(age) + debt", table) for table in tables])
    display, table = plot.CoefficientDisplay.from_estimator(pooled), pooled.coef_table()
    ratios = table.loc["debt", ["odds_ratio", "or_lower", "or_upper"]]
    assert_allclose(display.table.loc["debt"], ratios)
    joint = pooled.contrast([{name: 1} for name in table.index if "age" in name])
    assert_allclose(display.curves["curve(age)"][0], joint.p)


def test_a_number_of_two_codes_is_drawn_as_two_points():
    model = logistic("owes + age", loans().assign(owes=lambda t: t["debt"] > t["debt"].median()))
    display = plot.EffectDisplay.from_estimator(model, "owes")
    assert display.is_category
    assert_allclose(display.table, model.marginal_means("owes"))


def test_a_ratio_too_large_to_draw_keeps_its_figures():
    model = logistic("debt", loans().assign(debt=lambda table: table["debt"] / 500))
    expected = model.coef_table().loc[["debt"], ["odds_ratio", "or_lower", "or_upper"]]
    assert_allclose(plot.CoefficientDisplay.from_estimator(model).table, expected)


def test_the_height_of_a_curve_at_zero_is_no_odds_ratio():
    model = logistic("curve(age) * home + debt")
    table = plot.CoefficientDisplay.from_estimator(model).table
    assert sorted(table.index) == ["curve(age)", "curve(age):home", "debt"]
