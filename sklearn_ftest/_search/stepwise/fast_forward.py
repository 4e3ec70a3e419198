"""Fast-forwards a search through the entries of single columns that leave no room for doubt.

Among few columns, building a state costs several times a step's arithmetic. So these entries are
made by modified Gram-Schmidt on one matrix, and only the last model gets a state. A tie, a nearly
aliased column, a nearly perfect fit, a removal or a wider term that may be better ends this, and is
left to `run_search`.
"""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import (
    NO_COLUMNS,
    Array,
    minus_outer,
    r_factor_of,
    row_squares,
    triangular_inverse,
)
from ..._linalg.basis import Basis
from ..._linalg.rounding import PERFECT_SHARE
from ..._linalg.vectors import RFactorVectors
from ..criteria.base import Step
from ..criteria.partial_f import PartialF, f_statistic
from ..criteria.ranking import TIE
from ..criteria.thresholds import lets_in
from ..models.state import State
from ..rule import can_cycle
from .strategy import Stepwise

# Past this many columns, or terms of several, updating them all costs more than a state does.
_MOST_COLUMNS, _MOST_GROUPS = 250, 8
# Tied ratios have sums of squares within a few TIE of each other, so this lead is no tie.
_CLEAR_LEAD = 100 * TIE
# An axis is a sum of multiples of columns. If their lengths add up to L, it is orthogonal to the
# others to about L * EPS, which must stay well inside the noise by which columns are aliased.
_MOST_CANCELLING = 100
# Stands in for the square of a column that has entered, whose products are zero too.
_TINY = np.array(np.finfo(np.float64).tiny)


class _Run(NamedTuple):
    """For each entry: every column's sum of squares before it, its axis, and its row of R.

    ``residuals`` has what is left of each column, and last of the target.
    """

    steps: list[Step]
    sums: Array
    axes: Array
    rows: Array
    residuals: Array


def fast_forward(stepwise: Stepwise) -> tuple[list[Step], State]:
    """Return the first entries for the observed target, if any are clear, and the state after."""
    space, rule = stepwise.space, stepwise.rule
    vectors, null_model = space.vectors, space.null_model
    if not (isinstance(vectors, RFactorVectors) and _is_plain(stepwise)):
        return [], stepwise.start()
    count = int(min(rule.max_terms, len(space.terms), null_model.df_resid(0) - 1))
    # A run that went past a doubtful entry is made again, up to that entry.
    while count > 0:
        run = _enter(stepwise, vectors, count)
        if not run.steps:
            break
        kept = space.terms.bounds.take([step.term for step in run.steps])
        inverse = triangular_inverse(run.rows.take(kept, axis=1))
        count, rounding_bound = _count_clear(vectors, run, kept, inverse)
        for term in space.terms.groups:
            count = min(count, _count_ahead_of(space.terms[term], vectors, run, kept))
        if rule.direction == "both":
            count = min(count, _count_until_removal(stepwise, run, inverse))
        if count == len(kept):
            basis = Basis(vectors, run.axes, inverse, kept, NO_COLUMNS, rounding_bound)
            return run.steps, space.state_of(basis, run.residuals, rule.direction)
    return [], stepwise.start()


def _is_plain(stepwise: Stepwise) -> bool:
    """Say whether the search starts empty, among a few terms that nothing bars."""
    space, rule = stepwise.space, stepwise.rule
    if rule.start or rule.direction == "backward" or stepwise.constraints or space.auto_parents:
        return False
    # `run_search` would not notice a return to a model that was passed here.
    if rule.direction == "both" and can_cycle(rule.measure, rule.enter, rule.remove):
        return False
    return (
        type(stepwise.test) is PartialF
        and len(space.responses) == 1
        and space.null_model.total > 0
        and space.terms.are_in_order
        and not space.hidden_df
        and len(space.terms.columns) <= _MOST_COLUMNS
        and len(space.terms.groups) <= _MOST_GROUPS
    )


