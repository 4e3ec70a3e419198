"""The event, sampling weights, and the rows that a model keeps."""

import gc
import pickle
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special
from sklearn.model_selection import cross_val_score

from sklearn_ftest import FTestLogisticRegression, FTestLogisticSelector, from_json

KINDS = FTestLogisticRegression, FTestLogisticSelector
CASES = pd.read_csv(Path(__file__).parents[2] / "tables/case_control.csv")
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "c"]).assign(g=list("pqrs") * 100)
Y = pd.Series(rng.random(400) < special.expit(X.a - X.b / 2 - 1), name="y")
WEIGHTS = rng.gamma(2, 0.5, 400)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_lazy", [False, True])
def test_the_event_is_the_later_declared_level(kind, is_lazy):
    table = CASES.astype({"y": pd.CategoricalDtype(["Control", "Case"])})
    if is_lazy:
        table = pl.from_pandas(CASES).cast({"y": pl.Enum(["Control", "Case"])}).lazy()
    plain, rows = kind().fit(CASES, "y"), CASES.drop(columns="y")
    for model in (fitted := kind().fit(table, "y"), from_json(fitted.to_json())):
        assert (model.event_, plain.event_) == ("Case", "Control")
        assert model.classes_.tolist() == ["Case", "Control"]
        assert_allclose(model.coef_table().odds_ratio["age"], 1.130030364, 1e-8)
        assert_allclose(model.predict_proba(rows), plain.predict_proba(rows), 1e-7)
        assert_array_equal(model.predict(rows), plain.predict(rows))
        assert_allclose(model.predict_terms(rows), -plain.predict_terms(rows), 1e-7)
        assert_allclose(model.predict_interval(rows).prediction, model.predict_proba(rows)[:, 0])
        assert model.score(CASES, "y") == plain.score(CASES, "y")


def test_attributes_follow_the_classes():
    model, plain = (FTestLogisticRegression(event=e).fit(X, Y) for e in (False, None))
    for name in "coef_", "intercept_", "zvalues_", "pvalues_", "intercept_zvalue_":
        assert_allclose(getattr(model, name), getattr(plain, name), 1e-7)
    assert_allclose(model.coef_table().coef, -plain.coef_table().coef, 1e-7)
    small = from_json(model.to_json(inference=False))
    assert_allclose(small.decision_function(X), plain.decision_function(X), 1e-7)
    assert_allclose(model.predict_log_proba(X), np.log(plain.predict_proba(X)), 1e-7)


@pytest.mark.parametrize("cov_type", ["auto", "HC1"])
def test_signs_are_about_the_event(cov_type):
    selector = FTestLogisticSelector(event=False, signs={"a": -1, "b": -1}, cov_type=cov_type)
    assert selector.fit(X, Y).get_feature_names_out().tolist() == ["a"]
    assert selector.estimator_.event_ is np.False_


def test_an_event_that_is_no_class_is_refused():
    with pytest.raises(ValueError, match=r"event='died' is not a class of .*'y'.*'False', 'True'"):
        FTestLogisticRegression(event="died").fit(X, Y)


@pytest.mark.parametrize("kind", KINDS)
def test_padded_labels_are_in_numpys_order(kind):
    labels = Y.map({True: " Dead", False: "Alive"})
    assert kind().fit(X, labels).classes_.tolist() == [" Dead", "Alive"]
    aucs = (cross_val_score(kind(), X, y, scoring="roc_auc") for y in (labels, Y))
    assert_allclose(*aucs)


def test_sampling_weights_get_robust_errors():
    model = FTestLogisticRegression().fit(X[["a", "b"]], Y, WEIGHTS * 1e4)
    peer = sm.GLM(
        Y * 1.0, sm.add_constant(X[["a", "b"]]), sm.families.Binomial(), var_weights=WEIGHTS
    )
    expected = peer.fit(cov_type="HC0", tol=1e-12).bse * (400 / 397) ** 0.5
    assert_allclose(model.coef_table().stderr, expected, 1e-6)


@pytest.mark.filterwarnings("ignore:The classes are separated")
@pytest.mark.parametrize("size", [1 / WEIGHTS.sum(), 1e4])
@pytest.mark.parametrize("options", [{}, {"criterion": "aic"}, {"direction": "backward"}])
def test_the_scale_of_sampling_weights_changes_no_test(size, options):
    table = X.assign(rare=Y & (X.c > 1.2))
    one, other = (FTestLogisticSelector(**options).fit(table, Y, WEIGHTS * k) for k in (1, size))
    assert one.estimator_.firth_
    assert_allclose(one.coef_table(), other.coef_table(), 1e-5)
    for name in "term_table", "step_table", "excluded_table":
        assert_allclose(getattr(one, name)().chi2, getattr(other, name)().chi2, 1e-5)


def test_events_are_counted_with_their_frequencies():
    model = FTestLogisticRegression(weight_type="frequency").fit(X, Y, np.full(400, 2))
    assert f"in {2 * Y.sum()} observations" in str(model.summary())


def test_a_small_model_has_a_copy_of_its_own():
    rows, weights = sparse.csr_array(X[["a", "b"]].clip(lower=0)), WEIGHTS.copy()
    model, expected = (
        FTestLogisticRegression(cov_type="nonrobust").fit(rows, Y, weights) for _ in "12"
    )
    expected = expected.term_table()
    rows.data[:], weights[:] = 1.0, 1.0
    pd.testing.assert_frame_equal(model.term_table(), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_model_keeps_no_rows(kind, request):
    exact = kind(formula="a + b + g").fit(X, Y)
    request.getfixturevalue("large_tables")
    table = X.copy()
    model, reference = kind(formula="a + b + g").fit(table, Y), weakref.ref(table)
    del table
    gc.collect()
    assert reference() is None
    for each in model, from_json(model.to_json()), pickle.loads(pickle.dumps(model)):
        assert each.term_table().attrs["test"] == "Wald"
        assert_allclose(each.term_table().p["a"], exact.coef_table().p["a"], 1e-6)
        assert_allclose(each.term_table(X, Y), exact.term_table(), 1e-6)
        assert str(each.summary(X, Y)) == str(exact.summary(X, Y))
    lazy = pl.from_pandas(X.assign(y=Y)).lazy()
    assert_allclose(model.term_table(lazy, "y"), exact.term_table(), 1e-6)
    assert ("keeps no rows" in str(model.summary())) == ("g" in model.term_table().index)
    with pytest.raises(ValueError, match="not the rows and weights that were fitted"):
        model.term_table(X.assign(a=X.a.mask(X.index == 0, 3.0)), Y)


def test_f_test_is_the_likelihood_ratio_test():
    full, rest = (
        sm.Logit(Y * 1, sm.add_constant(X[c])).fit(disp=0) for c in (["a", "b", "c"], ["a"])
    )
    test = FTestLogisticRegression().fit(X[["a", "b", "c"]], Y).f_test(["b", "c"])
    assert_allclose(test.f * test.df_num, 2 * (full.llf - rest.llf), 1e-7)
