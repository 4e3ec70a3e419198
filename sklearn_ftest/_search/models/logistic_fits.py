"""The logistic fits of a space's models, which need the rows.

The least squares space still tells each term's df. Under a fit's working weights it also gives
the score tests, and a start for the fit of each neighbour.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.vectors import Vectors
from ..._stats.logistic.newton import Maximisation, Maximum, Problem, Start, maximise
from .model_space import ModelSpace

Members = frozenset[int]
# Starts hold a matrix each, so a batch of them has at most this many cells.
_BATCH_CELLS = 2**22
# A last step that moves a coefficient by more than this may be on its way to infinity.
_DRIFT = 1e-2


class _Fit(NamedTuple):
    columns: Array
    coef: Array
    deviance: float
    has_drifted: bool


class LogisticFits:
    """``run`` maximises against the rows. ``reweighted`` gives the working rows of coefficients."""

    def __init__(
        self,
        space: ModelSpace,
        problem: Problem,
        run: Callable[[Sequence[tuple[Array, Maximisation]]], list[Maximum]],
        reweighted: Callable[[Array], Vectors],
    ) -> None:
        self.space, self._problem, self._run, self._reweighted = space, problem, run, reweighted
        self.scale = problem.scale
        self._fits: dict[Members, _Fit] = {}
        self._weighted: dict[Members, ModelSpace] = {}

    def deviances(
        self, near: Members, models: Sequence[Members], *, is_final: bool = False
    ) -> Array:
        """Return the deviance of each model. ``is_final`` asks for its coefficients in full too."""
        if wanted := [members for members in dict.fromkeys(models) if members not in self._fits]:
            space = self.weighted(near)
            size = max(_BATCH_CELLS // max(space.terms.widths[list(near)].sum(), 32) ** 2, 1)
            for first in range(0, len(wanted), size):
                batch = wanted[first : first + size]
                self._fit(batch, [self._start(space, members) for members in batch], is_final)
        return np.array([self._fits[members].deviance for members in models])

    def reaches(self, near: Members, members: Members, goal: float) -> bool:
        """Say whether a model's deviance is below a goal. If not, a rough fit mostly shows it."""
        if members not in self._fits:
            start, columns = self._start(self.weighted(near), members), self._columns(members)
            job = maximise(self._problem, start, needs_hessian=True, goal=goal)
            (best,) = self._run([(columns, job)])
            if not best.has_converged and best.deviance > goal:
                return False
            self._keep(members, best)
        return self._fits[members].deviance < goal

    def deviance(self, members: Members) -> float:
        if members not in self._fits:
            self._fit_afresh(members)
        return self._fits[members].deviance

    def weighted(self, members: Members) -> ModelSpace:
        """Return the space at a model's working weights. Its fit there is the logistic one."""
        if members not in self._weighted:
            # Under separation, each start from a neighbour would run further than the last.
            if members not in self._fits or self._fits[members].has_drifted:
                self._fit_afresh(members)
            fit, coef = self._fits[members], np.zeros(len(self.space.terms.columns) + 1)
            coef[np.append(0, fit.columns + 1)] = fit.coef
            # A step needs its own model's, and at most that of the model that it leads to.
            self._weighted = dict(list(self._weighted.items())[-2:])
            self._weighted[members] = self.space.with_vectors(self._reweighted(coef))
        return self._weighted[members]

    def _columns(self, members: Members) -> Array:
        return np.sort(self.space.terms.columns_of(members))

    def _start(self, space: ModelSpace, members: Members) -> Start:
        solution = space.solve(space.basis_of(members))
        return Start.of(solution, self._problem.intercept, self._columns(members))

    def _fit_afresh(self, members: Members) -> None:
        start = self._start(self.space, members)
        null = np.append(self._problem.null_level, np.zeros(len(start.coef) - 1))
        self._fit([members], [start._replace(coef=null)], True)

    def _fit(self, models: list[Members], starts: list[Start], is_final: bool) -> None:
        jobs = [
            (self._columns(members), maximise(self._problem, start, needs_hessian=is_final))
            for members, start in zip(models, starts, strict=True)
        ]
        for members, best in zip(models, self._run(jobs), strict=True):
            self._keep(members, best)

    def _keep(self, members: Members, best: Maximum) -> None:
        has_drifted = bool(np.abs(best.step).max() > _DRIFT)
        coef = best.coef if has_drifted else best.coef + best.step
        self._fits[members] = _Fit(self._columns(members), coef, best.deviance, has_drifted)
