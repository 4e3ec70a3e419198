"""Passes over a source's coded rows, for whatever the moments cannot give."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from ..._data.design.coding import Coding
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._data.table.levels import Factor
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.r_factor import RFactor, merge_chunks
from ..absorbing.absorption import Absorption

T = TypeVar("T")
RowsOf = Callable[[Sample], Rows]


class RowPasses:
    """``positions`` has the coding's inputs, if the source has more.

    ``classes`` are those of all the chunks, of which one chunk may lack some.
    """

    def __init__(
        self,
        source: Source,
        coding: Coding,
        positions: list[int] | None = None,
        classes: Factor | None = None,
        absorption: Absorption | None = None,
    ) -> None:
        self.source, self.coding = source, coding
        self.positions, self.absorption = positions, absorption
        self._rows_of = partial(_coded, coding, positions, classes, absorption)

    @cached_property
    def in_memory(self) -> Rows | None:
        """The rows, which are coded once if they are at hand."""
        sample = self.source.sample
        return None if sample is None else self._rows_of(sample)

    def reweighed(self, reweigh: Callable[[Rows], Rows]) -> "RowPasses":
        """Return passes over the working rows, without coding those in memory again."""
        other = RowPasses(self.source, self.coding, self.positions, absorption=self.absorption)
        other._rows_of = partial(_reweighed, reweigh, self._rows_of, self.in_memory)
        return other

    def reduce(
        self,
        function: Callable[[Rows, Sample], T],
        merge: Callable[[list[T]], T],
        columns: Array | None = None,
    ) -> T:
        """Apply a function to these design columns of each chunk, and merge the results."""
        visit = partial(_visit, function, self._rows_of, columns, self.in_memory)
        return self.source.reduce(visit, merge)

    def r_factors(self, digits: int = 11) -> list[RFactor]:
        """Return the R factor of all the rows, in a list that is empty if there are none."""
        return self.reduce(partial(_r_factors, digits), merge_chunks)


def _r_factors(digits: int, rows: Rows, sample: Sample) -> list[RFactor]:
    return [accumulate(rows, digits)] if rows.design.n_rows else []


def _coded(
    coding: Coding,
    positions: list[int] | None,
    classes: Factor | None,
    absorption: Absorption | None,
    sample: Sample,
) -> Rows:
    sample = sample if positions is None else sample.select(positions)
    if absorption is not None:
        return absorption.rows(coding, sample)
    return in_classes(sample.rows(coding), sample, classes)


def in_classes(rows: Rows, sample: Sample, classes: Factor | None) -> Rows:
    """Return the sample's rows, with each one's place among these classes as the target."""
    own = sample.targets.classes
    if classes is None or own is None or own.keys == classes.keys:
        return rows
    return replace(rows, target=np.array(classes.places(own), float)[sample.target.astype(np.intp)])


def _reweighed(
    reweigh: Callable[[Rows], Rows], rows_of: RowsOf, in_memory: Rows | None, sample: Sample
) -> Rows:
    return reweigh(in_memory or rows_of(sample))


def _visit(
    function: Callable[[Rows, Sample], T],
    rows_of: RowsOf,
    columns: Array | None,
    in_memory: Rows | None,
    sample: Sample,
) -> T:
    rows = in_memory or rows_of(sample)
    return function(rows if columns is None else rows.select(columns), sample)
