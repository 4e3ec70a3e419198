"""The wide layout: one row for each coefficient and each reference level."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from ..._data.formula.variables import Variable
from ..._model.inference.nested_models import Result, Series
from ..._model.regression.base import Model
from .. import numbers
from ..detail import Detail
from ..document import Column
from ..translations.summaries import Labels
from .coefficients import row_names
from .figures import RATIOS
from .paper import on_scale, p_text, paper_column, stars

# Each estimate's interval, and its bounds.
_BOUNDS = {"coef": ["ci", "lower", "upper"]} | {
    ratio: [own[key] for key in ("ci", "lower", "upper")] for ratio, own in RATIOS.items()
}
_MOST_DECIMALS = 6


class Level(NamedTuple):
    """A level of a category's main effect, and the row of its reference."""

    variable: Variable
    name: str
    reference: str


def level_rows(series: Series, tables: list[pd.DataFrame]) -> list[dict[str, Level]]:
    """Return each model's rows of categories that have a reference level, with a row for that."""
    rows: dict[tuple[str, str], str] = {}
    categories = []
    for number, (model, table) in enumerate(zip(series.models, tables, strict=True)):
        coding = model.coding
        for place in coding.factors.keys() - coding.full:
            (variable,) = coding.products[place]
            levels = list(map(str, model.schema.factors[coding.factors[place]].levels))
            names = table.index[model.has_intercept + coding.columns[place]]
            rows |= zip(((variable.input, level) for level in levels[1:]), names, strict=True)
            categories.append((number, variable, levels))
    found: list[dict[str, Level]] = [{} for _ in tables]
    for number, variable, levels in categories:
        # One model's reference may have a coefficient in another.
        own = [rows.setdefault((variable.input, k), f"{variable.name}[{k}]") for k in levels]
        found[number] |= zip(own, (Level(variable, k, own[0]) for k in levels), strict=True)
    return found


def is_curve_row(result: Result, table: pd.DataFrame, row: str) -> bool:
    """The rows of curves follow those of the coefficients."""
    return row in table.index[len(result.model.estimates.names) :]


def in_place_of(
    result: Result, table: pd.DataFrame, row: str, labels: Labels, detail: Detail
) -> str:
    """Return the cell of a row that has no estimate."""
    if is_curve_row(result, table, row):
        return p_text(table["p"][row], detail)
    return labels("aliased") if result.is_aliased[table.index.get_loc(row)] else "NA"


def wide_columns(
    series: Series,
    names: list[str],
    tables: list[pd.DataFrame],
    shown: list[str],
    figures: list[str],
    labels: Labels,
    detail: Detail,
) -> tuple[list[str], list[list[Column]]]:
    """Return the names of the rows, and each model's columns."""
    levels = level_rows(series, tables)
    rows, heads = _rows(shown, levels, series.models, labels)
    blocks = []
    for name, result, table, own in zip(names, series.results, tables, levels, strict=True):
        keys, lines = on_scale(figures, table), table.reindex(rows)
        inside = {_BOUNDS[key][0] for key in keys if key in _BOUNDS}
        first, *others = [
            _with_interval(lines, tables, key, labels, detail)
            if key in _BOUNDS and _BOUNDS[key][0] in keys
            else paper_column(lines, key, labels, detail)
            for key in keys
            if key not in inside
        ]
        for place, row in enumerate(rows):
            if row in own and own[row].reference == row:
                first.cells[place] = labels.journal("reference")
            elif row and row in table.index and math.isnan(table["coef"][row]):
                has_test = "p" in keys and is_curve_row(result, table, row)
                if not has_test:
                    first.cells[place] = in_place_of(result, table, row, labels, detail)
        marks = [Column("", stars(lines["p"], first.cells, detail), is_text=True)]
        first = Column(f"{name} {first.heading}", first.cells)
        blocks.append([first, *marks * bool(detail.star_levels), *others])
    return heads, blocks


def _rows(
    shown: list[str], levels: list[dict[str, Level]], models: list[Model], labels: Labels
) -> tuple[list[str | None], list[str]]:
    """Gather each category's levels, references first, under a row of None that names it."""
    known = {row: level for own in reversed(levels) for row, level in own.items()}
    groups: dict[Variable | str, dict[str, None]] = {}
    for row in shown:
        references = [own[row].reference for own in levels if row in own]
        group = groups.setdefault(known[row].variable if row in known else row, {})
        group |= dict.fromkeys([*references, row])
    rows: list[str | None] = []
    heads = []
    for key, group in groups.items():
        if isinstance(key, str):
            rows.append(key)
            heads += row_names([key], models, labels)
            continue
        title = labels.names.get(key.name, key.name)
        rows += [None, *group]
        heads.append(labels.name(key.input) if key.is_category and title == key.name else title)
        for row in group:
            level = known[row].name
            label = labels.names.get(row, labels.names.get(f"{key.input}[{level}]", row))
            is_own = label not in (row, f"{title}[{labels.name(level)}]")
            heads.append(f"  {label if is_own else labels.name(level)}")
    return rows, heads


def _with_interval(
    lines: pd.DataFrame, tables: list[pd.DataFrame], key: str, labels: Labels, detail: Detail
) -> Column:
    """Write estimates with their intervals, to the decimals that a row's narrowest needs."""
    _, lower, upper = _BOUNDS[key]
    alike = [table.reindex(lines.index) for table in tables if key in table]
    margins = zip(*((table[upper] - table[lower]) / 2 for table in alike), strict=True)
    has_minus = any((table[lower] < 0).any() for table in alike)
    to = labels.journal("to") if has_minus else "\N{EN DASH}"
    cells = []
    for values, own in zip(lines[[key, lower, upper]].to_numpy(), margins, strict=True):
        places = detail.digits or _decimals(own, is_ratio=key in RATIOS)
        text, low, high = (
            numbers.fixed(values, places)
            if key in RATIOS or places == _MOST_DECIMALS
            else (f"{value:.{places}f}" for value in values)
        )
        bounds = "" if math.isnan(values[1]) else f" ({low}{to}{high})"
        cells.append("" if math.isnan(values[0]) else text + bounds)
    heading = labels.journal(f"short_{key}")
    return Column(labels.journal("with_ci", heading, 100 * detail.level), cells)


def _decimals(margins: Iterable[float], *, is_ratio: bool) -> int:
    least = min((margin for margin in margins if 0 < margin < math.inf), default=0.1)
    first_digit = -math.floor(math.log10(least))
    return min(max(first_digit, 2) if is_ratio else max(first_digit + 1, 0), _MOST_DECIMALS)
