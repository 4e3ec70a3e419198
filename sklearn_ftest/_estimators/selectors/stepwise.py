"""Stepwise selection by partial F."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..._model import from_estimator
from ..._model.parameters.choices import (
    Auto,
    CovType,
    Criterion,
    Direction,
    HandleUnknown,
    Language,
    Missing,
    Output,
    Target,
    WeightType,
)
from ..._model.progress import progress
from ..._model.selection.adjusted_tests import adjusted_table, summary_tests
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.stepwise import selection_summary
from ..._report.translations.summaries import labels_for
from ..._search.post_selection.truncated_tests import Obstacle
from ..base import MomentsEstimator
from ..predictor import PredictorMixin
from .base import Selector


class FTestForwardSelector(Selector, PredictorMixin, MomentsEstimator):
    """Stepwise selection by partial F, as in SPSS, SAS and Minitab.

    A category or text column is one term, whose df is the rank that it adds. Among the
    terms that pass the threshold, the one with the best p moves; on a tie, the earliest
    column enters and the latest leaves.

    Parameters
    ----------
    direction : {"forward", "both", "backward"}, default="forward"
        ``"both"`` tries a removal before each entry.
    p_enter : float or "auto", default="auto"
        A term enters if its p is below this. ``"auto"`` is 0.05 if there are at least two rows
        per candidate design column, and otherwise min(0.05, 1/m) for m candidate terms.
        Under ``"auto"``, each of g curves and interactions needs min(0.05, 1/g), in its HC3
        Wald test too. That test needs the rows, so `fit_moments` and `partial_fit` omit it.
    p_remove : float, optional
        A term leaves if its p is above this. By default, twice an automatic ``p_enter``
        (backward: 0.10), or the larger of 0.10 and a given one.
    f_enter, f_remove : float, optional
        F thresholds, which replace the p thresholds. If one is given, the other equals it.
    criterion : {"f", "aic", "bic"}, default="f"
        ``"aic"`` and ``"bic"`` take the best step while it improves, as R's ``step`` does.
    max_features : int, optional
        The most terms in the chosen model. Backward elimination goes on until it is met.
    include : list of str or int, optional
        Terms that are always in the model.
    start : list of str or int, optional
        Terms that begin in the model and may leave. For ``"backward"``, all by default.
    feature_groups : dict, optional
        ``{"name": [columns]}`` makes one term of several columns.
    requires : dict, optional
        ``{"a_b": ["a", "b"]}`` lets ``a_b`` be in the model only with ``a`` and ``b``.
    max_vif : float, optional
        Bars an entry that would take a term's VIF past this. A term of several columns is
        judged by GVIF ** (1 / df), which does not depend on the reference level.
    signs : dict, optional
        ``{"income": -1}`` bars an entry that would leave any named coefficient with the other
        sign. Each value is 1 or -1. A term's name stands for all its coefficients. A named column
        gets no generated curve or interaction, even if it is listed for one.
    formula : str, optional
        The candidate terms, as in `FTestLinearRegression`. An interaction is in the model only
        with its margins, as in R's ``step``.
    interactions, curves : bool or list of str or int, default=False
        Generate as candidates pairs of columns, and a spline for each numeric column: for all
        columns, or for those listed. Such a term is tested given its parents, which enter with it.
        Unless listed, a pair has at most 8 design columns, or at most 200 with 10 rows for each.
        With both on, a forward or two-way `FTestForwardSelector.fit` under ``p_enter="auto"`` also
        tries ``curve(a):b`` for narrow pairs, unless there would be more than 140.
    target : {"auto", "numeric", "classes"}, default="auto"
        What y holds. Under ``"auto"``, text and categories are classes, and integers are numbers.
        Classes, and several columns of numbers, are selected for by partial Wilks' lambda.
    cov_type : str, default="nonrobust"
        The covariance of ``estimator_``, as in `FTestLinearRegression`. With ``criterion="f"`` it
        governs the search too: each F is the term's robust Wald test in the larger model. A term
        whose test is undefined cannot enter, or stays if it is in. Lazy tables and Dask take a
        pass for each step, or two with ``direction="both"``.
    max_lag : int, optional
        The lags of ``cov_type="HAC"``, as in `FTestLinearRegression`.
    output : {"input", "coded", "matrix"}, default="input"
        Whether `transform` returns the chosen columns as given, or their design columns.
        ``"matrix"`` gives those as an array of floats, without names, as LightGBM needs them.
    fit_intercept, weight_type, missing, min_frequency, handle_unknown, absorb
        As in `FTestLinearRegression`. Incomplete rows are dropped once, before selection.
    clip : bool or "auto", default="auto"
        Beyond the training range, goes on as straight lines do, and holds a numeric prediction to
        the target's range. ``"auto"`` does so once a generated term is chosen.
    verbose : int, default=0
        If positive, shows the progress and the latest step. Otherwise a terminal or a notebook
        shows them after two seconds.

    Attributes
    ----------
    support_ : ndarray of bool
        Which input columns were chosen.
    order_ : ndarray of int
        Their positions, in order of entry.
    p_enter_, p_remove_ : float or None
        The p thresholds, or None if F thresholds or a criterion replaced them.
    stop_reason_ : str
        Why the search ended. It names the constraint, if one barred the next step.
        It is ``"no term that passes is confirmed"`` if only the HC3 test of generated terms did.
    estimator_ : FTestLinearRegression
        The chosen model, fitted on the chosen input columns. Its p-values are not adjusted
        for selection; see `adjusted_table`. Only for one numeric target.
    classes_ : ndarray
        The classes, if y holds any.
    moments_ : Moments or None
        The moments of all the candidates, if the search formed them.
    selection_ : object
        The record of the search and of the chosen model. Its fields are not public.
    ignored_ : dict
        The columns that were ignored as ``"empty"``, ``"identifier or free text"`` or
        ``"row index"``, each with its reason.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestForwardSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = FTestForwardSelector(max_features=3).fit(X, y)
    >>> selector.step_table()[["action", "feature", "f", "r2"]].round(2)
         action feature       f    r2
    step
    1     enter     bmi  230.65  0.34
    2     enter      s5   93.86  0.46
    3     enter      bp   17.35  0.48
    >>> list(selector.transform(X))
    ['bmi', 'bp', 's5']
    """

    def __init__(
        self,
        *,
        direction: Direction = "forward",
        p_enter: float | Auto = "auto",
        p_remove: float | None = None,
        f_enter: float | None = None,
        f_remove: float | None = None,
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
        target: Target = "auto",
        output: Output = "input",
        fit_intercept: bool = True,
        cov_type: CovType = "nonrobust",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = "auto",
        absorb: str | Sequence[str] | None = None,
        verbose: int = 0,
    ) -> None:
        self.direction = direction
        self.p_enter = p_enter
        self.p_remove = p_remove
        self.f_enter = f_enter
        self.f_remove = f_remove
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
        self.target = target
        self.output = output
        self.fit_intercept = fit_intercept
        self.cov_type = cov_type
        self.max_lag = max_lag
        self.weight_type = weight_type
        self.missing = missing
        self.min_frequency = min_frequency
        self.handle_unknown = handle_unknown
        self.clip = clip
        self.absorb = absorb
        self.verbose = verbose

    def adjusted_table(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        confidence: float | None = 0.95,
    ) -> pd.DataFrame:
        """Test each chosen term in a way that stays valid after selection.

        What is tested is the term's coefficient in the model with all candidates, given that
        the search chose the term.

        Parameters
        ----------
        X, y, sample_weight : optional
            The rows and weights given to `fit`. They are needed only after a forward or
            two-way search over more than 500 design columns.
        confidence : float or None, default=0.95
            The level of the intervals. None skips them, which is much faster.

        Returns
        -------
        DataFrame
            ``coef_full p_adjusted lower upper`` for each chosen term, in order of entry. A term
            of several columns has a p-value only; one that is not estimable has none.

        Raises
        ------
        ValueError
            If the model with all candidates has no residual df or fits perfectly. Also where the
            test is invalid: under a robust ``cov_type``, for a target of two values, and after a
            search that had ``signs`` or confirmed terms by HC3. Use `stability_table` there.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn_ftest import FTestForwardSelector
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        >>> selector = FTestForwardSelector(max_features=1).fit(X, y)
        >>> selector.adjusted_table()[["coef_full", "lower", "upper"]].round(1)
             coef_full  lower  upper
        bmi        5.6    2.6    7.0
        """
        selection, sample = self._selection(), None
        if selection.moments is None and X is not None:
            sample = from_estimator.training_rows(self, X, y, sample_weight, "adjusted_table(X, y)")
        with progress("Adjusting"):
            table = adjusted_table(selection, sample, confidence)
        if isinstance(table, Obstacle):
            raise ValueError(labels_for("en").obstacle(table))
        return table

    def summary(
        self,
        X: Any = None,
        y: Any = None,
        *,
        language: Language = "en",
        sample_weight: Any = None,
        adjusted: bool | Auto = "auto",
        digits: int | None = None,
        confidence: float | None = None,
        columns: Sequence[str] | None = None,
        labels: Mapping[Any, str] | None = None,
        keep: Sequence[str] | None = None,
    ) -> Summary:
        """Describe the steps, the chosen model and its tests adjusted for selection.

        Parameters
        ----------
        X, y, language, sample_weight, digits, confidence, columns, labels, keep
            As in `FTestLinearRegression.summary`.
        adjusted : bool or "auto", default="auto"
            Whether to compute the adjusted p-values, which re-run the search many times.
            "auto" does so unless the size of the search says that they would take long.

        Returns
        -------
        Summary
            Prints as text, shows as HTML in a notebook, and converts to Markdown and LaTeX.
        """
        words, detail = labels_for(language), Detail(digits, confidence, columns, labels, keep)
        sample, quantiles = from_estimator.summary_rows(self, X, y, sample_weight)
        with progress("Adjusting"):
            tests = summary_tests(self.selection_, sample, adjusted)
        return selection_summary(self.selection_, quantiles, tests, words, detail)
