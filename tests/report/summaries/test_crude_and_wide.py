"""Crude and adjusted estimates, the wide layout, and the notes of a journal's table."""

import re

import docx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.base import clone

from sklearn_ftest import (
    FTestForwardSelector,
    FTestGLMRegression,
    FTestLinearRegression,
    FTestLogisticRegression,
    FTestLogisticSelector,
    compare_crude,
    compare_models,
    from_json,
    pool_models,
)


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(0), 400
    age, ward = rng.normal(60, 10, n), rng.choice(["a", "b", "c"], n)
    dose = rng.normal(size=n) + age / 20
    eta = (age - 60) / 20 + (ward == "c") + 0.5 * (dose - 3)
    table = pd.DataFrame({"age": age, "ward": ward, "dose": dose, "site": np.arange(n) % 20})
    years = rng.uniform(1, 3, n)
    return table.assign(
        died=(rng.logistic(size=n) < eta).astype(int),
        score=eta + rng.normal(size=n),
        years=years,
        falls=rng.poisson(years * np.exp(eta / 2)),
    )


def line_of(summary, start):
    (line,) = (line for line in str(summary).splitlines() if line.strip().startswith(start))
    return re.split(r"\s{2,}", line.strip())


@pytest.mark.parametrize(
    "container", [pd.DataFrame, lambda d: pl.DataFrame(d.to_dict("list")).lazy()]
)
@pytest.mark.parametrize(
    ("estimator", "y", "family"),
    [
        (FTestLinearRegression(), "score", sm.families.Gaussian()),
        (FTestLogisticRegression(), "died", sm.families.Binomial()),
        (FTestGLMRegression(family="poisson", exposure="years"), "falls", sm.families.Poisson()),
    ],
)
def test_crude_fits_use_the_rows_of_the_whole_model(data, estimator, y, family, container):
    table = data.assign(dose=data["dose"].mask(data.index % 9 == 0))
    model = clone(estimator).set_params(formula="age + ward + dose", missing="drop")
    found = compare_crude(model.fit(container(table), y), container(table), y)
    rows = table.dropna()
    exposure = {"exposure": rows["years"]} if y == "falls" else {}
    for term, names in ("age", ["age"]), ("ward", ["ward[b]", "ward[c]"]):
        expected = smf.glm(f"{y} ~ {term}", rows, family=family, **exposure).fit(tol=1e-12)
        np.testing.assert_allclose(found.coefficients["Crude"][names], expected.params[1:], 1e-6)
        np.testing.assert_allclose(found.stderr["Crude"][names], expected.bse[1:], 1e-6)
    np.testing.assert_allclose(found.coefficients["Adjusted"], model.coef_table()["coef"])
    assert found.fit["n"].tolist() == [len(rows)] * 2


@pytest.mark.parametrize("absorb", [None, "site"])
def test_crude_fits_keep_weights_clusters_margins_and_effects(data, absorb):
    def fit(formula):
        options = {"cov_type": "cluster", "weight_type": "precision", "absorb": absorb}
        return FTestLinearRegression(formula=formula, **options).fit(data, "score", "years", "site")

    model = from_json(fit("age * dose + C(ward, reference='b')").to_json())
    found = compare_crude(model, data, "score", "years", labels={"site": "hospital"})
    for formula in ("dose", "age * dose", "C(ward, reference='b')"):
        expected = fit(formula).coef_table().iloc[-1]
        assert found.stderr["Crude"][expected.name] == pytest.approx(expected["stderr"])
    assert "Standard errors are clustered by hospital (20 clusters)." in str(found)
    with pytest.raises(ValueError, match="not the rows and weights"):
        compare_crude(model, data, "score")


def test_table_two_of_a_selector(data, tmp_path):
    table = data[["site", "age", "ward", "died"]].replace({"died": {0: "lived", 1: "died"}})
    model = FTestLogisticSelector(direction="backward", event="died").fit(table, "died")
    found = compare_crude(model, table, "died", labels={"age": "Age", "ward[a]": "Acute"})
    crude = smf.logit("died ~ age", data).fit(disp=0)
    cell = "{:.2f} ({:.2f}\N{EN DASH}{:.2f})".format(
        *np.exp([crude.params["age"], *crude.conf_int().loc["age"]])
    )
    assert line_of(found, "Age")[1:3] == [cell, "<0.001"]
    assert line_of(found, "Acute") == ["Acute", "Reference", "Reference"]
    assert "Intercept" not in str(found)
    assert str(found.summary()) == str(found)
    found.to_docx(tmp_path / "table.docx")
    (written,) = docx.Document(tmp_path / "table.docx").tables
    assert written.cell(1, 1).text == cell


def test_only_the_crude_fit_that_separates_is_penalised(data):
    table = data.assign(died=data["died"].mask(data["ward"] == "b", 0))
    with pytest.warns(UserWarning, match="separated"):
        model = FTestLogisticRegression(formula="age + ward").fit(table, "died")
    found = compare_crude(model, table, "died")
    expected = smf.logit("died ~ age", table).fit(disp=0).params["age"]
    assert found.coefficients["Crude"]["age"] == pytest.approx(expected)
    assert np.isfinite(found.coefficients["Crude"]["ward[b]"])
    assert "Crude: Only the models with separation use Firth's penalty." in str(found)


