"""All the models of a target on some terms, and the state of each."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array, row_squares
from ..._linalg.basis import Basis
from ..._linalg.index_sets import IndexSets
from ..._linalg.rounding import PERFECT_SHARE
from ..._linalg.vectors import Vectors, condensed
from ..._stats.least_squares.fit_measures import NullModel
from ..._stats.least_squares.solution import Solution
from .entry_scores import Candidates
from .parent_terms import ParentTerms
from .removal_scores import removal_scores
from .residual_sscp import ResidualSSCP
from .state import Effects, Move, State, with_hidden_df
from .term_batches import SHRINK_LIMIT, batches_of

# A removal that shrinks another coefficient's variance by this factor has cost it two digits.
_VARIANCE_SHRINK_LIMIT = 1e-4
# Generated terms are many, and often nearly aliased. Six digits are enough to rank them.
_RANKING_SHRINK_LIMIT = 1e-10
# The size of a state's Python objects, apart from its numbers.
_STATE_OVERHEAD_BYTES = 4000


class ModelSpace:
    """Builds states, from scratch or from a neighbour.

    ``responses`` has a row for each observed target; adjusted tests append rows to shift it by.
    States are cached up to ``memory`` bytes, for searches that run more than once.
    ``auto_parents`` has each generated term's parents, which enter with it if they are missing.
    """

    def __init__(
        self,
        vectors: Vectors,
        terms: IndexSets,
        null_model: NullModel,
        responses: Array | None = None,
        memory: int = 0,
        auto_parents: Mapping[int, frozenset[int]] | None = None,
    ) -> None:
        self.vectors, self.terms, self.null_model = vectors, terms, null_model
        self.responses = vectors.targets if responses is None else responses
        self.batches, self.auto_parents = batches_of(terms), auto_parents or {}
        self.parent_terms = ParentTerms.of(terms, self.auto_parents) if self.auto_parents else None
        self.hidden_df = vectors.hidden_df(terms.columns)
        self.widest_move = max(terms.widest, self.parent_terms.widest if self.parent_terms else 0)
        self.widest_move += self.hidden_df
        self._all_batches = self.batches + (self.parent_terms.batches if self.parent_terms else [])
        self.memory, self.bytes_kept = memory, 0
        self._kept: OrderedDict[tuple[frozenset[int], str], State] = OrderedDict()

    def with_vectors(self, vectors: Vectors) -> "ModelSpace":
        """Return the space of the same terms under other weights, or for another target."""
        other = copy(self)
        other.vectors, other.responses, other.memory = vectors, vectors.targets, 0
        other.null_model = replace(self.null_model, total=vectors.real_total)
        return other

    def condensed(self) -> "ModelSpace":
        """Return a space with the same tests, in which a very wide term has few columns.

        Its columns are no longer the design's, so it cannot be used with rows or for coefficients.
        """
        if self.auto_parents or not (small := condensed(self.vectors, self.terms)):
            return self
        return ModelSpace(small, small.terms(self.terms), self.null_model, memory=self.memory)

    def state(self, members: frozenset[int], direction: str) -> State:
        """Return the model of these terms, ready for a search in this direction."""
        state = self._recall(members, direction)
        if state is None:
            state = self._from_scratch(members, direction)
            self._keep(state, direction)
        return state

    def forward_state(self, members: frozenset[int], redundant: Array) -> State:
        """Return a model's state, given some columns that are known to add nothing to it."""
        return self._from_scratch(members, "forward", redundant)

    def state_of(self, basis: Basis, residuals: Array, direction: str) -> State:
        """Return the state of one-column terms, from each column's residuals and the target's."""
        grams = [batch.grams_of_rows(residuals) for batch in self.batches]
        scored = Candidates.of_squares(basis, residuals[-1:], row_squares(residuals[:-1]), grams)
        members = frozenset(self.terms.bounds.searchsorted(basis.kept).tolist())
        return self._of_candidates(members, scored, direction)

    def after(self, state: State, move: Move, direction: str) -> State:
        """Return the state that a move leads to."""
        if self.memory and (known := self._recall(move.applied_to(state.members), direction)):
            return known
        for term in move.drops:
            state = self._without(state, term, direction)
        if move.adds:
            state = self._with(state, move.adds, direction)
        self._keep(state, direction)
        return state

    def entering(self, members: frozenset[int], term: int) -> tuple[int, ...]:
        """Return the term's missing parents, in column order, and then the term."""
        if term not in self.auto_parents:
            return (term,)
        return (*sorted(self.auto_parents[term] - members), term)

    def too_wide(self, state: State, entries: Effects[Candidates]) -> Array:
        """Return the terms that would leave too few residual df to test them with."""
        spare = self.null_model.spare_df(state.rank)
        if spare > self.widest_move:
            return NO_COLUMNS
        return np.flatnonzero(entries.move_df >= spare)

    def _columns_of(self, terms: Sequence[int]) -> Array:
        if len(terms) == 1:
            return self.terms[terms[0]]
        return np.concatenate([self.terms[term] for term in terms])

    def solve(self, basis: Basis, residuals: Array | None = None) -> Solution:
        if residuals is None:
            residuals = basis.project(self.responses)[1]
        return Solution.of_basis(basis, self.responses, residuals)

    def basis_of(self, members: frozenset[int]) -> Basis:
        empty = Basis.empty(self.vectors)
        return empty.extend(self.terms.columns_of(members)) if members else empty

    def solution_of(self, state: State) -> Solution:
        """Return the model's solution, whose ``coef`` are those of its ``kept`` columns.

        ``vectors.loadings @ coef`` are those of the targets as they were given.
        """
        if state.removals is not None:
            return state.removals.origin
        candidates = self.entries_of(state).origin
        return self.solve(candidates.basis, candidates.residuals)

    def entries_of(self, state: State) -> Effects[Candidates]:
        """Return the effects of the terms outside. A backward state is refitted for them."""
        return state.entries or self.entries_of(self._from_scratch(state.members, "forward"))

    def trial(self, candidates: Candidates, terms: Sequence[int]) -> Solution:
        """Fit the candidates' model with more terms, without scoring any move from it."""
        basis = candidates.basis.extend(self._columns_of(terms))
        axes, residuals = basis.axes[len(candidates.basis.kept) :], candidates.residuals
        return self.solve(basis, residuals - residuals.dot(axes.T).dot(axes))

    def rss_of(self, solution: Solution) -> float:
        """Return the observed target's RSS, which is 0 if it is only rounding error."""
        rss = float(solution.residual_gram[0, 0])
        return 0.0 if self._may_be_perfect(rss) and solution.is_perfect else rss

    def _may_be_perfect(self, rss: float) -> bool:
        return rss <= PERFECT_SHARE * self.null_model.total or not self.null_model.total

    def _from_scratch(
        self, members: frozenset[int], direction: str, redundant: Array = NO_COLUMNS
    ) -> State:
        basis = self.basis_of(members)
        if direction == "backward":
            return self._of_solution(members, self.solve(basis), None)
        residuals = basis.project(self.responses)[1] if members else self.responses
        candidates = Candidates.of(basis, residuals, self._all_batches)
        candidates.redundant = redundant
        return self._of_candidates(members, candidates, direction)

    def _with(self, state: State, terms: Sequence[int], direction: str) -> State:
        columns = self._columns_of(terms)
        candidates = self.entries_of(state).origin.after_entry(columns, self._all_batches)
        return self._of_candidates(state.members.union(terms), candidates, direction)

    def _without(self, state: State, term: int, direction: str) -> State:
        members, columns = state.members - {term}, self.terms[term]
        larger = self.solution_of(state)
        if len(larger.aliased) and larger.replaceable[larger.rows_of(columns)].any():
            return self._from_scratch(members, direction)  # An aliased column takes its place.
        axes = None if state.entries is None else state.entries.origin.basis.axes
        solution, axes = larger.without(columns, axes)
        before = larger.inverse_diagonal[larger.position[solution.kept]]
        if np.count_nonzero(solution.inverse_diagonal < _VARIANCE_SHRINK_LIMIT * before):
            return self._from_scratch(members, direction)
        if state.entries is None or axes is None:
            return self._of_solution(members, solution, None)
        kept, rank = solution.kept, len(solution.kept)
        rounding_bound = float(self.vectors.noise[kept] @ np.sqrt(solution.inverse_diagonal))
        basis = Basis(
            self.vectors, axes[:rank], solution.inverse, kept, solution.aliased, rounding_bound
        )
        candidates = state.entries.origin.after_removal(
            basis, axes[rank:], self.responses, self._all_batches
        )
        return self._of_solution(members, solution, self._entry_scores(candidates))

    def _entry_scores(self, candidates: Candidates) -> Effects[Candidates]:
        limit = _RANKING_SHRINK_LIMIT if self.auto_parents else SHRINK_LIMIT
        effects, df = candidates.effects_and_df(self.terms, self.batches, limit)
        if self.parent_terms is None:
            return Effects(effects, with_hidden_df(df, self.terms, self.vectors), candidates)
        return Effects(
            effects,
            df,
            candidates,
            candidates.score_with_parents(effects, df, self.parent_terms, limit),
        )

    def _of_candidates(
        self, members: frozenset[int], candidates: Candidates, direction: str
    ) -> State:
        basis, entries = candidates.basis, self._entry_scores(candidates)
        if direction == "both" or self.null_model.n_targets > 1:
            solution = self.solve(basis, candidates.residuals)
            return self._of_solution(members, solution, entries, may_remove=direction == "both")
        gram = candidates.residuals.dot(candidates.residuals.T)
        rank, rss = basis.rank, gram.item(0, 0)
        if self._may_be_perfect(rss):
            rss = self.rss_of(self.solve(basis, candidates.residuals))
        return State(members, rank, self.null_model.df_resid(rank), rss, gram, entries, None)

    def _of_solution(
        self,
        members: frozenset[int],
        solution: Solution,
        entries: Effects[Candidates] | None,
        may_remove: bool = True,
    ) -> State:
        removals = removal_scores(solution, self.terms, self.batches) if may_remove else None
        rank, gram = solution.rank, solution.residual_gram
        df_resid = self.null_model.df_resid(rank)
        if self.null_model.n_targets <= 1:
            return State(members, rank, df_resid, self.rss_of(solution), gram, entries, removals)
        left = ResidualSSCP.of(solution, None if entries is None else entries.origin.residuals)
        return State(members, rank, df_resid, left.rss, gram, entries, removals, left)

    def _recall(self, members: frozenset[int], direction: str) -> State | None:
        state = self._kept.get((members, direction))
        if state is not None:
            self._kept.move_to_end((members, direction))
        return state

    def _keep(self, state: State, direction: str) -> None:
        if not self.memory:
            return
        self._kept[state.members, direction] = state
        self.bytes_kept += self._bytes_of(state)
        while self.bytes_kept > self.memory:
            self.bytes_kept -= self._bytes_of(self._kept.popitem(last=False)[1])

    def _bytes_of(self, state: State) -> int:
        # The inverse, and a few arrays the size of the effects.
        size = 8 * (state.rank**2 + 4 * len(self.responses) * len(self.terms.columns))
        if state.entries is not None:
            candidates = state.entries.origin
            size += candidates.basis.axes.nbytes + candidates.residuals.nbytes
            size += sum(gram.nbytes for gram in candidates.grams)
            if state.entries.brought is not None:
                size += state.entries.brought.values.nbytes
            if candidates.prefetch is not None:
                size += candidates.squares.nbytes * len(candidates.prefetch.fetched)
        return size + _STATE_OVERHEAD_BYTES
