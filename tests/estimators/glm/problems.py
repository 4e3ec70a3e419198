"""A table of counts and amounts, and the estimators that take it."""

import numpy as np
import pandas as pd
import pytest

from sklearn_ftest import FTestGLMRegression, FTestGLMSelector

POWERS = {"poisson": 1, "quasipoisson": 1, "gamma": 2, "tweedie": 1.5}

each_kind = pytest.mark.parametrize("kind", [FTestGLMRegression, FTestGLMSelector])
each_family = pytest.mark.parametrize("family", POWERS)


def drawn(family, mean, rng):
    """Return a target with these means, and the variance of the family."""
    if family == "poisson":
        return rng.poisson(mean)
    if family == "quasipoisson":
        return rng.negative_binomial(mean / 2, 1 / 3)
    if family == "gamma":
        return rng.gamma(2, mean / 2)
    return rng.gamma(2 * rng.poisson(np.sqrt(mean)), np.sqrt(mean) / 2)


def policies(family="quasipoisson", n=400):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "noise"])
    X["region"], X["years"] = rng.choice(["east", "north", "west"], n), rng.uniform(0.2, 3, n)
    mean = X.years * np.exp(0.5 * X.a - 0.3 * X.b + 0.7 * (X.region == "west") + 0.4)
    return X, pd.Series(drawn(family, mean.to_numpy(), rng), name="claims")


def regression_of(estimator):
    return getattr(estimator, "estimator_", estimator)
