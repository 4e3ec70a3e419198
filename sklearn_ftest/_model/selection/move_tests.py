"""Chooses a search's test of moves, and the checks that need more than the moments."""

from functools import partial

import numpy as np

from ..._data.design.recoding import recoding
from ..._data.sources import Source
from ..._search.criteria.base import MoveTest
from ..._search.criteria.likelihood import ScoreTest
from ..._search.criteria.partial_f import PartialF
from ..._search.criteria.robust_moves import RobustMoves
from ..._search.criteria.wald import RobustWald
from ..._search.rule import Rule
from ..._search.stepwise.confirmation import ByRefit, Confirmation, MovesFrom
from ..._search.stepwise.constraints import Constraint, Signs
from ..parameters.fit_options import FitOptions
from ..regression.covariance import leverage_power, meat_of
from ..regression.passes import RowPasses
from .candidates import SelectionProblem
from .likelihood_moves import likelihood_test, working_moves


def stepwise_test(
    problem: SelectionProblem, source: Source | None, options: FitOptions, criterion: str
) -> MoveTest:
    if source and options.family:
        return likelihood_test(problem, source, options, criterion)
    if source and options.cov_type != "nonrobust" and criterion == "f":
        return RobustWald(_robust_moves(problem, source, options))
    return problem.test


def condensed_test(test: MoveTest, rule: Rule) -> MoveTest:
    """Return the test in a condensed space, unless it or the rule reads rows or coefficients."""
    if test.refits or isinstance(test, RobustWald) or rule.signs:
        return test
    return type(test)(test.space.condensed())


def can_confirm(problem: SelectionProblem, source: Source | None) -> bool:
    """Say whether there are rows and a numeric target to confirm generated terms by."""
    return bool(source and (isinstance(problem.test, PartialF) or problem.targets.is_single))


def entry_checks(
    problem: SelectionProblem, source: Source | None, rule: Rule, is_auto: bool
) -> list[Constraint]:
    test, checks = problem.test, list[Constraint]()
    if source and rule.confirms and rule.generated_enter:
        moves_from = _confirming_moves(problem, source)
        checks.append(Confirmation(test.space, moves_from, rule.generated_enter))
    if isinstance(test, ScoreTest) and not rule.is_information:
        checks.append(ByRefit(test, rule, is_wary=is_auto))
    if rule.signs:
        checks.append(_signs(problem, rule))
    return checks


def _confirming_moves(problem: SelectionProblem, source: Source) -> MovesFrom:
    test, options = problem.test, FitOptions(cov_type="HC3")
    if isinstance(test, ScoreTest):
        return partial(working_moves, test.fits, RowPasses(source, problem.terms.coding), options)
    moves = _robust_moves(problem, source, options)
    return lambda state: (moves, state)


def _robust_moves(problem: SelectionProblem, source: Source, options: FitOptions) -> RobustMoves:
    passes, space = (
        RowPasses(source, problem.terms.coding, absorption=problem.absorption),
        problem.space,
    )
    meat = partial(meat_of, passes=passes, options=options, null_model=space.null_model)
    rows = passes.in_memory
    return RobustMoves(space, meat, leverage_power(options), rows.design.n_rows if rows else 0)


def _signs(problem: SelectionProblem, rule: Rule) -> Signs:
    """The signs are those of the table of coefficients, whose products are not centred."""
    if not isinstance(problem.test, PartialF | ScoreTest):
        raise ValueError(
            "signs needs one coefficient for each column, which classes and several targets lack. "
            "Leave it out or, for two classes, use FTestLogisticSelector."
        )
    coding, columns = problem.terms.coding, np.array(list(rule.signs))
    weights = recoding(coding.uncentred(), coding, range(coding.n_products)).tocsr()
    signs = np.array(list(rule.signs.values()))
    return Signs(problem.test, weights[columns + 1].toarray() * signs[:, None])
