"""Linear, logistic and log-link regression with inference tables, and stepwise selection."""

from ._estimators.compare_forest import ForestComparison, compare_with_forest
from ._estimators.compare_models import (
    ModelComparison,
    compare_blocks,
    compare_crude,
    compare_models,
)
from ._estimators.from_json import from_json
from ._estimators.pool_models import PooledModel, pool_models
from ._estimators.regressions.glm import FTestGLMRegression
from ._estimators.regressions.linear import FTestLinearRegression
from ._estimators.regressions.logistic import FTestLogisticRegression
from ._estimators.selectors.best_subset import BestSubsetSelector
from ._estimators.selectors.glm import FTestGLMSelector
from ._estimators.selectors.logistic import FTestLogisticSelector
from ._estimators.selectors.stepwise import FTestForwardSelector
from ._estimators.selectors.stepwise_cv import FTestForwardSelectorCV
from ._model.inference.contrasts import Contrast
from ._model.inference.diagnostics import Diagnostics
from ._model.moments import Moments
from ._report.formats import Summary
from ._stats.least_squares.fit import FTest

__version__ = "0.4.0"

__all__ = [
    "BestSubsetSelector",
    "Contrast",
    "Diagnostics",
    "FTest",
    "FTestForwardSelector",
    "FTestForwardSelectorCV",
    "FTestGLMRegression",
    "FTestGLMSelector",
    "FTestLinearRegression",
    "FTestLogisticRegression",
    "FTestLogisticSelector",
    "ForestComparison",
    "ModelComparison",
    "Moments",
    "PooledModel",
    "Summary",
    "compare_blocks",
    "compare_crude",
    "compare_models",
    "compare_with_forest",
    "from_json",
    "pool_models",
]
