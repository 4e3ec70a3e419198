"""What the moments say of the columns themselves: spreads, correlations and collinearity."""

import numpy as np
import pandas as pd

from ..._data.table.schema import unused_name
from ..._linalg.arrays import NO_COLUMNS, Array, row_squares
from ..._stats.least_squares.extra_sum_of_squares import gvif
from ..._stats.least_squares.fit_measures import divide
from ..regression.base import Model


def describe_table(model: Model) -> pd.DataFrame:
    model.check_inference("describe_table")
    fit, names = model.least_squares.reported, model.coding.column_names()
    names = [*names, unused_name(model.moments.targets.name, names)]
    r_factor, n = fit.moments, fit.null_model.n
    centred = r_factor.model_matrix(intercept=True)
    lengths = np.sqrt(row_squares(centred.T))
    units = divide(centred, lengths)
    std = lengths * np.sqrt(divide(n, (n - 1) * r_factor.counts.weight_sum))
    table = pd.DataFrame(np.clip(units.T @ units, -1, 1), names, names)
    return _led_by(table, {"mean": r_factor.means, "std": std})


def collinearity_table(model: Model) -> pd.DataFrame:
    fit = model.reported
    first = 0 if model.has_intercept else 1
    is_kept = np.append(True, ~fit.is_aliased)[first:]
    uncentred = fit.moments.measured_from(np.zeros_like(fit.moments.origin))
    # Absorbed effects take the intercept's row as well as its column.
    columns = uncentred[int(model.effects is not None) :, first:-1][:, is_kept]
    _, sizes, axes = np.linalg.svd(columns / np.sqrt(row_squares(columns.T)), full_matrices=False)
    variances = (axes / sizes[:, None]) ** 2
    shares = np.full((len(sizes), len(is_kept)), np.nan)
    shares[:, is_kept] = variances / variances.sum(axis=0)
    dimensions = pd.RangeIndex(1, len(sizes) + 1, name="dimension")
    table = pd.DataFrame(shares, dimensions, model.estimates.names)
    return _led_by(table, {"eigenvalue": sizes**2, "condition_index": sizes[:1] / sizes})


def _led_by(table: pd.DataFrame, figures: dict[str, np.ndarray]) -> pd.DataFrame:
    """Put figures before the users' columns, to whose names theirs give way."""
    for place, (name, values) in enumerate(figures.items()):
        table.insert(place, unused_name(name, table.columns), values)
    return table


def inflation_by_others(model: Model, terms: Array) -> Array:
    """Return these terms' GVIF^(1/df) against the terms that share no input with them."""
    solution, everything = model.fit.solution, model.terms
    inputs = [set(everything.positions([term])) for term in range(len(everything))]
    kept, found = solution.kept, []
    for term in terms.tolist():
        family = [t for t, read in enumerate(inputs) if read & inputs[term]]
        own = kept[solution.rows_of(everything.columns[term])]
        others = np.delete(kept, solution.rows_of(everything.columns.columns_of(family)))
        found.append(gvif(solution, own, NO_COLUMNS, others))
    return np.array(found)
