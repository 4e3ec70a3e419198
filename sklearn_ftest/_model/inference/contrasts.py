"""Combinations of coefficients: contrasts, marginal means, their pairs, and slopes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd
from scipy import linalg

from ..._data.design.recoding import recoding
from ..._data.formula.variables import Variable
from ..._data.messages import listing, quoted, warn
from ..._data.table.dates import is_date
from ..._data.table.schema import as_list
from ..._linalg.arrays import Array, row_squares
from ..._stats.estimates import Estimates, Wald
from ..parameters.checks import check_number
from ..regression.base import Model
from ..regression.covariance import too_many_restrictions
from .averages import Population
from .multiple_comparisons import Adjustment, adjusted
from .reference_grid import (
    around_mean,
    column_range,
    estimates,
    grid_estimates,
    grid_rows,
    held_outside,
    means_at,
    refuse_absorbed,
    slopes_at,
    two_codes,
)

# A restriction that the others give to within this share, as with thirds, is redundant.
_REDUNDANT_SHARE = 1e-10
_MAX_GRID_ROWS = 5_000_000
_MAX_COMPARED = 1_000

_Values = Callable[[Model, str], list[float]]


@dataclass(frozen=True)
class Contrast:
    """Tests that combinations of coefficients have given values.

    Attributes
    ----------
    table : DataFrame
        ``estimate stderr t p lower upper``, a row per combination. ``t`` and ``p`` test its value.
        Estimates are on the scale of any link. Logistic and Poisson models have ``z`` for ``t``.
    f : float
        The test of all the rows together; NaN if that cannot be made.
    df_num : int
        The number of rows that do not follow from the others.
    df_den : int or float
        The degrees of freedom of the errors; infinite where the tests are z tests.
    p : float
        The p-value of ``f``.
    """

    table: pd.DataFrame
    f: float
    df_num: int
    df_den: float
    p: float

    @property
    def chi2(self) -> float:
        """Wald's chi-squared, ``f * df_num``. If ``df_den`` is infinite, ``p`` is its p-value."""
        return self.f * self.df_num


class _Grid(NamedTuple):
    """Each row's values by input, the rows' labels, and where the other inputs stand."""

    points: dict[str, Any]
    labels: pd.Index
    held: dict[str, Any]


def covariance_table(model: Model) -> pd.DataFrame:
    model.check_inference("covariance_table")
    found = model.estimates
    return pd.DataFrame(found.covariance, found.names, found.names)


def contrast(model: Model, weights: Any, value: Any, confidence: float) -> Contrast:
    model.check_inference("contrast")
    recode = partial(_in_fitted_columns, model)
    return contrast_of(
        model.centred_estimates, weights, value, confidence, model.n_clusters, recode
    )


def contrast_of(
    found: Estimates,
    weights: Any,
    value: Any,
    confidence: float,
    n_clusters: int | None,
    recode: Callable[[Array], Array] = np.asarray,
) -> Contrast:
    """``recode`` turns weights of the reported coefficients into weights of those found."""
    check_number(confidence, "confidence", 0, 1, closed=False)
    combinations = _combinations(weights)
    given = np.array([_weight_row(found.names, combination) for combination in combinations])
    values = _numbers(value, "value")
    if np.ndim(value) and len(values) != len(given):
        raise ValueError(
            f"value has {len(values)} number(s) for {len(given)} contrast(s). "
            "Give one number, or one for each."
        )
    values = np.broadcast_to(values, len(given))
    free = _independent(given, values)
    rows, labels = recode(given), pd.Index(map(_label, combinations))
    table = _labelled(pd.DataFrame(found.table_of(rows, confidence, values)), labels)
    if table["estimate"].isna().any():
        values = np.full(len(given), np.nan)  # Even a redundant row then leaves no joint test.
    test = found.wald(rows[free], values[free])
    if table["estimate"].notna().all():
        _warn_of_undefined(test, n_clusters)
    return Contrast(table, test.f, test.df_num, test.df_den, test.p)


def marginal_means(
    model: Model, by: Any, at: Any, confidence: float, over: Population | None
) -> pd.DataFrame:
    model.check_inference("marginal_means")
    grid = _grid(model, by, at, "mean")
    refuse_absorbed(model, grid.points)
    return _on_grid(model, None, grid, confidence, over)


