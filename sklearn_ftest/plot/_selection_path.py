"""How the fit changed with each step of a selection."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._model.parameters.choices import Language
from .._report.numbers import significant
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    ACCENT,
    MAIN,
    MUTED,
    Labels,
    axes_grid,
    check_estimator,
    label_right,
    label_rows,
    labels_of,
    list_height,
    shown,
)
from ._drawing.fonts import add_japanese_font

_MOST_LABELS = 80


@dataclass(eq=False, repr=False)
class SelectionPathDisplay:
    """R² after each step of a selection, with the step's partial F.

    For classes or several targets, it draws Wilks' lambda instead. For a likelihood model, it
    draws the deviance, with each step's chi-squared or F.

    Parameters
    ----------
    steps : DataFrame
        A selector's ``step_table()``.
    measure : {"r2", "wilks", "deviance"}, default="r2"
        The column to draw.
    labels, language
        As in `sklearn_ftest.plot`.

    Attributes
    ----------
    line_ : Line2D
        The path of the measure.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestForwardSelector
    >>> from sklearn_ftest.plot import SelectionPathDisplay
    >>> selector = FTestForwardSelector().fit(*load_diabetes(return_X_y=True, as_frame=True))
    >>> display = SelectionPathDisplay.from_estimator(selector)
    >>> display.ax_.get_yticklabels()[0].get_text()
    '1. + bmi'
    """

    steps: pd.DataFrame
    _: KW_ONLY
    measure: str = "r2"
    labels: Labels = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, ax: Any = None, labels: Labels = None, language: Language = "en"
    ) -> Self:
        """Draw a fitted selector's steps.

        Parameters
        ----------
        estimator : a stepwise selector
            A fitted one.
        ax, labels, language
            As in `sklearn_ftest.plot`.
        """
        check_estimator(estimator, "selection_", "selector")
        measure = estimator.selection_.path.test.shown.progress
        labels = labels_of(estimator, labels)
        return cls(estimator.step_table(), measure=measure, labels=labels, language=language).plot(
            ax=ax
        )

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        steps, rows = self.steps, np.arange(len(self.steps))
        height = list_height(min(len(steps), _MOST_LABELS))
        self.figure_, (ax,) = axes_grid(ax, 1, 1, (7.5, height))
        values, name = steps[self.measure], words(self.measure)
        (self.line_,) = ax.plot(values, rows, color=MAIN, label=name)
        if self.measure == "r2":
            ax.plot(steps["adj_r2"], rows, color=MUTED, linestyle="--", label=words("adj_r2"))
        for action, color, marker in (("enter", MAIN, "o"), ("remove", ACCENT, "X")):
            if (is_drawn := (steps["action"] == action).to_numpy()).any():
                points = values[is_drawn], rows[is_drawn]
                ax.scatter(*points, s=28, color=color, marker=marker, label=words(action), zorder=3)
        signs = steps["action"].map({"enter": "+", "remove": "\N{MINUS SIGN}"})
        terms = zip(steps.index, shown(steps["feature"], self.labels), strict=True)
        labels = [f"{i}. {signs[i]} {term}" for i, term in terms]
        label_rows(ax, labels)
        ticks = rows[:: len(rows) // (_MOST_LABELS + 1) + 1]
        ax.set_yticks(ticks, [labels[i] for i in ticks], parse_math=False, usetex=False)
        symbol, tests = ("F", steps["f"]) if "f" in steps else ("χ²", steps["chi2"])
        label_right(ax, ticks, [f"{symbol} = {significant(t, 3)}" for t in tests.iloc[ticks]])
        ax.set_xlabel(words("after_step", name))
        ax.set_title(words("path_title" if len(rows) else "no_steps"))
        ax.legend(fontsize=9)
        self.ax_ = ax
        add_japanese_font([ax])
        return self
