"""What the selectors of likelihood models share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._model import from_estimator
from ..._model.parameters.choices import (
    Language,
)
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.stepwise import selection_summary
from ..._report.translations.summaries import labels_for
from ..._search.post_selection.truncated_tests import Obstacle
from ..base import RowsEstimator
from .base import Selector


class LikelihoodSelector(Selector, RowsEstimator):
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
        """Describe the steps and the chosen model.

        Parameters
        ----------
        X, y, sample_weight : optional
            The rows that were fitted, to add the tests and scores of `diagnose`, and the
            likelihood-ratio tests of a large table.
        language, digits, confidence
            As in `FTestLinearRegression.summary`.
        columns, labels, keep : optional
            Chosen figures, display names and chosen terms, as in `FTestLinearRegression.summary`.

        Returns
        -------
        Summary
        """
        words, detail = labels_for(language), Detail(digits, confidence, columns, labels, keep)
        self._selection().check_inference("summary")
        model = from_estimator.tested_model(self, X, y, sample_weight, is_scored=True)
        selection = replace(self.selection_, model=model)
        return selection_summary(selection, None, Obstacle.LIKELIHOOD, words, detail)
