"""The robust Wald statistic of every move from a model, from one pass over the rows."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.threads import blocks
from ..._stats.covariance.extensions import Extensions, ExtensionScores, Leverages
from ..._stats.covariance.scores import Meat, Scores
from ..._stats.least_squares.axes import Axes
from ..._stats.least_squares.sandwich import Sandwich, variance_floor, with_level
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.model_space import ModelSpace
from ..models.state import Effects, State

# Candidates are projected in blocks of about this many cells, which bounds the memory.
_BLOCK_CELLS = 2**18


class RobustMoves:
    """``meat_of`` makes the pass, with residuals divided by this ``power`` of 1 - leverage.

    A statistic is NaN where the test is undefined. ``n_clusters`` is known after the first pass.
    ``n_rows`` is given for rows in memory.
    """

    def __init__(
        self, space: ModelSpace, meat_of: Callable[[Scores], Meat], power: float, n_rows: int = 0
    ) -> None:
        self._n_rows, self._inverse = n_rows, np.empty((0, 0))
        self.space, self._meat_of, self._power = space, meat_of, power
        self.n_clusters: int | None = None

    def of_entries(self, state: State, terms: Array, *, is_score: bool = False) -> Array:
        """Test each of these terms in the model that it and its missing parents would make.

        A score test takes its residuals from that model without the term.
        """
        space, entries = self.space, self.space.entries_of(state)
        solution = space.solve(entries.origin.basis, entries.origin.residuals)
        batches = self._batches(state, entries, terms)
        if not batches:
            return np.full(len(terms), np.nan)
        read = np.unique(np.concatenate([solution.kept, *(c.ravel() for _, c, _ in batches)]))
        extensions = tuple(
            self._extensions(entries.origin, columns, df, read) for _, columns, df in batches
        )
        axes, known = self._axes(solution, read), self._known_leverages(solution)
        scores = ExtensionScores(axes, self._power, read, extensions, is_score, known)
        floor = variance_floor(state.rss, space.null_model.total)
        statistics = np.full(len(space.terms), np.nan)
        tests = scores.wald(self._pass(scores), state.df_resid, floor)
        if known is not None:
            known.n_axes, self._inverse = len(solution.kept), solution.inverse
        for (members, _, _), wald in zip(batches, tests, strict=True):
            statistics[members] = wald
        return statistics[terms]

    def of_members(self, state: State, solution: Solution) -> Array:
        """Test every term of the model, given the others."""
        return self.tests(solution, self.sandwich(state, solution), state.members)

    def sandwich(self, state: State, solution: Solution) -> Sandwich:
        """Return the covariance along the model's axes, and along the mean without an intercept."""
        axes = self._axes(solution, read := np.sort(solution.kept))
        if not self._power:
            axes = axes._replace(level=self.space.vectors.weight_sum**-0.5)
        floor = variance_floor(state.rss, self.space.null_model.total)
        return self._pass(Scores(axes, self._power, read)).sandwich(state.df_resid, floor)

    def tests(self, solution: Solution, sandwich: Sandwich, members: frozenset[int]) -> Array:
        terms = self.space.terms
        by_column = np.zeros(len(terms.columns))
        by_column[solution.kept] = (solution.coef[0] / sandwich.slope_errors(solution)) ** 2
        statistics = terms.sum(by_column)
        for term in members.intersection(terms.groups):
            if len(own := solution.own_directions(terms[term])):
                statistics[term] = sandwich.wald(with_level(own), own @ solution.effects[0])
        return statistics

    def _known_leverages(self, solution: Solution) -> Leverages | None:
        """An entry only adds axes, so the leverages of rows in memory are kept up to date."""
        if not (self._power and self._n_rows):
            return None
        size = len(self._inverse)
        if not (size and np.array_equal(solution.inverse[:size, :size], self._inverse)):
            self._leverages = Leverages(np.zeros(self._n_rows))
        return self._leverages

    def _pass(self, scores: Scores) -> Meat:
        meat = self._meat_of(scores)
        self.n_clusters = meat.n_clusters
        return meat

    def _axes(self, solution: Solution, read: Array) -> Axes:
        """Return the model's axes, for rows of which only these columns are read."""
        vectors, null_model = self.space.vectors, self.space.null_model
        means, remainders = vectors.centre[:, np.append(read, -1)]
        level = null_model.intercept / vectors.weight_sum**0.5
        kept, effects = np.searchsorted(read, solution.kept), solution.effects[0]
        return Axes(level, means, remainders, kept, solution.inverse, effects, null_model.frequency)

    def _batches(
        self, state: State, entries: Effects[Candidates], terms: Array
    ) -> list[tuple[Array, Array, int]]:
        """Sort the terms by shape, with the columns that would add rank and the df tested."""
        space, basis = self.space, entries.origin.basis
        sets = space.terms
        is_single = (sets.widths[terms] == 1) & (entries.move_df[terms] == 1)
        is_new = np.isfinite(entries.origin.squares)
        is_new[entries.origin.redundant] = False
        by_shape = defaultdict(list)
        for term in terms[~is_single].tolist():
            columns = np.concatenate([sets[t] for t in space.entering(state.members, term)])
            columns = columns[is_new[columns]]
            if len(columns) > entries.move_df[term]:
                columns = basis.extend(columns).kept[len(basis.kept) :]
            if df := int(np.isin(columns, sets[term]).sum()):
                by_shape[len(columns), df].append((term, columns))
        batches = [
            (np.array([term for term, _ in same]), np.array([columns for _, columns in same]), df)
            for (_, df), same in by_shape.items()
        ]
        if len(singles := terms[is_single]):
            batches.append((singles, sets.columns[sets.bounds[singles], None], 1))
        return batches

    def _extensions(
        self, candidates: Candidates, columns: Array, df: int, read: Array
    ) -> Extensions:
        vectors, (count, width) = self.space.vectors, columns.shape
        basis, slopes, corners, effects = candidates.basis, [], [], []
        for part in blocks(slice(0, count), max(_BLOCK_CELLS // (width * len(vectors.target)), 1)):
            shared, left = basis.project(vectors.of(columns[part].ravel()))
            left = left.reshape(-1, width, left.shape[1])
            slopes.append(shared @ basis.inverse.T)
            corners.append(np.linalg.inv(np.linalg.qr(left.mT, mode="r")).mT)
            effects.append(np.vecdot(corners[-1], (left @ candidates.residuals[0])[:, None]))
        places = np.searchsorted(read, columns)
        return Extensions(places, np.vstack(slopes), np.vstack(corners), np.vstack(effects), df)
