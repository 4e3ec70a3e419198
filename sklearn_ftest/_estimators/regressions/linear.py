"""Least squares with its inference table."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd
from sklearn.base import RegressorMixin

from ..._data.sources import Source
from ..._model import from_estimator
from ..._model.inference import importance, tables
from ..._model.moments import Moments
from ..._model.parameters.choices import Auto, CovType, HandleUnknown, Missing, WeightType
from ..._model.parameters.fit_options import FitOptions
from ..._model.regression.model import LinearModel, fit_model
from ..base import MomentsEstimator
from ..predictor import PredictorMixin
from .base import Regression


class FTestLinearRegression(RegressorMixin, Regression, PredictorMixin, MomentsEstimator):
    """Least squares with standard errors, t and F tests, and intervals.

    Category and text columns become treatment-coded terms. A column that is a linear
    combination of earlier ones is aliased: its coefficient is 0 and its statistics NaN.

    Parameters
    ----------
    formula : str, optional
        The terms, such as ``"education + income*type + log(size)"``, or with the target,
        ``"y ~ a + curve(b)"``. By default, each column of X. Other columns are not read.
        With ``log(y)`` or ``sqrt(y)``, tables are on that scale, and predictions in y's units.
    fit_intercept : bool, default=True
        Without an intercept, R², F, beta and VIF are uncentred, and the first category
        column is coded with all its levels, as in R.
    cov_type : {"nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"}, default="nonrobust"
        The covariance behind every standard error, interval and test. The robust kinds
        need the rows, so they work with `fit` only. ``"cluster"`` takes ``groups`` in `fit`,
        and tests on clusters - 1 degrees of freedom. ``"HAC"`` is Newey-West, in row order.
    max_lag : int, optional
        The lags of ``"HAC"``. By default, 4 (n / 100) ** (2 / 9), rounded down.
    weight_type : {"auto", "frequency", "precision"}, default="auto"
        Frequency weights count repeated rows. Precision weights are inverse variances, as
        in R's ``lm``. ``"auto"`` takes fractions as precisions, and whole numbers as
        frequencies. If those sum to more than the number of rows they could be either, so
        `fit` warns, errors and tests are NaN, and the methods that report them raise.
    missing : {"raise", "drop", "impute", "indicator"}, default="raise"
        ``"drop"`` leaves out incomplete rows in `fit`, and predicts NaN for them. With
        ``"impute"`` a number takes its training mean, and a category gets a level of its own.
        ``"indicator"`` also adds the term ``missing(x)`` for each number that had missing values.
    min_frequency : int, optional
        Pools the levels that have fewer training rows than this. A level not seen in `fit` is
        then treated as rare, unless ``handle_unknown="error"``.
    handle_unknown : {"warn", "error"}, default="warn"
        For a level not seen in `fit`, ``"warn"`` gives the term its training mean.
    absorb : str or list of str, optional
        Columns whose levels are in every model as fixed effects, and in no table. The largest
        may have millions of levels. Rows that are alone in a level are left out, as in fixest.
    clip : bool, default=False
        Beyond the training range, goes on as straight lines do, and holds the prediction to the
        target's range. Tables and marginal means are never clipped.

    Attributes
    ----------
    coef_, stderr_, tvalues_, pvalues_, fvalues_ : ndarray of shape (n_coefs,)
        Each design column's coefficient, standard error, t, two-sided p and F (t²).
    beta_, vif_ : ndarray of shape (n_coefs,)
        Standardized coefficients and variance inflation factors.
    aliased_ : ndarray of bool
        Which design columns were left out as aliased.
    coef_names_ : ndarray of str
        The names of the design columns, such as ``"Year[76]"``.
    intercept_, intercept_stderr_, intercept_tvalue_, intercept_pvalue_ : float
        The intercept and its test; 0 and NaN without one.
    r2_, adj_r2_, multiple_r_, residual_std_ : float
        Measures of fit.
    within_r2_ : float
        The share of what the absorbed effects leave that is explained; without any, ``r2_``.
    f_statistic_, f_pvalue_ : float
        The test of all coefficients together.
    df_model_, df_resid_ : int
        Degrees of freedom.
    n_samples_ : int
        The number of rows used.
    aic_, bic_ : float
        As R's ``AIC`` and ``BIC``.
    weight_type_ : {"frequency", "precision"} or None
        How the weights were read; None without weights.
    moments_ : Moments
        The moments of the rows, which `partial_fit` adds to.
    model_ : object
        The record of the fit, which the plots read. Its fields are not public.
    ignored_ : dict
        The columns that were ignored, each with the reason: ``"empty"``.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> model = FTestLinearRegression().fit(X[["age", "bmi", "bp"]], y)
    >>> model.coef_table()[["coef", "stderr", "p"]].round(3)
                  coef  stderr      p
    intercept -205.112  22.554  0.000
    age          0.094   0.232  0.685
    bmi          8.502   0.707  0.000
    bp           1.357   0.235  0.000
    """

    def __init__(
        self,
        *,
        formula: str | None = None,
        fit_intercept: bool = True,
        cov_type: CovType = "nonrobust",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = False,
        absorb: str | Sequence[str] | None = None,
    ) -> None:
        self.formula = formula
        self.fit_intercept = fit_intercept
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip
        self.absorb = absorb

    # RegressorMixin must come first for its tags, but its score would drop no rows.
    score = PredictorMixin.score

    def _fit(
        self, data: Source | Moments, options: FitOptions, *, is_partial: bool = False
    ) -> Self:
        self._store_model(fit_model(data, options))
        return self

    def _figures(self, model: LinearModel) -> dict[str, Any]:
        figures = {f"{name}_": value for name, value in model.fit_statistics.items()}
        return figures | {"within_r2_": model.fit.r2}

    def anova_table(self) -> pd.DataFrame:
        """Return the analysis of variance.

        Returns
        -------
        DataFrame
            Rows ``regression residual total``; columns ``ss df ms f p``. With a robust
            ``cov_type``, F is a Wald test and not the ratio of the mean squares, and
            ``attrs["test"]`` is ``"Wald"``.
        """
        return tables.anova_table(from_estimator.model_of(self))

    def fixed_effects(self) -> dict[str, pd.Series]:
        """Return the effect of each level of the columns in ``absorb``.

        Returns
        -------
        dict of Series
            By column. The first holds the intercept, and each other's first level is 0.
        """
        model = from_estimator.model_of(self)
        if model.effects is None:
            raise ValueError('There are no fixed effects. Fit with absorb=["firm", "year"].')
        return model.effects.tables(model.reported.intercept)

    def importance_table(self, *, n_orders: int = 1000, random_state: Any = 0) -> pd.DataFrame:
        """Split R² among the terms: each one's gain, averaged over the orders of entry (LMG).

        An interaction or a curve enters only after the terms that it contains. The average is
        exact up to 20 terms where that is quick, and otherwise from sampled orders.

        Parameters
        ----------
        n_orders : int, default=1000
            How many orders to sample. If that would take longer, up to 20 terms are exact.
        random_state : int, RandomState or None, default=0
            Seeds those orders.

        Returns
        -------
        DataFrame
            ``r2_share``, which sums to R², and ``percent``, which sums to 100. If sampled,
            ``stderr`` is the error in ``r2_share`` from sampling orders, not from sampling rows.
        """
        return importance.importance_table(from_estimator.model_of(self), n_orders, random_state)
