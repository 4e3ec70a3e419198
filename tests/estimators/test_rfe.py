"""The regression inside scikit-learn's recursive elimination."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from tests.helpers.datasets import ROOT


def data(n_rows=60, n_columns=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, 0] - X[:, 1] + rng.normal(size=n_rows)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_rfe_on_term_p_values_is_backward_elimination(count):
    X, y = data(n_columns=5)
    table = pd.DataFrame(X, columns=list("abcde"))
    for name in "ac":
        table[name] = pd.qcut(table[name], 3, labels=["low", "middle", "high"])
    rfe = RFE(
        FTestLinearRegression(),
        n_features_to_select=count,
        importance_getter=lambda model: -np.log10(model.term_table()["p"].to_numpy()),
    )
    backward = FTestForwardSelector(direction="backward", p_remove=1, max_features=count)
    assert list(rfe.fit(table, y).support_) == list(backward.fit(table, y).get_support())


@pytest.mark.filterwarnings("ignore:.*empty")
@pytest.mark.parametrize("labels", [list("abcd"), [0, 1, 2, 3], [7, 5, 3, 1]])
def test_the_recipe_of_the_manual_passes_over_an_empty_column(labels):
    page, recipe = (ROOT / "docs" / "other-packages.md").read_text("utf-8"), {}
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], recipe)
    X = recipe["X"].copy()
    X.insert(0, "empty", np.nan)
    for selector in (recipe["below_one_percent"], recipe["best_two"]):
        selector.fit(X.set_axis(labels, axis=1), recipe["y"])
        assert selector.get_support().tolist() == [False, True, False, True]
