"""Means and slopes that are averaged over given rows, with errors by the delta method."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._data.formula.variables import MISSING, Variable
from ..._data.messages import warn
from ..._data.reading.absorbed import read_absorbed
from ..._data.reading.features import read_table
from ..._data.reading.named_columns import names_among, values_of, without
from ..._data.reading.row_values import read_weights
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._stats.link import IDENTITY
from ..parameters.fit_options import FitOptions
from ..regression.base import Model
from .reference_grid import exceeding, grid_blocks, grid_rows, n_rows, slope_rows

_OFFSET, _SHARE = "\0offset", "\0share"  # Keys that no input has.
_NEGLIGIBLE = 1e-8


class Population(NamedTuple):
    """The rows to average over, as `grid_rows` takes them, with their offsets and shares."""

    model: Model
    columns: dict[str, Array]

    def averages_at(
        self, name: str | None, confidence: float, at: Mapping[str, Any]
    ) -> pd.DataFrame:
        """Set all rows to each point in turn, and average their means, or slopes along ``name``."""
        sums = np.zeros((n_rows(at), 2 + self.model.coding.n_columns))
        for block in grid_blocks(self.model, self.columns):
            for i, total in enumerate(sums):
                point = {key: values[i : i + 1] for key, values in at.items()}
                # A value that is set is not missing.
                point |= {Variable(key, (MISSING,)).name: np.zeros(1) for key in at}
                total += self._sum(name, block | point)
        return exceeding(self.model, sums[:, 1:], sums[:, 0], confidence)

    def _sum(self, name: str | None, at: Mapping[str, Any]) -> Array:
        """Return the gradient, led by how far that combination exceeds the quantity itself."""
        model, shares, link = self.model, at[_SHARE], self.model.link or IDENTITY
        coef, rows = np.append(model.fit.intercept, model.fit.coef), grid_rows(model, at)
        line, exposure = rows @ coef, model.predictor.exposure
        level = line + at[_OFFSET] + (np.log(np.asarray(at[exposure])) if exposure else 0)
        slopes = link.slope(level)
        # Separated rows add nothing in the limit, so what diverges in them is not needed.
        moving = shares * (slopes >= _NEGLIGIBLE * np.average(slopes, weights=shares))
        rises = moving * slopes
        if name is None:
            return np.append(rises @ line - shares @ link.inverse(level), rises @ rows)
        moves = slope_rows(model, name, at)
        direct = np.ones(len(rows)) / np.asarray(at[name]) if name == exposure else 0 * shares
        bends = moving * link.curvature(level) * (moves @ coef + direct)
        return np.append(bends @ line - rises @ direct, rises @ moves + bends @ rows)


def population(model: Model, source: Source, options: FitOptions) -> Population:
    """Read rows as ``predict`` does. Those that it would answer with NaN are left out."""
    source.require_memory("over")
    X, weights, schema, predictor = source.X, source.sample_weight, model.schema, model.predictor
    table = read_table(without(X, schema.set_aside | names_among(weights)), schema)
    shares, numbers, columns = np.ones(table.n_rows), table.numbers_by_position(), {}
    if weights is not None:
        shares *= read_weights(values_of(X, weights, "sample_weight"), X, table)
    elif model.weight_type and table.n_rows >= model.moments.n_samples:
        warn(
            "The model was fitted with weights, but the rows of over count equally. Pass their "
            "weights as sample_weight, or ones if they should count equally."
        )
    for position in model.coding.inputs_of(range(model.coding.n_products)):
        name = schema.name(position)
        if position in table.coded:
            column = table.coded[position]
            columns[name] = np.fromiter([*column.factor.levels, None], object)[column.codes]
        else:
            columns[name] = numbers[position]
        if position in model.coding.indicated:
            columns[Variable(name, (MISSING,)).name] = table.indicator(position)
    exposures = predictor.offset(X, table, options)
    if predictor.exposure is not None:
        columns[predictor.exposure] = np.exp(exposures)
    offsets = np.zeros(table.n_rows)
    if model.effects is not None:
        offsets += sum(model.effects.terms(read_absorbed(X, predictor.absorbed), options).values())
    is_kept = ~predictor.new_rows(options).incomplete_rows(table)
    is_kept &= np.isfinite(offsets + exposures) & (shares > 0)
    if not is_kept.any():
        raise ValueError("over has no complete row to average over. Fill in its missing values.")
    columns |= {_OFFSET: offsets, _SHARE: shares / shares[is_kept].sum()}
    return Population(model, {name: values[is_kept] for name, values in columns.items()})
