"""Gives a fit the errors that ``cov_type`` names, from a second pass over the rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..._data.design.coding import Coding
from ..._data.messages import quoted, warn
from ..._data.reading.clusters import cluster_ways
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import NO_COLUMNS, Array
from ..._linalg.design_matrix import Rows
from ..._stats.covariance import hac, hc
from ..._stats.covariance.repair import semidefinite
from ..._stats.covariance.scores import LEVERAGE_POWERS, Meat, Scores
from ..._stats.least_squares.fit import LinearFit
from ..._stats.least_squares.fit_measures import NullModel
from ..parameters.fit_options import FitOptions
from .cluster_covariance import ClusterScores, add_scores, cluster_scores, clustered_meat
from .fit_warnings import warn_of_robust_gaps
from .passes import RowPasses


def check_second_pass(source: Source | None, options: FitOptions) -> None:
    if source and options.family:
        source.require_rereading("A likelihood fit")
    if options.cov_type == "nonrobust":
        return
    if source is None or (source.is_chunk and options.cov_type == "cluster"):
        raise ValueError(
            f"cov_type={options.cov_type!r} needs a second pass over the rows, which moments and "
            'chunks cannot give. Use fit, which also takes Dask data, or cov_type="nonrobust".'
        )
    if options.cov_type == "HAC":
        source.require_memory('cov_type="HAC", which follows the order of the rows,')
    if options.cov_type == "cluster" and (source.sample or source).groups is None:
        raise ValueError(
            'cov_type="cluster" needs the cluster of each row: fit(X, y, groups=...), with labels '
            "or the name of a column. Under metadata routing, also set_fit_request(groups=True)."
        )


def with_errors(
    fit: LinearFit, passes: RowPasses | None, options: FitOptions, diverging: Array = NO_COLUMNS
) -> LinearFit:
    """Give the fit any robust errors, and warn of those that it lacks for a finite estimate."""
    if passes is None or options.cov_type == "nonrobust" or not fit.variance > 0:
        return fit
    fit, n_exact = with_sandwich(fit, passes, options)
    if options.cov_type == "cluster":
        fit = _repaired(fit)
        _warn_of_few_clusters(fit, passes.coding, diverging)
    else:
        warn_of_robust_gaps(n_exact, fit, passes.coding)
    return fit


def with_sandwich(
    fit: LinearFit, passes: RowPasses, options: FitOptions, columns: Array | None = None
) -> tuple[LinearFit, int]:
    """Return the fit of these columns with robust errors, and how many rows have leverage 1."""
    scores = Scores(fit.axes, leverage_power(options), columns)
    meat = meat_of(scores, passes, options, fit.null_model)
    return fit.with_sandwich(meat.sandwich(fit.df_resid)), len(meat.leverage_one_rows)


def leverage_power(options: FitOptions) -> float:
    return LEVERAGE_POWERS.get(options.cov_type, 0.0)


def meat_of(scores: Scores, passes: RowPasses, options: FitOptions, null_model: NullModel) -> Meat:
    """Sum the products of the scores as ``cov_type`` says, in one pass."""
    n = null_model.n
    if options.cov_type == "HAC":
        lagged = partial(_lagged_meat, scores, options.max_lag, null_model)
        return passes.reduce(lagged, hc.add_shares, scores.columns)
    if options.cov_type != "cluster":
        meat = passes.reduce(partial(_independent_meat, scores), hc.add_shares, scores.columns)
        return meat._replace(numerator=n) if options.cov_type == "HC1" else meat
    total = passes.reduce(partial(_cluster_scores, scores), add_scores, scores.columns)
    meat = clustered_meat(scores, total, n)
    if options.family is not None:
        # This leaves a correction of G / (G - 1) alone, as in Stata's logit and R's vcovCL.
        return meat._replace(products=meat.products * meat.scale(n - 1), numerator=None)
    return meat._replace(nested_df=null_model.absorbed.nested_df)


def too_many_restrictions(n_restrictions: int, n_clusters: int | None) -> str | None:
    """Say why clustered errors cannot test this many restrictions, if they cannot."""
    if n_clusters is None or n_restrictions < n_clusters:
        return None
    return (
        f"The test has {n_restrictions} restrictions, but {n_clusters} clusters can test at "
        f"most {n_clusters - 1} at once. Test fewer coefficients together, or use more clusters."
    )


def _independent_meat(scores: Scores, rows: Rows, sample: Sample) -> Meat:
    return hc.independent_meat(scores, rows)


def _cluster_scores(scores: Scores, rows: Rows, sample: Sample) -> ClusterScores:
    return cluster_scores(scores, rows, cluster_ways(sample))


def _repaired(fit: LinearFit) -> LinearFit:
    if (sandwich := fit.sandwich) is None or not sandwich.two_way_counts:
        return fit
    has_intercept = fit.null_model.intercept and not fit.null_model.absorbed.df
    covariance = semidefinite(sandwich.covariance, fit.axes, has_intercept)
    if covariance is not sandwich.covariance:
        warn(
            "The two-way clustered covariance had negative eigenvalues, which were set to zero. "
            "Joint tests may be NaN or far too large. One way has too few clusters for this many "
            "coefficients, or the model has its indicators: consider clustering on the other alone."
        )
    return fit.with_sandwich(replace(sandwich, covariance=covariance))


def _warn_of_few_clusters(fit: LinearFit, coding: Coding, diverging: Array) -> None:
    if reason := too_many_restrictions(fit.rank, fit.n_clusters):
        warn(f"The F of the whole model is NaN. {reason}")
    names, kept = coding.column_names(), np.setdiff1d(fit.solution.kept, diverging)
    if lost := [names[j] for j in kept[np.isnan(fit.stderr[kept])]]:
        warn(
            f"The clustered errors of {quoted(lost)} are NaN: each rests on single clusters, as "
            "the indicator of a cluster does."
        )


def _lagged_meat(
    scores: Scores, max_lag: int | None, null_model: NullModel, rows: Rows, sample: Sample
) -> Meat:
    n = null_model.n
    if sample.weights is not None and null_model.frequency and (sample.weights % 1).any():
        raise ValueError(
            'With cov_type="HAC", frequency weights count consecutive rows, so they must be whole '
            'numbers. Round them, or use weight_type="precision".'
        )
    if max_lag is not None and max_lag >= n:
        raise ValueError(f"max_lag={max_lag} must be less than the number of rows, {n:,.0f}.")
    lag = hac.default_lag(n) if max_lag is None else int(max_lag)
    return hac.lagged_meat(scores, rows, lag, n)
