"""A curve as one row of a plot: its coefficients, taken singly, mean nothing."""

from typing import NamedTuple

from .._data.formula.variables import product_key, product_name
from .._model.inference.nested_models import Result


class CurveRow(NamedTuple):
    """A curve's coefficients with its line's, and the p of them all and of the curve's alone."""

    rows: list[str]
    p: tuple[float, float]


def curve_rows(result: Result) -> dict[str, CurveRow]:
    """Return each term with a curve, by name."""
    coding, found = result.model.coding, {}
    names = coding.column_names()
    lines = [
        product_key(tuple(v.argument if v.is_curve else v for v in p)) for p in coding.products
    ]
    for place, product in enumerate(coding.products):
        if any(variable.is_curve for variable in product):
            whole = frozenset(j for j, line in enumerate(lines) if line == lines[place])
            # What a curve is crossed with has the curves' heights at zero for its coefficients.
            rest = product_key(tuple(v for v in product if not v.is_curve))
            margin = (j for j, own in enumerate(coding.products) if product_key(own) == rest)
            rows = [names[j] for j in coding.columns.columns_of(whole.union(margin))]
            p = result.p_of(whole), result.p_of(frozenset([place]))
            found[product_name(product)] = CurveRow(rows, p)
    return found
