"""Each figure is on the scale that its heading names, and each note is true of its table."""

import re

import numpy as np
import pytest

from sklearn_ftest import FTestForwardSelector, FTestLogisticSelector, compare_models
from tests.helpers.loans import loans, logistic, separated_loans
from tests.report.summaries.test_paper_tables import cells, linear, rows

CRITERIA = "AIC and BIC compare only"


@pytest.mark.parametrize("language", ["en", "ja"])
def test_bounds_follow_their_odds_ratio(language):
    selector = FTestLogisticSelector().fit(loans()[["age", "debt", "home", "late"]], "late")
    for report in (logistic(), selector, compare_models([logistic()])):
        options = {"keep": "debt", "digits": 3, "language": language}
        text = str(report.summary(columns=["odds_ratio", "lower", "upper"], **options))
        # R's exp(confint.default()).
        assert re.search(r"2\.116\D+(95%\D+)?1\.501\D+(95%\D+)?2\.982", text)
        assert "log odds" not in text and "対数オッズ" not in text
        text = str(report.summary(columns=["odds_ratio", "stderr"], **options))
        assert "0.175" in text and ("SE of log OR" in text or "対数オッズ比の SE" in text)


def test_each_estimate_has_its_own_bounds():
    summary = logistic().summary(columns=["coef", "lower", "odds_ratio", "upper", "p"], digits=3)
    assert cells(summary, "debt")[:4] == ["0.749", "0.406", "2.116", "2.982"]
    assert "Lower 95% for B" in str(summary) and "Upper 95% for OR" in str(summary)
    assert "SE of B" in str(linear("age").summary(columns=["beta", "stderr"]))


def test_a_linear_model_beside_odds_ratios_shows_its_coefficients():
    model = linear("age + debt")
    row, both = model.coef_table().loc["debt"].map("{:.3f}".format), [model, logistic()]
    summary = compare_models(both).summary(columns=["odds_ratio", "ci"], keep="debt", digits=3)
    assert cells(summary, "debt (B / OR)") == [f"{row.coef} ***", "2.116 ***"]
    assert f"[{row.lower}, {row.upper}]" in str(summary) and "[1.501, 2.982]" in str(summary)
    assert "Model 1: Estimates are coefficients" in str(summary)
    summary = compare_models(both).summary(columns=["odds_ratio", "coef"], keep="debt", digits=3)
    assert cells(summary, "debt (OR)") == ["2.116 ***"]
    assert cells(summary, "  B")[1:] == [f"{row.coef} ***", "0.749"]


def test_a_diverging_coefficient_is_not_called_aliased():
    with pytest.warns(UserWarning, match="separat"):
        model = logistic("home", separated_loans(), firth=False)
    assert cells(compare_models([model]), "home[van]") == ["NA"]


def test_an_empty_cell_has_no_stars():
    model = linear("debt")
    for report in (model, compare_models([model])):
        lines = str(report.summary(columns=["beta"])).splitlines()
        assert [line[:4] for line in lines if line.endswith("***")] == ["debt"]


def test_criteria_of_different_targets_get_a_note():
    table = rows().assign(y=lambda t: t["y"] + 5)
    plain = linear("age", table)
    for other in (table.assign(y=np.log(table["y"])), table[1:]):
        result = compare_models([plain, linear("age", other)])
        assert CRITERIA in str(result) and CRITERIA not in str(result.summary(keep="age"))
    alike = [linear("debt - 1", table), linear("age", table, absorb=["branch"]), logistic()]
    assert CRITERIA not in str(compare_models([plain, *alike, logistic("age")]))


def test_signs_that_were_not_enforced():
    table, signs = rows()[["age", "debt", "y"]], {"debt": -1}
    with pytest.warns(UserWarning, match="no effect"):
        backward = FTestForwardSelector(direction="backward", signs=signs).fit(table, "y")
    assert "Required signs" not in str(backward.summary())
    forced = FTestForwardSelector(include=["debt"], signs=signs).fit(table, "y")
    assert "not enforced for: debt" in str(forced.summary())
    assert "enforced" not in str(FTestForwardSelector(signs=signs).fit(table, "y").summary())
