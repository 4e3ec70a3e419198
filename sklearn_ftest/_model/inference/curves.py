"""A curve as one row of a table or a plot: its coefficients, taken singly, mean nothing."""

from typing import NamedTuple

import numpy as np

from ..._data.design.terms import Terms
from ..._data.formula.variables import product_key, product_name
from ..regression.base import Model
from .pooling import Pool
from .tables import type_two_test


class CurveRow(NamedTuple):
    """The coefficients that a curve stands for, its straight part's too, and their joint test."""

    rows: list[str]
    p: float


def curve_rows(model: Model, pool: Pool | None = None) -> dict[str, CurveRow]:
    """Return each term with a curve, by name. ``model`` may be the first of a ``pool``."""
    coding, names, found = model.coding, model.estimates.names, {}
    keys = [product_key(tuple(v.argument if v.is_curve else v for v in p)) for p in coding.products]
    for product, key in zip(coding.products, keys, strict=True):
        if any(variable.is_curve for variable in product):
            places = frozenset(place for place, other in enumerate(keys) if other == key)
            rows = int(model.has_intercept) + coding.columns.columns_of(places)
            if pool is None:
                wald = type_two_test(Terms.of(coding), model.fit, places).test
                p = model.joint_test(places, wald).p
            else:
                tested = rows[~pool.estimates.is_aliased[rows]]
                p = pool.estimates.wald(np.eye(len(names))[tested]).p
            found[product_name(product)] = CurveRow([names[row] for row in rows], p)
    return found
