"""Finds the columns that a fit ignores: empty ones and, for a selector, those that name rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..._linalg.arrays import Array
from ..formula.expansion import names_input
from ..table.levels import Factor
from ..table.schema import EMPTY, IDENTIFIER, Schema
from ..table.table import Table
from ..table.text_checks import has_many_singletons, is_identifier
from .spreadsheet_checks import row_indexes

# No lazy fit takes more levels, so an identifier need not be followed beyond them.
_MOST_LEVELS = 10_000
# Text of more levels is passed over if many are singletons. A chunk shows only some of them.
_MANY_LEVELS, _MANY_IN_A_CHUNK = 2000, 100


class UnsettledError(Exception):
    """One chunk would ignore a column, and only all of them together can tell."""


@dataclass(frozen=True)
class Evidence:
    """What some rows show of each column. It merges across chunks."""

    schema: Schema
    empty: frozenset[int]
    texts: Mapping[int, Factor]
    settled: Mapping[int, str]
    has_rows: bool = True

    @classmethod
    def of(cls, table: Table, target: Array, settled: Mapping[int, str]) -> "Evidence":
        texts = {j: factor for j, factor in table.schema.factors.items() if factor.is_text}
        return cls(table.schema, _empty(table, target), texts, settled, table.n_rows > 0)

    def __add__(self, other: "Evidence") -> "Evidence":
        if not (self.has_rows and other.has_rows):
            return self if self.has_rows else other
        settled, texts = {**self.settled, **other.settled}, {**self.texts, **other.texts}
        for j in (self.texts.keys() & other.texts.keys()) - settled.keys():
            texts[j] = self.texts[j] + other.texts[j]
            if len(texts[j].levels) > _MOST_LEVELS and is_identifier(texts[j]):
                settled[j] = IDENTIFIER
        texts = {j: factor for j, factor in texts.items() if j not in settled}
        return Evidence(self.schema, self.empty & other.empty, texts, settled)


@dataclass(frozen=True)
class Ignoring:
    """Which columns to ignore: the ``known`` ones, or else those that the rows show.

    ``of_rows`` says what the rows are: the "whole" table, a "chunk" of one that can be read
    again, or a chunk in the "survey" that such a chunk asks for. ``named_columns`` has the
    parameters that may name columns.
    """

    is_selector: bool = False
    pools_rare_levels: bool = False
    named_columns: Any = None
    of_rows: str = "whole"
    known: Mapping[int, str] | None = None

    def apply(self, X: Any, table: Table, target: Array, formula: str | None) -> Table:
        if self.known is not None:
            return table.ignoring(self.known)
        indexes = row_indexes(X, table) if self.is_selector else {}
        evidence = Evidence.of(table, target, indexes)
        if self.of_rows == "survey":
            evidence = replace(evidence, empty=frozenset(), texts={})
        found = self.reasons(evidence, formula)
        if found and self.of_rows == "chunk":
            raise UnsettledError
        return table.ignoring(found)

    def reasons(self, evidence: Evidence, formula: str | None) -> dict[int, str]:
        """A column that is kept, because it is named or is the last one, gets its own error."""
        schema, found = evidence.schema, dict.fromkeys(evidence.empty, EMPTY)
        if self.is_selector:
            many = _MANY_IN_A_CHUNK if self.of_rows == "chunk" else _MANY_LEVELS
            for j, text in evidence.texts.items():
                if is_identifier(text) or (
                    has_many_singletons(text, many)
                    and not (self.pools_rare_levels or _is_named(self.named_columns, schema, j))
                ):
                    found[j] = IDENTIFIER
            found |= evidence.settled
        if formula is not None:
            found = {j: why for j, why in found.items() if not names_input(formula, schema.name(j))}
        is_all = all(j in found for j in schema.positions_read)
        return {} if is_all else dict(sorted(found.items()))


def _is_named(value: Any, schema: Schema, position: int) -> bool:
    """Say whether a name or position, or any in a list or dict, is that of this column."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        items = value.items() if isinstance(value, Mapping) else value
        return any(_is_named(item, schema, position) for item in items)
    return str(value) in (schema.name(position), str(position), str(position - schema.n_inputs))


def _empty(table: Table, target: Array) -> frozenset[int]:
    """Return the inputs that have no value in any row that has a target."""
    has_target = ~(np.isnan(target) if target.ndim == 1 else np.isnan(target).any(axis=1))
    if not np.count_nonzero(has_target):
        return frozenset()
    # One row clears nearly every column.
    row, numbers = has_target.argmax(), table.numbers
    codes = {j: column.codes for j, column in table.coded.items() if column.codes[row] < 0}
    empty = {j for j in codes if (codes[j][has_target] < 0).all()}
    if not sparse.issparse(numbers):
        cells = [column[row] for column in numbers] if isinstance(numbers, list) else numbers[row]
        if np.count_nonzero(suspects := np.isnan(cells)):
            columns = table.number_columns(suspects)
            empty |= {j for j, values in columns if np.isnan(values[has_target]).all()}
    return frozenset(empty)
