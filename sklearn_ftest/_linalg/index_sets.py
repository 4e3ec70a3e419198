"""Numbered sets of indices, such as the design columns of each term."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from .arrays import NO_COLUMNS, Array


@dataclass(frozen=True)
class IndexSets:
    """Term ``t`` is made of the design columns ``columns[bounds[t]:bounds[t + 1]]``."""

    columns: Array
    bounds: Array

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, term: int) -> Array:
        return self.columns[self.bounds[term] : self.bounds[term + 1]]

    def columns_of(self, terms: frozenset[int] | list[int]) -> Array:
        if self.are_columns:
            return self.columns.take(np.array(sorted(terms), dtype=np.intp))
        return np.concatenate([NO_COLUMNS, *(self[term] for term in sorted(terms))])

    @cached_property
    def widths(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def widest(self) -> int:
        return int(self.widths.max(initial=0))

    @cached_property
    def groups(self) -> list[int]:
        """The terms of more than one column."""
        return (self.widths > 1).nonzero()[0].tolist()

    @cached_property
    def are_in_order(self) -> bool:
        """Whether each term has columns, and they follow those of the term before."""
        return bool(self.widths.all() and (self.columns[1:] > self.columns[:-1]).all())

    @cached_property
    def are_columns(self) -> bool:
        """Whether term ``t`` is simply column ``t``."""
        return len(self.columns) == len(self) and self.are_in_order

    def sum(self, values: Array) -> Array:
        """Add up values along the last axis, from one per column to one per term."""
        if self.are_columns:
            return values
        dtype = np.result_type(values, int)
        if self.are_in_order:
            return np.add.reduceat(values, self.bounds[:-1], axis=-1, dtype=dtype)
        out = np.zeros((*values.shape[:-1], len(self)), dtype=dtype)
        has_columns = self.widths > 0
        if has_columns.any():
            ordered, starts = values[..., self.columns], self.bounds[:-1][has_columns]
            out[..., has_columns] = np.add.reduceat(ordered, starts, axis=-1, dtype=dtype)
        return out

    def count(self, is_counted: Array) -> Array:
        """Count, for each term, the columns that are marked."""
        return self.sum(is_counted.astype(int))


@lru_cache(maxsize=16)
def singles(size: int) -> IndexSets:
    """Return the sets of one index each. Fits of one width share them, with their properties."""
    bounds = np.arange(size + 1)
    bounds.flags.writeable = False
    sets = IndexSets(bounds[:-1], bounds)
    # Filled in now, so that no later fit changes what an earlier one pickles.
    _ = sets.widest, sets.groups, sets.are_columns
    return sets
