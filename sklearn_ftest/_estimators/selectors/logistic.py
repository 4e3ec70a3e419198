"""Stepwise selection for a logistic model."""

from collections.abc import Mapping
from typing import Any

from ..._model.parameters.choices import (
    Auto,
    CovType,
    Criterion,
    Direction,
    HandleUnknown,
    Missing,
    Output,
    WeightType,
)
from ..classifier import BinaryClassifierMixin
from ..regressions.logistic import FTestLogisticRegression
from .likelihood import LikelihoodSelector


class FTestLogisticSelector(BinaryClassifierMixin, LikelihoodSelector):
    """Stepwise logistic regression: a classifier of two classes, and a transformer.

    Entries are ranked by Rao's score test, which needs no refit. The best enters if its score
    test and its likelihood-ratio test both pass; otherwise the next is tried. Removals go by
    likelihood ratio. The target is read as in `FTestLogisticRegression`.

    Parameters
    ----------
    direction, p_enter, p_remove
        As in `FTestForwardSelector`, but generated terms need no HC3 test.
    criterion : {"f", "aic", "bic"}, default="f"
        ``"f"`` goes by the p thresholds. ``"aic"`` and ``"bic"`` give the path of R's ``step``.
    max_features, include, start, feature_groups, requires, max_vif
        As in `FTestForwardSelector`.
    signs : dict, optional
        ``{"income": -1}`` bars an entry that would leave any named coefficient with the other
        sign. With 1, the column must raise the odds of ``event_``. A named column gets no
        generated curve or interaction, even if it is listed for one.
    formula, interactions, curves, output, fit_intercept
        As in `FTestForwardSelector`.
    event, firth
        For ``estimator_``, as in `FTestLogisticRegression`.
    cov_type : str, default="auto"
        The covariance of ``estimator_``. With ``criterion="f"`` it governs the search too: each
        test is the term's robust Wald test in the larger model.
    max_lag, weight_type, missing, min_frequency, handle_unknown, verbose
        As in `FTestForwardSelector`.
    clip : bool or "auto", default="auto"
        Beyond the training range, lets the log odds go on as straight lines do. ``"auto"``
        does so once a generated term is chosen.

    Attributes
    ----------
    estimator_ : FTestLogisticRegression
        The chosen model, fitted on the chosen input columns. Its p-values are not adjusted
        for selection; see `stability_table`.
    classes_ : ndarray of shape (2,)
        The classes, as y gave them, in the order of ``np.unique``.
    event_ : object
        The class that tables, summaries and plots are about.
    support_, order_, p_enter_, p_remove_, stop_reason_, selection_
        As in `FTestForwardSelector`.
    ignored_, n_features_in_, feature_names_in_
        As in `FTestForwardSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn_ftest import FTestLogisticSelector
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> selector = FTestLogisticSelector(max_features=2).fit(X, y)
    >>> selector.step_table()[["feature", "chi2", "deviance"]].round(1)
                       feature   chi2  deviance
    step
    1     worst concave points  501.0     250.5
    2             worst radius  108.5     142.0
    >>> round(selector.score(X, y), 2)
    0.95
    """

    _regression_kind = FTestLogisticRegression

    def __init__(
        self,
        *,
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
        event: Any = None,
        firth: bool | Auto = "auto",
        cov_type: CovType | Auto = "auto",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = "auto",
        verbose: int = 0,
    ) -> None:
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
        self.event = event
        self.firth = firth
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip
        self.verbose = verbose
