"""Reads X, from any container in memory, into a table."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeGuard

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from ..._linalg.arrays import Array
from ..formula.expansion import parse_formula
from ..messages import about_columns, quoted
from ..table.column_types import WIDE_INTEGERS, unwrapped, with_periods
from ..table.dates import as_days
from ..table.impute import impute
from ..table.read_column import Coded, holds_dates, precision, read_column
from ..table.schema import Schema
from ..table.table import Table
from ..table.text_checks import text_faults


def as_frame(X: Any) -> nw.DataFrame[Any] | None:
    """Wrap a DataFrame of any library, or return None for anything else."""
    if isinstance(X, np.ndarray | pd.Series):
        return None
    # Asking a polars LazyFrame for its columns would make it warn.
    if not (hasattr(type(X), "columns") or hasattr(X, "columns")):
        return None
    names = X.columns if isinstance(X, pd.DataFrame) else getattr(X, "column_names", ())
    if not getattr(names, "is_unique", False) and len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(
            f"X has duplicate column names: {quoted(repeated)}. Rename or drop the copies."
        )
    if hasattr(type(X), "replace_schema_metadata"):
        X = with_periods(X)
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy table. Collect it first, with collect() or compute().")
    if isinstance(frame, nw.DataFrame):
        return frame
    return nw.from_arrow(X, backend="pyarrow") if hasattr(X, "__arrow_c_stream__") else None


def is_read_by_name(frame: nw.DataFrame[Any] | None, like: Schema) -> TypeGuard[nw.DataFrame[Any]]:
    """Whether both this table and the fitted one have names, so that positions do not matter."""
    if frame is None or like.labels is None:
        return False
    return any(isinstance(name, str) for name in frame.columns)


def read_table(X: Any, like: Schema | None = None) -> Table:
    """Read X, and apply the imputation that ``like`` holds."""
    return impute(read_unimputed(X, like), like.imputation if like else None)


def read_unimputed(
    X: Any,
    like: Schema | None = None,
    formula: str | None = None,
    unlisted: frozenset[str] = frozenset(),
) -> Table:
    """Read X. With ``like``, its columns must be of the kinds that were fitted.

    Otherwise a formula, if given, says which columns are read, and which of them are factors.
    """
    frame = as_frame(X)
    X = as_array(X) if frame is None else X
    if like is not None and is_read_by_name(frame, like):
        needed, present = like.names(like.read), frame.columns
        # Inputs in ``read`` are found one by one, which is quicker.
        is_found = like.read is not None and all(isinstance(name, str) for name in present)
        if needed and needed != present and not is_found and set(needed) <= set(present):
            frame = frame.select(needed)
    schema = _header(X, frame, like)
    if like is not None:
        marked = {j for j, factor in like.factors.items() if factor.levels and not factor.is_text}
        blank = like.imputation.blank if like.imputation else ()
        kinds = _Kinds(
            like.factors.keys(), True, marked, blank, like.numeric_and_categorical, like.dates
        )
        if like.read is not None:
            by_name = schema.labels is not None and like.labels is not None
            schema = replace(
                like if by_name else schema,
                factors={},
                read=like.read,
                ignored=like.ignored,
                imputation=None,
            )
    elif formula is not None:
        parsed = parse_formula(formula, tuple(schema.names()), unlisted)
        schema, position = replace(schema, unlisted=unlisted), schema.position_by_name
        marked = {position[name] for name in parsed.categories}
        numeric_and_categorical = {position[name] for name in parsed.also_bare}
        kinds = _Kinds(
            marked,
            are_all_known=False,
            marked=marked,
            numeric_and_categorical=numeric_and_categorical,
        )
        schema = schema.reading(sorted(position[name] for name in parsed.inputs))
    else:
        kinds = _Kinds((), are_all_known=False)
    return _read_array(X, schema, kinds) if frame is None else _read_frame(frame, schema, kinds)


class _Kinds(NamedTuple):
    """The inputs that must be read as factors, and whether the others must be numbers.

    The user has said that the ``marked`` ones are categories, so their text raises no doubt.
    The ``blank`` ones had no value in the fit, so their kind is unknown and does not matter.
    The ``numeric_and_categorical`` factors are read as numbers too, if they hold numbers.
    If all kinds are known, only the ``dates`` may hold dates.
    """

    factors: Collection[int]
    are_all_known: bool
    marked: Collection[int] = ()
    blank: Collection[int] = ()
    numeric_and_categorical: Collection[int] = ()
    dates: Collection[int] = ()

    def as_factor(self, position: int) -> bool | None:
        if position in self.factors:
            return True
        return False if self.are_all_known else None


def _header(X: Any, frame: nw.DataFrame[Any] | None, like: Schema | None) -> Schema:
    origins = like.origins if like else None
    if frame is None:
        return Schema(X.shape[1], origins=origins)
    names = frame.columns
    is_text = [isinstance(name, str) for name in names]
    if not names:
        raise ValueError(
            "X has no columns. If it came from a file, check the separator: read_csv(sep=';')."
        )
    if any(is_text) and not all(is_text):
        raise TypeError(
            f"Some column names are text and some are not, such as {names[is_text.index(False)]!r}"
            ". Convert them with X.columns = X.columns.astype(str)."
        )
    labels, keys = (tuple(names), None) if is_text[0] else (None, tuple(names))
    return Schema(len(names), labels, origins=origins, keys=keys)


def _read_frame(frame: nw.DataFrame[Any], schema: Schema, kinds: _Kinds) -> Table:
    n_rows = len(frame)
    if schema.read is not None:
        names = schema.labels or frame.columns
        columns = [frame.get_column(names[position]) for position in schema.read]
        return _read_columns(columns, n_rows, schema, kinds)
    # Taking columns one by one copies nothing, but costs more than a copy of short ones.
    if (n_rows < 4000 or schema.n_inputs > 500) and not kinds.factors:
        eps = _precisions(frame)
        if eps is not None and (matrix := np.asarray(frame.to_native())).dtype.kind in "fiu":
            return Table(n_rows, schema, matrix, eps, {})
    return _read_columns(_all_columns(frame, kinds), n_rows, schema, kinds)


def _all_columns(frame: nw.DataFrame[Any], kinds: _Kinds) -> list[Any]:
    """Return each column as a narwhals Series or, which is far quicker to read, as an array."""
    if not isinstance(native := frame.to_native(), pd.DataFrame):
        return list(frame.iter_columns())
    # Text that is not yet known to be a factor must be looked at cell by cell anyway.
    text = () if kinds.factors else (np.dtypes.ObjectDType, pd.StringDtype)
    columns = (unwrapped(column, text) for _, column in native.items())
    return [nw.from_native(c, series_only=True) if isinstance(c, pd.Series) else c for c in columns]


def _precisions(frame: nw.DataFrame[Any]) -> Array | None:
    """Return each column's precision, or None unless all are floats or integers."""
    native = frame.to_native()
    # One column of each native type is looked at, since a table may have 100,000.
    kinds = list(native.dtypes) if hasattr(type(native), "dtypes") else native.schema.types
    if any(getattr(kind, "kind", None) == "O" for kind in set(kinds)):
        return None
    eps = {}
    for kind, name in dict(zip(kinds, frame.columns, strict=True)).items():
        # Taking even one column from pandas costs a fifth of a small fit.
        if isinstance(kind, np.dtype) and kind.kind in "fiu":
            eps[kind] = precision(kind)
            continue
        column = frame.get_column(name)
        dtype = column.dtype
        if dtype in WIDE_INTEGERS or not (dtype.is_float() or dtype.is_integer()):
            return None
        eps[kind] = precision(column.head(0).to_numpy().dtype)
    return np.array([eps[kind] for kind in kinds])


