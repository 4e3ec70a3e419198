"""Removes the absorbed categories from the moments and the rows, and recovers their effects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from operator import add

import numpy as np
import pandas as pd

from ..._data.design.coding import Coding
from ..._data.reading.clusters import cluster_ways
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.from_rows.within import LevelSums, Within
from ..._linalg.r_factor import Absorbed, RFactor, merge_chunks
from ..._linalg.rounding import ARITHMETIC
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..summarising import moments_for
from .fixed_effects import FixedEffects
from .levels import Levels, without_singletons


@dataclass(frozen=True)
class Absorption:
    """The fixed effects of every design column, by ``names``, and of the target."""

    levels: Levels
    within: Within
    names: list[str]
    n_singletons: int

    def rows(self, coding: Coding, sample: Sample) -> Rows:
        """Return a sample's coded rows, with the fixed effects subtracted."""
        return self.within.rows(
            sample.rows(coding), self.levels.codes(sample), self._columns(coding)
        )

    def effects(self, coding: Coding, coef: Array, order: Sequence[str]) -> FixedEffects:
        """Return each level's effect beside these coefficients, measured from the mean effect."""
        table, ends = self.within.effects, np.cumsum(self.levels.sizes)[:-1]
        values = np.split(table[:, -1] - table[:, self._columns(coding)] @ coef, ends)
        parts = zip(self.levels.by_name, values, np.split(self.within.weights, ends), strict=True)
        found = {
            name: self.levels.series(name, own - np.average(own, weights=weights))
            for name, own, weights in parts
        }
        return FixedEffects({name: found[name] for name in order}, self.n_singletons)

    def _columns(self, coding: Coding) -> Array:
        return pd.Index(self.names).get_indexer(coding.column_names())


def absorb(source: Source | Moments, options: FitOptions) -> tuple[Source, Moments, Absorption]:
    """Return the rows without singletons, and their moments net of the fixed effects."""
    if isinstance(source, Moments):
        raise ValueError(
            "absorb needs several passes over the rows, which moments and chunks cannot give. Use "
            "fit, which also takes lazy tables and Dask data."
        )
    source.require_rereading("absorb")
    source, levels, n_singletons = without_singletons(source, options.weight_type == "frequency")
    moments = moments_for(source, options)
    if not moments.targets.is_single:
        raise ValueError(f"absorb needs one numeric target, not {moments.targets.description}.")
    centred = moments.coding.for_model(True)
    for coding in centred, centred.uncentred():
        total = recoded(moments, coding)
        level_sums = partial(_level_sums, levels, coding, total.means)
        within = Within.of(source.reduce(level_sums, partial(reduce, add)), levels.sizes[0])
        absorption = Absorption(levels, within, coding.column_names(), n_singletons)
        (left,) = source.reduce(partial(_r_factors, absorption, coding), merge_chunks)
        left = _with_noise(left, total)
        if not _explains_margin(left, coding):
            break
    n_nested = _n_nested(source, levels) if options.cov_type == "cluster" else 0
    between = np.square(total.matrix[1:, -1]).sum() - np.square(left.matrix[1:, -1]).sum()
    absorbed = Absorbed(sum(levels.sizes) - len(levels.sizes), n_nested, max(float(between), 0.0))
    left = replace(left, counts=replace(left.counts, absorbed=absorbed))
    return source, replace(moments, coding=coding, r_factor=left), absorption


def _explains_margin(left: RFactor, coding: Coding) -> bool:
    """Centring a product adds its margins, which would pass into the effects that explain them."""
    if not coding.shifts or (product_list := coding.product_list) is None:
        return False
    margins = {margin for j in product_list.centrable for margin in product_list.parents[j]}
    return not left.matrix[1:, 1 + coding.columns.columns_of(sorted(margins))].any(axis=0).all()


def _level_sums(levels: Levels, coding: Coding, origin: Array, sample: Sample) -> LevelSums:
    sizes = levels.sizes
    return LevelSums.of(sample.rows(coding), levels.codes(sample), origin, sizes[0], sum(sizes))


def _r_factors(absorption: Absorption, coding: Coding, sample: Sample) -> list[RFactor]:
    return [accumulate(absorption.rows(coding, sample))] if sample.table.n_rows else []


def _with_noise(left: RFactor, total: RFactor) -> RFactor:
    """Zero the columns of which only rounding error is left, judged by their length before."""
    noise = (total.eps + 10 * ARITHMETIC) * total.lengths
    matrix = left.matrix.copy()
    matrix[1:, 1:][:, np.linalg.norm(matrix[1:, 1:], axis=0) <= noise] = 0.0
    lengths = left.lengths
    eps = np.divide(noise, lengths, out=total.eps.copy(), where=lengths > 0)
    return replace(left, matrix=matrix, eps=eps)


def _n_nested(source: Source, levels: Levels) -> int:
    """Count the df of the categories whose every level lies within one cluster.

    As in fixest, if the clusters are themselves absorbed, finer categories are not counted.
    """
    lowest, highest = source.reduce(partial(_cluster_ranges, levels), _widest)
    shape = len(levels.sizes), len(lowest)
    is_nested, is_same = np.zeros(shape, bool), np.zeros(shape, bool)
    ends = pairwise(np.cumsum([0, *levels.sizes]))
    for category, own in enumerate(slice(*each) for each in ends):
        is_nested[category] = (lowest[:, own] == highest[:, own]).all(axis=1)
        for way in np.flatnonzero(is_nested[category]):
            is_same[category, way] = pd.Index(lowest[way, own]).is_unique
    is_free = is_same if is_same.any(axis=0).all() else is_nested
    return int((np.array(levels.sizes) - 1) @ is_free.any(axis=1))


def _cluster_ranges(levels: Levels, sample: Sample) -> tuple[Array, Array]:
    """Return the lowest and highest cluster of each level, in a row for each way of clustering."""
    ways = cluster_ways(sample)
    shape, ends = (len(ways), sum(levels.sizes)), np.iinfo(np.int64)
    lowest, highest = np.full(shape, ends.max), np.full(shape, ends.min)
    for way, numbers in enumerate(map(_whole_numbers, ways)):
        for codes in levels.codes(sample).T:
            np.minimum.at(lowest[way], codes, numbers)
            np.maximum.at(highest[way], codes, numbers)
    return lowest, highest


@np.errstate(invalid="ignore")
def _whole_numbers(labels: Array) -> Array:
    """Return a number for each label that is the same in every chunk, even as 5 and 5.0."""
    if labels.dtype.kind in "iu":
        return labels.astype(np.int64, copy=False)
    if labels.dtype.kind != "f":
        return pd.util.hash_array(labels.astype(object)).view(np.int64)
    whole = labels.astype(np.int64)
    return np.where(whole == labels, whole, labels.astype(np.float64).view(np.int64))


def _widest(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    lowest, highest = zip(*parts, strict=True)
    return np.min(lowest, axis=0), np.max(highest, axis=0)
