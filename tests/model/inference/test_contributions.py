"""predict_terms, against R and against the predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import (
    FTestForwardSelector,
    FTestLinearRegression,
    FTestLogisticRegression,
    from_json,
)
from tests.helpers.datasets import ROOT

TABLE = pd.read_csv(ROOT / "tests/stored/logistic/table.csv")
CASES = pd.read_csv(ROOT / "tests/stored/terms.csv")


@pytest.mark.parametrize(("formula", "weights", "values"), CASES.to_numpy().tolist())
def test_terms_are_those_of_r(formula, weights, values):
    kind = FTestLogisticRegression if formula.startswith("y") else FTestLinearRegression
    model = kind(formula=formula, weight_type=weights.replace("none", "auto"))
    model.fit(TABLE, sample_weight=None if weights == "none" else "w")
    terms = from_json(model.to_json(inference=False)).predict_terms(TABLE)
    assert list(terms) == ["mean", *model.term_table().index]
    if "curve(z)" in terms:
        terms["z"] += terms.pop("curve(z)")
    if weights == "precision":  # R centres on unweighted means.
        assert_allclose(np.average(terms, 0, TABLE.w)[1:], 0, atol=1e-12)
        terms = (terms - terms.mean()).assign(mean=terms.mean().sum())
    assert_allclose(terms[:6].to_numpy().ravel(), np.array(values.split(), float), atol=1e-8)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("missing", ["drop", "indicator"])
def test_odd_rows_sum_to_their_predictions(missing):
    table = TABLE.assign(g=["one", *TABLE.g[1:]])  # Its slope is aliased.
    model = FTestLinearRegression(formula="split ~ z*g + x*gaps", missing=missing).fit(table)
    new = TABLE.assign(g=["one", "new", "b", "a"] * 40).set_axis(TABLE.index[::-1])
    terms = model.predict_terms(new)
    assert terms.index.equals(new.index)
    assert_allclose(terms.sum(axis=1, skipna=False), model.predict(new), atol=1e-12)


def test_terms_go_on_straight_and_the_target_is_not_clipped():
    model = FTestLinearRegression(formula="split ~ x + z + curve(z)", clip=True).fit(TABLE)
    new = pd.DataFrame({"x": [0, 0, 1e3], "z": [TABLE.z.max(), TABLE.z.max() + 0.1, 3]})
    terms = model.predict_terms(new)
    sums, change = terms.sum(axis=1), terms.loc[1] - terms.loc[0]
    assert_allclose(sums[:2], model.predict(new)[:2])
    slope = FTestLinearRegression(formula="split ~ x + z").fit(TABLE).coef_[1]
    assert_allclose(change, [0, 0, 0.1 * slope, 0], atol=1e-12)
    assert sums[2] > model.predict(new)[2] == TABLE.split.max()


def test_arrays_an_empty_model_and_a_column_named_mean():
    X, y = TABLE[["x", "z"]], TABLE.split
    with pytest.warns(UserWarning, match="No feature"):
        empty = FTestForwardSelector(p_enter=1e-300).fit(X, y).predict_terms(X)
    assert_allclose(empty, np.full((len(X), 1), y.mean()))
    model = FTestLinearRegression().fit(X.to_numpy(), y)
    assert_allclose(model.predict_terms(X.to_numpy()).sum(axis=1), model.predict(X.to_numpy()))
    X = X.rename(columns={"x": "mean"})
    assert list(model.fit(X, y).predict_terms(X)) == ["mean", "(mean)", "z"]


@pytest.mark.parametrize("kind", [FTestLinearRegression, FTestForwardSelector])
def test_absorbed_categories_contribute_as_ordinary_ones_do(kind):
    forced = {"include": "x:z"} if kind is FTestForwardSelector else {}
    model = kind(formula="split ~ x*z", absorb=["g", "h"], **forced).fit(TABLE)
    plain = FTestLinearRegression(formula="split ~ x*z + g + h").fit(TABLE)
    new = TABLE[["h", "z", "g", "x"]]
    terms = model.predict_terms(new)
    assert_allclose(terms, plain.predict_terms(TABLE)[terms.columns], atol=1e-12)
    assert_allclose(terms.sum(axis=1), model.predict(new))
