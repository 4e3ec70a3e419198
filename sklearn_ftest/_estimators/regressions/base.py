"""What the regressions share: their attributes, storage and summary, and their columns' tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._linalg.threads import serial_blas
from ..._model import from_estimator
from ..._model.inference import contrasts, descriptives, tables
from ..._model.regression.base import Model
from ..._model.regression.predictor import Line, Predictor
from ..._model.storage.regression import read_model, write_model
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.regression import regression_summary
from ..._report.translations.summaries import Labels
from ..._stats.least_squares.fit import FTest
from ..base import MomentsEstimator, store
from ..predictor import GivenRows, ModelMixin
from .estimates import EstimatesMixin


class Regression(EstimatesMixin, ModelMixin):
    """An estimator whose fit is the record ``model_``."""

    model_: Model

    def _figures(self, model: Any) -> dict[str, Any]:
        """Return the attributes that are worked out from the record only when they are read."""
        raise NotImplementedError

    @serial_blas
    def _derived(self) -> dict[str, Any]:
        return self._figures(self.model_) if "model_" in vars(self) else {}

    def __getattr__(self, name: str) -> Any:
        figures = self._derived() if name.endswith("_") and not name.startswith("_") else {}
        return figures[name] if name in figures else super().__getattr__(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._derived()]

    def _equation(self, line: Line, sign: int) -> dict[str, Any]:
        return {"coef_": line.coef, "intercept_": line.intercept}

    def _store_model(self, model: Model) -> None:
        shared = {"n_samples_": model.moments.n_samples, "weight_type_": model.weight_type}
        own = {"moments_": model.moments} if isinstance(self, MomentsEstimator) else {}
        self._store_predictor(model.predictor, **shared, **own, model_=model)

    def _store_predictor(self, predictor: Predictor, **more: Any) -> None:
        if predictor.reported is None:
            raise ValueError("a regression lacks its equation")
        names = {"coef_names_": np.array(predictor.coding.column_names(), dtype=object)}
        store(self, predictor, self._equation(predictor.reported, predictor.sign) | names | more)

    def _write_fit(self) -> dict[str, Any]:
        model = from_estimator.model_of(self)
        # moments_ also knows the formula that partial_fit must go on with.
        return write_model(replace(model, moments=vars(self).get("moments_") or model.moments))

    def _read_fit(self, body: dict[str, Any]) -> None:
        self._store_model(read_model(body))

    def f_test(self, features: Any) -> FTest:
        """Test that these terms are all zero.

        Parameters
        ----------
        features : str, int or list of them
            Terms by name, or input columns by position. Other terms that contain them are
            left out of the comparison, as in `term_table`.

        Returns
        -------
        FTest
            With ``f``, ``df_num``, ``df_den`` and ``p``. Where `term_table` has a chi-squared,
            that is ``f * df_num``. A copy of a likelihood model has Wald's test for several terms.
        """
        return tables.f_test(from_estimator.model_of(self), features)

    def covariance_table(self) -> pd.DataFrame:
        """Return the covariance of the coefficients.

        Returns
        -------
        DataFrame
            Rows and columns as the rows of `coef_table`; NaN for an aliased column.
        """
        return contrasts.covariance_table(self._model())

    def describe_table(self) -> pd.DataFrame:
        """Describe the design columns and the target, in the rows that were fitted.

        Returns
        -------
        DataFrame
            ``mean``, ``std`` and the correlations, all weighted. The target comes last.
        """
        return descriptives.describe_table(self._model())

    def collinearity_table(self) -> pd.DataFrame:
        """Return condition indices, of uncentred columns scaled to unit length, as in SPSS.

        Returns
        -------
        DataFrame
            A row per dimension: ``eigenvalue``, ``condition_index``, and the share of each
            coefficient's variance. Aliased columns are left out of the analysis, and are NaN.
        """
        return descriptives.collinearity_table(self._model())

    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        _, quantiles = from_estimator.summary_rows(self, *rows)
        return regression_summary(self.model_, quantiles, words, detail)
