"""What the logistic regression and the logistic selector both say of rows."""

from collections.abc import Sequence, Sized
from typing import Any, overload

import pandas as pd
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .._data.sources.answers import Answer, Labels, LogProbabilities, Probabilities
from .._linalg.arrays import Array
from .._model.parameters.checks import check_choice
from .._model.regression.scoring import accuracy
from .._stats.glm.binomial import Binomial
from .likelihood import LikelihoodMixin
from .predictor import DaskCollection


class BinaryClassifierMixin(ClassifierMixin, LikelihoodMixin):
    """Turns the model's logits into classes and probabilities."""

    classes_: Array
    event: Any
    firth: bool | str

    @property
    def _family(self) -> Binomial:
        check_choice(self.firth, "firth", ("auto", True, False))
        return Binomial(self.event, self.firth)

    @overload
    def predict(self, X: DaskCollection, *, keep: None = None) -> Any: ...
    @overload
    def predict(self, X: Sized, *, keep: None = None) -> Array: ...
    @overload
    def predict(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any: ...
    def predict(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any:
        """Predict the more probable class.

        Parameters
        ----------
        X, keep
            As in `FTestLinearRegression.predict`.

        Returns
        -------
        ndarray of shape (n_samples,)
            Values of ``classes_``, or a lazy result or a table as in
            `FTestLinearRegression.predict`. With ``missing="drop"``, an incomplete row gets a
            missing value and no class: NaN among numbers, and otherwise None.
        """
        source = self._open_to_predict(X, keep)
        may_lack = source.is_lazy and self.missing == "drop"
        return self._predict(source, Labels(classes=self.classes_, may_lack=may_lack))

    @overload
    def predict_proba(self, X: DaskCollection, *, keep: None = None) -> Any: ...
    @overload
    def predict_proba(self, X: Sized, *, keep: None = None) -> Array: ...
    @overload
    def predict_proba(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any: ...
    def predict_proba(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any:
        """Predict the probability of each class.

        Parameters
        ----------
        X, keep
            As in `predict`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            In the order of ``classes_``; NaN for a row that ``missing="drop"`` leaves out. Where
            `predict` gives a Series or a table, the columns have names like ``probability[yes]``.
        """
        source = self._open_to_predict(X, keep)
        names = tuple(f"probability[{label}]" for label in self.classes_)
        return self._predict(source, Probabilities(names))

    def predict_log_proba(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any:
        """Predict the log of each class's probability.

        Parameters
        ----------
        X, keep
            As in `predict`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            As in `predict_proba`, with names like ``log_probability[yes]``.
        """
        source = self._open_to_predict(X, keep)
        names = tuple(f"log_probability[{label}]" for label in self.classes_)
        return self._predict(source, LogProbabilities(names))

    @overload
    def decision_function(self, X: DaskCollection, *, keep: None = None) -> Any: ...
    @overload
    def decision_function(self, X: Sized, *, keep: None = None) -> Array: ...
    @overload
    def decision_function(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any: ...
    def decision_function(self, X: Any, *, keep: str | Sequence[str] | None = None) -> Any:
        """Predict the log odds of ``classes_[1]``.

        Parameters
        ----------
        X, keep
            As in `predict`.

        Returns
        -------
        ndarray of shape (n_samples,)
            Where `predict` gives a Series or a table, the column is named ``logit``.
        """
        return self._predict(self._open_to_predict(X, keep), Answer(("logit",)))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy of the predictions.

        Parameters
        ----------
        X, y, sample_weight
            Rows, as in `fit`. With ``missing="drop"``, every row whose target is known counts:
            one that `predict` gives no class is taken as given the commoner class of the fit.

        Returns
        -------
        float
        """
        return self._score(accuracy, X, y, sample_weight)

    def predict_interval(self, X: Any, confidence: float = 0.95) -> pd.DataFrame:
        """Predict the probability of ``event_``, with a Wald interval from the logit scale.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows, as in `predict`.
        confidence : float, default=0.95
            The level of the intervals.

        Returns
        -------
        DataFrame
            ``prediction``, ``lower`` and ``upper``, as in `FTestLinearRegression.predict_interval`.
        """
        return expit(self._interval_table(X, confidence, "mean"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
