"""Pairs of marginal means against emmeans, and where a grid holds the other inputs."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from sklearn_ftest import FTestLinearRegression, FTestLogisticRegression, from_json
from sklearn_ftest._stats.distributions import f_tail, tukey_tail

STORED = Path(__file__).parents[2] / "stored"
TABLE = pd.read_csv(STORED / "logistic" / "table.csv")
ROWS = {"all": TABLE, "few": TABLE[:14], "no_cell": TABLE.query("g != 'a' or h != 'u'")}


def fit(formula, rows=TABLE, **options):
    kind = FTestLogisticRegression if formula.startswith("y") else FTestLinearRegression
    return kind(formula=formula, **options).fit(rows, formula.split()[0])


@pytest.mark.parametrize("case", list(pd.read_csv(STORED / "pairs.csv").itertuples()))
def test_pairs_are_those_of_emmeans(case):
    with pytest.warns(UserWarning, match="liased") if case.rows == "no_cell" else nullcontext():
        table = fit(case.formula, ROWS[case.rows]).pairwise(case.by.split(), adjust=case.adjust)
    expected = np.array(case.values.replace("NA", "nan").split(), dtype=float)
    assert_allclose(table.iloc[:, 2:], expected.reshape(-1, 6), rtol=0, atol=1e-6)


def test_an_empty_cell_is_not_in_the_family():
    rows = pd.read_csv(STORED.parent / "tables" / "empty_cell.csv")
    with pytest.warns(UserWarning, match="liased"):
        table = FTestLinearRegression(formula="y ~ a*b").fit(rows).pairwise(["a", "b"])
    assert table["p"].min() == pytest.approx(0.002649191518, rel=1e-6)


def test_pairs_are_named_differences_of_the_means():
    model = fit("split ~ g * x + h")
    for by, at in [("g", {"x": 1}), (["g", "h"], None), ("x", {"x": [0, 1, 3]})]:
        table, means = model.pairwise(by, at), model.marginal_means(by, at)
        assert " ".join(table) == "first second estimate stderr t p lower upper"
        first, second = (means["estimate"].loc[list(table[key])] for key in ("first", "second"))
        assert_allclose(table["estimate"], first.to_numpy() - second.to_numpy())
        assert table.attrs == means.attrs


@pytest.mark.parametrize("df", [1, 2.5, 12, 400, 1e7, np.inf])
def test_tukeys_tail(df):
    t = np.array([0, 0.3, 2, 3.5, 6])
    for n_means in (3, 500) if df != 1e7 else ():  # There SciPy takes the df as infinite.
        expected = stats.studentized_range.sf(t * 2**0.5, n_means, df)
        assert_allclose(tukey_tail(t, n_means, df), expected, atol=1e-7, rtol=0)
    t = np.array([0.1, 5, 30, np.nan])
    assert_allclose(tukey_tail(t, 2, df), f_tail(t * t, 1, df), rtol=1e-6)


def test_mistakes_in_pairwise():
    model = fit("split ~ g + x")
    with pytest.raises(ValueError, match=r"adjust must be one of 'tukey'.*'sidak'"):
        model.pairwise("g", adjust="sidak")
    with pytest.raises(ValueError, match="by='x' and at make 1 mean"):
        model.pairwise("x")
    with pytest.raises(ValueError, match="1,001 mean"):
        model.pairwise("x", {"x": range(1001)})


def test_held_says_where_the_other_inputs_stand():
    model = fit("split ~ g * x + h + log(z) + gaps", missing="indicator")
    means = TABLE[["x", "z", "gaps"]].mean().to_dict()
    means |= {"missing(gaps)": TABLE["gaps"].isna().mean(), "h": "levels weighted equally"}
    assert model.marginal_means("g").attrs["held"] == pytest.approx(means)
    held = model.slopes("x", "g", at={"h": "u", "z": 2}).attrs["held"]
    assert held == pytest.approx(means | {"h": "u", "z": 2})


@pytest.mark.parametrize("formula", ["split ~ x * z", "split ~ x * log(z)", "y ~ x * z", None])
def test_slopes_by_a_number_stand_one_sd_apart(formula):
    model = fit(formula) if formula else FTestLinearRegression().fit(TABLE[["x", "z"]], TABLE.split)
    values = TABLE["z"].mean() + TABLE["z"].std() * np.array([-1, 0, 1])
    for each in (model, from_json(model.to_json())):
        assert_frame_equal(each.slopes("x", by="z"), model.slopes("x", at={"z": values}))
    assert len(model.marginal_means("z")) == 1


def test_the_sd_counts_weights_and_merges_across_chunks():
    model = FTestLinearRegression(formula="x * log(z)", weight_type="frequency")
    for chunk in (TABLE[:50], TABLE[50:]):
        model.partial_fit(chunk[["x", "z"]], chunk["split"], sample_weight=chunk["w"])
    z = TABLE["z"].repeat(TABLE["w"])
    assert_allclose(model.slopes("x", by="z").index, z.mean() + z.std() * np.array([-1, 0, 1]))


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
def test_close_means_beside_a_distant_one_keep_their_digits(cov_type):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=50)})
    model = FTestLinearRegression(cov_type=cov_type).fit(X, rng.normal(size=50))
    table = model.pairwise("x", at={"x": [1e7, 0, 1, 3e6]})
    expected = (table["first"] - table["second"]).abs() * model.coef_table().loc["x", "stderr"]
    assert_allclose(table["stderr"], expected, rtol=1e-12)
