"""Stored estimators answer as the originals do, and files of format 1 still open."""

import inspect
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold

from sklearn_ftest import BestSubsetSelector as Subsets
from sklearn_ftest import FTestForwardSelector as Stepwise
from sklearn_ftest import FTestForwardSelectorCV as Tuned
from sklearn_ftest import FTestLinearRegression, from_json, plot
from sklearn_ftest import FTestLinearRegression as Regression
from tests.helpers.datasets import mixed

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLES = {
    Regression: ["coef_table", "anova_table", "term_table", "covariance_table"],
    Stepwise: ["step_table", "excluded_table", "adjusted_table"],
    Tuned: ["step_table", "excluded_table"],
    Subsets: ["step_table", "excluded_table", "subset_table"],
}


def table(n=120):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(5, 1, (n, 4)), columns=["a", "b", "c", "d"])
    X["kind"] = rng.choice(["x", "y", "z"], n)
    X["grade"] = pd.Categorical(rng.choice([3, 1, 2], n), [3, 2, 1])
    return X, X.a * X.b + (X.c - 5) ** 2 + 3 * (X.kind == "y") + rng.normal(size=n)


X, y = table()
NUMBERS = X[["a", "b", "c", "d"]]
INCOMPLETE = X.assign(a=X.a.mask(X.index % 9 == 0), kind=X.kind.mask(X.index % 31 == 0))
WIDE = np.random.default_rng(1).normal(size=(120, 600))
WEIGHTS = {"sample_weight": 1 + np.arange(120) % 3}
CLASSES = pd.qcut(y, 3, labels=["low", "mid", "high"])
CASES = {
    "plain": (Regression(), X, y, {}),
    "array": (Regression(fit_intercept=False), NUMBERS.to_numpy(np.float32), y, {}),
    "formula": (Regression(formula="a*b + curve(c) + kind*d", cov_type="HC3"), X, y, {}),
    "aliased": (Regression(cov_type="HC1"), X.assign(e=X.a + X.b, f=X.a**2), y, {}),
    "cluster": (Regression(cov_type="cluster"), X, y, {"groups": np.arange(120) % 20}),
    "lags": (Regression(cov_type="HAC", max_lag=2), X, y, {}),
    "frequencies": (Regression(weight_type="frequency"), X, y, WEIGHTS),
    "ambiguous": (Regression(), X, y, WEIGHTS),
    "perfect": (Regression(), X, X.a + X.b, {}),
    "dropped": (Regression(missing="drop"), INCOMPLETE, y, {}),
    "imputed": (Stepwise(missing="impute", min_frequency=10, curves=True), INCOMPLETE, y, {}),
    "products": (Stepwise(interactions=["a", "b"], direction="both", output="coded"), X, y, {}),
    "robust": (Stepwise(cov_type="cluster", direction="both"), X, y, {"groups": X.index % 20}),
    "groups": (Stepwise(feature_groups={"g": ("a", "d")}, requires={"b": ["c"]}), X, y, {}),
    "no intercept": (Stepwise(fit_intercept=False, criterion="aic"), X, y, {}),
    "reference": (Stepwise(formula="a + b + C(kind, reference='y')"), X, y, {}),
    "named target": (Stepwise(include=pd.Series(["d"])), X.assign(y=y), "y", {}),
    "nothing": (Stepwise(f_enter=1e9), X, y, {}),
    "wide": (Stepwise(), WIDE, WIDE[:, 7] + WIDE[:, 9] + y / 20, {}),
    "classes": (Stepwise(output="coded"), X, CLASSES, {}),
    "two classes": (Stepwise(), X, CLASSES == "low", {}),
    "targets": (Stepwise(), X, np.c_[y, X.d + WIDE[:, 0]], {}),
    "tuned": (Tuned(cv=KFold(3), p_enters=np.array([0.01, 0.2])), X, y, {}),
    "subsets": (Subsets("cp", n_best=2), X, y, {}),
}
NEED_A_NUMBER = ["predict", "predict_interval", "score", "adjusted_table"]
# The calls that should raise, stored or not, and what they say. Any other error fails.
REFUSED = {
    "ambiguous": (["summary", "predict_interval", *TABLES[Regression]], "explicit weight_type"),
    "wide": (["adjusted_table"], "no residual df"),
    "imputed": (["adjusted_table"], "confirmed terms"),
    "products": (["adjusted_table"], "confirmed terms"),
    "robust": (["adjusted_table"], "robust cov_type"),
    "two classes": (["adjusted_table"], "two values"),
    "classes": (NEED_A_NUMBER, "needs one numeric target"),
    "targets": (NEED_A_NUMBER, "needs one numeric target"),
    "subsets": (["step_table"], "takes no steps"),
}


def fitted(case):
    estimator, rows, target, more = CASES[case]
    return clone(estimator).fit(rows, target, **more), rows, target


def assert_same(found, expected):
    assert type(found) is type(expected) or np.isscalar(expected)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    else:
        np.testing.assert_array_equal(found, expected)


