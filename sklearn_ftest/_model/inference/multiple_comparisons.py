"""P-values and intervals that hold for all the pairs of some means at once."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from ..._linalg.arrays import Array
from ..._stats.distributions import f_tail, t_quantile, tukey_quantile, tukey_tail

Adjustment = Literal["tukey", "holm", "bonferroni", "none"]


def adjusted(
    table: pd.DataFrame,
    df: float,
    adjust: str,
    confidence: float,
    pairs_at: Callable[[Array, float], pd.DataFrame],
) -> pd.DataFrame:
    """Adjust a table of all pairs. As in emmeans, the family has only the estimable ones.

    ``pairs_at`` gives some rows at another level, for profile intervals, which are not symmetric.
    """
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
    estimate, ends = table["estimate"].to_numpy(), table[["lower", "upper"]].to_numpy()
    stderr = table["stderr"].to_numpy()
    profiled = np.flatnonzero(np.abs(ends.mean(axis=1) - estimate) > 1e-6 * stderr)
    ends = estimate[:, None] + np.outer(stderr, [-multiple, multiple])
    if len(profiled):
        level = 1 - float(f_tail(multiple**2, 1, df))
        ends[profiled] = pairs_at(profiled, level)[["lower", "upper"]]
    return table.assign(p=p, lower=ends[:, 0], upper=ends[:, 1])


def _holm(p: Array, n_pairs: int) -> Array:
    order, found = np.argsort(p), np.empty(len(p))
    found[order] = np.maximum.accumulate(p[order] * (n_pairs - np.arange(len(p))))
    return found
