"""Tests with missing values: the fits to several imputed tables, pooled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._linalg.threads import serial_blas
from .._model import from_estimator
from .._model.inference.contrasts import Contrast, contrast_of
from .._model.inference.nested_models import Result
from .._model.inference.pooling import Pool, pool_of
from .._model.parameters.choices import Language
from .._model.selection.selection import Selection
from .._report.detail import Detail
from .._report.formats import Summary
from .._report.summaries.pooled import pooled_summary
from .._report.translations.summaries import labels_for
from .base import TableEstimator


@dataclass(frozen=True, repr=False, eq=False)
class PooledModel:
    """What `pool_models` returns: coefficients whose errors allow for the missing values."""

    _pool: Pool

    def __repr__(self) -> str:
        return repr(self.summary())

    def coef_table(self, confidence: float = 0.95) -> pd.DataFrame:
        """Return a row for each coefficient, the intercept first.

        Parameters
        ----------
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        DataFrame
            ``coef stderr t p lower upper df fmi``, where ``fmi`` is the fraction of missing
            information. Logistic models add ``odds_ratio or_lower or_upper``, and those of counts
            and amounts ``ratio ratio_lower ratio_upper``.
        """
        return self._pool.coef_table(confidence)

    def contrast(self, weights: Any, value: Any = 0, *, confidence: float = 0.95) -> Contrast:
        """Pool combinations of coefficients, and test them singly and together.

        Parameters
        ----------
        weights, value, confidence
            As in `FTestLinearRegression.contrast`.

        Returns
        -------
        Contrast
            Each row has its own df. The joint ``f`` is the D1 statistic, on the least of them.
        """
        pool = self._pool
        return contrast_of(pool.estimates, weights, value, confidence, pool.models[0].n_clusters)

    def summary(
        self,
        *,
        language: Language = "en",
        digits: int | None = None,
        confidence: float = 0.95,
        columns: Sequence[str] | None = None,
        labels: Mapping[Any, str] | None = None,
        keep: Sequence[str] | None = None,
    ) -> Summary:
        """Return the table of coefficients as a report.

        Parameters
        ----------
        language, digits, columns, labels, keep
            As in `FTestLinearRegression.summary`.
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        Summary
        """
        detail = Detail(digits, confidence, columns, labels, keep)
        return pooled_summary(self._pool, labels_for(language), detail)


@serial_blas
def pool_models(models: Any) -> PooledModel:
    """Pool the fits of one model to several imputed tables, by Rubin's rules.

    The degrees of freedom are Barnard and Rubin's, as in R's ``mice::pool``.

    Parameters
    ----------
    models : list
        Two or more fitted regressions or selectors, of the same family, target and terms.

    Returns
    -------
    PooledModel

    Examples
    --------
    >>> from sklearn_ftest import FTestLinearRegression, pool_models
    >>> tables = [[[1], [2], [drawn], [4], [5]] for drawn in (2.5, 3.0, 3.8)]
    >>> models = [FTestLinearRegression().fit(X, [1, 3, 2, 5, 6]) for X in tables]
    >>> pool_models(models).coef_table().columns.tolist()
    ['coef', 'stderr', 't', 'p', 'lower', 'upper', 'df', 'fmi']
    """
    _, estimators = named(models, "models", "[first, second]")
    results = [result_of(each, "pool_models", i) for i, each in enumerate(estimators, 1)]
    is_selected = any(result.is_selected for result in results)
    return PooledModel(pool_of([result.model for result in results], is_selected))


def result_of(estimator: Any, feature: str, number: int = 1) -> Result:
    if not isinstance(estimator, TableEstimator):
        raise TypeError(
            f"Model {number} is a {type(estimator).__name__}. {feature} takes this "
            "package's fitted regressions and selectors; of a Pipeline, pass the last step."
        )
    model = from_estimator.model_of(estimator, feature)
    model.check_inference(feature)
    return Result([model], isinstance(from_estimator.record_of(estimator), Selection))


def named(items: Any, parameter: str, example: str) -> tuple[list[str] | None, list[Any]]:
    """Return the keys of a dict, if it is one, and its values."""
    if isinstance(items, str | set) or not isinstance(items, Iterable):
        raise TypeError(f"{parameter} must be a list or a dict, such as {example}.")
    values = list(items.values() if isinstance(items, Mapping) else items)
    if not values:
        raise ValueError(f"{parameter} is empty. Give at least one, as in {example}.")
    return list(map(str, items)) if isinstance(items, Mapping) else None, values
