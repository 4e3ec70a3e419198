"""The heading and the format of every figure that a model may list."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from .. import numbers
from ..document import Column
from ..translations.summaries import Labels


class Figure(NamedTuple):
    """``heading`` is the key of a word, or in capitals the word itself.

    A figure takes its decimals together with those in ``alike``. A test statistic has the
    ``p_heading`` of its p-value.
    """

    heading: str
    format: Callable[[Any], list[str]] = numbers.fixed
    alike: tuple[str, ...] = ()
    p_heading: str = ""
    is_for_slopes: bool = False


def _counts(values: Iterable[float]) -> list[str]:
    return ["NA" if pd.isna(value) else numbers.count(value) for value in values]


def _each_p(values: Iterable[float]) -> list[str]:
    return [numbers.p_values([p])[0] for p in values]


_two_decimals = partial(numbers.fixed, decimals=2)
_four_decimals = partial(numbers.fixed, decimals=4)

FIGURES = {
    "coef": Figure("estimate", numbers.column, ("coef", "stderr")),
    "stderr": Figure("stderr", numbers.column, ("coef", "stderr")),
    "lower": Figure("lower", numbers.column, ("lower", "upper")),
    "upper": Figure("upper", numbers.column, ("lower", "upper")),
    "t": Figure("t", p_heading="p_of_t"),
    "z": Figure("z", p_heading="p_of_z"),
    "chi2": Figure("chi2", p_heading="p_of_chi2"),
    "odds_ratio": Figure("odds_ratio", numbers.ratios, is_for_slopes=True),
    "or_lower": Figure("lower", numbers.ratios, is_for_slopes=True),
    "or_upper": Figure("upper", numbers.ratios, is_for_slopes=True),
    "ratio": Figure("ratio", numbers.ratios, is_for_slopes=True),
    "ratio_lower": Figure("lower", numbers.ratios, is_for_slopes=True),
    "ratio_upper": Figure("upper", numbers.ratios, is_for_slopes=True),
    "f": Figure("f", p_heading="p_of_f", is_for_slopes=True),
    "p": Figure("", numbers.p_values),
    "df": Figure("df", _counts),
    "ss": Figure("ss", numbers.column),
    "ms": Figure("ms", numbers.column),
    "beta": Figure("beta", _four_decimals, is_for_slopes=True),
    "partial_r": Figure("partial_r"),
    "part_r": Figure("part_r"),
    "vif": Figure("VIF", is_for_slopes=True),
    "gvif": Figure("GVIF"),
    "fmi": Figure("FMI"),
    # The rows of models side by side, whose words are in `JOURNAL_WORDS`.
    "n": Figure("n", _counts),
    "r2": Figure("r2"),
    "adj_r2": Figure("adj_r2"),
    "within_r2": Figure("within_r2"),
    "r2_change": Figure("r2_change"),
    "f_change": Figure("f_change", _two_decimals),
    "deviance": Figure("deviance", _two_decimals),
    "pseudo_r2": Figure("pseudo_r2"),
    "chi2_change": Figure("chi2_change", _two_decimals),
    "p_change": Figure("p_change", _each_p),
    "aic": Figure("aic", _two_decimals),
    "bic": Figure("bic", _two_decimals),
}
# Each name for an exponentiated coefficient, with the figures that take its scale or must name
# their own when they stand beside it.
RATIOS = {
    "odds_ratio": {"stderr": "or_stderr", "lower": "or_lower", "upper": "or_upper", "ci": "or_ci"},
    "ratio": {key: f"ratio_{key}" for key in ("stderr", "lower", "upper", "ci")},
}
# The tables of a search.
SEARCH_FIGURES = FIGURES | {
    "r2": Figure("step_r2", _four_decimals),
    "adj_r2": Figure("step_adj_r2", _four_decimals),
    "r2_change": Figure("r2_change", _four_decimals),
    "aic": Figure("AIC", _two_decimals),
    "bic": Figure("BIC", _two_decimals),
    "tolerance": Figure("tolerance"),
    "df_num": Figure("df_num", _counts),
    "df_den": Figure("df_den", _counts),
    "partial_r2": Figure("partial_r2", _four_decimals),
    "partial_wilks": Figure("partial_wilks", _four_decimals),
    "wilks": Figure("wilks", _four_decimals),
    "ascc": Figure("ASCC", _four_decimals),
}


def ratio_of(table: pd.DataFrame) -> str | None:
    """Return the name of a table's exponentiated coefficient, if it has one."""
    return next((key for key in RATIOS if key in table), None)


def figure_columns(
    table: pd.DataFrame,
    keys: Sequence[str],
    labels: Labels,
    lead: int = 0,
    confidence: float = 0.0,
    figures: Mapping[str, Figure] = FIGURES,
) -> list[Column]:
    """Format these columns of a table, whose first ``lead`` rows are intercepts."""
    columns, p_heading = [], "p_of_t"
    for key in keys:
        figure = figures[key]
        skip, alike = lead * figure.is_for_slopes, figure.alike or (key,)
        cells = figure.format([value for name in alike for value in table[name].iloc[skip:]])
        size = len(cells) // len(alike)
        cells = [""] * skip + cells[alike.index(key) * size :][:size]
        word, p_heading = figure.heading or p_heading, figure.p_heading or p_heading
        columns.append(Column(word if word.isupper() else labels(word, 100 * confidence), cells))
    return columns
