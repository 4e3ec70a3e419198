"""Sets stepwise selection beside a random forest, on the same folds."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor

from .._data.reading.sample import Sample
from .._model.parameters.choices import Language
from .._model.parameters.fit_options import FitOptions, fit_options
from .._model.progress import progress
from .._model.resampling.forest_comparison import compare
from .selectors.base import Selector
from .selectors.stepwise import FTestForwardSelector

if TYPE_CHECKING:
    from ..plot._comparison import ComparisonDisplay


@dataclass(frozen=True, repr=False)
class ForestComparison:
    """What the F test and a random forest each make of one table.

    Attributes
    ----------
    features : DataFrame
        A row for each input column. ``marginal_f`` tests it alone. ``entry_step`` is missing
        if it was not chosen, and 0 if it was in from the start. ``partial_f`` tests it given
        the other chosen terms. ``beta`` and ``vif`` (GVIF for a category) are the chosen
        model's. ``selection_frequency`` is the share of folds that chose it.
        ``r2_share`` is its share of R² in least squares on every column, fitted on all rows.
        ``forest_importance`` is the fall in held-out R², D² or accuracy when it is shuffled,
        with its spread over the folds in ``forest_importance_std``.
        ``nonlinear_terms`` names the curves and interactions through which it enters
        ``stepwise_nonlinear``, fitted on all rows.
        If several chosen terms read a column, ``entry_step`` is the first one's, ``partial_f``
        tests them together, and there is no ``beta`` or ``vif``. For classes or several targets,
        each F is that of Wilks' lambda, and ``beta`` is NaN. So it is for a logistic selector,
        whose ``partial_f`` is a chi-squared over its df: Wald's if chosen, and otherwise that
        of its entry. Counts and amounts have no ``beta`` either. With an exposure,
        ``marginal_f`` and ``r2_share`` are those of the weighted rates.
    scores : DataFrame
        Rows ``stepwise all_features forest forest_on_selected stepwise_nonlinear``; columns
        ``r2 r2_std rmse`` over the folds, ``d2 d2_std rmse`` for counts and amounts, or
        ``accuracy accuracy_std`` for classes.
        ``stepwise_nonlinear`` is the selector with ``curves`` and ``interactions`` switched on,
        and is NaN if that makes too many candidates.
    """

    features: pd.DataFrame
    scores: pd.DataFrame

    def __repr__(self) -> str:
        return f"{self.features!r}\n\n{self.scores!r}"

    def _repr_html_(self) -> str:
        tables = self.features.to_html(max_rows=100), self.scores.to_html()
        return '<div class="tex2jax_ignore mathjax_ignore">{}{}</div>'.format(*tables)

    def plot(
        self,
        *,
        ax: Any = None,
        max_features: int = 30,
        labels: dict[str, str] | None = None,
        language: Language = "en",
    ) -> "ComparisonDisplay":
        """Draw the F values beside the importances, and the scores.

        Parameters
        ----------
        ax : Axes or three Axes, optional
            Where to draw. One Axes is divided into three.
        max_features : int, default=30
            How many columns to show: those that rank highest by either measure.
        labels : dict, optional
            Texts to show, by the names of columns.
        language : {"en", "ja"}, default="en"
            The language of the captions.

        Returns
        -------
        ComparisonDisplay
            With ``figure_`` and ``axes_``.
        """
        from ..plot._comparison import ComparisonDisplay

        display = ComparisonDisplay(self.features, self.scores, labels=labels, language=language)
        return display.plot(ax=ax, max_features=max_features)


def compare_with_forest(
    X: Any,
    y: Any = None,
    *,
    selector: Any = None,
    forest: Any = None,
    cv: Any = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> ForestComparison:
    """Compare what the F test and a random forest each find in a table.

    Being selected means "helps jointly and linearly". A forest also sees curves and
    interactions, so the selector is scored with those too. Selection is redone inside every
    fold, so the scores are fair. Classes are selected by Wilks' lambda, predicted by linear
    discriminant analysis, and scored by accuracy. An `FTestLogisticSelector` selects and
    predicts by logistic models instead. With an `FTestGLMSelector`, every model is scored by
    the D² of its family. The forest then learns the target over any exposure, with the weights
    that the family gives such rates, and a prediction of 0 or less counts as 1% of their mean.

    Parameters
    ----------
    X : DataFrame or array
        The candidates. Text and category columns are one-hot coded for the forest.
    y : array-like of shape (n_samples,) or (n_samples, n_targets), or str
        The target, or its column in X. A column named here or as ``groups`` is no candidate.
        Not needed if the selector's formula names it.
    selector : estimator, optional
        Any of this package's selectors; ``FTestForwardSelector()`` by default.
        Its ``target``, ``missing`` and ``min_frequency`` apply to every model, and none sees a
        column that its ``formula`` does not use. Only its parameters are read.
    forest : regressor or classifier, optional
        ``RandomForestRegressor()`` by default, or ``RandomForestClassifier()`` for classes.
        For counts and amounts, the default has ``criterion="poisson"``.
        Given a classifier, a selector with ``target="auto"`` reads y as classes.
    cv : int, splitter or iterable of splits, default=5
        An integer means unshuffled ``KFold``, or ``StratifiedKFold`` for classes. Given
        ``groups``, it means ``GroupKFold`` or ``StratifiedGroupKFold``.
    groups : array-like of shape (n_samples,) or str, optional
        Each row's cluster, for the folds of ``cv`` and for the selector's own.
    n_jobs : int, optional
        How many folds run at once.
    random_state : int or RandomState, optional
        Seeds the permutations, and a forest that has no seed of its own.

    Returns
    -------
    ForestComparison
        With the DataFrames ``features`` and ``scores``, and ``plot()``.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from sklearn_ftest import compare_with_forest
    >>> X = pd.DataFrame({"bend": np.tile([-2, -1, 0, 1, 2], 20), "line": np.arange(100) // 5 % 4})
    >>> y = X.bend**2 + X.line + np.random.default_rng(0).normal(0, 0.3, 100)
    >>> features = compare_with_forest(X, y, random_state=0).features
    >>> features.entry_step.dropna().index.tolist(), features.forest_importance.idxmax()
    (['line'], 'bend')
    >>> features.nonlinear_terms["bend"]
    'curve(bend)'
    """
    if sparse.issparse(X):
        raise TypeError("compare_with_forest permutes dense columns. Convert X with toarray().")
    selector = FTestForwardSelector() if selector is None else selector
    if not isinstance(selector, Selector):
        raise TypeError(
            "selector must be an FTestForwardSelector, an FTestForwardSelectorCV, a "
            "BestSubsetSelector, an FTestLogisticSelector or an FTestGLMSelector."
        )
    options = fit_options(selector)
    if options.absorbed:
        raise ValueError(
            "A forest cannot absorb effects. Leave absorb out, and make its columns categories."
        )
    if options.target == "auto" and forest is not None and is_classifier(forest):
        options = replace(options, target="classes")
    source = options.open(X, y, groups=groups)
    search = selector._fit_of_rows()  # noqa: SLF001
    forest = _forest_for(source.require_sample("compare_with_forest"), options, forest)
    with progress("Selecting on all rows"):
        return ForestComparison(*compare(source, search, options, forest, cv, n_jobs, random_state))


def _forest_for(sample: Sample, options: FitOptions, forest: Any) -> Any:
    """Return the forest that was given, if it suits the target, or else the default one."""
    # Slow to import, and needed only here.
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    classes = sample.targets.classes
    if forest is None:
        criterion = "poisson" if options.family else "squared_error"
        return (
            RandomForestRegressor(criterion=criterion)
            if classes is None
            else RandomForestClassifier()
        )
    if is_classifier(forest) if classes is None else is_regressor(forest):
        held, kind = ("numbers", "regressor") if classes is None else ("classes", "classifier")
        raise ValueError(
            f"y is read as {held}, so forest must be a {kind}, not {type(forest).__name__}. "
            "Change the forest, or the selector's target parameter."
        )
    if classes is not None and isinstance(weights := getattr(forest, "class_weight", None), dict):
        # The forest is fitted on the classes' codes.
        by_code = {code: weights.get(level, 1.0) for code, level in enumerate(classes.levels)}
        return clone(forest).set_params(class_weight=by_code)
    return forest
