"""Corrects a model's fit for optimism, by the bootstrap (Harrell, Lee and Mark, 1996)."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource
from ..._linalg.arrays import Array
from ..._stats.performance import calibration_slope, performance
from ..from_estimator import Record
from ..glm.fit import fit_likelihood
from ..glm.outcomes import classes_of
from ..parameters.fit_options import FitOptions
from ..regression.model import fit_model
from .resamples import Resampler, quietly, repeat

# A fit or a search, as a function of rows that are already read.
Fit = Callable[[Sample, FitOptions], Record]


def fit_every_term(sample: Sample, options: FitOptions) -> Record:
    fit = fit_likelihood if options.family else fit_model
    return fit(MemorySource.of(sample), options)


def validation_table(
    sample: Sample,
    fit: Fit,
    options: FitOptions,
    n_resamples: int,
    random_state: Any,
    n_jobs: int | None,
) -> pd.DataFrame:
    """Return each measure's ``apparent``, ``optimism`` and ``corrected``."""
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    if options.cov_type == "HAC" and sample.groups is None:
        raise ValueError(
            'cov_type="HAC" says that rows are correlated, so they cannot be drawn one by one. '
            "Give validation_table groups that label blocks of consecutive periods."
        )
    resampler = Resampler.of(sample, options, "validation_table")
    record = quietly(fit, sample, options)
    record.require_model("validation_table")
    resampler = resampler.with_candidates(record.terms)
    apparent = pd.Series(quietly(_measures, resampler, record, slice(None), resampler.sample)[1])
    job = partial(_optimism, resampler, fit, apparent["slope"])
    runs = list(repeat(job, n_resamples, random_state, n_jobs, ("Resampling", "draw")))
    refusals = [run for run in runs if isinstance(run, ValueError)]
    if 2 * len(refusals) > n_resamples:
        raise ValueError(
            f"validation_table could not fit {len(refusals)} of {n_resamples} resamples. "
            f"{refusals[0]}"
        ) from refusals[0]
    optimism = pd.DataFrame([run for run in runs if isinstance(run, dict)]).mean()
    table = pd.DataFrame({"apparent": apparent, "optimism": optimism})
    table["corrected"] = apparent - optimism
    table.attrs["n_resamples"] = n_resamples - len(refusals)
    return table


def _optimism(
    resampler: Resampler, fit: Fit, slope: float, generator: np.random.Generator
) -> dict[str, float] | ValueError:
    """Return how much better a resample's model does on its own rows than on all of them."""
    rows, drawn = resampler.bootstrap(generator)
    try:
        record = fit(drawn, resampler.options)
    except ValueError as refusal:  # It has lost a class, for example.
        return refusal
    own, tested = _measures(resampler, record, rows, drawn)
    # A resample that separates has no slope of its own. Otherwise it is the apparent one.
    return {name: value - tested[name] for name, value in (own | {"slope": slope}).items()}


def _measures(
    resampler: Resampler, record: Record, rows: Array | slice, drawn: Sample
) -> tuple[dict[str, float], dict[str, float]]:
    """Measure a model on the rows that it was fitted to, and on all the rows."""
    sample, family, predictor = resampler.sample, resampler.options.family, record.predictor
    table, y = sample.table, sample.target
    if family and classes_of(sample.targets, family) != sample.targets.classes:
        y = 1 - y  # The indicator of the event.
    if predictor.positions is not None:
        table = table.select(predictor.positions)
    effects = predictor.effects.terms(sample.absorbed, FitOptions()) if predictor.effects else {}
    line = predictor.evaluate(table, sum(effects.values()), sample.absorbed)
    if family:
        line = family.for_new_rows(line, y, rows)
    offset = 0.0 if sample.offset is None else sample.offset
    eta, slope = line + offset, calibration_slope(family, y, line, offset, sample.weights)
    own = performance(family, y[rows], eta[rows], drawn.weights)
    return own, performance(family, y, eta, sample.weights) | {"slope": slope}
