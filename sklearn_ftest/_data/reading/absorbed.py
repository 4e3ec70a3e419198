"""The columns that ``absorb`` names, which may have too many levels to treat one by one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from ..._linalg.arrays import Array
from ..formula.expansion import names_input, parse_formula
from ..messages import quoted
from ..table.column_types import WIDE_INTEGERS
from ..table.levels import level_key
from ..table.read_column import Coded, factorize, numbered, read_column
from .features import as_frame


class Labelled(NamedTuple):
    """Each row's place among some ``levels``, or -1 for none. ``declared`` is as in `Factor`."""

    codes: Array
    levels: pd.Index
    declared: tuple[Any, ...] = ()

    @property
    def labels(self) -> Array:
        """Each row's level, spelled alike in every chunk. Rows without one are left out first."""
        return keys_of(self.levels).to_numpy()[self.codes] if len(self.levels) else self.codes

    def among(self, levels: pd.Index) -> Array:
        """Return each row's place among other levels, or -1."""
        own = self.levels
        if levels.dtype == own.dtype and levels.equals(own):
            return self.codes
        # An index builds its hash table at the first look-up, which threads must not share.
        levels = pd.Index(levels.to_numpy(), dtype=levels.dtype, copy=False)
        if _are_numbers(own) and _are_numbers(levels):
            places = levels.get_indexer(own)
            is_open = (places < 0) & (own % 1 != 0)  # A fraction may have been stored in float32.
        else:
            places = levels.astype(object).get_indexer(own.astype(object))
            is_open = places < 0
        # Keys are slow to make, so only the levels without a match get them.
        if is_open.any():
            free = np.setdiff1d(np.arange(len(levels)), places, assume_unique=True)
            by_key = dict(zip(map(level_key, levels[free]), free.tolist(), strict=True))
            places[is_open] = [by_key.get(level_key(level), -1) for level in own[is_open]]
        return np.append(places, -1)[self.codes]


def keys_of(levels: pd.Index) -> pd.Index:
    """Return what levels are compared by. Numbers need no keys."""
    return levels if _are_numbers(levels) else levels.map(level_key)


def _are_numbers(levels: pd.Index) -> bool:
    return levels.dtype.kind in "iuf"


def read_absorbed(
    X: Any, names: Sequence[str], formula: str | None = None, roles: Mapping[str, Any] | None = None
) -> dict[str, Labelled]:
    if not names:
        return {}
    for name in names:
        for role, given in (roles or {}).items():
            if isinstance(given, str) and given == name:
                raise ValueError(f"{name!r} is both absorbed and {role}. Leave it out of absorb.")
    columns = absorbed_columns(X, names)
    if formula is not None and (named := [name for name in names if names_input(formula, name)]):
        header = tuple(map(str, nw.from_native(X).columns))
        products = parse_formula(formula, header, frozenset(names)).products
        crossed = {variable.input for product in products if product[1:] for variable in product}
        for name in sorted(set(named) - crossed):
            raise ValueError(
                f"{name!r} is absorbed, and so can be in the formula only in an interaction, such "
                "as dose:C(year). Leave it out of the formula, or out of absorb."
            )
    return {own.name: _labelled(own) for own in columns.iter_columns()}


def absorbed_columns(X: Any, names: Sequence[str]) -> nw.DataFrame[Any]:
    frame = as_frame(X)
    if absent := [name for name in names if frame is None or name not in frame.columns]:
        raise ValueError(
            f"absorb names {quoted(absent)}, which X lacks. Pass a DataFrame with those columns."
        )
    assert frame is not None
    return frame[:, list(names)]


def _labelled(column: Any) -> Labelled:
    dtype = column.dtype
    if dtype in WIDE_INTEGERS or not (dtype.is_integer() or dtype.is_float()):
        coded = cast(Coded, read_column(column, f"Column {column.name!r}", as_factor=True))
        levels = pd.Index(coded.factor.levels, dtype=object)
        return Labelled(coded.codes, levels, coded.factor.declared)
    # Plain numbers are their own levels, and a million of them need no loop.
    is_whole = dtype.is_integer() and not column.null_count()
    codes, found = numbered(column.to_numpy()) if is_whole else factorize(column)
    return Labelled(codes, pd.Index(np.asarray(found)))
