"""What a column adds, once the others have had their say."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from .._model import from_estimator as fitted
from .._model.parameters.choices import Language
from .._model.selection.added_variables import Panel, panels
from .._report.numbers import significant
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    ACCENT,
    PLAIN,
    Labels,
    axes_grid,
    check_estimator,
    cloud,
    labels_of,
    short,
    shown,
)
from ._drawing.fonts import add_japanese_font


@dataclass(eq=False, repr=False)
class AddedVariableDisplay:
    """The target's residual against a column's, both given other columns.

    Each slope is that column's coefficient in the multiple regression, and each F its
    partial F. Past 5,000 rows, points are drawn as a density.

    Parameters
    ----------
    panels : list of tuple
        Each panel's name, the names that it is adjusted for, and its residuals.
    target_name : str
        The name of the target.
    labels, language
        As in `sklearn_ftest.plot`.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One for each panel.
    lines_ : list of Line2D
        The fitted lines.
    slopes_ : dict
        Each column's slope.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression
    >>> from sklearn_ftest.plot import AddedVariableDisplay
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = FTestLinearRegression().fit(X, y)
    >>> display = AddedVariableDisplay.from_estimator(model, X, y, features=["bmi"])
    >>> round(display.slopes_["bmi"], 2), round(float(model.coef_[2]), 2)
    (519.85, 519.85)
    """

    panels: list[Panel]
    _: KW_ONLY
    target_name: str = "y"
    labels: Labels = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        features: Any = None,
        given: Any = None,
        sample_weight: Any = None,
        max_panels: int = 12,
        ax: Any = None,
        labels: Labels = None,
        language: Language = "en",
    ) -> Self:
        """Draw a panel for each design column.

        Parameters
        ----------
        estimator : FTestLinearRegression or a selector
            A fitted estimator.
        X, y, sample_weight
            The rows and weights that were given to ``fit``.
        features : list of str or int, optional
            The input columns to show. By default, those of the model, the most significant
            first if they do not all fit; for a selector, the chosen and then the runners-up.
        given : list of str or int, optional
            The input columns to adjust for. By default, those of the model.
        max_panels : int, default=12
            The most panels to draw.
        ax : Axes or array of Axes, optional
            One Axes to divide, or one for each panel; a new figure by default.
        labels, language
            As in `sklearn_ftest.plot`.
        """
        check_estimator(estimator)
        fitted.model_of(estimator, cls.__name__).check_residuals(cls.__name__)
        sample = fitted.training_rows(estimator, X, y, sample_weight, cls.__name__)
        found = panels(fitted.record_of(estimator), sample, features, given, max_panels)
        if not found:
            raise ValueError("There is no column to draw. Name at least one in features.")
        labels = labels_of(estimator, labels)
        return cls(found, target_name=sample.target_name, labels=labels, language=language).plot(
            ax=ax
        )

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        count = len(self.panels)
        n_columns = count if count < 4 else int(np.ceil(count**0.5))
        self.figure_, self.axes_ = axes_grid(ax, count, n_columns, (3.4, 3.1))
        self.ax_, self.lines_, self.slopes_ = self.axes_[0], [], {}
        plain = PLAIN | {"fontsize": 9}
        for axis, (name, others, panel) in zip(self.axes_, self.panels, strict=True):
            cloud(axis, panel.x, panel.y)
            ends = np.array([panel.x.min(), panel.x.max()])
            self.lines_ += axis.plot(ends, panel.slope * ends, color=ACCENT)
            self.slopes_[name] = panel.slope
            name, target, *others = shown([name, self.target_name, *others], self.labels)
            given = ", ".join(others)
            is_long = len(given) > 16 and len(others) > 1
            given = words("others", len(others)) if is_long else short(given, 16)
            suffix = f" | {given}" if others else ""
            figures = words("slope", significant(panel.slope), significant(panel.f))
            axis.set_title(f"{short(name)}\n{figures}", **plain | {"fontsize": 10})
            axis.set_xlabel(short(name, 20) + suffix, **plain)
            axis.set_ylabel(short(target, 16) + suffix, **plain)
        add_japanese_font(self.axes_)
        return self