def _enter(stepwise: Stepwise, vectors: RFactorVectors, count: int) -> _Run:
    """Enter the column that explains most, up to ``count`` times, while it passes the threshold."""
    left = np.concatenate((vectors.matrix, vectors.targets))
    columns, target, steps = left[:-1], left[-1], []
    all_sums, axes = np.empty((count, len(columns))), np.empty((count, len(target)))
    rows = np.empty((count, len(left)))
    rss, df_resid = vectors.total, stepwise.space.null_model.df_resid(0)
    bounds = stepwise.space.terms.bounds.tolist()
    for rank in range(count):
        products, squares = columns.dot(target), np.maximum(row_squares(columns), _TINY)
        sums = np.multiply(products / squares, products, all_sums[rank])
        best = int(sums.argmax())
        term = bisect(bounds, best) - 1
        ss, length, df_resid = sums.item(best), math.sqrt(squares.item(best)), df_resid - 1
        if bounds[term + 1] - bounds[term] > 1 or rss - ss <= PERFECT_SHARE * vectors.total:
            break
        if not lets_in(stepwise.to_enter, ss / (rss - ss), 1, df_resid):
            break
        if length <= vectors.noise.item(best):
            break  # `_count_clear` would refuse it, but so small a pivot could overflow first.
        column = columns[best]
        axis = np.divide(column, length, axes[rank])
        minus_outer(left, left.dot(axis, rows[rank]), axis)
        column.fill(0.0)
        rss = float(target.dot(target))
        f = f_statistic(ss, 1, rss, df_resid)
        steps.append(Step(term, True, 1, ss, f, df_resid, rss, rank + 1))
    count = len(steps)
    return _Run(steps, all_sums[:count], axes[:count], rows[:count], left)


def _count_clear(
    vectors: RFactorVectors, run: _Run, kept: Array, inverse: Array
) -> tuple[int, float]:
    """Count the entries before any that was nearly tied or aliased, with their rounding bound."""
    ranked = np.sort(run.sums)[:, -2:].tolist()
    weights = np.abs(inverse)
    rounding_bounds = vectors.noise[kept].dot(weights).tolist()
    lengths = np.sqrt(vectors.squares[kept]).dot(weights).tolist()
    for count, (sums, rounding_bound, length) in enumerate(
        zip(ranked, rounding_bounds, lengths, strict=True)
    ):
        if (
            sums[0] > sums[-1] * (1 - _CLEAR_LEAD)
            or rounding_bound >= 1
            or length > _MOST_CANCELLING
        ):
            return count, sum(rounding_bounds[:count])
    return len(kept), sum(rounding_bounds)


def _count_ahead_of(group: Array, vectors: RFactorVectors, run: _Run, kept: Array) -> int:
    """Count the entries that explain more than this wider term would, and so are stronger."""
    columns = np.concatenate((vectors.matrix[group], vectors.matrix[kept], vectors.targets))
    effects = r_factor_of(columns.T)[len(group) :, -1]
    # The RSS with the term, in the model before each entry. Aliasing can only make it too low.
    with_group = np.square(effects[::-1]).cumsum()[::-1] - _CLEAR_LEAD * vectors.total
    is_ahead = [rss > step.loss for rss, step in zip(with_group, run.steps, strict=False)]
    return [*is_ahead, False].index(False)


def _count_until_removal(stepwise: Stepwise, run: _Run, inverse: Array) -> int:
    """Count the entries up to the first after which some term may fail the threshold to stay."""
    # Column k of these sums has the coefficients, and their variances, after entry k.
    coef, variances = (inverse * run.rows[:, -1]).cumsum(axis=1), np.square(inverse).cumsum(axis=1)
    needed = [step.loss * stepwise.to_remove.critical(1, step.df_resid) for step in run.steps]
    may_fail = (np.abs(coef) < np.sqrt(variances) * np.sqrt(needed) * (1 + _CLEAR_LEAD)).any(axis=0)
    return [*may_fail[:-1].tolist(), True].index(True) + 1
