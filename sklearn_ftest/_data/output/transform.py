"""A selector's transform, which keeps the kind of container that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from ..design.new_rows import NewRows
from ..reading.absorbed import absorbed_columns
from ..reading.features import as_array, as_frame, is_read_by_name, read_table
from ..reading.indicator_columns import indicator_name, with_indicators
from ..reading.named_columns import without
from ..reading.row_values import index_of
from ..sources.dask_row_order import is_dask
from ..table.schema import Schema
from ..table.table import Table
from ..table.write_column import level_series
from .containers import to_container


@dataclass(frozen=True)
class ColumnTransform:
    """The input columns at ``positions``, as they are or coded.

    ``container`` is scikit-learn's setting for the output: "default", "pandas" or "polars". It is
    "array" for no table at all.
    ``absorbed`` has the places in the output of absorbed columns or an exposure, which pass as is.
    """

    schema: Schema
    positions: list[int]
    new_rows: NewRows
    is_coded: bool
    container: str
    absorbed: Mapping[str, int]

    def names(self, chosen: list[str] | None = None) -> list[str]:
        chosen = self.new_rows.schema.names() if chosen is None else chosen
        coding = self.new_rows.coding
        if self.is_coded:
            return coding.column_names(chosen) or ["constant"]
        names = [*chosen, *(indicator_name(chosen[j]) for j in coding.indicated)] or ["constant"]
        for name, place in self.absorbed.items():
            names.insert(place, name)
        return names

    def __call__(self, X: Any) -> Any:
        if not self.absorbed:
            return self._chosen(X)
        absorbed = absorbed_columns(X, list(self.absorbed))
        chosen = nw.from_native(self._chosen(X))
        if absorbed.implementation != chosen.implementation:
            table = read_table(absorbed.to_native())
            absorbed = nw.from_native(_rebuilt(table, self.container))
        return chosen.with_columns(absorbed.iter_columns()).select(self.names()).to_native()

    def _chosen(self, X: Any) -> Any:
        X = without(X, self.schema.set_aside)
        frame, new_rows = as_frame(X), self.new_rows
        own_library = None if frame is None else frame.implementation.value
        library = {"default": own_library, "array": None}.get(self.container, self.container)
        if frame is None:
            # An array is checked whole, as scikit-learn's own selectors check it.
            X = as_array(X)
            new_rows.incomplete_rows(read_table(X, self.schema))
        if not self.positions or (self.is_coded and not new_rows.coding.n_columns):
            return _labelled(np.ones((X.shape[0], 1)), ["constant"], library, index_of(X))
        positions = self.positions
        if is_read_by_name(frame, self.schema):
            place = {name: j for j, name in enumerate(frame.columns)}
            positions = [place[name] for name in self.schema.names(positions)]
        columns = X[:, positions] if frame is None else frame[:, positions].to_native()
        if self.is_coded:
            matrix = new_rows.matrix(read_table(columns, new_rows.schema))
            return _labelled(matrix, self.names(), library, index_of(X))
        if new_rows.handle_unknown == "error":  # Otherwise they pass on, to the next step.
            new_rows.report_unseen(read_table(columns, new_rows.schema))
        filled = to_container(columns, new_rows.schema)
        if frame is None:
            return _labelled(self._with_indicators(filled, columns), self.names(), library, None)
        new_rows.incomplete_rows(table := read_table(filled, new_rows.schema))
        if library != own_library:
            filled = _rebuilt(table, library)
        elif self.container == "pandas":
            filled = filled.set_axis(new_rows.schema.names(), axis=1)
        return self._with_indicators(filled, columns)

    def _with_indicators(self, filled: Any, given: Any) -> Any:
        """Hand on which cells were missing, where the model reads that."""
        if not (positions := self.new_rows.coding.indicated):
            return filled
        table = read_table(given, self.new_rows.schema)
        columns = [table.indicator(position) for position in positions]
        return with_indicators(filled, self.names()[-len(columns) :], columns)


def to_matrix(coded: Any) -> Any:
    """Return coded columns without their names. Of lazy tables, only Dask's have a lazy array."""
    if is_dask(coded):
        return coded.to_dask_array() if hasattr(coded, "columns") else coded
    frame = nw.from_native(coded, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_numpy() if isinstance(frame, nw.DataFrame) else coded


def _labelled(matrix: Any, names: list[str], library: Any, index: Any) -> Any:
    if library is None:
        return matrix
    if sparse.issparse(matrix):
        raise ValueError(
            f"{library.capitalize()} output does not support sparse data. Pass a dense X, or use "
            'set_output(transform="default").'
        )
    if library == "pandas":
        return pd.DataFrame(matrix, index, names, copy=False)
    return nw.from_numpy(matrix, names, backend=library).to_native()


def _rebuilt(table: Table, library: Any) -> Any:
    """Return the table in pandas or polars, its factors as categories in their own order."""
    columns: dict[int, Any] = dict(table.number_columns())
    for position in table.schema.only_factors:
        levels, codes = table.coded[position].factor.levels, table.coded[position].codes
        if library == "pandas":
            columns[position] = pd.Categorical.from_codes(codes, list(levels))
        else:
            columns[position] = level_series("", levels, codes, library, nw.Enum).to_native()
    named = {table.schema.name(position): columns[position] for position in sorted(columns)}
    return nw.from_dict(named, backend=library).to_native()
