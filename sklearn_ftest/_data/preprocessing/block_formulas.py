"""Blocks of columns and terms, written as the formulas of a hierarchical regression."""

from collections.abc import Collection, Iterable
from typing import Any

from ..formula.syntax import quoted
from ..reading.features import as_array, as_frame
from ..reading.named_columns import without
from ..table.schema import Schema, as_list


def block_formulas(blocks: Iterable[Any], header: Any, set_aside: Collection[str]) -> list[str]:
    """Return a formula for each block together with those before it."""
    schema = _columns_of(without(header, set_aside))
    names = {*schema.names(), *set_aside}
    terms: list[str] = []
    formulas = []
    for number, block in enumerate(blocks, start=1):
        if not (items := as_list(block, f"Block {number}")):
            raise ValueError(f"Block {number} is empty. List its columns, or remove it.")
        for item in items:
            if not isinstance(item, str):
                (item,) = schema.names(schema.positions([item], f"Block {number}"))
            # In parentheses, a term cannot change the target, the intercept or other terms.
            terms.append(quoted(item) if item in names else f"({item})")
        formulas.append(" + ".join(terms))
    return formulas


def _columns_of(header: Any) -> Schema:
    frame = as_frame(header)
    if frame is None:
        return Schema(as_array(header).shape[1])
    names = tuple(frame.columns)
    if all(isinstance(name, str) for name in names):
        return Schema(len(names), names)
    return Schema(len(names), keys=names)
