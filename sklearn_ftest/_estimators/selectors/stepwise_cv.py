"""Stepwise selection whose threshold is chosen by cross-validation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, cast

from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from ..._data.reading.row_values import check_same_order, index_of
from ..._data.sources import Source
from ..._model import from_estimator
from ..._model.moments import Moments
from ..._model.parameters.choices import (
    Auto,
    CovType,
    Direction,
    HandleUnknown,
    Missing,
    Output,
    Target,
    WeightType,
)
from ..._model.parameters.fit_options import FitOptions, fit_options
from ..._model.parameters.search_options import SearchOptions
from ..._model.resampling.cross_validation import check_grid, select_by_cv
from ..._model.selection.selection import Search, Selection
from ..._model.storage.selection import TUNING, read_selection
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.stepwise import selection_summary
from ..._report.translations.summaries import Labels
from ..._search.post_selection.truncated_tests import Obstacle
from ..predictor import GivenRows, PredictorMixin
from .base import Selector


class FTestForwardSelectorCV(Selector, PredictorMixin):
    """Stepwise selection with its threshold chosen by held-out squared error.

    Selection is redone in every fold, from moments that take about one pass over the rows.
    There are no adjusted tests, since those assume a threshold fixed beforehand.

    Parameters
    ----------
    p_enters : sequence of float or "auto", default="auto"
        The thresholds to try, which for backward elimination are values of ``p_remove``. The
        first of those with the lowest mean error wins. ``"auto"`` is nine from 0.001 to 0.5,
        scaled down or extended when the candidates are many.
    cv : int, splitter or iterable of splits, default=5
        Any scikit-learn splitter. An integer means unshuffled ``KFold``, or
        ``StratifiedKFold`` for classes. Given ``groups``, it means ``GroupKFold`` or
        ``StratifiedGroupKFold``.
    direction, p_remove, max_features, include, start, feature_groups, requires, max_vif
        As in `FTestForwardSelector`.
    formula, interactions, curves, target, clip
        As in `FTestForwardSelector`. Each fold places its own knots. No term is confirmed by HC3.
    cov_type, max_lag
        The covariance of ``estimator_``, as in `FTestLinearRegression`. The searches use
        ordinary F tests.
    output, fit_intercept, weight_type, missing, min_frequency, handle_unknown, verbose
        As in `FTestForwardSelector`. Held-out errors are weighted if the rows are.

    Attributes
    ----------
    p_enter_, p_remove_ : float
        The chosen threshold, and the one to remove. For backward elimination they are equal.
    p_enters_ : ndarray of shape (n_thresholds,)
        The thresholds tried.
    mse_path_ : ndarray of shape (n_thresholds, n_folds)
        Held-out mean squared errors. With more columns than rows, a fold's search is cut short
        once it clearly overfits. Its error is then the one reached, and that threshold loses.
        For classes, it is the mean over all their indicators. For several targets, it is the
        mean over them, each in units of its variance.
    selection_frequency_ : ndarray of shape (n_features,)
        The share of folds that chose each column at ``p_enter_``.
    support_, order_, stop_reason_, estimator_, classes_, n_features_in_, feature_names_in_
        As in `FTestForwardSelector`, for the search on all rows at ``p_enter_``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestForwardSelectorCV
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> selector = FTestForwardSelectorCV(p_enters=[1e-6, 0.05]).fit(X, y)
    >>> selector.p_enter_, selector.mse_path_.shape
    (0.05, (2, 5))
    """

    # It is the splitter that asks for groups.
    __metadata_request__fit: ClassVar = {"groups": False}

    def __init__(
        self,
        *,
        p_enters: Sequence[float] | Auto = "auto",
        cv: Any = 5,
        direction: Direction = "forward",
        p_remove: float | None = None,
        max_features: int | None = None,
        include: Any = None,
        start: Any = None,
        feature_groups: Mapping[str, Any] | None = None,
        requires: Mapping[Any, Any] | None = None,
        max_vif: float | None = None,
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
        verbose: int = 0,
    ) -> None:
        self.p_enters = p_enters
        self.cv = cv
        self.direction = direction
        self.p_remove = p_remove
        self.max_features = max_features
        self.include = include
        self.start = start
        self.feature_groups = feature_groups
        self.requires = requires
        self.max_vif = max_vif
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
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, **params: Any
    ) -> Self:
        """Choose the threshold, then run the search on all rows.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            The candidates. Columns that the other arguments name are not among them.
        y : array-like of shape (n_samples,) or (n_samples, n_targets), str or list of str
            The target: numbers, classes, or several columns of numbers.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Weights, of the kind that ``weight_type`` names.
        groups : array-like of shape (n_samples,) or str, optional
            Each row's cluster: for the folds, and for ``cov_type="cluster"``.
        **params : dict
            Other metadata that the splitter requests through metadata routing. Groups that it
            requests under another name make the folds, and are not the clusters of the errors.

        Returns
        -------
        self
        """
        options, search_options = fit_options(self), self._checked_search_options()
        options.check_unused()
        metadata = dict(process_routing(self, "fit", **params).splitter.split) if params else {}
        if "groups" in metadata:
            if groups is None and options.cov_type != "cluster":
                groups = metadata.pop("groups")
            else:
                _check_beside_clusters(metadata["groups"], X)
        source = options.open(X, y, sample_weight, groups=groups)
        source.require_memory("FTestForwardSelectorCV")
        with self._progress():
            selection, tuning = select_by_cv(
                source, self.cv, self.p_enters, options, search_options, **metadata
            )
        return self._store(
            selection,
            options,
            p_enters_=tuning.thresholds,
            mse_path_=tuning.errors,
            selection_frequency_=tuning.frequency,
            _groups=groups if isinstance(groups, str) else None,
        )

    def _checked_search_options(self) -> SearchOptions:
        search_options = super()._checked_search_options()
        check_grid(self.p_enters, search_options)
        return search_options

    def _search(
        self, data: Source | Moments, options: FitOptions, is_partial: bool = False
    ) -> Selection:
        # A splitter that does not ask for groups would warn of them.
        metadata = (
            {} if self.get_metadata_routing().consumes("fit", ["groups"]) else {"groups": None}
        )
        source, search_options = cast(Source, data), self._checked_search_options()
        return select_by_cv(source, self.cv, self.p_enters, options, search_options, **metadata)[0]

    def _fit_of_rows(self) -> Search:
        if isinstance(self.cv, Iterable):
            raise ValueError(
                f"The selector's cv is a {type(self.cv).__name__} of splits, which cannot apply "
                "inside other folds. Give it a number of folds or a splitter."
            )
        return super()._fit_of_rows()

    def _write_fit(self) -> dict[str, Any]:
        return super()._write_fit() | {"tuning": TUNING.write(self)}

    def _read_fit(self, body: dict[str, Any]) -> None:
        tuning = TUNING.read(body["tuning"])
        self._store(read_selection(body), from_estimator.options_of(self), **tuning)

    def get_metadata_routing(self) -> MetadataRouter:
        """Return the routing of metadata: ``groups`` is requested if the splitter requests it.

        Returns
        -------
        MetadataRouter
        """
        mapping = MethodMapping()
        for caller in ("fit", "fit_transform"):
            mapping.add(caller=caller, callee="split")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        # check_cv would use up a generator of splits, and those take no metadata anyway.
        splitter = self.cv if hasattr(self.cv, "split") else None
        return router.add(splitter=splitter, method_mapping=mapping)

    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        _, quantiles = from_estimator.summary_rows(self, *rows)
        return selection_summary(self.selection_, quantiles, Obstacle.TUNED, words, detail)


def _check_beside_clusters(groups: Any, X: Any) -> None:
    """Check a splitter's own groups, which are not read with the rows."""
    if isinstance(groups, str):
        raise ValueError(
            f"The splitter's groups name the column {groups!r}, which would stay a candidate "
            "beside the clusters. Pass its values, and drop it from X."
        )
    check_same_order(index_of(X), index_of(groups), "The splitter's groups")
