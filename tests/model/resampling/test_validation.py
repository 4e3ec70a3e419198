"""validation_table, against a bootstrap that uses only fit, predict and other libraries."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn import metrics
from sklearn.base import clone, is_classifier

from sklearn_ftest import (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestGLMRegression,
    FTestGLMSelector,
    FTestLinearRegression,
    FTestLogisticRegression,
    FTestLogisticSelector,
)

pytestmark = pytest.mark.filterwarnings("error")

N, RESAMPLES = 120, 6


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(N, 3)), columns=list("abc"))
    X["g"] = [*rng.choice(["p", "q"], N - 2), "a rare one", "a rare one"]
    X["years"] = rng.uniform(1, 3, N)
    return X, rng


def target_for(estimator, X, rng):
    if is_classifier(estimator):
        return np.where(X.a + rng.logistic(size=N) > 0, "yes", "no")
    if hasattr(estimator, "family"):
        return rng.poisson(X.years * np.exp(1 + X.a / 2)) + 1
    return (X.a + rng.normal(size=N)).to_numpy()


def measures(model, X, y, weights):
    weighted, offset = {"sample_weight": weights}, None
    if is_classifier(model):
        y, p = y == model.classes_[1], model.predict_proba(X)[:, 1]
        scores = metrics.roc_auc_score(y, p, **weighted), metrics.brier_score_loss(y, p, **weighted)
        line, family = logit(p), sm.families.Binomial()
    elif hasattr(model, "family"):
        p, power = model.predict(X), 2 if model.family == "gamma" else 1
        scores = (metrics.d2_tweedie_score(y, p, power=power, **weighted),)
        offset = np.log(X.years.to_numpy()) * bool(model.exposure)
        line, family = np.log(p) - offset, sm.families.Tweedie(var_power=power)
    else:
        line, family = model.predict(X), sm.families.Gaussian()
        scores = [
            f(y, line, **weighted) for f in (metrics.r2_score, metrics.root_mean_squared_error)
        ]
    fit = sm.GLM(y * 1.0, sm.add_constant(line), family, offset=offset, var_weights=weights)
    return np.array([*scores, fit.fit(tol=1e-13).params[1]])


def by_hand(estimator, X, y, weights=None, groups=None):
    groups = np.arange(N) if groups is None else groups
    n, gaps = groups.max() + 1, []
    counts = getattr(estimator, "weight_type", None) == "frequency"
    with warnings.catch_warnings(action="ignore"):
        apparent = measures(clone(estimator).fit(X, y, weights), X, y, weights)
        for seed in np.random.RandomState(0).randint(2**31 - 1, size=RESAMPLES):
            rng = np.random.default_rng(seed)
            if counts:
                shares = rng.multinomial(weights.sum(), weights / weights.sum())
                drawn = np.arange(N).repeat(shares)
            else:
                drawn = np.sort(rng.integers(n, size=n))
                drawn = np.concatenate([np.flatnonzero(groups == each) for each in drawn])
            own = X.iloc[drawn], y[drawn], None if weights is None or counts else weights[drawn]
            model = clone(estimator).fit(*own)
            trained = np.append(measures(model, *own)[:-1], apparent[-1])
            gaps.append(trained - measures(model, X, y, weights))
    optimism = np.mean(gaps, axis=0)
    return np.column_stack([apparent, optimism, apparent - optimism])


ESTIMATORS = [
    FTestLinearRegression(),
    FTestLinearRegression(absorb="g"),
    FTestForwardSelector(direction="backward"),
    FTestForwardSelector(absorb="g"),
    FTestForwardSelectorCV(),
    BestSubsetSelector(),
    FTestLogisticRegression(),
    FTestLogisticSelector(direction="backward", event="no"),
    FTestGLMRegression(family="gamma"),
    FTestGLMSelector(exposure="years"),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("weighted", [False, True])
def test_equals_a_bootstrap_by_hand(rows, estimator, weighted):
    X, rng = rows
    y, weights = target_for(estimator, X, rng), rng.uniform(0.5, 2, N) if weighted else None
    table = estimator.validation_table(X, y, RESAMPLES, 0, sample_weight=weights)
    assert list(table) == ["apparent", "optimism", "corrected"]
    assert_allclose(table, by_hand(estimator, X, y, weights), atol=1e-6)


@pytest.mark.parametrize("kind", [FTestForwardSelector, FTestLogisticSelector, FTestGLMRegression])
def test_draws_whole_clusters_or_single_observations(rows, kind):
    X, rng = rows
    y, groups, counts = target_for(kind(), X, rng), np.arange(N) % 15, rng.integers(1, 4, N)
    table = kind().validation_table(X.assign(ward=groups), y, RESAMPLES, 0, "ward")
    assert_allclose(table, by_hand(kind(), X, y, groups=groups), atol=1e-6)
    counting = kind(weight_type="frequency")
    table = counting.validation_table(X, y, RESAMPLES, 0, sample_weight=counts)
    assert_allclose(table, by_hand(counting, X, y, counts), atol=1e-6)


def test_a_cluster_drawn_twice_is_two_clusters(rows):
    X, rng = rows
    selector = FTestForwardSelector(cov_type="cluster")
    y = target_for(selector, X, rng)
    table = selector.validation_table(X, y, 60, 0, np.arange(N) % 4)
    assert table.attrs["n_resamples"] == 60


@pytest.mark.parametrize("missing", ["drop", "impute", "indicator"])
def test_apparent_is_the_score_of_the_fit(rows, missing):
    X, rng = rows
    y = target_for(FTestForwardSelector(), X, rng) + 2 * X.b**2 * X.c
    X.loc[:9, "a"], X.loc[10:12, "g"] = np.nan, None
    selector = FTestForwardSelector(missing=missing, curves=True, interactions=True).fit(X, y)
    scored = X.dropna() if missing == "drop" else X
    table = selector.validation_table(X, y, RESAMPLES, 0)
    assert table.apparent["r2"] == pytest.approx(selector.score(scored, y[scored.index]))
    assert table.notna().all(axis=None)


def test_resamples_may_lose_a_reference_level_or_a_class(rows):
    X, _ = rows
    model = FTestLogisticRegression(formula='a + C(g, reference="a rare one")')
    assert model.validation_table(X, np.arange(N) % 2, 30, 0).attrs["n_resamples"] == 30
    table = model.validation_table(X, np.arange(N) < 2, 30, 0)
    assert 15 < table.attrs["n_resamples"] < 30
    assert table.notna().all(axis=None)


def test_a_level_left_with_only_zeros_costs_a_finite_deviance(rows):
    X, rng = rows
    y = np.append(target_for(FTestGLMRegression(), X, rng)[:-2], [0, 1])
    table = FTestGLMRegression(family="tweedie").validation_table(X, y, 30, 0)
    assert 0 < table.corrected["d2"] < table.apparent["d2"]


def test_a_line_that_separates_has_no_slope(rows):
    X, _ = rows
    table = FTestLogisticRegression(formula="a").validation_table(X, X.a > 0, RESAMPLES, 0)
    assert table.corrected["auc"] == pytest.approx(1)
    assert table.loc["slope"].isna().all()


def test_takes_most_of_the_fit_from_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 30)), rng.normal(size=100)
    table = FTestForwardSelector(p_enter=0.15).validation_table(X, y, 30, 0)
    assert table.apparent["r2"] > 0.1
    assert table.corrected["r2"] < 0


@pytest.mark.parametrize(
    ("estimator", "given", "message"),
    [
        (FTestLinearRegression(cov_type="cluster"), {}, r"validation_table\(X, y, groups"),
        (FTestLinearRegression(cov_type="HAC"), {}, "blocks of consecutive periods"),
        (FTestLinearRegression(), {"groups": np.arange(N) % 3}, "at least 4 clusters"),
        (FTestLinearRegression(), {"sample_weight": np.full(N, 3)}, "explicit weight_type"),
        (FTestLinearRegression(), {"n_resamples": 0}, "n_resamples"),
        (FTestForwardSelector(target="classes"), {}, "needs one numeric target"),
    ],
)
def test_refusals(rows, estimator, given, message):
    with pytest.raises(ValueError, match=message):
        estimator.validation_table(rows[0], np.arange(N) % 3, **given)
