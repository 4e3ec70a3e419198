"""How often random halves of the rows choose each term."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from .._model.parameters.choices import Language
from .._report.translations.plots import words_for
from ._drawing.canvas import (
    MAIN,
    MUTED,
    Labels,
    axes_grid,
    label_rows,
    list_height,
    shown_terms,
)
from ._drawing.fonts import add_japanese_font

_LEVEL = 0.05


class StabilityDisplay:
    """The share of random halves that chose each term, with its split p-value.

    Parameters
    ----------
    table : DataFrame
        The result of a selector's ``stability_table``.
    labels, language
        As in `sklearn_ftest.plot`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestForwardSelector
    >>> from sklearn_ftest.plot import StabilityDisplay
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> display = StabilityDisplay.from_estimator(FTestForwardSelector(), X, y, random_state=0)
    """

    def __init__(
        self, table: pd.DataFrame, *, labels: Labels = None, language: Language = "en"
    ) -> None:
        self.labels, self.language = labels, language
        self.table = table

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any = None,
        *,
        ax: Any = None,
        max_features: int = 30,
        labels: Labels = None,
        language: Language = "en",
        **splitting: Any,
    ) -> Self:
        """Compute a selector's ``stability_table``, and draw it.

        Parameters
        ----------
        estimator : selector
            It need not be fitted.
        X, y
            The candidates and the target.
        max_features : int, default=30
            The most terms to show.
        ax, labels, language
            As in `sklearn_ftest.plot`.
        **splitting
            ``n_splits``, ``random_state``, ``n_jobs``, ``sample_weight`` and ``groups``.
        """
        if not hasattr(estimator, "stability_table"):
            raise TypeError(
                f"This display takes a selector, not {type(estimator).__name__}. From a "
                "Pipeline, pass the step itself."
            )
        words_for(language)  # Refuse an unknown one before the long computation.
        table = estimator.stability_table(X, y, **splitting)
        return cls(table, labels=labels, language=language).plot(ax=ax, max_features=max_features)

    def plot(self, *, ax: Any = None, max_features: int = 30) -> Self:
        """Draw the ``max_features`` terms that were chosen most often."""
        words = words_for(self.language)
        check_scalar(max_features, "max_features", Integral, min_val=1)
        ranked = self.table.sort_values(["frequency", "p_split"], ascending=[False, True])
        table = ranked.head(max_features)
        self.figure_, (self.ax_,) = axes_grid(ax, 1, 1, (6.4, list_height(len(table))))
        p = table["p_split"].to_numpy()
        bars = self.ax_.barh(
            range(len(table)), table["frequency"], color=np.where(p >= _LEVEL, MUTED, MAIN)
        )
        notes = [f"p = {value:.2g}" if value < 1 else "" for value in p]
        self.ax_.bar_label(bars, notes, padding=3, fontsize=9)
        label_rows(self.ax_, shown_terms(table.index, self.labels))
        self.ax_.set_xticks(np.linspace(0, 1, 6))
        self.ax_.set_xlim(0, 1.3)
        self.ax_.set_xlabel(words("share_chosen"))
        title = words("stability") if np.isnan(p).all() else words("stability_tested", _LEVEL)
        if len(table) < len(ranked):
            title = words("some_terms", title, len(table), len(ranked))
        self.ax_.set_title(title)
        add_japanese_font([self.ax_])
        return self
