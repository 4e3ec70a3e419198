"""Clipping, against unclipped models and straight lines that are put together by hand."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score

from sklearn_ftest import (
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
    FTestLogisticRegression,
    Moments,
    from_json,
)
from tests.helpers.datasets import ROOT

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
y = X.a * X.b + X.c**2 + X.d + rng.normal(0, 0.3, 200)
FAR = 3 * X
HELD = FAR.clip(X.min(), X.max(), axis=1).assign(d=FAR.d)
FORMULA = "y ~ a * b + c + curve(c) + d"
WEIGHTS = rng.integers(1, 4, 200)


def by_hand(f, rows=X, far=FAR, weights=None, intercept=True, *, is_bounded=True):
    """Return L(x) + N, given the unclipped model."""
    held = far.assign(**HELD[["a", "b", "c"]])
    fitted = LinearRegression(fit_intercept=intercept).fit(pd.get_dummies(rows), f(rows), weights)
    lines = [fitted.predict(pd.get_dummies(each)) for each in (rows, held, far)]
    seen, bend = f(rows) - lines[0], f(held) - lines[1]
    assert (bend > seen.max()).any() or (bend < seen.min()).any()
    return lines[2] + (bend.clip(seen.min(), seen.max()) if is_bounded else bend)


def test_a_generated_term_brings_clipping():
    options = {"curves": ["c"], "interactions": ["a", "b"]}
    free = FTestForwardSelector(clip=False, **options).fit(X, y)
    selector = FTestForwardSelector(**options).fit(X, y)
    expected = by_hand(free.predict).clip(y.min(), y.max())
    stored = [from_json(selector.to_json(inference)) for inference in (True, False)]
    for model in (selector, *stored):
        assert_allclose(model.predict(FAR), expected)
        assert_allclose(model.estimator_.predict(FAR), expected)
        assert model.estimator_.clip is True
    assert_allclose(selector.predict(pl.from_pandas(FAR).lazy()).collect()["prediction"], expected)
    assert_allclose(selector.score(FAR, y), r2_score(y, expected))
    assert_allclose(selector.predict_interval(FAR).prediction, expected)
    assert_allclose(selector.predict_terms(FAR).sum(axis=1), by_hand(free.predict))
    means = [m.estimator_.marginal_means("c", at={"c": [30]}) for m in (selector, free)]
    assert_allclose(*means)
    summary = str(selector.summary(adjusted=False))
    bend = free.predict(X) - LinearRegression().fit(X, y).predict(X)
    assert f"{y.max():.7g}" in summary and f"{bend.max():.7g}" in summary


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    "container", [pd.DataFrame, lambda t: pl.from_pandas(t).lazy(), lambda t: dd.from_pandas(t, 3)]
)
def test_weighted_lines_go_on_from_any_source(container, intercept):
    formula = "y ~ a * b + a * c + d"
    options = {"formula": formula, "fit_intercept": intercept, "weight_type": "frequency"}
    table = container(X.assign(y=y, w=WEIGHTS))
    model, free = (
        FTestLinearRegression(clip=clip, **options).fit(table, sample_weight="w")
        for clip in (True, False)
    )
    expected = by_hand(free.predict, weights=WEIGHTS, intercept=intercept)
    assert_allclose(model.predict(FAR), expected.clip(y.min(), y.max()))
    assert_allclose(model.predict_terms(FAR).sum(axis=1), expected)
    assert np.array_equal(model.predict(X), free.predict(X).clip(y.min(), y.max()))


def test_lines_go_on_in_the_logit_and_in_the_log():
    table = X.assign(y=y + rng.logistic(size=200) > 1)
    model, free = (
        FTestLogisticRegression(formula=FORMULA, clip=c).fit(table) for c in (True, False)
    )
    assert_allclose(model.decision_function(FAR), by_hand(free.decision_function))
    assert np.array_equal(model.decision_function(X), free.decision_function(X))
    logged = FTestLinearRegression(formula=f"log(y){FORMULA[1:]}", clip=True).fit(
        X.assign(y=np.exp(y))
    )
    plain = FTestLinearRegression(formula=FORMULA, clip=True).fit(X.assign(y=y))
    assert_allclose(np.log(logged.predict(FAR)), plain.predict(FAR))


def test_absorbed_levels_are_straight_terms():
    levels = {"g": pd.qcut(y, 5, list("pqrst")).astype(str), "h": rng.choice(list("uvw"), 200)}
    rows, far = X.assign(**levels), FAR.assign(**levels)
    free = FTestLinearRegression(formula=f"{FORMULA} + g + h").fit(rows.assign(y=y))
    model = FTestLinearRegression(formula=FORMULA, absorb=["h", "g"], clip=True).fit(
        rows.assign(y=y)
    )
    expected = by_hand(free.predict, rows, far)
    for each in (model, from_json(model.to_json(inference=False))):
        assert_allclose(each.predict(far), expected.clip(y.min(), y.max()))
        assert_allclose(each.predict_terms(far).sum(axis=1), expected)


def test_without_rows_the_bend_has_no_bound():
    formula, table = "y ~ a * b + a * c + d", X.assign(y=y)
    model = FTestLinearRegression(formula=formula, clip=True)
    model.partial_fit(table[:90]).partial_fit(table[90:])
    free = FTestLinearRegression(formula=formula).fit(table)
    expected = by_hand(free.predict, is_bounded=False)
    assert_allclose(model.predict(FAR), expected.clip(y.min(), y.max()))


def test_intervals_count_the_error_of_the_lines():
    model = FTestLinearRegression(formula="y ~ a * b + a * c + d", clip=True).fit(X.assign(y=y))

    def hat(rows, is_bent):
        """Each prediction's weights on the training targets."""
        designs = [
            t.assign(one=1, ab=is_bent * t.a * t.b, ac=is_bent * t.a * t.c) for t in (rows, X)
        ]
        return designs[0].to_numpy() @ np.linalg.pinv(designs[1])

    weights = hat(HELD, 1) + hat(FAR, 0) - hat(HELD, 0)
    found, first = (
        model.predict_interval(FAR, kind="mean"),
        model.predict_interval(X[:1], kind="mean"),
    )
    scale = (first.upper - first.prediction)[0] / np.linalg.norm(hat(X[:1], 1))
    assert_allclose(found.upper - found.prediction, scale * np.linalg.norm(weights, axis=1))


