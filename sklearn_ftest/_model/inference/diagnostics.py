"""What a model's own rows say of it: influence, tests of the residuals, and their quantiles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._stats.influence import RowDiagnostics, coefficient_axes, dfbetas, diagnose
from ..._stats.prediction import residual_quantiles
from ..parameters.fit_options import FitOptions
from ..regression.base import Model


@dataclass(frozen=True)
class Diagnostics:
    """The influence of each row, and tests of the residuals.

    Attributes
    ----------
    rows : DataFrame
        ``fitted residual studentized leverage cooks_d dffits``, with X's index. Residuals are
        externally studentized. Rows that were dropped or have zero weight are NaN.
    tests : DataFrame
        Rows ``durbin_watson breusch_pagan jarque_bera``; columns ``statistic p``.
    press : float
        The weighted sum of squared errors in predicting each row from the others.
    """

    rows: pd.DataFrame
    tests: pd.DataFrame
    press: float
    _dfbetas: Callable[[], pd.DataFrame] = field(repr=False, compare=False)

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """How far each row moves each coefficient, in standard errors of the fit without it.

        It is as large as the whole design, so it is computed when it is first read.
        """
        return self._dfbetas()


class Quantiles(NamedTuple):
    """The extremes and quartiles of the residuals."""

    values: Array
    are_weighted: bool


def diagnostics(model: Model, sample: Sample, options: FitOptions, index: Any) -> Diagnostics:
    rows = _coded_rows(model, sample, options)
    found = diagnose(model.fit, rows)
    if not found.are_training_rows:
        warn(
            "These are not the rows and weights that were fitted, so only fitted and residual "
            "keep their usual meaning. Pass diagnose the same X, y and sample_weight as fit."
        )
    names = ["residual", "studentized", "leverage", "cooks_d", "dffits"]
    values = np.full((1 + len(names), sample.n_given), np.nan)
    used = slice(None) if sample.used is None else sample.used
    values[:, used] = [sample.target - found.residual, *(getattr(found, name) for name in names)]
    tests = ["durbin_watson", "breusch_pagan", "jarque_bera"]
    return Diagnostics(
        pd.DataFrame(values.T, index=index, columns=["fitted", *names]),
        pd.DataFrame([getattr(found, test) for test in tests], tests, ["statistic", "p"]),
        found.press,
        partial(_dfbetas_table, model, rows, found, sample.used, sample.n_given, index),
    )


def _dfbetas_table(
    model: Model,
    rows: Rows,
    found: RowDiagnostics,
    used: Array | None,
    n_given: int,
    index: Any,
) -> pd.DataFrame:
    moves = dfbetas(model.fit, rows, found, coefficient_axes(model.reported))
    table = pd.DataFrame(moves, columns=model.estimates.names, copy=False)
    if used is not None:
        given = np.arange(n_given)
        table = table.set_axis(given[used]).reindex(given)
    if index is not None:
        table.index = index
    return table


def quantiles(model: Model, sample: Sample, options: FitOptions) -> Quantiles:
    values = residual_quantiles(model.fit, _coded_rows(model, sample, options))
    return Quantiles(values, sample.weights is not None and not model.fit.null_model.frequency)


def _coded_rows(model: Model, sample: Sample, options: FitOptions) -> Rows:
    design = model.predictor.new_rows(options).design(sample.table)
    return Rows(design, sample.target, sample.weights)
