"""Tables as people have them: the clean result, or a message that names the cause."""

import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import sparse

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression
from tests.helpers.datasets import mixed, numeric

ESTIMATORS = [FTestLinearRegression, FTestForwardSelector]
CONTAINERS = {
    "polars": pl.from_pandas,
    "polars_categorical": lambda X: pl.from_pandas(X).cast({"town": pl.Categorical}),
    "polars_enum": lambda X: pl.from_pandas(X).cast({"town": pl.Enum(list("_uvwxyz"))}),
    "arrow": pa.Table.from_pandas,
    "arrow_dictionary": lambda X: pa.Table.from_pandas(X.astype({"town": "category"})),
    "nullable": lambda X: X.convert_dtypes(),
    "arrow_backed": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda X: X.astype(object),
    "decimal": lambda X: X.assign(a=X["a"].map(Decimal)),
    "unused_level": lambda X: X.astype({"town": pd.CategoricalDtype(list("_uvwxyz"))}),
}


@pytest.mark.parametrize("n", [150, 5000])
@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_fit(container, n):
    X, y = mixed(0, n)
    X = X.drop(columns="year").assign(flag=X["year"] == 76, count=np.arange(n) % 7)
    X.loc[3, "a"], X.loc[5, "town"] = np.nan, None
    other = container(X)
    one, two = (FTestLinearRegression(missing="drop").fit(table, y) for table in (X, other))
    assert_frame_equal(two.coef_table(), one.coef_table(), rtol=1e-9)
    assert_allclose(two.predict(other), one.predict(X))
    for output in ("input", "coded"):
        one, two = (
            FTestForwardSelector(missing="drop", include="town", output=output).fit_transform(t, y)
            for t in (X, other)
        )
        assert (type(two), two.shape) == (type(other), one.shape)
    assert_allclose(np.asarray(two), one)


@pytest.mark.parametrize(
    "form", [np.ndarray.tolist, np.asfortranarray, pd.DataFrame, sparse.coo_matrix]
)
def test_unnamed_containers(form):
    X, y = numeric(0)
    one, two = (FTestForwardSelector().fit(table, y) for table in (X, form(X)))
    assert_frame_equal(two.step_table(), one.step_table())
    assert list(two.estimator_.coef_names_) == [f"x{j}" for j in sorted(one.order_)]
    assert_allclose(
        two.estimator_.predict(two.transform(form(X))), one.estimator_.predict(one.transform(X))
    )


def test_coefficient_names():
    names = FTestLinearRegression().fit(*mixed(0)).coef_names_
    assert " ".join(names).endswith("town[z] b c year[76] year[82] d e sex[m]")


def test_dropping_rows_is_accounted_for():
    X, y = mixed(1)
    X.loc[X["town"] == "u", "a"] = np.nan
    X.loc[7, "sex"], y[9] = " ", np.nan
    complete = X["a"].notna() & y.notna() & (X.index != 7)
    with pytest.raises(
        ValueError, match=r"'a' \(\d+ of 150 rows\).*'sex' \(1 of.*missing=\"drop\""
    ):
        FTestLinearRegression().fit(X, y)
    model = FTestLinearRegression(missing="drop").fit(X, y)
    clean = FTestLinearRegression().fit(X[complete], y[complete])
    assert_frame_equal(model.coef_table(), clean.coef_table())
    assert f"missing values: {(~complete).sum()}" in str(model.summary())
    assert "Levels of town lost with those rows: u" in str(model.summary())
    with pytest.warns(UserWarning, match="not seen"):
        assert list(np.isnan(model.predict(X))) == list(X["a"].isna() | (X.index == 7))
    assert list(model.diagnose(X, y).rows["leverage"].notna()) == list(complete)


