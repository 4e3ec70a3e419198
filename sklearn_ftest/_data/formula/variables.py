"""Variables, which are inputs as a term reads them, and their products."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from .arithmetic import (
    COMPARISON,
    FUNCTIONS,
    OPERATORS,
    Written,
    write_function,
    write_number,
    write_operator,
)


class Function(NamedTuple):
    """One of `FUNCTIONS` or `OPERATORS`, "input", "number" or "curve"; or "C" or "missing" alone.

    ``parameters`` has the number or the exponent, or what rows teach: the centre, it and the SD,
    or the knots.
    """

    name: str
    parameters: tuple[float, ...] = ()


CATEGORY, MISSING, INPUT = Function("C"), Function("missing"), Function("input")


@dataclass(frozen=True)
class Variable:
    """An input, by name, and the functions applied to it, in postfix order.

    They work on a stack that starts with the input. An operator takes its last two entries, and
    any other function the last, but "number" and "input" add one: x/10 is number, then "/".
    """

    input: str
    functions: tuple[Function, ...] = ()

    @cached_property
    def name(self) -> str:
        stack = [Written(self.input)]
        for function, parameters in self.functions:
            if function == "input":
                stack.append(Written(self.input))
            elif function == "number":
                stack.append(write_number(*parameters))
            elif function in OPERATORS:
                stack[-2:] = [write_operator(function, *stack[-2:])]
            else:
                stack[-1] = write_function(function, parameters, stack[-1])
        return stack[-1].text

    @property
    def is_curve(self) -> bool:
        return bool(self.functions) and self.functions[-1].name == "curve"

    @property
    def is_category(self) -> bool:
        return self.functions == (CATEGORY,)

    @property
    def is_indicator(self) -> bool:
        return self.functions == (MISSING,)

    @property
    def is_step(self) -> bool:
        """Whether it reads its input only in comparisons, as I(x > 60) does."""
        has_slope = [True]
        for function, _ in self.functions:
            if function in ("input", "number"):
                has_slope.append(function == "input")
            elif operator := OPERATORS.get(function):
                has_slope[-2:] = [operator.binding != COMPARISON and any(has_slope[-2:])]
        return not has_slope[-1]

    @property
    def argument(self) -> "Variable":
        """The variable that the outermost function is applied to."""
        return replace(self, functions=self.functions[:-1])

    @property
    def width(self) -> int:
        """The number of columns that it makes of a number."""
        return max(len(self.functions[-1].parameters) - 2, 0) if self.is_curve else 1

    def columns(self, values: Array) -> list[Array]:
        """Return its columns, given the input's values. A missing value stays missing."""
        if not self.functions:
            return [values]
        values = values.astype(np.float64, copy=False)
        if self.is_indicator:
            return [np.isnan(values).astype(np.float64)]
        if self.is_curve:
            return _spline_columns(self.argument.columns(values)[0], self.functions[-1].parameters)
        return [_evaluate(self, values)[0]]


@np.errstate(all="ignore")
def _evaluate(variable: Variable, values: Array, *, with_slope: bool = False) -> tuple[Array, Any]:
    """Return the one column of a variable, and if asked its slope, by the chain rule."""
    is_known = np.isfinite(values)
    stack: list[tuple[Any, Any]] = [(values, 1.0)]
    for function, parameters in variable.functions:
        if function in ("input", "number"):
            stack.append((np.float64(parameters[0]), 0.0) if parameters else (values, 1.0))
            continue
        b, db = stack.pop()
        if operator := OPERATORS.get(function):
            a, da = stack.pop()
            result = operator.value(a, b).astype(np.float64, copy=False)
            slope = operator.slope(a, b, da, db) if with_slope else None
        else:
            value_at, slope_at = FUNCTIONS[function]
            result = value_at(b, *parameters)
            slope = db * slope_at(b, *parameters) if with_slope else None
        if (is_undefined := is_known & ~np.isfinite(result)).any():
            raise ValueError(
                f"{variable.name} is not defined in {is_undefined.sum():,} row(s) of column "
                f"{variable.input!r}, where {variable.input} is {values[is_undefined][0]:g}, say. "
                "Shift the column, as by adding 1 before a log, or leave those rows out."
            )
        stack.append((result, slope))
    result, slope = stack[-1]
    # A comparison would turn a missing value into 0.
    return (result if is_known.all() else np.where(is_known, result, values)), slope


# A main effect is a product of one variable.
Product = tuple[Variable, ...]


def product_name(product: Product) -> str:
    return ":".join(variable.name for variable in product)


def product_key(product: Product) -> frozenset[str]:
    """Return what a product is looked up by, whatever the order of its variables."""
    return frozenset(variable.name for variable in product)


def _spline_columns(values: Array, knots: tuple[float, ...]) -> list[Array]:
    """Return the non-linear part of a natural cubic spline, which is straight past its knots."""
    if len(knots) < 3:
        return []
    span = knots[-1] - knots[0]
    scaled, places = (values - knots[0]) / span, (np.array(knots) - knots[0]) / span
    inside, beyond = np.minimum(scaled, 1.0), np.maximum(scaled - 1.0, 0.0)

    def bend(place: float) -> Array:
        """A cubic from this knot on, scaled so that all have one curvature at the last knot."""
        past = np.maximum(inside - place, 0.0)
        return past * past * (past + 3 * beyond) / (1 - place)

    last = bend(places[-2])
    return [bend(place) - last for place in places[:-2]]


def derivatives(variable: Variable, values: Array) -> list[Array]:
    """Return the slope of each of `Variable.columns` at these values. That of a step is 0."""
    if variable.is_indicator:
        return [np.zeros(len(values))]
    straight = variable.argument if variable.is_curve else variable
    inner, slope = _evaluate(straight, values, with_slope=True)
    slope = np.full(len(values), slope)
    if not np.isfinite(slope).all():
        raise ValueError(
            f"{variable.name} has no slope where {variable.input!r} is "
            f"{values[~np.isfinite(slope)][0]:g}. Give another value in at."
        )
    if variable.is_curve:
        return [each * slope for each in _spline_slopes(inner, variable.functions[-1].parameters)]
    return [slope]


def _spline_slopes(values: Array, knots: tuple[float, ...]) -> list[Array]:
    if len(knots) < 3:
        return []
    inside, span = np.minimum(values, knots[-1]), knots[-1] - knots[0]

    def bend_slope(knot: float) -> Array:
        return 3 * (np.maximum(inside - knot, 0.0) / span) ** 2 / (knots[-1] - knot)

    last = bend_slope(knots[-2])
    return [bend_slope(knot) - last for knot in knots[:-2]]
