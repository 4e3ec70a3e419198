"""Chosen figures, display names and chosen terms."""

import re

import docx
import numpy as np
import openpyxl
import pytest

from sklearn_ftest import (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLinearRegression,
    FTestLogisticSelector,
    compare_models,
)
from sklearn_ftest._report.formats.latex_text import width
from sklearn_ftest.plot import CoefficientDisplay
from tests.helpers.loans import loans, logistic

APA = ["coef", "stderr", "beta", "ci", "p"]
NAMES = {"age": "Years", "debt": "Owed", "home": "Tenure", "y": "Score"}


def rows():
    table = loans()
    noise = np.random.default_rng(0).normal(size=len(table))
    return table.assign(y=table["age"] * (0.1 + table["debt"] / 20) + table["debt"] + noise)


def linear(formula, table=None, **options):
    table = rows() if table is None else table
    return FTestLinearRegression(formula=formula, **options).fit(table, "y")


def cells(summary, name):
    line = next(line for line in str(summary).splitlines() if line.startswith(name + "  "))
    return re.split(r"  +", line)[1:]


@pytest.mark.parametrize("digits", [None, 1, 2, 3])
def test_a_small_p_is_a_bound(digits):
    summary = linear("age + debt").summary(columns=["coef", "p"], digits=digits)
    assert cells(summary, "age")[-1] == "<0.001" and "(p-value <0.001)" in str(summary)


def test_apa_table_is_one_table_of_the_chosen_figures():
    model = linear("age + debt + home")
    summary = model.summary(columns=APA, labels=NAMES, digits=2, confidence=0.9)
    row = model.coef_table(0.9).loc["debt"].map("{:.2f}".format)
    assert cells(summary, "Owed") == [*row[APA[:3]], f"[{row.lower}, {row.upper}]", "<0.001"]
    assert "90% CI for B" in str(summary) and summary.to_latex().count("begin{longtable}") == 1


def test_an_interval_follows_its_odds_ratio():
    model = logistic()
    row = model.coef_table().loc["debt"].map("{:.2f}".format)
    summary = model.summary(columns=["odds_ratio", "ci", "p"], digits=2)
    assert cells(summary, "debt")[:2] == [row.odds_ratio, f"[{row.or_lower}, {row.or_upper}]"]
    summary = model.summary(columns=["coef", "ci", "odds_ratio", "p"], digits=2)
    assert cells(summary, "debt")[1] == f"[{row.lower}, {row.upper}]"


def test_a_label_reaches_the_event():
    text = str(logistic().summary(labels={"late": "Arrears"}))
    assert "Event: Arrears = yes" in text and not re.search(r"\blate\b", text)


def test_labels_reach_levels_functions_and_interactions():
    labels = NAMES | {"home[rent]": "Renter", "own": "owner", "home[family]": "With family"}
    text = str(linear("age * home + log(weight) + curve(debt)").summary(labels=labels))
    for name in ("Years \xd7 Renter", "Tenure[owner]", "curve(Owed)[1]", "Tenure = With family"):
        assert name in text


@pytest.mark.parametrize(
    "kind",
    [FTestForwardSelector, FTestForwardSelectorCV, BestSubsetSelector, FTestLogisticSelector],
)
def test_selectors_take_labels_and_terms(kind):
    table = rows()
    y = table["late" if kind is FTestLogisticSelector else "y"]
    selector = kind().fit(table[["age", "debt", "home"]], y)
    assert not re.search(r"\b(age|debt|home)\b", str(selector.summary(labels=NAMES)))
    for language in ("ja", "en"):
        text = str(selector.summary(keep=["debt"], labels=NAMES, language=language))
        assert "Owed" in text and "Years" not in text
    assert "not adjusted for selection" in text


def test_a_selector_leads_with_the_p_to_report():
    text = str(FTestForwardSelector().fit(rows()[["age", "debt", "y"]], "y").summary())
    marks = ["(report these)", "too small to report", "Pr(>|t|)", "Steps", "only decided its step"]
    assert sorted(marks, key=text.index) == marks