def pairwise(model: Model, by: Any, at: Any, adjust: str, confidence: float) -> pd.DataFrame:
    model.check_inference("pairwise")
    if adjust not in get_args(Adjustment):
        raise ValueError(f"adjust must be one of {quoted(get_args(Adjustment))}; got {adjust!r}.")
    points, labels, held = _grid(model, by, at, "mean")
    refuse_absorbed(model, points.keys() - held.keys())
    if not 2 <= len(labels) <= _MAX_COMPARED:
        raise ValueError(
            f"by={by!r} and at make {len(labels):,} mean(s), and pairwise compares from 2 to "
            f"{_MAX_COMPARED:,}. Name a category in by, or list the values to compare in at, as "
            'in at={"age": [30, 50]}.'
        )
    means, (first, second) = grid_rows(model, points), np.triu_indices(len(labels), 1)

    def pairs_at(places: Array, level: float) -> pd.DataFrame:
        def differences(pairs: Mapping[str, Any]) -> pd.DataFrame:
            return estimates(model, means[pairs["first"]] - means[pairs["second"]], level)

        return grid_estimates(
            model, differences, {"first": first[places], "second": second[places]}
        )

    check_number(confidence, "confidence", 0, 1, closed=False)
    table = pd.DataFrame(model.centred_estimates.differences(means, confidence))
    if len(unclear := np.flatnonzero(table["stderr"].isna())):
        table.iloc[unclear] = pairs_at(unclear, confidence).to_numpy()
    names = labels.to_flat_index()
    pairs = pd.MultiIndex.from_arrays([names[first], names[second]], names=["first", "second"])
    df = model.measures["df_inference"]
    table = adjusted(_labelled(table, pairs), df, adjust, confidence, pairs_at).reset_index()
    table.attrs["held"] = held
    return table


def slopes(
    model: Model, x: Any, by: Any, at: Any, confidence: float, over: Population | None
) -> pd.DataFrame:
    model.check_inference("slopes")
    name = _input_name(model, x, "x")
    refuse_absorbed(model, [name])
    if model.coding.factor_of(Variable(name)) is not None:
        raise ValueError(f"{name!r} is a category and has no slope. Use marginal_means({name!r}).")
    return _on_grid(model, name, _grid(model, by, at, name, around_mean), confidence, over)


def _on_grid(
    model: Model, name: str | None, grid: _Grid, confidence: float, over: Population | None
) -> pd.DataFrame:
    """Estimate the means, or their slopes along ``name``."""
    held = grid.held
    if over is not None:
        estimates_at = partial(over.averages_at, name, confidence)
        held = {key: value for key, value in held.items() if key in grid.points}
    elif name is None:
        estimates_at = partial(means_at, model, confidence)
    else:
        estimates_at = partial(slopes_at, model, name, confidence)
    table = _labelled(grid_estimates(model, estimates_at, grid.points), grid.labels)
    table.attrs["held"] = held
    return table


def _labelled(table: pd.DataFrame, labels: pd.Index) -> pd.DataFrame:
    table.index = labels
    if lost := table.index[table["estimate"].isna()].tolist():
        warn(
            f"Not estimable, and so NaN: {quoted(lost)}. The answer would depend on which aliased "
            "column was left out, as when a combination of levels has no rows. Remove the "
            "redundant term, or ask only about levels that occur together. A coefficient that "
            "diverges, as that of a level with only zeros does, has the same effect."
        )
    return table


def _combinations(weights: Any) -> list[dict[Any, Any]]:
    listed = list(weights) if isinstance(weights, list | tuple) else [weights]
    if not listed or not all(isinstance(item, Mapping | pd.Series) for item in listed):
        raise TypeError(
            'weights takes coefficients by name, as in {"a": 1, "b": -1}, or a list of such dicts.'
        )
    return [dict(item) for item in listed]


def _weight_row(names: list[str], combination: dict[Any, Any]) -> Array:
    if unknown := [name for name in combination if name not in names]:
        raise ValueError(
            f"weights names {quoted(unknown)}, which is not a row of coef_table(). Use "
            f"{quoted(names)}. A reference level has no coefficient: leave it out."
        )
    for name, weight in combination.items():
        check_number(weight, f"The weight of {name!r}", -np.inf, np.inf, closed=False)
    if not any(combination.values()):
        raise ValueError("A contrast needs at least one weight that is not zero.")
    return np.array([combination.get(name, 0) for name in names], dtype=float)


def _label(combination: dict[Any, Any]) -> str:
    parts = []
    for name, weight in combination.items():
        if weight:
            size = "" if abs(weight) == 1 else f"{float(abs(weight)):g}*"
            parts.append(f"{'-' if weight < 0 else '+'} {size}{name}")
    return " ".join(parts).removeprefix("+ ")


def _numbers(values: Any, parameter: str) -> Array:
    listed = _listed(values)
    for value in listed:
        check_number(value, parameter, -np.inf, np.inf, closed=False)
    return np.array(listed, dtype=float)


