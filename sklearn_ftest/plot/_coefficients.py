"""Coefficients with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from .._model.from_estimator import model_of
from .._model.inference.nested_models import Result
from .._model.inference.tables import z_score_table
from .._model.parameters.choices import Language
from .._model.regression.base import Model
from .._report.names import display_names, kept
from .._report.numbers import bounded_p, ratios
from .._report.summaries.figures import ratio_of
from .._report.translations.plots import words_for
from ._curve_rows import curve_rows
from ._drawing.canvas import (
    MAIN,
    MUTED,
    PLAIN,
    Labels,
    axes_grid,
    check_estimator,
    label_right,
    label_rows,
    labels_of,
    list_height,
    log_axis,
    shown,
)
from ._drawing.fonts import add_japanese_font

# A log axis overflows past about this.
_FAR = 1e86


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
    curves : dict, optional
        For each row that is a curve, the p-values of all of it, and of its non-linear part.
    title, xlabel : str
        Captions.
    labels, language
        As in `sklearn_ftest.plot`.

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
    curves: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    title: str = ""
    xlabel: str | None = None
    labels: Labels = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        terms: Sequence[str] | None = None,
        confidence: float = 0.95,
        standardize: bool | None = None,
        max_features: int = 60,
        ax: Any = None,
        labels: Labels = None,
        language: Language = "en",
    ) -> Self:
        """Draw a fitted model's coefficients, without the intercept or aliased columns.

        Parameters
        ----------
        estimator : a regression, a selector or a PooledModel
            A fitted estimator. A selector's intervals are not adjusted for selection.
        terms : list of str, optional
            The terms or coefficients to draw, in this order; all by default.
        confidence : float, default=0.95
            The level of the intervals.
        standardize : bool, optional
            Whether to draw beta; by default, unless a category is drawn. Ratios and pooled fits
            never are. If there are interactions, each with its margins, the effects are those of
            a fit on z-scores of the target and the numbers.
        max_features : int, default=60
            The most coefficients to draw: those with the largest F or z².
        ax, labels, language
            As in `sklearn_ftest.plot`.
        """
        if (result := getattr(estimator, "_pool", None)) is None:
            check_estimator(estimator)
            result = Result([model_of(estimator)], hasattr(estimator, "selection_"))
            labels = labels_of(estimator, labels)
        else:
            labels = display_names(labels, [result.model], None, [])
        model, table = result.model, result.coef_table(confidence)
        lead, words = int(model.has_intercept), words_for(language, model)
        rows = table.index[lead:] if terms is None else kept(terms, [(model, table.index)], "terms")
        left_out = {*table.index[:lead], *table.index[result.is_aliased]}
        rows = [name for name in rows if name not in left_out]
        if standardize is None:
            standardize = _levels(model).isdisjoint(rows)
        unit = "beta" if standardize and "beta" in table else "coefficient"
        if unit == "beta" and (scored := z_score_table(model, confidence)) is not None:
            table, unit = scored, "z_scores"
        curves = curve_rows(result)
        merged = {row: name for name, curve in curves.items() for row in curve.rows}
        table = table.reindex(list(dict.fromkeys(merged.get(row, row) for row in rows)))
        title = words("intervals", 100 * confidence)
        if result.is_selected:
            title = words("unadjusted", title)
        if len(table) > max_features:
            title += "\n" + words("largest_f", max_features, len(table))
            f = np.where(table.index.isin(curves), np.inf, table["z" if "z" in table else "t"] ** 2)
            table = table.iloc[np.sort(np.argsort(-f)[:max_features])]
        drawn, xlabel = table[["coef", "lower", "upper"]], words(unit)
        if ratio := ratio_of(table):
            with np.errstate(over="ignore"):
                drawn = np.exp(drawn)
            xlabel = words(ratio, *shown([model.outcome], labels))
        elif unit == "beta":
            drawn = drawn.mul((table["beta"] / table["coef"]).fillna(0), axis=0)
        return cls(
            drawn,
            is_ratio=bool(ratio),
            curves={name: curve.p for name, curve in curves.items() if name in drawn.index},
            title=title,
            xlabel=xlabel,
            labels=labels,
            language=language,
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        table, rows = self.table, np.arange(len(self.table))
        self.figure_, (ax,) = axes_grid(ax, 1, 1, (7, list_height(len(table))))
        null = int(self.is_ratio)
        colors = np.where((table["lower"] > null) | (table["upper"] < null), MAIN, MUTED).tolist()
        ax.axvline(null, color=MUTED, linewidth=0.8)
        drawn = table.clip(1 / _FAR, _FAR) if self.is_ratio else table
        ax.hlines(rows, drawn["lower"], drawn["upper"], colors=colors)
        self.points_ = ax.scatter(drawn["coef"], rows, s=24, c=colors, zorder=3)
        label_rows(ax, shown(table.index, self.labels))
        notes = pd.Series("", table.index)
        if self.is_ratio:
            log_axis(ax)
            figures = map(ratios, table[["coef", "lower", "upper"]].to_numpy())
            notes[:] = ["{} ({}, {})".format(*row) for row in figures]
        for name, tests in self.curves.items():
            texts = (f"= {bounded_p(p, 3)}".replace("= <", "< ") for p in tests)
            notes[name] = words("curve_test", *texts)
        if self.is_ratio or self.curves:
            label_right(ax, rows, notes.tolist())
        xlabel = words("coefficient") if self.xlabel is None else self.xlabel
        ax.set_xlabel(xlabel, **(PLAIN if self.is_ratio else {}))
        ax.set_title(self.title)
        self.ax_ = ax
        add_japanese_font([ax, *ax.child_axes])
        return self


def _levels(model: Model) -> set[str]:
    """Return the coefficients of the terms that have a category."""
    coding, names = model.coding, model.coding.column_names()
    places = (j for j, product in enumerate(coding.products) if any(map(coding.factor_of, product)))
    return {names[column] for place in places for column in coding.columns[place]}
