"""Reference grids: what a model predicts with some inputs fixed and the rest averaged."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ..._data.design.ranges import ColumnRange
from ..._data.formula.variables import Variable, derivatives
from ..._data.messages import quoted
from ..._data.table.dates import days_of, is_date
from ..._data.table.levels import Factor, level_key
from ..._linalg.arrays import Array, row_squares
from ..._linalg.threads import blocks
from ..parameters.checks import check_number
from ..regression.base import Model

_SAME_VARIANCE = 1e-10
_BLOCK_CELLS = 2**19
_AVERAGED = "levels weighted equally"


def grid_estimates(
    model: Model,
    estimates_at: Callable[[Mapping[str, Any]], pd.DataFrame],
    at: Mapping[str, Any],
) -> pd.DataFrame:
    return pd.concat(map(estimates_at, grid_blocks(model, at)))


def grid_blocks(model: Model, at: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Split a grid, so that its design rows are made a block at a time."""
    width = 1 + model.coding.n_columns
    # With fewer rows than columns, a block would cost less than setting it up.
    spans = blocks(slice(0, n_rows(at)), max(_BLOCK_CELLS // width, width))
    return ({name: values[span] for name, values in at.items()} for span in spans)


def means_at(
    model: Model, confidence: float, at: Mapping[str, Any], by_share: bool = False
) -> pd.DataFrame:
    """Estimate means in the target's units. Averages and tests are on the scale of any link."""
    table = estimates(model, grid_rows(model, at, by_share), confidence)
    if (link := model.link) is not None:
        table["stderr"] *= link.slope(table["estimate"].to_numpy())
        levels = ["estimate", "lower", "upper"]
        table[levels] = link.inverse(table[levels].to_numpy())
    return table


def slopes_at(model: Model, name: str, confidence: float, at: Mapping[str, Any]) -> pd.DataFrame:
    """Estimate the derivatives of `means_at`, by the delta method if there is a link."""
    moves = slope_rows(model, name, at)
    if (link := model.link) is None:
        return estimates(model, moves, confidence)
    rows = grid_rows(model, at)
    level, slope = (estimates(model, each)["estimate"].to_numpy() for each in (rows, moves))
    bend = link.curvature(level) * slope
    gradient = link.slope(level)[:, None] * moves + bend[:, None] * rows
    return exceeding(model, gradient, bend * level, confidence)


def grid_rows(model: Model, at: Mapping[str, Any], by_share: bool = False) -> Array:
    """Return design rows, each led by a 1 for the intercept.

    ``at`` has a value or level for each row, by input. Other numbers stand at their means, and
    other factors' levels count equally, or ``by_share`` of the training rows. Factors vary
    independently, so the average of a product is the product of averages: no cross is built.
    """
    columns = [np.ones((n_rows(at), 1))]
    for place, product in enumerate(model.coding.products):
        parts = [_variable_columns(model, place, variable, at, by_share) for variable in product]
        chunk = reduce(_crossed, parts)
        columns.append(np.broadcast_to(chunk, (n_rows(at), chunk.shape[1])))
    return np.hstack(columns)


def slope_rows(model: Model, name: str, at: Mapping[str, Any]) -> Array:
    """Return the derivative of `grid_rows` with respect to one number, by the product rule."""
    coding, values = model.coding, _values(model, name, at)
    rows = np.zeros((n_rows(at), 1 + coding.n_columns))
    for place, product in enumerate(coding.products):
        for i, moving in enumerate(product):
            if moving.input == name and not moving.is_category:
                parts = [_variable_columns(model, place, variable, at) for variable in product]
                parts[i] = _by_row(derivatives(moving, values), values, name in at)
                rows[:, 1 + coding.columns[place]] += reduce(_crossed, parts)
    return rows


def estimates(
    model: Model, rows: Array, confidence: float = 0.95, value: Array | float = 0.0
) -> pd.DataFrame:
    """Estimate and test rows of `grid_rows`, or combinations of them. NaN if not estimable."""
    check_number(confidence, "confidence", 0, 1, closed=False)
    return pd.DataFrame(model.centred_estimates.table_of(rows, confidence, value))


def refuse_absorbed(model: Model, names: Iterable[str]) -> None:
    """An absorbed column's interactions have coefficients, but its own effects are not rows."""
    if absorbed := [name for name in names if name in model.predictor.absorbed]:
        raise ValueError(
            f"{absorbed[0]!r} is absorbed, so its own effects have no errors and means cannot "
            f"follow it. Move it from absorb to the formula, as C({absorbed[0]}), or ask for "
            f"another column's slopes with by={absorbed[0]!r}."
        )


def exceeding(model: Model, gradients: Array, excess: Array, confidence: float) -> pd.DataFrame:
    """Apply the delta method, given how far each gradient's combination exceeds its quantity."""
    table = estimates(model, gradients, confidence, excess)
    table[["estimate", "lower", "upper"]] -= excess[:, None]
    return table


def n_rows(at: Mapping[str, Any]) -> int:
    return max(map(len, at.values()), default=1)


def _values(model: Model, name: str, at: Mapping[str, Any]) -> Array:
    """Return a number's values in ``at``, or else those that it is averaged over."""
    if name in at:
        if isinstance(at[name], np.ndarray):
            return at[name].astype(float)
        return np.array([days_of(v) if is_date(v) else v for v in at[name]], dtype=float)
    factor = model.schema.factors.get(model.schema.position_by_name[name])
    levels = [level for level in factor.levels if not isinstance(level, str)] if factor else []
    return np.asarray(levels or [column_range(model, name).mean], dtype=float)


def column_range(model: Model, name: str) -> ColumnRange:
    """Return a number's mean and range, or mean ± 2 SD where the record has no range."""
    if name in model.moments.column_ranges:
        return model.moments.column_ranges[name]
    mean, variance = _mean_and_variance(model, name)
    reach = 2 * variance**0.5
    return ColumnRange(mean, mean - reach, mean + reach, variance=variance)


def around_mean(model: Model, name: str) -> list[float]:
    """Return a number's mean, between the values one sample SD to each side."""
    found, n = column_range(model, name), model.measures["n"]
    if found.variance is None:
        raise ValueError(
            f"This model was stored without the SD of {name!r}. Give its values in at, as in "
            f"at={{{name!r}: [1, 2]}}, or fit again."
        )
    sd = math.sqrt(found.variance * n / max(n - 1, 1))
    return [found.mean - sd, found.mean, found.mean + sd] if sd else [found.mean]


def held_outside(model: Model, at: Mapping[str, Any]) -> dict[str, Any]:
    """Say where `grid_rows` holds each input that is not in ``at``."""
    held: dict[str, Any] = {}
    for variable in dict.fromkeys(each for product in model.coding.products for each in product):
        if (name := variable.input) in at:
            continue
        if _has_share(model, variable):
            held[variable.name] = _mean_and_variance(model, variable.name)[0]
        elif model.schema.position_by_name[name] in model.schema.factors:
            held[name] = _AVERAGED
        else:
            held[name] = column_range(model, name).mean
    if (exposure := model.predictor.exposure) is not None:
        held[f"offset(log({exposure}))"] = 0.0
    return held


def _has_share(model: Model, variable: Variable) -> bool:
    is_flag = variable.is_indicator or (variable.is_step and not variable.is_curve)
    return is_flag and (variable,) in model.coding.products


def two_codes(model: Model, name: str) -> list[int] | None:
    """Return a number's values if they are two codes in a row, as with 0/1, 1/2 and booleans."""
    found = column_range(model, name)
    if found.has_codes:
        low = math.floor(found.low)
        return [low, low + 1] if (found.low, found.high) == (low, low + 1) else None
    # Without a record of the codes, the moments of a main effect tell them.
    if Variable(name) not in (product[0] for product in model.coding.products if len(product) == 1):
        return None
    mean, variance = found.mean, _mean_and_variance(model, name)[1]
    low = math.floor(mean)
    # Any other whole numbers with this mean vary more.
    least = (mean - low) * (low + 1 - mean)
    return (
        [low, low + 1] if least and math.isclose(variance, least, rel_tol=_SAME_VARIANCE) else None
    )


def _mean_and_variance(model: Model, name: str) -> tuple[float, float]:
    r_factor = model.column_moments
    (column,) = model.coding.columns[_main_effect(model, name)]
    squares = row_squares(r_factor.matrix[None, 1:, column + 1])[0]
    return float(r_factor.means[column]), float(squares / r_factor.counts.weight_sum)


def _main_effect(model: Model, name: str) -> int:
    product_list = model.coding.product_list
    if product_list is None:
        return model.schema.position_by_name[name]
    return product_list.place_by_key[frozenset([name])]


def _variable_columns(
    model: Model, place: int, variable: Variable, at: Mapping[str, Any], by_share: bool = False
) -> Array:
    """Return a variable's columns in one product: a single row, unless its input is in ``at``."""
    coding, name = model.coding, variable.input
    shares = _level_shares(model, name, by_share) if name not in at else {}
    if (factor := coding.factor_of(variable)) is not None:
        coded = np.arange(coding.first_level(place, variable), len(factor.levels))
        if name not in at:
            return np.array([list(shares.values())])[:, coded]
        return np.equal.outer(_level_places(factor, name, at[name]), coded).astype(float)
    if variable.is_indicator and variable.name in at:
        return at[variable.name][:, None] - coding.shift(place, variable)
    if name not in at and _has_share(model, variable):
        share = _mean_and_variance(model, variable.name)[0]
        return np.full((1, 1), share - coding.shift(place, variable))
    values = _values(model, name, at)
    weights = [share for level, share in shares.items() if not isinstance(level, str)] or None
    rows = _by_row(variable.columns(values), values, name in at, weights)
    return rows - coding.shift(place, variable)


def _level_shares(model: Model, name: str, by_share: bool) -> dict[Any, float]:
    """Return what each level of an input counts for. A plain number has none."""
    coding, position = model.coding, model.schema.position_by_name[name]
    if (factor := model.schema.factors.get(position)) is None:
        return {}
    counts = np.array(factor.counts) if by_share else np.ones(len(factor.levels))
    for place in (place for place, j in coding.factors.items() if by_share and j == position):
        own = model.column_moments.means[coding.columns[place]]  # These know the weights.
        counts = own if place in coding.full else np.append(1 - own.sum(), own)
    return dict(zip(factor.levels, counts / counts.sum(), strict=True))


def _by_row(columns: list[Array], values: Array, is_given: bool, weights: Any = None) -> Array:
    rows = np.reshape(columns, (len(columns), len(values))).T
    return rows if is_given else np.average(rows, axis=0, weights=weights, keepdims=True)


def _level_places(factor: Factor, name: str, values: Any) -> Array:
    codes, levels = pd.factorize(np.asarray(values, dtype=object), use_na_sentinel=False)
    if unknown := factor.lacks(levels):
        raise ValueError(f"{name!r} has no level {quoted(unknown)}. Use {quoted(factor.levels)}.")
    places = {level_key(level): place for place, level in enumerate(factor.levels)}
    return np.array([places[level_key(level)] for level in levels])[codes]


def _crossed(first: Array, second: Array) -> Array:
    """Multiply every pair of columns, the first's varying fastest, as in the design."""
    pairs = second[:, :, None] * first[:, None, :]
    return pairs.reshape(len(pairs), pairs.shape[1] * pairs.shape[2])
