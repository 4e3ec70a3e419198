"""Generated terms, against refits of every model from columns that are built here."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold

from oracles.brute_force import (
    assert_same_steps,
    partial_f,
    refitter,
    robust_test,
    stepwise,
    term_blocks,
)
from sklearn_ftest import (
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
    from_json,
)
from sklearn_ftest._linalg.basis import Basis
from sklearn_ftest._model.selection import candidates as problem_module
from sklearn_ftest._search.criteria.robust_moves import RobustMoves

pytestmark = pytest.mark.filterwarnings("ignore:No feature was selected")
BOTH_ON = {"interactions": True, "curves": True}


def table(seed, n=120, p=4, factors=True):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, p)) + 0.7 * rng.normal(size=(n, 1))).add_prefix("x")
    b = rng.normal(size=5) * (rng.random(5) < 0.7)
    y = b[0] * X.x0 * X.x1 + b[1] * np.cos(X.x2) + b[2] * X.x3 / 2 + rng.normal(size=n)
    if factors:
        X.insert(1, "g", rng.choice(list("abc"), n))
        X["h"] = rng.choice(list("uv"), n)
        y += b[3] * (X.g == "b") * X.x3 + b[4] * (X.g == "c") * (X.h == "v")
    return X, y.to_numpy()


def bend(x):
    """The non-linear part of a natural cubic spline, in the truncated power basis."""
    levels = [0.05, 0.35, 0.65, 0.95] if len(x) < 100 else [0.05, 0.275, 0.5, 0.725, 0.95]
    *knots, last = np.quantile(x, levels)
    d = [(np.maximum(x - k, 0) ** 3 - np.maximum(x - last, 0) ** 3) / (last - k) for k in knots]
    return np.hstack([each - d[-1] for each in d[:-1]])


def candidates(X, curves=True, crossed=False):
    """Return every term's columns, and the parents of the generated ones."""
    blocks, auto_parents = term_blocks(X), {}
    for name in X.select_dtypes("number") if curves else ():
        blocks[f"curve({name})"], auto_parents[f"curve({name})"] = bend(blocks[name]), [name]
    for a, b in combinations(X, 2):
        product = blocks[a][:, :, None] * blocks[b][:, None]
        blocks[f"{a}:{b}"], auto_parents[f"{a}:{b}"] = product.reshape(len(X), -1), [a, b]
    for a, b in combinations(X, 2) if crossed else ():
        for first, second in (f"curve({a})", b), (a, f"curve({b})"):
            if {first, second} <= blocks.keys() and 30 * blocks[f"{a}:{b}"].shape[1] <= len(X):
                product = blocks[first][:, :, None] * blocks[second][:, None]
                blocks[f"{first}:{second}"] = product.reshape(len(X), -1)
                auto_parents[f"{first}:{second}"] = [a, b, first, second, f"{a}:{b}"]
    return blocks, auto_parents


def refits(X, y, curves=True, **settings):
    is_auto = not {"p_enter", "f_enter", "criterion"} & settings.keys()
    is_auto &= settings.get("direction") != "backward"
    blocks, auto_parents = candidates(X, curves, crossed=is_auto)
    auto = min(0.05, 1 / len(auto_parents))
    own = None if "p_enter" in settings else (auto, settings.get("p_remove", 2 * auto))
    confirm = robust_test(blocks, y, "HC3") if is_auto else None
    settings["price"] = np.log(len(y)) * is_auto
    return stepwise(
        blocks, y, auto_parents=auto_parents, generated_p=own, confirm=confirm, **settings
    )


SETTINGS = [
    {},
    {"p_enter": 0.15, "p_remove": 0.15},
    {"p_remove": 0.06},
    {"f_enter": 3, "f_remove": 2.9},
    {"criterion": "aic"},
    {"criterion": "bic"},
    {"max_features": 4},
    {"requires": {"x1": ["h"], "x0:x3": ["x2"]}, "include": ["x3"]},
]


@pytest.mark.parametrize("direction", ["forward", "both"])
@pytest.mark.parametrize("seed", range(16))
def test_path_is_that_of_refits(seed, direction, monkeypatch):
    X, y = table(seed, n=(120, 45)[seed % 3 == 0])
    settings = {"direction": direction, **SETTINGS[seed % len(SETTINGS)]}
    expected = refits(X, y, **settings)
    assert_same_steps(FTestForwardSelector(**BOTH_ON, **settings).fit(X, y), expected)
    monkeypatch.setattr(problem_module, "wants_moments", lambda *_: False)
    from_rows = FTestForwardSelector(**BOTH_ON, **settings).fit(X, y)
    assert from_rows.selection_.moments is None
    assert_same_steps(from_rows, expected)


