"""Stepwise selection for a model of counts or amounts."""

from collections.abc import Mapping
from typing import Any

from ..._model.parameters.choices import (
    Auto,
    CovType,
    Criterion,
    Direction,
    FamilyName,
    HandleUnknown,
    Missing,
    Output,
    WeightType,
)
from ..likelihood import LogLinkMixin
from ..regressions.glm import FTestGLMRegression
from .likelihood import LikelihoodSelector


class FTestGLMSelector(LogLinkMixin, LikelihoodSelector):
    """Stepwise regression of counts or amounts with a log link: a regressor, and a transformer.

    The search is that of `FTestLogisticSelector`: score tests rank the entries, and the test of
    a refit decides. With a dispersion, that is the F test of R's ``anova(test="F")``.

    Parameters
    ----------
    family, power, exposure
        As in `FTestGLMRegression`. `transform` hands the exposure on with the chosen columns,
        unless they are coded.
    direction, p_enter, p_remove, max_features, include, start, feature_groups, requires, max_vif
        As in `FTestForwardSelector`.
    criterion : {"f", "aic", "bic"}, default="f"
        ``"f"`` goes by the p thresholds. The others need ``family="poisson"`` or ``"gamma"``.
    signs, formula, interactions, curves, output, fit_intercept
        As in `FTestForwardSelector`.
    cov_type : str, default="auto"
        As in `FTestLogisticSelector`.
    max_lag, weight_type, missing, min_frequency, handle_unknown, verbose
        As in `FTestForwardSelector`.
    clip : bool or "auto", default="auto"
        As in `FTestGLMRegression`. ``"auto"`` clips once a generated term is chosen.

    Attributes
    ----------
    estimator_ : FTestGLMRegression
        The chosen model, fitted on the chosen input columns. Its p-values are not adjusted
        for selection; see `stability_table`.
    support_, order_, p_enter_, p_remove_, stop_reason_, selection_
        As in `FTestForwardSelector`.
    ignored_, n_features_in_, feature_names_in_
        As in `FTestForwardSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestGLMSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> FTestGLMSelector(family="gamma", max_features=2).fit(X, y).step_table().feature.tolist()
    ['bmi', 's5']
    """

    _regression_kind = FTestGLMRegression

    def __init__(
        self,
        *,
        family: FamilyName = "quasipoisson",
        power: float = 1.5,
        exposure: str | None = None,
        direction: Direction = "forward",
        p_enter: float | Auto = "auto",
        p_remove: float | None = None,
        criterion: Criterion = "f",
        max_features: int | None = None,
        include: Any = None,
        start: Any = None,
        feature_groups: Mapping[str, Any] | None = None,
        requires: Mapping[Any, Any] | None = None,
        max_vif: float | None = None,
        signs: Mapping[Any, int] | None = None,
        formula: str | None = None,
        interactions: Any = False,
        curves: Any = False,
        output: Output = "input",
        fit_intercept: bool = True,
        cov_type: CovType | Auto = "auto",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = "auto",
        verbose: int = 0,
    ) -> None:
        self.family = family
        self.power = power
        self.exposure = exposure
        self.direction = direction
        self.p_enter = p_enter
        self.p_remove = p_remove
        self.criterion = criterion
        self.max_features = max_features
        self.include = include
        self.start = start
        self.feature_groups = feature_groups
        self.requires = requires
        self.max_vif = max_vif
        self.signs = signs
        self.formula = formula
        self.interactions = interactions
        self.curves = curves
        self.output = output
        self.fit_intercept = fit_intercept
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip
        self.verbose = verbose
