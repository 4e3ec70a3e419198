"""Searches among logistic models, against statsmodels' refits of every model."""

from functools import cache

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats

from oracles.brute_force import term_blocks
from sklearn_ftest import FTestLogisticSelector
from sklearn_ftest._data.sources import Source
from sklearn_ftest._model.parameters.fit_options import FitOptions
from sklearn_ftest._model.parameters.search_options import SearchOptions
from sklearn_ftest._model.selection import selection, tables
from sklearn_ftest._model.selection.selection import select
from sklearn_ftest._stats.glm.binomial import Binomial

pytestmark = pytest.mark.filterwarnings("ignore:No feature was selected")

N = 300
GROUPS = np.arange(N) // 6


def table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(N, 5)) + 0.5 * rng.normal(size=(N, 1))).add_prefix("x")
    X["x5"] = X.x0 + X.x1 + rng.normal(0, 0.7, N)  # Enters first, and later leaves.
    X["g"], X["year"] = rng.choice(list("abcd"), N), rng.integers(1990, 2020, N)
    logit = 1.2 * (X.x0 + X.x1) - 0.3 * X.x2 + 0.8 * (X.g == "b") + (X.year - 2005) / 30
    return X, (rng.logistic(size=N) < logit).to_numpy(int), rng.integers(1, 4, N)


def search(X, y, weights=None, groups=None, fit=None, **settings):
    options = FitOptions(target="binary", family=Binomial(), **fit or {})
    return select(options.open(X, y, weights, groups=groups), options, SearchOptions(**settings))


class Refits:
    def __init__(self, X, y, **robust):
        self.blocks, self.y, self.robust = term_blocks(X), y, robust
        self.fit = cache(self._fit)

    def design(self, terms):
        return np.hstack([np.ones((len(self.y), 1)), *(self.blocks[term] for term in terms)])

    def _fit(self, terms):
        return sm.Logit(self.y, self.design(terms)).fit(disp=0, tol=1e-9, **self.robust)

    def ratio(self, model, term):
        larger, df = self.fit((*model, term)), self.blocks[term].shape[1]
        if not self.robust:
            return 2 * (larger.llf - self.fit(model).llf)
        coef = larger.params[-df:]
        return coef @ np.linalg.solve(larger.cov_params()[-df:, -df:], coef)

    def score(self, model, term):
        design, mean = self.design((*model, term)), self.fit(model).predict()
        if self.robust:
            known, new, root = self.design(model), self.blocks[term], np.sqrt(mean * (1 - mean))
            left = new - known @ np.linalg.lstsq(known * root[:, None], new * root[:, None])[0]
            clusters = self.robust.get("cov_kwds", {}).get("groups", np.arange(len(mean)))
            scores = (
                pd.DataFrame(left * (self.y - mean)[:, None]).groupby(clusters).sum().to_numpy()
            )
            return scores.sum(0) @ np.linalg.solve(scores.T @ scores, scores.sum(0))
        gradient = design.T @ (self.y - mean)
        return gradient @ np.linalg.solve(design.T * (mean * (1 - mean)) @ design, gradient)

    def p(self, test, model, term):
        return stats.chi2.sf(test(model, term), self.blocks[term].shape[1])

    def path(self, direction, penalty=None, allows=lambda model: True):
        model, steps = tuple(self.blocks) if direction == "backward" else (), []
        while True:
            rest = {t: tuple(u for u in model if u != t) for t in model if direction != "forward"}
            outside = [t for t in self.blocks if t not in model and direction != "backward"]
            outside = [t for t in outside if allows((*model, t))]
            if penalty:
                cost = {t: penalty * block.shape[1] for t, block in self.blocks.items()}
                moves = {t: self.ratio(model, t) - cost[t] for t in outside}
                moves |= {t: cost[t] - self.ratio(rest[t], t) for t in rest}
                moves = {t: gain for t, gain in moves.items() if gain > 0}
            else:
                moves = {t: p for t in rest if (p := self.p(self.ratio, rest[t], t)) > 0.1}
                passing = (t for t in outside if self.p(self.ratio, model, t) < 0.05)
                moves = moves or {
                    t: -p for t in passing if (p := self.p(self.score, model, t)) < 0.05
                }
            if not moves:
                return steps
            term = max(moves, key=moves.get)
            steps.append((term, self.ratio(rest.get(term, model), term)))
            model = rest.get(term, (*model, term))


