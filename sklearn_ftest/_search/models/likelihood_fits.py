"""The likelihood fits of a space's models, which need the rows.

The least squares space still tells each term's df. Under a fit's working weights it also gives
the score tests, and a start for the fit of each neighbour.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._linalg.design_matrix import Rows
from ..._linalg.vectors import Vectors
from ..._stats.glm.curvature import Start
from ..._stats.glm.likelihood import pearson
from ..._stats.glm.newton import NO_GAIN, SMALL_GAIN, Job, Maximum, NewtonSetup, maximise
from ..._stats.glm.removal_bounds import shifts
from ..._stats.glm.separation import may_be_separated, pure_columns
from ..._stats.least_squares.solution import Solution
from .model_space import ModelSpace
from .state import State

T = TypeVar("T")
Members = frozenset[int]
# Starts hold a matrix each, so a batch of them has at most this many cells.
_BATCH_CELLS = 2**22
_LEAST_DISPERSION = 1e-3
# A bound gives up this share, and as much of one row's deviance, for the errors of the fit.
_MARGIN = 1e-3


class _Fit(NamedTuple):
    """``coef`` are the intercept's and the ``columns``'. A rough fit serves for tests only."""

    columns: Array
    coef: Array
    deviance: float
    is_rough: bool


class Working(NamedTuple):
    """The space under a model's working weights, and the model's state in it."""

    space: ModelSpace
    state: State
    coef: Array


class LikelihoodFits:
    """``run`` maximises against the rows. ``reweighted`` gives the working rows of coefficients."""

    def __init__(
        self,
        space: ModelSpace,
        setup: NewtonSetup,
        run: Callable[[Sequence[tuple[Array, Job[Any]]]], list[Any]],
        reweighted: Callable[[Array], Vectors],
        effective_n: float,
    ) -> None:
        self.effective_n, self.is_lost = effective_n, False
        self.space, self.setup, self._run, self._reweighted = space, setup, run, reweighted
        self._fits: dict[Members, _Fit] = {}
        self._working: dict[Members, Working] = {}
        self._least_rises: dict[Members, dict[int, float]] = {}
        self._dispersions: dict[Members, float] = {}
        # How much more the rows that count most vary than a model's dispersion says.
        self.inflations: dict[Members, float] = {}

    def deviances(self, near: Members, models: Sequence[Members]) -> Array:
        """Return the deviance of each of these neighbours of a model."""
        self.fit_missing(near, models)
        return np.array([self._fits[members].deviance for members in models])

    def fit_missing(self, near: Members, models: Sequence[Members]) -> bool:
        """Fit those of these neighbours that have no fit yet, and say whether there were any."""
        self.working(near)
        wanted = [members for members in dict.fromkeys(models) if members not in self._fits]
        size = max(_BATCH_CELLS // max(self.space.terms.widths[list(near)].sum(), 32) ** 2, 1)
        for first in range(0, len(wanted), size):
            self._fit(near, wanted[first : first + size], SMALL_GAIN)
        return bool(wanted)

    def least_without(self, members: Members, terms: list[int]) -> Array:
        """Return a model's deviance without each term: a lower bound, unless it has a refit."""
        (full,), smaller = self.deviances(members, [members]), [members - {t} for t in terms]
        if members not in self._least_rises:
            self._least_rises = {members: self._bound_rises(members)}
        rises, fits = self._least_rises[members], self._fits
        pairs = zip(terms, smaller, strict=True)
        return np.array([fits[m].deviance if m in fits else full + rises[t] for t, m in pairs])

    def _bound_rises(self, members: Members) -> dict[int, float]:
        solution, (columns, coef, deviance, _) = self.solution(members), self._fits[members]
        if not members or not np.array_equal(np.sort(solution.kept), columns):
            return dict.fromkeys(members, 0.0)  # Separated rows make a column seem aliased.
        lost = (solution.own_directions(self.space.terms[term]) for term in members)
        along = np.transpose([own @ solution.effects[0] @ own for own in lost])
        steps = Start.of(solution, self.setup.intercept, columns).root[:, 1:] @ along
        job = _one_pass(partial(shifts, self.setup.family, coef, steps))
        (found,) = self._run([(columns, job)])
        rises = found.least_rises * (1 - _MARGIN) - _MARGIN * self.setup.unit(deviance)
        return dict(zip(members, np.maximum(rises, 0.0).tolist(), strict=True))

    def dispersion(self, members: Members, near: Members) -> float:
        """Return the variance of an observation of unit weight: Pearson's, unless it is known."""
        if not self.setup.family.has_dispersion:
            return self.setup.scale
        if members not in self._dispersions:
            if members not in self._fits or self._fits[members].is_rough:
                self._fit(near, [members], NO_GAIN)
            columns, coef, deviance, _ = self._fits[members]
            null_model = self.space.null_model
            job = _one_pass(partial(pearson, self.setup.family, coef, null_model.frequency))
            ((squares, weighted, weight_sum),) = self._run([(columns, job)])
            # What a perfect fit leaves is rounding, which no term should be tested against.
            squares = max(squares, _LEAST_DISPERSION * self.setup.unit(deviance))
            self._dispersions[members] = null_model.variance(squares, len(columns))
            self.inflations[members] = (weighted / weight_sum) / (squares / null_model.n)
        return self._dispersions[members]

    def reaches(self, near: Members, members: Members, goal: float) -> bool:
        """Say whether a neighbour's deviance is below a goal. If not, a few steps mostly tell."""
        if members not in self._fits:
            self._fit(near, [members], NO_GAIN, goal)
        return members in self._fits and self._fits[members].deviance < goal

    def working(
        self, members: Members, near: Members | None = None, redundant: Array = NO_COLUMNS
    ) -> Working:
        """Return a model's working space. If it has no fit yet, that starts from one ``near``."""
        if members not in self._working:
            if members not in self._fits or self._fits[members].is_rough:
                self._fit(near, [members], NO_GAIN)
            coef = np.zeros(len(self.space.terms.columns) + 1)
            coef[np.append(0, self._fits[members].columns + 1)] = self._fits[members].coef
            space = self.space.with_vectors(self._reweighted(coef))
            # A step needs its own model's, and at most that of the model that it leads to.
            self._working = dict(list(self._working.items())[-2:])
            self._working[members] = Working(space, space.forward_state(members, redundant), coef)
        self._working[members] = self._working.pop(members)
        return self._working[members]

    def solution(self, members: Members, near: Members | None = None) -> Solution:
        """Return a model's coefficients, and their precision under its working weights."""
        space, state, _ = self.working(members, near)
        return space.solution_of(state)

    def separating(self, members: Members) -> list[int]:
        """Return the terms that have a coefficient which rests on rows of certain outcome."""
        plain, terms = self.space.solve(self.space.basis_of(members)), self.space.terms
        columns = may_be_separated(self.setup, self.solution(members), plain)
        return [term for term in members if np.isin(terms[term], columns).any()]

    def pure_terms(self) -> Array:
        """Return the terms with a column that separates by itself, as a pure level does."""
        terms = self.space.terms
        (is_pure,) = self._run([(np.arange(len(terms.columns)), pure_columns(self.setup.family))])
        return terms.count(is_pure).nonzero()[0]

    def _fit(
        self, near: Members | None, models: list[Members], enough: float, goal: float = np.inf
    ) -> None:
        jobs = [
            (columns, maximise(self.setup, start, enough=enough, goal=goal))
            for columns, start in (self._start(near, members) for members in models)
        ]
        for members, (columns, _), best in zip(models, jobs, self._run(jobs), strict=True):
            if best.is_lost:
                columns, best = self._fit_afresh(members, enough)
            if best.has_converged or best.deviance <= goal:
                self._fits[members] = _Fit(columns, best.coef, best.deviance, enough > NO_GAIN)

    def _fit_afresh(self, members: Members, enough: float) -> tuple[Array, Maximum]:
        """Start from the empty model, since a neighbour's huge coefficients can mislead."""
        solution = self.space.solve(self.space.basis_of(members))
        start = Start.of(solution, self.setup.intercept, columns := np.sort(solution.kept))
        start.coef[0], start.coef[1:] = self.setup.null.level, 0.0
        (best,) = self._run([(columns, maximise(self.setup, start, enough=enough))])
        self.is_lost |= best.is_lost
        return columns, best

    def _start(self, near: Members | None, members: Members) -> tuple[Array, Start]:
        """Return the columns that add rank, and a start that is one Newton step from a neighbour.

        Rows that the neighbour separates then stay where they are.
        """
        known = self._fits.get(members)
        if near is None and known:
            near = next(reversed(self._working))
        if near is not None and self.working(near).state.rank < len(self._fits[near].columns):
            near = None  # Its separated rows weigh so little that a column seems aliased.
        if near is None:
            solution = self.space.solve(self.space.basis_of(members))
        else:
            space, state, _ = self.working(near)
            if near < members:
                solution = space.trial(space.entries_of(state).origin, sorted(members - near))
            elif members < near and not len((larger := space.solution_of(state)).aliased):
                solution = larger.without(space.terms.columns_of(near - members), None)[0]
            else:
                solution = space.solve(space.basis_of(members))
        columns = np.union1d(solution.kept, known.columns if known else NO_COLUMNS)
        start = Start.of(solution, self.setup.intercept, columns)
        if known:
            start.coef[:] = 0.0
            start.coef[np.append(0, columns.searchsorted(known.columns) + 1)] = known.coef
        elif near is None:
            start.coef[0], start.coef[1:] = self.setup.null.level, 0.0
        return columns, start


def _one_pass(function: Callable[[Rows], T]) -> Job[T]:
    return (yield function)
