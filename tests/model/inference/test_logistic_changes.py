"""Logistic models side by side, against R's anova and waldtest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import (
    FTestLinearRegression,
    FTestLogisticRegression,
    compare_blocks,
    compare_models,
)
from tests.helpers.loans import loans, logistic, separated_loans

BLOCKS = [["age"], ["debt", "home"], ["age:home"]]
CHANGE = ["chi2_change", "p_change"]
ANOVA = np.array(
    [
        [300.1805182, 28.25072906, 1.065744825e-07],
        [272.4415373, 27.73898092, 4.120294752e-06],
        [270.715886, 1.725651243, 0.421968074],
    ]
)


def test_blocks_change_by_likelihood_ratio():
    result = compare_blocks(loans(), "late", BLOCKS, FTestLogisticRegression())
    assert_allclose(result.fit[["deviance", *CHANGE]], ANOVA, rtol=1e-6)
    assert "Df of change 1 3 2 p of change" in " ".join(str(result).split())
    assert "対数オッズ比" in str(result.summary(language="ja"))


def test_models_are_tested_in_either_order():
    small, large = logistic("age"), logistic()
    fit = compare_models([small, large, small]).fit
    assert_allclose(fit[CHANGE], ANOVA[[0, 1, 1], 1:], rtol=1e-6)


def test_a_number_is_nested_in_its_category():
    table = loans().assign(k=lambda table: table["branch"] % 4)
    fit = compare_models([logistic("k", table), logistic("C(k)", table)]).fit
    assert_allclose(fit[CHANGE].iloc[1], [0.2615203615, 0.8774281733], rtol=1e-6)


def test_robust_changes_are_wald_tests():
    estimator = FTestLogisticRegression(cov_type="cluster")
    result = compare_blocks(loans(), "late", BLOCKS[:2], estimator, groups="branch")
    expected = [[18.46549217, 1.730086671e-05], [23.26715313, 3.552237612e-05]]
    assert_allclose(result.fit[CHANGE], expected, rtol=1e-6)
    assert "Each change has a Wald test" in str(result)


def test_a_change_to_a_penalised_fit_is_a_wald_test():
    table = separated_loans()
    with pytest.warns(UserWarning, match="separated"):
        large = logistic(table=table)
    result = compare_models([logistic("age + debt", table), large])
    wald = large.contrast([{f"home[{level}]": 1} for level in ("own", "rent", "van")])
    assert_allclose(result.fit[CHANGE].iloc[1], [wald.chi2, wald.p])
    assert "Model 2: A change between two fits, of which one is penalised, is a Wald test" in str(
        result
    )


def test_other_rows_and_other_kinds_have_no_change():
    table = loans()
    linear = FTestLinearRegression(formula="age").fit(table, table["late"] == "yes")
    moved = logistic("age", table.assign(age=table["age"].to_numpy()[::-1]))
    result = compare_models([linear, logistic(), moved])
    assert result.fit["p_change"].isna().tolist() == [False, True, True]
    assert "do not compare between kinds" in str(result)
