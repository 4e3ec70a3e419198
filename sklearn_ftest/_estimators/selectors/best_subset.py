"""Exact selection among all subsets of terms."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..._model import from_estimator
from ..._model.moments import SizeCheck
from ..._model.parameters.choices import (
    Auto,
    CovType,
    HandleUnknown,
    Missing,
    Output,
    SubsetCriterion,
    WeightType,
)
from ..._model.parameters.fit_options import from_parameters
from ..._model.selection import tables
from ..._model.selection.best_subset import SubsetOptions
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.best_subset import subset_summary
from ..._report.translations.summaries import Labels
from ..base import MomentsEstimator
from ..predictor import GivenRows, PredictorMixin
from .base import Selector


class BestSubsetSelector(Selector, PredictorMixin, MomentsEstimator):
    """The best of all subsets of terms, found exactly by branch and bound.

    A category or a group is one term. There may be up to 60 terms, and the model with all of
    them needs a residual df. The target is one column of numbers.

    Parameters
    ----------
    criterion : {"bic", "aic", "cp", "adj_r2"}, default="bic"
        What the chosen model is best by. On a tie, the model of fewer terms wins.
    max_features : int, optional
        The most terms in any model considered.
    n_best : int, default=1
        How many models of each number of terms `subset_table` shows.
    include : list of str or int, optional
        Terms that are in every model.
    feature_groups, requires, formula, interactions, curves, output, clip, verbose
        As in `FTestForwardSelector`.
    cov_type, max_lag
        The covariance of ``estimator_``, as in `FTestLinearRegression`. The search ignores it.
    fit_intercept, weight_type, missing, min_frequency, handle_unknown
        As in `FTestLinearRegression`. Incomplete rows are dropped once, before selection.

    Attributes
    ----------
    support_ : ndarray of bool
        Which input columns were chosen.
    estimator_ : FTestLinearRegression
        The chosen model. Its p-values are not adjusted for selection.
    moments_, selection_, ignored_, n_features_in_, feature_names_in_
        As in `FTestForwardSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import BestSubsetSelector
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = BestSubsetSelector().fit(X, y)
    >>> list(selector.transform(X))
    ['sex', 'bmi', 'bp', 's3', 's5']
    >>> selector.subset_table().features[:3].tolist()
    [('bmi',), ('bmi', 's5'), ('bmi', 'bp', 's5')]
    """

    _search_options_kind = SubsetOptions

    def __init__(
        self,
        criterion: SubsetCriterion = "bic",
        *,
        max_features: int | None = None,
        n_best: int = 1,
        include: Any = None,
        feature_groups: Mapping[str, Any] | None = None,
        requires: Mapping[Any, Any] | None = None,
        formula: str | None = None,
        interactions: Any = False,
        curves: Any = False,
        output: Output = "input",
        fit_intercept: bool = True,
        cov_type: CovType = "nonrobust",
        max_lag: int | None = None,
        weight_type: WeightType = "auto",
        missing: Missing = "raise",
        min_frequency: int | None = None,
        handle_unknown: HandleUnknown = "warn",
        clip: bool | Auto = "auto",
        verbose: int = 0,
    ) -> None:
        self.criterion = criterion
        self.max_features = max_features
        self.n_best = n_best
        self.include = include
        self.feature_groups = feature_groups
        self.requires = requires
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

    def _size_check(self) -> SizeCheck:
        return from_parameters(SubsetOptions, self).check_size

    def subset_table(self) -> pd.DataFrame:
        """Return the ``n_best`` models of each number of terms, by residual sum of squares.

        The chosen model always has a row, even if it has no terms, or if others of its size fit
        better by using more df.

        Returns
        -------
        DataFrame
            ``size features r2 adj_r2 cp aic bic``. ``size`` counts terms, and ``features`` is a
            tuple of their names in input order. Mallows' ``cp`` takes the error variance from
            the model with all candidates.
        """
        return tables.subset_table(self._selection())

    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        _, quantiles = from_estimator.summary_rows(self, *rows)
        return subset_summary(self.selection_, quantiles, words, detail)
