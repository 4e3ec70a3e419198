"""Split tests and the forest comparison of a logistic selector, against refits by statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from sklearn_ftest import FTestLogisticSelector, compare_with_forest
from sklearn_ftest._model.resampling.resamples import Resampler

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 3)), columns=["line", "bend", "noise"])
Y = (RNG.random(400) < special.expit(1.5 * X.line + 1.5 * X.bend**2 - 2)).to_numpy()
LABELS, FIRMS = np.where(Y, "yes", "no"), np.arange(400) % 20


def peer(rows, columns):
    return sm.Logit(Y[rows], sm.add_constant(X[columns][rows])).fit(disp=False, tol=1e-12)


@pytest.fixture
def second_halves(monkeypatch):
    halves, shares = [], Resampler.halves

    def recorded(self, generator):
        first, second = shares(self, generator)
        halves.append(second)
        return first, second

    monkeypatch.setattr(Resampler, "halves", recorded)
    return halves


def one_split(X=X, cov_type="nonrobust", **keywords):
    selector = FTestLogisticSelector(max_features=1, cov_type=cov_type, weight_type="frequency")
    return selector.stability_table(X, LABELS, n_splits=1, random_state=0, **keywords)


def test_a_stratified_half_tests_by_likelihood_ratio(second_halves):
    table, (rows,) = one_split(), second_halves
    assert abs(Y[rows].sum() - Y.sum() / 2) <= 0.5
    assert_allclose(table.p_split, [2 * peer(rows, ["line"]).llr_pvalue, 1, 1], 1e-6)


@pytest.mark.parametrize("groups", [FIRMS, None])
def test_robust_halves_leave_out_each_cluster_or_row(second_halves, groups):
    table = one_split(cov_type="HC1" if groups is None else "nonrobust", groups=groups)
    (rows,) = second_halves
    fit, units = peer(rows, ["line"]), (np.arange(400) if groups is None else groups)[rows]
    design, p = fit.model.exog, fit.predict()
    changes = []
    for unit in np.unique(units):
        rest, weights = design[units != unit], (p * (1 - p))[units != unit]
        score = rest.T @ (Y[rows] - p)[units != unit]
        changes.append(np.linalg.solve(rest.T * weights @ rest, score)[1])
    t, df = fit.params["line"] / np.linalg.norm(changes), np.inf if groups is None else 9
    assert_allclose(table.p_split["line"], 4 * stats.t.sf(t, df), 1e-6)


def test_clustered_errors_do_not_test_what_separates():
    table = one_split(X[["noise"]].assign(leak=Y & (X.line > 0)), groups=FIRMS)
    assert table.loc["leak"].tolist() == [1, 1]


def test_the_forest_comparison_scores_logistic_models():
    selector, forest = FTestLogisticSelector(), RandomForestClassifier(5)
    found = compare_with_forest(X, LABELS, selector=selector, forest=forest, cv=3, random_state=0)
    accuracy, features = found.scores.accuracy, found.features
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    assert_allclose(accuracy["all_features"], cross_val_score(plain, X, Y, cv=3).mean())
    assert_allclose(accuracy["stepwise"], cross_val_score(selector, X, Y, cv=3).mean())
    assert accuracy["stepwise_nonlinear"] > accuracy["stepwise"] + 0.05
    assert features.entry_step.dropna().index.tolist() == ["line"]
    fit = sm.GLM(Y, sm.add_constant(X.line), sm.families.Binomial()).fit(tol=1e-14)
    scores = [fit.score_test(exog_extra=X[[name]].to_numpy())[0][0] for name in ("bend", "noise")]
    assert_allclose(
        features.partial_f, [peer(slice(None), ["line"]).tvalues["line"] ** 2, *scores], 1e-5
    )
    assert features.beta.isna().all()
    assert "curve(bend)" in features.nonlinear_terms["bend"]


def test_frequencies_are_split_and_tested_as_rows(second_halves):
    table, (copies,) = one_split(sample_weight=1 + np.arange(400) % 3), second_halves
    rows = np.repeat(np.arange(400), copies)
    fit = sm.Logit(Y[rows], sm.add_constant(X.line.to_numpy()[rows])).fit(disp=False)
    assert_allclose(table.p_split["line"], 2 * fit.llr_pvalue, 1e-6)
