"""Constraints: each bars some moves, and gives the reason if that ends the search."""

import math
from collections.abc import Mapping

import numpy as np

from ..._linalg.arrays import Array
from ..._stats.least_squares.extra_sum_of_squares import ExtraSumOfSquares, gvif
from ..._stats.least_squares.solution import Solution
from ..criteria.base import MoveTest
from ..criteria.ranking import TIE
from ..models.parent_terms import ParentTerms
from ..models.removal_scores import removal_scores
from ..models.state import State
from ..rule import Rule, Stop


class Constraint:
    """By itself, it bars nothing."""

    reason: Stop

    def barred_from_entry(self, state: State) -> list[int]:
        return []

    def barred_from_leaving(self, state: State) -> list[int]:
        return []

    def vetoed(self, state: State, term: int) -> list[int]:
        """Make a check that is too slow for every term. Return all that are known to fail it."""
        return []


class Include(Constraint):
    """Some terms never leave."""

    reason = Stop.INCLUDE

    def __init__(self, terms: frozenset[int]) -> None:
        self.terms = list(terms)

    def barred_from_leaving(self, state: State) -> list[int]:
        return self.terms


class Hierarchy(Constraint):
    """A term is in the model only while those that it requires are."""

    reason = Stop.REQUIRES

    def __init__(self, rule: Rule) -> None:
        self.requires = rule.requires
        self._waits_for = {}
        for term, needs in rule.requires.items():
            if brought := rule.auto_parents.get(term):
                needs = (
                    needs.union(*(rule.requires.get(parent, ()) for parent in brought)) - brought
                )
            if needs:
                self._waits_for[term] = needs

    def barred_from_entry(self, state: State) -> list[int]:
        return [term for term, needs in self._waits_for.items() if not needs <= state.members]

    def barred_from_leaving(self, state: State) -> list[int]:
        return [need for term in state.members for need in self.requires.get(term, ())]


class Room(Constraint):
    """A generated term enters only if the model has room for its parents too."""

    reason = Stop.MAX_FEATURES

    def __init__(self, parent_terms: ParentTerms, max_terms: float) -> None:
        self.parent_terms, self.max_terms = parent_terms, max_terms

    def barred_from_entry(self, state: State) -> list[int]:
        spare = self.max_terms - len(state.members) - 1
        return np.flatnonzero(self.parent_terms.n_missing(state.members) > spare).tolist()


class MaxVif(Constraint):
    """No entry takes a VIF past the limit, or makes another term redundant.

    What a curve or an interaction shares with its own parents is no inflation.
    """

    reason = Stop.MAX_VIF

    def __init__(self, test: MoveTest, limit: float, parents: Mapping[int, frozenset[int]]) -> None:
        self.test, self.space = test, test.space
        self.limit, self.parents = limit * (1 + TIE), parents
        # An adjusted test asks about the same entry many times.
        self._verdicts: dict[tuple[frozenset[int], int], bool] = {}

    def barred_from_entry(self, state: State) -> list[int]:
        """Return the single columns whose own VIF would be too high."""
        if self.test.refits:
            return []
        space, terms = self.space, self.space.terms
        own = terms.sum(space.vectors.squares / space.entries_of(state).origin.squares)
        past = np.flatnonzero((terms.widths == 1) & (own > self.limit)).tolist()
        return [term for term in past if term not in self.parents]

    def vetoed(self, state: State, term: int) -> list[int]:
        key = state.members, term
        if key not in self._verdicts:
            entering, old = self.space.entering(state.members, term), list(state.members)
            larger = self.test.solution(state, entering)
            # A term made redundant has a VIF of NaN, which counts as past the limit.
            is_past = ~(
                self._vifs(larger, state.members.union(entering))[[*old, *entering]] <= self.limit
            )
            if is_past[: len(old)].any():
                # A term that began past the limit bars nothing.
                before = self._vifs(self.test.solution(state), state.members)
                is_past[: len(old)] &= before[old] <= self.limit
            self._verdicts[key] = bool(is_past.any())
        return [term] if self._verdicts[key] else []

    def _vifs(self, solution: Solution, members: frozenset[int]) -> Array:
        """Return each term's VIF; for several columns, the GVIF's df-th root. NaN with no df."""
        terms = self.space.terms
        df = removal_scores(solution, terms, self.space.batches).df
        of_columns = np.zeros(len(terms.columns))
        of_columns[solution.kept] = solution.vif
        vifs = np.where(df > 0, terms.sum(of_columns), np.nan)
        for term in terms.groups:
            if df[term]:
                vifs[term] = np.exp(ExtraSumOfSquares.of(solution, terms[term]).log_gvif / df[term])
        for term in members:
            parents = self.parents.get(term, frozenset()) & members
            children = {t for t in members if term in self.parents.get(t, ())}
            if parents or children:
                # What a term adds to its parents is the same for any reference level or origin.
                given = terms.columns_of(sorted(parents))
                others = terms.columns_of(sorted(members - children - parents - {term}))
                vifs[term] = gvif(solution, terms[term], given, others)
        return vifs


class Signs(Constraint):
    """No entry leaves a named coefficient with the other sign.

    Each row of ``signed`` turns the search's coefficients into one that must not be negative.
    """

    reason = Stop.SIGNS

    def __init__(self, test: MoveTest, signed: Array) -> None:
        self.test, self.signed = test, signed

    def vetoed(self, state: State, term: int) -> list[int]:
        larger = self.test.solution(state, self.test.space.entering(state.members, term))
        return [term] if (self.signed[:, larger.kept] @ larger.coef[0] < 0).any() else []


def constraints_of(test: MoveTest, rule: Rule) -> list[Constraint]:
    space = test.space
    constraints: list[Constraint] = []
    if rule.include:
        constraints.append(Include(rule.include))
    if rule.requires:
        constraints.append(Hierarchy(rule))
    if space.parent_terms is not None and rule.max_terms < math.inf:
        constraints.append(Room(space.parent_terms, rule.max_terms))
    if rule.max_vif is not None:
        constraints.append(MaxVif(test, rule.max_vif, rule.parents))
    return constraints
