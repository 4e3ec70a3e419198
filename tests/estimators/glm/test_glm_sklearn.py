"""scikit-learn's tools get from these regressors what they get from its own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import is_regressor
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import d2_tweedie_score, mean_poisson_deviance
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sklearn_ftest import FTestGLMRegression, FTestGLMSelector, from_json
from tests.estimators.glm.problems import POWERS, each_family, each_kind, policies


def theirs(power):
    return TweedieRegressor(power=power, alpha=0, solver="newton-cholesky", tol=1e-12)


@each_kind
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("parameters", [{}, {"family": "tweedie", "missing": "drop"}], ids=str)
def test_check_estimator(kind, parameters):
    results = check_estimator(kind(**parameters), on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert is_regressor(kind())


@each_kind
@each_family
@pytest.mark.parametrize("weights", [None, np.arange(200) % 4], ids=["unweighted", "weighted"])
def test_the_score_is_the_share_of_deviance_explained(kind, family, weights):
    X, y = policies(family)
    model = kind(family=family, exposure="years").fit(X[:200], y[:200])
    X, y = X[200:], y[200:]
    expected = d2_tweedie_score(y, model.predict(X), sample_weight=weights, power=POWERS[family])
    assert model.score(X, y, weights) == pytest.approx(expected, rel=1e-9)


@each_kind
def test_a_grid_search_with_the_exposure_in_x(kind):
    X, y = policies()
    X = X[["a", "b", "years"]]
    grid = {"family": ["quasipoisson", "tweedie"]}
    search = GridSearchCV(
        kind(exposure="years"), grid, scoring="neg_mean_poisson_deviance", error_score="raise"
    ).fit(X, y)
    for family, found in zip(grid["family"], search.cv_results_["mean_test_score"], strict=True):
        # A model of the rate with these weights has the estimating equations of the offset.
        power, numbers, years = POWERS[family], X[["a", "b"]].to_numpy(), X.years.to_numpy()
        rate, weights, losses = y / years, years ** (2 - power), []
        for train, test in KFold().split(X):
            fit = theirs(power).fit(numbers[train], rate[train], weights[train])
            losses.append(mean_poisson_deviance(y[test], fit.predict(numbers[test]) * years[test]))
        assert -found == pytest.approx(np.mean(losses))


@each_kind
@pytest.mark.parametrize("family", ["quasipoisson", "gamma", "tweedie"])
def test_the_last_step_of_a_pipeline(kind, family):
    X, y = policies(family)
    X = X[["a", "b"]]
    found = make_pipeline(StandardScaler(), kind(family=family)).fit(X, y).predict(X)
    assert_allclose(found, theirs(POWERS[family]).fit(X, y).predict(X), 1e-6)


@pytest.mark.filterwarnings("ignore:No feature was selected")
@pytest.mark.parametrize(
    ("formula", "names"),
    [
        (None, ["a", "b", "region", "years"]),
        ("a + noise + log(years)", ["a", "years"]),
        ("noise", ["years", "constant"]),
        ("noise + log(years)", ["years", "constant"]),
    ],
)
def test_a_selector_hands_on_the_exposure(formula, names):
    X, y = policies()
    fitted = FTestGLMSelector(exposure="years", formula=formula).fit(X, y)
    for selector in fitted, from_json(fitted.to_json()), from_json(fitted.to_json(False)):
        chosen = selector.transform(X)
        assert list(chosen) == list(selector.get_feature_names_out()) == names
        assert set(X.columns[selector.support_]) == set(names) - {"constant"}
        assert_allclose(selector.estimator_.predict(chosen), fitted.predict(X))


def test_a_selector_feeds_a_regression():
    X, y = policies()
    steps = FTestGLMSelector(exposure="years"), FTestGLMRegression(exposure="years")
    pipeline = make_pipeline(*steps).fit(X, y)
    assert_allclose(pipeline.predict(X), pipeline[0].predict(X), 1e-7)
