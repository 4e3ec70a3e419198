"""A notebook can list and show an estimator in any state."""

import inspect
import pickle

import pytest
from sklearn.utils import estimator_html_repr

from sklearn_ftest import BestSubsetSelector, FTestLinearRegression, from_json
from sklearn_ftest import FTestForwardSelector as Selector
from sklearn_ftest import FTestForwardSelectorCV as SelectorCV
from tests.helpers.datasets import mixed

X, Y = mixed(0)
CASES = [(kind, Y) for kind in (FTestLinearRegression, Selector, SelectorCV, BestSubsetSelector)]
CASES += [(kind, (Y.median() < Y).astype("category")) for kind in (Selector, SelectorCV)]


@pytest.mark.parametrize(("kind", "y"), CASES)
@pytest.mark.parametrize("inference", [True, False])
def test_a_stored_estimator_can_be_listed_and_shown(kind, y, inference):
    estimator = from_json(kind().fit(X, y).to_json(inference=inference))
    assert "n_features_in_" in dir(estimator)
    assert "fit" in dict(inspect.getmembers(estimator))
    assert kind.__name__ in estimator_html_repr(estimator)


def test_the_chosen_regression_is_that_of_the_last_fit_whenever_it_is_read():
    selector = Selector(cov_type="HC1").fit(X, Y)
    expected = Selector(cov_type="HC1").fit(X, Y).estimator_
    selector.set_params(cov_type="nonrobust", fit_intercept=False, formula="absent")
    with pytest.raises(ValueError, match="absent"):
        selector.fit(X, Y)
    for each in (pickle.loads(pickle.dumps(selector)), selector):
        assert each.estimator_ is each.estimator_
        assert each.estimator_.to_json() == expected.to_json()
    assert selector.set_params(formula=None).fit(X, Y).estimator_.intercept_ == 0


@pytest.mark.parametrize(
    ("kind", "name"), [(FTestLinearRegression, "r2_"), (Selector, "estimator_")]
)
def test_derived_attributes_come_with_the_fit(kind, name):
    with pytest.raises(AttributeError, match=name):
        getattr(kind(), name)
    assert name in dir(kind().fit(X, Y))
