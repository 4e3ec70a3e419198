"""A second test that the best term must pass before it enters."""

from collections.abc import Callable
from itertools import islice, takewhile

import numpy as np

from ..._stats.distributions import f_tail, log_ratio_tail
from ..criteria.likelihood import ScoreTest
from ..criteria.partial_f import PartialF
from ..criteria.robust_moves import RobustMoves
from ..criteria.thresholds import ByF, ByP
from ..models.model_space import ModelSpace
from ..models.responses import OBSERVED
from ..models.state import State
from ..rule import Rule, Stop
from .constraints import Constraint

# After a veto, a pass tests this many times as many terms as have been tested in that model.
_GROWTH = 3

# Gives the robust tests of the moves from a model, and its state in their space.
MovesFrom = Callable[[State], tuple[RobustMoves, State]]


class Confirmation(Constraint):
    """A generated term enters only if its robust test has a p-value below ``level``.

    The F test assumes errors of equal variance, and lets in terms that only fit a few wild rows.
    """

    reason = Stop.UNCONFIRMED

    def __init__(self, space: ModelSpace, moves_from: MovesFrom, level: float) -> None:
        self._space, self._moves_from, self._level = space, moves_from, level
        self._members: frozenset[int] | None = None
        self._passes: dict[int, bool] = {}
        self._undefined: list[int] = []

    def vetoed(self, state: State, term: int) -> list[int]:
        if term not in self._space.auto_parents:
            return []
        if state.members != self._members:
            # A row of leverage 1, which leaves a test undefined, keeps it in every larger model.
            if self._members is None or not self._members < state.members:
                self._undefined = []
            self._members, self._passes = state.members, {}
        if term in self._undefined:
            return list(self._undefined)
        if term not in self._passes:
            self._test(state, term)
        return [each for each, passes in self._passes.items() if not passes]

    def _test(self, state: State, term: int) -> None:
        """Test the term, and in the same pass those that are likely to be asked about next."""
        moves, state = self._moves_from(state)
        space, entries = moves.space, moves.space.entries_of(state)
        ratios = PartialF(space).entry_ratios(
            state, entries, OBSERVED, space.too_wide(state, entries)
        )
        df_resid = state.df_resid - entries.move_df
        terms = np.array([term])
        if self._passes:
            live = np.flatnonzero(ratios > 0)
            log_p = np.zeros(len(ratios))
            log_p[live] = log_ratio_tail(ratios[live], entries.df[live], df_resid[live])
            is_next = (log_p >= log_p[term]) & (log_p < np.log(self._level))
            is_next[[term, *self._passes, *self._undefined]] = False
            ranked = np.flatnonzero(is_next)[np.argsort(log_p[is_next])]
            # A term that needs no confirming would enter before any weaker one is asked about.
            likely = takewhile(space.auto_parents.__contains__, ranked.tolist())
            terms = np.array([term, *islice(likely, _GROWTH * len(self._passes))])
        df = entries.df[terms]
        p = f_tail(moves.of_entries(state, terms) / df, df, df_resid[terms])
        # A perfect fit has no errors that could be unequal.
        passes = (p < self._level) | np.isinf(ratios[terms])
        self._undefined += terms[np.isnan(p) & ~passes].tolist()
        self._passes.update(zip(terms.tolist(), passes.tolist(), strict=True))


class ByRefit(Constraint):
    """A term that passes the score test enters only if the test of its refit passes too."""

    reason = Stop.UNCONFIRMED

    def __init__(self, test: ScoreTest, rule: Rule, is_wary: bool) -> None:
        self._test, self._rule, self._is_wary = test, rule, is_wary

    def vetoed(self, state: State, term: int) -> list[int]:
        rule = self._rule
        threshold = ByP(rule.enter) if rule.measure == "p" else ByF(rule.enter)
        if term in rule.auto_parents and rule.generated_enter is not None:
            threshold = ByP(rule.generated_enter, rule.price)
        test, entries = self._test, self._test.space.entries_of(state)
        df, df_resid = int(entries.df[term]), float(state.df_resid - entries.move_df[term])
        critical = test.scaled(threshold, state).critical(df, df_resid)
        return [] if test.confirms(state, term, critical, self._is_wary) else [term]
