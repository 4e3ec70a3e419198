"""What a separated table reports: logistf's figures from `oracles/profiles.R`, and its levels."""

import pickle
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import special

from sklearn_ftest import FTestLogisticRegression, FTestLogisticSelector, from_json
from sklearn_ftest._stats.glm import firth

pytestmark = pytest.mark.filterwarnings("ignore:The classes are separated")
TESTS = Path(__file__).parents[2]
PROFILES = pd.read_csv(TESTS / "stored/logistic/profiles.csv")
TABLE = pd.read_csv(TESTS / "stored/logistic/table.csv").assign(
    site=lambda t: t.h.mask(t.index.isin(t.index[t.y == 0][:3]), "c"),
    first=lambda t: t.h.mask(t.index.isin(t.index[t.y == 1][:4]), "A"),
    flag=lambda t: (t.y == 1) * (t.x > 1) * 1.0,
)
NO_EVENTS = pd.read_csv(TESTS / "tables/no_events.csv")
EMPTY_REFERENCE = pd.read_csv(TESTS / "tables/empty_reference.csv")
TREATED = {
    "odds_ratio": 0.04836601,
    "p": 0.003614346,
    "or_lower": 0.000364130,
    "or_upper": 0.4398725,
}


def assert_treated(model):
    found = model.coef_table().loc["arm[treated]", list(TREATED)]
    assert_allclose(found, list(TREATED.values()), 2e-5)


@pytest.mark.parametrize(
    "case", list(PROFILES.itertuples()), ids=lambda c: " ".join(map(str, c[1:4]))
)
def test_profiles_equal_logistf(case):
    weights = None if case.weights == "none" else TABLE.w
    model = FTestLogisticRegression(formula=case.formula, weight_type="frequency")
    table = model.fit(TABLE, None, weights).coef_table(case.confidence)
    separating = np.array(model.model_.likelihood.diverging) + 1
    assert 0 < len(separating) < len(table)
    for key in ("coef", "p", "lower", "upper"):
        expected = np.array(getattr(case, key).split(), float)
        assert_allclose(table[key].iloc[separating], expected[separating], 1e-6, 1e-12)
    others = table.drop(table.index[separating])
    assert_allclose(others.z, others.coef / others.stderr)
    assert_allclose(model.model_.measures["chi2"], case.chi2, 1e-6)


@pytest.mark.parametrize("cov_type", ["auto", "HC1", "HC3"])
def test_every_table_has_the_profile(cov_type):
    model = FTestLogisticRegression(cov_type=cov_type).fit(NO_EVENTS, "y")
    assert_treated(model)
    place = list(model.coef_names_).index("arm[treated]")
    pair, contrast = model.pairwise("arm").iloc[0], model.contrast({"arm[treated]": 1})
    found = model.pvalues_[place], model.term_table().p["arm"], pair.p, contrast.table.p.iloc[0]
    assert_allclose([*found, model.f_test("arm").p, contrast.p], TREATED["p"], 1e-5)
    assert_allclose(np.exp([-pair.upper, -pair.lower]), [0.000364130, 0.4398725], 2e-5)
    table = model.summary(columns=["odds_ratio", "ci"])
    assert "for arm[treated] are from the penalised profile likelihood" in str(table)


