"""What is guessed from text and layout: ordinary data passes, and each doubt has a way through."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, Moments
from tests.helpers.datasets import ROOT

N = 240
X0, Y = np.random.default_rng(0).normal(size=(2, N))
MONTHS = [
    "janv.",
    "févr.",
    "mars",
    "avr.",
    "mai",
    "juin",
    "juil.",
    "août",
    "sept.",
    "oct.",
    "nov.",
    "déc.",
]


def column(levels):
    return pd.DataFrame({"g": np.resize(np.array(levels, dtype=object), N)})


def fit(X, y=Y, **parameters):
    return FTestLinearRegression(**parameters).fit(X, y)


CATEGORIES = [
    ["<30", "30-50", ">50"],
    [f"{age}-{age + 4}" for age in range(0, 85, 5)] + ["85+", "unknown"],
    [f"{age}～{age + 4}歳" for age in range(15, 80, 5)],
    [f"${low:,} to ${low + 9999:,}" for low in range(0, 120_000, 10_000)],
    ["4-4-2", "4-3-3", "3-5-2"],
    ["1", "2", "3+"],
    [*map(str, range(10)), "10+"],
    ["Not at all", "2", "3", "4", "Very much"],
    ["Not at all", "2", "3", "4", "5"],
    ["0", "+", "++", "+++"],
    ["-", "+", "++", "1"],
    ["<", "0", ">"],
    ["U.S.", "U.K.", "1"],
    [f"{i}.0-{i}.9" for i in range(12)],
    [f"({i}.5, {i + 1}.5]" for i in range(12)],
    [f"{i}0 000 à {i}9 999 €" for i in range(1, 13)],
    ["1 Not at all", "2", "3"],
    ["Never", *map(str, range(1, 10)), "Always"],
    ["0.5 mg", "1 mg", "2.5 mg", "5 mg", "7.5 mg", "10 mg"],
    ["5%", "10%", "15%"],
    ["$5", "$10"],
    ["2024-01-01", "2024-07-01"],
    ["-", "+", "++"],
    ["1.1.1", "1.1.2", "1.2.1"],
    MONTHS,
    [f"{letter}{digit}" for letter in "ABCDEFG" for digit in range(1, 6)],
    [*(f"{letters}{digit}" for letters in ("A", "BB") for digit in range(1, 9)), "unrated"],
    [f"S{i}" for i in range(1, 20)],
]


@pytest.mark.parametrize("levels", CATEGORIES, ids=lambda levels: ascii(levels[:2]))
def test_labels_are_categories_without_a_message(levels):
    assert len(fit(column(levels)).coef_) == len(levels) - 1


REFUSED = [
    (["1,5", "2,5"], "decimal="),
    (["1.200,50", "3 400", "12'000", "1,20,000"], "thousands="),
    (["١٢", "٣٤"], "numbers"),
    *[(["1", "2", mark], "na_values") for mark in ("?", "—", "k.A.", "s/o", "#WERT!")],
    ([*map(str, range(20)), "unbekannt"], "'unbekannt'.*number that it stands for"),
    ([f"{i}%" for i in range(20)], "numbers"),
    ([f"₴{i}" for i in range(20)], "numbers"),
    ([f"{i} {month} 2020" for i, month in enumerate(MONTHS, 1)], "dates"),
    ([f"01/{day:02}/2022" for day in range(1, 13)], "dates"),
    ([f"2020년 3월 {day}일" for day in range(1, 20)], "dates"),
    ([f"{day:02}.03.2020" for day in range(1, 20)], "dates"),
    ([f"{day}-Mär-20" for day in range(1, 20)], "dates"),
]


@pytest.mark.parametrize(("levels", "message"), REFUSED, ids=lambda value: ascii(value[-2:]))
def test_numbers_and_dates_are_refused_with_a_way_through(levels, message):
    with pytest.raises(ValueError, match=f"'g'.*{message}.*astype"):
        fit(column(levels))
    # Numbers beside a label stay doubtful even as a category.
    X = column(levels).astype("category")
    if "unbekannt" in levels:
        X["g"] = X["g"].cat.rename_categories("code {}".format)
    assert len(fit(X).coef_) == len(levels) - 1


@pytest.mark.parametrize(
    "levels",
    [
        [f"{1980 + i // 12}年{i % 12 + 1:02}月" for i in range(122)],
        [f"{month} {year}" for month in MONTHS for year in (2020, 2021)],
        [f"2020-{month:02}" for month in range(1, 13)],
        [f"徒歩{i}分" for i in range(20)],
        [f"{i} кг" for i in range(60, 70)],
        [f"{i},5 кг" for i in range(20)],
        [f"Rs {i}.5" for i in range(20)],
        [f"R{i}50" for i in range(1, 20)],
        [f"${i}.5/month" for i in range(20)],
        [f"{hour}:30" for hour in range(20)],
        [f"{hour}:00-{hour + 1}:00" for hour in range(8, 20)],
        [f"{year}/{year + 1}" for year in range(1950, 2020)],
        [f"{i} h {i} min" for i in range(39)],
        [f"v{i // 4 + 1}.{i % 4}" for i in range(12)],
        [f"2.{i}L V{4 + i % 2 * 2}" for i in range(10)],
    ],
    ids=lambda levels: ascii(levels[0]),
)
def test_many_levels_that_differ_in_digits_get_a_warning(levels):
    with pytest.warns(UserWarning, match=r"'g'.*only in their digits.*astype"):
        fit(column(levels))
    assert len(fit(column(levels).astype("category")).coef_) == len(levels) - 1


@pytest.mark.parametrize(
    "levels",
    [
        *(["1.5", "2.5", "3.7", "10.2", word] for word in ("unknown", "不明")),
        *(["1", "2", word] for word in ("NULL", "missing", "なし")),
        ["4", "6", "8", "missing"],
        ["1", "2", "n/a", "missing"],
        ["1,5", "2,5", "?", "-", "n/a"],
        ["1,200", "3,400", "refused", "unknown"],
        ["G", "B", *map(str, range(1, 15))],
    ],
    ids=ascii,
)
def test_numbers_beside_words_get_a_warning(levels):
    with pytest.warns(UserWarning, match=r"'g'.*all numbers except.*astype"):
        fit(column(levels))
    if len(levels) < 8:
        assert len(fit(column(levels).astype("category")).coef_) == len(levels) - 1


def test_declared_levels_do_not_merge_in_silence():
    with pytest.warns(UserWarning, match=r"'g'.*count as one.*10²"):
        fit(column(["10²", "102", "10³"]).astype("category"))


def test_text_forms():
    table = pd.read_csv(ROOT / "tests/tables/text_forms.csv")
    for name in ("age_band", "formation"):
        assert len(fit(table[[name]], table["y"]).coef_) == table[name].nunique() - 1
    for name in ("built", "walk", "mass"):
        with pytest.warns(UserWarning, match=f"'{name}'"):
            fit(table[[name]], table["y"])


def test_a_label_is_never_called_missing():
    with pytest.raises(ValueError, match="number that it stands for") as error:
        fit(X0[:, None], column(["Not at all", "2", "3"])["g"])
    assert "na_values" not in str(error.value)


def test_levels_that_differ_invisibly():
    with pytest.warns(UserWarning, match=r"'g'.*differ only in case"):
        fit(column(["Aso", "Aso\u200b", "Bern"]))


def test_chunks_that_never_get_a_label_are_refused_at_the_fit():
    moments = Moments.from_data(column(["12", "24"]), Y)
    with pytest.raises(ValueError, match="numbers stored as text"):
        FTestLinearRegression().fit_moments(moments)


@pytest.mark.parametrize("levels", [["1", "2", "3+"], ["12", "24", "36+"]])
def test_a_chunk_may_lack_the_label_of_a_scale(levels):
    X = pd.DataFrame({"g": levels[:2] * 60 + levels[1:] * 60})
    first, second = (Moments.from_data(X[rows], Y[rows]) for rows in np.s_[:120, 120:])
    assert_allclose(FTestLinearRegression().fit_moments(first + second).coef_, fit(X).coef_)


@pytest.mark.parametrize("levels", [[*np.arange(124) / 2, "Refused"], range(40)])
def test_category_of_many_numbers(levels):
    X = column(list(levels)).astype("category")
    with pytest.warns(UserWarning, match=rf"'g' has {len(levels)} levels.*numbers.*read_spss"):
        fit(X)
    assert len(fit(X.assign(g=X["g"].cat.rename_categories("code {}".format))).coef_) > 38
    assert len(fit(column(list(range(1, 13))).astype("category")).coef_) == 11


def test_category_of_some_decimals_and_a_label():
    with pytest.warns(UserWarning, match="read_spss"):
        fit(column([*np.arange(11) + 0.5, "Refused"]).astype("category"))


def test_doubling_series_is_not_a_total():
    table = pd.read_csv(ROOT / "tests/tables/doubling.csv")
    assert_allclose(fit(table[["x"]], table["y"]).coef_, 3.000001236, rtol=1e-9)


@pytest.mark.parametrize("columns", [["x"], ["g"], ["x", "g"]])
def test_totals_row_and_its_way_through(columns):
    table = column(["a", "b"]).assign(x=X0 + 5, y=Y + 5)
    table.loc[3, "x"] = table.loc[4, "y"] = np.nan
    table.loc[N] = ["Summe", table["x"].sum(), table["y"].sum()]
    table.loc[N + 1] = [None, np.nan, np.nan]
    with pytest.raises(ValueError, match=r"totals.*another order"):
        fit(table[columns], table["y"], missing="drop")
    assert len(fit(table[::-1][columns], table["y"][::-1], missing="drop").coef_) >= len(columns)


@pytest.mark.parametrize(
    "save",
    [
        pa.Table.from_pandas,
        lambda X: pl.from_arrow(pa.Table.from_pandas(X)),
        lambda X: pl.read_csv(X.to_csv().encode()),
        lambda X: pl.from_pandas(X).with_row_index(),
        lambda X: pl.from_pandas(X).with_row_index("row_nr", 1000),
        lambda X: X.reset_index(),
        lambda X: pl.from_pandas(X).with_row_index(offset=1500),
        lambda X: pa.Table.from_pandas(X.rename_axis("row")),
        lambda X: X.reset_index(names="__null_dask_index__"),
        lambda X: X.reset_index().iloc[:, ::-1],
        lambda X: X.assign(index=X0**2).reset_index(),
        lambda X: X.reset_index(names="...1"),
        lambda X: pd.read_csv(io.StringIO(X.set_axis(X.index % 50).to_csv())),
    ],
)
def test_saved_row_index_is_refused_or_passed_over(save):
    X = pd.DataFrame({"x": X0}, index=np.random.default_rng(0).permutation(4 * N)[:N])
    with pytest.raises(ValueError, match=r"row index.*rename"):
        FTestLinearRegression().fit(save(X), Y)
    assert [*FTestForwardSelector(include="x").fit(save(X), Y).ignored_.values()] == ["row index"]


@pytest.mark.parametrize("name", ["X", "column_1"])
def test_first_column_that_counts_the_rows(name):
    X = pd.DataFrame({name: np.arange(1, N + 1), "x": X0})
    with pytest.warns(UserWarning, match=f"'{name}'.*row index"):
        fit(X)
    assert list(fit(X[[name]]).coef_names_) == [name]


@pytest.mark.parametrize("values", [X0**2, np.arange(N) % 7, 100 + np.arange(N) // 2])
def test_a_predictor_may_be_called_index(values):
    assert list(fit(pd.DataFrame({"index": values, "x": X0})).coef_names_) == ["index", "x"]


def test_index_of_a_small_sample_gets_a_warning():
    with pytest.warns(UserWarning, match=r"'index'.*row index"):
        fit(pd.DataFrame({"index": 1000 + 70 * np.arange(N), "x": X0}))


def test_a_named_target_in_a_pipeline_says_to_pass_the_values():
    steps = make_pipeline(FTestForwardSelector(), FTestLinearRegression())
    with pytest.raises(ValueError, match="Pipeline needs the values"):
        steps.fit(pd.DataFrame({"x": X0, "y": X0 + Y}), "y")


@pytest.mark.filterwarnings("error")
def test_a_lazy_table_is_read_without_a_warning():
    assert fit(pl.LazyFrame({"x": X0, "y": Y}), "y").n_samples_ == len(Y)


def test_numbered_groups_may_have_a_letter():
    X = pd.DataFrame({"family": np.resize([*map(str, range(1, 20)), "13A"], N)})
    with pytest.warns(UserWarning, match="'family' has 20 levels"):
        assert len(fit(X, Y).coef_) == 19


def test_one_error_names_every_unreadable_column():
    X = pd.DataFrame({"x": X0, "price": ["1,5", "2,5"] * 120, "name": [*map("n{}".format, X0)]})
    X["day"] = [f"01/{day:02}/2022" for day in range(1, 13)] * 20
    with pytest.raises(ValueError, match=r"3 columns.*\n.*'price'.*\n.*'name'.*\n.*'day'"):
        fit(X)
    X = X.drop(columns="name").assign(hour=pd.Timestamp(0).time(), tags=[[1]] * N)
    with pytest.raises(ValueError, match=r"(?s)4 columns.*'price'.*'day'.*'hour'.*'tags'"):
        fit(X)


def test_many_unreadable_columns_of_new_rows_are_all_named():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 10)), columns=list("abcdefghij"))
    with pytest.raises(ValueError, match=r"(?s)10 columns.*'h' must hold.*others are 'i', 'j'"):
        fit(X).predict(X.map(lambda cell: "none"))