def test_a_curve_that_differs_by_group_is_found():
    X, _ = table(3, n=400)
    y = np.where(X.h == "v", np.cos(2 * X.x0), 0) + np.random.default_rng(0).normal(0, 0.3, 400)
    selector = FTestForwardSelector(**BOTH_ON).fit(X, y)
    assert "curve(x0):h" in set(selector.step_table().feature)
    assert_same_steps(selector, refits(X, y))


def test_a_curved_pair_is_stored_refitted_and_kept_by_partial_fit():
    X, _ = table(3, n=400)
    y = np.where(X.h == "v", np.cos(2 * X.x0), 0) + np.random.default_rng(0).normal(0, 0.3, 400)
    selector, far = FTestForwardSelector(**BOTH_ON).fit(X, y), X.assign(x0=9 * X.x0)
    refitted = FTestLinearRegression(formula=selector.estimator_.formula, clip=True).fit(X, y)
    for model in refitted, from_json(selector.to_json()):
        np.testing.assert_allclose(model.predict(far), selector.predict(far))
    assert "curve(x0):h" in set(selector.partial_fit(X, y).step_table().feature)


def test_backward_path_is_that_of_refits():
    X, y = table(1)
    selector = FTestForwardSelector(**BOTH_ON, direction="backward").fit(X, y)
    assert_same_steps(selector, refits(X, y, direction="backward"))


def test_more_candidates_than_rows():
    X, y = table(2, n=70, p=33, factors=False)
    selector = FTestForwardSelector(interactions=True, direction="both", max_features=6).fit(X, y)
    assert_same_steps(selector, refits(X, y, curves=False, direction="both", max_features=6))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_weights_and_no_intercept(seed, intercept):
    X, y = table(seed, factors=False)
    X, weights = X + 1, np.random.default_rng(seed).uniform(0.2, 3, len(y))
    root, (blocks, auto_parents) = np.sqrt(weights), candidates(X, curves=False)
    blocks = {name: block * root[:, None] for name, block in blocks.items()} | {"1": root[:, None]}
    if not intercept:
        del blocks["1"]
    include = ["1"] if intercept else []
    expected = stepwise(
        blocks, y * root, "both", auto_parents=auto_parents, include=include, fit_intercept=False
    )
    selector = FTestForwardSelector(
        interactions=True, direction="both", p_enter=0.05, fit_intercept=intercept
    )
    assert_same_steps(selector.fit(X, y, sample_weight=weights), expected)


@pytest.mark.parametrize("seed", range(4))
def test_factor_parents_without_an_intercept(seed):
    X, y = table(seed)
    blocks, auto_parents = candidates(X, curves=False)
    blocks |= term_blocks(X, drop_first=False)
    settings = {"direction": "both", "p_enter": 0.05, "fit_intercept": False}
    selector = FTestForwardSelector(interactions=True, **settings).fit(X, y + 1)
    assert_same_steps(selector, stepwise(blocks, y + 1, auto_parents=auto_parents, **settings))


def test_products_that_their_parents_explain():
    X, y = table(4)
    X = X.join(pd.get_dummies(X.pop("g"), dtype=float))
    selector = FTestForwardSelector(interactions=True, p_enter=0.02).fit(X, y)
    assert selector.excluded_table().loc["a:b", "df"] == 0
    assert not {"a:b", "a:c", "b:c"} & set(selector.step_table()["feature"])


@pytest.mark.parametrize("seed", range(3))
def test_excluded_terms_are_tested_as_they_would_enter(seed):
    X, y = table(seed)
    selector = FTestForwardSelector(**BOTH_ON, max_features=2).fit(X, y)
    blocks, auto_parents = candidates(X, crossed=True)
    refit, model = refitter(blocks, y), frozenset(selector.step_table()["feature"])
    for name, row in selector.excluded_table().iterrows():
        given = model.union(auto_parents.get(name, ()))
        df, f, log_p = partial_f(refit, given, given | {name})
        share = 1 - refit(given | {name})[0] / refit(given)[0]
        found = row["df"], row["f"], row["p"], row["partial_r"] ** 2
        np.testing.assert_allclose(found, (df, f, np.exp(log_p), share), rtol=1e-6)
        if name in ("x0:x2", "x2:x3"):
            a, b = (X[parent] - X[parent].mean() for parent in auto_parents[name])
            left = refitter(blocks, a * b)
            assert row["tolerance"] == pytest.approx(left(given)[0] / left(frozenset())[0])


