"""Gives the search the passes over the rows that likelihood models need."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.from_rows.accumulate import RANKING_DIGITS, accumulate
from ..._linalg.from_rows.row_vectors import RowVectors
from ..._linalg.r_factor import Counts
from ..._linalg.vectors import RFactorVectors, Vectors
from ..._search.criteria.likelihood import (
    LikelihoodRatio,
    LikelihoodRatioF,
    RobustScore,
    RobustScoreF,
    ScoreF,
    ScoreTest,
)
from ..._search.criteria.robust_moves import RobustMoves
from ..._search.models.likelihood_fits import LikelihoodFits, Working
from ..._search.models.state import State
from ..._stats.glm.family import Family
from ..._stats.glm.likelihood import working_rows
from ..glm.outcomes import about_event, classes_of
from ..glm.refits import Refits
from ..moments import require_r_factor
from ..parameters.fit_options import FitOptions
from ..regression.covariance import leverage_power, meat_of
from ..regression.passes import RowPasses
from .candidates import SelectionProblem


def likelihood_test(
    problem: SelectionProblem, source: Source, options: FitOptions, criterion: str
) -> ScoreTest:
    family = cast(Family, options.family)
    options, targets = options.for_weights(problem.weight_type), problem.targets
    passes = RowPasses(source, problem.terms.coding, classes=classes_of(targets, family))
    if problem.moments is not None:
        r_factor = require_r_factor(about_event(problem.moments, family))
        refits = Refits.of(
            passes, options, targets.name, mean := r_factor.means[-1], r_factor.counts
        )
        reweighted = partial(_from_moments, refits)
    else:
        rows = cast(Rows, passes.in_memory)
        counts = Counts.of(rows.design.n_rows, rows.weights)
        mean = np.average(rows.target, weights=rows.weights)
        refits = Refits.of(passes, options, targets.name, mean, counts)
        rows = cast(Rows, refits.rows)
        refits = replace(refits, rows=replace(rows, design=rows.design.stacked()))
        reweighted = partial(_from_rows, refits)
    n = problem.space.null_model.n
    if (classes := targets.classes) is not None:  # The rarer class is what limits the model.
        n = n * min(mean, 1 - mean) if problem.weight_type == "frequency" else min(classes.counts)
    fits = LikelihoodFits(problem.space, refits.setup, refits.run, reweighted, n)
    by_f = family.has_dispersion
    if criterion != "f":
        return (LikelihoodRatioF if by_f else LikelihoodRatio)(fits)
    if options.cov_type == "nonrobust":
        return (ScoreF if by_f else ScoreTest)(fits)
    moves_of = partial(_robust_moves, family, passes, options)
    return (RobustScoreF if by_f else RobustScore)(fits, moves_of)


def working_moves(
    fits: LikelihoodFits, passes: RowPasses, options: FitOptions, state: State
) -> tuple[RobustMoves, State]:
    """Return the robust tests of the moves from a model, under its working weights."""
    working = fits.working(state.members)
    return _robust_moves(fits.setup.family, passes, options, working), working.state


def _from_rows(refits: Refits, coef: Array) -> Vectors:
    rows = working_rows(refits.setup.family, coef, None, False, cast(Rows, refits.rows))
    return RowVectors(rows, refits.setup.intercept)


def _from_moments(refits: Refits, coef: Array) -> Vectors:
    reweigh = partial(working_rows, refits.setup.family, coef, None, False)
    if refits.rows is not None:
        r_factor = accumulate(reweigh(refits.rows), RANKING_DIGITS)
    else:
        (r_factor,) = cast(RowPasses, refits.passes).reweighed(reweigh).r_factors(RANKING_DIGITS)
    return RFactorVectors(r_factor, refits.setup.intercept)


def _robust_moves(
    family: Family, passes: RowPasses, options: FitOptions, working: Working
) -> RobustMoves:
    null_model = working.space.null_model
    passes = passes.reweighed(
        partial(working_rows, family, working.coef, None, null_model.frequency)
    )
    meat = partial(meat_of, passes=passes, options=options, null_model=null_model)
    return RobustMoves(working.space, meat, leverage_power(options))
