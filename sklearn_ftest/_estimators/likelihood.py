"""What the estimators of likelihood models say of rows, and those of counts and amounts."""

from functools import partial
from typing import Any, get_args

import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from .._model import from_estimator
from .._model.inference import tables
from .._model.parameters.checks import check_choice, check_number
from .._model.parameters.choices import FamilyName
from .._model.regression.scoring import d2
from .._stats.glm.tweedie import Tweedie
from .predictor import ModelMixin, NumbersMixin


class LikelihoodMixin(ModelMixin):
    """Its tests of terms need refits, and so the rows."""

    def term_table(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> pd.DataFrame:
        """Test each term, given all the others but those that contain it (Type II).

        Parameters
        ----------
        X, y, sample_weight : optional
            The rows that were fitted. A model of more than 2²⁰ cells keeps none, and without them
            has only Wald tests.

        Returns
        -------
        DataFrame
            ``df chi2 p``: likelihood-ratio tests, as in ``car::Anova``, or Wald tests under a
            robust ``cov_type``. ``attrs["test"]`` says which. A family with a dispersion has
            ``f`` for ``chi2``: the fall in deviance for each df, over the dispersion.
        """
        return tables.term_table(from_estimator.tested_model(self, X, y, sample_weight))


class LogLinkMixin(RegressorMixin, LikelihoodMixin, NumbersMixin):
    """Predicts the mean of a count or an amount."""

    family: str
    power: float

    @property
    def _family(self) -> Tweedie:
        check_choice(self.family, "family", get_args(FamilyName))
        if self.family == "tweedie":
            check_number(self.power, "power", 1, 2)
        return Tweedie.named(self.family, self.power if self.family == "tweedie" else 1)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return D², the share of the family's deviance that the predictions explain.

        Parameters
        ----------
        X, y, sample_weight
            Rows, as in `fit`. With ``missing="drop"``, a row that lacks a predictor is taken as
            predicted by the training mean.

        Returns
        -------
        float
            As ``d2_tweedie_score`` gives it: against a constant, even if there is an exposure.
        """
        return self._score(partial(d2, self._family), X, y, sample_weight)

    def predict_interval(self, X: Any, confidence: float = 0.95) -> pd.DataFrame:
        """Predict the mean, with a Wald interval from the log scale.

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
        return self._interval_table(X, confidence, "mean")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags
