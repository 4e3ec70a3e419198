"""A curve as one row of a plot: its coefficients, taken singly, mean nothing."""

from typing import NamedTuple

import numpy as np

from .._data.design.terms import Terms
from .._data.formula.variables import product_key, product_name
from .._model.inference.pooling import Pool
from .._model.inference.tables import type_two_test
from .._model.regression.base import Model


class CurveRow(NamedTuple):
    """A curve's coefficients with its line's, and the p of them all and of the curve's alone."""

    rows: list[str]
    p: tuple[float, float]


def curve_rows(model: Model, pool: Pool | None) -> dict[str, CurveRow]:
    """Return each term with a curve, by name. ``model`` may be the first of a ``pool``."""
    coding, names, found = model.coding, model.estimates.names, {}

    def rows_of(places: frozenset[int]) -> list[int]:
        return (int(model.has_intercept) + coding.columns.columns_of(places)).tolist()

    def p_of(places: frozenset[int]) -> float:
        if pool is None:
            wald = type_two_test(Terms.of(coding), model.fit, places).test
            return model.joint_test(places, wald).p
        tested = [row for row in rows_of(places) if not pool.estimates.is_aliased[row]]
        return pool.estimates.wald(np.eye(len(names))[tested]).p if tested else np.nan

    lines = [
        product_key(tuple(v.argument if v.is_curve else v for v in p)) for p in coding.products
    ]
    for place, product in enumerate(coding.products):
        if any(variable.is_curve for variable in product):
            whole = frozenset(j for j, line in enumerate(lines) if line == lines[place])
            # What a curve is crossed with has the curves' heights at zero for its coefficients.
            rest = product_key(tuple(v for v in product if not v.is_curve))
            margin = (j for j, own in enumerate(coding.products) if product_key(own) == rest)
            rows = [names[row] for row in rows_of(whole.union(margin))]
            p = p_of(whole), p_of(frozenset([place]))
            found[product_name(product)] = CurveRow(rows, p)
    return found
