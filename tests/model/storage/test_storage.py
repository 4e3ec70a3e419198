"""The stored format: values, arrays, moments and damaged text."""

import json
from dataclasses import fields
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklearn_ftest import FTestLinearRegression, Moments
from sklearn_ftest._data.design.terms import Terms
from sklearn_ftest._data.preprocessing.specification import DesignSpec
from sklearn_ftest._data.sources import open_source
from sklearn_ftest._model.moments import summarise
from sklearn_ftest._model.storage import moments as tables
from sklearn_ftest._model.storage.envelope import dumps, loads
from sklearn_ftest._model.storage.values import read_array, read_value, write_array, write_value

OSLO = ZoneInfo("Europe/Oslo")
READERS = {"Moments": tables.MOMENTS.read}


def through_text(write, read, value):
    return loads(dumps("test", {"it": write(value)}), {"test": lambda body: read(body["it"])})


def restored(moments):
    return through_text(tables.MOMENTS.write, tables.MOMENTS.read, moments)


def make_table(n=80):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(1e6, 1, n), "b": rng.uniform(1, 2, n)})
    X["g"] = rng.choice(["x", "y", "é\n"], n)
    return X, pd.Series(X.b + rng.normal(size=n), name="out")


VALUES = [
    *(None, True, "1", "nan", "\ud800é", b"\xff\0", 1, -(10**40), 1.0, -0.0, 5e-324, 0.1 + 0.2),
    *(np.inf, -np.inf, np.nan, Decimal("1.10"), Fraction(1, 3), UUID(int=7)),
    *(np.float32(0.1), np.float64(np.nan), np.uint64(2**64 - 1), np.int8(-3), np.True_),
    *(np.str_("a"), np.bytes_(b"a"), np.longdouble(1) / 3),
    *(np.datetime64("2020-01-01T00:00:00.000000001"), np.datetime64("2020-03")),
    *(np.timedelta64(3, "D"), timedelta(-1, 2, 3), pd.Timedelta(1), date(1, 2, 3)),
    *(time(1, 2, 3, 4), datetime(2020, 1, 2, 3), datetime(2020, 10, 25, 2, 30, 0, 0, OSLO, fold=1)),
    datetime(2020, 1, 2, tzinfo=timezone(timedelta(hours=5.5))),
    pd.Timestamp("2020-01-01 00:00:00.000000001", tz="Europe/Oslo"),
    *(pd.Timestamp("2020-01-01", tz="UTC"), pd.Timestamp("1500-01-01").as_unit("s")),
    *(pd.Interval(0, 1.5, "left"), pd.Interval(pd.Timestamp("2020"), pd.Timestamp("2021"))),
    *(pd.Period("2020Q1"), pd.Period("2020-01-05", "W"), pd.Period("2020", "Y")),
    *([1, (2, [3.0])], {3: {"a"}, (1, 2): frozenset([1]), "int": "1"}, range(1, 9, 2)),
    *(np.array(["a", "bc"]), np.array([1, "a"], dtype=object), pd.Index(["a", "b"])),
]


@pytest.mark.parametrize("value", VALUES, ids=ascii)
def test_a_value_keeps_its_type_and_digits(value):
    back = through_text(write_value, read_value, value)
    assert type(back) is type(value)
    assert repr(back) == repr(value)


def test_other_values_are_refused():
    with pytest.raises(TypeError, match="cannot be stored"):
        write_value([print])


@pytest.mark.parametrize(
    "array",
    [
        np.array([np.nan, np.inf, -np.inf, -0.0, 1 / 3]),
        np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3) / 7),
        np.arange(24).reshape(2, 3, 4),
        np.array([True, False]),
        np.empty((0, 3)),
        np.array(2.5),
    ],
)
def test_an_array_keeps_every_bit(array):
    back = through_text(write_array, read_array, array)
    assert (back.dtype, back.shape) == (array.dtype, array.shape)
    assert back.tobytes("A") == array.tobytes("A")


