"""The levels of the absorbed categories, without those that have only one row."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._data.design.coding import MAX_DESIGN_COLUMNS
from ..._data.messages import quoted
from ..._data.plain_state import PlainState
from ..._data.reading.absorbed import Labelled, keys_of
from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource, Source
from ..._data.table.impute import impute
from ..._data.table.levels import Factor, in_order
from ..._linalg.arrays import Array


@dataclass(frozen=True)
class Levels(PlainState):
    """The levels of each category by its name, the one with the most first.

    Those that ``are_merged`` from several chunks have lost their order.
    """

    by_name: dict[str, pd.Index]
    declared: dict[str, tuple[Any, ...]]
    are_merged: bool

    @property
    def sizes(self) -> list[int]:
        return [len(levels) for levels in self.by_name.values()]

    def codes(self, sample: Sample) -> Array:
        """Number the levels through all the categories, in a column for each."""
        codes, start = np.empty((sample.table.n_rows, len(self.by_name)), np.int32, "F"), 0
        for own, (name, levels) in zip(codes.T, self.by_name.items(), strict=True):
            np.add(sample.absorbed[name].among(levels), start, out=own, casting="unsafe")
            start += len(levels)
        return codes

    def series(self, name: str, values: Array) -> pd.Series:
        """Label a value for each level of a category, and order them as any category's are."""
        levels, declared = self.by_name[name], self.declared[name]
        if levels.dtype.kind in "iuf" and not declared:
            return pd.Series(values, levels).sort_index()
        if not self.are_merged:
            return pd.Series(values, levels.tolist())
        order = pd.Index(declared or in_order(levels), dtype=object)
        rows = np.argsort(Labelled(np.arange(len(levels)), levels).among(order), kind="stable")
        return pd.Series(values[rows], levels[rows].tolist())

    def kept(self, sample: Sample) -> Sample:
        """Leave out the rows of other levels."""
        absorbed = {
            name: Labelled(sample.absorbed[name].among(own), own, self.declared[name])
            for name, own in self.by_name.items()
        }
        is_kept = np.all([own.codes >= 0 for own in absorbed.values()], axis=0)
        # The rows are imputed again, so that only the cells of those that stay are counted.
        table = sample.table
        kept = replace(sample, table=table.given or table, absorbed=absorbed)
        kept = kept.take(np.flatnonzero(is_kept))
        return replace(kept, table=impute(kept.table, table.schema.imputation))


class _Counts(NamedTuple):
    """By category, the rows in each level and the levels that its type declares."""

    by_level: dict[str, pd.Series]
    declared: dict[str, tuple[Any, ...]]
    n_rows: int


def without_singletons(source: Source, weights_count: bool) -> tuple[Source, Levels, int]:
    """Leave out each row that is alone in a level, until none is. Also return their number.

    Such a row is fitted exactly and says nothing of the slopes, but would count in the errors.
    """
    given, n_given = source, None
    while True:
        counts, declared, n_rows = source.reduce(partial(_count, weights_count), _add_counts)
        n_given = n_given or n_rows
        kept = {
            name: count.index if (count > 1).all() else count.index[count > 1]
            for name, count in counts.items()
        }
        by_size = dict(sorted(kept.items(), key=lambda item: -len(item[1])))
        levels = Levels(by_size, declared, are_merged=source.is_lazy)
        _check_sizes(levels)
        if not any((count == 1).any() for count in counts.values()):
            return source, levels, n_given - n_rows
        if source.sample is not None:
            source = MemorySource.of(levels.kept(source.sample))
        else:
            source = copy(given)
            source.keep_rows = levels.kept


def _count(weights_count: bool, sample: Sample) -> _Counts:
    copies = None
    if weights_count and sample.weights is not None:
        copies = np.where(sample.weights > 1, 2.0, 1.0)
    counts = {
        name: pd.Series(np.bincount(own.codes, copies, len(own.levels)), own.levels)
        for name, own in sample.absorbed.items()
    }
    declared = {name: own.declared for name, own in sample.absorbed.items()}
    return _Counts(counts, declared, sample.table.n_rows)


def _add_counts(parts: list[_Counts]) -> _Counts:
    parts = [part for part in parts if part.n_rows] or parts[:1]
    totals, declared = {}, {}
    for name in parts[0].by_level:
        totals[name] = _total([part.by_level[name] for part in parts])
        lists = dict.fromkeys(part.declared[name] for part in parts)
        declared[name] = reduce(add, (Factor((), (), own) for own in lists)).declared
    return _Counts(totals, declared, sum(part.n_rows for part in parts))


def _total(counts: list[pd.Series]) -> pd.Series:
    """Add up the counts of each level, under the spelling that it has first."""
    joined = pd.concat(counts)
    codes, _ = keys_of(joined.index).factorize()
    first = np.unique(codes, return_index=True)[1]
    return pd.Series(np.bincount(codes, joined), joined.index[first])


def _check_sizes(levels: Levels) -> None:
    names, sizes = list(levels.by_name), levels.sizes
    if not sizes[-1]:
        raise ValueError(
            f"No level of {names[-1]!r} has more than one row, once rows that are alone in a level "
            "are left out, so nothing is left to fit. Absorb a column whose values repeat."
        )
    if sum(sizes[1:]) > MAX_DESIGN_COLUMNS:
        raise ValueError(
            f"Only one absorbed column may be large. Beside {names[0]!r}, {quoted(names[1:])} "
            f"make {sum(sizes[1:]):,} levels, and the limit is {MAX_DESIGN_COLUMNS:,}. Absorb "
            "fewer columns, or merge their levels."
        )
