"""Clipping, against an unclipped model given inputs that were clipped by hand."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score

from sklearn_ftest import (
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
    Moments,
    from_json,
)

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
y = X.a * X.b + X.c**2 + X.d + rng.normal(0, 0.3, 200)
FAR = 3 * X
HELD = FAR.clip(X.min(), X.max(), axis=1).assign(d=FAR.d)


def test_a_generated_term_brings_clipping():
    options = {"curves": ["c"], "interactions": ["a", "b"]}
    free = FTestForwardSelector(clip=False, **options).fit(X, y)
    selector = FTestForwardSelector(**options).fit(X, y)
    expected = free.predict(HELD).clip(y.min(), y.max())
    stored = [from_json(selector.to_json(inference)) for inference in (True, False)]
    for model in (selector, *stored):
        assert_allclose(model.predict(FAR), expected)
        assert_allclose(model.estimator_.predict(FAR), expected)
        assert model.estimator_.clip is True
    assert_allclose(selector.predict(pl.from_pandas(FAR).lazy()).collect()["prediction"], expected)
    assert_allclose(selector.score(FAR, y), r2_score(y, expected))
    found, plain = selector.predict_interval(FAR), free.predict_interval(HELD)
    assert_allclose(found.upper - expected, plain.upper - plain.prediction)
    means = [m.estimator_.marginal_means("c", at={"c": [30]}) for m in (selector, free)]
    assert_allclose(*means)
    assert f"{y.max():.7g}" in str(selector.summary(adjusted=False))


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
