import numpy as np
import pytest
import statsmodels.api as sm

from sklearn_ftest._linalg.arrays import EPS
from sklearn_ftest._linalg.design_matrix import Design, Rows
from sklearn_ftest._stats.glm.binomial import Binomial
from sklearn_ftest._stats.glm.removal_bounds import shifts
from sklearn_ftest._stats.glm.tweedie import Tweedie

LOG = sm.families.links.Log()
FAMILIES = {
    "logistic": (
        Binomial(),
        sm.families.Binomial(),
        lambda rng, m: rng.random(len(m)) < m / (9 + m),
    ),
    "poisson": (Tweedie.named("poisson", 1), sm.families.Poisson(), lambda rng, m: rng.poisson(m)),
    "gamma": (Tweedie.named("gamma", 2), sm.families.Gamma(LOG), lambda rng, m: rng.gamma(3, m)),
    "tweedie": (
        Tweedie.named("tweedie", 1.5),
        sm.families.Tweedie(LOG, 1.5),
        lambda rng, m: rng.gamma(rng.poisson(m), 1),
    ),
}


def bounds_and_rises(name, seed, n):
    family, peer, draw = FAMILIES[name]
    rng = np.random.default_rng(seed)
    # Rows of high leverage are what makes Wald's statistic too large.
    X = np.column_stack([np.ones(n), rng.standard_t(3, (n, 2)), rng.lognormal(size=n)])
    y = draw(rng, np.exp(np.clip(X @ [0, 0.1, 0.2, 0.2], -3, 3))).astype(float)
    weights = rng.uniform(0.5, 2, n)

    def fit(columns):
        model = sm.GLM(y, X[:, columns], peer, var_weights=weights)
        # Reweighting alone can diverge on such rows.
        start = model.fit(np.zeros(len(columns)), method="bfgs", scale=1.0, max_start_irls=0)
        return model.fit(start.params, method="newton", scale=1.0, max_start_irls=0)

    full = fit(np.arange(4))
    rises = [fit(np.delete(np.arange(4), j)).deviance - full.deviance for j in (1, 2, 3)]
    inverse = np.linalg.inv(-full.model.hessian(full.params, scale=1.0, observed=False))
    steps = (inverse * full.params / inverse.diagonal())[:, 1:]
    rows = Rows(Design(n, X[:, 1:], None, np.arange(3), np.full(3, EPS)), y, weights)
    found = shifts(family, full.params, steps, rows)
    return found.least_rises, np.array(rises), found.wald


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FAMILIES)
def test_a_bound_holds_where_walds_statistic_is_too_large(name):
    bounds, rises, wald = np.hstack([bounds_and_rises(name, seed, 80) for seed in range(25)])
    assert (wald > 1.05 * rises).any()
    assert (bounds <= rises + 1e-9).all()
    assert np.median(bounds / rises) > 0.3
