"""The mean and range of each number, which its logs and curves do not tell."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..formula.variables import Variable
from ..table.impute import impute
from ..table.table import Table
from .coding import Coding

# These many rows show of nearly any other number that it is not a pair of codes.
_GLANCE = 64

# The lowest and the highest value.
Range = tuple[float, float]


class ColumnRange(NamedTuple):
    """``has_codes`` says that the known values are whole, and at most 1 apart in each chunk.

    The ``variance`` is over the sum of the weights. Format 1 did not store it.
    """

    mean: float
    low: float
    high: float
    has_codes: bool = False
    variance: float | None = None


def column_ranges_of(table: Table, weights: Array | None, coding: Coding) -> dict[str, ColumnRange]:
    """Return the range of each number that a product reads, or whose codes imputation may hide."""
    imputation = coding.schema.imputation
    if coding.product_list is None and not (imputation and imputation.imputes):
        return {}
    table = impute(table, imputation)
    numbers, ranges = table.numbers_by_position(), {}
    for name in {variable.input for product in coding.products for variable in product}:
        position = coding.schema.position_by_name[name]
        if position in numbers:
            values, n_imputed = numbers[position], table.schema.imputed.get(position, 0)
            if coding.product_list is not None or len(set(values[:_GLANCE].tolist())) <= 3:
                ranges[name] = _column_range(values, weights, n_imputed)
    return ranges


def _column_range(values: Array, weights: Array | None, n_imputed: int) -> ColumnRange:
    # One contiguous copy is cheaper than three passes across a matrix's rows.
    values = np.ascontiguousarray(values, dtype=np.float64)
    low, high = float(values.min()), float(values.max())
    has_codes = high - low <= 1 and int((values != np.rint(values)).sum()) <= n_imputed
    mean = float(np.average(values, weights=weights))
    gaps = values - mean
    with np.errstate(over="ignore"):
        squares = gaps @ gaps / len(gaps) if weights is None else gaps**2 @ weights / weights.sum()
    return ColumnRange(mean, low, high, has_codes, float(squares))


def straight_numbers(coding: Coding) -> dict[int, Variable]:
    """Return the terms that are a number or a plain function of one, by place."""
    mains = {
        j: p[0] for j, p in enumerate(coding.products) if not p[1:] and j not in coding.factors
    }
    return {j: v for j, v in mains.items() if not (v.is_curve or v.is_indicator)}


def overshoots(table: Table, coding: Coding, limits: Mapping[str, Range]) -> dict[int, Array]:
    """Return what holding the inputs takes from each straight term that it changes, by place."""
    numbers, found = table.numbers_by_position(), {}
    for place, variable in straight_numbers(coding).items():
        if variable.input in limits:
            values = numbers[coding.position(variable)].astype(np.float64, copy=False)
            low, high = limits[variable.input]
            if len(rows := np.flatnonzero((values < low) | (values > high))):
                (free,) = variable.columns(values[rows])
                (held,) = variable.columns(values[rows].clip(low, high))
                found[place] = np.zeros(table.n_rows)
                found[place][rows] = free - held
    return found


def merged_column_ranges(
    parts: Sequence[Mapping[str, ColumnRange]], weights: Sequence[float]
) -> dict[str, ColumnRange]:
    """Return the ranges of several chunks together, given each chunk's total weight."""
    ranges = {}
    for name in set(parts[0]).intersection(*parts):
        means, lows, highs, codes, variances = zip(*(part[name] for part in parts), strict=True)
        mean = float(np.average(means, weights=weights))
        variance = None
        if None not in variances:
            variance = float(np.average(np.subtract(means, mean) ** 2 + variances, weights=weights))
        ranges[name] = ColumnRange(mean, min(lows), max(highs), all(codes), variance)
    return ranges