def _listed(values: Any) -> list[Any]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _independent(weights: Array, values: Array) -> Array:
    """Return the places of restrictions from which the others follow."""
    sizes = np.abs(weights).max(axis=0)
    scaled = weights[:, sizes > 0] / sizes[sizes > 0]
    lengths = np.sqrt(row_squares(scaled))
    scaled, values = scaled / lengths[:, None], values / lengths
    r_factor, order = linalg.qr(scaled.T, mode="r", pivoting=True)
    rank = int((np.abs(np.diagonal(r_factor)) > _REDUNDANT_SHARE).sum())
    free, redundant = order[:rank], order[rank:]
    implied = values[free] @ np.linalg.solve(r_factor[:rank, :rank], r_factor[:rank, rank:])
    if (np.abs(implied - values[redundant]) > _REDUNDANT_SHARE * np.abs(values).max()).any():
        raise ValueError(
            "The contrasts contradict one another: one follows from the others, but its value "
            "does not. Correct value, or leave that contrast out."
        )
    return free


def _in_fitted_columns(model: Model, weights: Array) -> Array:
    """Turn weights of the reported coefficients into weights of the centred ones."""
    coding = model.coding
    if not (model.fit.null_model.intercept and coding.shifts):
        return weights
    if not model.has_intercept:
        weights = np.column_stack([np.zeros(len(weights)), weights])
    centring = recoding(coding.uncentred(), coding, range(coding.n_products))
    return np.column_stack([weights[:, 0], weights @ centring])


def _warn_of_undefined(test: Wald, n_clusters: int | None) -> None:
    if reason := too_many_restrictions(test.df_num, n_clusters):
        warn(f"The joint F is NaN. {reason}")
    elif test.is_singular:
        warn(
            "The covariance of these contrasts is singular or unknown, as when "
            "one rests on a single row or cluster, so the joint F is NaN. Test fewer at a time."
        )


def _input_name(model: Model, column: Any, parameter: str) -> str:
    (name,) = model.schema.names(model.schema.positions([column], parameter))
    used = model.schema.names(model.coding.inputs_of(range(model.coding.n_products)))
    if name not in used:
        raise ValueError(f"{parameter} names {name!r}, which no term reads. Use {quoted(used)}.")
    return name


def _at_mean(model: Model, name: str) -> list[float]:
    return [column_range(model, name).mean]


def _grid(model: Model, by: Any, at: Any, label: str, usual: _Values = _at_mean) -> _Grid:
    """Cross the values of ``by`` and ``at``. ``label`` names the row if there is only one.

    ``usual`` gives the values of a number that is in ``by`` alone.
    """
    if at is not None and not isinstance(at, Mapping):
        raise TypeError(f'at takes values by column, as in {{"age": [30, 50]}}, not {at!r}.')
    shown = [_input_name(model, item, "by") for item in as_list([] if by is None else by, "by")]
    given = {_input_name(model, item, "at"): values for item, values in (at or {}).items()}
    axes = {name: _axis(model, name, given, usual) for name in [*shown, *given]}
    held = held_outside(model, axes)
    held |= {name: values[0] for name, values in axes.items() if len(values) == 1}
    if not axes:
        return _Grid({}, pd.Index([label]), held)
    if (n_rows := math.prod(map(len, axes.values()))) > _MAX_GRID_ROWS:
        sizes = listing(f"{name!r} ({len(values):,})" for name, values in axes.items())
        raise ValueError(
            f"by and at make {n_rows:,} rows from the values of {sizes}, and the limit is "
            f"{_MAX_GRID_ROWS:,}. Name fewer columns in by, or fewer values in at."
        )
    grid = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    points = {name: grid.get_level_values(name) for name in axes}
    fixed = [name for name in axes if shown and name not in shown and len(axes[name]) == 1]
    labels = grid.droplevel(fixed)
    return _Grid(points, labels if labels.nlevels > 1 else labels.get_level_values(0), held)


def _axis(model: Model, name: str, at: dict[str, Any], usual: _Values) -> list[Any]:
    factor = model.schema.factors.get(model.schema.position_by_name[name])
    if name not in at:
        if factor is not None:
            return list(factor.levels)
        return two_codes(model, name) or usual(model, name)
    values = _listed(at[name])
    if not values:
        raise ValueError(f"at has no value for {name!r}. Give at least one, or leave it out.")
    if factor is None:
        numbers = [v for v in values if not pd.api.types.is_bool(v) and not is_date(v)]
        _numbers(numbers, f"at[{name!r}]")
    return values
