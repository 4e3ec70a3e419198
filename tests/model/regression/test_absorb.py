"""Absorbed effects, against fixest and against the same categories as ordinary terms."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sklearn_ftest import (
    FTestForwardSelector,
    FTestLinearRegression,
    compare_blocks,
    compare_models,
    from_json,
)
from sklearn_ftest._data.reading.absorbed import Labelled

STORED = Path(__file__).parents[2] / "stored" / "fixest"
PANEL = pd.read_csv(STORED / "panel.csv")
FIXEST = json.loads((STORED / "absorb.json").read_text())
FULL = PANEL[PANEL.groupby("firm").y.transform("size") > 1]
BOTH = ["firm", "year"]


def fit(rows=FULL, formula="y ~ x + z + g", absorb=BOTH, weights=None, groups=None, **settings):
    model = FTestLinearRegression(formula=formula, absorb=absorb, **settings)
    return model.fit(rows, sample_weight=weights, groups=groups)


def with_dummies(formula="y ~ x + z + g", **settings):
    return fit(FULL, formula.replace("~", "~ C(firm) + C(year) +"), None, **settings)


@pytest.mark.filterwarnings("ignore:The two-way clustered", "ignore:The F of the whole")
@pytest.mark.parametrize("case", FIXEST)
def test_figures_are_those_of_fixest(case):
    effects, weighted, errors = case.split(" | ")
    cov_type = {"iid": "nonrobust", "hetero": "HC1"}.get(errors, "cluster")
    groups = errors.split(" + ") if "+" in errors else errors if cov_type == "cluster" else None
    weights = "w" if weighted == "TRUE" else None
    model = fit(
        PANEL, absorb=effects.split(" + "), weights=weights, groups=groups, cov_type=cov_type
    )
    expected, table = FIXEST[case], model.coef_table()
    assert list(table.index) == ["x", "z", "g[b]", "g[c]"]
    assert model.n_samples_ == expected["n"] < len(PANEL)
    for figure in ("coef", "stderr", "p"):
        np.testing.assert_allclose(table[figure], expected[figure], rtol=1e-6)
    np.testing.assert_allclose([model.r2_, model.adj_r2_, model.within_r2_], expected["r2"])


@pytest.mark.filterwarnings("ignore:.*cannot be estimated")
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3", "HAC"])
def test_everything_is_as_with_ordinary_categories(cov_type):
    settings = {"formula": "y ~ x * z + g", "weights": "w", "cov_type": cov_type}
    found, expected = fit(**settings), with_dummies(**settings)
    table = found.coef_table()[["coef", "stderr", "p"]]
    pd.testing.assert_frame_equal(table, expected.coef_table().loc[table.index, table.columns])
    terms = found.term_table()[["ss", "df", "f", "p"]]
    pd.testing.assert_frame_equal(terms, expected.term_table().loc[terms.index, terms.columns])
    weights = {"x": 1, "x:z": 2}
    pd.testing.assert_frame_equal(found.contrast(weights).table, expected.contrast(weights).table)
    pd.testing.assert_frame_equal(found.slopes("x", at={"z": 1}), expected.slopes("x", at={"z": 1}))
    np.testing.assert_allclose(found.predict(FULL), expected.predict(FULL))
    assert found.score(FULL) == pytest.approx(expected.score(FULL))
    assert (found.aic_, found.df_resid_) == pytest.approx((expected.aic_, expected.df_resid_))


def test_effects_and_slopes_add_up_to_the_prediction():
    model = fit(formula="y ~ x * z")
    effects = model.fixed_effects()
    slopes = np.c_[FULL.x, FULL.z, FULL.x * FULL.z] @ model.coef_ + model.intercept_
    total = slopes + FULL.firm.map(effects["firm"]) + FULL.year.map(effects["year"])
    np.testing.assert_allclose(total, model.predict(FULL))
    assert effects["year"][2001] == 0


@pytest.mark.parametrize(
    "lazy", [lambda t: pl.from_pandas(t).lazy(), lambda t: dd.from_pandas(t, 4)]
)
def test_lazy_tables_give_the_same_answer(lazy):
    rows = PANEL.assign(firm="f" + PANEL.firm.astype(str))
    found, expected = (fit(each, groups="firm", cov_type="cluster") for each in (lazy(rows), rows))
    pd.testing.assert_frame_equal(found.coef_table(), expected.coef_table())
    pd.testing.assert_series_equal(found.fixed_effects()["firm"], expected.fixed_effects()["firm"])
    known = rows.loc[FULL.index]
    predicted = found.predict(lazy(known))
    predicted = predicted.compute() if hasattr(predicted, "compute") else predicted.collect()
    np.testing.assert_allclose(np.ravel(predicted), expected.predict(known))


@pytest.mark.parametrize("column", ["region", "age", "mixed"])
def test_a_term_that_the_effects_explain_is_aliased_by_its_own_name(column):
    age = FULL.year - np.sin(FULL.firm) - 2004
    rows = FULL.assign(age=age, mixed=1e3 * age + FULL.x / 3)
    with pytest.warns(UserWarning, match=f"Aliased columns: '{column}'.*absorbed effects"):
        model = fit(rows, f"y ~ x + {column}")
    np.testing.assert_allclose(model.coef_, [fit(formula="y ~ x").coef_[0], 0])


@pytest.mark.parametrize("settings", [{}, {"cov_type": "HC3"}, {"direction": "backward"}])
@pytest.mark.filterwarnings("ignore:.*cannot be estimated")
def test_selection_is_that_with_the_categories_included(settings):
    rows = FULL.drop(columns="region")
    found = FTestForwardSelector(absorb=BOTH, **settings).fit(rows, "y")
    expected = FTestForwardSelector(include=BOTH, **settings)
    expected.fit(
        rows.assign(**{name: "l" + rows[name].astype(str) for name in BOTH}).astype(
            dict.fromkeys(BOTH, "category")
        ),
        "y",
    )
    columns = ["feature", "df", "f", "p", "aic"]
    pd.testing.assert_frame_equal(found.step_table()[columns], expected.step_table()[columns])
    assert found.score(rows, "y") == pytest.approx(found.estimator_.r2_)
    assert "Within R-squared" in str(found.summary())


def test_generated_terms_and_split_tests():
    rows = FULL.drop(columns=["region", "plant", "w"]).eval("y = y + 2 * x * z")
    selector = FTestForwardSelector(absorb=BOTH, curves=True, interactions=True).fit(rows, "y")
    assert "x:z" in set(selector.step_table().feature)
    table = selector.stability_table(rows, "y", groups="firm", n_splits=4, random_state=0)
    assert table.p_split["x:z"] < 0.01


def test_new_and_missing_levels():
    model, new = fit(), FULL.head(2).assign(firm=[999, FULL.firm.iloc[1]])
    with pytest.warns(UserWarning, match="'firm' has 1 level.*mean effect"):
        shift = model.predict(new) - model.predict(FULL.head(2))
    effects = FULL.firm.map(model.fixed_effects()["firm"])
    np.testing.assert_allclose(shift, [effects.mean() - effects.iloc[0], 0], atol=1e-12)
    gaps = FULL.assign(year=FULL.year.mask(FULL.index == FULL.index[0]))
    with pytest.raises(ValueError, match=r"missing values .* 'year'"):
        fit(gaps)
    dropping = fit(gaps, missing="drop")
    np.testing.assert_allclose(dropping.coef_, fit(FULL[1:]).coef_)
    assert np.isnan(dropping.predict(gaps.head(1))).all()


def test_stored_models_keep_their_effects():
    model = fit(groups="firm", cov_type="cluster")
    for opened in (from_json(model.to_json()), pickle.loads(pickle.dumps(model))):
        assert str(opened.summary()) == str(model.summary())
        np.testing.assert_array_equal(opened.predict(FULL), model.predict(FULL))
    light = from_json(model.to_json(inference=False))
    np.testing.assert_array_equal(light.predict(FULL), model.predict(FULL))


def test_comparisons_have_a_row_for_each_effect():
    text = str(compare_models([fit(absorb=None), fit(absorb="firm"), fit()]).summary())
    rows = [line.split() for line in text.splitlines() if "effects " in line]
    assert rows[:2] == [
        ["firm", "effects", "No", "Yes", "Yes"],
        ["year", "effects", "No", "No", "Yes"],
    ]
    blocks = compare_blocks(FULL, "y", [["x"], ["z"]], FTestLinearRegression(absorb=BOTH))
    expected = with_dummies("y ~ x + z").term_table().f["z"]
    assert blocks.fit["f_change"].iloc[1] == pytest.approx(expected)


def test_what_cannot_be_absorbed_is_refused():
    rows = np.arange(60_000)
    wide = pd.DataFrame({"a": rows // 3, "b": rows % 20_000, "x": np.sin(rows), "y": np.cos(rows)})
    with pytest.raises(ValueError, match="Only one absorbed column may be large"):
        fit(wide, "y ~ x", ["a", "b"])
    with pytest.raises(ValueError, match="No level of 'x' has more than one row"):
        fit(wide, "y ~ a", "x")
    with pytest.raises(ValueError, match="'firm' is absorbed"):
        fit(formula="y ~ x + firm")
    with pytest.raises(ValueError, match="several passes"):
        FTestLinearRegression(absorb="firm").partial_fit(FULL[["x", "firm"]], FULL.y)
    with pytest.raises(ValueError, match="errors of the absorbed effects"):
        fit().predict_interval(FULL)


def test_collinearity_is_that_of_the_columns_within_the_levels():
    columns = FULL[["x", "z", "y"]]
    within = columns - columns.groupby(FULL.firm).transform("mean")
    expected = fit(within, "y ~ x + z - 1", None).collinearity_table()
    found = fit(formula="y ~ x + z", absorb="firm").collinearity_table()
    pd.testing.assert_frame_equal(found, expected)


def test_threads_can_look_up_the_same_levels_at_once():
    # Dask's threads do. So many levels keep pandas building its hash table as the others ask.
    wanted = np.array([7, 299_999, 3])
    rows = Labelled(np.arange(3), pd.Index(wanted * 3))
    with ThreadPoolExecutor(4) as pool:
        for seed in range(10):
            order = np.random.default_rng(seed).permutation(300_000)
            for places in pool.map(rows.among, [pd.Index(order * 3)] * 4):
                assert order[places].tolist() == wanted.tolist()


@pytest.mark.parametrize("container", [lambda table: table, lambda t: dd.from_pandas(t, 3)])
@pytest.mark.parametrize("n_jobs", [6, 20, 60])
def test_few_or_many_later_levels_give_the_fit_of_indicators(n_jobs, container):
    rng = np.random.default_rng(n_jobs)
    rows = pd.DataFrame(rng.normal(size=(600, 2)), columns=["x", "y"])
    # Small codes with gaps, and large or negative ones.
    rows = rows.assign(firm=np.arange(600) % 100 * 3, job=rng.permutation(600) % n_jobs * 999 - 5)
    model = fit(container(rows), "y ~ x", ["firm", "job"], cov_type="HC3")
    expected = fit(rows, "y ~ x + C(firm) + C(job)", None, cov_type="HC3")
    np.testing.assert_allclose(
        [model.coef_, model.stderr_], [expected.coef_[:1], expected.stderr_[:1]]
    )


@pytest.mark.parametrize("container", [lambda table: table, lambda t: pl.from_pandas(t).lazy()])
def test_the_clusters_of_an_absorbed_column_are_its_levels(container):
    padded = FULL.assign(firm="f" + FULL.firm.astype(str) + np.where(FULL.x > 0, " ", ""))
    found, expected = (fit(t, groups="firm", cov_type="cluster") for t in (container(padded), FULL))
    np.testing.assert_allclose(found.stderr_, expected.stderr_)


@pytest.mark.parametrize("container", [lambda table: table, lambda t: pl.from_pandas(t).lazy()])
@pytest.mark.parametrize("groups", ["firm", "id"])
@pytest.mark.parametrize("offset", [np.int64(2**62), np.uint64(2**63)])
def test_long_ids_are_not_rounded(offset, groups, container):
    ids = FULL.firm.astype(offset.dtype) + offset
    found = fit(container(FULL.assign(firm=ids, id=ids)), groups=groups, cov_type="cluster")
    np.testing.assert_allclose(found.stderr_, fit(groups="firm", cov_type="cluster").stderr_)


def test_a_lone_cluster_is_named():
    with pytest.raises(ValueError, match="only one cluster, 'Acme'"):
        fit(FULL.assign(firm="Acme"), absorb="firm", groups="firm", cov_type="cluster")


SIZES = ["small", "medium", "large"]
SIZED = FULL[["x", "y"]].assign(k=FULL.year % 3)
NAMED = SIZED.assign(k=pd.Categorical.from_codes(SIZED.k, SIZES))
DAYS = pd.date_range("2020-01-01", periods=3)


def in_duckdb(expression):
    return duckdb.from_df(SIZED).select(f"x, y, {expression} as k")


def in_polars(expression):
    return pl.from_pandas(SIZED).with_columns(expression)


def as_views():
    cells = pa.array(["abc"[k] for k in SIZED.k], pa.string_view())
    return pa.table({"x": SIZED.x, "y": SIZED.y, "k": cells})


KINDS = {
    "category": (lambda: NAMED, SIZES),
    "partitions": (lambda: dd.from_pandas(NAMED.sort_values("k", ignore_index=True), 5), SIZES),
    "dates": (lambda: SIZED.assign(k=DAYS[SIZED.k]), list(DAYS)),
    "numbers and text": (lambda: SIZED.assign(k=SIZED.k.map({0: 1, 1: " a", 2: "b"})), [*"1ab"]),
    "Int128": (lambda: in_polars(pl.col("k").cast(pl.Int128)), [0, 1, 2]),
    "HUGEINT": (lambda: in_duckdb(f"k::HUGEINT + {2**70}"), [2**70 + k for k in range(3)]),
    "string views": (as_views, [*"abc"]),
    "INTERVAL": (lambda: in_duckdb("to_days(k::INT)"), [0, 1, 2]),
    "ENUM": (lambda: in_duckdb(f"{SIZES}[k + 1]::ENUM{tuple(SIZES)}"), SIZES),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_absorbed_column_is_read_as_any_category(kind):
    make, levels = KINDS[kind]
    settings = {"formula": "y ~ x", "absorb": "k", "groups": "k", "cov_type": "cluster"}
    found, expected = fit(make(), **settings), fit(SIZED, **settings)
    np.testing.assert_allclose(found.stderr_, expected.stderr_)
    for model in (found, from_json(found.to_json())):
        assert model.fixed_effects()["k"].index.tolist() == levels
        np.testing.assert_allclose(model.fixed_effects()["k"], expected.fixed_effects()["k"])
        assert model.score(make()) == pytest.approx(expected.r2_)


def test_lazy_tables_count_only_the_imputed_cells_that_are_fitted():
    rows = PANEL.assign(x=PANEL.x.where(PANEL.index.isin(FULL.index[5:])))
    found, expected = (fit(t, missing="impute") for t in (dd.from_pandas(rows, 3), rows))
    assert list(found.model_.schema.imputed.values()) == [5]
    assert str(found.summary()) == str(expected.summary())


INPUTS = FULL.assign(noise=np.sin(np.arange(len(FULL))), empty=np.nan)[
    ["noise", "firm", "empty", "z", "year", "x"]
]
CHOSEN = ["firm", "z", "year", "x"]


@pytest.mark.filterwarnings("ignore:.*empty")
def test_a_selectors_masks_index_the_columns_of_x():
    fitted = FTestForwardSelector(absorb=BOTH).fit(INPUTS, FULL.y)
    assert list(INPUTS.columns[from_json(fitted.to_json()).order_]) == ["x", "z"]
    for selector in (fitted, *(from_json(fitted.to_json(each)) for each in (True, False))):
        assert list(INPUTS.columns[selector.get_support()]) == CHOSEN
        assert list(selector.get_feature_names_out(INPUTS.columns)) == CHOSEN
        needed = INPUTS[selector.feature_names_in_[selector.support_][::-1]]
        pd.testing.assert_frame_equal(selector.transform(needed), INPUTS[CHOSEN])
        np.testing.assert_array_equal(selector.predict(needed), fitted.predict(INPUTS))
    np.testing.assert_array_equal(fitted.inverse_transform(INPUTS[CHOSEN])[:, 1], FULL.firm)


@pytest.mark.parametrize("settings", [{}, {"missing": "indicator"}, {"p_enter": 1e-300}])
@pytest.mark.filterwarnings("ignore:No feature was selected")
def test_transform_hands_the_absorbed_columns_on(settings):
    X = INPUTS.drop(columns="empty").assign(firm="f" + FULL.firm.astype(str))
    X = X.assign(x=X.x.mask(FULL.y > 5)) if "missing" in settings else X
    selector = FTestForwardSelector(absorb=BOTH, **settings).fit(X, FULL.y)
    out = selector.transform(X)
    assert list(out) == list(selector.get_feature_names_out())
    np.testing.assert_allclose(selector.estimator_.predict(out), selector.predict(X))
    lazy = selector.transform(pl.from_pandas(X).lazy()).collect()
    in_pandas = selector.set_output(transform="pandas").transform(pl.from_pandas(X))
    in_polars = selector.set_output(transform="polars").transform(X)
    for other in (lazy, in_pandas, in_polars, selector.transform(dd.from_pandas(X, 2)).compute()):
        assert other.to_numpy().tolist() == out.to_numpy().tolist()


def test_a_row_with_a_frequency_of_two_is_no_singleton():
    counts = 1 + np.arange(len(PANEL)) % 2
    found = fit(PANEL, weights=counts, weight_type="frequency")
    repeated = fit(PANEL.loc[PANEL.index.repeat(counts)])
    assert (counts[~PANEL.index.isin(FULL.index)] == 2).any()
    assert (found.r2_, found.df_resid_) == pytest.approx((repeated.r2_, repeated.df_resid_))


@pytest.mark.parametrize("types", [("float64", "float32"), ("float32", "float64")])
def test_a_level_in_float32_is_the_decimal_that_was_rounded_to_it(types):
    fitted, new = (FULL.assign(year=(FULL.year / 10).astype(each)) for each in types)
    assert fit(fitted).predict(new) == pytest.approx(fit().predict(FULL))


@pytest.mark.parametrize("step", [1.0, 0.3])
def test_levels_within_clusters_are_found_whatever_the_labels_type(step):
    whole = FULL.assign(block=FULL.groupby("firm").ngroup() // 3)
    found, expected = (
        fit(rows, groups="block", cov_type="cluster").stderr_
        for rows in (whole.assign(block=whole.block * step), whole)
    )
    assert found == pytest.approx(expected)