@pytest.mark.parametrize(
    "copy", [lambda m: from_json(m.to_json()), lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_keeps_the_profile_and_interpolates_other_levels(copy):
    model = FTestLogisticSelector(include="arm").fit(NO_EVENTS, "y")
    assert_treated(copied := copy(model))
    assert_allclose(copied.coef_table(0.9).lower, model.coef_table(0.9).lower)
    assert_allclose(copied.coef_table(0.8).lower, model.coef_table(0.8).lower, 2e-3)


@pytest.mark.parametrize("seed", [1, 90, 145])
def test_bounds_take_few_refits_where_the_penalty_has_several_peaks(seed):
    X = np.random.default_rng(seed).lognormal(size=(30, 6))
    model = FTestLogisticRegression().fit(X, X[:, 0] > X[:, 1])
    with mock.patch.object(firth, "maximise_penalised", wraps=firth.maximise_penalised) as refit:
        copied = from_json(model.to_json())
    # Seven coefficients have two bounds at each of three levels.
    assert 42 < refit.call_count < 42 * 10
    inner, outer = copied.coef_table(0.9), copied.coef_table(0.99)
    assert (
        np.diff([outer.lower, inner.lower, inner.coef, inner.upper, outer.upper], axis=0) > 0
    ).all()


@pytest.mark.parametrize("form", [pd.DataFrame, lambda t: pl.from_pandas(t).lazy()])
@pytest.mark.usefixtures("large_tables")
def test_a_large_table_has_the_profile_too(form):
    model = FTestLogisticRegression().fit(form(NO_EVENTS), "y")
    assert_treated(model)
    assert_allclose(model.term_table().p["arm"], TREATED["p"], 1e-5)


def test_a_site_without_events_is_not_significant_by_robust_errors():
    model = FTestLogisticRegression(formula="y ~ x + site", cov_type="HC1").fit(TABLE)
    plain = FTestLogisticRegression(formula="y ~ x + site").fit(TABLE)
    assert_allclose(model.coef_table().p["site[u]"], plain.coef_table().p["site[u]"])
    pairs, plain_pairs = (each.pairwise("site").query("first == 'c'") for each in (model, plain))
    assert len(pairs) and (pairs.stderr > 0.9 * plain_pairs.stderr).all()


def test_an_empty_reference_level_is_named():
    with pytest.warns(UserWarning, match=r"separated: '\w+\[east\]', '\w+\[west\]' can"):
        model = FTestLogisticRegression().fit(EMPTY_REFERENCE, "y")
    assert_allclose(model.model_.measures["chi2"], 0.4048498, 1e-6)
    assert model.pseudo_r2_ == 0


def test_a_pure_cell_of_two_categories_is_named_alone():
    table = TABLE.assign(y=TABLE.y.mask((TABLE.g == TABLE.g.min()) & (TABLE.h == TABLE.h.min()), 0))
    cell = rf"separated: 'g\[{TABLE.g.min()}\]:h\[{TABLE.h.min()}\]' can"
    with pytest.warns(UserWarning, match=cell):
        FTestLogisticRegression(formula="y ~ x + g*h").fit(table)


@pytest.mark.filterwarnings("ignore:Not estimable")
@pytest.mark.parametrize("formula", ["y ~ x + first", "y ~ x * firm + first"])
def test_what_is_estimable_does_not_depend_on_the_reference_level(formula):
    model = FTestLogisticRegression(formula=formula, firth=False).fit(TABLE)
    rest = FTestLogisticRegression(formula=formula).fit(TABLE[TABLE["first"] != "A"])
    at = {"x": 0.3, "firm": 4} if "firm" in formula else {"x": 0.3}
    means = model.marginal_means("first", at)
    assert means.loc["A"].isna().all()
    assert_allclose(means.drop("A"), rest.marginal_means("first", at), 1e-6)
    pairs = model.pairwise("first").query("first != 'A'").select_dtypes("number")
    assert_allclose(pairs, rest.pairwise("first").select_dtypes("number"), 1e-6)
    assert_allclose(model.predict_terms(TABLE).sum(axis=1), model.decision_function(TABLE))


@pytest.mark.filterwarnings("error:The classes are separated")
def test_a_rare_level_of_both_outcomes_is_not_separated_however_well_predicted():
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=300), [-25, 25])
    y = (rng.random(302) < special.expit(x)).astype(int)
    X = pd.DataFrame({"x": x, "g": ["a"] * 300 + ["b"] * 2})
    model = FTestLogisticRegression().fit(X, y)
    expected = sm.Logit(y[:300], sm.add_constant(x[:300])).fit(disp=False)
    assert not model.firth_
    assert_allclose(model.coef_[0, 0], expected.params[1], 1e-6)
    with pytest.warns(UserWarning, match=r"separated: 'g\[c\]' can"):
        FTestLogisticRegression().fit(X.assign(g=X.g.mask((y == 0) & (x > 1.5), "c")), y)


@pytest.mark.filterwarnings("ignore:There are no residual", "ignore:Some rows have no residual")
def test_robust_errors_without_residual_df():
    model = FTestLogisticRegression(cov_type="HC1").fit([[0.0], [1.0]], [0, 1])
    assert_allclose(model.coef_[0], np.log(9))
