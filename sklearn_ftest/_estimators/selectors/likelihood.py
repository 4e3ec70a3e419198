"""What the selectors of likelihood models share."""

from dataclasses import replace

from ..._model import from_estimator
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.stepwise import selection_summary
from ..._report.translations.summaries import Labels
from ..._search.post_selection.truncated_tests import Obstacle
from ..base import RowsEstimator
from ..predictor import GivenRows
from .base import Selector


class LikelihoodSelector(Selector, RowsEstimator):
    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        selection = replace(self._selection(), model=from_estimator.scored_model(self, *rows))
        return selection_summary(selection, None, Obstacle.LIKELIHOOD, words, detail)
