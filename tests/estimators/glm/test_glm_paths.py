"""Searches against statsmodels' refits of every model, and their rate of false entries."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from oracles.brute_force import term_blocks
from sklearn_ftest import FTestGLMRegression, FTestGLMSelector
from tests.estimators.glm.problems import POWERS, drawn, each_family, policies

pytestmark = pytest.mark.filterwarnings("ignore:No feature was selected", "ignore:.*quasipoisson")

N = 300
GROUPS = np.arange(N) // 6
each_direction = pytest.mark.parametrize("direction", ["forward", "both", "backward"])


def table(family, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(N, 5)) + 0.5 * rng.normal(size=(N, 1))).add_prefix("x")
    X["x5"] = X.x0 + X.x1 + rng.normal(0, 0.6, N)  # Enters first, and later leaves.
    X["g"], X["year"] = rng.choice(list("abcd"), N), rng.integers(1990, 2020, N)
    eta = 0.35 * (X.x0 + X.x1) - 0.1 * X.x2 + 0.3 * (X.g == "b") + (X.year - 2005) / 100
    X["years"] = rng.uniform(0.5, 4, N)
    return X, drawn(family, (X.years * np.exp(eta + 0.5)).to_numpy(), rng), rng.integers(1, 4, N)


class Refits:
    """Each test gives its statistic and its p-value."""

    def __init__(self, X, y, family, weights):
        self.blocks, self.offset = term_blocks(X.drop(columns="years")), np.log(X.years.to_numpy())
        self.y, self.family, self.weights = y, family, weights
        self.fit = cache(self._fit)

    def design(self, terms):
        return np.hstack([np.ones((len(self.y), 1)), *(self.blocks[term] for term in terms)])

    def _fit(self, terms):
        power = POWERS[self.family]
        family = sm.families.Poisson() if power == 1 else sm.families.Tweedie(var_power=power)
        model = sm.GLM(self.y, self.design(terms), family, self.offset, var_weights=self.weights)
        return model.fit(tol=1e-11, tol_criterion="params")

    def _test(self, fall, term, pearson, df_resid):
        df = self.blocks[term].shape[1]
        if self.family == "poisson":
            return fall, stats.chi2.sf(fall, df)
        f = fall / df / (pearson / df_resid)
        return f, stats.f.sf(f, df, df_resid)

    def refit_test(self, model, term):
        larger = self.fit((*model, term))
        fall = self.fit(model).deviance - larger.deviance
        return self._test(fall, term, larger.pearson_chi2, larger.df_resid)

    def score_test(self, model, term):
        mean = self.fit(model).mu
        weights = self.weights * mean ** (2 - POWERS[self.family])
        working = sm.WLS(self.y / mean - 1, self.design((*model, term)), weights).fit()
        fall = self.fit(model).pearson_chi2 - working.ssr
        return self._test(fall, term, working.ssr, working.df_resid)

    def moves(self, model, rest, outside):
        """Return how strong each move is that may be made."""
        moves = {t: p for t in rest if (p := self.refit_test(rest[t], t)[1]) > 0.1}
        passing = (t for t in outside if self.refit_test(model, t)[1] < 0.05)
        return moves or {t: -p for t in passing if (p := self.score_test(model, t)[1]) < 0.05}

    def path(self, direction):
        model, steps = tuple(self.blocks) if direction == "backward" else (), []
        while True:
            rest = {t: tuple(u for u in model if u != t) for t in model if direction != "forward"}
            outside = [t for t in self.blocks if t not in model and direction != "backward"]
            if not (moves := self.moves(model, rest, outside)):
                return model, steps
            term = max(moves, key=moves.get)
            steps.append((term, *self.refit_test(rest.get(term, model), term)))
            model = rest.get(term, (*model, term))


class ClusteredRefits(Refits):
    def _robust(self, term, estimate, influences):
        sums = pd.DataFrame(influences).groupby(GROUPS).sum().to_numpy()
        chi2 = estimate @ np.linalg.solve(sums.T @ sums, estimate) * (len(sums) - 1) / len(sums)
        return self._test(chi2, term, len(sums) - 1, len(sums) - 1)

    def _working(self, fitted, model, term):
        """Return the term's part that the model leaves, the working weights and the residuals."""
        mean, known, new = self.fit(fitted).mu[:, None], self.design(model), self.blocks[term]
        weights = mean ** (2 - POWERS[self.family])
        left = new - known @ np.linalg.lstsq(known * weights**0.5, new * weights**0.5)[0]
        return left, weights, self.y[:, None] / mean - 1

    def refit_test(self, model, term):
        left, weights, residuals = self._working((*model, term), model, term)
        coef = self.fit((*model, term)).params[-left.shape[1] :]
        return self._robust(term, (left * weights).T @ left @ coef, left * weights * residuals)

    def score_test(self, model, term):
        left, weights, residuals = self._working(model, model, term)
        scores = left * weights * residuals
        return self._robust(term, scores.sum(axis=0), scores)


