"""A table with ignored columns gives the result of the clean one."""

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import sklearn_ftest as ft

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame({"a": RNG.normal(size=90), "g": [*"pqr"] * 30, "b": RNG.normal(size=90)})
CLEAN["y"] = CLEAN["a"] + (CLEAN["g"] == "q") + RNG.normal(size=90)
EMPTY = CLEAN.assign(**{"Unnamed: 4": np.nan})
RAW = EMPTY.assign(name=[None, *(f"{a}{b}" for a in "abcdefghij" for b in "klmnopqrs")][:90])
RAW.insert(0, "Unnamed: 0", range(90))
REASONS = {"Unnamed: 0": "row index", "Unnamed: 4": "empty", "name": "identifier or free text"}
SELECTORS = [
    ft.FTestForwardSelector,
    ft.FTestForwardSelectorCV,
    ft.BestSubsetSelector,
    ft.FTestLogisticSelector,
]
LAZY = [lambda t: pl.from_pandas(t).lazy(), duckdb.from_df, lambda t: dd.from_pandas(t, 3)]


def for_kind(kind, table):
    return table.assign(y=table["y"] > 0) if "Logistic" in kind.__name__ else table


@pytest.mark.parametrize("missing", ["raise", "drop", "indicator"])
@pytest.mark.parametrize("kind", [*SELECTORS, ft.FTestLinearRegression, ft.FTestLogisticRegression])
def test_same_as_the_clean_table(kind, missing):
    table = RAW if kind in SELECTORS else EMPTY
    clean, model = (kind(missing=missing).fit(for_kind(kind, t), "y") for t in (CLEAN, table))
    assert clean.ignored_ == {}
    lines = [line for line in str(model.summary()).splitlines() if "Columns ignored" not in line]
    assert lines == str(clean.summary()).splitlines()
    for each in model, ft.from_json(model.to_json()), ft.from_json(model.to_json(False)):
        assert each.ignored_ == {name: why for name, why in REASONS.items() if name in table}
        for rows in table, CLEAN:
            assert_allclose(each.predict(rows), clean.predict(CLEAN))


def test_summary_lists_them():
    model = ft.FTestForwardSelector().fit(RAW, "y")
    assert "Columns ignored (identifier or free text): name" in str(model.summary())
    assert "無視した列 (行番号): Unnamed: 0" in str(model.summary(language="ja"))
    assert model.get_support().tolist() == [False, True, True, False, False, False]
    assert list(model.transform(RAW)) == ["a", "g"]


@pytest.mark.parametrize("missing", ["raise", "drop", "impute"])
@pytest.mark.parametrize("lazy", LAZY)
def test_lazy_tables(lazy, missing):
    clean = ft.FTestForwardSelector(cov_type="HC1").fit(CLEAN, "y")
    model = ft.FTestForwardSelector(missing=missing, cov_type="HC1").fit(lazy(RAW), "y")
    assert model.ignored_ == REASONS
    pd.testing.assert_frame_equal(model.step_table(), clean.step_table())


def test_a_column_that_is_empty_in_one_partition_is_kept():
    table = CLEAN.assign(b=CLEAN["b"].where(CLEAN.index >= 30))
    model = ft.FTestLinearRegression(missing="drop").fit(dd.from_pandas(table, 3), "y")
    assert (model.ignored_, model.moments_.n_samples) == ({}, 60)


@pytest.mark.parametrize("kind", [ft.FTestLinearRegression, ft.FTestForwardSelector])
def test_arrays(kind):
    X = EMPTY[["Unnamed: 4", "a"]].to_numpy()
    model = kind().fit(X, CLEAN["y"])
    assert model.ignored_ == {"x0": "empty"}
    assert_allclose(model.predict(X), np.polyval(np.polyfit(X[:, 1], CLEAN["y"], 1), X[:, 1]))