def test_unseen_level_takes_the_training_mean():
    X, y = mixed(2)
    model = FTestLinearRegression().fit(X, y)
    new = X.iloc[:2].assign(town=["elsewhere", "v"])
    with pytest.warns(UserWarning, match=r"'town' \('elsewhere'\)"):
        table = model.predict_interval(new)
    everywhere = X.iloc[[0] * len(X)].assign(town=X["town"].to_numpy())
    assert_allclose(table["prediction"][0], model.predict(everywhere).mean())
    assert list(table["lower"].isna()) == [True, False]
    with pytest.raises(ValueError, match="'elsewhere'"):
        model.set_params(handle_unknown="error").predict(new)


def test_transform_minds_only_the_chosen_columns_of_a_table():
    X, y = mixed(3)
    X.index = y.index = X.index[::-1]
    selector = FTestForwardSelector(include=["year", "a"], max_features=2).fit(X, y)
    assert_frame_equal(selector.transform(X.assign(b=np.nan)), X[["a", "year"]])
    with pytest.raises(ValueError, match="missing values"):
        selector.transform(X.assign(a=np.nan))
    with pytest.raises(ValueError, match=r"'year' \('99'\)"):
        selector.set_params(handle_unknown="error").transform(X.assign(year=99))
    assert_frame_equal(selector.transform(X[X.columns[::-1]]), X[["a", "year"]])


NUMBERS = np.arange(150) * 13.5 + 1000
BAD_COLUMNS = [
    ([f"{v:.1f}".replace(".", ",") for v in NUMBERS], "'1000,0'.*decimal="),
    ([f"{v:,.0f}" for v in NUMBERS], "'1,000'.*thousands="),
    ([f"${v:,.2f}" for v in NUMBERS], "currency"),
    (["#DIV/0!", *map(str, NUMBERS[1:])], "na_values=.'#DIV"),
    (["１２", "３４", "５６"] * 50, "numbers stored as text"),
    (["1", "2", "3"] * 50, "to_numeric"),
    (["n/a", *[1, 2] * 74, 3], r"na_values=\['n/a'\]"),
    (["?"] * 140 + ["1.5"] * 10, r"na_values=\['\?'\]"),
    (pd.date_range("2020", periods=150).strftime("%d/%m/%Y"), "dates.*2020"),
    (pd.date_range("2020", periods=150, freq="min").time, "dates or times"),
    (np.append(NUMBERS[1:], np.inf), "infinity"),
    (NUMBERS * 1e200, "Rescale"),
    (NUMBERS * 1e-200, "Rescale"),
]


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(("values", "message"), BAD_COLUMNS, ids=[m for _, m in BAD_COLUMNS])
def test_bad_column_is_named_and_the_earlier_fit_survives(estimator, values, message):
    X, y = mixed(0)
    model = estimator().fit(X, y)
    before = dict(vars(model))
    with pytest.raises(ValueError, match=message) as error:
        model.fit(X.assign(odd=values), y)
    assert "'odd'" in str(error.value)
    assert vars(model).keys() == before.keys()
    assert all(value is before[name] for name, value in vars(model).items())


def test_levels_typed_in_several_ways():
    X, y = mixed(0)
    with pytest.warns(UserWarning, match=r"'g'.*\('Yes', 'yes'\)"):
        FTestLinearRegression().fit(X.assign(g=["Yes", "yes ", "no"] * 50), y)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X.rename(columns={"b": "a"}), y), "duplicate column names: 'a'"),
        (lambda X, y: (X, y[1:]), "149 values, but X has 150 rows"),
        (lambda X, y: (X["a"].to_numpy(), y), "Reshape"),
        (lambda X, y: (X[:0], y[:0]), "no rows"),
        (lambda X, y: (X, y, -np.ones(150)), "negative"),
        (lambda X, y: (X, y, np.zeros(150)), "zero for every row"),
        (lambda X, y: (X, y, np.full(150, np.nan)), "missing values.*'sample_weight'"),
        (lambda X, y: (np.ma.masked_greater(X[["a"]].to_numpy(), 0), y), "missing values"),
    ],
)
def test_bad_arguments(estimator, spoil, message):
    with pytest.raises(ValueError, match=message):
        estimator().fit(*spoil(*mixed(0)))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_bad_value_in_wide_data_is_named(form):
    X, y = numeric(0, 30, 600)
    X[11, 555] = np.nan
    with pytest.raises(ValueError, match=r"'x555' \(1 of 30"):
        FTestForwardSelector().fit(form(X), y)


