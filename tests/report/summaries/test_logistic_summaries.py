"""The summary of a logistic model has the figures of R's glm, and says how it was fitted."""

from dataclasses import replace

import pandas as pd
import pytest

from sklearn_ftest import (
    FTestForwardSelector,
    FTestLinearRegression,
    FTestLogisticRegression,
    FTestLogisticSelector,
)
from tests.helpers.loans import loans, logistic, separated_loans


def text(model, **options):
    return " ".join(str(model.summary(**options)).split())


def test_the_figures_are_those_of_glm():
    found = text(logistic())
    for line in (
        "Logistic regression of late Rows used: 240 Event: late = yes, in 104 rows",
        "z value Pr(>|z|) Odds ratio Lower 95% Upper 95%",
        "debt 0.74945 0.17501 4.282 1.85e-05 *** 2.116 1.501 2.982",
        "logit(P(late = yes)) = 1.737 - 0.08006 * age",
        "Residual deviance: 272.44 on 235 degrees of freedom, Null deviance: 328.43",
        "McFadden's R-squared: 0.1705 Nagelkerke's R-squared: 0.2791",
        "Model chi-squared: 55.99 on 4 DF",
        "AIC: 282.44, BIC: 299.84",
        "home 2 8.845 0.0120 Likelihood-ratio tests",
    ):
        assert line in found
    assert "F value" not in found and "Firth" not in found


def test_terms_of_one_column_are_not_tested_again():
    assert "Chisq" not in text(logistic("age + debt"))


def test_an_odds_ratio_near_one_keeps_its_digits():
    table = loans().assign(debt=lambda table: table["debt"] * 1e4)
    assert "1.000075 1.000041 1.00011" in text(logistic(table=table))


@pytest.mark.parametrize("firth", ["auto", False])
def test_separation_names_its_columns(firth):
    with pytest.warns(UserWarning, match="separated"):
        found = text(logistic(table=separated_loans(), firth=firth))
    assert "predicted without error by: home[van]" in found
    assert ("Firth" in found) == ("Penalised likelihood" in found) == bool(firth)
    assert ("home[van] NA NA" in found) != bool(firth)


def test_a_fit_that_has_not_converged_says_so():
    model = logistic("age")
    likelihood = model.model_.likelihood._replace(has_converged=False)
    model.model_ = replace(model.model_, likelihood=likelihood)
    assert "NOT CONVERGED" in text(model)


def test_robust_tests_are_wald_tests_without_df():
    found = text(logistic(cov_type="cluster", groups="branch"))
    assert "Clusters: 30 Coefficients" in found and "Robust Wald tests" in found


@pytest.mark.parametrize(("language", "word"), [("en", "Odds ratio"), ("ja", "オッズ比")])
def test_every_format_has_the_odds_ratios(language, word, tmp_path):
    found = logistic().summary(language=language, digits=2, confidence=0.9)
    for written in (str(found), found.to_html(), found.to_markdown(), found.to_latex()):
        assert word in written and "2.12" in written and "2.82" in written
    found.to_docx(tmp_path / "summary.docx")
    found.to_excel(tmp_path / "summary.xlsx")


def test_a_linear_summary_of_two_values_points_to_the_logistic_classes():
    table = loans()
    model = FTestLinearRegression(formula="age")
    assert "FTestLogisticRegression" in text(model.fit(table, table["late"] == "yes"))
    assert "FTestLogisticRegression" not in text(model.fit(table, "debt"))


def test_a_selection_for_two_classes_points_to_the_logistic_classes():
    selector = FTestForwardSelector().fit(loans(), "late")
    assert "FTestLogisticSelector" in str(selector.summary())
    with pytest.raises(ValueError, match="FTestLogisticSelector"):
        selector.predict(loans())


def searched(language="en", **settings):
    return text(FTestLogisticSelector(**settings).fit(loans(), "late"), language=language)


def test_steps_have_the_figures_of_anova():
    found = searched(curves=True)
    assert "for a logistic regression of late" in found and "Event: late = yes" in found
    assert "(no terms) 328.43 330.43 1 enter age 1 28.251 1.07e-07 300.18 304.18" in found
    assert "ranked by the score test" in found and "Chisq Pr(>Chisq) Tolerance" in found
    assert not any(word in found for word in ("Wilks", "HC3", "F value", "FTestLogistic"))


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        ({"criterion": "bic"}, "Deviance BIC"),
        ({"cov_type": "HC0"}, "Each step has the robust Wald test"),
        ({"signs": {"age": -1, "debt": -1}}, "Required signs: age < 0, debt < 0"),
        ({"signs": {"debt": -1}}, "Stopped: signs bars the next entry"),
    ],
)
def test_the_rule_is_stated(settings, line):
    assert line in searched(**settings)
    assert "オッズ比" in searched("ja", **settings)


def test_measures_that_ignore_clusters_say_so():
    table, note = loans().assign(branch=lambda table: table.index % 20), "as independent"
    model = FTestLogisticRegression(formula="late ~ age + debt", cov_type="cluster")
    assert note in str(model.fit(table, groups="branch").summary(table))
    assert note not in str(model.summary())
    assert note not in str(model.set_params(cov_type="HC1").fit(table).summary(table))


@pytest.mark.parametrize("reference", ["a", "b"])
def test_a_category_that_separates_what_a_pure_level_leaves_is_named(reference):
    # The only event of race a is in the ward where all have one.
    table = pd.DataFrame({"race": list("aaaabbbbbb"), "ward": list("xyyyxxyyyy")})
    model = FTestLogisticRegression(formula=f"C(race, reference='{reference}') + ward", firth=False)
    with pytest.warns(UserWarning, match=r"separated: 'race', 'ward\[x\]' can"):
        model.fit(table, [1, 0, 0, 0, 1, 1, 0, 1, 0, 1])
    assert "NA marks" in str(model.summary(columns=["odds_ratio"]))
