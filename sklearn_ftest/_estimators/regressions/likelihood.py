"""What the regressions that maximise a likelihood share."""

from typing import Any, Self, cast

import numpy as np

from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._model import from_estimator
from ..._model.glm.fit import fit_likelihood
from ..._model.glm.model import LikelihoodModel
from ..._model.parameters.fit_options import FitOptions
from ..._report.detail import Detail
from ..._report.formats import Summary
from ..._report.summaries.regression import regression_summary
from ..._report.translations.summaries import Labels
from ..base import RowsEstimator
from ..predictor import GivenRows
from .base import Regression


def of_coefficients(key: str) -> tuple[Any, Any]:
    """Return the slopes' and the intercept's figure, as properties: a profile costs refits."""

    def column(estimator: "LikelihoodRegression") -> Array:
        model = cast(LikelihoodModel, estimator.model_)
        name = model.statistics[0] if key == "statistic" else key
        values = model.estimates.table(0.95).get(name, np.empty(0))
        values = values * (model.predictor.sign if key == "statistic" else 1)
        values = values * np.nan if model.has_ambiguous_weights else values
        return values if model.has_intercept else np.append(np.nan, values)

    return property(lambda self: column(self)[1:]), property(lambda self: float(column(self)[0]))


class LikelihoodRegression(Regression, RowsEstimator):
    stderr_, intercept_stderr_ = of_coefficients("stderr")
    pvalues_, intercept_pvalue_ = of_coefficients("p")

    def _fit(self, data: Source, options: FitOptions) -> Self:
        self._store_model(fit_likelihood(data, options))
        return self

    def _figures(self, model: LikelihoodModel) -> dict[str, Any]:
        fit, measures = model.reported, model.measures
        blank = np.nan if model.has_ambiguous_weights else 1
        return {
            **{f"{key}_": measures[key] * blank for key in ("aic", "bic", "df_resid")},
            **{f"{key}_": measures[key] for key in ("deviance", "null_deviance", "pseudo_r2")},
            "vif_": fit.vif,
            "aliased_": fit.is_aliased,
            "df_model_": fit.rank,
        }

    def _summary(self, rows: GivenRows, words: Labels, detail: Detail) -> Summary:
        return regression_summary(from_estimator.scored_model(self, *rows), None, words, detail)
