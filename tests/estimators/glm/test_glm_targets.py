"""Targets and exposures: their units, what is refused, and levels with nothing but zeros."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

from sklearn_ftest import FTestGLMRegression, FTestGLMSelector
from tests.estimators.glm.problems import each_family, each_kind, policies, regression_of

X, Y = policies()
each_table = pytest.mark.parametrize(
    "table", [lambda rows: rows, lambda rows: pl.from_pandas(rows).lazy()], ids=["memory", "lazy"]
)


def with_first(values, first):
    return values.astype(float).mask(values.index == 0, first)


@pytest.mark.parametrize("family", ["quasipoisson", "gamma", "tweedie"])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_no_test_depends_on_the_unit(family, cov_type, unit):
    X, y = policies(family)
    parameters = {"family": family, "exposure": "years", "cov_type": cov_type, "direction": "both"}
    plain, scaled = (FTestGLMSelector(**parameters).fit(X, each) for each in (y, y * unit))
    for name in "step_table", "excluded_table", "term_table":
        found, expected = (getattr(model, name)()[["f", "p"]] for model in (scaled, plain))
        assert_allclose(found, expected, 1e-6)
    assert_allclose(scaled.coef_table()[1:], plain.coef_table()[1:], 1e-6)
    assert_allclose(scaled.predict(X), plain.predict(X) * unit, 1e-6)


@each_family
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_exposure_moves_only_the_intercept(family, unit):
    X, y = policies(family)
    plain, scaled = (
        FTestGLMRegression(family=family, exposure="years").fit(each, y)
        for each in (X, X.assign(years=X.years * unit))
    )
    assert_allclose(scaled.coef_table()[1:], plain.coef_table()[1:], 1e-6)
    assert scaled.intercept_ == pytest.approx(plain.intercept_ - np.log(unit))


def test_poisson_takes_the_counts_at_their_word():
    X, y = policies("poisson")
    model = FTestGLMRegression(family="poisson", exposure="years")
    stderr = model.fit(X, y).stderr_
    with pytest.warns(UserWarning, match="quasipoisson"):
        assert_allclose(model.fit(X, 4 * y).stderr_, stderr / 2)
    model.set_params(cov_type="HC1").fit(X, 4 * y)


def test_robust_errors_give_a_risk_ratio():
    is_west, has_claim = X.region == "west", (Y > 2).astype(int)
    model = FTestGLMRegression(family="poisson", cov_type="HC0").fit(is_west.to_frame(), has_claim)
    risk, n = has_claim.groupby(is_west).mean(), is_west.value_counts()
    found = model.coef_table().iloc[1]
    assert found.ratio == pytest.approx(risk[True] / risk[False])
    assert found.stderr == pytest.approx(np.sqrt(((1 - risk) / risk / n).sum()))


@each_kind
@each_table
@each_family
def test_a_negative_target_is_refused(kind, table, family):
    X, y = policies(family)
    with pytest.raises(ValueError, match=r"'claims'.*negative"):
        kind(family=family).fit(table(X.assign(claims=with_first(y, -1))), "claims")


@each_kind
@each_table
def test_gamma_refuses_a_zero(kind, table):
    X, y = policies("gamma")
    with pytest.raises(ValueError, match=r"'claims'.*tweedie"):
        kind(family="gamma").fit(table(X.assign(claims=with_first(y, 0))), "claims")


@each_kind
def test_a_target_of_zeros_is_refused(kind):
    with pytest.raises(ValueError, match="0 in every row"):
        kind().fit(X, 0 * Y)


@each_kind
@each_table
@pytest.mark.parametrize("years", [0, -1, np.nan, np.inf])
@pytest.mark.parametrize("named", [{"exposure": "years"}, {"formula": "a + offset(log(years))"}])
def test_a_bad_exposure_is_refused(kind, table, years, named):
    bad = X.assign(years=with_first(X.years, years))
    with pytest.raises(ValueError, match="'years'"):
        kind(**named).fit(table(bad.assign(claims=Y)), "claims")
    with pytest.raises(ValueError, match="'years'"):
        kind(**named).fit(X, Y).predict(bad)


@each_kind
@pytest.mark.parametrize("name", ["span", "region"])
def test_the_exposure_must_be_a_column_of_numbers(kind, name):
    with pytest.raises(ValueError, match=f"'{name}'"):
        kind(exposure=name).fit(X, Y)


@each_kind
def test_rows_without_exposure_can_be_dropped(kind):
    model = kind(exposure="years", missing="drop")
    found = model.fit(X.assign(years=with_first(X.years, np.nan)), Y).coef_table()
    assert_allclose(found, model.fit(X[1:], Y[1:]).coef_table(), 1e-7)


@each_kind
@pytest.mark.parametrize("family", ["poisson", "quasipoisson", "tweedie"])
@pytest.mark.parametrize("level", ["east", "north"], ids=["reference", "other"])
def test_a_level_of_zeros_is_named(kind, family, level):
    X, y = policies(family)
    is_empty, parameters = X.region == level, {"family": family, "formula": "a + b + region"}
    with pytest.warns(UserWarning, match=level):
        model = kind(**parameters, exposure="years").fit(X, y.mask(is_empty, 0))
    rest = FTestGLMRegression(**parameters, exposure="years").fit(X[~is_empty], y[~is_empty])
    table, predicted = model.coef_table(), model.predict(X)
    assert table.loc["region[north]", ["coef", "stderr", "p"]].isna().all()
    assert_allclose(table.coef[["a", "b"]], rest.coef_[:2], 1e-6)
    assert regression_of(model).deviance_ == pytest.approx(rest.deviance_)
    assert model.term_table().p["region"] < 1e-10
    assert_allclose(predicted[~is_empty], rest.predict(X[~is_empty]), 1e-6)
    assert 0 < predicted[is_empty].min() <= predicted[is_empty].max() < 1e-4


@each_family
@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.filterwarnings("ignore:This is a perfect fit")
def test_a_perfect_fit_takes_nothing_more(family, direction):
    selector = FTestGLMSelector(family=family, direction=direction).fit(X, np.exp(X.a))
    assert list(selector.get_feature_names_out()) == ["a"]
    assert not (selector.excluded_table().p < 0.05).any()


@pytest.mark.parametrize("value", [0, 3])
def test_a_constant_target_scores_zero_as_under_r2(value):
    assert FTestGLMRegression().fit(X, Y).score(X, 0 * Y + value) == 0


def test_a_power_of_two_refuses_a_zero():
    with pytest.raises(ValueError, match="power below 2"):
        FTestGLMRegression(family="tweedie", power=2).fit(X, Y)


@each_kind
@each_table
@pytest.mark.parametrize("missing", ["raise", "impute"])
def test_an_empty_row_needs_no_exposure(kind, table, missing):
    rows = X.assign(claims=Y).reindex(range(len(X) + 1))
    model = kind(exposure="years", missing=missing)
    found = model.fit(table(rows), "claims").coef_table()
    assert_allclose(found, model.fit(X, Y).coef_table(), 1e-6)
    assert model.score(table(rows), "claims") == pytest.approx(model.score(X, Y))


@each_kind
def test_the_target_is_not_its_own_exposure(kind):
    with pytest.raises(ValueError, match="'claims' is both the exposure and y"):
        kind(exposure="claims").fit(X.assign(claims=Y + 1), "claims")


def test_the_exposure_is_no_candidate():
    with pytest.raises(ValueError, match=r"'years', which is no predictor.*exposure"):
        FTestGLMSelector(exposure="years", include=["years"]).fit(X, Y)


@pytest.mark.parametrize("seed", range(3))
def test_a_huge_outlier_leaves_the_deviance_exact(seed):
    # The outlier's slopes give the row opposite to it a mean below exp(-150).
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(100, 6)), rng.gamma(2, 1, 100)
    outlier = np.square(X).sum(axis=1).argmax()
    X[0], y[outlier] = -8 * X[outlier], 1e7
    model = FTestGLMRegression().fit(X, y)
    eta = X @ model.coef_ + model.intercept_
    assert eta.min() < -150
    assert model.deviance_ == pytest.approx(2 * np.sum(y * (np.log(y) - eta - 1) + np.exp(eta)))
    assert_allclose((y - np.exp(eta)) @ X, 0, atol=1e-4)


def test_a_search_says_if_its_refits_have_not_converged(monkeypatch):
    monkeypatch.setattr("sklearn_ftest._stats.glm.newton.MOST_PASSES", 1)
    with pytest.warns(ConvergenceWarning) as caught:
        FTestGLMSelector(direction="backward", exposure="years").fit(X, Y)
    assert any("within the search" in str(each.message) for each in caught)


@pytest.mark.parametrize("level", ["east", "north"], ids=["reference", "other"])
def test_a_level_of_zeros_has_no_vif_and_is_not_blamed_on_clusters(level):
    model = FTestGLMRegression(formula="a + b + region", exposure="years", cov_type="cluster")
    with pytest.warns(UserWarning, match=level) as caught:
        model.fit(X, Y.mask(X.region == level, 0), groups=np.arange(len(X)) % 40)
    assert len(caught) == 1
    table = model.coef_table().iloc[1:]
    assert table.vif.isna().equals(table.coef.isna())


def test_one_event_in_each_row_is_tested_through_its_exposure():
    times = np.random.default_rng(0).gamma(9, np.exp(-X.a))
    selector = FTestGLMSelector(exposure="years", include=["a"])
    table = selector.stability_table(X.assign(years=times), 1 + 0 * Y, n_splits=3, random_state=0)
    assert table.p_split["a"] < 1e-10


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
def test_a_total_of_columns_is_no_perfect_fit_under_the_log(direction):
    parts = np.random.default_rng(0).gamma(2, 1, (200, 2))
    total = parts.sum(axis=1)
    model = FTestGLMSelector(direction=direction, include=[0, 1])
    with pytest.warns(UserWarning, match="perfect fit"):
        model.fit(np.column_stack([parts, np.log(total)]), total)
    assert model.get_support().all()
    assert model.estimator_.deviance_ == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
@pytest.mark.filterwarnings("ignore:.*overdispersed", "ignore:Some rows have no residual")
def test_equal_counts_are_no_constant_target_if_exposures_differ(direction, cov_type):
    rng = np.random.default_rng(0)
    rows, deaths = X[["a", "b"]].assign(years=rng.exponential(np.exp(-X.a))), np.ones(len(X))
    model = FTestGLMSelector(family="poisson", exposure="years", cov_type=cov_type)
    model.set_params(direction=direction).fit(rows, deaths)
    assert model.get_feature_names_out()[0] == "a"
    assert "constant" not in model.stop_reason_
    assert np.isnan(model.validation_table(rows, deaths, n_resamples=2).corrected["d2"])
    model.fit(rows.assign(b=np.log(rows.years)), deaths)
    assert "b" in model.get_feature_names_out()


@pytest.mark.parametrize("power", [1.9, 1.99])
def test_a_level_of_zeros_is_found_under_a_power_near_two(power):
    model = FTestGLMRegression(family="tweedie", power=power, exposure="years")
    others = X.region != "north"
    with pytest.warns(UserWarning, match=r"north.*always 0"):
        found = model.fit(X, Y.where(others, 0)).coef_table().coef
    assert_allclose(found.dropna(), model.fit(X[others], Y[others]).coef_table().coef, 1e-6)


@pytest.mark.parametrize("direction", ["forward", "both", "backward"])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
def test_a_search_ends_at_a_perfect_fit_under_the_log(direction, cov_type):
    model = FTestGLMSelector(direction=direction, cov_type=cov_type, exposure="years")
    with pytest.warns(UserWarning, match="perfect fit"):
        model.fit(X, X.years * np.exp(1 + X.a - X.b / 2))
    assert model.estimator_.coef_table().index.tolist() == ["intercept", "a", "b"]
    assert model.stop_reason_ == "perfect fit"


@each_family
@pytest.mark.filterwarnings("ignore:The target is constant")
def test_a_constant_rate_has_no_share_explained(family):
    model = FTestGLMRegression(family=family, exposure="years")
    assert np.isnan([model.fit(X, k * X.years).pseudo_r2_ for k in (0.1, 3, 70)]).all()


@pytest.mark.filterwarnings("ignore:The target is constant")
def test_a_constant_rate_needs_no_term():
    model = FTestGLMSelector(direction="backward", cov_type="HC1", exposure="years")
    with pytest.warns(UserWarning, match="No feature was selected .perfect fit"):
        model.fit(X, 3 * X.years)
