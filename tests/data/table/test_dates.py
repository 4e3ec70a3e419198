"""Dates are days since 1970 and durations are days."""

import subprocess
import sys

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, from_json

RNG = np.random.default_rng(0)
WHOLE = np.where(np.arange(60) == 3, np.nan, RNG.integers(-400, 19_000, 60))
DAYS = WHOLE + RNG.integers(0, 4, 60) / 4
Y = np.nan_to_num(DAYS) / 1000 + RNG.normal(size=60)
DATES, MOMENTS = (pd.Series(pd.to_datetime(days, unit="D")) for days in (WHOLE, DAYS))
TOKYO = MOMENTS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
FORMS = {
    "datetime": (MOMENTS, DAYS),
    "seconds": (MOMENTS.dt.as_unit("s"), DAYS),
    "zone": (TOKYO, DAYS),
    "date": (DATES.astype(pd.ArrowDtype(pa.date32())), WHOLE),
    "text": (DATES.dt.strftime("%Y-%m-%d"), WHOLE),
    "zoned text": (TOKYO.dt.strftime("%Y-%m-%dT%H:%M:%S%z"), DAYS),
    "duration": (MOMENTS - pd.Timestamp(0), DAYS),
}
CONTAINERS = {
    "pandas": lambda table: table,
    "polars": pl.from_pandas,
    "arrow": pa.table,
    "lazy": lambda table: pl.from_pandas(table).lazy(),
    "duckdb": lambda table: duckdb.from_arrow(pa.table(table)),
    "dask": lambda table: dd.from_pandas(table, 3),
}


def line(days):
    known = ~np.isnan(days)
    return np.polyfit(days[known], Y[known], 1)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_in_every_container(form, container):
    column, days = FORMS[form]
    table = pd.DataFrame({"when": column, "y": Y})
    model = FTestLinearRegression(missing="drop").fit(CONTAINERS[container](table), "y")
    assert_allclose([*model.coef_, model.intercept_], line(days), rtol=1e-9)
    assert_allclose(from_json(model.to_json()).predict(table), np.polyval(line(days), days))


@pytest.mark.parametrize("column", [DATES.dt.date, DATES.dt.to_period("D"), DATES.to_numpy()])
def test_objects_and_arrays(column):
    X = column[:, None] if isinstance(column, np.ndarray) else column.to_frame("when")
    assert_allclose(FTestLinearRegression(missing="drop").fit(X, Y).coef_, line(WHOLE)[0])


def test_formula_and_marginal_means():
    table = pd.DataFrame({"when": DATES, "y": Y})
    model = FTestLinearRegression(formula="y ~ center(when)", missing="drop").fit(table)
    for day in "2020-01-01", pd.Timestamp("2020-01-01"), np.datetime64("2020-01-01"), 18262:
        means = model.marginal_means("when", at={"when": day})
        assert_allclose(means["estimate"], np.polyval(line(WHOLE), 18262))


@pytest.mark.parametrize("form", ["datetime", "text"])
def test_imputed_dates_are_handed_on_as_days(form):
    column, days = FORMS[form]
    table = pl.from_pandas(pd.DataFrame({"when": column, "y": Y}))
    selector = FTestForwardSelector(missing="impute").fit(table, "y")
    for found in selector.transform(table), selector.transform(table.lazy()).collect():
        assert_allclose(found["when"], np.nan_to_num(days, nan=np.nanmean(days)))


@pytest.mark.parametrize("cell", ["01/02/2022", "2020-02-30", "2020/13/01", "1-Apr-22", "today"])
def test_the_cell_that_is_no_date_is_named(cell):
    good = FORMS["text"][0].to_frame("when")
    model = FTestForwardSelector(missing="drop").fit(good, Y)
    for method in model.fit, model.score:
        with pytest.raises(ValueError, match=f"'when' holds dates.*{cell}.*to_datetime"):
            method(good.fillna(cell), Y)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", ["datetime", "date", "text"])
def test_dates_are_refused_where_numbers_were_fitted(form, container):
    dates = pd.DataFrame({"noise": np.cos(np.arange(60)), "when": FORMS[form][0], "y": Y})
    years = dates.assign(when=1970 + DAYS / 365)
    for estimator in FTestLinearRegression, FTestForwardSelector:
        model = estimator(missing="impute").fit(CONTAINERS[container](dates), "y")
        assert_allclose(model.predict(dates), model.predict(dates.assign(when=FORMS[form][1])))
        model = from_json(estimator(missing="drop").fit(years, "y").to_json())
        with pytest.raises(ValueError, match=r"'when' holds dates.*numbers in fit"):
            model.predict(dates)


