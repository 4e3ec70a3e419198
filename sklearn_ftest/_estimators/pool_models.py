"""Tests with missing values: the fits to several imputed tables, pooled."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._linalg.threads import serial_blas
from .._model.inference.contrasts import Contrast, contrast_of
from .._model.inference.pooling import Pool, pool_of
from .._model.parameters.choices import Language
from .._report.detail import Detail
from .._report.formats import Summary
from .._report.summaries.pooled import pooled_summary
from .._report.translations.summaries import labels_for
from .compare_models import fitted_models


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
        self, *, language: Language = "en", digits: int | None = None, confidence: float = 0.95
    ) -> Summary:
        """Return the table of coefficients as a report.

        Parameters
        ----------
        language, digits
            As in `FTestLinearRegression.summary`.
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        Summary
        """
        return pooled_summary(self._pool, labels_for(language), Detail(digits, confidence))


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
    _, records, are_selected = fitted_models(models, "pool_models")
    return PooledModel(pool_of(records, any(are_selected)))