def test_economists_table():
    models = [linear("debt + age + home", absorb=absorb) for absorb in (None, ["branch"])]
    summary = compare_models(models).summary(keep=["debt"], labels={"branch": "Office"})
    assert cells(summary, "Office effects") == ["No", "Yes"]
    assert cells(summary, "Within R-squared") == [f"{models[1].within_r2_:.3f}"]
    assert not re.search(r"\b(age|home|Intercept|change|branch)\b", str(summary))


def test_comparisons_stack_the_chosen_figures():
    models = [linear("debt"), logistic("debt")]
    summary = compare_models(models).summary(columns=[*APA, "n"], keep="debt", digits=2)
    assert cells(summary, "  β") == ["β", f"{models[0].coef_table().beta['debt']:.2f}"]
    assert "R-squared" not in str(summary)


def test_a_narrow_table_has_room_for_its_headings(tmp_path):
    linear("age").summary(columns=APA, digits=1).to_docx(tmp_path / "a.docx")
    interval = docx.Document(str(tmp_path / "a.docx")).tables[0].columns[4]
    assert interval.width.pt > 9 * width(interval.cells[0].text)


def test_labels_stay_text(tmp_path):
    label = "=1+1 <b>$x_%|"
    model = linear("age")
    for report in (model, compare_models([model])):
        summary = report.summary(columns=APA, labels={"age": label, "y": "{0}"})
        summary.to_excel(tmp_path / "a.xlsx")
        found = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
        assert [cell.data_type for cell in found if cell.value == label] == ["s"]
        summary.to_docx(tmp_path / "a.docx")
        table = docx.Document(str(tmp_path / "a.docx")).tables[0]
        assert label in [cell.text for cell in table.columns[0].cells]
        assert "<b>" not in summary.to_html() + summary.to_markdown() + summary.to_latex()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["odds_ratio"]}, "columns names 'odds_ratio'.*'stderr'"),
        ({"columns": []}, "columns must be a list"),
        ({"keep": ["dept"]}, "keep names 'dept'.*'debt'"),
        ({"labels": ["Owed"]}, "labels must be a dict"),
        ({"labels": {"dept": "Owed"}}, "labels names 'dept'.*'debt'"),
    ],
)
def test_mistakes(options, message):
    for report in (linear("debt"), compare_models([linear("debt")])):
        with pytest.raises(ValueError, match=message):
            report.summary(**options)


@pytest.mark.parametrize("formula", ["age * debt", "age * debt * job + weight", "home * job + age"])
def test_display_draws_the_fit_on_z_scores(formula):
    table, numbers = rows(), ["age", "debt", "weight", "y"]
    scored = table.assign(**((table[numbers] - table[numbers].mean()) / table[numbers].std()))
    expected = linear(formula, scored, cov_type="HC3").coef_table()[["coef", "lower", "upper"]]
    display = CoefficientDisplay.from_estimator(linear(formula, cov_type="HC3"), standardize=True)
    np.testing.assert_allclose(display.table, expected[1:], rtol=1e-9)


def test_display_draws_the_chosen_terms():
    for model in (linear("age + debt + C(home)"), logistic("age + debt + C(home)")):
        whole = CoefficientDisplay.from_estimator(model).table
        some = CoefficientDisplay.from_estimator(model, terms=["home", "age"]).table
        assert some.equals(whole.iloc[[2, 3, 0]])


def test_a_label_of_the_target_reaches_inside_its_logarithm():
    table, labels = rows().assign(g=lambda t: np.exp(t["y"] / 10)), {"g": "Pay"}
    for kind in (FTestLinearRegression, FTestForwardSelector, BestSubsetSelector):
        model = kind(formula="log(g) ~ age + debt").fit(table)
        for report in (model, compare_models([model])):
            assert "log(g)" in str(report.summary()).splitlines()[0]
            assert "log(Pay)" in str(report.summary(labels=labels)).splitlines()[0]


def test_reference_levels_of_nested_terms():
    first = f"Reference levels: home = {min(rows()['home'])}"
    assert first in str(linear("age + age:C(home)").summary())
    nested = linear("C(home) / age")
    assert first in str(nested.summary())
    # Every level has a slope of its own.
    assert "Reference" not in str(nested.summary(keep=["home:age"]))
