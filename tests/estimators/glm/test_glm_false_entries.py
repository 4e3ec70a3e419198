"""The default family lets in 5% of noise columns, even if the variance is not its own."""

import numpy as np
import pytest

from sklearn_ftest import FTestGLMSelector

DRAWS = {
    "negative binomial": lambda rng, means: rng.negative_binomial(1, 1 / (1 + means)),
    "gamma": lambda rng, means: rng.gamma(2, means / 2),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_a_variance_that_outgrows_the_mean(draw):
    rng, entered = np.random.default_rng(0), {"auto": [], 0.05: []}
    for _ in range(30):
        X = rng.normal(size=(1000, 21))
        y = draw(rng, np.exp(1 + X[:, 0]))
        for p_enter, found in entered.items():
            found.append(FTestGLMSelector(p_enter=p_enter).fit(X, y).support_[1:])
    assert 0.025 < np.mean(entered["auto"]) < 0.075
    assert np.mean(entered[0.05]) > 0.12  # As R's F tests would have it.


def test_a_large_table_shows_a_small_inflation():
    rng, entered = np.random.default_rng(0), []
    for _ in range(100):
        X = rng.normal(size=(4000, 21))
        y = DRAWS["gamma"](rng, np.exp(1 + 0.45 * X[:, 0]))
        entered.append(FTestGLMSelector().fit(X, y).support_[1:])
    assert 0.04 < np.mean(entered) < 0.06
