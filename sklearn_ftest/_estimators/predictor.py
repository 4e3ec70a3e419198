"""What the regression and the selectors both say of rows."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any, Protocol, overload

import pandas as pd
from sklearn.utils import RegressorTags, Tags

from .._data.reading.named_columns import names_among, names_or_values, without
from .._data.reading.sample import Sample
from .._data.sources import Source
from .._data.sources.answers import NUMBERS, Answer
from .._data.sources.check_columns import open_like
from .._data.table.schema import as_list
from .._linalg.arrays import Array
from .._model import from_estimator
from .._model.inference.contributions import contributions
from .._model.inference.diagnostics import Diagnostics
from .._model.parameters.choices import IntervalKind, Language
from .._model.parameters.fit_options import fit_options
from .._model.progress import progress
from .._model.regression.intervals import interval_table
from .._model.regression.predictor import Predictor, predict
from .._model.regression.scoring import r2
from .._model.resampling.validation import Fit, fit_every_term, validation_table
from .._report.detail import Detail
from .._report.formats import Summary
from .._report.translations.summaries import Labels, labels_for
from .base import TableEstimator

# X, y and sample_weight, as a caller gave them.
GivenRows = tuple[Any, Any, Any]


class DaskCollection(Protocol):
    """It has a length, as rows in memory do, but its predictions are lazy."""

    def __dask_graph__(self) -> Any: ...


class ModelMixin(TableEstimator):
    """Applies the fitted model to tables like the one that was fitted."""

    _groups: str | None = None

    def _on_table(self, feature: str) -> Predictor:
        """Return the predictor, in the form that reads the whole table that was fitted."""
        if (predictor := self._fitted()).line is not None:
            return predictor.on_table(self.missing)
        if not self._lacks_inference():
            raise ValueError(self.selection_.describe_lack(feature))
        raise ValueError(
            f"{feature} needs one numeric target, but this selector was fitted on classes or "
            "several targets. Fit a model on what transform returns, as a Pipeline does."
        )

    def _open_to_predict(self, X: Any, keep: str | Sequence[str] | None) -> Source:
        schema = self._fitted().needed
        if kept := tuple(dict.fromkeys(as_list(() if keep is None else keep, "keep"))):
            unread = schema.set_aside.union(kept).difference(schema.names())
            schema = replace(schema, set_aside=unread)
        return open_like(self, schema, X, keep=kept)

    def _predict(self, source: Source, answer: Answer) -> Any:
        return predict(self._on_table("predict"), source, from_estimator.options_of(self), answer)

    def predict_terms(self, X: Any) -> pd.DataFrame:
        """Split each prediction among the terms, as R's ``predict(type="terms")`` does.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows, as in `predict`.

        Returns
        -------
        DataFrame
            ``mean``, then each term's contribution less its training mean, with X's index. A row
            sums to its prediction before the target's clipping, or to its logit. With ``log(y)``
            or ``sqrt(y)`` in the formula, or a log link, the sum is on that scale, and any offset
            is its last part. Means are weighted as the fit was. Without an intercept,
            nothing is centred and ``mean`` is 0.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn_ftest import FTestForwardSelector
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> FTestForwardSelector(max_features=2).fit(X, y).predict_terms(X[:2]).round(1)
            mean   bmi    s5
        0  152.1  41.6  12.2
        1  152.1 -34.7 -42.0
        """
        source, options = self._open_to_predict(X, None), from_estimator.options_of(self)
        return contributions(self._on_table("predict_terms"), source, options)

    def validation_table(
        self,
        X: Any,
        y: Any = None,
        n_resamples: int = 200,
        random_state: Any = None,
        groups: Any = None,
        *,
        sample_weight: Any = None,
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """Estimate how well the model will predict new rows, by Harrell's bootstrap.

        The fit, and any selection, is redone in each resample. The estimator need not be fitted,
        and is not changed.

        Parameters
        ----------
        X, y
            Rows in memory, as in `fit`.
        n_resamples : int, default=200
            The number of bootstrap samples.
        random_state : int or RandomState, optional
            Seeds the resamples.
        groups : array-like of shape (n_samples,) or str, optional
            Each row's cluster, or the name of that column; by default, the name given to `fit`.
            Clusters are drawn whole, whatever ``cov_type`` is.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Weights. The observations that a frequency stands for are drawn one by one.
        n_jobs : int, optional
            How many resamples run at once. The result does not depend on it.

        Returns
        -------
        DataFrame
            ``apparent optimism corrected`` of ``r2 rmse slope``, or ``auc brier slope`` for a
            logistic model, or ``d2 slope`` under a log link. ``slope`` is the calibration slope.
            ``attrs["n_resamples"]`` counts the resamples that could be fitted.

        Examples
        --------
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn_ftest import FTestForwardSelector
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> table = FTestForwardSelector().validation_table(X, y, random_state=0)
        >>> table.loc["r2"].round(2).tolist()
        [0.51, 0.02, 0.49]
        """
        sample = self._to_resample(X, y, sample_weight, groups, "validation_table")
        fit, options = self._fit_of_rows(), fit_options(self)
        with progress("Measuring the apparent fit"):
            return validation_table(sample, fit, options, n_resamples, random_state, n_jobs)

    def diagnose(self, X: Any, y: Any = None, sample_weight: Any = None) -> Diagnostics:
        """Measure each row's influence, and test the residuals or the fit.

        Parameters
        ----------
        X, y, sample_weight
            The rows and weights that were given to `fit`.

        Returns
        -------
        Diagnostics
            With the DataFrames ``rows`` and ``tests``, and for a logistic model ``scores``.
        """
        return from_estimator.diagnose(self, X, y, sample_weight, "diagnose")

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
        A selector adds its steps, or the best models of each size.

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
        return self._summary((X, y, sample_weight), words, detail)

    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        raise NotImplementedError

    def _fit_of_rows(self) -> Fit:
        return fit_every_term

    def _to_resample(self, X: Any, y: Any, sample_weight: Any, groups: Any, feature: str) -> Sample:
        options = fit_options(self)
        y, groups = options.target_of(y), self._groups if groups is None else groups
        if self.__sklearn_is_fitted__():
            # What fit was given by name is no candidate here either.
            named = names_among(y, sample_weight, names_or_values(X, groups, is_lazy=False))
            X = without(X, self._predictor.schema.set_aside - named - {*self._predictor.carried})
        return options.open(X, y, sample_weight, groups=groups).require_sample(feature)

    def _score(self, measure: Callable[..., float], X: Any, y: Any, sample_weight: Any) -> float:
        options, predictor = from_estimator.options_of(self), self._on_table("score")
        header, like = self._fitted().needed, predictor.coding.schema
        source = open_like(self, header, X, options.target_of(y), sample_weight, like=like)
        return measure(predictor, source, options)

    def _interval_table(
        self, X: Any, confidence: float, kind: str, sample_weight: Any = None
    ) -> pd.DataFrame:
        source = open_like(self, self._fitted().needed, X, sample_weight=sample_weight)
        model = from_estimator.table_model(self, "predict_interval")
        return interval_table(model, source, from_estimator.options_of(self), confidence, kind)


class NumbersMixin(ModelMixin):
    """Predicts a numeric target."""

    @overload
    def predict(self, X: DaskCollection, *, keep: None = None) -> Any: ...
    @overload
    def predict(self, X: Sized, *, keep: None = None) -> Array: ...
    @overload
    def predict(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any: ...
    def predict(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any:
        """Predict the target.

        Parameters
        ----------
        X : DataFrame, array, sparse matrix, lazy table or stream
            A table needs only the columns that the model reads, in any order. An array needs
            all those seen in `fit`, in their order.
        keep : str or list of str, optional
            Columns of X to return beside the predictions, such as a key. They need not have been
            in `fit`. Use it for a lazy table, whose rows may come in another order each time.

        Returns
        -------
        ndarray of shape (n_samples,)
            For Dask input, a lazy Dask array or Series. For a polars LazyFrame, a LazyFrame
            with the column ``prediction``. With ``keep``, a table of those columns and
            ``prediction``: of X's kind, or in Arrow for a DuckDB relation or a stream.
        """
        return self._predict(self._open_to_predict(X, keep), NUMBERS)


class PredictorMixin(NumbersMixin):
    """Scores and checks a least squares fit."""

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the R² of the predictions.

        Parameters
        ----------
        X, y, sample_weight
            Rows, as in `fit`. With ``missing="drop"``, every row whose target is known counts:
            one that `predict` leaves NaN is taken as predicted by the training mean.

        Returns
        -------
        float
        """
        return self._score(r2, X, y, sample_weight)

    def predict_interval(
        self,
        X: Any,
        confidence: float = 0.95,
        kind: IntervalKind = "prediction",
        *,
        sample_weight: Any = None,
    ) -> pd.DataFrame:
        """Predict with an interval for a new observation or for the mean.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows, as in `predict`.
        confidence : float, default=0.95
            The level of the intervals.
        kind : {"prediction", "mean"}, default="prediction"
            What the interval should cover.
        sample_weight : array-like of shape (n_samples,) or str, optional
            Precision weights of the new observations, 1 by default.

        Returns
        -------
        DataFrame
            ``prediction``, ``lower`` and ``upper``, with X's index. The bounds are NaN for
            a row with a level not seen in `fit`, or one that breaks the relation which made
            a column aliased.
        """
        return self._interval_table(X, confidence, kind, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if getattr(self, "target", None) != "classes":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
