"""Reads one column of a table as numbers or as levels."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from numbers import Number
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._linalg.arrays import EPS, Array
from .column_types import as_numpy, plain
from .dates import as_days, is_date
from .levels import Factor, as_text, by_key, distinct, in_order, level_key, warn_of_merging
from .text_checks import are_dates, describe_dates, describe_numbers

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


@dataclass(frozen=True)
class Coded:
    """A factor, and each row's place among its levels, or -1 if missing."""

    factor: Factor
    codes: Array

    def take(self, rows: Array | slice) -> "Coded":
        return without_unused(self.factor, self.codes[rows])


@cache
def precision(dtype: np.dtype[Any]) -> float:
    return max(float(np.finfo(dtype).eps), EPS) if dtype.kind == "f" else EPS


def read_column(column: Any, subject: str, as_factor: bool | None = None) -> Array | Coded:
    """Read a narwhals Series or a 1-D array. ``as_factor`` says what it was at fit time."""
    is_category = False
    column = plain(column) if isinstance(column, nw.Series) else column
    if isinstance(column, nw.Series):
        if column.dtype.is_nested():
            raise TypeError(
                f"{subject} holds nested values ({column.dtype}). Make it numbers or text."
            )
        is_category = column.dtype in (nw.Categorical, nw.Enum)
    if is_category and as_factor is None:
        warn_of_merging(_declared(column), subject)
        return _code(column, is_category)
    if as_factor:
        return _code(column, is_category)
    values = as_numpy(column) if isinstance(column, nw.Series) else column
    if values.ndim != 1:
        raise TypeError(f"{subject} holds nested values. Make it numbers or text.")
    if (days := as_days(values)) is not None:
        if np.isinf(days).any():
            raise ValueError(
                f"{subject} holds the date 'infinity' or '-infinity', which is no day. Replace it "
                "with a date, or with a missing value: CASE WHEN isfinite(x) THEN x END."
            )
        return days
    if _kind(values, subject) == "numbers":
        if values.dtype.kind == "O":
            return np.where(pd.isna(values), np.nan, values).astype(np.float64)
        return values
    coded = _code(values, is_category=False)
    if not coded.factor.levels:
        return np.full(len(column), np.nan)
    if as_factor is None:
        return coded
    levels = tuple(map(as_text, coded.factor.levels))
    if any(map(is_date, levels[:50])) or are_dates(coded.factor, 0):
        raise ValueError(f"{subject} {describe_dates(levels)}")
    if any(character.isdigit() for level in levels[:50] for character in level[:2]):
        raise ValueError(f"{subject} {describe_numbers(levels)}")
    raise ValueError(
        f"{subject} must hold numbers, but holds text such as {levels[0]!r}. Convert it to numbers."
    )


def holds_dates(column: Any, numbers: Array | Coded) -> bool:
    """Say whether the numbers that were read from a column are those of dates, not durations."""
    if isinstance(numbers, Coded) or numbers.dtype != np.float64 or not len(numbers):
        return False
    if column.dtype.is_numeric() if isinstance(column, nw.Series) else column.dtype.kind == "f":
        return False
    cell = column[int(np.isnan(numbers).argmin())]
    return isinstance(cell, str | date | np.datetime64 | pd.Period) and is_date(cell)


def _kind(values: Array, subject: str) -> str:
    if values.dtype.kind in "fiub":
        return "numbers"
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in _NUMBERS:
        return "numbers"
    if kind in ("string", "bytes", "interval"):
        return "labels"
    present = values[~pd.isna(values)]
    if kind == "time":
        raise ValueError(f"{subject} {describe_dates(present[:1])}")
    if kind == "complex":
        raise ValueError(f"Complex data not supported: {subject} holds {present[0]}.")
    for cell in present:
        if not isinstance(cell, str | Number | np.bool_):
            raise TypeError(
                f"{subject} holds {cell!r}, but each argument must be a string or a real number. "
                "Convert or drop it."
            )
    return "labels" if any(isinstance(cell, str) for cell in present) else "numbers"


def _code(column: Any, is_category: bool) -> Coded:
    codes, found = factorize(column)
    is_text = not is_category and any(isinstance(level, str | bytes) for level in found)
    if is_text:
        found = list(map(as_text, found))
    declared = distinct(_declared(column)) if is_category else {}
    keys = list(map(level_key, found))
    present = by_key(zip(keys, found, strict=True))
    # A blank cell is a missing value, as it is in a spreadsheet.
    others = {level: key for key, level in present.items() if key and key not in declared}
    ordered = in_order(others)
    factor = Factor((*declared.values(), *ordered), (), tuple(declared.values()), is_text)
    place = {key: i for i, key in enumerate([*declared, *map(others.get, ordered)])}
    recode = np.array([*(place.get(key, -1) for key in keys), -1])
    return without_unused(factor, recode[codes])


def numbered(values: Array) -> tuple[Array, Array]:
    """Return each value's place among the distinct ones, or -1 if it is missing, and those."""
    is_whole = values.dtype.kind == "i" and len(values) > 0
    if not (is_whole and values.min() >= 0 and (highest := int(values.max())) < len(values)):
        codes, found = pd.factorize(values)
        return codes, found
    # Small whole numbers, as codes of firms and people are, need no hashing.
    is_present = np.zeros(highest + 1, dtype=bool)
    is_present[values] = True
    codes = values if is_present.all() else (is_present.cumsum() - 1)[values]
    return codes.astype(np.intp, copy=False), np.flatnonzero(is_present).astype(values.dtype)


def factorize(column: Any) -> tuple[Array, list[Any]]:
    """Return each row's place among the column's distinct values, or -1, and those values."""
    if isinstance(column, nw.Series) and column.implementation.is_pandas():
        column = column.to_native()
    if not isinstance(column, nw.Series):
        codes, uniques = pd.factorize(column)
        return codes, list(uniques) if uniques.dtype.kind in "mM" else uniques.tolist()
    # NumPy has no nulls: beside one, large integers would be rounded to floats.
    rows = np.flatnonzero(~column.is_null().to_numpy())
    codes = np.full(len(column), -1)
    codes[rows], uniques = pd.factorize(column.drop_nulls().to_numpy())
    # The values are read from the column, which knows their time zone.
    examples = np.empty(len(uniques) + 1, dtype=np.intp)
    examples[codes[rows]] = rows
    return codes, column[examples[:-1]].to_list()


def _declared(column: nw.Series[Any]) -> list[Any]:
    """Return the levels that a category type lists. Polars shares one list among columns."""
    native = column.to_native()
    if isinstance(column.dtype, nw.Enum) and column.implementation.is_polars():
        return list(column.dtype.categories)
    return list(native.cat.categories) if isinstance(native.dtype, pd.CategoricalDtype) else []


def without_unused(factor: Factor, codes: Array) -> Coded:
    counts = np.bincount(codes + 1, minlength=len(factor.levels) + 1)[1:]
    used = np.flatnonzero(counts)
    if len(used) < len(counts):
        codes = np.append(np.cumsum(counts > 0) - 1, -1)[codes]
    levels = tuple(factor.levels[i] for i in used)
    return Coded(replace(factor, levels=levels, counts=tuple(counts[used].tolist())), codes)
