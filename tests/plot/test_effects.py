"""Fitted effects, against predictions on the full grid and against R."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from sklearn_ftest._model.inference.reference_grid import estimates, grid_rows
from sklearn_ftest.plot import EffectDisplay
from tests.helpers.datasets import REFERENCE, needs_reference

draw = EffectDisplay.from_estimator


@pytest.fixture
def rows():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"x": rng.normal(size=300), "size": rng.lognormal(size=300)})
    X["g"] = pd.Categorical(rng.choice(["$\\a$", "_b", "c"], 300, p=[0.2, 0.3, 0.5]))
    X["h"] = pd.Categorical(rng.choice(["u", "v", "w"], 300, p=[0.6, 0.2, 0.2]))
    yield X, X["x"] ** 2 + 2 * X["x"] * X["g"].cat.codes + rng.normal(size=300)
    pyplot.close("all")


@pytest.mark.parametrize("options", [{}, {"cov_type": "HC3"}, {"fit_intercept": False}])
def test_bands_are_intervals_for_the_mean(rows, options):
    X, y = rows
    model = FTestLinearRegression(formula="curve(x) + x*g + x*log(size)", **options).fit(X, y)
    display = draw(model, "x", confidence=0.9)
    display.figure_.canvas.draw()
    grid = display.table.index.to_frame(index=False).assign(size=X["size"].mean(), h="u")
    expected = model.predict_interval(grid[X.columns], confidence=0.9, kind="mean")
    assert_allclose(display.table[["estimate", "lower", "upper"]], expected, atol=1e-9)
    assert_allclose(display.lines_[1].get_ydata(), expected["prediction"][1::3], atol=1e-9)
    assert [t.get_text() for t in display.ax_.get_legend().get_texts()] == ["$\\a$", "_b", "c"]
    assert (grid["x"].min(), grid["x"].max()) == (X["x"].min(), X["x"].max())


@pytest.mark.parametrize("weights", [np.ones(300), np.arange(300) % 4])
def test_other_levels_count_by_their_shares(rows, weights):
    X, y = rows
    model = FTestLinearRegression(formula="g*h*x", weight_type="frequency")
    model.fit(X, y, sample_weight=weights)
    held = X.assign(x=np.average(X["x"], weights=weights))
    means = [model.predict(held.assign(g=level)) for level in X["g"].cat.categories]
    display = draw(model, "g", by=False)
    assert_allclose(display.table["estimate"], np.average(means, axis=1, weights=weights))
    assert "categories at their shares" in display.ax_.get_title()


def test_levels_keep_their_order_and_take_labels(rows):
    X, y = rows
    X["h"] = X["h"].cat.reorder_categories(["w", "u", "v"])
    model = FTestLinearRegression(formula="C(h, reference='v') + x").fit(X, y)
    ax = draw(model, "h", labels={"h": "Dose", "h[w]": "Low", "v": "High", "y": "Pain"}).ax_
    assert [text.get_text() for text in ax.get_xticklabels()] == ["Low", "u", "High"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Dose", "Pain")


def test_an_empty_cell_is_not_estimable(rows):
    X, y = rows
    is_kept = (X["g"] != "c") | (X["h"] != "w")
    with pytest.warns(UserWarning, match="g"):
        model = FTestLinearRegression(formula="g*h").fit(X[is_kept], y[is_kept])
    table = draw(model, "g:h").table
    assert list(table.index[table["estimate"].isna()]) == [("c", "w")]
    assert draw(model, "g", by=False).table["lower"].isna().tolist() == [False, False, True]


def test_chunks_carry_the_weighted_mean_of_an_input_inside_a_function(rows):
    X, y = rows
    weights = np.arange(1.0, 301)
    model = FTestLinearRegression(formula="x + log(size)", weight_type="precision")
    for part in (slice(50), slice(50, None)):
        model.partial_fit(X[part], y[part], sample_weight=weights[part])
    table = draw(model, "x").table
    grid = X[:100].assign(x=table.index, size=np.average(X["size"], weights=weights))
    assert_allclose(table["estimate"], model.predict(grid))
    assert draw(model, "log(size)").table.index[0] == X["size"].min()


def test_a_difference_of_rows_is_a_coefficient(rows):
    model = FTestLinearRegression().fit(*rows)
    difference = np.diff(grid_rows(model.model_, {"x": [0, 1]}), axis=0)
    expected = model.coef_table().loc[["x"], ["coef", "stderr", "t", "p", "lower", "upper"]]
    assert_allclose(estimates(model.model_, difference), expected)


def test_a_selector_reads_the_whole_table(rows):
    X, y = rows
    X = X[["size", "x"]].to_numpy()
    selector = FTestForwardSelector(p_enter=1e-6).fit(X, y)
    table = draw(selector, 1, X=X).table
    assert_allclose(table.index[[0, -1]], [X[:, 1].min(), X[:, 1].max()])
    assert_allclose(table["estimate"], selector.predict(np.c_[np.zeros(100), table.index]))
    with pytest.raises(ValueError, match="'x0', which is not in the model"):
        draw(selector, 0)


def test_two_numbers_make_three_lines(rows):
    model = FTestLinearRegression(formula="x*size").fit(*rows)
    assert len(draw(model, "size:x").lines_) == 3
    with pytest.raises(ValueError, match="other than feature"):
        draw(model, "x", by="x")


@needs_reference
@pytest.mark.parametrize(("name", "factor"), [("prestige", "type"), ("salaries", "rank")])
def test_marginal_means_are_rs(name, factor):
    case = json.loads((REFERENCE / "real" / "reference_r.json").read_text())[name]
    X = pd.read_csv(REFERENCE / "real" / f"{name}.csv").dropna()
    y = X.pop(case["target"])
    model, means = FTestLinearRegression(formula=case["formula"]).fit(X, y), case["marginal_means"]
    table = estimates(model.model_, grid_rows(model.model_, {factor: means[factor]}))
    assert_allclose(table["estimate"], means["estimate"], rtol=1e-10)
    assert_allclose(table["stderr"], means["stderr"], rtol=1e-10)


@pytest.mark.parametrize("feature", ["x", "t:x"])
def test_a_boolean_has_a_line_for_each_of_its_values(rows, feature):
    X, y = rows
    X = X[["x"]].assign(t=X["g"] == "c")
    model = FTestLinearRegression(formula="t*x").fit(X, y)
    display = draw(model, feature)
    assert [t.get_text() for t in display.ax_.get_legend().get_texts()] == ["0", "1"]
    assert_allclose(display.table["estimate"], model.predict(display.table.index.to_frame()))
