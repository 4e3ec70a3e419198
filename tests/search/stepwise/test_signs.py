"""``signs`` in a least squares search, against a loop of refits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from sklearn_ftest import (
    FTestForwardSelector,
    FTestLinearRegression,
    FTestLogisticSelector,
    compare_with_forest,
    from_json,
)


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
    selector = FTestForwardSelector(formula="x0 * x1 + x2", signs={"x0": 1}, max_features=3)
    selector.fit(X, y)
    assert "x0:x1" not in set(selector.step_table().feature)
    selector.set_params(formula=None, interactions=True, signs={"x0:x1": 1}).fit(X, y)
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
def test_an_interaction_must_leave_its_parent_the_sign(sign, enters):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 2))).add_prefix("x")
    X -= X.mean() + 0.01  # The centred product alone would give x0 a positive slope.
    y = 5 * X.x0 * X.x1 - X.x0 / 2 + 2 * X.x1 + rng.normal(size=200)
    selector = FTestForwardSelector(formula="x0 * x1", start=["x0", "x1"], signs={"x0": sign})
    selector.fit(X, y)
    assert ("x0:x1" in set(selector.step_table().feature)) == enters


GENERATING = {"curves": True, "interactions": True}


def bent():
    """The effects of x and g are positive on the whole, and negative in places."""
    rng = np.random.default_rng(0)
    x, z, w = rng.uniform(1, 5, (3, 600))
    X = pd.DataFrame({"x": x, "g": rng.choice(["a", "b"], 600), "z": z, "w": w})
    y = x + 2 * np.sin(2 * x) + (X.g == "b") * (2 * z - 4) + 2 * (w - 3) ** 2
    return X, y + rng.normal(size=600)


def least_effects(selector, X):
    predict = getattr(selector, "decision_function", selector.predict)
    of_x = predict(X.assign(x=X.x + 0.1)) - predict(X)
    return of_x.min(), (predict(X.assign(g="b")) - predict(X.assign(g="a"))).min()


@pytest.mark.parametrize("kind", [FTestForwardSelector, FTestLogisticSelector])
@pytest.mark.parametrize(
    "naming",
    [
        {"signs": {"x": 1, "g": 1}},
        {"signs": {0: 1, "g[b]": 1}},
        {"signs": {"both": 1}, "feature_groups": {"both": ["x", 1]}},
        {"signs": {"log(x)": 1, "g[b]": 1}, "formula": "log(x) + g + z + w"},
    ],
)
def test_a_signed_effect_keeps_its_sign_everywhere(kind, naming):
    X, y = bent()
    y = y > y.median() if kind is FTestLogisticSelector else y
    assert max(least_effects(kind(**GENERATING).fit(X, y), X)) < 0
    selector = kind(**GENERATING, **naming).fit(X, y)
    assert "curve(w)" in set(selector.step_table().feature)
    assert min(least_effects(selector, X)) >= 0
    assert min(least_effects(selector, X.assign(x=X.x * 3, z=X.z - 4))) >= 0


def test_resampling_generates_nothing_for_a_signed_column():
    X, y = bent()
    selector = FTestForwardSelector(**GENERATING, signs={"x": 1, "g": 1})
    found = selector.stability_table(X, y, n_splits=2, random_state=0).frequency
    assert {"curve(w)", "z:w"} <= set(found.index)
    assert [name for name in found.index if "x" in name or "g" in name] == ["x", "g"]
    assert found["curve(w)"] == 1
    selector = FTestForwardSelector(signs={"x": 1})
    tree = DecisionTreeRegressor(max_depth=2)
    terms = compare_with_forest(X, y, selector=selector, forest=tree, cv=2).features.nonlinear_terms
    assert not terms["x"]
    assert "curve(w)" in terms["w"]


@pytest.mark.parametrize("parameter", GENERATING)
def test_a_sign_overrules_a_list(parameter):
    selector = FTestForwardSelector(signs={"x": 1}, **{parameter: ["x", "z", "w"]})
    with pytest.warns(UserWarning, match=f"{parameter} lists 'x', but a column in signs"):
        selector.fit(*bent())
    assert [name for name in selector.selection_.terms.names() if "x" in name] == ["x"]


def test_chunks_generate_nothing_for_a_signed_column():
    X, y = bent()
    selector = FTestForwardSelector(**GENERATING, signs={"x": 1, "g": 1})
    selector = from_json(selector.partial_fit(X[:300], y[:300]).to_json())
    assert min(least_effects(selector.partial_fit(X[300:], y[300:]), X)) >= 0
    with pytest.raises(ValueError, match="signs names 'w', for which the earlier rows"):
        selector.set_params(signs={"x": 1, "g": 1, "w": 1}).partial_fit(X, y)
