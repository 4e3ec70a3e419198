"""The effects of the absorbed categories' levels, for tables and for predictions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._data.messages import quoted, warn
from ..._data.plain_state import PlainState
from ..._data.reading.absorbed import Labelled
from ..._linalg.arrays import Array
from ..parameters.fit_options import FitOptions


@dataclass(frozen=True)
class FixedEffects(PlainState):
    """Each category's effects, which average to zero over the rows, and the rows left out."""

    by_name: dict[str, pd.Series]
    n_singletons: int

    def tables(self, intercept: float) -> dict[str, pd.Series]:
        """The first category takes the intercept, and the others start from zero, as in fixest."""
        first, *others = self.by_name
        shifts = {name: -self.by_name[name].iloc[0] for name in others}
        shifts[first] = intercept - sum(shifts.values())
        return {
            name: (values + shifts[name]).rename("effect").rename_axis(name)
            for name, values in self.by_name.items()
        }

    def terms(self, absorbed: Mapping[str, Labelled], options: FitOptions) -> dict[str, Array]:
        """Return each row's effect in each category. An unknown level gets the mean effect."""
        found = {}
        for name, effects in self.by_name.items():
            column = absorbed[name]
            places, is_missing = column.among(effects.index), column.codes < 0
            if is_missing.any() and options.missing == "raise":
                raise ValueError(
                    f"Input has missing values (NaN) in {name!r}. Fill them in, or pass "
                    'missing="drop" to predict NaN for those rows.'
                )
            if len(unseen := np.unique(column.codes[(places < 0) & ~is_missing])):
                _report_unseen(name, column.levels[unseen], options.handle_unknown)
            found[name] = np.append(effects.to_numpy(), 0.0)[places]
            if options.missing == "drop":
                found[name][is_missing] = np.nan
        return found


def _report_unseen(name: str, levels: pd.Index, handle_unknown: str) -> None:
    fault = (
        f"Column {name!r} has {len(levels):,} level(s) that fit did not see in more than one row: "
        f"{quoted(levels[:6].tolist())}."
    )
    if handle_unknown == "error":
        raise ValueError(f'{fault} Pass handle_unknown="warn" to give them the mean effect.')
    warn(f"{fault} They get the mean effect.")