class GammaByCriterion(Refits):
    def __init__(self, X, y, penalty):
        super().__init__(X, y, "gamma", np.ones(N))
        self.penalty = penalty

    def value(self, model):
        fit = self.fit(model)
        dispersion = fit.deviance / N
        log_likelihood = stats.gamma.logpdf(self.y, 1 / dispersion, scale=fit.mu * dispersion).sum()
        return self.penalty * (len(fit.params) + 1) - 2 * log_likelihood

    def moves(self, model, rest, outside):
        models = rest | {term: (*model, term) for term in outside}
        gains = {term: self.value(model) - self.value(other) for term, other in models.items()}
        return {term: gain for term, gain in gains.items() if gain > 0}


def assert_path(selector, refits):
    chosen, expected = refits.path(selector.direction)
    steps, figures = selector.step_table(), ["chi2" if refits.family == "poisson" else "f", "p"]
    assert list(steps.feature) == [step[0] for step in expected]
    assert_allclose(steps[figures[0]], [step[1] for step in expected], 1e-6, 1e-8)
    assert_allclose(np.log(steps.p), np.log([step[2] for step in expected]), 1e-6, 1e-6)
    excluded = selector.excluded_table()
    assert set(excluded.index) == set(refits.blocks) - set(chosen)
    scores = [refits.score_test(chosen, term) for term in excluded.index]
    assert_allclose(excluded[figures], np.reshape(scores, (-1, 2)), 1e-6, 1e-8)
    return chosen


@each_family
@each_direction
@pytest.mark.parametrize(("seed", "weight_type"), [(0, "auto"), (1, "frequency"), (2, "precision")])
def test_path_is_that_of_refits(family, direction, seed, weight_type, go_wide):
    X, y, weights = table(family, seed)
    if weight_type == "auto":
        go_wide()
    selector = FTestGLMSelector(
        family=family,
        exposure="years",
        direction=direction,
        weight_type=weight_type,
        cov_type="nonrobust",
    ).fit(X, y, None if weight_type == "auto" else weights)
    rows = np.repeat(np.arange(N), weights if weight_type == "frequency" else 1)
    weights = weights if weight_type == "precision" else np.ones(len(rows))
    refits = Refits(X.iloc[rows], y[rows], family, weights)
    chosen = assert_path(selector, refits)
    assert_allclose(selector.predict(X)[rows], refits.fit(chosen).mu, 1e-6)


@each_family
@each_direction
def test_clustered_path_is_that_of_refits(family, direction):
    X, y, _ = table(family, 3)
    selector = FTestGLMSelector(
        family=family, exposure="years", direction=direction, cov_type="cluster"
    )
    assert_path(selector.fit(X, y, groups=GROUPS), ClusteredRefits(X, y, family, np.ones(N)))


@each_direction
@pytest.mark.parametrize(("criterion", "penalty"), [("aic", 2), ("bic", np.log(N))])
def test_gamma_path_by_a_criterion(direction, criterion, penalty):
    X, y, _ = table("gamma", 4)
    selector = FTestGLMSelector(
        family="gamma", exposure="years", direction=direction, criterion=criterion
    ).fit(X, y)
    refits = GammaByCriterion(X, y, penalty)
    chosen = assert_path(selector, refits)
    assert selector.step_table()[criterion].iloc[-1] == pytest.approx(refits.value(chosen))


@pytest.mark.parametrize("power", [1.1, 1.5, 1.9])
def test_tweedie_is_statsmodels(power):
    X, y = policies("tweedie")
    model = FTestGLMRegression(family="tweedie", power=power, exposure="years").fit(X, y)
    design = np.hstack([np.ones((len(y), 1)), *term_blocks(X.drop(columns="years")).values()])
    theirs = sm.GLM(y, design, sm.families.Tweedie(var_power=power), exposure=X.years)
    theirs = theirs.fit(tol=1e-11, tol_criterion="params", use_t=True)
    expected = np.column_stack([theirs.params, theirs.bse, theirs.pvalues, theirs.conf_int()])
    assert_allclose(model.coef_table()[["coef", "stderr", "p", "lower", "upper"]], expected, 1e-6)
    found = [model.deviance_, model.null_deviance_, model.dispersion_]
    assert_allclose(found, [theirs.deviance, theirs.null_deviance, theirs.scale], 1e-6)


@pytest.mark.parametrize("family", ["quasipoisson", "tweedie"])
@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_a_criterion_that_the_family_lacks_is_refused(family, criterion):
    with pytest.raises(ValueError, match=f"(?i){criterion}"):
        FTestGLMSelector(family=family, criterion=criterion).fit(*policies(family))


@pytest.mark.parametrize(
    ("target", "slope", "parameters"),
    [
        ("quasipoisson", 1, {}),
        # The default takes the variance to follow the mean, which gamma's does only if it is flat.
        ("gamma", 0, {}),
        ("gamma", 1, {"cov_type": "HC3"}),
        ("gamma", 1, {"family": "gamma"}),
    ],
    ids=str,
)
def test_a_twentieth_of_the_noise_enters(target, slope, parameters):
    rng, entered = np.random.default_rng(0), []
    for _ in range(40):
        X = rng.normal(size=(500, 26))
        y = drawn(target, np.exp(1 + slope * X[:, 0]), rng)
        entered.extend(FTestGLMSelector(**parameters).fit(X, y).support_[1:])
    low, high = stats.binom.interval(0.99, len(entered), 0.05)
    assert low <= sum(entered) <= high
