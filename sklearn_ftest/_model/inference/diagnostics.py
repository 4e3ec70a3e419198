"""What a model's own rows say of it: influence, tests of the residuals, and their quantiles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._data.messages import quoted, warn
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._stats.glm.influence import row_influence
from ..._stats.glm.likelihood import gradient
from ..._stats.influence import RowDiagnostics, coefficient_axes, dfbetas, diagnose
from ..._stats.prediction import residual_quantiles
from ..glm.model import LikelihoodModel
from ..parameters.fit_options import FitOptions
from ..regression.base import Model
from ..regression.passes import in_classes


@dataclass(frozen=True)
class Diagnostics:
    """The influence of each row, and tests of the residuals.

    Attributes
    ----------
    rows : DataFrame
        ``fitted residual studentized leverage cooks_d dffits``, with X's index. Residuals are
        externally studentized. Rows that were dropped or have zero weight are NaN.
        A likelihood model has deviance residuals, R's ``rstudent``, and no ``dffits``.
    tests : DataFrame
        Rows ``durbin_watson breusch_pagan jarque_bera``; columns ``statistic p``.
        A logistic model has the row ``hosmer_lemeshow``, and a log-link model ``pearson``.
    press : float or None
        The weighted sum of squared errors in predicting each row from the others, in least squares.
    scores : DataFrame or None
        For a logistic model, rows ``auc brier``; columns ``estimate lower upper``. The intervals
        are at 95%, and that of the AUC is DeLong's. Like the tests, they ignore any clusters.
    """

    rows: pd.DataFrame
    tests: pd.DataFrame
    press: float | None = None
    scores: pd.DataFrame | None = None
    _dfbetas: Callable[[], pd.DataFrame] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """How far each row moves each coefficient, in standard errors of the fit without it.

        It is as large as the whole design, so it is computed when it is first read.
        """
        if self._dfbetas is None:
            raise AttributeError('dfbetas needs least squares. See rows["cooks_d"] instead.')
        return self._dfbetas()


class Quantiles(NamedTuple):
    """The extremes and quartiles of the residuals."""

    values: Array
    are_weighted: bool


def diagnostics(model: Model, sample: Sample, options: FitOptions, index: Any) -> Diagnostics:
    rows = _coded_rows(model, sample, options)
    if isinstance(model, LikelihoodModel):
        return _of_likelihood(model, rows, sample, index)
    found = diagnose(model.fit, rows)
    if not found.are_training_rows:
        _warn_of_other_rows("fitted and residual")
    names = ["residual", "studentized", "leverage", "cooks_d", "dffits"]
    columns = {name: getattr(found, name) for name in names}
    tests = ["durbin_watson", "breusch_pagan", "jarque_bera"]
    return Diagnostics(
        _row_table({"fitted": sample.target - found.residual} | columns, sample, index),
        pd.DataFrame([getattr(found, test) for test in tests], tests, ["statistic", "p"]),
        found.press,
        _dfbetas=partial(_dfbetas_table, model, rows, found, sample.used, sample.n_given, index),
    )


def _of_likelihood(model: LikelihoodModel, rows: Rows, sample: Sample, index: Any) -> Diagnostics:
    classes, own = model.moments.targets.classes, sample.targets.classes
    if classes and own and (unknown := classes.lacks(own.levels)):
        raise ValueError(
            f"The target {sample.target_name!r} has classes that were not fitted: "
            f"{quoted(unknown)}. Code it as in fit, with {quoted(classes.levels)}."
        )
    rows = in_classes(rows, sample, classes)
    if not model.is_own_deviance(gradient(model.family, model.coef, rows).deviance):
        _warn_of_other_rows("fitted, residual and scores" if classes else "fitted and residual")
    table = _row_table(row_influence(model.family, model.fit, rows), sample, index)
    found = model.goodness(lambda function: function(rows))
    test = "hosmer_lemeshow" if classes else "pearson"
    tests = pd.DataFrame(
        [[found.get(key, np.nan) for key in (test, f"{test}_pvalue")]], [test], ["statistic", "p"]
    )
    if not classes:
        return Diagnostics(table, tests)
    names = ["auc", "brier"]
    scores = [[found[name + end] for end in ("", "_lower", "_upper")] for name in names]
    return Diagnostics(
        table, tests, scores=pd.DataFrame(scores, names, ["estimate", "lower", "upper"])
    )


def _warn_of_other_rows(valid: str) -> None:
    warn(
        f"These are not the rows and weights that were fitted, so only {valid} keep their usual "
        "meaning. Pass diagnose the same X, y and sample_weight as fit."
    )


def _row_table(columns: dict[str, Array], sample: Sample, index: Any) -> pd.DataFrame:
    values = np.full((len(columns), sample.n_given), np.nan)
    values[:, slice(None) if sample.used is None else sample.used] = list(columns.values())
    return pd.DataFrame(values.T, index=index, columns=list(columns))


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
    return Rows(design, sample.target, sample.weights, offset=sample.offset)