def assert_same_answer(case, opened, original, method, *args):
    refused, message = REFUSED.get(case, ([], None))
    if method in refused:
        for estimator in (opened, original):
            with pytest.raises(ValueError, match=message):
                getattr(estimator, method)(*args)
        return
    answers = [getattr(estimator, method)(*args) for estimator in (opened, original)]
    assert_same(*(map(str, answers) if method == "summary" else answers))


def calls_on_rows(estimator, rows, target):
    calls = [("predict", rows), ("score", rows, target)]
    if isinstance(rows, pd.DataFrame):
        calls.append(("predict", rows.assign(kind="new")))
    if not isinstance(estimator, Regression):
        calls += [("transform", rows), ("get_feature_names_out",)]
    return calls


def opened_quietly(text):
    with warnings.catch_warnings(action="error"):
        return from_json(text)


@pytest.mark.parametrize("case", CASES)
def test_everything_comes_back(case):
    original, rows, target = fitted(case)
    text = original.to_json()
    opened = opened_quietly(text)
    assert type(opened) is type(original)
    assert opened.to_json() == text
    assert vars(opened).keys() == vars(original).keys()
    for name, value in inspect.getmembers(original):
        if name.endswith("_") and isinstance(value, np.ndarray | float | int | str):
            assert_same(getattr(opened, name), value)
    for call in [*calls_on_rows(original, rows, target), ("predict_interval", rows)]:
        assert_same_answer(case, opened, original, *call)
    for method in ["summary", *TABLES[type(original)]]:
        assert_same_answer(case, opened, original, method)
    if hasattr(original, "estimator_"):
        inner = from_json(original.estimator_.to_json())
        # The chosen model takes inputs, not coded columns.
        is_coded = original.output == "coded"
        chosen = rows[inner.feature_names_in_] if is_coded else original.transform(rows)
        assert_same(inner.coef_table(), original.estimator_.coef_table())
        assert_same(inner.predict(chosen), opened.estimator_.predict(chosen))


@pytest.mark.parametrize("case", CASES)
def test_without_inference_rows_get_the_same_answers(case):
    original, rows, target = fitted(case)
    text = original.to_json(inference=False)
    opened = opened_quietly(text)
    assert opened.to_json(inference=False) == text
    for call in calls_on_rows(original, rows, target):
        assert_same_answer(case, opened, original, *call)
    small, whole = (getattr(each, "estimator_", each) for each in (opened, original))
    for name in ("coef_", "intercept_", "coef_names_"):
        assert_same(getattr(small, name, None), getattr(whole, name, None))


@pytest.mark.parametrize("case", ["plain", "products", "subsets"])
def test_without_inference_the_rest_says_why(case):
    opened = from_json(fitted(case)[0].to_json(inference=False))
    with_rows = {"predict_interval": (X,), "diagnose": (X, y), "partial_fit": (X, y)}
    for name in ["summary", "to_json", *with_rows, *TABLES[type(opened)]]:
        if hasattr(opened, name):
            with pytest.raises(ValueError, match="inference=False"):
                getattr(opened, name)(*with_rows.get(name, ()))
    with pytest.raises(AttributeError, match="inference=False"):
        _ = opened.moments_
    assert str(opened.fit(X, y).summary()) == str(fitted(case)[0].summary())


@pytest.mark.parametrize("kind", [Regression, Stepwise, Subsets])
def test_partial_fit_goes_on(kind):
    original = kind(formula="a*b + curve(c) + kind", missing="impute")
    opened = from_json(original.partial_fit(INCOMPLETE[:70], y[:70]).to_json())
    for estimator in (original, opened):
        estimator.partial_fit(INCOMPLETE[70:], y[70:])
    assert_same(opened.predict(INCOMPLETE), original.predict(INCOMPLETE))


def test_parameters_and_set_output_are_kept():
    original = fitted("groups")[0].set_output(transform="polars")
    opened = from_json(original.to_json())
    assert opened.get_params() == original.get_params()
    assert type(opened.transform(X)).__module__.startswith("polars")


def test_a_splitter_must_be_given_again_to_refit():
    original = fitted("tuned")[0]
    opened = clone(from_json(original.to_json()))
    with pytest.raises(ValueError, match=r"set_params\(cv="):
        opened.fit(X, y)
    assert_same(opened.set_params(cv=KFold(3)).fit(X, y).mse_path_, original.mse_path_)


def test_mistakes():
    with pytest.raises(NotFittedError):
        Regression().to_json()
    with pytest.raises(TypeError, match="write_text"):
        fitted("plain")[0].to_json("model.json")
    with pytest.raises(ValueError, match="damaged"):
        from_json(fitted("plain")[0].to_json()[:-20])


def test_a_plot_says_that_inference_was_left_out():
    text = FTestLinearRegression().fit(*mixed(0)).to_json(inference=False)
    with pytest.raises(ValueError, match="inference=False"):
        plot.CoefficientDisplay.from_estimator(from_json(text))
