import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, from_json

X = pd.DataFrame({"g": [*"ab" * 10, *"cdef"]})
Y = 5 * (X.g == "b") + 9 * (X.g > "b") + np.sin(np.arange(24))
NEW = pd.DataFrame({"g": ["c", "new"]})
OPTIONS = {"min_frequency": 3, "handle_unknown": "error"}
REFUSAL = r"not seen in fit: 'g' \('new'\)"


@pytest.mark.parametrize("kind", [FTestLinearRegression, FTestForwardSelector])
def test_pooling_takes_a_rare_level_but_no_new_one(kind):
    model = kind(**OPTIONS).fit(X, Y)
    assert_allclose(model.predict(NEW[:1]), Y[20:].mean())
    for call in (
        lambda: model.predict(NEW),
        lambda: model.predict(pl.from_pandas(NEW).lazy()).collect(),
        lambda: model.predict_interval(NEW),
        lambda: model.score(NEW, [1, 2]),
        lambda: from_json(model.to_json(inference=False)).predict(NEW),
    ):
        with pytest.raises(ValueError, match=REFUSAL):
            call()
    assert_allclose(model.set_params(handle_unknown="warn").predict(NEW), Y[20:].mean())


@pytest.mark.parametrize("output", ["input", "coded"])
@pytest.mark.parametrize("table", [pd.DataFrame, np.array])
def test_transform_refuses_a_new_level(output, table):
    selector = FTestForwardSelector(output=output, **OPTIONS).fit(table(X), Y)
    assert len(selector.transform(table(X))) == len(X)
    with pytest.raises(ValueError, match=r"not seen in fit: .*\('new'\)"):
        selector.transform(table(NEW))


def test_the_levels_that_imputation_makes_are_known():
    selector = FTestForwardSelector(missing="impute", **OPTIONS).fit(X, Y)
    rows = pd.DataFrame({"g": ["c", None]})
    assert_allclose(selector.predict(rows), Y[20:].mean())
    assert_allclose(selector.predict(selector.transform(rows)), Y[20:].mean())


def test_a_new_level_is_coded_as_the_training_shares_in_a_wide_interaction_too():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"g": rng.choice(list("abcdefghijkl"), 200), "x": rng.normal(size=200)})
    selector = FTestForwardSelector(formula="g*x", include=["g:x"], output="coded")
    selector.fit(rows, rng.normal(size=200))
    with pytest.warns(UserWarning, match="not seen in fit"):
        coded = selector.transform(pd.DataFrame({"g": ["new"], "x": [2.0]}))
    shares = rows.g.value_counts(normalize=True).sort_index()[1:]
    assert_allclose(coded.iloc[0], [*shares, 2, *(2 * shares)])