def test_a_forecast_keeps_the_terms_that_cancel_together():
    rows = pd.read_csv(ROOT / "tests/tables/forecast.csv", parse_dates=["date"])
    model = FTestForwardSelector(curves=True).fit(rows[:690], "y")
    assert model.score(rows[690:], "y") > 0.7
    lines = FTestLinearRegression().fit(rows[:690], "y")
    may = rows[rows.month == 5].drop(columns="y")[:100]
    stored = [from_json(model.to_json(inference)) for inference in (True, False)]
    for each in (model, *stored):
        assert_allclose(each.predict(may), lines.predict(may))
    assert_allclose(model.predict_terms(may).sum(axis=1), lines.predict(may))
    found, plain = (
        model.predict_interval(may, kind="mean"),
        lines.predict_interval(may, kind="mean"),
    )
    scale = model.estimator_.residual_std_ / lines.residual_std_
    assert_allclose(found.upper - found.lower, scale * (plain.upper - plain.lower), rtol=1e-4)
    assert "get no bend" in str(model.summary(adjusted=False))


def test_tied_numbers_that_are_held_together_keep_the_bend():
    rows = X.assign(d=X.c + X.d / 50)
    table, formula = rows.assign(y=y), f"{FORMULA} + a:d"
    model, free = (FTestLinearRegression(formula=formula, clip=c).fit(table) for c in (True, False))
    edge = rows.loc[[rows.c.idxmax()]].assign(a=0.0, b=0.0, d=rows.d.max())
    together, apart = edge.assign(c=edge.c + 1, d=edge.d + 1), edge.assign(c=edge.c + 1)
    lines = LinearRegression().fit(rows, y)
    step = lines.predict(together) - lines.predict(edge)
    assert_allclose(model.predict_terms(together).sum(axis=1), free.predict(edge) + step)
    assert_allclose(model.predict_terms(apart).sum(axis=1), lines.predict(apart))


def test_straight_lines_are_clipped_only_on_request():
    free = FTestLinearRegression().fit(X, y).predict(100 * X)
    assert_allclose(FTestForwardSelector(p_enter=1).fit(X, y).predict(100 * X), free)
    model = FTestLinearRegression(clip=True).partial_fit(X[:90], y[:90]).partial_fit(X[90:], y[90:])
    assert_allclose(model.predict(100 * X), free.clip(y.min(), y.max()))
    with pytest.raises(ValueError, match="infinity"):
        model.predict(X.assign(a=np.inf))


def test_coded_output_for_classes_holds_the_inputs():
    selector = FTestForwardSelector(curves=["c"], output="coded", target="classes")
    selector.fit(X[["c"]], X.c.abs() + y / 9 > 1)
    assert_allclose(selector.transform(FAR[["c"]]).c, HELD.c)


@pytest.mark.parametrize("options", [{"clip": True}, {"curves": True, "interactions": True}])
def test_held_out_errors_are_clipped(options):
    tuned = FTestForwardSelectorCV(p_enters=[0.01], **options).fit(X, y)
    selector = FTestForwardSelector(p_enter=0.01, **options)
    expected = cross_val_score(selector, X, y, scoring="neg_mean_squared_error")
    assert_allclose(tuned.mse_path_[0], -expected)


def test_correlations_have_no_range():
    moments = Moments.from_correlation(X.assign(y=y).corr(), 200, target="y")
    with pytest.raises(ValueError, match="range of 'y'"):
        FTestLinearRegression(clip=True).fit_moments(moments)


def test_an_interaction_with_an_indicator_leaves_its_input_free():
    rows = X.assign(a=X.a.mask(X.index < 30), y=X.a + X.b + 30 * X.d)
    options = {"formula": "y ~ a + missing(a) * b + d", "missing": "indicator"}
    clipped, free = (FTestLinearRegression(clip=c, **options).fit(rows) for c in (True, False))
    far = X[:1].assign(a=10.0, d=0.0)
    assert_allclose(clipped.predict(far), free.predict(far))


def test_a_promised_sign_holds_where_the_bend_is_held():
    rows = X.assign(d=X.c**2 + X.d)
    target = 3 * rows.c**2 - rows.d + X.a / 9
    assert LinearRegression().fit(rows[["c", "d"]], target).coef_[1] > 0
    selector = FTestForwardSelector(curves=["c"], signs={"d": -1}, include=["c", "curve(c)"])
    selector.fit(rows[["c", "d"]], target)
    sums = selector.predict_terms(pd.DataFrame({"c": 0, "d": range(-30, 30)})).sum(axis=1)
    assert_allclose(np.diff(sums), selector.coef_table().coef["d"])
