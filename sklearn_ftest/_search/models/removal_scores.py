"""What a model would lose without each of its terms."""

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.index_sets import IndexSets
from ..._stats.least_squares.solution import Solution
from .state import Effects, with_hidden_df
from .term_batches import SHRINK_LIMIT, TermBatch, set_effects, whiten


def removal_scores(
    solution: Solution, terms: IndexSets, batches: list[TermBatch]
) -> Effects[Solution]:
    n_columns = len(terms.columns)
    effects = np.zeros((len(solution.effects), n_columns))
    effects[:, solution.kept] = solution.coef / np.sqrt(solution.inverse_diagonal)
    is_needed = np.zeros(n_columns, dtype=bool)
    is_needed[solution.kept] = ~solution.replaceable if len(solution.aliased) else True
    df = terms.count(is_needed)
    if batches and len(solution.kept):
        coef = np.zeros(effects.shape)
        coef[:, solution.kept] = solution.coef
        for batch in batches:
            for term in _score_jointly(effects, coef, is_needed, solution, batch):
                directions = solution.own_directions(terms[term])
                set_effects(effects, terms[term], solution.effects @ directions.T)
                df[term] = len(directions)
    return Effects(effects, with_hidden_df(df, terms, solution.vectors), solution)


def _score_jointly(
    effects: Array, coef: Array, is_needed: Array, solution: Solution, batch: TermBatch
) -> list[int]:
    """Score terms by their coefficients' covariances. Return those that need a refit."""
    is_kept = batch.is_real & (solution.position[batch.columns] >= 0)
    is_replaceable = (is_kept & ~is_needed[batch.columns]).any(axis=1)
    rows = np.flatnonzero(is_kept.any(axis=1) & ~is_replaceable)
    columns = batch.columns[rows]
    inverse = solution.inverse[solution.position[columns]]
    grams = inverse @ inverse.mT
    inverse_diagonal = whiten(effects, coef, columns, is_kept[rows], grams)
    shrinkage = inverse_diagonal * grams.diagonal(axis1=1, axis2=2)
    keeps_digits = shrinkage.max(axis=1) * SHRINK_LIMIT < 1
    return [*batch.terms[is_replaceable].tolist(), *batch.terms[rows[~keeps_digits]].tolist()]
