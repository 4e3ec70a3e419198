"""P-values and intervals that hold for all the pairs of some means at once."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..._data.messages import quoted
from ..._linalg.arrays import Array
from ..._stats.distributions import t_quantile, tukey_quantile, tukey_tail

Adjustment = Literal["tukey", "holm", "bonferroni", "none"]


def check_adjustment(adjust: str) -> None:
    if adjust not in get_args(Adjustment):
        raise ValueError(f"adjust must be one of {quoted(get_args(Adjustment))}; got {adjust!r}.")


def adjusted(table: pd.DataFrame, df: float, adjust: str, confidence: float) -> pd.DataFrame:
    """Adjust a table of all pairs. As in emmeans, the family has only the estimable ones."""
    n_pairs = int(table["estimate"].count())
    if adjust == "none" or n_pairs < 2 or not df > 0:
        return table
    if adjust == "tukey":
        n_means = (1 + (1 + 8 * n_pairs) ** 0.5) / 2  # So many means make that many pairs.
        p = tukey_tail(table["t" if "t" in table else "z"].to_numpy(), n_means, df)
        multiple = tukey_quantile(confidence, n_means, df)
    else:
        p = table["p"].to_numpy()
        p = np.minimum(_holm(p, n_pairs) if adjust == "holm" else n_pairs * p, 1)
        multiple = float(t_quantile(1 - (1 - confidence) / n_pairs, df))
    # Each side widens by itself, since a profile interval is not symmetric.
    estimate, growth = table["estimate"], multiple / t_quantile(confidence, df)
    ends = {end: estimate + (table[end] - estimate) * growth for end in ("lower", "upper")}
    return table.assign(p=p, **ends)


def _holm(p: Array, n_pairs: int) -> Array:
    order, found = np.argsort(p), np.empty(len(p))
    found[order] = np.maximum.accumulate(p[order] * (n_pairs - np.arange(len(p))))
    return found
