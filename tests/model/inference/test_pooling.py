"""Rubin's rules against mice."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import (
    FTestForwardSelector,
    FTestLinearRegression,
    FTestLogisticRegression,
    pool_models,
)

STORED = Path(__file__).parents[2] / "stored"
TABLE = pd.read_csv(STORED / "logistic" / "table.csv")
MICE = pd.read_csv(STORED / "pools.csv", index_col="formula")["values"]
ROW = np.arange(1, len(TABLE) + 1)
IMPUTED = [TABLE.assign(x=TABLE["x"].mask(ROW % 4 == 1, np.sin(i * ROW))) for i in range(1, 6)]


def fits(formula, tables=IMPUTED, **options):
    kind = FTestLogisticRegression if formula.startswith("y") else FTestLinearRegression
    return [kind(formula=formula, **options).fit(table, formula.split()[0]) for table in tables]


def mice(formula):
    return np.array(MICE[formula].split(), dtype=float).reshape(-1, 8)


@pytest.mark.parametrize("formula", MICE.index[:-1])
def test_coefficients_are_those_of_mice(formula):
    with nullcontext() if "x" in formula else pytest.warns(UserWarning, match="sample_posterior"):
        table = pool_models(fits(formula)).coef_table()
    assert " ".join(table.columns[:8]) == "coef stderr t p lower upper df fmi"
    assert_allclose(table.iloc[:, :8], mice(formula), rtol=1e-7)
    if formula.startswith("y"):
        assert_allclose(table.iloc[:, 8:], np.exp(mice(formula)[:, [0, 4, 5]]))


def test_a_contrast_is_pooled_as_a_coefficient_would_be():
    found = pool_models(fits("split ~ x + z")).contrast({"x": 1, "z": -1})
    expected = mice("split ~ x + I(z + x)")[1]
    assert_allclose(found.table.iloc[0], expected[:6], rtol=1e-7)
    assert_allclose([found.f, found.p, found.df_den], [expected[2] ** 2, *expected[[3, 6]]])


def test_the_joint_test_is_d1():
    models, names = fits("split ~ x * z"), ["x", "x:z"]
    coef = np.array([model.coef_table()["coef"][names] for model in models])
    inverse = np.linalg.inv(np.mean([m.covariance_table().loc[names, names] for m in models], 0))
    increase = 1.2 * np.trace(np.cov(coef.T) @ inverse) / 2
    pooled = pool_models(models)
    found = pooled.contrast([{name: 1} for name in names])
    assert_allclose(found.f, coef.mean(0) @ inverse @ coef.mean(0) / 2 / (1 + increase))
    assert_allclose(found.df_den, pooled.coef_table()["df"][names].min())


def test_an_aliased_column_leaves_the_others_alone():
    with pytest.warns(UserWarning, match="Aliased"):
        pooled = pool_models(fits("split ~ x + z + copy", [t.assign(copy=t.z) for t in IMPUTED]))
    assert_allclose(pooled.coef_table()[:3], mice("split ~ x + z"), rtol=1e-7)
    assert "NA" in str(pooled.summary())
    with pytest.warns(UserWarning, match="Not estimable"):
        assert np.isnan(pooled.contrast({"copy": 1}).p)


@pytest.mark.parametrize(
    ("others", "message"),
    [
        (list, "at least two"),
        (lambda: fits("y ~ x + z"), "kind: 'linear' and 'logistic'"),
        (lambda: fits("w ~ x + z"), "target: 'split' and 'w'"),
        (lambda: fits("split ~ x"), "terms: only one has 'z'"),
        (lambda: fits("split ~ z + x"), "another order"),
        (lambda: fits("split ~ x + z", [TABLE[:50]]), "number of rows"),
        (lambda: fits("split ~ x + z", cov_type="HC3"), "cov_type"),
    ],
)
def test_unlike_models_are_refused(others, message):
    with pytest.raises(ValueError, match=message):
        pool_models([*fits("split ~ x + z", [TABLE]), *others()])


def test_curves_pool_only_with_the_same_knots():
    pool_models(fits("split ~ x + z + curve(z)"))
    with pytest.raises(ValueError, match=r"different knots for 'curve\(x\)'"):
        pool_models(fits("split ~ x + curve(x)"))


@pytest.mark.parametrize(("language", "words"), [("en", "Rubin's rules: 5"), ("ja", "データ数: 5")])
@pytest.mark.parametrize("formula", ["split ~ x + z", "y ~ x + z + g"])
def test_the_summary_in_every_format(formula, language, words, tmp_path):
    summary = pool_models(fits(formula)).summary(language=language, digits=4)
    assert words in str(summary)
    for text in (str(summary), summary.to_html(), summary.to_markdown(), summary.to_latex()):
        assert all(f"{value:.4f}" in text for value in mice(formula)[1, [0, 1, 7]])
    summary.to_docx(tmp_path / "pooled.docx")
    summary.to_excel(tmp_path / "pooled.xlsx")


def test_summaries_say_what_their_tests_leave_out():
    selectors = [FTestForwardSelector().fit(table[["x"]], table["split"]) for table in IMPUTED]
    assert "not adjusted for selection" in str(pool_models(selectors))
    models = [fits(f"{y} ~ x + gaps", missing="impute") for y in ("split", "y")]
    selector = FTestForwardSelector(missing="impute").fit(TABLE[["x", "gaps"]], TABLE["split"])
    for model in (selector, models[0][0], models[1][0], pool_models(models[0])):
        assert "take imputed values as if they were observed" in str(model.summary())


def test_a_term_that_one_table_cannot_estimate():
    tables = [IMPUTED[0].assign(x=IMPUTED[0]["z"]), *IMPUTED[1:]]
    with pytest.warns(UserWarning, match="liased"):
        models = fits("split ~ z + x + g", tables)
    pooled = pool_models(models)
    assert np.isnan(pooled.coef_table().coef["x"])
    assert "aliased" not in str(pooled.summary())
    # Barnard and Rubin's df, from the smallest residual df.
    rows = pd.DataFrame([model.coef_table().iloc[-1] for model in models])
    share = max(1 / (1 + (rows.stderr**2).mean() / (1.2 * rows.coef.var())), 1e-4)
    df = models[1].df_resid_
    observed = (df + 1) / (df + 3) * df * (1 - share)
    assert_allclose(pooled.coef_table().df.iloc[-1], 1 / (share**2 / 4 + 1 / observed))
