"""``signs`` in a least squares search, against a loop of refits."""

import numpy as np
import pandas as pd
import pytest

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, from_json


def table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(200, 6)) + 1.5 * rng.normal(size=(200, 1))).add_prefix("x")
    return X + 3, X @ rng.normal(size=6) + X.x0 * X.x1 + rng.normal(size=200)


@pytest.mark.parametrize("seed", range(6))
def test_path_is_that_of_refits(seed):
    X, y = table(seed)
    signs, chosen = {"x0": 1, "x1": -1, "x2": 1}, []
    while True:
        passing = {}
        for name in X.columns.difference(chosen):
            found = FTestLinearRegression().fit(X[[*chosen, name]], y).coef_table()
            if found.p[name] < 0.05 and not ((found.coef * pd.Series(signs)) < 0).any():
                passing[name] = found.f[name]
        if not passing:
            break
        chosen.append(max(passing, key=passing.get))
    assert list(FTestForwardSelector(signs=signs).fit(X, y).step_table().feature) == chosen


def test_signs_are_those_of_the_table_of_coefficients():
    X, _ = table(0)
    y = 2 * X.x0 + (X.x0 - 3) * (X.x1 - 3) + X.x2 / 10  # At x1 = 0, the slope of x0 is -1.
    selector = FTestForwardSelector(interactions=True, signs={"x0": 1}, max_features=3).fit(X, y)
    assert "x0:x1" not in set(selector.step_table().feature)
    selector.set_params(signs={"x0:x1": 1}).fit(X, y)
    assert selector.estimator_.coef_table().coef["x0"] < 0
    assert from_json(selector.to_json()).selection_.rule == selector.selection_.rule


def test_no_adjusted_test_allows_for_signs():
    with pytest.raises(ValueError, match="do not allow for signs"):
        FTestForwardSelector(signs={"x0": 1}).fit(*table(0)).adjusted_table()


@pytest.mark.parametrize(
    ("signs", "message"), [({"x0": 0}, "Use 1 or -1"), ({"x9": 1}, "x9"), (["x0"], "dict")]
)
def test_bad_signs(signs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FTestForwardSelector(signs=signs).fit(*table(0))


@pytest.mark.parametrize(("sign", "enters"), [(-1, True), (1, False)])
def test_a_parent_that_comes_with_an_interaction_must_have_its_sign(sign, enters):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 2))).add_prefix("x")
    X -= X.mean() + 0.01  # The centred product alone would give x0 a positive slope.
    y = 5 * X.x0 * X.x1 - X.x0 / 2 + 2 * X.x1 + rng.normal(size=200)
    selector = FTestForwardSelector(interactions=True, signs={"x0": sign}).fit(X, y)
    assert ("x0:x1" in set(selector.step_table().feature)) == enters
