"""Turns the column types that NumPy or their own library cannot work with into plain ones."""

import json
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._linalg.arrays import Array

WIDE_INTEGERS = (nw.Int128, nw.UInt128)


def unwrapped(column: Any, others: tuple[type, ...] = ()) -> Any:
    """Return a pandas Series of NumPy numbers or other given dtypes as an array, else as it is."""
    dtype = column.dtype if isinstance(column, pd.Series) else None
    is_numeric = isinstance(dtype, np.dtype) and dtype.kind in "fiub"
    return column.to_numpy() if is_numeric or isinstance(dtype, others) else column


def plain(column: Any) -> Any:
    """Return a narwhals Series in a plain type, or as an array of objects. No value is rounded."""
    native = column.to_native()
    if column.implementation.is_polars():
        if column.dtype in WIDE_INTEGERS:
            narrow = native.cast(int, strict=False)
            fits = narrow.null_count() == native.null_count()
            return nw.from_native(narrow, series_only=True) if fits else _objects(native.to_list())
        if column.dtype == nw.Unknown and _is_varint(native.dtype):
            return _objects(map(_varint, native.to_list()))
        if column.dtype == nw.Unknown and "pandas.period" in str(native.dtype):
            ordinals = native.ext.storage().fill_null(pd.NaT.value).to_numpy()
            periods = pd.PeriodIndex.from_ordinals(
                ordinals, **json.loads(native.dtype.ext_metadata())
            )
            return nw.from_native(pd.Series(periods), series_only=True)
        return column
    if not column.implementation.is_pyarrow():
        if not isinstance(native.dtype, pd.ArrowDtype):
            return column
        native = native.array.__arrow_array__()
    import pyarrow as pa

    if pa.types.is_dictionary(native.type):
        return nw.from_native(pd.Series(_categorical(native)), series_only=True)
    if getattr(native.type, "extension_name", "") == "pandas.period":
        return nw.from_native(native.to_pandas(), series_only=True)
    if pa.types.is_date(native.type):
        return nw.from_native(native, series_only=True)
    if pa.types.is_interval(native.type):
        return np.array([np.nan if cell is None else _days(*cell) for cell in native.to_pylist()])
    if native.type in (pa.string_view(), pa.binary_view()):
        return native.to_numpy()
    return _objects(map(_varint, native.to_pylist())) if _is_varint(native.type) else column


def as_numpy(column: nw.Series[Any]) -> Array:
    """Return a column's values, with each period as its start."""
    native = column.to_native()
    is_period = isinstance(getattr(native, "dtype", None), pd.PeriodDtype)
    return native.dt.start_time.to_numpy() if is_period else column.to_numpy()


def with_periods(table: Any) -> Any:
    """Give an Arrow table's periods their type, which they lack if read before pandas named it."""
    if b"period[" not in (table.schema.metadata or {}).get(b"pandas", b""):
        return table
    import pyarrow as pa

    pa.array(pd.PeriodIndex([], freq="D").array)  # This registers the type.
    return pa.RecordBatchReader.from_stream(table).read_all()


def _days(months: int, days: int, nanoseconds: int) -> float:
    """DuckDB's intervals count months too, which are taken at their mean length."""
    return months * 365.25 / 12 + days + nanoseconds / 86_400e9


def _objects(values: Any) -> Array:
    return np.fromiter(values, dtype=object)


def _categorical(column: Any) -> pd.Categorical:
    """Join the chunks' dictionaries in their order. A null may stand in a dictionary too."""
    place: dict[Any, int] = {}
    codes, last = [np.empty(0, np.intp)], None
    for chunk in column.chunks:
        if last is None or not chunk.dictionary.equals(last):
            last = chunk.dictionary
            found = (
                -1 if pd.isna(v) else place.setdefault(v, len(place)) for v in last.to_pylist()
            )
            recode = np.array([*found, -1])
        codes.append(recode[chunk.indices.cast("int64").fill_null(-1).to_numpy()])
    return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(_objects(place), dtype=object))


def _is_varint(dtype: Any) -> bool:
    """DuckDB exports its integers of any size as an extension type, under either name."""
    text = str(dtype)
    return "arrow.opaque" in text and ("varint" in text or "bignum" in text)


def _varint(cell: bytes | None) -> int | None:
    """Three bytes give the sign and the length. A negative number has all its bits inverted."""
    if cell is None:
        return None
    digits = int.from_bytes(cell[3:])
    return digits if cell[0] & 0x80 else digits + 1 - 256 ** len(cell[3:])
