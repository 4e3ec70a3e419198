"""What weights mean, and what is withheld where whole numbers could mean two things."""

from typing import Any

import numpy as np

from ..._data.table.missing_values import DroppedRows
from ..._linalg.r_factor import Counts

AMBIGUITY = (
    "The weights are whole numbers that sum to more than the number of rows that they keep, "
    "so standard errors and tests depend on what they mean. "
    'Pass weight_type="frequency" if each row stands for that '
    'many identical observations, or weight_type="precision" if they are inverse variances or '
    "the sizes of groups whose means are the rows. For survey weights, pass "
    'weight_type="precision" with cov_type="HC1".'
)

# A row that a full bootstrap draws at all is drawn 1.58 times on average.
_MOST_MEAN_DRAWS = 2

_DEPEND_ON_WEIGHT_TYPE = (
    "stderr", "tvalues", "pvalues", "fvalues",
    "intercept_stderr", "intercept_tvalue", "intercept_pvalue",
    "adj_r2", "residual_std", "f_statistic", "f_pvalue", "df_resid", "aic", "bic",
)  # fmt: skip


def resolve_weight_type(weight_type: str, counts: Counts) -> str | None:
    """Return "frequency" or "precision", or None for unweighted rows."""
    if not counts.weighted:
        return None
    if weight_type != "auto":
        return weight_type
    return "frequency" if counts.whole_weights else "precision"


def are_ambiguous(weight_type: str, counts: Counts, dropped_rows: DroppedRows) -> bool:
    """Say whether the weights, read as counts, would claim more observations than rows."""
    if weight_type != "auto" or not counts.whole_weights or counts.weight_sum <= counts.n_rows:
        return False
    # A bootstrap's counts sum to the rows given, which include those that were left out.
    n_given = counts.n_rows + dropped_rows.n_rows + dropped_rows.n_weightless
    total = counts.weight_sum + dropped_rows.weight
    if total >= n_given:
        return total > n_given
    # A smaller bootstrap draws few rows twice. A survey's subgroup has large weights among zeros.
    return counts.weight_sum > _MOST_MEAN_DRAWS * counts.n_rows


def without_inference(figures: dict[str, Any]) -> dict[str, Any]:
    """Return the figures with NaN for each that depends on how the weights are read."""
    return figures | {name: figures[name] * np.nan for name in _DEPEND_ON_WEIGHT_TYPE}
