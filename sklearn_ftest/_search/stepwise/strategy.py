"""The stepwise strategy: remove the weakest term that fails, or else enter the strongest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._stats.least_squares.solution import Solution
from ..criteria.base import MoveTest
from ..criteria.ranking import (
    NO_TERM,
    SameDfTerms,
    strongest,
    strongest_column,
    terms_by_df,
    weakest,
    weakest_column,
)
from ..criteria.thresholds import ByCriterion, ByF, ByP, Threshold, Unreachable
from ..models.entry_scores import Candidates
from ..models.responses import Responses
from ..models.state import Effects, Move, State
from ..rule import Rule
from .constraints import Constraint, constraints_of


class Choice(NamedTuple):
    """Each target's term, or one answer for all, and the ratios and df that it was chosen by."""

    terms: Array
    ratios: Array | None = None
    df: Array = NO_COLUMNS

    def evidence(self, threshold: Threshold, df_resid: float) -> Array:
        """Return the evidence for each chosen term: the least possible where none was tested."""
        if self.ratios is None or np.all(self.terms == NO_TERM):
            return np.array(-np.inf)
        ratios = np.take_along_axis(self.ratios, self.terms[None], axis=0)[0]
        evidence = threshold.evidence(ratios, self.df[self.terms], np.array(df_resid))
        return np.where(self.terms == NO_TERM, -np.inf, evidence)


_STAY = Choice(np.array(NO_TERM))


