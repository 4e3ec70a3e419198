"""Passes over a source's coded rows, for whatever the moments cannot give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from ..._data.design.coding import Coding
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._data.table.levels import Factor
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..absorbing.absorption import Absorption

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class RowPasses:
    """``positions`` has the coding's inputs, if the source has more.

    ``classes`` are those of all the chunks, and ``reweigh`` turns rows into working rows.
    """

    source: Source
    coding: Coding
    positions: list[int] | None = None
    classes: Factor | None = None
    reweigh: Callable[[Rows], Rows] | None = None
    absorption: Absorption | None = None

    @cached_property
    def in_memory(self) -> Rows | None:
        """The rows, which are coded once if they are at hand."""
        sample = self.source.sample
        return None if sample is None else self._coder(sample)

    def reweighed(self, reweigh: Callable[[Rows], Rows]) -> "RowPasses":
        """Return passes over the working rows, without coding those in memory again."""
        other = replace(self, reweigh=reweigh)
        vars(other)["in_memory"] = self.in_memory
        return other

    @property
    def _coder(self) -> Callable[[Sample], Rows]:
        return partial(_coded, self.coding, self.positions, self.classes, self.absorption)

    def reduce(
        self,
        function: Callable[[Rows, Sample], T],
        merge: Callable[[list[T]], T],
        columns: Array | None = None,
    ) -> T:
        """Apply a function to these design columns of each chunk, and merge the results."""
        visit = partial(_visit, function, self._coder, self.reweigh, columns, self.in_memory)
        return self.source.reduce(visit, merge)


def _coded(
    coding: Coding,
    positions: list[int] | None,
    classes: Factor | None,
    absorption: Absorption | None,
    sample: Sample,
) -> Rows:
    rows = (sample if positions is None else sample.select(positions)).rows(coding)
    if absorption is not None:
        return absorption.rows(rows, coding, sample)
    own = sample.targets.classes
    if classes is None or own is None or own.keys == classes.keys:
        return rows
    return replace(rows, target=np.array(classes.places(own), float)[sample.target.astype(np.intp)])


def _visit(
    function: Callable[[Rows, Sample], T],
    coder: Callable[[Sample], Rows],
    reweigh: Callable[[Rows], Rows] | None,
    columns: Array | None,
    rows: Rows | None,
    sample: Sample,
) -> T:
    rows = rows or coder(sample)
    rows = rows if reweigh is None else reweigh(rows)
    return function(rows if columns is None else rows.select(columns), sample)
