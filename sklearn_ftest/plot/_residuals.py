"""The four residual plots of R's ``plot(lm)``, for any model."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from .._model.from_estimator import diagnose, model_of
from .._model.glm.model import LikelihoodModel
from .._model.parameters.choices import Language
from .._report.translations.plots import Words, words_for
from ._drawing.canvas import (
    ACCENT,
    MUTED,
    PLAIN,
    Labels,
    axes_grid,
    check_estimator,
    cloud,
    labels_of,
    short,
)
from ._drawing.fonts import add_japanese_font
from ._drawing.point_labels import label_points

_N_LABELS = 3
_CONTOURS = {0.5: "--", 1.0: "-."}
_CAPTIONS = (
    ("residuals_title", "fitted", "residual"),
    ("normal_title", "normal_quantile", "studentized"),
    ("scale_title", "fitted", "root_studentized"),
    ("influence_title", "leverage", "studentized"),
)


@dataclass(eq=False, repr=False)
class ResidualDisplay:
    """Residuals against fitted values, normal quantiles, scale, and leverage.

    The orange lines are means in bins of the fitted values. The three rows with the largest
    studentized residuals are labelled; on the last panel, those with the largest Cook's
    distance. For least squares, its contours at 0.5 and 1 are drawn where they come into view.
    Past 5,000 rows, points are drawn as a density.

    Parameters
    ----------
    rows : DataFrame
        The ``rows`` of a model's ``diagnose``.
    degrees : tuple, optional
        The number of coefficients and the residual degrees of freedom, for Cook's contours.
    is_deviance : bool, default=False
        Whether the residuals are a likelihood model's deviance residuals.
    target_label : str, optional
        What the fitted values are of.
    language : {"en", "ja"}, default="en"
        The language of the captions.

    Attributes
    ----------
    axes_ : ndarray of four Axes

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression
    >>> from sklearn_ftest.plot import ResidualDisplay
    >>> X, y = load_diabetes(return_X_y=True)
    >>> display = ResidualDisplay.from_estimator(FTestLinearRegression().fit(X, y), X, y)
    >>> display.ax_.get_title()
    'Residuals against fitted'
    """

    rows: pd.DataFrame
    _: KW_ONLY
    degrees: tuple[float, float] | None = None
    is_deviance: bool = False
    target_label: str | None = None
    language: Language = "en"

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        ax: Any = None,
        labels: Labels = None,
        language: Language = "en",
    ) -> Self:
        """Draw the residuals of a fitted model.

        Parameters
        ----------
        estimator : a regression or a selector
            A fitted estimator.
        X, y, sample_weight
            The rows and weights that were given to ``fit``.
        ax : Axes or four Axes, optional
            Where to draw; one Axes is divided into four. A new figure by default.
        labels, language
            As in `sklearn_ftest.plot`. A label for the target is shown beside "Fitted".
        """
        check_estimator(estimator)
        rows = diagnose(estimator, X, y, sample_weight, cls.__name__).rows
        model = model_of(estimator)
        label = labels_of(estimator, labels).get(model.response) if labels else None
        if isinstance(model, LikelihoodModel):
            return cls(rows, is_deviance=True, target_label=label, language=language).plot(ax=ax)
        fit = model.fit
        degrees = float(fit.null_model.n_coefficients(fit.rank)), fit.df_resid
        return cls(rows, degrees=degrees, target_label=label, language=language).plot(ax=ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or on a new figure, and return the display."""
        words = words_for(self.language)
        self.figure_, self.axes_ = axes_grid(ax, 4, 2, (4.2, 3.4))
        self.ax_, normal, scale, influence = self.axes_
        rows = self.rows.dropna(subset="residual")
        rows = rows.assign(scale=np.sqrt(rows["studentized"].abs()))
        finite = rows[np.isfinite(rows["studentized"])]
        outliers = finite.nlargest(_N_LABELS, "scale")
        for axis, column in ((self.ax_, "residual"), (scale, "scale")):
            _with_trend(axis, rows["fitted"].to_numpy(), rows[column].to_numpy())
            label_points(axis, outliers.index, outliers["fitted"], outliers[column])
        _normal_quantiles(normal, finite["studentized"].sort_values())
        cloud(influence, rows["leverage"].to_numpy(), rows["studentized"].to_numpy())
        influence.margins(x=0.12, y=0.1)
        largest = finite.dropna(subset="cooks_d").nlargest(_N_LABELS, "cooks_d")
        label_points(influence, largest.index, largest["leverage"], largest["studentized"])
        if self.degrees is not None:
            _cooks_contours(influence, *self.degrees, words)
        for axis, (title, x, y) in zip(self.axes_, _CAPTIONS, strict=True):
            axis.set(title=words(title), xlabel=words(x), ylabel=words(y))
        if self.target_label is not None:
            for axis in (self.ax_, scale):
                axis.set_xlabel(f"{words('fitted')}: {short(self.target_label, 40)}", **PLAIN)
        if self.is_deviance:
            self.ax_.set_ylabel(words("deviance_residual"))
        for axis in (self.ax_, influence):
            axis.axhline(0, color=MUTED, linewidth=0.8)
        add_japanese_font(self.axes_)
        return self


def _with_trend(ax: Any, x: Any, y: Any) -> None:
    cloud(ax, x, y)
    order = np.flatnonzero(np.isfinite(y))
    order = order[np.argsort(x[order])]
    if (n_bins := min(int(len(order) ** 0.4), 40)) > 2:
        means = [(x[part].mean(), y[part].mean()) for part in np.array_split(order, n_bins)]
        ax.plot(*zip(*means, strict=True), color=ACCENT)


def _normal_quantiles(ax: Any, ordered: Any) -> None:
    # Every point of the tails is drawn, and a thinned middle.
    ranks = np.arange(len(ordered))
    is_drawn = (np.minimum(ranks, ranks[::-1]) < 500) | (ranks % (len(ranks) // 3000 + 1) == 0)
    quantiles, values = special.ndtri((ranks + 0.5) / len(ranks)), ordered.to_numpy()
    cloud(ax, quantiles[is_drawn], values[is_drawn])
    ax.axline((0, 0), slope=1, color=MUTED, linewidth=0.8)
    far = np.argsort(-np.abs(values))[:_N_LABELS]
    label_points(ax, ordered.index[far], quantiles[far], values[far])


def _cooks_contours(ax: Any, n_coefficients: float, df_resid: float, words: Words) -> None:
    """Draw where Cook's distance is 0.5 and 1, within the limits that the points have set."""
    if not n_coefficients or df_resid <= 1:
        return
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    bottom, top = ax.get_ylim()
    studentized = np.linspace(bottom, top, 400)
    # Cook's distance is defined by the internally studentized residual; the axis is external.
    internal_squared = df_resid * studentized**2 / (df_resid - 1 + studentized**2)
    lines = []
    for level, style in _CONTOURS.items():
        leverage = level * n_coefficients / (level * n_coefficients + internal_squared)
        if leverage.min() < ax.get_xlim()[1]:
            label = words("cooks_d", level)
            lines += ax.plot(leverage, studentized, style, color=ACCENT, linewidth=0.8, label=label)
    if lines:
        ax.legend(handles=lines, fontsize=8, loc="best")
