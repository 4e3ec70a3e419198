"""A table: the checked numbers and levels of some rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import CELL_COST
from ..._linalg.threads import map_spans
from .read_column import Coded
from .schema import Schema


@dataclass(frozen=True)
class Table:
    """Checked columns, with the numbers left where the caller stored them.

    ``numbers`` is a matrix, a sparse matrix or a list of the columns that are not
    only factors, and ``eps`` has their precision. An imputed table keeps the one that was
    ``given``, until rows or columns are taken from it. ``gaps`` marks the imputed cells of
    each number that had any.
    """

    n_rows: int
    schema: Schema
    numbers: Any
    eps: Array
    coded: Mapping[int, Coded]
    given: "Table | None" = None
    gaps: Mapping[int, Array] = field(default_factory=dict)

    @property
    def number_positions(self) -> Array:
        others = self.coded.keys() - self.schema.numeric_and_categorical
        if self.schema.read is not None:
            return np.array([j for j in self.schema.read if j not in others], dtype=np.intp)
        return np.delete(np.arange(self.schema.n_inputs), list(others))

    def numbers_by_position(self) -> Mapping[int, Array]:
        return _Numbers(self)

    def indicator(self, position: int) -> Array:
        """Return 1 where a number was imputed, and 0 elsewhere."""
        return self.gaps.get(position, np.zeros(self.n_rows)).astype(np.float64)

    def number_columns(self, suspects: Array | None = None) -> Iterator[tuple[int, Array]]:
        """Yield the position and values of each numeric column, or of the suspects."""
        numbers = self.numbers_by_position()
        positions = self.number_positions
        for position in (positions if suspects is None else positions[suspects]).tolist():
            yield position, numbers[position]

    def take(self, rows: Array | slice) -> "Table":
        """Return the rows at these positions, without the levels that they lack."""
        if isinstance(self.numbers, list):
            columns = self.numbers
            work = 0 if isinstance(rows, slice) else len(columns) * len(rows) * CELL_COST
            parts = map_spans(lambda span: [c[rows] for c in columns[span]], len(columns), work)
            numbers = [column for part in parts for column in part]
        else:
            matrix = self.numbers.tocsr() if sparse.issparse(self.numbers) else self.numbers
            numbers = matrix[rows]
        coded = {j: column.take(rows) for j, column in self.coded.items()}
        schema = replace(self.schema, factors={j: column.factor for j, column in coded.items()})
        n_rows = len(range(self.n_rows)[rows] if isinstance(rows, slice) else rows)
        gaps = {j: is_gap[rows] for j, is_gap in self.gaps.items()}
        return Table(n_rows, schema, numbers, self.eps, coded, gaps=gaps)

    def select(self, positions: Sequence[int]) -> "Table":
        """Return these input columns."""
        others = self.coded.keys() - self.schema.numeric_and_categorical
        places = np.searchsorted(self.number_positions, [j for j in positions if j not in others])
        if isinstance(self.numbers, list):
            numbers = [self.numbers[i] for i in places]
        else:
            numbers = self.numbers[:, places]
        coded = {i: self.coded[j] for i, j in enumerate(positions) if j in self.coded}
        gaps = {i: self.gaps[j] for i, j in enumerate(positions) if j in self.gaps}
        schema = self.schema.select(positions)
        return Table(self.n_rows, schema, numbers, self.eps[places], coded, gaps=gaps)

    def ignoring(self, reasons: Mapping[int, str]) -> "Table":
        """Return the table as if these inputs had not been read."""
        if not reasons:
            return self
        kept = [j for j in self.schema.positions_read if j not in reasons]
        schema, rest = replace(self.schema.reading(kept), ignored=reasons), self.select(kept)
        coded = {j: self.coded[j] for j in schema.factors}
        return Table(self.n_rows, schema, rest.numbers, rest.eps, coded)

    def counted(self, weights: Array) -> "Table":
        """Return the table with the frequency of each level of text, which tells identifiers."""
        coded = dict(self.coded)
        for position, column in self.coded.items():
            if (factor := column.factor).is_text:
                sums = np.bincount(column.codes + 1, np.nan_to_num(weights))[1:].tolist()
                frequencies = {key: n for key, n in zip(factor.keys, sums, strict=True) if n}
                coded[position] = replace(column, factor=replace(factor, frequencies=frequencies))
        factors = {j: column.factor for j, column in coded.items()}
        return replace(self, schema=replace(self.schema, factors=factors), coded=coded)

    def unseen(self, schema: Schema) -> dict[int, list[Any]]:
        """Return the levels of each factor that the schema has neither coded nor pooled."""
        found = {j: schema.factors[j].lacks(c.factor.levels) for j, c in self.coded.items()}
        if schema.imputation is not None:
            found = {j: schema.imputation.factors[j].lacks(levels) for j, levels in found.items()}
        return {position: levels for position, levels in found.items() if levels}

    def unseen_rows(self, schema: Schema, position: int) -> Array:
        """Return which rows have a level of this factor that the schema lacks."""
        column = self.coded[position]
        is_unseen = np.array(schema.factors[position].places(column.factor)) < 0
        return np.append(is_unseen, False)[column.codes]


class _Numbers(Mapping[int, Array]):
    """A table's numeric columns, each taken out of its matrix only when asked for."""

    def __init__(self, table: Table) -> None:
        self._places = {j: i for i, j in enumerate(table.number_positions.tolist())}
        self._numbers = table.numbers.tocsc() if sparse.issparse(table.numbers) else table.numbers

    def __getitem__(self, position: int) -> Array:
        i, numbers = self._places[position], self._numbers
        column = numbers[i] if isinstance(numbers, list) else numbers[:, i : i + 1]
        return np.ravel(column.toarray() if sparse.issparse(column) else column)

    def __contains__(self, position: object) -> bool:
        return position in self._places

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
