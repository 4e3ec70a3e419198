"""Selects on random halves of the rows, and tests on the others (Meinshausen et al., 2009)."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.parallel import Parallel, delayed

from ..._data.design.matrix import coding_for
from ..._data.design.terms import Terms
from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..._linalg.r_factor import Counts
from ..._linalg.threads import serial_blas
from ..moments import moments_of, specified_coding
from ..parameters.fit_options import FitOptions
from ..progress import slow_progress
from ..regression.weights import AMBIGUITY, are_ambiguous, resolve_weight_type
from ..selection.selection import Search, check_targets
from ..summarising import check_references
from .split_tests import cluster_numbers, likelihood_p, linear_p

# Of rows or clusters: each half needs two.
_FEWEST = 4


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
    if options.cov_type == "cluster" and sample.groups is None:
        raise ValueError(
            'cov_type="cluster" needs the cluster of each row: stability_table(X, y, groups=...), '
            "with labels or the name of a column."
        )
    sample = options.design_spec.impute(sample)
    sample.check_complete()
    coding = specified_coding(sample, options.design_spec)
    check_references(coding)
    terms = Terms.of(coding.for_search(options.intercept), feature_groups)
    if sample.weights is not None:
        weights = Counts.of(sample.table.n_rows, sample.weights)
        if are_ambiguous(options.weight_type, weights, sample.dropped_rows):
            raise ValueError(f"stability_table needs an explicit weight_type. {AMBIGUITY}")
    splitting = _Splitting.of(sample, terms, search, options)
    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_splits)
    runs = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(splitting.run)(seed) for seed in seeds
    )
    counts = np.zeros(len(terms))
    p: dict[int, Array] = {}
    for split, found in enumerate(slow_progress(runs, "Splitting", "split", n_splits)):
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


@dataclass(frozen=True)
class _Splitting:
    """What the splits share.

    ``copies`` counts each row's observations, if they are split one by one. ``clusters`` numbers
    each row's cluster from 0.
    """

    sample: Sample
    terms: Terms
    search: Search
    options: FitOptions
    copies: Array | None
    clusters: Array | None

    @classmethod
    def of(cls, sample: Sample, terms: Terms, search: Search, options: FitOptions) -> "_Splitting":
        counts, copies = Counts.of(sample.table.n_rows, sample.weights), None
        weight_type = resolve_weight_type(options.weight_type, counts)
        clusters = None if sample.groups is None else cluster_numbers(sample)
        if (
            clusters is None
            and weight_type == "frequency"
            and counts.whole_weights
            and counts.weight_sum > counts.n_rows
        ):
            copies = np.asarray(sample.weights, dtype=np.int64)
        n, units = (counts.n_rows, "rows") if clusters is None else (clusters.max() + 1, "clusters")
        if n < _FEWEST:
            raise ValueError(f"stability_table needs at least {_FEWEST} {units} to split; got {n}.")
        if (product_list := terms.coding.product_list) is not None:
            # A half may lack a reference level, on which no test of a term depends.
            product_list = replace(product_list, categories=dict.fromkeys(product_list.categories))
        is_wilks = sample.targets.classes is not None and options.family is None
        settled: dict[str, Any] = {
            "weight_type": weight_type or options.weight_type,
            "target": "classes" if is_wilks else options.target,
        }
        # Each half has the whole table's candidates and knots, which owe nothing to the target.
        options = replace(options, product_list=product_list, **settled)
        return cls(sample, terms, search, options, copies, clusters)

    @serial_blas
    def run(self, seed: int) -> dict[int, float]:
        """Return the terms that one half chooses, with the other's p-values times their number."""
        in_first, in_second = self._shares(np.random.default_rng(seed))
        first = self._half(self.sample, in_first)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            try:
                chosen = sorted(self.search(first, self.options).path.chosen)
            except ValueError as refusal:
                raise ValueError(
                    f"stability_table could not select on a half of {first.table.n_rows} rows. "
                    f"{refusal}"
                ) from refusal
        if not (chosen and _has_tests(self.sample, self.options) and in_second.any()):
            return dict.fromkeys(chosen, 1.0)
        inputs = self.sample.select(sorted(self.terms.positions(chosen)))
        p = self._p_values(chosen, self._half(inputs, in_second))
        # fmin gives 1 for NaN, which is a term that cannot be tested.
        return dict(zip(chosen, np.fmin(p * len(chosen), 1.0), strict=True))

    def _shares(self, generator: np.random.Generator) -> tuple[Array, Array]:
        """Return how many of each row's observations each half has."""
        if self.copies is not None:
            drawn = generator.binomial(self.copies, 0.5)
            return drawn, self.copies - drawn
        if self.clusters is not None:
            n_clusters = self.clusters.max() + 1
            in_first = np.isin(self.clusters, generator.permutation(n_clusters)[: n_clusters // 2])
            return in_first, ~in_first
        n_rows = self.sample.table.n_rows
        order = generator.permutation(n_rows)
        if self.sample.targets.classes is None:
            rows = order[: n_rows // 2]
        else:
            by_class = order[np.argsort(self.sample.target[order], kind="stable")]
            rows = by_class[generator.integers(2) :: 2]
        in_first = np.zeros(n_rows, dtype=bool)
        in_first[rows] = True
        return in_first, ~in_first

    def _half(self, sample: Sample, shares: Array) -> Sample:
        rows = np.flatnonzero(shares)
        half = sample.take(rows)
        return half if self.copies is None else replace(half, weights=shares[rows].astype(float))

    def _p_values(self, chosen: list[int], half: Sample) -> Array:
        product_list = self.options.product_list
        if product_list is not None:
            product_list = product_list.select(sorted(self.terms.places(chosen)))
        moments = moments_of(half, coding_for(half.table, half.weights, product_list))
        terms = self.terms.chosen(chosen, moments.coding.for_model(self.options.intercept))
        test = likelihood_p if self.options.family else linear_p
        return test(terms, moments, half, self.options)