def test_finds_effects_that_have_no_linear_part():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(250, 8))
    X = np.vstack([X, -X])
    y = X[:, 0] * X[:, 1] + X[:, 2] ** 2 + 0.3 * rng.normal(size=500)
    steps = FTestForwardSelector(**BOTH_ON, direction="both").fit(X, y).step_table()
    assert list(steps["feature"][:5]) == ["x2", "curve(x2)", "x0", "x1", "x0:x1"]


@pytest.mark.filterwarnings("ignore:This is a perfect fit")
def test_a_perfect_line_brings_no_generated_term():
    X, _ = table(0)
    selector = FTestForwardSelector(**BOTH_ON).fit(X, 3 * X.x0 + X.x1)
    assert list(selector.step_table()["feature"]) == ["x0", "x1"]


def test_under_one_generated_term_enters_on_noise():
    rng, counts = np.random.default_rng(0), []
    for _ in range(40):
        selector = FTestForwardSelector(**BOTH_ON).fit(
            rng.normal(size=(300, 10)), rng.normal(size=300)
        )
        counts.append(selector.step_table()["feature"].str.contains(r"[:(]").sum())
    # Of 55 candidates, only the 45 products can pay their price at p = 1 / 55.
    assert 0.3 < np.mean(counts) < 1


@pytest.mark.parametrize("seed", range(4))
def test_path_ignores_units_offsets_and_reference_levels(seed):
    X, y = table(seed)
    other = X.assign(x0=X.x0 * 1e-5, x1=X.x1 + 1e6, x2=9 - 40 * X.x2, g=X.g.replace("a", "z"))
    selector = FTestForwardSelector(**BOTH_ON, direction="both")
    expected = selector.fit(X, y).step_table()
    pd.testing.assert_frame_equal(selector.fit(other, y).step_table(), expected, rtol=1e-6)


def test_max_features_counts_the_parents():
    X, _ = table(0, factors=False)
    X = pd.concat([X, -X], ignore_index=True)
    y = X.x0 * X.x1 + np.tile(np.random.default_rng(0).normal(size=120), 2)
    selector = FTestForwardSelector(interactions=["x0", "x1"], max_features=2).fit(X, y)
    assert selector.step_table().empty
    assert selector.stop_reason_ == "max_features reached"
    assert len(selector.set_params(max_features=3).fit(X, y).step_table()) == 3


def test_max_vif_holds_for_the_parents():
    X, _ = table(0, factors=False)
    X["x1"] = X.x0 + 0.1 * X.x1
    selector = FTestForwardSelector(interactions=["x0", "x1"], max_vif=10)
    assert "x0:x1" not in set(selector.fit(X, X.x0 * X.x1 + X.x3).step_table()["feature"])
    assert selector.stop_reason_ == "max_vif bars the next entry"


def test_a_parent_brings_its_group():
    X, _ = table(0, factors=False)
    y = 3 * X.x0 * X.x1 + np.random.default_rng(0).normal(size=120)
    selector = FTestForwardSelector(interactions=True, feature_groups={"G": ["x1", "x3"]})
    steps = selector.fit(X, y).step_table()[:3]
    assert list(zip(steps["feature"], steps["df"], strict=True)) == [
        ("x0", 1),
        ("G", 2),
        ("x0:x1", 1),
    ]


@pytest.mark.parametrize("direction", ["forward", "both"])
def test_listed_thresholds_score_as_in_a_grid_search(direction):
    (X, y), grid, folds = table(3), [0.001, 0.03, 0.1], KFold(3)
    common = {**BOTH_ON, "direction": direction}
    tuned = FTestForwardSelectorCV(p_enters=grid, cv=folds, **common).fit(X, y)
    search = GridSearchCV(
        FTestForwardSelector(**common),
        {"p_enter": grid},
        cv=folds,
        scoring="neg_mean_squared_error",
    ).fit(X, y)
    np.testing.assert_allclose(tuned.mse_path_.mean(axis=1), -search.cv_results_["mean_test_score"])


def test_automatic_grid_scales_both_thresholds():
    (X, y), folds = table(3, p=7), KFold(3)
    tuned = FTestForwardSelectorCV(cv=folds, **BOTH_ON).fit(X, y)
    rule = tuned.selection_.rule
    assert rule.generated_enter / rule.enter == pytest.approx(1 / 43 / 0.05)
    # Like the CV selector, partial_fit neither crosses curves nor confirms terms.
    plain = FTestForwardSelector(**BOTH_ON)
    errors = []
    for a, b in folds.split(X):
        chosen = clone(plain).partial_fit(X.iloc[a], y[a]).estimator_
        # Only a fit on the rows bounds the bend.
        errors.append(np.mean((clone(chosen).fit(X.iloc[a], y[a]).predict(X.iloc[b]) - y[b]) ** 2))
    np.testing.assert_allclose(tuned.mse_path_[list(tuned.p_enters_).index(0.05)], errors)


