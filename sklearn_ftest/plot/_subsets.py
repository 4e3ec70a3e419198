"""The best models of each size: their terms, and how good each is."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._model.parameters.choices import Language
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    ACCENT,
    MAIN,
    Labels,
    axes_grid,
    check_estimator,
    label_rows,
    labels_of,
    list_height,
    shown,
)
from ._drawing.fonts import add_japanese_font

_MOST_TICKS = 20


@dataclass(eq=False, repr=False)
class SubsetDisplay:
    """The criterion of the best models by size, above a grid of the terms in each.

    Parameters
    ----------
    subsets : DataFrame
        A selector's ``subset_table()``.
    criterion : {"bic", "aic", "cp", "adj_r2", "r2"}, default="bic"
        The column to draw.
    chosen : sequence of str, optional
        The terms of a model to mark.
    labels, language
        As in `sklearn_ftest.plot`.

    Attributes
    ----------
    axes_ : ndarray of Axes
        The criterion, and the terms.
    line_ : Line2D
        The criterion of the best model of each size.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import BestSubsetSelector
    >>> from sklearn_ftest.plot import SubsetDisplay
    >>> selector = BestSubsetSelector().fit(*load_diabetes(return_X_y=True, as_frame=True))
    >>> SubsetDisplay.from_estimator(selector).axes_[0].get_ylabel()
    'BIC'
    """

    subsets: pd.DataFrame
    _: KW_ONLY
    criterion: str = "bic"
    chosen: Sequence[str] | None = None
    labels: Labels = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, ax: Any = None, labels: Labels = None, language: Language = "en"
    ) -> Self:
        """Draw a fitted selector's best models.

        Parameters
        ----------
        estimator : BestSubsetSelector
            A fitted selector.
        ax : Axes or two of them, optional
            Where to draw; a new figure by default.
        labels, language
            As in `sklearn_ftest.plot`.
        """
        check_estimator(estimator, "subset_table", "BestSubsetSelector")
        selection = estimator.selection_
        criterion, chosen = selection.rule.measure, selection.terms.names(selection.path.chosen)
        return cls(
            estimator.subset_table(),
            criterion=criterion,
            chosen=chosen,
            labels=labels_of(estimator, labels),
            language=language,
        ).plot(ax=ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        models = self.subsets["features"].tolist()
        terms = list(dict.fromkeys(name for model in models for name in model))
        self.figure_, self.axes_ = axes_grid(ax, 2, 1, (7.5, list_height(len(terms))))
        top, grid = self.axes_
        places, values = np.arange(len(models)), self.subsets[self.criterion].to_numpy()
        best_of_size = np.flatnonzero(~self.subsets["size"].duplicated())
        chosen = None if self.chosen is None else tuple(self.chosen)
        colors = [ACCENT if model == chosen else MAIN for model in models]

        (self.line_,) = top.plot(best_of_size, values[best_of_size], color=MAIN)
        top.scatter(places, values, s=28, color=colors, zorder=3)
        top.set(ylabel=words(self.criterion), title=words("subsets_title"))
        for place, model in enumerate(models):
            rows = [terms.index(name) for name in model]
            grid.scatter([place] * len(rows), rows, s=36, color=colors[place], marker="s")
        label_rows(grid, shown(terms, self.labels))
        grid.set_xlabel(words("n_terms"))
        ticks = best_of_size[:: len(best_of_size) // (_MOST_TICKS + 1) + 1]
        for panel in self.axes_:
            panel.set_xticks(ticks, self.subsets["size"].iloc[ticks])
            panel.set_xlim(-0.6, len(models) - 0.4)
        add_japanese_font(self.axes_)
        return self