@pytest.mark.parametrize("estimator", [FTestLinearRegression, FTestForwardSelector])
def test_a_target_or_weight_may_be_a_duration_but_no_date(estimator):
    table = pd.DataFrame({"x": Y, "y": Y + np.cos(np.arange(60)), "when": DATES}).dropna()
    with pytest.raises(ValueError, match=r"'when' holds dates.*Subtract"):
        estimator().fit(table, "when")
    with pytest.raises(ValueError, match="sample_weight holds dates"):
        estimator().fit(table, "y", sample_weight="when")
    stay = table.when - table.when.min()
    found, expected = (estimator().fit(table[["x"]], y) for y in (stay, stay.dt.days))
    assert_allclose(found.predict(table), expected.predict(table))


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *(
            (cell, "2022-04-01")
            for cell in (
                *("2022/04/01", "2022/4/1", "2022-4-1", "2022.04.01", " 1 Apr 2022", "01APR2022"),
                *("01-Apr-2022", "1st April, 2022", "Apr. 1, 2022", "Friday, April 01, 2022"),
            )
        ),
        ("2022/4/1 9:30", "2022-04-01T09:30"),
        ("Apr 1, 2022, 9:30 PM", "2022-04-01T21:30"),
        ("Fri, 01 Apr 2022 09:30:00 +0900", "2022-04-01T00:30"),
        ("2022-04-01 09:30:00,5 UTC", "2022-04-01T09:30:00.5"),
        ("2022-04-01T09:30-02", "2022-04-01T11:30"),
        ("9999-12-31", "9999-12-31"),
        ("3 May 1500", "1500-05-03"),
        (pd.Timestamp("2022-04-01 09:00+09:00"), "2022-04-01"),
    ],
)
def test_unambiguous_spellings(cell, moment):
    days = (np.datetime64(moment) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    table = pd.DataFrame({"when": ["1970-01-01", " ", cell] * 2, "y": [1, 9, 1, -1, 9, 1]})
    model = FTestLinearRegression(missing="drop").fit(table, "y")
    assert_allclose(model.coef_, 1 / days, rtol=1e-11)


@pytest.mark.parametrize("sign", ["", "-"])
@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_infinity_is_no_day(kind, sign):
    cell = f"CASE WHEN range = 4 THEN '{sign}infinity' ELSE '2020-01-1' || range END"
    query = f"SELECT ({cell})::{kind} AS until, cos(range) AS y FROM range(9)"
    rows = duckdb.sql(query)
    model = FTestLinearRegression().fit(rows.filter("isfinite(until)"), "y")
    arrow = pa.table(duckdb.sql(query))
    for table in rows, arrow, duckdb.sql(query).pl(), arrow.to_pandas(types_mapper=pd.ArrowDtype):
        for method in FTestLinearRegression().fit, model.score:
            with pytest.raises(ValueError, match="'until' holds the date 'infinity'"):
                method(table, "y")


PERIODS = pd.DataFrame({"when": DATES.dt.to_period("M"), "y": Y})
STARTS = (PERIODS["when"].dt.start_time - pd.Timestamp(0)).dt.days.to_numpy()


@pytest.mark.parametrize(
    "container",
    [
        lambda table: table,
        lambda table: table.astype({"when": object}),
        pa.table,
        lambda table: pa.table(table).to_reader(20),
        pl.from_pandas,
    ],
)
def test_a_period_is_its_start(container):
    table = container(PERIODS)
    if isinstance(table, pl.DataFrame) and table["when"].dtype == pl.Int64:
        pytest.skip("This polars turns periods into plain numbers.")
    model = FTestLinearRegression(missing="drop").fit(table, "y")
    assert_allclose([*model.coef_, model.intercept_], line(STARTS))


def test_periods_from_parquet_in_a_new_process(tmp_path):
    PERIODS.to_parquet(path := tmp_path / "periods.parquet")
    program = (
        "import sys, pyarrow.parquet as pq, sklearn_ftest as ft;"
        "table = pq.read_table(sys.argv[1]);"
        "print(*ft.FTestLinearRegression(missing='drop').fit(table, 'y').coef_)"
    )
    slope = subprocess.check_output([sys.executable, "-c", program, path])
    assert_allclose(float(slope), line(STARTS)[0])


@pytest.mark.parametrize("hour", [0, 9])
def test_a_date_is_one_level_with_or_without_a_zone(hour):
    naive = pd.Series(pd.date_range(f"2020-01-01 {hour}:00", periods=3).repeat(20))
    utc = naive.dt.tz_localize("UTC")
    forms = [naive, utc, utc.dt.tz_convert("Asia/Tokyo"), utc.astype(str)]
    for fitted in forms:
        model = FTestLinearRegression(formula="C(day)").fit(fitted.to_frame("day"), Y)
        for new in forms:
            means = Y.reshape(3, 20).mean(axis=1).repeat(20)
            assert_allclose(model.predict(new.to_frame("day")), means)