@pytest.mark.parametrize(
    "estimator", [FTestLinearRegression(), FTestForwardSelector(direction="backward")]
)
def test_too_wide_for_all_pairs(estimator):
    with pytest.raises(ValueError, match=r"10,001 design columns.*forward"):
        estimator.fit(np.zeros((5, 10_001)), np.arange(1.0, 6.0))


def test_empty_rows_of_a_file_are_skipped():
    X, y = mixed(0)
    text = X[["a", "town"]].assign(y=y).to_csv(index=False)
    clean, padded = (pd.read_csv(io.StringIO(text + end)) for end in ("", ",,\n,,\n"))
    one, two = (FTestLinearRegression().fit(table, "y") for table in (clean, padded))
    assert_frame_equal(two.coef_table(), one.coef_table())


def with_totals(table):
    return pd.concat([table, table.sum(numeric_only=True).to_frame().T]).drop(columns="町")


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda t: t.to_csv(index=False, sep=";"), "separator|sep="),
        (lambda t: t.to_csv(index=False, decimal=","), "decimal="),
        (lambda t: "Survey,,,\n" + t.to_csv(index=False), "title rows"),
        (lambda t: t.to_csv(), "index_col=0"),
        (lambda t: with_totals(t).to_csv(index=False), "totals"),
    ],
)
def test_files_as_spreadsheets_save_them(save, message):
    X, y = mixed(0)
    table = pd.DataFrame({"身長": X["a"], "町": X["town"], "年齢": X["b"], "点数": y})
    read = pd.read_csv(io.StringIO(save(table)))
    with pytest.raises(ValueError, match=message):
        FTestLinearRegression().fit(read.iloc[:, :-1], read.iloc[:, -1])


@pytest.mark.parametrize(
    "estimator", [FTestLinearRegression, lambda: FTestForwardSelector(p_enter=0.05)]
)
@pytest.mark.parametrize("p", [5, 600])
def test_input_is_untouched_and_no_rows_are_kept(estimator, p):
    sizes = []
    for n in (700, 7000):
        X, y = numeric(0, n, p)
        weights = np.linspace(1, 2, n)
        for values in (X, y, weights):
            values.flags.writeable = False
        sizes.append(len(pickle.dumps(estimator().fit(X, y, weights))))
    assert sizes[1] < 1.5 * sizes[0]


def test_record_batches_and_arrow_backed_categories():
    X, y = mixed(0)
    expected = FTestLinearRegression().fit(X, y).coef_table()
    batch = pa.RecordBatch.from_pandas(X)
    for table in (batch, batch.to_pandas(types_mapper=pd.ArrowDtype)):
        assert_frame_equal(FTestLinearRegression().fit(table, y).coef_table(), expected)


def test_reordered_integer_labels_are_refused():
    X, y = numeric(0)
    with pytest.raises(ValueError, match="same order"):
        FTestLinearRegression().fit(pd.DataFrame(X), y).predict(pd.DataFrame(X).iloc[:, ::-1])


@pytest.mark.parametrize("rows", [{"a": 1.0}, {"a": [1.0, 2.0]}, [{"a": 1.0}]])
@pytest.mark.parametrize("estimator", [FTestLinearRegression, FTestForwardSelector])
def test_a_dict_is_told_to_become_a_table(estimator, rows):
    model = estimator().fit(pd.DataFrame({"a": [1.0, 2, 3, 4, 5]}), [1.1, 2, 3.1, 4, 5])
    for call in model.predict, lambda X: estimator().fit(X, [1.0]):
        with pytest.raises(ValueError, match=r"dict.*pd.DataFrame\(\[X\]\)"):
            call(rows)