def test_adjusted_test_of_a_lone_product_is_a_truncated_f():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(80, 2))
    y = 0.6 * X[:, 0] * X[:, 1] + rng.normal(size=80)
    selector = FTestForwardSelector(interactions=True, p_enter=0.05).fit(X, y)
    last = selector.step_table().iloc[-1]
    assert last["feature"] == "x0:x1"
    # Whatever the parents do, the product enters exactly when its own p is below 0.05.
    expected = stats.f.sf(last["f"], 1, 76) / 0.05
    assert selector.adjusted_table().loc["x0:x1", "p_adjusted"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.filterwarnings("ignore:Aliased columns")
def test_confirmation_does_not_refit_for_empty_cells(monkeypatch):
    X, y = table(0, n=400)
    X = X[["g"]].assign(k=np.random.default_rng(0).choice(list("pqr"), 400))
    X.loc[(X.g == "c") & (X.k == "r"), "k"] = "q"
    y = y + 9 * (X.g == "b") * (X.k == "q")
    batches = RobustMoves._batches

    def without_refits(*arguments):
        with monkeypatch.context() as patch:
            patch.delattr(Basis, "extend")
            return batches(*arguments)

    monkeypatch.setattr(RobustMoves, "_batches", without_refits)
    selector = FTestForwardSelector(interactions=True).fit(X, y)
    assert selector.step_table().set_index("feature").loc["g:k", "df"] == 3


def test_a_generated_term_leaves_at_its_own_threshold():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 14))).add_prefix("x")
    selector = FTestForwardSelector(interactions=True, direction="backward", include=list(X))
    steps = selector.fit(X, rng.normal(size=400)).step_table()
    assert 2 / 91 < steps.p.min() < 0.1  # There are 91 pairs. A plain term would have stayed.
    assert (selector.term_table().p.filter(like=":") < 2 / 91).all()


@pytest.mark.parametrize("spread", [2.0, 3.5])
@pytest.mark.parametrize("seed", range(3))
def test_many_candidates_are_ranked_as_with_all_their_digits(seed, spread, monkeypatch):
    """Empty cells are aliased, and the curve of a long tail all but so."""
    rng, n = np.random.default_rng(seed), 3000
    X = pd.DataFrame({name: rng.geometric(0.3, n) % 9 for name in "gh"}).map("l{}".format)
    X = X.assign(region=X.g < "l3", tail=np.exp(spread * rng.normal(size=n)))
    X = X.join(pd.DataFrame(rng.normal(size=(n, 4))).add_prefix("x"))
    y = np.tanh(X["tail"]) + X.x0 * (X.g == "l1") + X.x1 * X.x2 + rng.normal(size=n)
    found = FTestForwardSelector(**BOTH_ON).fit(X, y)
    assert found.moments_.coding.n_columns > 200
    monkeypatch.setattr(problem_module, "RANKING_DIGITS", 11)
    expected = FTestForwardSelector(**BOTH_ON).fit(X, y)
    assert found.step_table().feature.tolist() == expected.step_table().feature.tolist()
    pd.testing.assert_frame_equal(found.coef_table(), expected.coef_table(), rtol=1e-6)
    if spread < 3:  # Under the longer tail, neither search has six digits of its tests.
        pd.testing.assert_frame_equal(found.step_table(), expected.step_table(), rtol=1e-6)
        left_out = [
            each.excluded_table().filter(regex="^(?!.*tail)", axis=0) for each in (found, expected)
        ]
        pd.testing.assert_frame_equal(*left_out, rtol=1e-6)


@pytest.mark.parametrize("gap, noise", [(1e-6, 1e-4), (3e-5, 1e-6)])
def test_a_close_fit_by_two_close_columns_is_not_ranked_as_perfect(gap, noise):
    rng, n = np.random.default_rng(0), 3000
    X = pd.DataFrame(rng.normal(size=(n, 11))).add_prefix("x")
    X["twin"] = X.x0 + gap * rng.normal(size=n)
    y = X.x0 + (X.twin - X.x0) / gap + X.x1 * X.x2 + noise * rng.normal(size=n)
    found = FTestForwardSelector(**BOTH_ON, include=["x0"]).fit(X, y)
    assert found.moments_.coding.n_columns > 200
    design = np.column_stack([np.ones(n), found.set_params(output="matrix").transform(X)])
    rss = np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)
    assert rss == pytest.approx(n * noise**2, rel=0.1)
    assert found.selection_.path.steps[-1].loss == pytest.approx(rss, rel=1e-4)
