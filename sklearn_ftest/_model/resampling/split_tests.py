"""Type II p-values of chosen terms, from rows that had no part in the choice."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from ..._data.design.terms import Terms
from ..._data.reading.clusters import cluster_ways
from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource, Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._stats.covariance.jackknife import with_jackknife
from ..._stats.distributions import f_tail
from ..._stats.least_squares.fit import LinearFit, least_squares
from ..absorbing.absorption import absorb
from ..glm.fit import estimate, likelihood_model
from ..glm.refits import Refits
from ..inference.tables import term_table, type_two_test
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..regression.covariance import with_errors
from ..regression.model import solve
from ..regression.passes import RowPasses


def cluster_numbers(sample: Sample) -> Array:
    labels, *others = cluster_ways(sample)
    if others:
        raise ValueError(
            "groups has two columns, but no resample keeps two-way clusters whole. Give "
            "one of them: the result then allows for that way alone."
        )
    return pd.factorize(labels)[0]


def linear_p(terms: Terms, moments: Moments, half: Sample, options: FitOptions) -> Array:
    """Test with HC3 or clustered errors."""
    options = replace(options, cov_type="HC3")
    source, absorption = cast(Source, MemorySource.of(half)), None
    if options.absorbed:
        known = replace(options, product_list=moments.coding.product_list)
        source, moments, absorption = absorb(source, known)
        half, terms = (
            source.require_sample("absorb"),
            terms.chosen([*range(len(terms))], moments.coding),
        )
    coding, fit = solve(moments, options, None if absorption else half)
    passes = RowPasses(source, coding, absorption=absorption)
    if half.groups is None:
        fit = with_errors(fit, passes, options)
    elif fit.variance > 0:
        # The errors of cov_type="cluster" are too small for few or unequal clusters.
        fit = with_jackknife(fit, cast(Rows, passes.in_memory), cluster_numbers(half))
    return _wald_p(terms, fit, fit.df_inference)


def likelihood_p(terms: Terms, moments: Moments, half: Sample, options: FitOptions) -> Array:
    """Test by likelihood ratio or, where the likelihood is not trusted, as `linear_p` does."""
    # With an exposure, equal counts still have different rates.
    if not (np.ptp(half.target) if half.offset is None else half.target.any()):
        return np.ones(len(terms))
    source, coding, intercept = MemorySource.of(half), terms.coding, options.intercept
    frequency = half.weights is not None and options.weight_type == "frequency"
    are_counts = frequency or half.weights is None
    if half.groups is None and are_counts and options.cov_type in ("auto", "nonrobust"):
        return term_table(likelihood_model(terms, moments, source, options))["p"].to_numpy()
    passes, r_factor = RowPasses(source, coding), recoded(moments, coding)
    robust = replace(options, cov_type="HC3")
    refits = Refits.of(passes, robust, half.target_name, r_factor.means[-1], r_factor.counts)
    linear = least_squares(r_factor, intercept, frequency)
    found = estimate(refits, linear, np.arange(coding.n_columns))
    working = partial(found.working_rows, refits.setup.family)
    if half.groups is None:
        fit = with_errors(found.fit, passes.reweighed(working), robust)
    else:
        fit = with_jackknife(found.fit, working(half.rows(coding)), cluster_numbers(half))
    p = _wald_p(
        terms, fit, found.fit.df_inference if fit.n_clusters is None else fit.n_clusters - 1
    )
    # Separated rows show no scatter, so robust errors that rest on them are too small.
    is_lost = [np.isin(terms.columns[term], found.diverging).any() for term in range(len(terms))]
    return np.where(is_lost, np.nan, p)


def _wald_p(terms: Terms, fit: LinearFit, df: float) -> Array:
    p, of_columns = np.empty(len(terms)), f_tail(fit.t**2, 1, df)
    is_entangled = terms.coding.full or terms.coding.shifts or len(fit.solution.aliased)
    for term in range(len(terms)):
        columns, tested = terms.columns[term], frozenset([term])
        if len(columns) == 1 and not is_entangled and not terms.dependants(tested):
            p[term] = of_columns[columns[0]]  # The fit already has this test.
        else:
            test = type_two_test(terms, fit, tested).test
            p[term] = f_tail(test.f, test.df_num, df)
    return p
