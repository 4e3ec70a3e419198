"""An absorbed column in an interaction."""

from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, from_json
from sklearn_ftest.plot import EffectDisplay

PANEL = pd.read_csv(Path(__file__).parents[2] / "tables" / "event_study.csv")
ABSORB = ["unit", "year"]


@pytest.mark.parametrize("table", [PANEL, pl.from_pandas(PANEL).lazy()], ids=["memory", "lazy"])
def test_an_event_study_has_the_figures_of_fixest(table):
    model = FTestLinearRegression(formula="y ~ dose:C(year)", absorb=ABSORB, cov_type="cluster")
    with pytest.warns(UserWarning, match=r"dose:year\[2013\].*follows from its other columns"):
        model.fit(table, groups="unit")
    found = model.coef_table()[:3]
    assert_allclose(found["coef"], [-1.39777137988, -1.66677841324, -0.41573120681], rtol=1e-9)
    assert_allclose(found["stderr"], [0.26632342973, 0.31184060249, 0.23818804163], rtol=1e-9)
    stored = from_json(model.to_json())
    assert_allclose(stored.score(PANEL, PANEL.y), 0.96680761709)


@pytest.mark.parametrize("term", ["dose:year", "noise"])
def test_a_selector_hands_on_the_column_once_whether_or_not_it_is_chosen(term):
    table = PANEL.assign(noise=PANEL.index % 7)
    selector = FTestForwardSelector(
        formula="y ~ . - dose + dose:year", absorb=ABSORB, include=[term], p_enter=1e-30
    ).fit(table)
    expected = FTestLinearRegression(formula=f"y ~ {term}", absorb=ABSORB).fit(table).predict(table)
    for model in selector, from_json(selector.to_json()):
        chosen = model.transform(table)
        assert sorted(chosen) == sorted({*ABSORB, *term.split(":")})
        assert list(chosen) == list(model.get_feature_names_out())
        assert_allclose(model.predict(table), expected)
        assert_allclose(model.estimator_.predict(chosen), expected)


@pytest.mark.filterwarnings("ignore:Aliased columns")
@pytest.mark.parametrize("other", ["I(year > 2011)", "C(year)"])
def test_margins_that_the_effects_explain_leave_the_effects_as_they_are(other):
    crossed, alone = (
        FTestLinearRegression(formula=f"y ~ dose*{other}{less}", absorb=ABSORB).fit(PANEL)
        for less in ("", f" - {other}")
    )
    for name in ABSORB:
        assert_allclose(crossed.fixed_effects()[name], alone.fixed_effects()[name], atol=1e-12)
    terms = crossed.predict_terms(PANEL)
    assert terms.columns.is_unique
    assert_allclose(terms.sum(axis=1), alone.predict(PANEL))


def test_splits_need_not_choose_a_marked_category():
    table = PANEL.assign(noise=PANEL.index % 7)
    selector = FTestForwardSelector(
        formula="y ~ noise + dose:C(year)", absorb=ABSORB, include=["noise"], p_enter=1e-30
    )
    found = selector.stability_table(table, "y", n_splits=2, random_state=0)
    assert found["frequency"].to_dict() == {"noise": 1, "dose:year": 0}


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.marginal_means("year"),
        lambda model: model.marginal_means("x", at={"year": 2011}, over=PANEL.assign(x=1)),
        lambda model: model.pairwise("year", at={"year": [2010, 2011]}),
        lambda model: model.slopes("year"),
        lambda model: EffectDisplay.from_estimator(model, "year", by=False),
    ],
)
def test_means_along_an_absorbed_column_are_refused_since_they_would_lack_its_effects(ask):
    table = PANEL.assign(x=PANEL.index % 7)
    model = FTestLinearRegression(formula="y ~ x + x:year", absorb=ABSORB).fit(table)
    with pytest.raises(ValueError, match="'year' is absorbed"):
        ask(model)
    at = {"year": 2011}
    step = model.pairwise("x", at=at | {"x": [1, 0]})["estimate"]
    assert_allclose(step, model.slopes("x", at=at)["estimate"])
