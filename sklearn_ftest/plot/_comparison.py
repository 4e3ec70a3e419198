"""F values beside forest importances."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._model.parameters.choices import Language
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    ACCENT,
    MAIN,
    MUTED,
    Labels,
    axes_grid,
    label_rows,
    list_height,
    shown_terms,
)
from ._drawing.fonts import add_japanese_font

_LEGEND: dict[str, Any] = {
    "ncols": 3, "fontsize": 9, "frameon": False, "columnspacing": 0.8, "handlelength": 1,
    "loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.1,
}  # fmt: skip


@dataclass(eq=False, repr=False)
class ComparisonDisplay:
    """The plot of a `ForestComparison`, with ``figure_``, three ``axes_``, and ``ax_``."""

    features: pd.DataFrame
    scores: pd.DataFrame
    _: KW_ONLY
    labels: Labels = None
    language: Language = "en"

    def plot(self, *, ax: Any = None, max_features: int = 30) -> Self:
        words = words_for(self.language)
        measure = self.scores.columns[0]
        measure_name = words(measure)
        ranks = self.features[["partial_f", "forest_importance"]].rank(ascending=False)
        table = self.features.loc[ranks.min(axis=1).nsmallest(max_features).index]
        table = table.sort_values(["entry_step", "forest_importance"], ascending=[True, False])
        self.figure_, self.axes_ = axes_grid(ax, 3, 3, (4, list_height(len(table)) + 0.6))
        self.ax_, forest, scores = self.axes_
        rows, is_chosen = np.arange(len(table)), table["entry_step"].notna().to_numpy()
        for subset, color, label in ((is_chosen, MAIN, "chosen"), (~is_chosen, MUTED, "left_out")):
            f = table["partial_f"][subset].replace(np.inf, np.nan)
            self.ax_.barh(
                rows[subset], f, color=color, label=words(label) if subset.any() else None
            )
        self.ax_.scatter(
            table["marginal_f"], rows, s=14, color=ACCENT, label=words("alone"), zorder=3
        )
        for row in np.flatnonzero(np.isinf(table["partial_f"])):
            self.ax_.text(0, row, " F = Inf", color=MAIN, fontsize=9, va="center")
        self.ax_.set_xscale("symlog", linthresh=1, linscale=0.5)
        self.ax_.xaxis.set_major_formatter("{x:g}")
        self.ax_.set_xlim(0, 2 * self.ax_.get_xlim()[1])
        self.ax_.set_xlabel(words("partial_f"))
        self.ax_.legend(**_LEGEND)
        title = "f_test_of_some" if len(table) < len(self.features) else "f_test"
        self.ax_.set_title(words(title, len(table), len(self.features)), pad=22)
        label_rows(self.ax_, shown_terms(table.index, self.labels))
        forest.barh(
            rows, table["forest_importance"], xerr=table["forest_importance_std"].to_numpy(),
            color=np.where(is_chosen, MAIN, MUTED), error_kw={"linewidth": 0.8, "ecolor": ACCENT},
        )  # fmt: skip
        if table["r2_share"].notna().any():
            forest.scatter(
                table["r2_share"], rows, s=16, marker="D", facecolor="white", edgecolor="black",
                label=words("r2_share"), zorder=3,
            )  # fmt: skip
            forest.legend(**_LEGEND)
        label_rows(forest, shown_terms(table["nonlinear_terms"].fillna(""), self.labels))
        forest.yaxis.tick_right()
        forest.set_xlabel(words("importance", measure_name))
        forest.set_title(words("forest_title"), pad=22)
        mean, spread = self.scores[[measure, f"{measure}_std"]].to_numpy().T
        scores.errorbar(mean, range(len(mean)), xerr=spread, fmt="o", color=MAIN)
        label_rows(scores, map(words, self.scores.index))
        for row in np.flatnonzero(np.isfinite(mean)):
            above = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
            scores.annotate(f"{mean[row]:.2f}", (mean[row], row), fontsize=9, **above)
        scores.set_xlabel(words("held_out", measure_name))
        scores.set_title(words("scores_title"), pad=22)
        add_japanese_font(self.axes_)
        return self
