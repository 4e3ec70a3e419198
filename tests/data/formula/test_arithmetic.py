"""Arithmetic on one column, against the same columns computed by NumPy."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import (
    FTestForwardSelector,
    FTestGLMRegression,
    FTestLinearRegression,
    FTestLogisticRegression,
    from_json,
)

# As written, as R prints it (but for ** in place of ^), and as NumPy computes it.
FORMS = [
    ("I(x / 10)", "I(x/10)", lambda x: x / 10),
    ("I(x-50)", "I(x - 50)", lambda x: x - 50),
    ("I(100-x)", "I(100 - x)", lambda x: 100 - x),
    ("log(x+1)", "log(x + 1)", lambda x: np.log(x + 1)),
    ("log2(x)", "log2(x)", np.log2),
    ("log10(2*x)", "log10(2 * x)", lambda x: np.log10(2 * x)),
    ("I(x>60)", "I(x > 60)", lambda x: 1.0 * (x > 60)),
    ("I(60<=x)", "I(60 <= x)", lambda x: 1.0 * (x >= 60)),
    ("I(1/x)", "I(1/x)", lambda x: 1 / x),
    ("I(-x^2)", "I(-x**2)", lambda x: -(x**2)),
    ("I((-x)^3/100)", "I((-x)**3/100)", lambda x: -(x**3) / 100),
    ("I(((x-50)/10)^2)", "I(((x - 50)/10)**2)", lambda x: ((x - 50) / 10) ** 2),
    ("I(x/(1/3))", "I(x/(1/3))", lambda x: 3 * x),
    ("I(5-(x- -1))", "I(5 - (x - -1))", lambda x: 4 - x),
    ("I(x*.0001)", "I(x * 1e-04)", lambda x: x / 1e4),
    ("I(2^(x/50))", "I(2**(x/50))", lambda x: 2 ** (x / 50)),
    ("log(x/(100-x))", "log(x/(100 - x))", lambda x: np.log(x / (100 - x))),
    ("I((x>60)*(x-60))", "I((x > 60) * (x - 60))", lambda x: np.maximum(x - 60, 0)),
    ("I(1-center(x/2))", "I(1 - center(x/2))", None),
    ("log(I(x^2))", "log(I(x**2))", lambda x: 2 * np.log(x)),
]
COMPUTED = [form for form in FORMS if form[2]]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.integers(20, 90, 300), "z": rng.normal(size=300)})
    table["y"] = table.x / 10 + 2 * (table.x > 60) + table.z + rng.normal(size=300)
    return table


@pytest.mark.parametrize(("written", "name", "compute"), COMPUTED)
def test_fit_prediction_and_slope_are_those_of_the_computed_column(table, written, name, compute):
    model = FTestLinearRegression(formula=f"y ~ {written} + z").fit(table)
    plain = FTestLinearRegression().fit(table[["x", "z"]].assign(x=compute(table.x)), table.y)
    assert list(model.coef_names_) == [name, "z"]
    assert_allclose(model.coef_, plain.coef_, rtol=1e-10)
    at = np.array([33.0, 71.0])
    slopes = model.slopes("x", at={"x": at})["estimate"]
    expected = plain.coef_[0] * (compute(at + 1e-4) - compute(at - 1e-4)) / 2e-4
    assert_allclose(slopes, expected, rtol=1e-7)


@pytest.mark.parametrize(("written", "name"), [form[:2] for form in FORMS])
def test_a_chosen_term_is_stored_and_written_back(table, written, name):
    selector = FTestForwardSelector(formula=f"y ~ {written}", include=[written]).fit(table)
    assert selector.estimator_.formula == name
    expected = FTestLinearRegression(formula=name).fit(table, "y").predict(table)
    assert_allclose(from_json(selector.to_json()).predict(table), expected)


@pytest.mark.parametrize("estimator", [FTestLogisticRegression, FTestGLMRegression])
def test_likelihood_models_take_arithmetic(table, estimator):
    table = table.assign(y=1 * (table.y > 6))
    tens = estimator(formula="y ~ I(x / 10)").fit(table)
    assert_allclose(tens.coef_, 10 * estimator(formula="y ~ x").fit(table).coef_)


def test_a_curve_of_arithmetic_has_a_straight_part_that_can_be_written(table):
    model = FTestLinearRegression(formula="y ~ curve(x/10)").fit(table)
    assert list(model.term_table().index) == ["I(x/10)", "curve(I(x/10))"]
    plain = FTestLinearRegression(formula="y ~ curve(x)").fit(table)
    assert_allclose(model.slopes("x")["estimate"], plain.slopes("x")["estimate"])


def test_lazy_tables_and_clipping(table):
    model = FTestLinearRegression(formula="y ~ I((x - 50)/10)*z", clip=True)
    plain = FTestLinearRegression(formula="y ~ x*z", clip=True).fit(table)
    model.fit(pl.from_pandas(table).lazy())
    far = table.assign(x=2 * table.x - 60)
    assert_allclose(model.predict(far), plain.predict(far))


def test_a_comparison_keeps_a_gap(table):
    gaps = table.assign(x=table.x.mask(table.index < 3))
    with pytest.raises(ValueError, match="'x'"):
        FTestLinearRegression(formula="y ~ I(x > 60)").fit(gaps)
    model = FTestLinearRegression(formula="y ~ I(x > 60)", missing="drop").fit(gaps)
    assert np.isnan(model.predict(gaps)).tolist() == [True] * 3 + [False] * 297


@pytest.mark.parametrize("term", ["I(x > 0.6)", "sqrt(x - 0.2)"])
def test_rounding_does_not_move_a_value_over_an_edge(table, term):
    table = table.assign(x=table.x / 100)
    column = table.x > 0.6 if ">" in term else np.sqrt(table.x - 0.2)
    table["near"] = column + 1e-5 * table.z
    assert FTestLinearRegression(formula=f"y ~ near + {term}").fit(table).coef_.all()


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ poly(x, 2)", r"x \+ I\(x\*\*2\)"),
        ("y ~ ns(x, df=4)", r"Write curve\(x\)"),
        ("y ~ bs(x)", r"Write curve\(x\)"),
        ("cbind(y, z) ~ x", 'weight_type="frequency"'),
        ("y ~ I(x / z)", r"reads x and z.*table\.assign"),
        ("y ~ log(x, 2)", r"log2\(x\)"),
        ("y ~ I(40 < x < 60)", "Multiply them"),
        ("y ~ I(x > 40 & x < 60)", "Multiply them"),
        ("y ~ I(x == 'a')", "reference="),
        ("y ~ I(3)", "reads no column"),
        ("y ~ I(missing(x) * 2)", "on its own"),
        ("y ~ I(curve(x) / 2)", "outermost"),
        ("y ~ log(x - 20)", r"log\(x - 20\) is not defined .* where x is 20"),
        ("y ~ I(x / 0)", "not defined in 300 row"),
        ("y ~ I(x + print(1))", "unknown function 'print'"),
    ],
)
def test_what_is_refused_says_what_to_write(table, formula, advice):
    with pytest.raises(ValueError, match=advice):
        FTestLinearRegression(formula=formula).fit(table)


def test_two_offsets_are_to_be_multiplied(table):
    with pytest.raises(ValueError, match="their product"):
        FTestGLMRegression(formula="y ~ offset(log(x)) + offset(log(z))").fit(table)


def test_a_label_finds_its_term_however_it_is_spaced(table):
    model = FTestLinearRegression(formula="y ~ I(x / 10) + z").fit(table)
    assert "Decades" in str(model.summary(labels={"I(x / 10)": "Decades", "z": "Other"}))


@pytest.mark.parametrize("test", ["x > 0.3", "x == 0.3", "0.7 <= x"])
def test_a_float32_equals_the_decimal_that_it_stands_for(table, test):
    table = table.assign(x=table.x // 10 / 10)
    model = FTestLinearRegression(formula=f"y ~ I({test})")
    expected = np.polyfit(1.0 * table.eval(test), table.y, 1)[:1]
    assert_allclose(model.fit(table.astype({"x": "float32"})).coef_, expected)


@pytest.mark.parametrize("step", ["I(n > 0)", "I((n > 0) * (n < 3))"])
def test_a_comparison_is_held_at_its_share_like_a_column_of_zeros_and_ones(step):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"n": rng.poisson(0.3, 200), "g": rng.choice(["a", "b"], 200)})
    table["flag"] = (table["n"] > 0) & (table["n"] < (3 if "<" in step else np.inf))
    target = table["flag"] + rng.normal(size=200)
    found, expected = (
        FTestLinearRegression(formula=f"g*{term}").fit(table, target).marginal_means("g")
        for term in (step, "flag")
    )
    assert_allclose(found, expected)
    assert found.attrs["held"] == {step: pytest.approx(table["flag"].mean())}
