"""The label of each row's cluster."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._linalg.arrays import Array
from .named_columns import ColumnNames
from .sample import Sample


def cluster_names(groups: Any) -> tuple[str, ...]:
    """Return the names of the columns that were given as ``groups``, if they have any."""
    if isinstance(groups, ColumnNames):
        return tuple(groups)
    names = getattr(groups, "columns", [getattr(groups, "name", groups)])
    return tuple(names) if all(isinstance(name, str) and name for name in names) else ()


def cluster_ways(sample: Sample) -> list[Array]:
    """Return the labels of the rows that count, for each way of clustering them: one or two."""
    return [_labels(column, sample) for column in sample.used_groups or ()]


def _labels(column: Any, sample: Sample) -> Array:
    if isinstance(column, nw.Series):
        # An array may not keep the nulls.
        if column.null_count():
            _refuse_missing(column.is_null().to_numpy(), sample)
        column = column.to_numpy()
    if column.dtype.kind in "iub":
        return column
    _refuse_missing(pd.isna(column), sample)
    if column.dtype.kind in "OU":
        _refuse_missing(column == "", sample)
    return column


def _refuse_missing(is_missing: Array, sample: Sample) -> None:
    rows = np.flatnonzero(is_missing)
    if len(rows):
        first = rows[0] if sample.used is None else sample.used[rows[0]]
        raise ValueError(
            f"groups has {len(rows):,} missing label(s), the first at row position {first}. Give "
            "each row its cluster, or leave those rows out."
        )
