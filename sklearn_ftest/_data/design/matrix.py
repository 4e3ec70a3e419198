"""Codes a block of rows into its design. Levels stay sparse, and numbers are not copied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from scipy import sparse

from ..._linalg.arrays import EPS, Array
from ..._linalg.design_matrix import Design, storage_order
from ..formula.variables import Variable
from ..table.impute import impute
from ..table.read_column import precision
from ..table.table import Table
from .coding import Coding
from .interactions import Indicator, ProductColumn, crossed
from .products import ProductList
from .ranges import Range

# Up to this many columns, a product is faster dense than sparse.
_WIDEST_DENSE = 8
# Each row's one entry in a sparse term: its column, and its value, which is 0 if it has none.
_Entries = tuple[Array, Array]


@dataclass(frozen=True)
class UnseenLevel:
    """The rows marked in ``is_unseen`` hold ``means`` in these design columns."""

    is_unseen: Array
    columns: Array
    means: Array


@dataclass(frozen=True)
class UnseenLevelDesign(Design):
    """Keeps each term's means once, where its sparse part would repeat them for every row.

    It is read through `block` and `dot`, and is never fitted.
    """

    unseen_levels: tuple[UnseenLevel, ...] = field(kw_only=True)

    def block(self, rows: slice) -> Array:
        block = super().block(rows)
        for level in self.unseen_levels:
            block[np.ix_(level.is_unseen[rows], level.columns)] = level.means
        return block

    def dot(self, coef: Array) -> Array:
        product = super().dot(coef)
        for level in self.unseen_levels:
            product[level.is_unseen] += level.means @ coef[level.columns]
        return product

    def select(self, columns: Array) -> "UnseenLevelDesign":
        unseen_levels = []
        for level in self.unseen_levels:
            kept = np.flatnonzero(np.isin(columns, level.columns))
            means = level.means[np.searchsorted(level.columns, columns[kept])]
            unseen_levels.append(UnseenLevel(level.is_unseen, kept, means))
        design = super().select(columns)
        return UnseenLevelDesign(
            *(getattr(design, f.name) for f in fields(Design)), unseen_levels=tuple(unseen_levels)
        )


def coding_for(table: Table, weights: Array | None, product_list: ProductList | None) -> Coding:
    """Return the coding of these rows, with each number in an interaction centred on its mean."""
    coding = Coding(table.schema, product_list)
    if product_list is None or not product_list.centrable or not table.n_rows:
        return coding
    columns, shifts = _Columns(table, coding, None, {}), {}
    for variable in product_list.centrable_variables:
        if not variable.is_curve and coding.factor_of(variable) is None:
            (values,) = columns.of(variable)
            # Measured from one of its values, a constant column centres to exactly zero.
            first = float(values[0])
            with np.errstate(invalid="ignore", over="ignore"):
                spread = np.subtract(values, first, dtype=np.float64)
                shifts[variable.name] = first + float(np.average(spread, weights=weights))
    return Coding(table.schema, product_list, shifts)


def design_of(
    table: Table,
    coding: Coding,
    means: Array | None = None,
    limits: Mapping[str, Range] | None = None,
) -> Design:
    """Code the rows. A level that the coding lacks takes its columns' ``means``.

    The numbers named in ``limits`` are held within them.
    """
    table = impute(table, coding.schema.imputation)
    dense, dense_eps = table.numbers, table.eps
    entries_of: dict[int, _Entries] = {}
    if coding.product_list is not None:
        dense, dense_eps, entries_of = _Columns(table, coding, means, limits or {}).all()
    if sparse.issparse(dense):
        nothing = np.empty((table.n_rows, 0))
        return Design(table.n_rows, nothing, dense, np.arange(len(dense_eps)), dense_eps)
    if not (coding.factors or entries_of):
        return Design(table.n_rows, dense, None, np.arange(len(dense_eps)), dense_eps)
    unseen_levels = []
    for place, position in coding.factors.items():
        own = coding.columns[place]
        entries_of[place] = _indicators(table, coding, position, len(own))
        if means is not None and (is_unseen := table.unseen_rows(coding.schema, position)).any():
            unseen_levels.append(UnseenLevel(is_unseen, own, means[own]))
    is_dense, width = np.ones(coding.n_columns, dtype=bool), 0
    shape = table.n_rows, len(entries_of)
    index_type = sparse.get_index_dtype(maxval=max(shape[0] * shape[1], coding.n_columns))
    columns, values = np.empty(shape, dtype=index_type), np.empty(shape)
    for i, place in enumerate(sorted(entries_of)):
        own, values[:, i] = entries_of.pop(place)
        columns[:, i] = np.maximum(own, 0) + width
        is_dense[coding.columns[place]] = False
        width += coding.widths[place]
    eps = np.full(coding.n_columns, EPS)
    eps[is_dense] = dense_eps
    bounds = np.arange(0, values.size + 1, shape[1], dtype=index_type)
    levels = sparse.csr_array((values.ravel(), columns.ravel(), bounds), (table.n_rows, width))
    levels.eliminate_zeros()
    parts = table.n_rows, dense, levels, storage_order(is_dense), eps
    if unseen_levels:
        return UnseenLevelDesign(*parts, unseen_levels=tuple(unseen_levels))
    return Design(*parts)


def _indicators(table: Table, coding: Coding, position: int, width: int) -> _Entries:
    """Return the place of each row's level among the factor's columns, and whether it has one."""
    factor, column = coding.schema.factors[position], table.coded[position]
    n_uncoded = len(factor.levels) - width
    places = (np.array([*factor.places(column.factor), -1]) - n_uncoded)[column.codes]
    return places, places >= 0


class _Columns:
    """Makes the columns of the coding's products, but for the main effects of factors."""

    def __init__(
        self, table: Table, coding: Coding, means: Array | None, limits: Mapping[str, Range]
    ) -> None:
        self.table, self.coding, self.means, self.limits = table, coding, means, limits
        self.numbers = table.numbers_by_position()
        self.parts: dict[tuple[str, float], list[Any]] = {}

    def of(self, variable: Variable) -> list[Array]:
        """Return the columns of a variable that is no factor."""
        position = self.coding.position(variable)
        if variable.is_indicator:
            return [self.table.indicator(position)]
        values = self.numbers[position]
        if variable.input in self.limits:
            values = np.clip(values.astype(np.float64, copy=False), *self.limits[variable.input])
        return variable.columns(values)

    def all(self) -> tuple[list[Any], Array, dict[int, _Entries]]:
        """Return the dense columns, the precision of each, and the sparse products by place."""
        columns: list[Any] = []
        entries_of = {}
        for place, product in enumerate(self.coding.products):
            if len(product) == 1:
                if place not in self.coding.factors:
                    columns += self.of(product[0])
            elif entries := self._entries(place):
                entries_of[place] = entries
            else:
                parts = [self._part(place, v) for v in product]
                columns += map(ProductColumn, crossed(parts))
        eps = [EPS if isinstance(c, ProductColumn) else precision(c.dtype) for c in columns]
        return columns, np.array(eps), entries_of

    def _entries(self, place: int) -> _Entries | None:
        """Return a wide product as sparse entries, if no row has more than one of them."""
        coding, n_rows = self.coding, self.table.n_rows
        if coding.widths[place] <= _WIDEST_DENSE or any(v.is_curve for v in coding.products[place]):
            return None
        columns, values, stride = np.zeros(n_rows, dtype=np.intp), np.ones(n_rows), 1
        for variable in coding.products[place]:
            if (factor := coding.factor_of(variable)) is None:
                values *= self._part(place, variable)[0]
                continue
            column = self.table.coded[coding.position(variable)]
            levels = np.array([*factor.places(column.factor), -1])[column.codes]
            if (levels < 0).any():  # An unseen or missing level has a value in every column.
                return None
            levels -= coding.first_level(place, variable)
            values *= levels >= 0
            columns += stride * levels
            stride *= coding.width(place, variable)
        return (columns, values) if np.isfinite(values).all() else None

    def _part(self, place: int, variable: Variable) -> list[Any]:
        """Return a variable's columns for use in products, which share them."""
        shift = self.coding.shift(place, variable)
        key, position = (variable.name, shift), self.coding.position(variable)
        if key not in self.parts:
            if self.coding.factor_of(variable) is None:
                columns = self.of(variable)
                self.parts[key] = [np.subtract(c, shift, dtype=np.float64) for c in columns]
            else:
                self.parts[key] = self._levels(position)
        return self.parts[key][self.coding.first_level(place, variable) :]

    def _levels(self, position: int) -> list[Indicator]:
        coding, column = self.coding, self.table.coded[position]
        factor = coding.schema.factors[position]
        places = np.array(factor.places(column.factor), dtype=int)
        shares = np.divide(factor.counts, max(sum(factor.counts), 1))
        main = next((place for place, j in coding.factors.items() if j == position), None)
        if self.means is not None and main is not None:
            own = self.means[coding.columns[main]]
            shares = own if main in coding.full else np.append(1 - own.sum(), own)
        by_level = (np.where(places < 0, share, places == k) for k, share in enumerate(shares))
        return [Indicator(column.codes, np.append(values, np.nan)) for values in by_level]
