"""The operators and fixed functions of a formula: their values, their slopes and their names."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

# How tightly each kind of expression binds.
COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(6)


class Operator(NamedTuple):
    """``slope`` takes the two operands, and then their slopes."""

    text: str
    binding: int
    value: Callable[..., Any]
    slope: Callable[..., Any] = lambda a, b, da, db: 0.0


def _power_slope(a: Any, b: Any, da: Any, db: Any) -> Any:
    # A negative base has no log, and under a fixed exponent needs none.
    return b * a ** (b - 1) * da + np.where(db == 0, 0.0, a**b * np.log(a) * db)


def _comparing(compare: np.ufunc) -> Callable[..., Any]:
    return lambda a, b: compare(_restored(a, b), _restored(b, a))


def _restored(values: Any, limit: Any) -> Any:
    """Take the float32 of a short decimal for that decimal: stored so, 0.3 would exceed 0.3."""
    if np.ndim(limit) or float(str(single := np.float32(limit))) != limit or single % 1 == 0:
        return values
    return np.where(values == single, limit, values)


# Spaced as R prints them.
OPERATORS = {
    "+": Operator(" + ", SUM, np.add, lambda a, b, da, db: da + db),
    "-": Operator(" - ", SUM, np.subtract, lambda a, b, da, db: da - db),
    "*": Operator(" * ", PRODUCT, np.multiply, lambda a, b, da, db: da * b + a * db),
    "/": Operator("/", PRODUCT, np.divide, lambda a, b, da, db: (da - a / b * db) / b),
    "**": Operator("**", POWER, np.power, _power_slope),
    ">": Operator(" > ", COMPARISON, _comparing(np.greater)),
    ">=": Operator(" >= ", COMPARISON, _comparing(np.greater_equal)),
    "<": Operator(" < ", COMPARISON, _comparing(np.less)),
    "<=": Operator(" <= ", COMPARISON, _comparing(np.less_equal)),
    "==": Operator(" == ", COMPARISON, _comparing(np.equal)),
    "!=": Operator(" != ", COMPARISON, _comparing(np.not_equal)),
}

# The value and the slope, given the argument and the function's parameters.
FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "I": (lambda x: x, lambda x: 1.0),
    "negative": (np.negative, lambda x: -1.0),
    "log": (np.log, lambda x: 1 / x),
    "log2": (np.log2, lambda x: 1 / (x * np.log(2))),
    "log10": (np.log10, lambda x: 1 / (x * np.log(10))),
    "sqrt": (np.sqrt, lambda x: 0.5 / np.sqrt(x)),
    "power": (lambda x, k: x**k, lambda x, k: k * x ** (k - 1)),
    "center": (lambda x, mean: x - mean, lambda x, mean: 1.0),
    "scale": (lambda x, mean, sd: (x - mean) / sd, lambda x, mean, sd: 1 / sd),
}


class Written(NamedTuple):
    """An expression as text, and how tightly its outermost operator binds."""

    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def write_operator(symbol: str, left: Written, right: Written) -> Written:
    text, binding, *_ = OPERATORS[symbol]
    first = left.within(binding + (binding in (COMPARISON, POWER)))
    return Written(first + text + right.within(min(binding + 1, SIGN)), binding)


def write_function(name: str, parameters: tuple[float, ...], argument: Written) -> Written:
    if name == "negative":
        return Written("-" + argument.within(SIGN), SIGN)
    if name == "power":
        return Written(f"I({argument.within(ATOM)}**{_exponent(parameters[0])})")
    return Written(f"{name}({argument.text})")


def write_number(value: float) -> Written:
    """Take the shorter notation, as R does, with all the digits that it needs to read back."""
    forms = np.format_float_positional(value, trim="-"), np.format_float_scientific(value, trim="-")
    return Written(min(forms, key=len))


def _exponent(value: float) -> str:
    """Write an exponent as a formula would, and so that it reads back as the same number."""
    if float(f"{value:g}") == value:
        return f"{value:g}"
    fraction = Fraction(value).limit_denominator(1000)
    return f"({fraction})" if float(fraction) == value else repr(value)
