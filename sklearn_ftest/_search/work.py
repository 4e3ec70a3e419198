"""How long adjusted p-values take, estimated from sizes alone so that reports are reproducible.

The constants are microseconds on one core, fitted to timings from 12 to 450 columns.
"""

import numpy as np

from .._linalg.index_sets import IndexSets
from .path import Path
from .rule import Rule


def adjustment_seconds(
    terms: IndexSets, rule: Rule, path: Path, *, reads_rows: bool, is_stacked: bool
) -> float:
    """Estimate the time for the p-values of all chosen terms, without intervals."""
    n_columns, n_steps = len(terms.columns), len(path.steps)
    per_model = _per_model(terms, rule)
    # A forward search ends when the tested term enters. Others go on, and fan out as they go.
    per_step = per_model * (1 if rule.direction == "forward" else 2 + n_steps / 6)
    if is_stacked:
        per_step, per_model = 100 + n_columns**3 / 4000, 30
    per_term = (n_steps + 1) * per_step
    if rule.direction == "backward":
        # With few rows for each column, a term's fate changes at many angles, each to be narrowed.
        per_term += min(n_columns / path.baseline.n, 1) * len(terms) ** 2 / 6 * per_model
    searches = len(set(path.chosen) - rule.include) * per_term

    required = set().union(*rule.requires.values()).intersection(path.chosen)
    full_fits = (1 + len(required)) * n_columns**3 / 3000
    moments = path.baseline.n * n_columns**2 / 30_000 if reads_rows else 0.0
    return (searches + full_fits + moments) / 1e6


def _per_model(terms: IndexSets, rule: Rule) -> float:
    """Estimate the time to build one state and choose the moves from it."""
    n_columns = len(terms.columns)
    factorisations = float(np.sum(terms.widths.astype(float) ** 3)) / 10_000
    per_model = 100 + 0.3 * n_columns + n_columns**2 / 1500 + 3 * len(terms.groups) + factorisations
    if rule.direction == "backward":
        per_model *= 0.6  # It scores no entries.
    if terms.groups:
        # Entries, removals or both are ranked by tail probabilities.
        per_model += 180 if rule.direction == "both" else 90
    if rule.brings:
        per_model += 500 + 3 * len(rule.brings)
    if rule.max_vif is not None:
        per_model *= 3
    return per_model
