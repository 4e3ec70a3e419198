"""The columns that ``absorb`` names, which may have too many levels to treat one by one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._linalg.arrays import Array
from ..formula.expansion import names_input
from ..messages import quoted
from ..table.levels import level_key
from ..table.read_column import factorize, numbered
from .features import as_frame


class Labelled(NamedTuple):
    """Each row's place among some ``levels``, or -1 for none."""

    codes: Array
    levels: pd.Index

    @property
    def labels(self) -> Array:
        """Each row's level. Rows without one are left out before this is read."""
        return self.levels.to_numpy()[self.codes] if len(self.levels) else self.codes

    def among(self, levels: pd.Index) -> Array:
        """Return each row's place among other levels, or -1."""
        if levels.dtype == self.levels.dtype and levels.equals(self.levels):
            return self.codes
        own = self.levels
        if (own.dtype.kind in "iufb") != (levels.dtype.kind in "iufb"):
            own, levels = own.map(level_key), levels.map(level_key)
        return np.append(levels.get_indexer(own), -1)[self.codes]


def read_absorbed(
    X: Any, names: Sequence[str], formula: str | None = None, roles: Mapping[str, Any] | None = None
) -> dict[str, Labelled]:
    if not names:
        return {}
    for name in names:
        for role, given in (roles or {}).items():
            if isinstance(given, str) and given == name:
                raise ValueError(f"{name!r} is both absorbed and {role}. Leave it out of absorb.")
        if formula is not None and names_input(formula, name):
            raise ValueError(
                f"{name!r} is absorbed, and so cannot be in the formula. Leave it out of one, or "
                "use a copy of it in the formula's interactions."
            )
    frame = as_frame(X)
    if absent := [name for name in names if frame is None or name not in frame.columns]:
        raise ValueError(
            f"absorb names {quoted(absent)}, which X lacks. Pass a DataFrame with those columns."
        )
    assert frame is not None
    return {name: _labelled(frame.get_column(name)) for name in names}


def _labelled(column: Any) -> Labelled:
    is_whole = column.dtype.is_integer() and not column.null_count()
    codes, found = numbered(column.to_numpy()) if is_whole else factorize(column)
    levels = pd.Index(np.asarray(found))
    if levels.dtype.kind in "iuf":
        return Labelled(codes, levels)
    # Text that differs only in its padding is one level, and a blank cell is none.
    places, keys = pd.factorize(
        np.array([level_key(level) or None for level in found], dtype=object)
    )
    return Labelled(np.append(places, -1)[codes], pd.Index(keys))
