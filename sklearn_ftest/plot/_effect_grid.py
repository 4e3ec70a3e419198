"""Chooses the inputs and the values at which an effect is drawn."""

from typing import Any

import numpy as np
import pandas as pd

from .._data.formula.variables import product_key
from .._data.messages import quoted
from .._data.reading.features import read_table
from .._data.reading.named_columns import without
from .._data.table.levels import in_order, level_key
from .._linalg.arrays import Array
from .._model.inference.reference_grid import column_range, two_codes
from .._model.regression.base import Model

_POINTS, _MOST_LEVELS, _MOST_LINES = 100, 200, 10


def shown_inputs(model: Model, feature: Any, by: Any) -> list[str]:
    """Return the input along the axis, and then the one that has a line for each value, if any."""
    names = _inputs_named(model, feature, "feature")
    if by is False:
        return names[:1]
    if by is not None:
        split = _inputs_named(model, by, "by")
        names = [name for name in names if name not in split]
        if len(split) > 1 or not names:
            raise ValueError(f"by must name one column other than feature; got {by!r}.")
        return [names[0], *split]
    if len(names) > 2:
        raise ValueError(f"{feature!r} has {len(names)} columns. Name one in feature, one in by.")
    if len(names) == 2:
        return sorted(names, key=lambda name: _fitness_for_lines(model, name))
    crossing = (p for p in model.coding.products if any(v.input == names[0] for v in p))
    partners = [v.input for product in crossing for v in product if v.input != names[0]]
    partners = [name for name in partners if len(levels_of(model, name)) <= _MOST_LINES]
    return names + sorted(partners, key=lambda name: -_fitness_for_lines(model, name))[:1]


def _fitness_for_lines(model: Model, name: str) -> int:
    if levels_of(model, name):
        return 2
    return 1 if two_codes(model, name) else 0


def levels_of(model: Model, name: str) -> tuple[Any, ...]:
    factor = model.schema.factors.get(model.schema.position_by_name[name])
    if factor is None:
        return ()
    # The factor's own order starts with the reference level, wherever that belongs.
    order = {level_key(v): i for i, v in enumerate(factor.declared or in_order(factor.levels))}
    return tuple(sorted(factor.levels, key=lambda level: order.get(level_key(level), len(order))))


def observed(model: Model, X: Any, names: list[str]) -> dict[str, Array]:
    """Return the finite values in X of those inputs that are numbers."""
    schema, found = model.schema, {}
    numbers = read_table(without(X, schema.set_aside), schema).numbers_by_position()
    for name in names:
        if not levels_of(model, name):
            values = np.asarray(numbers[schema.position_by_name[name]], dtype=float)
            found[name] = values[np.isfinite(values)]
            if not len(found[name]):
                raise ValueError(f"Column {name!r} of X has no values. Leave X out.")
    return found


def effect_grid(model: Model, names: list[str], seen: dict[str, Array]) -> pd.MultiIndex:
    """Cross the values along the axis with those of the lines."""
    axes: list[Any] = []
    for name, limit in zip(names, (_MOST_LEVELS, _MOST_LINES), strict=False):
        levels = levels_of(model, name)
        if len(levels) > limit:
            raise ValueError(
                f"{name!r} has {len(levels):,} levels, and at most {limit} can be drawn this way. "
                "Merge rare levels, or see coef_table()."
            )
        if levels:
            axes.append(pd.Index(levels, dtype=object, tupleize_cols=False))
            continue
        mean, low, high, *_ = column_range(model, name)
        if name in seen:
            low, high = seen[name].min(), seen[name].max()
        if codes := two_codes(model, name):
            axes.append(codes)
        elif not axes:
            axes.append(np.linspace(low, high, _POINTS))
        elif name in seen:
            axes.append(np.unique(np.quantile(seen[name], [0.1, 0.5, 0.9], method="nearest")))
        else:
            axes.append(np.unique([(low + mean) / 2, mean, (mean + high) / 2]))
    return pd.MultiIndex.from_product(axes, names=names)


def _inputs_named(model: Model, feature: Any, parameter: str) -> list[str]:
    """Return the inputs that a column's or a term's name stands for."""
    schema, products = model.schema, model.coding.products
    if isinstance(feature, str) and feature not in schema.position_by_name:
        for product in products:
            if product_key(product) in ({feature}, set(feature.split(":"))):
                return list(dict.fromkeys(variable.input for variable in product))
    names = schema.names(schema.positions([feature], parameter, model.coding.product_names()))
    if not any(variable.input in names for product in products for variable in product):
        raise ValueError(
            f"{parameter} names {names[0]!r}, which is not in the model. Its terms are: "
            f"{quoted(model.coding.product_names()) or 'none'}."
        )
    return names