def assert_same_moments(back, moments):
    for field in fields(Moments):
        if field.name != "r_factor":
            assert getattr(back, field.name) == getattr(moments, field.name)
    for field in fields(moments.r_factor):
        assert_array_equal(
            getattr(back.r_factor, field.name), getattr(moments.r_factor, field.name)
        )


@pytest.mark.parametrize(
    "design_spec",
    [
        DesignSpec(),
        DesignSpec(formula="out ~ center(a) * C(g) + log(b)"),
        DesignSpec(interactions=True, curves=["b"]),
        DesignSpec(imputes=True, min_frequency=25),
    ],
)
def test_moments_keep_every_field(design_spec):
    X, y = make_table()
    X.loc[3, "a"], X.loc[5, "g"] = np.nan, None
    missing = "impute" if design_spec.imputes else "drop"
    source = open_source(X, y, np.linspace(0, 2, len(y)), missing=missing)
    moments = summarise(source, design_spec)
    assert_same_moments(restored(moments), moments)


def test_moments_of_few_rows_classes_arrays_and_correlations():
    X, y = make_table()
    numbers = X[["a", "b"]]
    for moments in (
        Moments.from_data(X[:2], y[:2]),
        Moments.from_data(numbers.to_numpy(), X.g),
        Moments.from_data(numbers.set_axis([4, (1, 2)], axis=1), numbers),
        Moments.from_correlation(numbers.assign(y=y).corr(), 80, target="y"),
    ):
        assert_same_moments(restored(moments), moments)
    assert restored(Moments.from_data(X[:0], y[:0])).n_samples == 0


def test_restored_moments_add_and_fit():
    X, y = make_table()
    X["g"] = pd.cut(X.b, 3)
    first, second = Moments.from_data(X[:30], y[:30]), Moments.from_data(X[30:], y[30:])
    expected = FTestLinearRegression().fit_moments(first + second)
    model = FTestLinearRegression().fit_moments(restored(first) + second)
    assert_array_equal(model.predict(X), expected.predict(X))
    assert str(model.summary()) == str(expected.summary())


def test_terms_keep_their_groups():
    terms = Terms.of(Moments.from_data(*make_table()).coding, {"both": ["g", "a"]})
    back = through_text(tables.TERMS.write, tables.TERMS.read, terms)
    assert back.names() == ["both", "b"]
    assert back.columns[0].tolist() == [0, 2, 3]


@pytest.fixture
def text():
    return Moments.from_data(*make_table()).to_json()


def test_white_space_and_the_order_of_fields_are_free(text):
    assert loads(json.dumps(json.loads(text), indent=2, sort_keys=True), READERS).n_samples == 80


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"n_rows":80', '"n_rows":81', "damaged: its checksum"),
        ('"n_rows":80', '"n_rows":NaN', "damaged: it is not valid JSON"),
        ('"format":3', '"format":4', "version 4, which is newer"),
        ('"format":3', '"format":"3"', "damaged: its format version"),
        ('"body"', '"bod"', "damaged: it lacks 'body'"),
        ("sklearn_ftest", "other", "not written by"),
        ("]}}", "]}", "damaged: it is not valid JSON"),
    ],
)
def test_changed_text_is_refused(text, old, new, message):
    with pytest.raises(ValueError, match=message):
        loads(text.replace(old, new), READERS)


def test_wrong_content_is_refused(text):
    body = json.loads(text)["body"]
    with pytest.raises(ValueError, match="holds a 'Other'"):
        loads(dumps("Other", body), READERS)
    body["triangle"]["height"] -= 1
    with pytest.raises(ValueError, match="shape and values do not agree"):
        loads(dumps("Moments", body), READERS)
    del body["triangle"]
    with pytest.raises(ValueError, match="lacks 'triangle'"):
        loads(dumps("Moments", body), READERS)