def test_each_model_has_its_own_reference_row(data):
    formulas = ["ward", "C(ward, reference='b')"]
    models = [FTestLinearRegression(formula=f).fit(data, "score") for f in formulas]
    wide = compare_models(models).summary(layout="wide")
    assert line_of(wide, "a ")[1] == line_of(wide, "b ")[-1] == "Reference"
    assert str(wide).count("Reference") == 2


def test_six_wide_models_are_one_table_in_word(data, tmp_path):
    model = FTestLogisticRegression(formula="age + ward + dose").fit(data, "died")
    compare_models([model] * 6).summary(layout="wide").to_docx(tmp_path / "six.docx")
    document = docx.Document(tmp_path / "six.docx")
    (table,), (page,) = document.tables, document.sections
    room = page.page_width - page.left_margin - page.right_margin
    assert sum(column.width for column in table.columns) <= 1.001 * room


def test_stars_follow_their_levels(data):
    model = FTestLinearRegression(formula="age").fit(data, "score")
    p, found = model.pvalues_[0], compare_models([model])
    assert line_of(found.summary(stars=(p / 2, 2 * p, 0.1)), "age")[1].endswith(" **")
    assert "* p < 0.1, ** p < 0.05, *** p < 0.01." in str(found.summary(stars=(0.1, 0.05, 0.01)))
    assert "*" not in str(found.summary(stars=()))
    for bad in ({"stars": 0.05}, {"stars": (5, 1)}, {"layout": "long"}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            found.summary(**bad)


def test_a_curve_is_one_row_with_its_test(data):
    model = FTestLogisticRegression(formula="curve(age) + ward").fit(data, "died")
    p = f"{model.term_table()['p']['curve(age)']:.3f}"
    assert line_of(model.summary(columns=["odds_ratio", "p"]), "curve") == ["curve(age)", p]
    stacked = compare_models([model]).summary(columns=["odds_ratio", "ci"])
    assert line_of(stacked, "curve") == ["curve(age)", f"p = {p}"]
    alone = FTestLogisticRegression(formula="curve(age)").fit(data, "died").term_table()["p"]
    crude = line_of(compare_crude(model, data, "died"), "curve")
    assert crude == ["curve(age)", f"{alone['curve(age)']:.3f}", p]


def test_pooled_models_make_tables(data):
    noise = np.random.default_rng(1).normal(size=(3, len(data)))
    model = FTestLogisticRegression(formula="dose + ward")
    fits = [clone(model).fit(data.assign(dose=data["dose"] + each), "died") for each in noise]
    pooled = pool_models(fits)
    expected = pooled.coef_table()
    brief = pooled.summary(columns=["odds_ratio", "fmi"], keep=["dose"], labels={"dose": "Dose"})
    assert line_of(brief, "Dose")[-1] == f"{expected['fmi']['dose']:.3f}"
    assert "ward" not in str(brief)
    found = compare_models({"One": fits[0], "Pooled": pooled})
    np.testing.assert_array_equal(found.stderr["Pooled"], expected["stderr"])
    assert found.fit.loc["Pooled"].dropna().to_dict() == {"n": len(data)}
    assert "Pooled: Estimates from 3 imputed data sets were pooled" in str(found)


@pytest.mark.parametrize(
    "selector", [FTestLogisticSelector(max_features=2), FTestForwardSelector(cov_type="HC1")]
)
def test_notes_have_no_code_and_no_marks(data, selector):
    model = clone(selector).fit(
        data[["age", "ward", "site", "died"]].astype({"died": float}), "died"
    )
    for table in model.summary(columns=["coef", "p"]), compare_crude(model, data, "died"):
        assert not re.search(r"\w_\w|FTest|F<=|\(X, y\)", str(table))
        assert str(table).endswith(".")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("model", "y"),
    [
        (FTestLinearRegression(absorb="site", missing="impute", min_frequency=2), "score"),
        (FTestLinearRegression(cov_type="HAC", fit_intercept=False), "score"),
        (FTestLogisticSelector(curves=True, include=["ward"], signs={"age": 1}), "died"),
        (FTestGLMRegression(family="poisson", exposure="years"), "falls"),
        (FTestGLMRegression(family="tweedie", formula="age + age:ward + I(2 * age)"), "falls"),
    ],
)
def test_notes_are_sentences_and_not_labels(data, model, y):
    model = clone(model).set_params(weight_type="precision").fit(data, y, np.arange(400) % 2 + 1.5)
    for table in model.summary(columns=["coef"]), compare_models([model]).summary(keep=["age"]):
        for note in table._sections[-1].lines:
            assert note.endswith(".") and ": " not in re.sub("this rule:|coefficients:", "", note)


def test_a_journal_counts_the_observations_that_frequencies_stand_for(data):
    model = FTestLogisticRegression(formula="age", weight_type="frequency")
    model.fit(data, "died", np.full(400, 3))
    assert "The analysis used 1,200 observations." in str(model.summary(columns=["p"]))


def test_levels_keep_their_indent_in_markdown_and_latex(data):
    table = compare_crude(FTestLinearRegression(formula="score ~ ward").fit(data), data)
    assert "| &emsp;a | Reference" in table.to_markdown() and "\n~~a & Ref" in table.to_latex()
