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
    per_step = 150 + n_columns**3 / 3300 if is_stacked else _per_step(terms, rule, n_steps)
    n_tested = len(set(path.chosen) - rule.include)
    searches = n_tested * (n_steps + 1) * per_step

    required = set().union(*rule.requires.values()).intersection(path.chosen)
    full_fits = (1 + len(required)) * n_columns**3 / 3000
    moments = path.baseline.n * n_columns**2 / 30_000 if reads_rows else 0.0
    return (searches + full_fits + moments) / 1e6


def _per_step(terms: IndexSets, rule: Rule, n_steps: int) -> float:
    """Estimate the time for the states that one term's searches build at each step."""
    n_columns = len(terms.columns)
    factorisations = float(np.sum(terms.widths.astype(float) ** 3)) / 10_000
    per_model = 100 + 0.3 * n_columns + n_columns**2 / 1500 + 3 * len(terms.groups) + factorisations
    if rule.direction == "backward":
        per_model *= 0.6  # It scores no entries.
    if rule.brings:
        per_model += 500 + 3 * len(rule.brings)
    if rule.max_vif is not None:
        per_model *= 3
    # A forward search ends when the tested term enters. Others go on, and fan out as they go.
    models_per_step = 1 if rule.direction == "forward" else 2 + n_steps / 6
    return models_per_step * per_model
