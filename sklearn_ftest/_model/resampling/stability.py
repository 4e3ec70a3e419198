"""Selects on random halves of the rows, and tests on the others (Meinshausen et al., 2009)."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from ..._data.design.matrix import coding_for
from ..._data.design.terms import Terms
from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..moments import moments_of, specified_coding
from ..parameters.fit_options import FitOptions
from ..selection.selection import Search, check_targets
from ..summarising import check_references
from .resamples import Resampler, repeat
from .split_tests import likelihood_p, linear_p


def stability_table(
    sample: Sample,
    search: Search,
    options: FitOptions,
    feature_groups: Any,
    n_splits: int,
    random_state: Any,
    n_jobs: int | None,
) -> pd.DataFrame:
    """Return each candidate term's ``frequency`` and ``p_split``."""
    check_scalar(n_splits, "n_splits", Integral, min_val=1)
    check_targets(sample.targets, options)
    resampler = Resampler.of(sample, options, "stability_table")
    coding = specified_coding(resampler.sample, options.design_spec)
    check_references(coding)
    terms = Terms.of(coding.for_search(options.intercept), feature_groups)
    job = partial(_split, resampler.with_candidates(terms), terms, search)
    runs = repeat(job, n_splits, random_state, n_jobs, ("Splitting", "split"))
    counts = np.zeros(len(terms))
    p: dict[int, Array] = {}
    for split, found in enumerate(runs):
        for term, value in found.items():
            counts[term] += 1
            p.setdefault(term, np.ones(n_splits))[split] = value
    are_independent = options.cov_type != "HAC"
    if not are_independent:
        warn(
            "p_split is NaN: cov_type='HAC' says that rows are correlated, so one half is no "
            "independent test of the other. Select on some periods, and fit the chosen terms on "
            "the rest."
        )
    is_tested = _has_tests(sample, options) and are_independent
    p_split = np.full(len(terms), 1.0 if is_tested else np.nan)
    if is_tested and p:
        p_split[list(p)] = np.minimum(2 * np.median(list(p.values()), axis=1), 1)
    return pd.DataFrame({"frequency": counts / n_splits, "p_split": p_split}, terms.names())


def _has_tests(sample: Sample, options: FitOptions) -> bool:
    return sample.targets.is_single or options.family is not None


def _split(
    resampler: Resampler, terms: Terms, search: Search, generator: np.random.Generator
) -> dict[int, float]:
    """Return the terms that one half chooses, with the other's p-values times their number."""
    sample, options = resampler.sample, resampler.options
    in_first, in_second = resampler.halves(generator)
    first = resampler.part(sample, in_first)
    try:
        chosen = sorted(search(first, options).path.chosen)
    except ValueError as refusal:
        raise ValueError(
            f"stability_table could not select on a half of {first.table.n_rows} rows. {refusal}"
        ) from refusal
    if not (chosen and _has_tests(sample, options) and in_second.any()):
        return dict.fromkeys(chosen, 1.0)
    half = resampler.part(sample.select(sorted(terms.positions(chosen))), in_second)
    if (product_list := options.product_list) is not None:
        product_list = product_list.select(sorted(terms.places(chosen)))
    moments = moments_of(half, coding_for(half.table, half.weights, product_list))
    test = likelihood_p if options.family else linear_p
    p = test(
        terms.chosen(chosen, moments.coding.for_model(options.intercept)), moments, half, options
    )
    # fmin gives 1 for NaN, which is a term that cannot be tested.
    return dict(zip(chosen, np.fmin(p * len(chosen), 1.0), strict=True))
