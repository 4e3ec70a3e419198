"""Whatever reads a fitted model serves one of counts or amounts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import d2_tweedie_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

from sklearn_ftest import (
    FTestGLMRegression,
    FTestGLMSelector,
    FTestLogisticRegression,
    compare_blocks,
    compare_models,
    compare_with_forest,
    plot,
    pool_models,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*overdispersed")
LOG = sm.families.links.Log()
FAMILIES = {
    "quasipoisson": sm.families.Poisson(),
    "gamma": sm.families.Gamma(LOG),
    "tweedie": sm.families.Tweedie(LOG, var_power=1.5),
}


@pytest.fixture(scope="module")
def rows():
    rng, n = np.random.default_rng(0), 240
    rows = pd.DataFrame({"age": rng.normal(size=n), "noise": rng.normal(size=n)})
    rows["area"], rows["years"] = ["a", "b", "c"] * 80, rng.uniform(0.5, 6, n)
    rate = np.exp(0.5 * rows.age + 0.6 * (rows.area == "b")) * rng.gamma(3, 1 / 3, n)
    return rows.assign(y=1 + rng.poisson(2 * rows.years * rate))


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    pyplot.close("all")


def fitted(rows, formula="age + area", **options):
    return FTestGLMRegression(formula=formula, **{"exposure": "years"} | options).fit(rows, "y")


def reference(rows, formula="age + area", family="quasipoisson"):
    model = smf.glm(f"y ~ {formula}", rows, family=FAMILIES[family], exposure=rows.years)
    return model.fit(scale="X2", tol=1e-13, use_t=True)


def f_change(smaller, larger):
    df = smaller.df_resid - larger.df_resid
    f = (smaller.deviance - larger.deviance) / df / larger.scale
    return f, stats.f.sf(f, df, larger.df_resid)


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize("family", [*FAMILIES, "poisson"])
@pytest.mark.parametrize("kind", [FTestGLMRegression, FTestGLMSelector])
def test_summaries_use_the_words_of_the_family(rows, kind, family, cov_type):
    model = kind(family=family, exposure="years", cov_type=cov_type).fit(rows, "y")
    text = str(model.summary())
    assert "Exposure: years" in text and "log(E(y)) =" in text and "log(years)" in text
    for word in ("odds", "logistic", "classes", "mcfadden", "two values", "nan"):
        assert word not in text.lower()
    is_poisson = family == "poisson"
    assert ("Chisq" in text, "F value" in text) == (is_poisson, not is_poisson)
    assert is_poisson or not ("chi-squared" in text or "likelihood" in text.lower())
    assert ("AIC" in text) == (family in ("poisson", "gamma"))
    assert ("Overdispersed" in text) == (is_poisson and cov_type == "nonrobust")
    japanese = model.summary(language="ja")
    for each in (str(japanese), japanese.to_html(), japanese.to_latex(), japanese.to_markdown()):
        assert "曝露量" in each and "オッズ" not in each


def test_summary_names_a_level_with_only_zeros(rows):
    with pytest.warns(UserWarning, match="always 0"):
        model = fitted(rows.assign(y=rows.y * (rows.area != "c")))
    assert "always 0 in rows marked by: area[c]" in str(model.summary())


def test_journal_tables_give_each_model_its_own_ratio(rows):
    model, want = fitted(rows), reference(rows)
    cell = "[{:.3f}, {:.3f}]".format(*np.exp(want.conf_int().loc["age"]))
    assert cell in str(model.summary(columns=["ratio", "ci"]))
    assert f"Dispersion (Pearson's): {want.scale:.4g}" in str(model.summary())
    logistic = FTestLogisticRegression(formula="age").fit(rows, rows.y > 5)
    text = str(compare_models([model, logistic]).summary(columns=["odds_ratio", "ci"]))
    assert cell in text and "(Ratio / OR)" in text and "Deviance explained / McFadden" in text


@pytest.mark.parametrize("family", FAMILIES)
def test_changes_are_f_tests_with_the_exposure(rows, family):
    formulas = ["1", "age", "age + area"]
    fits = [reference(rows, formula, family) for formula in formulas]
    want = [f_change(*fits[:2]), f_change(*fits[1:])]
    estimator = FTestGLMRegression(family=family, exposure="years")
    blocks = compare_blocks(rows, "y", [["age"], ["area"]], estimator)
    models = compare_models([fitted(rows, formula, family=family) for formula in formulas[1:]])
    for found in (blocks, models):
        assert_allclose(found.fit[["f_change", "p_change"]], want, rtol=1e-5)
        assert ("AIC" in str(found)) == (family == "gamma")


def test_other_families_and_exposures_are_not_nested_or_pooled(rows):
    first = fitted(rows, "age", family="tweedie")
    others = [
        fitted(rows, family="gamma"),
        fitted(rows, family="tweedie", power=1.2),
        fitted(rows, family="tweedie", exposure=None),
        fitted(rows.assign(years=rows.years**2), family="tweedie"),
    ]
    for other in others:
        assert np.isnan(compare_models([first, other]).fit["p_change"].iloc[1])
    for other, fact in zip(others, ["family", "family", "exposure"], strict=False):
        with pytest.raises(ValueError, match=f"differ in their {fact}"):
            pool_models([first, other])


@pytest.mark.parametrize("family", FAMILIES)
def test_means_pairs_and_slopes_are_for_one_unit_of_exposure(rows, family):
    model, want = fitted(rows, family=family), reference(rows, family=family)
    grid = np.column_stack([np.ones(3), np.eye(3)[:, 1:], np.full(3, rows.age.mean())])
    logs = want.t_test(grid)
    means, found = np.exp(logs.effect), model.marginal_means("area")
    table = np.column_stack([means, means * logs.sd, np.exp(logs.conf_int())])
    assert_allclose(found[["estimate", "stderr", "lower", "upper"]], table, rtol=1e-5)
    assert found.attrs["held"]["offset(log(years))"] == 0

    pairs = want.t_test(grid[[0, 0, 1]] - grid[[1, 2, 2]])
    tukey = stats.studentized_range.sf(np.abs(pairs.tvalue) * 2**0.5, 3, want.df_resid)
    assert_allclose(model.pairwise("area")["estimate"], pairs.effect, rtol=1e-5)
    assert_allclose(model.pairwise("area")["p"], tukey, rtol=1e-4, atol=1e-9)
    joint = model.contrast([{"area[b]": 1}, {"area[c]": 1}])
    wald = want.f_test(np.eye(4)[1:3])
    assert_allclose([joint.f, joint.df_den], [wald.fvalue, wald.df_denom], rtol=1e-5)

    slope = want.params["age"]
    errors = want.t_test(means[:, None] * (slope * grid + np.eye(4)[3])).sd
    found = model.slopes("age", by="area")[["estimate", "stderr"]]
    assert_allclose(found, np.column_stack([slope * means, errors]), rtol=1e-5)


def test_pools_follow_rubins_rules(rows):
    rng = np.random.default_rng(1)
    tables = [rows.assign(age=rows.age + rng.normal(0, 0.3, len(rows))) for _ in range(3)]
    coef, stderr = np.array([(f.params.age, f.bse.age) for f in map(reference, tables)]).T
    pool = pool_models([fitted(table) for table in tables])
    error = np.sqrt(np.mean(stderr**2) + 4 / 3 * coef.var(ddof=1))
    assert_allclose(pool.coef_table().loc["age", ["ratio", "stderr"]], [np.exp(coef.mean()), error])
    assert "Ratio" in str(pool)


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.filterwarnings("ignore:.*(Glyph|font)")
def test_plots(rows, language):
    model, want = FTestGLMSelector(exposure="years").fit(rows, "y"), reference(rows)
    ratios = plot.CoefficientDisplay.from_estimator(model, language=language)
    assert ratios.is_ratio
    assert_allclose(ratios.table.loc["age", "coef"], np.exp(want.params.age))
    effect = plot.EffectDisplay.from_estimator(model, "area", X=rows, language=language)
    grid = pd.DataFrame({"area": ["a", "b", "c"], "age": rows.age.mean()})
    assert_allclose(effect.table["estimate"], want.predict(grid, exposure=np.ones(3)))
    assert "years" in effect.ax_.get_ylabel()
    path = plot.SelectionPathDisplay.from_estimator(model, language=language)
    assert_allclose(np.asarray(path.line_.get_xdata())[-1], want.deviance)
    residuals = plot.ResidualDisplay.from_estimator(model, rows, "y", language=language)
    assert_allclose(residuals.rows["residual"], want.resid_deviance, atol=1e-6)


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize("family", FAMILIES)
def test_split_tests_keep_the_family_and_the_exposure(rows, family, cov_type):
    options = {"family": family, "exposure": "years", "cov_type": cov_type}
    selector = FTestGLMSelector(formula="age", p_enter=0.5, **options)
    found = selector.stability_table(rows, "y", n_splits=1, random_state=0)
    (seed,) = np.random.RandomState(0).randint(2**31 - 1, size=1)
    half = rows.iloc[np.random.default_rng(seed).permutation(len(rows))[len(rows) // 2 :]]
    if cov_type == "nonrobust":
        _, p = f_change(reference(half, "1", family), reference(half, "age", family))
    else:
        p = fitted(half, "age", **options).pvalues_[0]
    assert_allclose(found.loc["age", "p_split"], 2 * p, rtol=1e-4)


@pytest.mark.parametrize(("family", "power"), [("quasipoisson", 1), ("tweedie", 1.5), ("gamma", 2)])
def test_a_forest_learns_rates_and_is_scored_by_the_deviance(rows, family, power):
    X, y = rows[["age", "noise", "years"]], rows.y
    selector = FTestGLMSelector(family=family, exposure="years")
    forest = RandomForestRegressor(5, min_samples_leaf=10, random_state=0)
    found = compare_with_forest(X, y, selector=selector, forest=forest, cv=2)
    scores, inputs, weights = [], X[["age", "noise"]].to_numpy(), X.years ** (2 - power)
    for train, test in KFold(2).split(X):
        forest.fit(inputs[train], (y / X.years)[train], weights[train])
        means = forest.predict(inputs[test]) * X.years[test]
        scores.append(d2_tweedie_score(y[test], means, power=power))
    everything = FTestGLMRegression(family=family, exposure="years")
    want = [cross_val_score(each, X, y, cv=2).mean() for each in (selector, everything)]
    assert_allclose(found.scores["d2"].iloc[:3], [*want, np.mean(scores)])
    alone = sm.WLS(y / X.years, sm.add_constant(X.age), weights).fit()
    assert_allclose(found.features.loc["age", "marginal_f"], alone.fvalue)
    assert list(found.features.index) == ["age", "noise"] and found.features["beta"].isna().all()
    assert "D²" in found.plot().axes_[2].get_xlabel()


def test_a_forest_that_predicts_zero_is_still_scored(rows):
    X, y, forest = rows[["age"]], rows.y // 4, DecisionTreeRegressor()
    found = compare_with_forest(X, y, selector=FTestGLMSelector(), forest=forest, cv=2)
    assert np.isfinite(found.scores["d2"]).all()
