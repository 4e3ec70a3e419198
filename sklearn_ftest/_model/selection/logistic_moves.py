"""Gives the search the passes over the rows that logistic models need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.from_rows.row_vectors import RowVectors
from ..._linalg.r_factor import Counts, RFactor, merge_chunks
from ..._linalg.vectors import RFactorVectors, Vectors
from ..._search.criteria.likelihood import LikelihoodRatio, LogisticWald, ScoreTest
from ..._search.models.logistic_fits import LogisticFits, Members
from ..._stats.least_squares.fit import least_squares
from ..._stats.logistic.likelihood import working_rows
from ..logistic.fit import estimate
from ..logistic.outcomes import classes_of
from ..logistic.refits import Refits
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..regression.covariance import with_sandwich
from ..regression.passes import RowPasses
from .candidates import Problem

# Past so many columns, each step's products with the model's own cost less than all pairs do,
# if the design can be held as one matrix.
_FEW_COLUMNS, _MOST_CELLS_HELD = 128, 2**25


def logistic_test(
    problem: Problem, source: Source, options: FitOptions, criterion: str
) -> ScoreTest:
    data, space = problem.data, problem.space
    if isinstance(data, Moments):
        r_factor = recoded(data, problem.terms.coding)
        targets, counts, share = data.targets, r_factor.counts, r_factor.means[-1]
    else:
        sample, r_factor = data.sample, None
        targets, counts = sample.targets, Counts.of(sample.table.n_rows, sample.weights)
        share = np.average(sample.target, weights=sample.weights)
    classes, options = classes_of(targets, options.event), options.for_weights(problem.weight_type)
    share = share if classes == targets.classes else 1 - share
    passes = RowPasses(source, problem.terms.coding, classes=classes)
    if r_factor is not None and classes != targets.classes:
        r_factor = r_factor.with_targets(np.array([[1.0], [-1.0]]))
    rows = _Passes(problem, passes, Refits.of(passes, options, share, counts), r_factor, options)
    space.null_model = replace(space.null_model, scale=rows.refits.problem.scale)
    fits = LogisticFits(space, rows.refits.problem, rows.refits.run, rows.reweighted)
    if criterion != "f":
        return LikelihoodRatio(fits)
    if options.cov_type == "nonrobust":
        return ScoreTest(fits)
    return LogisticWald(fits, partial(rows.wald, fits))


@dataclass(frozen=True)
class _Passes:
    """``r_factor`` is that of all the candidates, if it was formed."""

    problem: Problem
    passes: RowPasses
    refits: Refits
    r_factor: RFactor | None
    options: FitOptions

    @cached_property
    def _held(self) -> Rows | None:
        rows = self.refits.rows
        if rows is None or rows.design.n_columns <= _FEW_COLUMNS:
            return None
        if (
            self.r_factor is not None
            and rows.design.n_rows * rows.design.n_dense > _MOST_CELLS_HELD
        ):
            return None
        return replace(rows, design=rows.design.stacked())

    def reweighted(self, coef: Array) -> Vectors:
        intercept, reweigh = self.options.intercept, partial(working_rows, coef, None, False)
        if self._held is not None:
            return RowVectors(reweigh(self._held), intercept)
        (r_factor,) = self.passes.reduce(partial(_r_factors, reweigh), merge_chunks)
        return RFactorVectors(r_factor, intercept)

    def wald(self, fits: LogisticFits, members: Members) -> dict[int, float]:
        """Return each term's robust chi-squared, as the table of this model's terms would.

        Separated rows show no scatter, so any term that separates some would pass. Its
        chi-squared is held to that of its likelihood ratio, at a mean precision of 1.
        """
        terms, null_model = self.problem.space.terms, self.problem.space.null_model
        columns = np.sort(terms.columns_of(members))
        if self.r_factor is not None:
            r_factor = self.r_factor.select(columns)
        else:
            r_factor = accumulate(cast(Rows, self.refits.rows).select(columns))
        linear = least_squares(r_factor, null_model.intercept, null_model.frequency)
        found = estimate(self.refits, linear, columns, self.options.firth)
        fit, _ = with_sandwich(found.fit, found.reweighing(self.passes), self.options, columns)
        statistics = {}
        for term in members:
            test = fit.test(own := np.searchsorted(columns, terms[term]))
            most = np.inf
            if np.isin(own, found.diverging).any():
                most = np.nan
                if found.maximum.penalty is not None:
                    without, full = fits.deviances(members, [members - {term}, members])
                    most = max(without - full, 0.0) / self.refits.problem.scale
            statistics[term] = np.minimum(test.f * test.df_num, most)
        return statistics


def _r_factors(reweigh: Callable[[Rows], Rows], rows: Rows, sample: Sample) -> list[RFactor]:
    return [accumulate(reweigh(rows))] if rows.design.n_rows else []
