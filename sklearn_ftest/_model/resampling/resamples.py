"""Halves and bootstrap samples of a table: of its clusters, its rows, or their observations."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from ..._data.design.terms import Terms
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..._linalg.r_factor import Counts
from ..._linalg.threads import serial_blas
from ..parameters.fit_options import FitOptions
from ..progress import slow_progress
from ..regression.weights import AMBIGUITY, are_ambiguous, resolve_weight_type
from .split_tests import cluster_numbers

T = TypeVar("T")

# Of rows or clusters: each half needs two.
_FEWEST = 4


@dataclass(frozen=True)
class Resampler:
    """Imputed rows, and the options that fit a part of them.

    ``copies`` counts each row's observations, if they are drawn one by one. ``clusters`` numbers
    each row's cluster from 0.
    """

    sample: Sample
    options: FitOptions
    copies: Array | None
    clusters: Array | None

    @classmethod
    def of(cls, sample: Sample, options: FitOptions, feature: str) -> "Resampler":
        if options.cov_type == "cluster" and sample.groups is None:
            raise ValueError(
                f'cov_type="cluster" needs the cluster of each row: {feature}(X, y, groups=...), '
                "with labels or the name of a column."
            )
        sample = options.design_spec.impute(sample)
        sample.check_complete()
        counts, copies = Counts.of(sample.table.n_rows, sample.weights), None
        if are_ambiguous(options.weight_type, counts, sample.dropped_rows):
            raise ValueError(f"{feature} needs an explicit weight_type. {AMBIGUITY}")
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
            raise ValueError(f"{feature} needs at least {_FEWEST} {units} to split; got {n}.")
        is_wilks = sample.targets.classes is not None and options.family is None
        settled: dict[str, Any] = {
            "weight_type": weight_type or options.weight_type,
            "target": "classes" if is_wilks else options.target,
        }
        return cls(sample, replace(options, **settled), copies, clusters)

    def with_candidates(self, terms: Terms) -> "Resampler":
        """Give each part the whole table's terms and knots, which owe nothing to the target."""
        if (product_list := terms.coding.product_list) is not None:
            # A part may lack a reference level, on which no prediction or test of a term depends.
            product_list = replace(product_list, categories=dict.fromkeys(product_list.categories))
        return replace(self, options=replace(self.options, product_list=product_list))

    def halves(self, generator: np.random.Generator) -> tuple[Array, Array]:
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

    def part(self, sample: Sample, shares: Array) -> Sample:
        """Return the rows that have a share."""
        rows = np.flatnonzero(shares)
        part = sample.take(rows)
        return part if self.copies is None else replace(part, weights=shares[rows].astype(float))

    def bootstrap(self, generator: np.random.Generator) -> tuple[Array, Sample]:
        """Draw with replacement. Return the positions of the rows, and the rows."""
        if self.copies is not None:
            n = self.copies.sum()
            shares = generator.multinomial(n, self.copies / n)
            return np.flatnonzero(shares), self.part(self.sample, shares)
        units = np.arange(self.sample.table.n_rows) if self.clusters is None else self.clusters
        n = units.max() + 1
        draws = np.bincount(generator.integers(n, size=n), minlength=n)[units]
        # Side by side, a row's copies fall in the same fold of a tuned search.
        rows = np.arange(len(units)).repeat(draws)
        if self.clusters is None:
            return rows, self.sample.take(rows)
        # A cluster that is drawn twice is two clusters, one after the other.
        labels = units[rows] * draws.max() + np.arange(len(rows)) - np.searchsorted(rows, rows)
        order = np.argsort(labels, kind="stable")
        rows = rows[order]
        return rows, replace(self.sample.take(rows), used=None, groups=(labels[order],))


def repeat(
    job: Callable[[np.random.Generator], T],
    n: int,
    random_state: Any,
    n_jobs: int | None,
    label: tuple[str, str],
) -> Iterator[T]:
    """Run a job ``n`` times, each from its own seed, and count the runs on the progress line."""
    seeds = check_random_state(random_state).randint(2**31 - 1, size=n)
    runs = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(quietly)(job, np.random.default_rng(seed)) for seed in seeds
    )
    return slow_progress(runs, *label, n)


@serial_blas
def quietly(job: Callable[..., T], *arguments: Any) -> T:
    """The warnings of a resample are about rows that the user never had."""
    with warnings.catch_warnings(action="ignore"):
        return job(*arguments)
