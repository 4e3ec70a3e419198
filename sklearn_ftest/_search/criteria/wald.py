"""The robust Wald test of a move: the one that the larger model's table of terms would give.

A term's *ratio* is its Wald statistic over the denominator's df. Where the larger model fits
perfectly there are no errors to allow for, and the partial F test stands.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._linalg.arrays import Array
from ..._stats.distributions import f_tail
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.responses import OBSERVED, Responses
from ..models.state import Effects, Move, State
from .base import UNTESTED, Step
from .partial_f import PartialF
from .robust_moves import RobustMoves
from .thresholds import OnDf, Threshold


@dataclass(frozen=True)
class RobustlyExcluded:
    terms: Array
    df: Array
    f: Array
    df_den: Array
    partial_r: Array
    tolerance: Array

    @property
    def p(self) -> Array:
        return f_tail(self.f, self.df, self.df_den)


class RobustWald(PartialF):
    name = "wald"
    shown = PartialF.shown._replace(notes=("robust_steps",))

    def __init__(self, moves: RobustMoves) -> None:
        super().__init__(moves.space)
        self._moves = moves
        # A model's statistics are asked for to choose a move, and again to record it.
        self._entries: dict[frozenset[int], Array] = {}
        self._removals: dict[frozenset[int], Array] = {}

    def scaled(self, threshold: Threshold, state: State) -> Threshold:
        n_clusters = self._moves.n_clusters
        return threshold if n_clusters is None else OnDf(threshold, n_clusters - 1)

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        wald = self._of_entries(state, entries)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = wald / self._df_den(state.df_resid - entries.move_df)
        ratios[np.isnan(ratios)] = ratios[barred] = 0.0
        return ratios

    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        if state.is_perfect:
            return super().removal_ratios(state, removals, targets, barred)
        ratios = self._of_removals(state, removals) / self._df_den(state.df_resid)
        ratios[np.isnan(ratios)] = UNTESTED
        ratios[barred] = np.inf
        return ratios

    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        state = before
        for step in super().steps(before, move, after):
            is_parent = step.term in move.adds[:-1]
            if step.df and np.isfinite(step.statistic):
                wald = self._of_step(state if is_parent else before, step)
                step = step._replace(statistic=wald / step.df, df_resid=self._df_den(step.df_resid))
            yield step
            if step.term in move.adds[:-2]:
                state = self.space.after(state, Move((step.term,), ()), "forward")

    def excluded(self, state: State) -> RobustlyExcluded:  # type: ignore[override]
        plain = super().excluded(state)
        terms, f = plain.terms, plain.f
        if np.isfinite(f).any():
            wald = self._of_entries(state, self.space.entries_of(state))[terms]
            f = np.divide(wald, plain.df, out=f, where=np.isfinite(f))
        df_den = np.broadcast_to(self._df_den(plain.df_after), f.shape)
        return RobustlyExcluded(terms, plain.df, f, df_den, plain.partial_r, plain.tolerance)

    def _df_den(self, df_resid: Any) -> Any:
        return df_resid if self._moves.n_clusters is None else self._moves.n_clusters - 1

    def _of_step(self, state: State, step: Step) -> float:
        if step.entered:
            return float(self._of_entries(state, self.space.entries_of(state))[step.term])
        assert state.removals is not None
        return float(self._of_removals(state, state.removals)[step.term])

    def _of_entries(self, state: State, entries: Effects[Candidates]) -> Array:
        if state.members not in self._entries:
            too_wide = self.space.too_wide(state, entries)
            plain = super().entry_ratios(state, entries, OBSERVED, too_wide)
            wald = np.where(np.isinf(plain), np.inf, np.nan)
            is_tested = np.isfinite(plain) & (entries.df > 0)
            is_tested[too_wide] = False
            if len(terms := is_tested.nonzero()[0]):
                wald[terms] = self._moves.of_entries(state, terms)
            self._entries[state.members] = wald
        return self._entries[state.members]

    def _of_removals(self, state: State, removals: Effects[Solution]) -> Array:
        if state.members not in self._removals:
            self._removals[state.members] = self._moves.of_members(state, removals.origin)
        return self._removals[state.members]
