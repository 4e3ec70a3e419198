"""The search on several targets, against refits of every model and R's figures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from statsmodels.multivariate.manova import MANOVA

from oracles import brute_force
from oracles.reference import REFERENCE, reference_json
from sklearn_ftest import FTestForwardSelector
from sklearn_ftest._search.rule import Rule, Stop
from sklearn_ftest._search.stepwise.path import search
from tests.helpers.searches import move_test_of

DIRECTIONS = "forward", "backward", "both"
MEASURES = {
    "p": (("p", 0.2, 0.25), {"p_enter": 0.2, "p_remove": 0.25}),
    "f": (("f", 1.5, 1.4), {"f_enter": 1.5, "f_remove": 1.4}),
    "aic": (("aic", 0, 0), {"criterion": "aic"}),
    "bic": (("bic", 0, 0), {"criterion": "bic"}),
}


def joint_test(blocks, Y, form="moments", weights=None, auto_parents=None):
    widths = [block.shape[1] for block in blocks.values()]
    return move_test_of(np.hstack(list(blocks.values())), Y, widths, form, weights, auto_parents)


def run(blocks, Y, direction="forward", measure=("p", 0.05, 0.1), form="moments", **settings):
    test = joint_test(blocks, Y, form, settings.pop("weights", None), settings.get("auto_parents"))
    settings.setdefault("start", frozenset(blocks if direction == "backward" else ()))
    return search(test, Rule(direction, *measure, requires=test.space.auto_parents, **settings))


def step_figures(path):
    return path.test.step_figures(path.null_model, path.steps)


def excluded_figures(path):
    return path.test.excluded_figures(path.excluded)


def problem(seed, widths=(1, 3, 1, 2, 1, 1, 5, 1), n=60, r=3):
    rng = np.random.default_rng(seed)
    common = rng.normal(size=(n, 1))
    blocks = {t: rng.normal(size=(n, width)) + common for t, width in enumerate(widths)}
    signal = sum(blocks[t] @ rng.normal(0, 0.4, (widths[t], r)) for t in (0, 1, 2))
    blocks[4] = signal[:, :1] + rng.normal(0, 0.3, (n, 1))  # It enters early, and may leave.
    return blocks, signal + rng.normal(size=(n, r))


def assert_steps(path, expected):
    found = [("enter" if step.entered else "remove", step.term, step.df) for step in path.steps]
    assert found == [step[:3] for step in expected]
    np.testing.assert_allclose(
        [s.statistic for s in path.steps], [s[3] for s in expected], rtol=1e-7
    )


def as_steps(path):
    return [("enter" if s.entered else "remove", s.term, s.df, s.statistic) for s in path.steps]


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("kind", ["columns", "groups", "generated"])
def test_steps_are_those_of_refits(direction, name, kind):
    measure, settings = MEASURES[name]
    for seed, form in enumerate(["moments", "rows", "sparse", "moments"]):
        blocks, Y = problem(seed, (1,) * 8, r=2 + seed) if kind == "columns" else problem(seed)
        auto_parents = {}
        if kind == "generated":
            blocks |= {8: blocks[5] * blocks[7], 9: blocks[3] * blocks[0], 10: blocks[2] ** 2}
            auto_parents = {8: frozenset({5, 7}), 9: frozenset({0, 3}), 10: frozenset({2})}
            Y = Y + blocks[8] * [1, 0, -1] + blocks[9][:, :1] * [0, 0.5, 0]
        most = 4 if seed == 3 else np.inf
        path = run(blocks, Y, direction, measure, form, auto_parents=auto_parents, max_terms=most)
        settings = settings | {"auto_parents": auto_parents, "max_features": most}
        assert_steps(path, brute_force.stepwise(blocks, Y, direction, **settings))

        refit, chosen = brute_force.refitter(blocks, Y), frozenset(path.chosen)
        figures, total = excluded_figures(path), np.linalg.det(refit(frozenset())[0])
        for i, term in enumerate(path.excluded.terms):
            given = chosen | auto_parents.get(term, frozenset())
            _, f, log_p = brute_force.partial_f(refit, given, given | {term})
            wilks = np.linalg.det(refit(given | {term})[0]) / total
            found = [figures[key][i] for key in ("f", "p", "wilks")]
            np.testing.assert_allclose(found, [f, np.exp(log_p), wilks], rtol=1e-7)


def test_step_figures_are_those_of_a_multivariate_regression():
    blocks, Y = problem(0)
    path = run({0: blocks[1]}, Y)
    found = {
        key: values[0] for key, values in step_figures(pickle.loads(pickle.dumps(path))).items()
    }
    X = np.column_stack([np.ones(60), blocks[1]])
    table = MANOVA(Y, X).mv_test([("term", np.eye(4)[1:])]).results["term"]["stat"]
    keys = "partial_wilks", "df_num", "df_den", "f", "p"
    np.testing.assert_allclose([found[key] for key in keys], table.iloc[0].to_numpy(float))
    np.testing.assert_allclose([found["wilks"], 3 * found["ascc"]], list(table["Value"][:2]))
    left = Y - X @ np.linalg.lstsq(X, Y)[0]
    deviance = -2 * stats.multivariate_normal(cov=left.T @ left / 60).logpdf(left).sum()
    np.testing.assert_allclose([found["aic"], found["bic"]], deviance + np.log([np.e**2, 60]) * 18)
    assert "r2" not in found


@pytest.mark.parametrize("form", ["moments", "rows"])
def test_recombined_and_redundant_targets_change_nothing(form):
    blocks, Y = problem(1)
    mixed = Y @ [[1e6, 1, 0], [0, 1, 1e-5], [2e6, -1, 1e-5]] + [0, 100, 0]
    padded = np.column_stack([np.full(60, 0.3), mixed, mixed[:, 1], Y.sum(axis=1)])
    path = run(blocks, padded, "both", form=form)
    assert path.null_model.dropped_targets == (0, 4, 5)
    assert_steps(path, brute_force.stepwise(blocks, Y, "both"))

    space = joint_test(blocks, padded, form).space
    coef = space.vectors.loadings @ space.solution_of(space.state(frozenset({1}), "forward")).coef
    expected = np.linalg.lstsq(blocks[1] - blocks[1].mean(axis=0), padded)[0].T
    np.testing.assert_allclose(coef, expected, rtol=1e-8, atol=1e-12)


def test_targets_of_rank_one_take_the_path_of_one():
    blocks, Y = problem(2)
    one, path = run(blocks, Y[:, 0]), run(blocks, np.outer(Y[:, 0], [0, 1, -2]))
    assert_steps(path, as_steps(one))
    figures = step_figures(path)
    np.testing.assert_allclose(figures["aic"], step_figures(one)["aic"])
    np.testing.assert_allclose(figures["partial_wilks"].cumprod(), figures["wilks"])
    excluded = excluded_figures(path)
    np.testing.assert_allclose(excluded["partial_wilks"], 1 - excluded["partial_r"] ** 2)
    assert run(blocks, np.ones((60, 2))).stop == Stop.CONSTANT


def test_frequency_weights_repeat_rows():
    blocks, Y = problem(3)
    copies = np.arange(60) % 3 + 1
    repeated = {term: block.repeat(copies, axis=0) for term, block in blocks.items()}
    expected = brute_force.stepwise(repeated, Y.repeat(copies, axis=0), "both")
    for form in "moments", "rows":
        assert_steps(run(blocks, Y, "both", form=form, weights=copies.astype(float)), expected)


@pytest.mark.parametrize("form", ["moments", "rows"])
@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("name", ["p", "aic"])
def test_search_goes_on_beside_an_exact_fit(form, direction, name):
    blocks, Y = problem(4)
    blocks[8] = Y @ [[1.0], [2.0], [-1.0]] + 5
    measure, settings = MEASURES[name]
    path = run(blocks, Y, direction, measure, form)
    expected = brute_force.stepwise(blocks, Y[:, :2], direction, include=[8], **settings)
    assert expected
    if direction != "backward":
        expected = [("enter", 8, 1, np.inf), *expected]
        assert step_figures(path)["partial_wilks"][0] == 0
    assert_steps(path, expected)
    assert not step_figures(path)["wilks"].any()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_close_fit_is_not_taken_for_an_exact_one(direction):
    blocks, Y = problem(5)
    # Beside term 5, the close target and its small error span the same residuals.
    close = np.column_stack([Y[:, 0] * 1e-7 + blocks[5][:, 0], Y[:, 1:]]) @ np.tri(3)
    settings = {"include": frozenset({5})} | (
        {} if direction == "backward" else {"start": frozenset({5})}
    )
    path = run(blocks, close, direction, **settings)
    expected = brute_force.stepwise(blocks, Y, direction, include=[5])
    assert [step.term for step in path.steps] == [step[1] for step in expected]
    np.testing.assert_allclose(
        [s.statistic for s in path.steps], [s[3] for s in expected], rtol=1e-5
    )
    assert 1e12 < run(blocks, close).steps[0].statistic < np.inf


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_perfect_fit_of_every_target(direction):
    blocks, _ = problem(6)
    Y = np.hstack([blocks[3], blocks[5] + blocks[3][:, :1], blocks[7]])
    path = run(blocks, Y, direction)
    assert (sorted(path.chosen), path.stop) == ([3, 5, 7], Stop.PERFECT)
    assert np.isnan(excluded_figures(path)["f"]).all()
    assert len(run(blocks, Y, direction, max_terms=2).chosen) == 2


@pytest.mark.parametrize("targets", [0, slice(None)])
@pytest.mark.parametrize("sign", [1, -1])
def test_rows_path_follows_a_group_that_adds_one_df(targets, sign):
    blocks, Y = problem(8, (1,) * 8)
    blocks[3] = sign * np.hstack([blocks[3], blocks[3]])
    Y = (Y + 12 * blocks[5] + 3 * blocks[3][:, :1])[:, targets]
    path = run(blocks, Y, measure=("p", 1.0, 1.0), form="rows")
    assert_steps(path, brute_force.stepwise(blocks, Y, p_enter=1))


def test_sparse_column_with_an_offset_fits_exactly():
    classes = np.eye(3)[np.random.default_rng(0).integers(0, 3, 5000)]
    blocks = {0: np.ones((5000, 1)), 1: classes[:, :1] * 3.7 + 1e4}
    assert run(blocks, classes[:, 1:], form="sparse").steps[0].statistic == np.inf


def test_each_target_keeps_a_residual_df():
    blocks, Y = problem(7, (1,) * 30, n=14, r=4)
    path = run(blocks, Y, measure=("p", 1.0, 1.0), form="rows")
    assert_steps(path, brute_force.stepwise(blocks, Y, p_enter=1))
    assert (path.steps[-1].df_resid, path.stop, path.is_overfitted) == (4, Stop.NO_DF, True)
    assert np.isnan(excluded_figures(path)["p"]).all()
    with pytest.raises(ValueError, match="fewer than the 4 residual degrees of freedom"):
        run(blocks, Y, start=frozenset(range(10)))


def classes_and_table(seed, n=90):
    rng = np.random.default_rng(seed)
    indicators = np.eye(4)[rng.integers(0, 4, n)]
    values = (
        rng.normal(size=(n, 7)) + rng.normal(size=(n, 1)) + indicators @ rng.normal(0, 0.5, (4, 7))
    )
    X = pd.DataFrame(values, columns=list("abcdefg"))
    X["g"] = pd.qcut(X["g"], 4, labels=list("pqrs"))
    return X, np.array(list("wxyz"))[indicators.argmax(axis=1)], indicators[:, :-1]


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize(
    "settings",
    [
        {"p_enter": 0.2, "p_remove": 0.25, "include": ["f"]},
        {"p_enter": 0.2, "p_remove": 0.25, "requires": {"a": ["b"], "g": ["c"]}},
        {"criterion": "aic", "start": ["a", "b", "g"]},
    ],
)
def test_selector_takes_the_steps_of_refits_for_classes(direction, settings):
    for seed in range(3):
        X, classes, indicators = classes_and_table(seed)
        selector = FTestForwardSelector(direction=direction, **settings).fit(X, classes)
        expected = brute_force.stepwise(
            brute_force.term_blocks(X), indicators, direction, **settings
        )
        brute_force.assert_same_steps(selector, expected)


def test_max_vif_bars_entries_for_classes():
    X, classes, _ = classes_and_table(0)
    X = X.drop(columns="g")
    chosen = X.columns[FTestForwardSelector(p_enter=1, max_vif=1.6).fit(X, classes).get_support()]

    def worst_vif(names):
        return np.linalg.inv(X[names].corr()).diagonal().max()

    assert 1 < len(chosen) < 6
    assert worst_vif(chosen) <= 1.6
    assert all(worst_vif([*chosen, name]) > 1.6 for name in X.columns.difference(chosen))


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs the reference data")
@pytest.mark.parametrize("name", ["iris", "prestige"])
def test_agrees_with_r(name):
    expected = reference_json("real/reference_r.json")[name]
    if name == "iris":
        X, classes = load_iris(return_X_y=True)
        X = pd.DataFrame(X, columns=["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"])
        y = np.array(["setosa", "versicolor", "virginica"])[classes]
    else:
        expected = expected["two_targets"]
        table = pd.read_csv(REFERENCE / "real" / "prestige.csv").dropna()
        X, y = table[sorted(expected["order"])], table[expected["targets"]]
    steps = FTestForwardSelector(p_enter=1).fit(X, y).step_table()
    assert list(steps["feature"]) == expected["order"]
    for key in "f", "partial_wilks":
        np.testing.assert_allclose(steps[key], expected[key], rtol=1e-10)
