"""Two-way clusters, against fixest (see oracles/two_way.R)."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold

from sklearn_ftest import (
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
    FTestLogisticRegression,
    compare_blocks,
    from_json,
)

STORED = Path(__file__).parents[2] / "stored" / "two_way"
TABLE, FIXEST = pd.read_csv(STORED / "table.csv"), pd.read_csv(STORED / "fixest.csv")
PANEL, BOTH = TABLE[["firm", "year", "x", "z", "y"]], ["firm", "year"]


def clustered(**parameters):
    return FTestLinearRegression(cov_type="cluster", **parameters)


def check(model, case):
    table, expected = model.coef_table(), FIXEST[FIXEST["case"] == case]
    assert_allclose(table["stderr"], expected["stderr"], rtol=1e-6)
    assert_allclose(table["p"], expected["p"], rtol=1e-5)


@pytest.mark.parametrize(
    ("case", "formula"),
    [
        ("plain", "y ~ x + z"),
        ("weighted", "y ~ x + z"),
        ("repaired", "y ~ . - w - event + C(year)"),
        ("origin", "y ~ 0 + x + z + C(year)"),
    ],
)
def test_errors_are_those_of_fixest(case, formula):
    model = clustered(formula=formula, weight_type="precision")
    with pytest.warns(UserWarning) if "year" in formula else nullcontext() as caught:
        model.fit(TABLE, sample_weight="w" if case == "weighted" else None, groups=BOTH)
    assert caught is None or "negative eigenvalues" in str(caught[0].message)
    for each in model, from_json(model.to_json()):
        check(each, case)
        assert "Clusters: 30 x 12 (tests and intervals on 11 degrees" in str(each.summary())


def test_logistic_errors_are_those_of_fixest():
    model = FTestLogisticRegression(formula="event ~ x + z", cov_type="cluster")
    check(model.fit(TABLE, groups=BOTH), "logistic")
    assert "Clusters: 30 x 12" in str(from_json(model.to_json()).summary())


@pytest.mark.parametrize(
    "form", [pd.DataFrame, np.asarray, lambda t: t.astype(str).values.tolist()]
)
def test_labels_may_be_given_beside_the_table(form):
    check(clustered().fit(PANEL[["x", "z"]], PANEL["y"], groups=form(PANEL[BOTH])), "plain")


def test_lazy_tables_and_dask_give_the_same():
    pl, dd = pytest.importorskip("polars"), pytest.importorskip("dask.dataframe")
    parts = dd.from_pandas(PANEL, npartitions=5)
    for table in pl.from_pandas(PANEL).lazy(), parts:
        check(clustered().fit(table, "y", groups=BOTH), "plain")
    for groups in parts[BOTH], parts[BOTH].to_dask_array(lengths=True).rechunk((70, 1)):
        check(clustered().fit(parts[["x", "z"]], parts["y"], groups=groups), "plain")


def test_a_search_tests_as_the_larger_model_does():
    selector = FTestForwardSelector(cov_type="cluster").fit(PANEL, "y", groups=BOTH)
    assert list(selector.get_feature_names_out()) == ["x"]
    expected = FIXEST[FIXEST["case"] == "plain"]["p"].iloc[-1]
    assert_allclose(selector.excluded_table()["p"], [expected], rtol=1e-6)
    compare_blocks(PANEL, "y", [["x"], ["z"]], estimator=clustered(), groups=BOTH)
    with pytest.raises(ValueError, match="no resample keeps two-way clusters whole"):
        selector.stability_table(PANEL, "y", groups=BOTH)


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_the_first_way_makes_the_folds(cv):
    two = FTestForwardSelectorCV(cv=cv).fit(PANEL, "y", groups=BOTH)
    one = FTestForwardSelectorCV(cv=cv).fit(PANEL.drop(columns="year"), "y", groups="firm")
    assert_allclose(two.mse_path_, one.mse_path_)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (["firm", "year", "z"], "one-way or two-way"),
        (["firm", "yaer"], "'yaer' is not a column"),
        (PANEL[BOTH].assign(year=1), "only one cluster"),
        (PANEL[BOTH].replace({"year": {3: np.nan}}), "missing label"),
        (PANEL[BOTH][::-1], "another order"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        clustered().fit(PANEL, "y", groups=groups)
