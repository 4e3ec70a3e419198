"""The rounding error that logs and products carry from their inputs."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..._linalg.design_matrix import Design
from ..._linalg.from_rows.digits import saved_error
from ..._linalg.r_factor import RFactor
from ..._linalg.rounding import storage_error
from ..formula.arithmetic import OPERATORS
from ..formula.variables import Variable
from ..table.table import Table
from .coding import Coding
from .matrix import design_of

_SAMPLE_ROWS = 256
# Only a column with less than this share of its own could be explained by rounding.
_NEARLY_DEPENDENT = 1e-3
_SMOOTH = {"input", "number", "I", "negative", "+", "-", "*", "/", "center", "scale", "curve"}


def with_carried_error(r_factor: RFactor, table: Table, coding: Coding) -> RFactor:
    """Add to each column's error how far it moves when its inputs move by theirs.

    An input that is read through several functions stays, since the errors of its powers cancel.
    So does one that could move over a step, or out of a function's domain.
    """
    centred = r_factor.matrix[1:, 1 : 1 + r_factor.n_columns]
    if len(centred) >= r_factor.n_columns and all(
        np.abs(centred.diagonal()) >= _NEARLY_DEPENDENT * np.linalg.norm(centred, axis=0)
    ):
        return r_factor
    table = table.take(slice(0, None, max(table.n_rows // _SAMPLE_ROWS, 1)))
    variables = {v for product in coding.products for v in product}
    n_forms = Counter(
        coding.position(variable)
        for variable in variables
        if not (variable.is_curve or variable.is_indicator)
    )
    positions, numbers = table.number_positions, [values for _, values in table.number_columns()]
    # Gaps are not yet imputed here. As zeros, they add no digits.
    known = [np.nan_to_num(x) for x in numbers]
    given = Design(table.n_rows, known, None, np.arange(len(numbers)), table.eps)
    errors = np.maximum(storage_error(given), saved_error(given))
    edged = {coding.position(variable) for variable in variables if _has_edge(variable)}
    errors *= [n_forms[position] == 1 and position not in edged for position in positions]
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(numbers), table.n_rows))
    moved = [x * (1 + error * sign) for x, error, sign in zip(numbers, errors, signs, strict=True)]
    before, after = (
        design_of(replace(table, numbers=each), coding).block(slice(None))
        for each in (numbers, moved)
    )
    lengths = np.linalg.norm(before, axis=0)
    carried = np.linalg.norm(after - before, axis=0) / np.where(lengths > 0, lengths, 1.0)
    is_derived = [len(product) > 1 or bool(product[0].functions) for product in coding.products]
    carried *= np.repeat(is_derived, coding.columns.widths)
    return replace(r_factor, eps=np.maximum(r_factor.eps, np.pad(carried, (0, r_factor.n_targets))))


def _has_edge(variable: Variable) -> bool:
    """Without arithmetic, any edge is at zero, which a relative error does not cross."""
    names = {function.name for function in variable.functions}
    return not (names.isdisjoint(OPERATORS) or names <= _SMOOTH)
