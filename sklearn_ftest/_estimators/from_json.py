"""Opens the text that ``to_json`` wrote."""

from typing import Any

from .._linalg.threads import serial_blas
from .._model.storage.envelope import loads
from .._model.storage.moments import MOMENTS
from .regressions.glm import FTestGLMRegression
from .regressions.linear import FTestLinearRegression
from .regressions.logistic import FTestLogisticRegression
from .selectors.best_subset import BestSubsetSelector
from .selectors.glm import FTestGLMSelector
from .selectors.logistic import FTestLogisticSelector
from .selectors.stepwise import FTestForwardSelector
from .selectors.stepwise_cv import FTestForwardSelectorCV

_ESTIMATORS = (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestGLMRegression,
    FTestGLMSelector,
    FTestLinearRegression,
    FTestLogisticRegression,
    FTestLogisticSelector,
)


@serial_blas
def from_json(text: str | bytes) -> Any:
    """Open an estimator or `Moments` that ``to_json`` stored, in this release or an earlier one.

    No code in the text is run. Damaged text, or a newer format, raises a ValueError.

    Parameters
    ----------
    text : str or bytes
        The JSON itself, not the name of a file.

    Returns
    -------
    estimator or Moments
        Of the class that was stored.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestForwardSelector, from_json
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> text = FTestForwardSelector(max_features=2).fit(X, y).to_json()
    >>> from_json(text).get_feature_names_out().tolist()
    ['bmi', 's5']
    """
    readers: dict[str, Any] = {kind.__name__: kind()._read for kind in _ESTIMATORS}  # noqa: SLF001
    return loads(text, readers | {"Moments": MOMENTS.read})
