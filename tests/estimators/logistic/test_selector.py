"""The logistic selector as a classifier and as a transformer, and ``signs`` on both selectors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from sklearn_ftest import FTestForwardSelector, FTestLogisticSelector, from_json
from tests.estimators.logistic.problems import visits

X, Y = visits()


@pytest.mark.parametrize("parameters", [{}, {"firth": True, "cov_type": "HC0"}])
def test_the_chosen_model_is_a_regression_on_the_chosen_columns(parameters):
    selector = FTestLogisticSelector(**parameters).fit(X, Y)
    chosen = selector.transform(X)
    assert list(chosen) == ["a", "b", "ward"]
    refitted = clone(selector.estimator_).fit(chosen, Y)
    assert refitted.get_params().items() >= parameters.items()
    assert_frame_equal(selector.estimator_.coef_table(), refitted.coef_table())
    assert_frame_equal(selector.estimator_.term_table(), refitted.term_table())
    assert_frame_equal(selector.predict_interval(X), refitted.predict_interval(chosen))


def test_with_nothing_chosen_it_predicts_the_share_of_events():
    with pytest.warns(UserWarning, match="No feature was selected"):
        selector = FTestLogisticSelector().fit(X[["noise"]], Y)
    for each in selector, from_json(selector.to_json()), from_json(selector.to_json(False)):
        assert_allclose(each.predict_proba(X[["noise"]])[:, 1], np.mean(Y == "yes"))
        assert set(each.estimator_.predict(each.transform(X[["noise"]]))) == {"no"}


def test_with_nothing_chosen_and_no_intercept_the_odds_are_even():
    with pytest.warns(UserWarning, match="No feature was selected"):
        selector = FTestLogisticSelector(fit_intercept=False).fit(X[["noise"]], Y)
    for each in selector, from_json(selector.to_json()):
        assert_allclose(each.predict_proba(X[["noise"]]), 0.5)
        assert "Stopped" in str(each.summary())
        assert "z" in each.estimator_.coef_table()


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("weight", [1, 1000])
def test_robust_errors_do_not_favour_a_rare_flag_with_no_events(direction, weight):
    flagged = X.assign(flag=X.index.isin(X.index[Y == "no"][:2]))
    selector = FTestLogisticSelector(cov_type="HC0", direction=direction, weight_type="precision")
    selector.fit(flagged, Y, sample_weight=np.full(len(X), weight))
    assert selector.get_feature_names_out().tolist() == ["a", "b", "ward"]


def test_under_robust_errors_nothing_follows_a_perfect_predictor():
    leaked = X.assign(leak=(Y == "yes") + np.linspace(0, 0.9, len(X)))
    with pytest.warns(UserWarning, match="separated"):
        selector = FTestLogisticSelector(cov_type="HC0").fit(leaked, Y)
    assert selector.step_table()["feature"].tolist() == ["leak"]


@pytest.mark.parametrize("criterion", ["f", "aic"])
def test_a_two_way_search_drops_the_noise_beside_a_score_that_separates(criterion):
    selector = FTestLogisticSelector(direction="both", start=[0, 1, 2, 3], criterion=criterion)
    for seed in range(5):
        scores = np.random.default_rng(seed).integers(0, 4, (300, 4))
        with pytest.warns(UserWarning, match="separated"):
            selector.fit(scores, scores[:, 0] > 1)
        assert selector.get_support(indices=True).tolist() == [0]


def test_before_a_forest():
    forest = RandomForestClassifier(10, random_state=0)
    pipeline = make_pipeline(FTestLogisticSelector(output="coded"), clone(forest)).fit(X, Y)
    coded = np.column_stack([X.a, X.b, X.ward == "north", X.ward == "west"])
    assert_array_equal(pipeline.predict_proba(X), forest.fit(coded, Y).predict_proba(coded))


@pytest.mark.parametrize("kind", [FTestLogisticSelector, FTestForwardSelector])
def test_signs_bar_an_entry_and_are_stored(kind):
    selector = from_json(kind(signs={"a": 1, "b": 1}).fit(X, Y == "yes").to_json())
    assert selector.get_feature_names_out().tolist() == ["a", "ward"]
    assert "signs" in selector.stop_reason_
    assert selector.signs == {"a": 1, "b": 1}
