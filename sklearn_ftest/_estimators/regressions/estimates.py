"""The questions that follow a regression: its tables, contrasts, means and slopes."""

from typing import Any

import pandas as pd

from ..._data.sources.check_columns import open_like
from ..._model.from_estimator import model_of, options_of, table_model
from ..._model.inference import contrasts, tables
from ..._model.inference.averages import Population, population
from ..._model.inference.contrasts import Contrast
from ..._model.inference.multiple_comparisons import Adjustment
from ..._model.regression.base import Model
from ..base import TableEstimator


class EstimatesMixin(TableEstimator):
    """Answers from the model alone. A selector has every method here, from its ``estimator_``."""

    def _model(self) -> Model:
        return model_of(self)

    def _population(self, over: Any, sample_weight: Any) -> Population | None:
        if over is None:
            if sample_weight is not None:
                raise ValueError("sample_weight weighs the rows of over. Pass over=X as well.")
            return None
        model = table_model(self, "This method")
        source = open_like(self, model.schema, over, None, sample_weight)
        return population(model, source, options_of(self))

    def coef_table(self, confidence: float = 0.95) -> pd.DataFrame:
        """Return a row for each coefficient, the intercept first.

        Parameters
        ----------
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        DataFrame
            ``coef stderr t p f lower upper beta partial_r part_r vif``. For a logistic model,
            ``coef stderr z p lower upper odds_ratio or_lower or_upper vif``, by Wald's method.
            Counts and amounts have ``ratio ratio_lower ratio_upper``, and with a dispersion ``t``.
            Under Firth's penalty, a coefficient that separates has the penalised likelihood-ratio
            test, whose signed root is ``z``, and the profile interval.
        """
        return tables.coef_table(self._model(), confidence)

    def term_table(self) -> pd.DataFrame:
        """Test each term, given all the others but those that contain it (Type II).

        Returns
        -------
        DataFrame
            ``ss df f p gvif``. A term's df is the rank that it adds. With 0 df it cannot
            be tested. The GVIF of a term that overlaps others is that of its own df.
        """
        return tables.term_table(self._model())

    def contrast(self, weights: Any, value: Any = 0, *, confidence: float = 0.95) -> Contrast:
        """Estimate combinations of coefficients, and test them singly and together.

        Parameters
        ----------
        weights : dict or list of dict
            Weights by the rows of `coef_table`, such as ``{"a": 1, "b": -1}``.
        value : float or list of float, default=0
            What each combination equals under the null hypothesis.
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        Contrast
            With ``table``, and the joint ``f``, ``df_num``, ``df_den`` and ``p``. Estimates are on
            the scale of any link. With z tests, ``p`` is that of the joint ``chi2``.
        """
        return contrasts.contrast(self._model(), weights, value, confidence)

    def marginal_means(
        self,
        by: Any,
        at: Any = None,
        *,
        over: Any = None,
        sample_weight: Any = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Predict each level, with other numbers at their means and other levels counted equally.

        Parameters
        ----------
        by : str or list of str
            Columns of X. A category gives a row per level, as does a number with two codes,
            such as a boolean. Any other number gives one row, at its mean.
        at : dict, optional
            A value or level, or a list of them, by column. A list gives a row for each.
        over : DataFrame or array, optional
            Rows to average over instead. Each is predicted as if it had the values of ``by`` and
            ``at``, with its own exposure. Errors are by the delta method, and tests are against 0.
        sample_weight : array or str, optional
            The weights of those rows, or their column.
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        DataFrame
            ``estimate stderr t p lower upper``; NaN where not estimable. A likelihood model gives
            probabilities, or means for one unit of any exposure, and tests on the link's scale.
            ``.attrs["held"]`` says where each input that does not vary was held.
        """
        rows = self._population(over, sample_weight)
        return contrasts.marginal_means(table_model(self, "This method"), by, at, confidence, rows)

    def pairwise(
        self, by: Any, at: Any = None, adjust: Adjustment = "tukey", *, confidence: float = 0.95
    ) -> pd.DataFrame:
        """Compare each pair of the rows of `marginal_means`, as one family of tests.

        Parameters
        ----------
        by, at, confidence
            As in `marginal_means`.
        adjust : {"tukey", "holm", "bonferroni", "none"}, default="tukey"
            How p-values and intervals allow for the number of pairs. Holm's method has no
            intervals, so it gets Bonferroni's.

        Returns
        -------
        DataFrame
            ``first second estimate stderr t p lower upper``, where the estimate is the first mean
            minus the second, on the scale of the coefficients. A likelihood model gives the logs
            of odds ratios or of ratios of means. ``.attrs["held"]`` is as in `marginal_means`.
        """
        return contrasts.pairwise(table_model(self, "This method"), by, at, adjust, confidence)

    def slopes(
        self,
        x: Any,
        by: Any = None,
        at: Any = None,
        *,
        over: Any = None,
        sample_weight: Any = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Differentiate the prediction with respect to a number, through every term that reads it.

        Parameters
        ----------
        x : str
            A column of X. The slope is taken at its mean, unless ``at`` or ``over`` has values.
        by : str or list of str, optional
            As in `marginal_means`, but a number gives three rows: its mean, and one SD each side.
        at, over, sample_weight, confidence
            As in `marginal_means`.

        Returns
        -------
        DataFrame
            With the columns, the scale and the ``.attrs`` of `marginal_means`.
        """
        rows = self._population(over, sample_weight)
        return contrasts.slopes(table_model(self, "This method"), x, by, at, confidence, rows)
