"""Attributes, predictions and accuracy, against statsmodels and scikit-learn's metrics."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import accuracy_score

from sklearn_ftest import FTestLogisticRegression
from tests.estimators.logistic.problems import each_kind, visits

X, Y = visits()
EVENT = (Y == "yes").to_numpy()


def glm(design):
    return sm.GLM(EVENT * 1.0, design, sm.families.Binomial()).fit(tol=1e-13)


@pytest.mark.parametrize("intercept", [True, False])
def test_attributes_and_predictions_are_those_of_statsmodels(intercept):
    model = FTestLogisticRegression(fit_intercept=intercept).fit(X, Y)
    coded = pd.get_dummies(X, drop_first=intercept, dtype=float).to_numpy()
    design = sm.add_constant(coded) if intercept else coded
    expected, first = glm(design), int(intercept)
    assert_allclose(model.coef_, expected.params[None, first:], strict=True)
    assert_allclose(model.intercept_, expected.params[:1] * intercept, strict=True)
    assert_allclose(model.stderr_, expected.bse[first:])
    assert_allclose(model.zvalues_, expected.tvalues[first:])
    assert_allclose(model.pvalues_, expected.pvalues[first:], rtol=1e-6)
    assert_allclose(model.intercept_stderr_, expected.bse[0] if intercept else np.nan)
    assert_allclose([model.deviance_, model.aic_], [expected.deviance, expected.aic])
    assert_allclose([model.bic_, model.df_resid_], [expected.bic_llf, expected.df_resid])
    if intercept:
        assert_allclose(model.pseudo_r2_, expected.pseudo_rsquared("mcf"))
    fitted = expected.fittedvalues
    assert_allclose(model.decision_function(X), design @ expected.params, atol=1e-9)
    assert_allclose(model.predict_proba(X), np.column_stack([1 - fitted, fitted]))
    assert_array_equal(model.predict(X), np.where(fitted > 0.5, "yes", "no"))
    interval = expected.get_prediction(design).summary_frame(alpha=0.1).drop(columns="mean_se")
    assert_allclose(model.predict_interval(X, 0.9), interval)


TARGETS = {
    "bool": EVENT,
    "int8": EVENT.astype(np.int8) * 2 - 1,
    "float32": EVENT.astype(np.float32),
    "unicode": np.where(EVENT, "yes", "no"),
    "bytes": np.where(EVENT, b"yes", b"no"),
    "padded": pd.Series(np.where(EVENT, " >50K", " <=50K")),
    "nullable": pd.Series(EVENT, dtype="boolean"),
    "unsorted category": Y.astype(pd.CategoricalDtype(["yes", "unused", "no"])),
    "unsorted enum": pl.Series(Y.tolist(), dtype=pl.Enum(["yes", "no"])),
    "category of numbers": pd.Categorical(EVENT * 5, [5, 0]),
}


@each_kind
@pytest.mark.parametrize("y", TARGETS.values(), ids=TARGETS)
def test_classes_are_sorted_and_keep_their_type(kind, y):
    model, expected = kind().fit(X, y), kind().fit(X, EVENT * 1)
    classes = np.unique(np.asarray(y))
    assert_array_equal(model.classes_, classes, strict=True)
    assert_array_equal(model.predict(X), classes[expected.predict(X)], strict=True)
    assert model.score(X, y) == pytest.approx(accuracy_score(EVENT, expected.predict(X)))


@each_kind
@pytest.mark.parametrize("y", [Y, EVENT, EVENT * 1, EVENT + 2**60])
def test_an_incomplete_row_gets_no_class(kind, y):
    gappy = X.assign(a=X.a.mask(X.index < 40))
    model = kind(missing="drop").fit(gappy, y)
    labels, complete = model.predict(gappy), model.predict(gappy[40:])
    assert pd.isna(labels[:40]).all()
    assert labels[40:].tolist() == complete.tolist()
    assert np.isnan(model.predict_proba(gappy)[:40]).all()
    assert model.predict_interval(gappy)[:40].isna().all(axis=None)
    weights, guessed = np.linspace(0, 2, len(X)), np.append([model.classes_[0]] * 40, complete)
    expected = accuracy_score(y, guessed, sample_weight=weights)
    assert model.score(gappy, y, weights) == pytest.approx(expected)


def test_score_takes_one_class_but_no_other_coding():
    model = FTestLogisticRegression().fit(X, Y)
    assert model.score(X[EVENT], Y[EVENT]) == pytest.approx(
        np.mean(model.predict(X[EVENT]) == "yes")
    )
    with pytest.raises(ValueError, match="classes that were not seen in fit"):
        model.score(X, EVENT)


def test_a_coefficient_that_diverges_is_nan():
    with pytest.warns(UserWarning, match="separated"):
        model = FTestLogisticRegression(firth=False).fit(X, EVENT & (X.ward != "north"))
    for figures in model.coef_[0], model.stderr_, model.pvalues_:
        assert model.coef_names_[np.isnan(figures)].tolist() == ["ward[north]"]
    assert not model.firth_
    assert not model.predict(X[X.ward == "north"]).any()


def test_ambiguous_weights_withhold_inference():
    weights = 1 + np.arange(len(X)) % 3
    with pytest.warns(UserWarning, match="whole numbers"):
        model = FTestLogisticRegression().fit(X, Y, weights)
    rows = X.index.repeat(weights)
    assert_allclose(model.coef_, FTestLogisticRegression().fit(X.loc[rows], Y[rows]).coef_)
    assert np.isnan([*model.stderr_, *model.pvalues_, model.intercept_stderr_, model.bic_]).all()
    with pytest.raises(ValueError, match="explicit weight_type"):
        model.summary()


@each_kind
def test_clipped_logits_go_on_straight(kind):
    model = kind(formula="a + b + a:b + ward", clip=True)
    model.set_params(**{"include": ["a", "b", "a:b"]} if hasattr(model, "include") else {}).fit(
        X, Y
    )
    straight = sm.add_constant(pd.get_dummies(X[["a", "b", "ward"]], drop_first=True, dtype=float))
    slope = sm.OLS(model.decision_function(X), straight).fit().params["a"]
    far, edge = (model.decision_function(X.assign(a=a)) for a in (100, X.a.max()))
    assert_allclose(far - edge, slope * (100 - X.a.max()))
