"""Plots of fitted estimators, in the style of scikit-learn's displays. Needs matplotlib.

Each display draws on ``ax``, or by default on a new figure, and its ``language`` is that of the
captions: ``"en"``, the default, or ``"ja"``. ``labels`` is a dict of texts to show for columns,
levels, terms or the target, as in ``summary``. ``from_estimator`` and ``plot`` return the display,
which then has the Figure as ``figure_``, and its first or only Axes as ``ax_``.
"""

from ._added_variable import AddedVariableDisplay
from ._coefficients import CoefficientDisplay
from ._effect import EffectDisplay
from ._residuals import ResidualDisplay
from ._selection_path import SelectionPathDisplay
from ._stability import StabilityDisplay
from ._subsets import SubsetDisplay

__all__ = [
    "AddedVariableDisplay",
    "CoefficientDisplay",
    "EffectDisplay",
    "ResidualDisplay",
    "SelectionPathDisplay",
    "StabilityDisplay",
    "SubsetDisplay",
]