def as_array(X: Any) -> Any:
    """Return a 2-D array, or a CSR or CSC matrix."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fiub" and X.size:
        return X
    first = X[0] if isinstance(X, list | tuple) and X else X
    if isinstance(first, Mapping) and not sparse.issparse(first):
        raise ValueError(
            "X must be a table or an array, not a dict or a list of dicts. Use pd.DataFrame([X]) "
            "for a dict of one row, and pd.DataFrame(X) for a dict of columns or a list of rows."
        )
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.result_type(X, np.float32)), np.nan)
    elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, dtype=object)  # Otherwise numbers beside text become text.
    elif isinstance(X, np.ndarray) and X.dtype.kind == "m":
        X = as_days(X)
    return check_array(X, ["csr", "csc"], dtype=None, ensure_all_finite=False, ensure_min_samples=0)


def _read_array(X: Any, schema: Schema, kinds: _Kinds) -> Table:
    if schema.read is not None:
        X = X[:, list(schema.read)]
    if X.dtype.kind not in "fiub" or kinds.factors:
        columns = X.T.toarray() if sparse.issparse(X) else X.T
        return _read_columns(list(columns), X.shape[0], schema, kinds)
    eps = np.full(X.shape[1], precision(X.dtype))
    if sparse.issparse(X):
        X = (sparse.csr_array if X.format == "csr" else sparse.csc_array)(X, dtype=np.float64)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    return Table(X.shape[0], schema, X, eps, {})


def _read_columns(columns: list[Any], n_rows: int, schema: Schema, kinds: _Kinds) -> Table:
    numbers, coded, numeric_and_categorical, dates = [], {}, set(), set(kinds.dates)
    errors: dict[str, Exception] = {}
    for position, column in zip(schema.read or range(len(columns)), columns, strict=True):
        name = schema.name(position)
        subject = f"Column {name!r}"
        cells = np.full(n_rows, np.nan) if position in kinds.blank else column
        try:
            values = read_column(cells, subject, kinds.as_factor(position))
            if isinstance(values, Coded):
                if position in kinds.marked:
                    values = replace(values, factor=replace(values.factor, is_text=False))
                coded[position] = values
            if position in kinds.numeric_and_categorical:
                values = read_column(cells, subject, False if kinds.are_all_known else None)
        except (TypeError, ValueError) as error:
            errors[name] = error
            continue
        if not isinstance(values, Coded):
            numbers.append(values)
            if position in kinds.numeric_and_categorical:
                numeric_and_categorical.add(position)
        if position not in dates and holds_dates(cells, values):
            dates.add(position)
            if kinds.are_all_known:
                errors[name] = ValueError(
                    f"{subject} holds dates, but held numbers in fit. Convert the dates to the "
                    "same kind of number, such as the year, or fit on dates."
                )
    factors = {j: column.factor for j, column in coded.items()}
    schema = replace(
        schema,
        factors=factors,
        numeric_and_categorical=frozenset(numeric_and_categorical),
        dates=frozenset(dates),
    )
    if errors:
        faults = {} if kinds.are_all_known else text_faults(schema, is_whole=False)
        faults |= {name: str(error) for name, error in errors.items()}
        are_types = all(isinstance(error, TypeError) for error in errors.values())
        raise (TypeError if are_types else ValueError)(about_columns(faults))
    eps = np.array([precision(values.dtype) for values in numbers])
    return Table(n_rows, schema, numbers, eps, coded)
