"""Finds missing and unusable values, and keeps account of the rows dropped for them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from ..._linalg.arrays import Array
from ..messages import listing
from ..plain_state import PlainState
from .levels import distinct
from .table import Table
from .text_checks import layout_hint

_LARGEST, _SMALLEST = 1e140, 1e-140


@dataclass(frozen=True)
class DroppedRows(PlainState):
    """Rows dropped, missing cells by column, and levels that dropped rows took with them."""

    n_rows: int = 0
    by_column: Mapping[str, int] = field(default_factory=dict)
    levels: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    # Complete rows of zero weight, and the total weight of the rows dropped.
    n_weightless: int = 0
    weight: float = 0.0

    def __add__(self, other: "DroppedRows") -> "DroppedRows":
        levels = {
            name: tuple(distinct(self.levels.get(name, ()) + other.levels.get(name, ())).values())
            for name in {**self.levels, **other.levels}
        }
        by_column = Counter(self.by_column) + Counter(other.by_column)
        return DroppedRows(
            self.n_rows + other.n_rows,
            dict(by_column),
            levels,
            self.n_weightless + other.n_weightless,
            self.weight + other.weight,
        )


@dataclass(frozen=True)
class MissingValues:
    """Which rows are incomplete, and how many cells each column lacks.

    ``empty`` marks those of the rows that have no target and no predictor. They are not data,
    so their cells are not counted. ``unfillable`` marks the rows that lack a target or a weight.
    """

    rows: Array
    by_column: dict[str, int]
    empty: Array
    unfillable: Array

    def describe(self, table: Table) -> str:
        if not self.by_column:
            return "only empty rows."
        n_rows = table.n_rows - int(self.empty.sum())
        counts = sorted(self.by_column.items(), key=lambda item: -item[1])
        text = "missing values (NaN) in " + listing(
            f"{name!r} ({count:,} of {n_rows:,} rows)" for name, count in counts
        )
        if empty := [repr(name) for name, count in counts if count == n_rows > 1]:
            text += f". Empty columns should be removed: {listing(empty)}"
        return f"{text}.{layout_hint(table.schema.names())}"

    def refuse(self, table: Table) -> None:
        if self.by_column:
            raise ValueError(f"Input has {self.describe(table)} {self.remedies()}")

    def remedies(self) -> str:
        """Say how many rows each way of treating missing values would keep."""
        n_rows, n_complete, n_fillable = (
            int((~rows).sum()) for rows in (self.empty, self.rows, self.unfillable)
        )
        if not n_fillable:
            return "No row has a target and a weight. Fill them in."
        drop = f'missing="drop" to leave out incomplete rows (keeps {n_complete:,} of {n_rows:,})'
        if n_complete == n_fillable:
            return f"Fill them in, or pass {drop}."
        impute = (
            'missing="impute" to give a number its mean and a category a level of its own '
            f"(keeps {n_fillable:,} of {n_rows:,} rows)"
        )
        if not n_complete:
            return f"Fill them in, or pass {impute}. Dropping incomplete rows would keep none."
        return f"Fill them in, or pass {impute}, or {drop}."


def find_missing_values(
    table: Table, others: Mapping[str, Array], *, in_full: bool = False
) -> MissingValues:
    """Find missing values in the table and in other named columns, and refuse infinities.

    The first of ``others`` is the target. With ``in_full``, also refuse columns too large or
    too small to be squared.
    """
    lacking, by_column = np.zeros(table.n_rows, dtype=np.int32), Counter[str]()
    for name, values in others.items():
        _check_range(name, values, in_full)
    for position, values in _suspect_columns(table, in_full):
        _check_range(name := table.schema.name(position), values, in_full)
        lacking += (is_missing := np.isnan(values))
        by_column[name] += int(is_missing.sum())
    for position in table.schema.only_factors:
        lacking += (is_missing := table.coded[position].codes < 0)
        by_column[table.schema.name(position)] += int(is_missing.sum())
    rows, empty = lacking > 0, np.zeros(table.n_rows, dtype=bool)
    if others:
        n_predictors = len(table.number_positions) + len(table.schema.only_factors)
        empty = (lacking == n_predictors) & np.isnan(next(iter(others.values())))
        by_column.subtract(dict.fromkeys(by_column, int(empty.sum())))
    in_others, unfillable = Counter[str](), np.zeros(table.n_rows, dtype=bool)
    for name, values in others.items():
        unfillable |= (is_missing := np.isnan(values))
        in_others[name] = int((is_missing & ~empty).sum())
    return MissingValues(rows | unfillable, dict(in_others + by_column), empty, unfillable)


@np.errstate(invalid="ignore", over="ignore")
def _suspect_columns(table: Table, in_full: bool) -> Iterator[tuple[int, Array]]:
    numbers = table.numbers
    if isinstance(numbers, list):
        sizes = np.array([np.abs(column).sum() if in_full else column.sum() for column in numbers])
    else:
        sizes = (abs(numbers) if in_full or sparse.issparse(numbers) else numbers).sum(axis=0)
    sizes = np.abs(sizes, dtype=np.float64)
    return table.number_columns(~(sizes < _LARGEST) | (in_full & (sizes > 0) & (sizes < 1e-100)))


def _check_range(name: str, values: Array, in_full: bool) -> None:
    if (is_infinite := np.isinf(values)).any():
        row = int(is_infinite.argmax())
        raise ValueError(
            f"Column {name!r} contains infinity ({values[row]} at row position {row}, "
            f"{is_infinite.sum():,} in all), often from a division by zero or a log of zero. "
            'Correct it, or replace it with NaN and pass missing="drop".'
        )
    present = values[~np.isnan(values)].astype(np.float64) if in_full else values[:0]
    if len(present):
        size, spread = np.abs(present).max(), np.ptp(present)
        if size > _LARGEST or 0 < spread < _SMALLEST:
            raise ValueError(
                f"Column {name!r} holds numbers such as {size:.3g}, whose squares do not fit in "
                f"float64. Rescale it to lie between {_SMALLEST} and {_LARGEST}."
            )