class Stepwise:
    """Picks moves by a test, two thresholds and some constraints."""

    def __init__(self, test: MoveTest, rule: Rule, more: Sequence[Constraint] = ()) -> None:
        self.test, self.rule = test, rule
        self.space = space = test.space
        self._differ_only_in_df = test.favours_fewer_df and not space.auto_parents
        self.to_enter = self._threshold(rule.enter)
        self.to_remove = self._threshold(rule.remove)
        self.constraints = [*constraints_of(test, rule), *more]
        self._generated_enter, self._generated_remove = self.to_enter, self.to_remove
        if rule.generated_enter is not None and rule.generated_remove is not None:
            self._generated_enter = ByP(rule.generated_enter, rule.price)
            self._generated_remove = self._threshold(rule.generated_remove)
        self._is_generated = np.zeros(len(space.terms), dtype=bool)
        if space.auto_parents:
            self._is_generated[list(space.auto_parents)] = True

    def _threshold(self, level: float) -> Threshold:
        measure, null_model = self.rule.measure, self.space.null_model
        if measure == "p":
            return ByP(level)
        if measure == "f":
            return ByF(level)
        return ByCriterion(null_model.n, null_model.penalty(measure))

    def start(self) -> State:
        return self.space.state(self.rule.start, self.rule.direction)

    def move(self, state: State, term: int) -> Move:
        if term in state.members:
            return Move((), (term,))
        entering = self.space.entering(state.members, term)
        return Move(_needs_first(entering, self.rule.requires) if entering[1:] else entering, ())

    def choose(self, state: State, targets: Responses) -> Array:
        """Return each target's next term to enter or leave, or one answer for all of them."""
        leaving = self._to_leave(state, targets)
        if leaving is _STAY:
            return self._to_enter(state, targets).terms
        if state.entries is None:
            return leaving.terms
        must_stay = leaving.terms == NO_TERM
        if not (self.rule.is_information or must_stay.any()):
            return leaving.terms
        entering = self._to_enter(state, targets)
        if self.rule.is_information:
            # A criterion takes the better of the two moves, as R's step does.
            gain = entering.evidence(self.test.scaled(self.to_enter, state), state.df_resid)
            loss = leaving.evidence(self.test.scaled(self.to_remove, state), state.df_resid)
            return np.where(must_stay | (gain > -loss), entering.terms, leaving.terms)
        return np.where(must_stay, entering.terms, leaving.terms)

    def _to_enter(self, state: State, targets: Responses) -> Choice:
        entries = state.entries
        if entries is None or len(state.members) >= min(self.rule.max_terms, len(entries.df)):
            return _STAY
        if self.space.null_model.spare_df(state.rank) <= 1 or self.test.is_perfect(state):
            return _STAY
        barred = self.space.too_wide(state, entries)
        for constraint in self.constraints:
            barred = np.append(barred, np.array(constraint.barred_from_entry(state), dtype=int))
        ratios = self.entry_ratios(state, entries, targets, barred)
        while True:
            if self.space.batches or self.space.auto_parents:
                same_df_terms = self.entry_same_df_terms(state, entries, barred)
                winners = strongest(
                    ratios, same_df_terms, differ_only_in_df=self._differ_only_in_df
                )
            else:
                threshold = self.test.scaled(self.to_enter, state)
                winners = strongest_column(ratios, threshold, state.df_resid)
            vetoed = self._vetoed(state, winners) if self.constraints else []
            if not vetoed:
                return Choice(winners, ratios, entries.df)
            ratios[vetoed] = 0.0

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        """Return the test's ratios. Under a criterion, a move that would not improve it has 0."""
        ratios = self.test.entry_ratios(state, entries, targets, barred)
        if entries.brought is not None and isinstance(self.to_enter, ByCriterion):
            criterion = self.test.scaled(self.to_enter, state)
            with np.errstate(divide="ignore", invalid="ignore"):
                whole = self.test.whole_ratios(state, entries, targets, ratios)
                gains = criterion.evidence(whole.T, entries.move_df, NO_COLUMNS).T
            ratios[gains <= 0] = 0.0
        return ratios

    def entry_same_df_terms(
        self, state: State, entries: Effects[Candidates], barred: Array
    ) -> list[SameDfTerms]:
        """Sort the terms that could enter by their test."""
        df, threshold = _without(entries.df, barred), self.test.scaled(self.to_enter, state)
        if entries.brought is None:
            return terms_by_df(df, state.df_resid, threshold, enters=True)
        plain, generated = self._by_origin(df)
        same_df_terms = terms_by_df(plain, state.df_resid, threshold, enters=True)
        threshold = self.test.scaled(self._generated_enter, state)
        for taken in np.bincount(entries.brought.df[generated > 0]).nonzero()[0].tolist():
            alike = np.where(entries.brought.df == taken, generated, 0)
            same_df_terms += terms_by_df(alike, state.df_resid - taken, threshold, enters=True)
        return same_df_terms

    def removal_same_df_terms(
        self, state: State, df: Array, *, is_crowded: bool = False
    ) -> list[SameDfTerms]:
        """Sort the terms that have ``df`` by their test."""
        threshold = self.removal_threshold(state, is_crowded)
        if is_crowded or self._generated_remove is self.to_remove:
            return terms_by_df(df, state.df_resid, threshold, enters=False)
        plain, generated = self._by_origin(df)
        of_generated = self.test.scaled(self._generated_remove, state)
        return [
            *terms_by_df(plain, state.df_resid, threshold, enters=False),
            *terms_by_df(generated, state.df_resid, of_generated, enters=False),
        ]

    def removal_threshold(self, state: State, is_crowded: bool) -> Threshold:
        threshold = self.test.scaled(self.to_remove, state)
        return Unreachable(threshold) if is_crowded else threshold

    def _by_origin(self, df: Array) -> tuple[Array, Array]:
        """Return the df of the terms that were not generated, and of those that were."""
        return np.where(self._is_generated, 0, df), np.where(self._is_generated, df, 0)

    def _vetoed(self, state: State, winners: Array) -> list[int]:
        """Return the winners that fail a slow check, and any others that were found to."""
        vetoed = []
        for term in set(winners.ravel().tolist()) - {NO_TERM}:
            found = (constraint.vetoed(state, term) for constraint in self.constraints)
            vetoed += next((terms for terms in found if term in terms), [])
        return vetoed

    def _to_leave(self, state: State, targets: Responses) -> Choice:
        removals = state.removals
        if removals is None or not state.members:
            return _STAY
        held = [term for each in self.constraints for term in each.barred_from_leaving(state)]
        if idle := self._idle(state, removals).difference(held):
            return Choice(np.array(max(idle)))
        is_crowded = len(state.members) > self.rule.max_terms
        is_done = self.test.is_perfect(state) and not is_crowded
        if self.space.null_model.spare_df(state.rank) <= 0 or is_done:
            return _STAY
        df = _without(removals.df, held) if held else removals.df
        while True:
            ratios = self.test.removal_ratios(state, removals, targets, df == 0)
            if self.space.batches or self.space.auto_parents:
                same_df_terms = self.removal_same_df_terms(state, df, is_crowded=is_crowded)
                losers = weakest(ratios, same_df_terms)
            else:
                threshold = self.removal_threshold(state, is_crowded)
                losers = weakest_column(ratios, threshold, state.df_resid)
            if not self.test.refine_removals(state, losers):
                return Choice(losers, ratios, df)

    def _idle(self, state: State, removals: Effects[Solution]) -> set[int]:
        """Return the members that leave untested, since the fit is the same without them."""
        if self.rule.direction == "backward" and self.test.is_perfect(state):
            return self.test.needless(state, removals)
        if np.count_nonzero(removals.df) == len(state.members):
            return set()
        return {term for term in state.members if not removals.df[term]}


def _needs_first(terms: tuple[int, ...], requires: Mapping[int, frozenset[int]]) -> tuple[int, ...]:
    """Keep the terms' order, except that each follows those of them that it requires."""
    waiting, ordered = list(terms), []
    while waiting:
        ready = next(t for t in waiting if requires.get(t, frozenset()).isdisjoint(waiting))
        waiting.remove(ready)
        ordered.append(ready)
    return tuple(ordered)


def _without(df: Array, terms: Array | list[int]) -> Array:
    df = df.copy()
    df[terms] = 0
    return df
