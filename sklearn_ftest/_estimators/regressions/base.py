"""What the regressions share: their attributes, storage and summary, and their columns' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._linalg.threads import serial_blas
from ..._model import from_estimator
from ..._model.inference import contrasts, descriptives, tables
from ..._model.inference.diagnostics import Quantiles
from ..._model.parameters.choices import Language
from ..._model.regression.base import Model
from ..._model.regression.predictor import Line, Predictor
from ..._model.storage.regression import read_model, write_model
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.regression import regression_summary
from ..._report.translations.summaries import labels_for
from ..._stats.least_squares.fit import FTest
from ..base import MomentsEstimator, store
from .estimates import EstimatesMixin


class Regression(EstimatesMixin):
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

    def summary(
        self,
        X: Any = None,
        y: Any = None,
        *,
        language: Language = "en",
        sample_weight: Any = None,
        digits: int | None = None,
        confidence: float | None = None,
        columns: Sequence[str] | None = None,
        labels: Mapping[Any, str] | None = None,
        keep: Sequence[str] | None = None,
    ) -> Summary:
        """Describe the fit as R's ``summary(lm)`` or ``summary(glm)`` does.

        A linear model adds ANOVA, F, beta and VIF, a likelihood model ratios and tests of terms.

        Parameters
        ----------
        X, y : optional
            Rows, to add the quantiles of their residuals. For a likelihood model, the rows that
            were fitted, to add the tests and scores of ``diagnose``, and the likelihood-ratio
            tests of a large table.
        language : {"en", "ja"}, default="en"
            The language of the labels.
        sample_weight : array-like of shape (n_samples,) or str, optional
            The rows' weights.
        digits : int, optional
            The decimals of every figure. By default, numbers print as in R.
        confidence : float, optional
            A level such as 0.95, to show each coefficient's ordinary interval.
        columns : list of str, optional
            Makes the summary one table for a paper, of these figures: any columns of `coef_table`,
            and "ci" for the interval of the coefficient or odds ratio before it.
        labels : dict, optional
            Display names for the target, columns, terms and levels, such as
            ``{"bp": "Blood pressure", "sex[M]": "Male"}``.
        keep : list of str, optional
            Makes the summary one table for a paper, of these terms or coefficients in this order.

        Returns
        -------
        Summary
            Prints as text, shows as HTML in a notebook, and converts to Markdown and LaTeX.
        """
        words, detail = labels_for(language), Detail(digits, confidence, columns, labels, keep)
        return regression_summary(*self._summarised(X, y, sample_weight), words, detail)

    def _summarised(self, X: Any, y: Any, sample_weight: Any) -> tuple[Model, Quantiles | None]:
        _, quantiles = from_estimator.summary_rows(self, X, y, sample_weight)
        return self.model_, quantiles
