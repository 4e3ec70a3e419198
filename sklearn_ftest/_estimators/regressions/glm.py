"""Poisson, gamma and Tweedie regression with its inference table."""

from typing import Any

import numpy as np

from ..._model.glm.model import LikelihoodModel
from ..._model.parameters.choices import (
    Auto,
    CovType,
    FamilyName,
    HandleUnknown,
    Missing,
    WeightType,
)
from ..likelihood import LogLinkMixin
from .likelihood import LikelihoodRegression, of_coefficients


class FTestGLMRegression(LogLinkMixin, LikelihoodRegression):
    """Regression of counts or amounts with a log link, with standard errors, tests and ratios.

    The target is never negative. Columns are coded as in `FTestLinearRegression`. The fit reads
    the rows several times, so it takes neither moments nor a one-pass stream.

    Parameters
    ----------
    family : {"quasipoisson", "poisson", "gamma", "tweedie"}, default="quasipoisson"
        The variance is the mean, its square under ``"gamma"``, or its ``power`` under
        ``"tweedie"``, times Pearson's dispersion. ``"poisson"`` fixes the dispersion at 1, and
        has z and chi-squared tests for t and F. ``"gamma"`` allows no zeros.
    power : float, default=1.5
        From 1 to 2. Only ``"tweedie"`` reads it.
    exposure : str, optional
        The column of X that the mean is proportional to, such as years at risk. Its log is the
        offset, as ``offset(log(years))`` in a formula says too.
    formula, fit_intercept, max_lag, weight_type, missing, min_frequency, handle_unknown
        As in `FTestLinearRegression`.
    cov_type : str, default="auto"
        As in `FTestLogisticRegression`.
    clip : bool, default=False
        Beyond the training range, lets the log mean go on as straight lines do, and holds the
        mean for one unit of exposure to the target's range.

    Attributes
    ----------
    coef_ : ndarray of shape (n_coefs,)
        Each design column's coefficient, on the log scale. NaN if it diverges, as that of a level
        with only zeros does.
    stderr_, tvalues_, pvalues_ : ndarray of shape (n_coefs,)
        Each one's standard error, t (z under ``"poisson"``) and two-sided p.
    intercept_, intercept_stderr_, intercept_tvalue_, intercept_pvalue_ : float
        The intercept and its test; 0 and NaN without one.
    deviance_, null_deviance_, pseudo_r2_ : float
        The deviance of the model, that of the intercept and the exposure, and the share explained.
    dispersion_ : float
        Pearson's statistic over its df; 1 under ``"poisson"``.
    aic_, bic_ : float
        As R's ``AIC`` and ``BIC``; NaN under ``"quasipoisson"`` and ``"tweedie"``.
    vif_, aliased_, coef_names_, df_model_, df_resid_, n_samples_, weight_type_, model_
        As in `FTestLogisticRegression`.
    ignored_, n_features_in_, feature_names_in_
        As in `FTestLinearRegression`.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_ftest import FTestGLMRegression
    >>> wards = pd.DataFrame({"rails": [0, 0, 0, 1, 1, 1], "falls": [9, 14, 7, 4, 9, 2]})
    >>> wards["days"] = [800, 1500, 700, 900, 1400, 700]
    >>> model = FTestGLMRegression(family="poisson", exposure="days").fit(wards, "falls")
    >>> model.coef_table()[["ratio", "ratio_lower", "ratio_upper"]].round(3)
               ratio  ratio_lower  ratio_upper
    intercept   0.01        0.007        0.014
    rails       0.50        0.269        0.929
    """

    def __init__(
        self,
        *,
        family: FamilyName = "quasipoisson",
        power: float = 1.5,
        exposure: str | None = None,
        formula: str | None = None,
        fit_intercept: bool = True,
        cov_type: CovType | Auto = "auto",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = False,
    ) -> None:
        self.family = family
        self.power = power
        self.exposure = exposure
        self.formula = formula
        self.fit_intercept = fit_intercept
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip

    def _figures(self, model: LikelihoodModel) -> dict[str, Any]:
        is_unknown = model.has_ambiguous_weights and model.family.has_dispersion
        return super()._figures(model) | {
            "dispersion_": np.nan if is_unknown else model.fit.variance
        }

    tvalues_, intercept_tvalue_ = of_coefficients("statistic")