def test_formulas_generated_terms_and_later_chunks():
    for options in {"formula": "y ~ .^2"}, {"curves": True, "interactions": True}:
        clean, model = (ft.FTestForwardSelector(**options).fit(t, "y") for t in (CLEAN, RAW))
        pd.testing.assert_frame_equal(model.excluded_table(), clean.excluded_table())
    model = ft.FTestLinearRegression().fit(EMPTY[:45], "y").partial_fit(EMPTY[45:], "y")
    assert_allclose(model.coef_, ft.FTestLinearRegression().fit(CLEAN, "y").coef_)
    part = ft.FTestLinearRegression(formula="b").fit_moments(model.moments_)
    assert_allclose(part.coef_, np.polyfit(CLEAN["b"], CLEAN["y"], 1)[0])


@pytest.mark.parametrize("name", REASONS)
@pytest.mark.parametrize("parameter", ["include", "curves", "interactions", "formula"])
def test_a_named_column_is_refused(parameter, name):
    value = f"a + `{name}`" if parameter == "formula" else [name]
    with pytest.raises(ValueError, match=f"(?i)(?=.*'{name}').*{REASONS[name]}"):
        ft.FTestForwardSelector(**{parameter: value}).fit(RAW, "y")


def test_resampling_passes_over_them_too():
    selector = ft.FTestForwardSelector()
    clean, raw = (
        selector.stability_table(t, "y", n_splits=3, random_state=0) for t in (CLEAN, RAW)
    )
    pd.testing.assert_frame_equal(raw, clean)


def test_columns_that_leave_no_complete_row_get_the_fix():
    table = CLEAN.assign(a=CLEAN["a"][:45], b=CLEAN["b"][45:])
    with pytest.raises(ValueError, match=r"No complete row.*'a'.*missing=.impute"):
        ft.FTestForwardSelector(missing="drop").fit(table, "y")


@pytest.mark.parametrize("container", [lambda table: table, *LAZY])
def test_values_in_rows_without_a_target_do_not_count(container):
    table = CLEAN.assign(y=CLEAN["y"][::2], b=CLEAN["b"][1::2], g=CLEAN["g"][1::2])
    model = ft.FTestLinearRegression(missing="drop").fit(container(table), "y")
    assert (model.ignored_, model.moments_.n_samples) == ({"g": "empty", "b": "empty"}, 45)


def cases(n_singletons, n_repeated):
    """A case has one row or else three."""
    case = np.append(np.arange(3 * n_repeated) // 3, n_repeated + np.arange(n_singletons))
    x, noise = np.random.default_rng(1).normal(size=(2, len(case)))
    names = ["".join(chr(97 + int(digit)) for digit in f"{i:04}") for i in case]
    return pd.DataFrame({"case": names, "x": x, "y": x + noise})


@pytest.mark.parametrize("container", [lambda table: table, *LAZY])
def test_a_selector_passes_over_thousands_of_values_of_which_many_occur_once(container):
    table = cases(400, 1700)
    model = ft.FTestForwardSelector().fit(container(table), "y")
    assert model.ignored_ == {"case": "identifier or free text"}
    clean = ft.FTestForwardSelector().fit(table[["x", "y"]], "y")
    pd.testing.assert_frame_equal(model.step_table(), clean.step_table())


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (cases(200, 1900), {}),
        (cases(400, 1500), {}),
        (cases(400, 1700).astype({"case": "category"}), {}),
        (cases(400, 1700), {"min_frequency": 4}),
        (cases(400, 1700), {"formula": "x + case"}),
        (dd.from_pandas(cases(150, 150), 2), {}),
    ],
)
def test_other_text_of_many_values_is_a_candidate(table, options):
    model = ft.FTestForwardSelector(p_enter=1e-9, **options).fit(table, "y")
    assert (model.ignored_, model.excluded_table().index.tolist()) == ({}, ["case"])


@pytest.mark.parametrize(
    "options", [{"include": ["case"]}, {"start": [0]}, {"feature_groups": {"all": ["x", "case"]}}]
)
def test_text_of_many_singletons_stays_where_it_is_named(options):
    assert ft.FTestForwardSelector(**options).fit(cases(400, 1700), "y").ignored_ == {}
