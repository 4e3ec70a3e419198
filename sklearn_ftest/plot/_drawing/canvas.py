"""Axes, labels that stay plain text, and scatter of any size."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._linalg.arrays import Array
from ..._model import from_estimator
from ..._model.regression.base import Model
from ..._report.formats import display_width, printable
from ..._report.names import display_names

try:
    from matplotlib import colors, pyplot, ticker
except ImportError as error:
    raise ImportError("Plots need matplotlib: pip install matplotlib") from error

MAIN, ACCENT, MUTED = "#0072B2", "#D55E00", "#8C8C8C"
PLAIN = {"parse_math": False, "usetex": False}

Labels = Mapping[str, str] | None

_MOST_POINTS = 5000
_LABEL_INCHES = 0.9  # Room between panels for ticks, an axis label and a title.


def check_estimator(
    estimator: Any,
    record: str = "to_json",
    kinds: str = "FTestLinearRegression, FTestLogisticRegression, FTestGLMRegression or selector",
) -> None:
    """Refuse an estimator that lacks the record to be drawn."""
    if hasattr(estimator, "fit"):
        check_is_fitted(estimator)
    is_ours = hasattr(estimator, "fit") and hasattr(estimator, "to_json")
    if not (is_ours and from_estimator.record_of(estimator) and hasattr(estimator, record)):
        raise TypeError(
            f"This display takes a fitted {kinds}, not {type(estimator).__name__}. From a "
            "Pipeline, pass the step itself."
        )


def axes_grid(ax: Any, count: int, n_columns: int, size: tuple[float, float]) -> tuple[Any, Array]:
    """Return a figure and ``count`` axes: new ones, those given, or parts of the one given.

    ``size`` is that of one panel of a new figure, in inches.
    """
    n_rows = -(-count // n_columns)
    if ax is None:
        figure = pyplot.figure(
            figsize=(size[0] * n_columns, size[1] * n_rows), layout="constrained"
        )
        grid = figure.add_gridspec(n_rows, n_columns)
        return figure, np.array([figure.add_subplot(grid[i]) for i in range(count)], dtype=object)

    given = np.ravel(np.asarray(ax, dtype=object))
    if len(given) not in (1, count):
        raise ValueError(f"ax must be one Axes or {count} of them; got {len(given)}.")
    figure = given[0].figure.figure  # The whole figure, since a subfigure cannot be saved.
    if len(given) == count:
        return figure, given
    return figure, np.array(_divide(given[0], count, n_rows, n_columns), dtype=object)


def _divide(ax: Any, count: int, n_rows: int, n_columns: int) -> list[Any]:
    """Hide ``ax``, and return ``count`` panels that fill its place."""
    ax.set_axis_off()
    width, width_gap = _panel_and_gap(ax.bbox.width / ax.figure.dpi, n_columns)
    height, height_gap = _panel_and_gap(ax.bbox.height / ax.figure.dpi, n_rows)
    place = ax.get_subplotspec()
    if place is not None:
        # A layout engine finds the gaps itself.
        gaps = {"wspace": width_gap / width, "hspace": height_gap / height}
        automatic = ax.figure.figure.get_layout_engine() is not None
        grid = place.subgridspec(n_rows, n_columns, **({} if automatic else gaps))
        return [ax.figure.add_subplot(grid[i]) for i in range(count)]

    panels = []
    for i in range(count):
        row, column = divmod(i, n_columns)
        left, top = column * (width + width_gap), 1 - row * (height + height_gap)
        panels.append(ax.inset_axes((left, top - height, width, height)))
    return panels


def _panel_and_gap(inches: float, count: int) -> tuple[float, float]:
    """Share a length among ``count`` panels and the gaps for their labels, as fractions."""
    gap = min(_LABEL_INCHES / inches, 0.5 / count)
    return (1 - gap * (count - 1)) / count, gap


def list_height(n_rows: int) -> float:
    return 1.6 + 0.22 * max(n_rows, 4)


def short(name: str, width: int = 32) -> str:
    """Shorten a name in the middle, since names that share a stem differ at the end."""
    name = printable(name)
    if display_width(name) <= width:
        return name
    keep = (width - 1) * len(name) // display_width(name) // 2
    return f"{name[:keep]}…{name[-keep:]}"


def labels_of(estimator: Any, labels: Labels) -> dict[str, str]:
    """Extend a user's labels to every name in a fitted estimator's plots."""
    record = from_estimator.record_of(estimator)
    if isinstance(record, Model):
        return display_names(labels, [record], None, [])
    models = [record.model] if record.model else []
    return display_names(labels, models, record.terms, record.targets.names)


def shown(names: Iterable[Any], labels: Labels, width: int = 32) -> list[str]:
    """Return the text for each name. A label, which was written to be read, may be longer."""
    labels = labels or {}
    return [
        short(labels[n], 2 * width) if n in labels else short(n, width) for n in map(str, names)
    ]


def shown_terms(terms: Iterable[str], labels: Labels) -> list[str]:
    """The same where there is no fitted model to say which columns a term is made of."""
    given, terms = labels or {}, list(map(str, terms))
    whole = {t: re.sub(r"[^:(), ][^:(),]*", lambda m: given.get(m[0], m[0]), t) for t in terms}
    return shown(terms, {t: text for t, text in whole.items() if text != t} | dict(given))


def label_rows(ax: Any, labels: Iterable[str]) -> None:
    """Label positions 0, 1, ... from the top down."""
    labels = list(labels)
    ax.set_yticks(range(len(labels)), labels, parse_math=False, usetex=False, fontsize=9)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.grid(axis="y", alpha=0.15)
    ax.set_axisbelow(True)


def label_right(ax: Any, rows: Array, labels: list[str]) -> None:
    right = ax.secondary_yaxis("right")
    right.set_yticks(rows, labels)
    right.tick_params(length=0, labelsize=9)


def log_axis(ax: Any) -> None:
    """Make the x axis logarithmic, with ticks at plain numbers such as 0.5, 1 and 2."""
    ax.set_xscale("log")
    decades = np.ptp(np.log10(ax.get_xlim()))
    locator = ticker.LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,))
    ax.xaxis.set_major_locator(locator if decades > 0.8 else ticker.AutoLocator())
    ax.xaxis.set_major_formatter("{x:.10g}")
    ax.minorticks_off()


def cloud(ax: Any, x: Array, y: Array) -> Any:
    """Draw points, or their density when there are too many. Lone outliers stay visible."""
    is_drawn = np.isfinite(x) & np.isfinite(y)
    x, y = x[is_drawn], y[is_drawn]
    ax.locator_params(nbins=5)
    if len(x) <= _MOST_POINTS:
        size, alpha = (16, 0.7) if len(x) < 300 else (7, 0.35)
        return ax.scatter(x, y, s=size, alpha=alpha, color=MAIN, linewidths=0)
    counts, x_edges, y_edges = np.histogram2d(x, y, bins=90)
    shades = colors.LinearSegmentedColormap.from_list("density", ["#8FC1E3", MAIN, "#02243B"])
    ax.use_sticky_edges = False
    counts = np.ma.masked_equal(counts.T, 0)
    return ax.pcolormesh(x_edges, y_edges, counts, norm="log", cmap=shades, rasterized=True)
