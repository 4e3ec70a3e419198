"""Formulas and generated terms that do not fit with the other arguments."""

import numpy as np
import pandas as pd
import pytest

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 2, (120, 3)), columns=["a", "b", "w"])
    table["g"] = ["p", "q"] * 60
    table["y"] = 9 * table["a"] * table["b"] + rng.normal(0, 0.1, 120)
    return table


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"formula": "a + b"}, {"formula": "a*b"}),
        ({"formula": "a + b"}, {"formula": None}),
        ({}, {"formula": "a"}),
        ({}, {"curves": True}),
        ({"interactions": ["a", "b"]}, {"interactions": ["a", "w"]}),
    ],
)
def test_terms_cannot_change_between_chunks(table, before, after):
    selector = FTestForwardSelector(**before).partial_fit(table[:40], "y")
    selector.partial_fit(table[40:80], "y").set_params(**after)
    with pytest.raises(ValueError, match=f"summarised with {next(iter(after))}="):
        selector.partial_fit(table[80:], "y")
    assert selector.moments_.n_samples == 80


def test_moments_of_one_formula_do_not_pass_for_another(table):
    model = FTestLinearRegression(formula="y ~ a*b").fit(table)
    with pytest.raises(ValueError, match="summarised with formula="):
        FTestLinearRegression(formula="y ~ a").fit_moments(model.moments_)
    again = FTestLinearRegression(formula="y ~ a*b").fit_moments(model.moments_)
    np.testing.assert_allclose(again.coef_, model.coef_)


def test_summing_moments_is_not_advised_with_a_formula(table):
    model = FTestLinearRegression(formula="y ~ a*g").partial_fit(table)
    with pytest.raises(ValueError, match=r"or pl\.Enum\.$"):
        model.partial_fit(table.assign(g="r"))


@pytest.mark.parametrize("formula", ["y ~ a + w", "y ~ (a + log(w))**2", "y ~ . - w"])
def test_a_weight_column_in_a_formula_is_explained(table, formula):
    with pytest.raises(ValueError, match="'w' is named as sample_weight"):
        FTestLinearRegression(formula=formula).fit(table, sample_weight="w")


@pytest.mark.parametrize("formula", ["I(a**2)", "b + a", "a*b"])
def test_inverse_transform_refuses_terms_that_are_not_the_inputs(table, formula):
    selector = FTestForwardSelector(formula=formula, output="coded")
    coded = selector.fit_transform(table, "y")
    with pytest.raises(ValueError, match="cannot undo"):
        selector.inverse_transform(coded)


@pytest.mark.parametrize("switch", [{"curves": 0}, {"curves": 1}, {"interactions": 2}])
def test_a_number_is_not_a_switch(table, switch):
    with pytest.raises(ValueError, match="True, False or a list"):
        FTestForwardSelector(**switch).fit(table, "y")


def test_a_term_is_found_by_name_when_a_column_has_a_colon(table):
    selector = FTestForwardSelector(interactions=True, include=["x:1:w"])
    selector.fit(table.rename(columns={"a": "x:1"}), "y")
    assert "x:1:w" in selector.estimator_.coef_names_


@pytest.mark.parametrize("term", ["I(a**(1/3))", "I(a**(-2/3))", "I(a**0.12345678)"])
def test_an_exponent_keeps_all_its_digits_in_names_and_refits(table, term):
    selector = FTestForwardSelector(formula=term, include=[term]).fit(table, "y")
    assert selector.estimator_.formula == term


def test_another_column_as_y_does_not_replace_the_formula_s_target(table):
    model = FTestLinearRegression(formula="y ~ a + b")
    with pytest.raises(ValueError, match="y is 'w', but the formula's target is 'y'"):
        model.fit(table, table["w"])
    expected = model.fit(table).coef_
    np.testing.assert_allclose(model.fit(table, table["y"]).coef_, expected)
    renamed = table["y"].rename("target")
    np.testing.assert_allclose(model.fit(table[["a", "b"]], renamed).coef_, expected)


@pytest.mark.parametrize(
    ("terms", "way"),
    [
        ("a + (1 | g)", "absorb="),
        ("a | g", "absorb="),
        ("(a > 1)", r"'>' at '> 1\)' is not an operator"),
        ("I(a - mean(a))", "Write center"),
    ],
)
def test_the_forms_of_other_packages_are_told_the_way(table, terms, way):
    with pytest.raises(ValueError, match=way):
        FTestLinearRegression(formula=terms).fit(table, "y")
