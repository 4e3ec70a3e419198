"""The likelihood-ratio tests and profile intervals of a model, each of which needs refits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import interpolate

from ..._data.design.terms import Terms
from ..._linalg.arrays import Array
from ..._linalg.threads import blocks, serial_blas
from ..._stats.distributions import t_quantile
from ..._stats.glm.curvature import Start
from ..._stats.glm.firth import chi2_at_zero, maximise_penalised, profile_bounds
from ..._stats.glm.newton import SMALL_GAIN, Job, Maximum, maximise
from ..._stats.least_squares.fit import LinearFit, least_squares
from .refits import Refits

T = TypeVar("T")

# A copy of a model has no rows, and keeps its profile intervals at these levels.
_USUAL_LEVELS = (0.9, 0.95, 0.99)
# Each job holds a matrix, so those that run together have at most this many cells.
_BATCH_CELLS = 2**22


class Fitted(NamedTuple):
    """A fit with its rows. ``profiled`` has the combinations that get profile intervals."""

    refits: Refits
    terms: Terms
    fit: LinearFit
    maximum: Maximum
    profiled: Array

    def run(self, job_of: Callable[[Any], tuple[Array, Job[T]]], items: Sequence[Any]) -> list[T]:
        parts = blocks(slice(0, len(items)), max(_BATCH_CELLS // len(self.maximum.coef) ** 2, 1))
        return [found for part in parts for found in self.refits.run([*map(job_of, items[part])])]


@dataclass(eq=False)
class RatioTests:
    """The refits cost many times the fit, so each is made when it is first asked for.

    That needs the rows, which are ``fitted``. Copying, pickling and storing make the refits, and
    leave the rows behind. ``tested`` are the terms that have a test.
    """

    fitted: Fitted | None = None
    tested: tuple[int, ...] = ()
    of_terms: Array | None = None
    of_coefficients: Array | None = None
    bounds: dict[float, Array] = field(default_factory=dict)

    @property
    def has_profiles(self) -> bool:
        return self.of_coefficients is not None or bool(self.fitted and len(self.fitted.profiled))

    @serial_blas
    def term_chi2(self) -> Array:
        """Return the statistic of each term that is tested."""
        if self.of_terms is None:
            self.of_terms = self.chi2([frozenset([term]) for term in self.tested])
        return self.of_terms

    def chi2(self, hypotheses: list[frozenset[int]]) -> Array:
        """Compare the models with and without some terms, both without those that need them."""
        if (fitted := self.fitted) is None:
            return np.full(len(hypotheses), np.nan)
        ignored = [frozenset(fitted.terms.dependants(tested)) for tested in hypotheses]
        pairs = [(a, a | b) for a, b in zip(ignored, hypotheses, strict=True)]
        dropped = list({each for pair in pairs for each in pair if each})
        found = [fitted.maximum, *fitted.run(partial(_refit, fitted), dropped)]
        least = dict(zip([frozenset(), *dropped], (each.objective for each in found), strict=True))
        return np.maximum([least[smaller] - least[larger] for larger, smaller in pairs], 0.0)

    @serial_blas
    def coefficient_chi2(self) -> Array:
        """Return the statistic of each combination that is profiled."""
        if self.of_coefficients is None:
            self.of_coefficients = self._profile(chi2_at_zero)
        return self.of_coefficients

    def interval(self, estimates: Array, confidence: float) -> Array:
        """Return the lower and the upper bounds. Without rows, new levels are interpolated."""
        self._find_bounds([confidence])
        if confidence in self.bounds:
            return self.bounds[confidence]
        roots = np.append(0.0, _roots(self.bounds))
        values, order = np.vstack([estimates, *self.bounds.values()]), roots.argsort()
        return interpolate.make_interp_spline(roots[order], values[order], 2)(_roots([confidence]))

    def without_rows(self) -> "RatioTests":
        if self.fitted is None:
            return self
        if not self.has_profiles:
            return RatioTests(None, self.tested, self.term_chi2())
        self._find_bounds(_USUAL_LEVELS)
        bounds = {level: self.bounds[level] for level in _USUAL_LEVELS}
        return RatioTests(None, self.tested, self.term_chi2(), self.coefficient_chi2(), bounds)

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self.without_rows()))

    @serial_blas
    def _find_bounds(self, levels: Iterable[float]) -> None:
        if self.fitted and (levels := [level for level in levels if level not in self.bounds]):
            sides = _roots(levels).reshape(-1, 2).T
            found = np.array([self._profile(partial(profile_bounds, roots=each)) for each in sides])
            self.bounds.update(zip(levels, found.transpose(2, 0, 1), strict=True))

    def _profile(self, job: Callable[..., Job[Any]]) -> Array:
        """Run a job for each profiled combination. Aliased columns would only slow it."""
        assert self.fitted is not None
        refits, _, fit, best, profiled = self.fitted
        assert best.r_factor is not None
        kept, places = fit.solution.kept, np.append(0, fit.solution.kept + 1)
        best = best._replace(
            coef=best.coef[places], step=best.step[places], r_factor=best.r_factor.select(kept)
        )
        job = partial(job, refits.setup, best)
        return np.array(self.fitted.run(lambda row: (kept, job(row)), list(profiled[:, places])))


def _roots(levels: Iterable[float]) -> Array:
    """Return the signed roots of the statistic at each level's lower and upper bound."""
    return np.outer([t_quantile(level, np.inf) for level in levels], [-1, 1]).ravel()


def _refit(fitted: Fitted, dropped: frozenset[int]) -> tuple[Array, Job[Maximum]]:
    setup, terms, fit = fitted.refits.setup, fitted.terms, fitted.fit
    everything = np.arange(len(fit.coef))
    free = np.setdiff1d(everything, terms.columns.columns_of(dropped))
    if terms.coding.hands_on_constant(frozenset(terms.places(dropped))):
        setup = setup._replace(intercept=True)
    near = least_squares(fit.moments.select(free), setup.intercept, False)
    start = Start.of(near.solution, setup.intercept, np.arange(len(free)))
    if fitted.maximum.penalty is None:
        return free, maximise(setup, start, enough=SMALL_GAIN)
    coef = np.zeros(len(everything) + 1)
    coef[np.append(0, free + 1)] = start.coef
    return everything, maximise_penalised(setup, coef, free, enough=SMALL_GAIN / 100)
