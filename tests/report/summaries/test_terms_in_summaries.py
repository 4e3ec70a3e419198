"""Reference levels, wide terms and hierarchies in a summary."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from sklearn_ftest._model.inference.descriptives import inflation_by_others


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(10, 20, 400), "z": rng.normal(size=400)})
    X["twin"] = X["x"] + rng.normal(scale=0.1, size=400)
    X["g"] = np.resize(["a", "b", "c"], 400)
    X["shop"] = pd.Categorical(np.resize([f"s{i:02}" for i in range(40)], 400))
    return X, X["x"] ** 2 + rng.normal(size=400)


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", ["Reference levels: ", "39 columns"]), ("ja", ["基準水準: ", "39 列"])],
)
def test_references_are_named_and_a_wide_term_is_folded(rows, language, words):
    model = FTestLinearRegression(formula="shop + g + x").fit(*rows)
    summary = model.summary(language=language)
    for text in (str(summary), summary.to_html(), summary.to_markdown(), summary.to_latex()):
        assert f"{words[0]}shop = s00, g = a" in text
        assert words[1] in text
        assert "s01" not in text
    assert "shop[s01]" in model.coef_table().index
    line = next(line for line in str(summary).splitlines() if line.startswith("x "))
    assert float(line.split()[1]) == pytest.approx(model.coef_[-1], rel=1e-3)


def test_only_a_hierarchy_is_called_type_two(rows):
    assert "Type II" in str(FTestLinearRegression(formula="x * g").fit(*rows).summary())
    assert "Type II" not in str(FTestLinearRegression(formula="x + g").fit(*rows).summary())


@pytest.mark.parametrize("formula", ["x + I(x**2) + z", "curve(x) + x * g", "x + log(x)"])
def test_a_terms_own_relatives_do_not_mark_it_collinear(rows, formula):
    model = FTestLinearRegression(formula=formula).fit(*rows)
    assert model.coef_table()["vif"].max() > 10
    assert "VIF>10" not in str(model.summary())
    assert "VIF>10" in str(FTestLinearRegression(formula=f"{formula} + twin").fit(*rows).summary())


def test_inflation_is_that_of_a_refit_without_the_relatives(rows):
    model = FTestLinearRegression(formula="x * g + twin").fit(*rows)
    refit = FTestLinearRegression(formula="x + g + twin").fit(*rows).term_table()
    terms = np.array([model.model_.terms.names().index(name) for name in ("x", "g")])
    expected = refit.loc[["x", "g"], "gvif"] ** [1, 0.5]
    assert_allclose(inflation_by_others(model.model_, terms), expected, rtol=1e-9)


def test_a_long_list_is_cut_short():
    X = np.random.default_rng(0).normal(size=(80, 30))
    y = X.sum(axis=1) + np.resize([0.1, -0.1], 80)
    selector = FTestForwardSelector(start=list(range(25))).fit(X, y)
    assert "x8, x9 and 15 more" in str(selector.summary(adjusted=False))


def test_the_threshold_of_generated_terms_is_explained():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10))
    selector = FTestForwardSelector(interactions=True).fit(X, X[:, 0] + rng.normal(size=300))
    text = str(selector.summary(adjusted=False))
    assert f"Rule for curves and interactions: enter if p < {1 / 45:g}" in text
    assert "min(0.05, 1/45)" in text
    assert "min(0.05, 1/45)" in str(selector.summary(adjusted=False, language="ja"))
