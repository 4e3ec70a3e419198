import warnings

import numpy as np
import pytest

from sklearn_ftest import FTestGLMRegression


@pytest.mark.parametrize("family", ["quasipoisson", "gamma", "tweedie"])
@pytest.mark.parametrize("amount", [1e-6, 0.7, 3.0, 1e12])
def test_a_constant_target_converges(family, amount):
    X = np.random.default_rng(0).normal(size=(200, 3))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = FTestGLMRegression(family=family).fit(X, np.full(200, amount))
    assert [str(warning.message)[:22] for warning in caught] == ["The target is constant"]
    np.testing.assert_allclose(model.predict(X), amount, rtol=1e-12)
