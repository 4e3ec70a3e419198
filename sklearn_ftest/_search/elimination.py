"""Backward elimination among single columns, with all the models of one size as one stack.

The searches of an adjusted test pass through about a thousand models for each term, and `walk`
builds a state for each. Far from collinearity a model needs no state: removing a column takes a
rank-one matrix from the inverse Gram matrix.
"""

from typing import NamedTuple

import numpy as np

from .._linalg.arrays import Array
from .._linalg.index_sets import IndexSets
from .._stats.solution import Solution
from .ranking import NO_TERM, weakest_column
from .rule import Rule
from .state import State
from .stepwise import Stepwise
from .targets import Shifted

# Past this many columns, a model's arithmetic costs more than its state, and stacks grow large.
_MOST_COLUMNS = 250
# An inverse Gram matrix loses about log10(VIF) digits, which must leave those that decide a tie.
_MOST_VIF = 1e4


def suits_stack(terms: IndexSets, rule: Rule) -> bool:
    """Say whether `eliminate` can stand in for `walk`, from a model that `is_well_conditioned`."""
    is_plain = rule.direction == "backward" and not (rule.requires or rule.brings)
    return is_plain and terms.are_columns and len(terms) <= _MOST_COLUMNS


def is_well_conditioned(solution: Solution) -> bool:
    return not len(solution.aliased) and bool((solution.vif < _MOST_VIF).all())


class _Models(NamedTuple):
    """Each model's inverse Gram matrix is that of the start, less ``lost.T @ lost``.

    ``variances`` is its diagonal, with 1 for a column that is not a member.
    """

    is_member: Array
    variances: Array
    lost: Array

    def without(self, inverse: Array, parents: Array, columns: Array) -> "_Models":
        """Remove a column from each parent. The last row of ``lost`` is what that takes."""
        rows, lost, is_member = np.arange(len(parents)), self.lost[parents], self.is_member[parents]
        covariances = inverse[columns] - (lost[rows, :, columns][:, None] @ lost)[:, 0]
        taken = covariances / np.sqrt(self.variances[parents, columns])[:, None]
        is_member[rows, columns] = False
        variances = np.where(is_member, self.variances[parents] - taken**2, 1.0)
        return _Models(is_member, variances, np.concatenate((lost, taken[:, None]), axis=1))

    def first_equals(self) -> Array:
        """Return, for each model, the first that has the same members."""
        keys = self.is_member.view(f"V{self.is_member.shape[1]}")[:, 0]
        _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        return first[kind]


def eliminate(
    stepwise: Stepwise, state: State, places: Array, targets: Shifted, watched: Array
) -> tuple[Array, Array]:
    """Search from a state for the targets at these places, which must be in order.

    Returns whether each keeps its ``watched`` term, and the members of the last model that it
    shares with the target at the next place.
    """
    space, rule = stepwise.space, stepwise.rule
    targets, watched, solution = targets.take(places), watched[places], space.solution_of(state)
    root = np.zeros((len(space.terms), state.rank))
    root[solution.kept] = solution.inverse
    inverse, is_member = root @ root.T, solution.position >= 0
    variances = np.where(is_member, inverse.diagonal(), 1.0)
    models = _Models(is_member[None], variances[None], np.empty((1, 0, len(root))))
    keeps, forks = is_member[watched], np.tile(is_member, (len(places), 1))

    # Each target that is still going has a model, an RSS and coefficients. An infinite
    # coefficient marks a column that cannot leave.
    going, model = np.arange(len(places)), np.zeros(len(places), dtype=int)
    rss = targets.rss(state.rss, state.residual_gram)
    coef = np.where(is_member, targets.weights @ solution.effects @ root.T, np.inf)
    coef[:, list(rule.include)] = np.inf
    for rank in range(state.rank, 0, -1):
        ratios = np.square(coef)
        ratios /= models.variances[model]
        ratios /= rss[:, None]
        threshold = stepwise.removal_threshold(state, is_crowded=rank > rule.max_terms)
        leaving = weakest_column(ratios.T, threshold, space.baseline.df_resid(rank))
        is_settled = leaving == watched[going]
        keeps[going[is_settled]] = False
        goes_on = (leaving != NO_TERM) & ~is_settled
        going, model, rss, coef, leaving = (a[goes_on] for a in (going, model, rss, coef, leaving))
        if not len(going):
            break

        rows = np.arange(len(going))
        effects = coef[rows, leaving] / np.sqrt(models.variances[model, leaving])
        moves, move = np.unique(model * len(root) + leaving, return_inverse=True)
        models = models.without(inverse, *np.divmod(moves, len(root)))
        model, rss = models.first_equals()[move], rss + effects**2
        coef -= effects[:, None] * models.lost[move, -1]
        coef[rows, leaving] = np.inf

        is_with_next = (np.diff(places[going]) == 1) & (np.diff(model) == 0)
        forks[going[:-1][is_with_next]] = models.is_member[model[:-1][is_with_next]]
    return keeps, np.fromiter((frozenset(f.nonzero()[0].tolist()) for f in forks), dtype=object)