def assert_path(found, expected):
    steps = tables.step_table(found)
    assert list(steps.feature) == [term for term, _ in expected]
    np.testing.assert_allclose(steps.chi2, [chi2 for _, chi2 in expected], rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("criterion", ["f", "aic", "bic"])
@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.parametrize("seed", range(2))
def test_path_is_that_of_refits(seed, direction, criterion, go_wide):
    X, y, copies = table(seed)
    rows = np.repeat(np.arange(N), copies if seed else 1)
    if direction == "both":
        go_wide()
    fit, weights = {"weight_type": "frequency"}, copies if seed else None
    found = search(X, y, weights, fit=fit, direction=direction, criterion=criterion)
    refits = Refits(X.iloc[rows], y[rows])
    assert_path(found, refits.path(direction, {"aic": 2, "bic": np.log(len(rows))}.get(criterion)))
    chosen, excluded = tuple(found.terms.names(found.path.chosen)), tables.excluded_table(found)
    scores = [refits.score(chosen, term) for term in excluded.index]
    np.testing.assert_allclose(excluded.chi2, scores, rtol=1e-6, atol=1e-8)
    last, fit = tables.step_table(found).iloc[-1], refits.fit(chosen)
    expected = [-2 * fit.llf, fit.aic, fit.bic]
    np.testing.assert_allclose(list(last[["deviance", "aic", "bic"]]), expected, rtol=1e-9)


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.parametrize("cov_type", ["HC0", "cluster"])
def test_robust_path_is_that_of_refits(cov_type, direction):
    X, y, _ = table(2)
    groups = GROUPS if cov_type == "cluster" else None
    found = search(X, y, groups=groups, fit={"cov_type": cov_type}, direction=direction)
    more, scale = {"groups": GROUPS, "use_correction": False}, 49 / 50
    if groups is None:
        more, scale = {}, 1
    refits = Refits(X, y, cov_type=cov_type, **{"cov_kwds": more} if more else {})
    assert_path(found, [(term, chi2 * scale) for term, chi2 in refits.path(direction)])
    chosen, excluded = tuple(found.terms.names(found.path.chosen)), tables.excluded_table(found)
    scores = [refits.score(chosen, term) * scale for term in excluded.index]
    np.testing.assert_allclose(excluded.chi2, scores, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize(
    "lazy", [lambda t: pl.from_pandas(t).lazy(), lambda t: dd.from_pandas(t, 3)]
)
@pytest.mark.parametrize("is_large", [False, True])
def test_lazy_tables_take_the_same_steps(lazy, is_large, request):
    if is_large:
        request.getfixturevalue("large_tables")
    X, y, _ = table(3)
    rows = X[["x0", "x1", "x5", "g"]].assign(y=y).sort_values("y")
    found, expected = (search(each, "y", direction="both") for each in (lazy(rows), rows))
    pd.testing.assert_frame_equal(tables.step_table(found), tables.step_table(expected), rtol=1e-7)


def test_a_rare_column_that_only_the_score_test_likes_stays_out():
    y = np.arange(2000) % 100 == 0
    X = pd.DataFrame({"rare": ((np.arange(2000) < 8) * 1.0)})
    found = search(X, y)
    assert tables.excluded_table(found).p["rare"] < 0.002
    assert found.path.stop == "no term that passes is confirmed"


def test_a_generated_term_brings_its_parents():
    X, _, _ = table(4)
    X = X[["x2", "x3", "x4"]]
    y = (np.random.default_rng(0).logistic(size=N) < 2 * X.x2 * X.x3).to_numpy(int)
    refits = Refits(X.assign(**{"x2:x3": X.x2 * X.x3}), y)
    order = ("x2", "x3", "x2:x3")
    expected = [(term, refits.ratio(order[:i], term)) for i, term in enumerate(order)]
    for criterion in ("f", "bic"):
        assert_path(search(X, y, fit={"interactions": True}, criterion=criterion), expected)


def test_signs_bar_an_entry_that_would_turn_another_coefficient():
    X, y, _ = table(0)
    refits = Refits(X, y)

    def allows(model):
        place = 1 + sum(refits.blocks[t].shape[1] for t in model[: (*model, "x2").index("x2")])
        return "x2" not in model or refits.fit(model).params[place] > 0

    assert "x2" in dict(refits.path("forward"))
    found = search(X, y, signs={"x2": 1})
    assert_path(found, refits.path("forward", allows=allows))
    assert found.path.stop == "signs bars the next entry"


def test_max_vif_holds_for_the_weighted_vifs():
    X, y, _ = table(0)
    assert np.nanmax(search(X, y).model.reported.vif) > 2
    assert np.nanmax(search(X, y, max_vif=2).model.reported.vif) <= 2


def test_a_selector_that_chose_nothing_has_no_term_to_test():
    X, y, _ = table(0)
    selector = FTestLogisticSelector(p_enter=1e-300).fit(X, y)
    assert selector.term_table().p.isna().all()


def test_the_refit_of_a_generated_term_must_pass_the_stricter_threshold():
    rng = np.random.default_rng(28)
    X = pd.DataFrame(rng.standard_t(3, size=(150, 8))).add_prefix("x")
    y, plain = (rng.random(150) < 0.12) * 1, sm.add_constant(X)
    without, with_pair = (sm.Logit(y, d).fit(disp=0) for d in (plain, plain.assign(t=X.x2 * X.x7)))
    selector = FTestLogisticSelector(interactions=True, include=list(X), firth=False).fit(X, y)
    refit_p = stats.chi2.sf(2 * (with_pair.llf - without.llf), 1)
    assert selector.step_table().empty
    assert selector.excluded_table().p["x2:x7"] < 1 / 28 < refit_p < 0.05  # There are 28 pairs.


@pytest.mark.usefixtures("large_tables")
@pytest.mark.filterwarnings("ignore:The classes are separated")
@pytest.mark.parametrize("separates", [False, True])
def test_a_robust_search_of_a_lazy_table_takes_few_passes(separates, monkeypatch):
    X, y, _ = table(3)
    if separates:
        X["g"] = X.g.mask((y == 0) & (X.x3 > 1), "z")
    rows, passes = X.assign(y=y), []
    expected = search(rows, "y", fit={"cov_type": "HC1"})
    reduce = Source.reduce
    monkeypatch.setattr(Source, "reduce", lambda *given: passes.append(1) or reduce(*given))
    monkeypatch.setattr(selection, "_fit_chosen", lambda *_: None)
    found = search(pl.from_pandas(rows).lazy(), "y", fit={"cov_type": "HC1"})
    pd.testing.assert_frame_equal(tables.step_table(found), tables.step_table(expected), rtol=1e-6)
    assert len(passes) <= 10 * len(found.path.steps)


def test_noise_categories_with_pure_levels_stay_out_under_balanced_weights():
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.05
    X = pd.DataFrame(
        {
            f"g{j}": np.array(list("abcdefghijklmnopqrst"))[rng.geometric(0.25, 2000) % 20]
            for j in range(40)
        }
    )
    assert (
        len(
            search(
                X, y, 0.5 / np.where(y, y.mean(), 1 - y.mean()), fit={"cov_type": "auto"}
            ).path.chosen
        )
        <= 4
    )


def test_a_generated_term_pays_the_log_of_the_rarer_count_for_each_df():
    rng = np.random.default_rng(3)
    X = pd.DataFrame({"x": rng.normal(size=3000)})
    for bend in np.linspace(0, 0.4, 9):
        y = rng.logistic(size=3000) < X.x + bend * X.x**2 - 3
        found, free = (search(X, y, fit={"curves": True}, p_enter=p) for p in ("auto", 1))
        ratio = tables.step_table(free).set_index("feature").chi2["curve(x)"]
        assert found.rule.price == np.log(y.sum())
        assert (len(found.path.chosen) == 2) == (ratio > 3 * np.log(y.sum()))


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_one_separated_cluster_does_not_enter(fit_intercept):
    groups = np.arange(400) // 20
    fit = {"cov_type": "cluster", "fit_intercept": fit_intercept}
    assert not search(pd.DataFrame({"d": groups == 1}), groups % 2, None, groups, fit).path.chosen


@pytest.mark.filterwarnings("ignore:The classes are separated")
def test_a_level_of_one_row_leaves_the_rest_of_its_category_to_the_robust_test():
    rng, entered, groups = np.random.default_rng(0), 0, np.arange(1800) // 60
    for _ in range(25):
        h = rng.choice(list("ab"), 1800)
        y = rng.logistic(size=1800) < 2 * rng.normal(size=30)[groups] * np.where(h == "a", 1, -1)
        h[0] = "z"
        found = search(pd.DataFrame({"h": h}), y, None, groups, {"cov_type": "cluster"})
        entered += len(found.path.chosen)
    assert entered <= 4  # By the ordinary test, 15 would.


@pytest.mark.filterwarnings("ignore:.*separat")
@pytest.mark.parametrize("seed", [8, 9])
def test_a_column_that_only_a_separated_row_tells_apart_stays_in_the_refits(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 10, size=(N, 8))).add_prefix("x")
    y = rng.random(N) < 1 / (1 + np.exp(-(X - 4.5) @ np.linspace(0.4, 0.12, 8)))
    X["total"] = X.x0 + X.x1 + 4 * (X.index == 0)
    steps = FTestLogisticSelector(include=["x0", "x1", "total"]).fit(X, y).step_table()
    assert len(steps) > 1
    for number, deviance in enumerate(steps.deviance, 1):
        design = sm.add_constant(X[["x0", "x1", *steps.feature[:number]]])
        others = sm.GLM(y[1:], design[1:], sm.families.Binomial()).fit()
        assert deviance == pytest.approx(others.deviance, abs=1e-5)
