"""A term's fitted effect, with its band."""

from dataclasses import KW_ONLY, dataclass
from itertools import cycle
from typing import Any, Self

import numpy as np
import pandas as pd

from .._linalg.arrays import Array
from .._model import from_estimator as fitted
from .._model.inference.reference_grid import means_at, refuse_absorbed, two_codes
from .._model.parameters.choices import Language
from .._report.numbers import significant
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    ACCENT,
    MAIN,
    MUTED,
    PLAIN,
    Labels,
    axes_grid,
    check_estimator,
    labels_of,
    short,
    shown,
)
from ._drawing.fonts import add_japanese_font
from ._effect_grid import effect_grid, levels_of, observed, shown_inputs

_COLORS = (
    MAIN,
    ACCENT,
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    MUTED,
    "#882255",
    "#999933",
)
_MOST_RUG, _MOST_LEVEL_TICKS, _LEVEL_TEXT_WIDTH = 1000, 50, 60


@dataclass(eq=False, repr=False)
class EffectDisplay:
    """The fitted mean or probability along one input, with a line for each value of another.

    Other numbers stand at their training means, and other categories at their training shares,
    as in R's effects. Any exposure is 1. What the rows cannot estimate is NaN, and not drawn.

    Parameters
    ----------
    table : DataFrame
        ``estimate lower upper``, indexed by the input and then by any that makes the lines.
    is_category : bool, default=False
        Whether to draw points with intervals instead of curves with bands.
    rug : ndarray, optional
        Observed values to mark along the axis.
    title, target_name : str
        Captions.
    labels : dict, optional
        As in `sklearn_ftest.plot`.

    Attributes
    ----------
    lines_ : list of Line2D
        The estimates, for each value of ``by``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression
    >>> from sklearn_ftest.plot import EffectDisplay
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    >>> model = FTestLinearRegression(formula="bmi * C(sex) + log(bp)").fit(X, y)
    >>> display = EffectDisplay.from_estimator(model, "bmi")
    >>> list(display.table.index.names), len(display.lines_)
    (['bmi', 'sex'], 2)
    """

    table: pd.DataFrame
    _: KW_ONLY
    is_category: bool = False
    rug: Array | None = None
    title: str = ""
    target_name: str = "y"
    labels: Labels = None

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        feature: str | int,
        *,
        by: str | int | None = None,
        X: Any = None,
        confidence: float = 0.95,
        ax: Any = None,
        labels: Labels = None,
        language: Language = "en",
    ) -> Self:
        """Draw the effect of one input, through all the terms that it is in.

        Parameters
        ----------
        estimator : a regression or a selector
            A fitted estimator. A selector's intervals are not adjusted for selection.
        feature : str or int
            An input column, or a term such as ``"income:type"`` or ``"curve(x)"``.
        by : str, int or False, optional
            The input that has a line for each level or code, or for three values of a number. By
            default, one that interacts with ``feature``, a category first. False draws one line.
        X : DataFrame or array, optional
            Rows that give the range and a rug. Without them the range is the training range
            if the model records it, as with a formula, curves or interactions, or else mean ± 2 SD.
        confidence : float, default=0.95
            The level of the pointwise intervals for the mean.
        ax, labels, language
            As in `sklearn_ftest.plot`.
        """
        check_estimator(estimator)
        model = fitted.table_model(estimator)
        model.check_inference(cls.__name__)
        names = shown_inputs(model, feature, by)
        refuse_absorbed(model, names[:1])
        seen = {} if X is None else observed(model, X, names)
        grid = effect_grid(model, names, seen)
        points = {name: grid.get_level_values(name) for name in names}
        table = means_at(model, confidence, points, by_share=True)
        table.index = grid if len(names) > 1 else grid.get_level_values(0)
        words = words_for(language, model)
        title = words("fitted_mean", 100 * confidence)
        if hasattr(estimator, "selection_"):
            title = words("unadjusted", title)
        if len(model.coding.inputs_of(range(model.coding.n_products))) > len(names):
            title += "\n" + words("held")
        target_name = labels_of(estimator, labels).get(model.response, model.response)
        if (exposure := model.predictor.exposure) is not None:
            target_name = words("per_exposure", target_name, *shown([exposure], labels))
        return cls(
            table,
            is_category=bool(levels_of(model, names[0]) or two_codes(model, names[0])),
            rug=seen.get(names[0]),
            title=title,
            target_name=target_name,
            labels=labels,
        ).plot(ax=ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        self.figure_, (ax,) = axes_grid(ax, 1, 1, (6.4, 4.4))
        self.ax_, index = ax, self.table.index
        names = shown(index.names, self.labels)
        lines = {None: self.table}
        if index.nlevels > 1:
            values = index.get_level_values(1)
            lines = {value: self.table[values == value] for value in values.unique()}
        dodges = (np.arange(len(lines)) - (len(lines) - 1) / 2) * min(0.15, 0.6 / len(lines))
        self.lines_ = list(map(self._draw, lines.values(), cycle(_COLORS), dodges))
        if self.is_category:
            _label_levels(ax, self._texts(index.names[0], index.get_level_values(0).unique(), 20))
        elif self.rug is not None:
            rug = np.sort(self.rug)[:: len(self.rug) // _MOST_RUG + 1]
            ax.vlines(rug, 0, 0.025, transform=ax.get_xaxis_transform(), color=MUTED, alpha=0.5)
        if index.nlevels > 1:
            labels = self._texts(
                index.names[1], [significant(v) if isinstance(v, float) else v for v in lines], 32
            )
            # Labels are set afterwards, since a legend may skip those that start with "_".
            legend = ax.legend(self.lines_, [" "] * len(labels), title=names[1])
            legend.get_title().set(**PLAIN)
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set(text=label, **PLAIN)
        ax.set_xlabel(names[0], **PLAIN)
        ax.set_ylabel(short(self.target_name, 48), **PLAIN)
        ax.set_title(self.title, fontsize=10)
        add_japanese_font([ax])
        return self

    def _texts(self, name: str, levels: Any, width: int) -> list[str]:
        given = self.labels or {}
        whole = {str(v): given[key] for v in levels if (key := f"{name}[{v}]") in given}
        return shown(levels, {**given, **whole}, width)

    def _draw(self, part: pd.DataFrame, color: Any, dodge: float) -> Any:
        if self.is_category:
            x = np.arange(len(part)) + dodge
            # Unlike vlines, these are lines that the legend keeps clear of.
            ends = part[["lower", "upper"]].assign(gap=np.nan).to_numpy()
            self.ax_.plot(x.repeat(3), ends.ravel(), color=color)
            return self.ax_.plot(x, part["estimate"].to_numpy(), "o", color=color)[0]
        x = part.index.get_level_values(0).to_numpy()
        self.ax_.fill_between(x, part["lower"], part["upper"], color=color, alpha=0.15, linewidth=0)
        return self.ax_.plot(x, part["estimate"].to_numpy(), color=color)[0]


def _label_levels(ax: Any, levels: list[str]) -> None:
    ticks = range(0, len(levels), len(levels) // _MOST_LEVEL_TICKS + 1)
    labels = [levels[tick] for tick in ticks]
    is_crowded = max(map(len, labels)) * len(labels) > _LEVEL_TEXT_WIDTH
    ax.set_xticks(ticks, labels, rotation=90 if is_crowded else 0, fontsize=9, **PLAIN)
    ax.set_xlim(-0.5, len(levels) - 0.5)
