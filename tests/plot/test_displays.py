"""What each display draws."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from sklearn_ftest import FTestForwardSelector, compare_with_forest, plot
from tests.helpers.datasets import numeric, stored
from tests.helpers.odd_names import ESTIMATORS, ODD_NAMES, odd_fit


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore:Glyph")  # The default font has no kanji.
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_displays_draw_odd_names_on_the_given_axes(estimator):
    model, X, y = odd_fit(estimator)
    figure, axes = pyplot.subplots(5)
    displays = [
        plot.CoefficientDisplay.from_estimator(model, ax=axes[0]),
        plot.AddedVariableDisplay.from_estimator(model, X, y, ax=axes[1]),
        plot.ResidualDisplay.from_estimator(model, X, y, ax=axes[2]),
        plot.SelectionPathDisplay.from_estimator(
            FTestForwardSelector(p_enter=1).fit(X, y), ax=axes[3]
        ),
        compare_with_forest(X, y, forest=DecisionTreeRegressor(), cv=2).plot(ax=axes[4]),
    ]
    assert all(display.figure_ is figure for display in displays)
    figure.canvas.draw()
    assert ODD_NAMES["a"] in [label.get_text() for label in axes[0].get_yticklabels()]


def test_added_variable_slopes_are_multiple_regression_coefficients():
    X, y = stored("entry_order")
    selector = FTestForwardSelector().fit(X, y)
    for given, slopes in ((None, [0.05107, 0.1808]), (["x1"], [0.04949, 0.1808])):
        display = plot.AddedVariableDisplay.from_estimator(
            selector, X, y, features=[1, 2], given=given
        )
        points = (np.array(axis.collections[0].get_offsets()).T for axis in display.axes_)
        assert_allclose([np.polyfit(*xy, 1)[0] for xy in points], slopes, rtol=3e-4)
        assert_allclose(list(display.slopes_.values()), slopes, rtol=3e-4)
    assert "F = 6.639" in display.axes_[1].get_title()


def test_plots_show_the_tables_figures():
    X, y = numeric(0, 20_000, 4)
    selector = FTestForwardSelector(p_enter=1).fit(pd.DataFrame(X), y)
    path = plot.SelectionPathDisplay.from_estimator(selector)
    assert_allclose(path.line_.get_xdata(), selector.step_table()["r2"])
    points = plot.CoefficientDisplay.from_estimator(selector).points_.get_offsets()
    assert_allclose(points[:, 0], selector.estimator_.beta_)
    density = plot.ResidualDisplay.from_estimator(selector, X, y).ax_.collections[0]
    assert density.get_array().sum() == 20_000


def test_a_category_is_not_standardized_by_default():
    X, y = stored("entry_order")
    model = FTestForwardSelector(p_enter=1).fit(X.assign(x3=X["x3"].gt(0).astype(str)), 10 * y)
    display = plot.CoefficientDisplay.from_estimator(model)
    assert_allclose(display.table, model.coef_table()[["coef", "lower", "upper"]][1:])
