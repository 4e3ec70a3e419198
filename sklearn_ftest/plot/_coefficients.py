"""Coefficients with their intervals."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._model.from_estimator import model_of
from .._model.inference.tables import coef_table, z_score_table
from .._model.parameters.choices import Language
from .._report.names import kept
from .._report.numbers import ratios
from .._report.summaries.figures import ratio_of
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    MAIN,
    MUTED,
    PLAIN,
    axes_grid,
    check_estimator,
    label_right,
    label_rows,
    list_height,
    log_axis,
    short,
)
from ._drawing.fonts import add_japanese_font

# A log axis overflows past about this power of e.
_FAR_LOG = 200


@dataclass(eq=False, repr=False)
class CoefficientDisplay:
    """Coefficients and their intervals, grey where the interval includes zero.

    Under a logit or log link they are drawn as ratios, for one unit of each column, on a log axis.

    Parameters
    ----------
    table : DataFrame
        ``coef lower upper``, by name.
    is_ratio : bool, default=False
        Whether the table holds ratios, which get a log axis and a line at 1.
    title, xlabel : str
        Captions.
    language : {"en", "ja"}, default="en"
        The language of the captions.

    Attributes
    ----------
    points_ : PathCollection
        The estimates.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression
    >>> from sklearn_ftest.plot import CoefficientDisplay
    >>> model = FTestLinearRegression().fit(*load_diabetes(return_X_y=True, as_frame=True))
    >>> CoefficientDisplay.from_estimator(model).table.loc["bmi"].round(2).tolist()
    [0.32, 0.24, 0.4]
    """

    table: pd.DataFrame
    _: KW_ONLY
    is_ratio: bool = False
    title: str = ""
    xlabel: str | None = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        terms: Sequence[str] | None = None,
        confidence: float = 0.95,
        standardize: bool = True,
        max_features: int = 60,
        ax: Any = None,
        language: Language = "en",
    ) -> Self:
        """Draw a fitted model's coefficients, without the intercept or aliased columns.

        Parameters
        ----------
        estimator : a regression or a selector
            A fitted estimator. A selector's intervals are not adjusted for selection.
        terms : list of str, optional
            The terms or coefficients to draw, in this order; all by default.
        confidence : float, default=0.95
            The level of the intervals.
        standardize : bool, default=True
            Whether to draw beta, so that columns in different units can be compared.
            Ratios are never standardized. If there are interactions, each with its margins, the
            effects are those of a fit on z-scores of the target and the numbers.
        max_features : int, default=60
            The most coefficients to draw: those with the largest F or z².
        ax, language
            As in `sklearn_ftest.plot`.
        """
        check_estimator(estimator)
        model = model_of(estimator)
        table, lead = coef_table(model, confidence), int(model.has_intercept)
        rows = table.index[lead:] if terms is None else kept(terms, [(model, table.index)], "terms")
        left_out = {*table.index[:lead], *table.index[model.estimates.is_aliased]}
        unit = "beta" if standardize and "beta" in table else "coefficient"
        if unit == "beta" and (scored := z_score_table(model, confidence)) is not None:
            table, unit = scored, "z_scores"
        table = table.loc[[name for name in rows if name not in left_out]]
        words = words_for(language, model)
        title = words("intervals", 100 * confidence)
        if hasattr(estimator, "selection_"):
            title = words("unadjusted", title)
        if len(table) > max_features:
            title += "\n" + words("largest_f", max_features, len(table))
            f = table["z" if "z" in table else "t"].to_numpy() ** 2
            table = table.iloc[np.sort(np.argsort(-f)[:max_features])]
        if ratio := ratio_of(table):
            table = np.exp(table[["coef", "lower", "upper"]].clip(-_FAR_LOG, _FAR_LOG))
            xlabel = words(ratio, short(model.outcome))
            return cls(table, is_ratio=True, title=title, xlabel=xlabel, language=language).plot(ax)
        scale = (table["beta"] / table["coef"]).fillna(0) if unit == "beta" else 1
        xlabel = words(unit)
        table = table[["coef", "lower", "upper"]].mul(scale, axis=0)
        return cls(table, title=title, xlabel=xlabel, language=language).plot(ax=ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        table, rows = self.table, np.arange(len(self.table))
        self.figure_, (ax,) = axes_grid(ax, 1, 1, (7, list_height(len(table))))
        null = int(self.is_ratio)
        colors = np.where((table["lower"] > null) | (table["upper"] < null), MAIN, MUTED).tolist()
        ax.axvline(null, color=MUTED, linewidth=0.8)
        ax.hlines(rows, table["lower"], table["upper"], colors=colors)
        self.points_ = ax.scatter(table["coef"], rows, s=24, c=colors, zorder=3)
        label_rows(ax, map(short, table.index))
        if self.is_ratio:
            log_axis(ax)
            figures = map(ratios, table[["coef", "lower", "upper"]].to_numpy())
            label_right(ax, rows, ["{} ({}, {})".format(*row) for row in figures])
        xlabel = words("coefficient") if self.xlabel is None else self.xlabel
        ax.set_xlabel(xlabel, **(PLAIN if self.is_ratio else {}))
        ax.set_title(self.title)
        self.ax_ = ax
        add_japanese_font([ax])
        return self
