"""Generated terms, which bring their missing parents into the model with them.

A *family* is the columns of a term's parents followed by its own. Orthogonalising them in that
order gives the parents' sum of squares, and then the term's, adjusted for them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._linalg.index_sets import IndexSets
from .term_batches import TermBatch


class Brought(NamedTuple):
    """The effects and df of each term's missing parents. `ParentTerms.slots` indexes ``values``.

    ``log_volume`` is the log determinant of the term's residual Gram, given those parents.
    """

    values: Array
    df: Array
    log_volume: Array


@dataclass(frozen=True)
class ParentTerms:
    """For each term, its ``parents``, and the ``slots`` of their columns in `Brought.values`."""

    parents: IndexSets
    slots: IndexSets
    batches: list[TermBatch]

    @classmethod
    def of(cls, terms: IndexSets, auto_parents: Mapping[int, frozenset[int]]) -> "ParentTerms":
        lists = [sorted(auto_parents.get(term, ())) for term in range(len(terms))]
        bounds = np.cumsum([0, *map(len, lists)])
        parents = IndexSets(np.fromiter(chain.from_iterable(lists), int), bounds)
        n_slots = parents.sum(terms.widths)
        slots = IndexSets(np.arange(n_slots.sum()), np.append(0, n_slots.cumsum()))
        inherited = np.concatenate([NO_COLUMNS, *(terms[each] for each in parents.columns)])

        batches, is_family = [], (parents.widths > 0) & (terms.widths > 0)
        shapes = zip(n_slots[is_family].tolist(), terms.widths[is_family].tolist(), strict=True)
        for n_inherited, n_own in sorted(set(shapes)):
            members = np.flatnonzero(is_family & (n_slots == n_inherited) & (terms.widths == n_own))
            first = inherited[slots.bounds[members, None] + np.arange(n_inherited)]
            own = terms.columns[terms.bounds[members, None] + np.arange(n_own)]
            columns = np.hstack([first, own])
            batches.append(TermBatch(members, columns, np.ones(columns.shape, dtype=bool)))
        return cls(parents, slots, batches)

    @property
    def widest(self) -> int:
        return max((batch.columns.shape[1] for batch in self.batches), default=0)

    def n_missing(self, members: frozenset[int]) -> Array:
        """Count each term's parents that are outside the model."""
        is_outside = np.ones(len(self.parents), dtype=bool)
        is_outside[list(members)] = False
        return self.parents.count(is_outside)
