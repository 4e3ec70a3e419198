"""One model's table for a paper: chosen figures of chosen terms, with the fit in its notes."""

import math
from collections.abc import Iterable

import pandas as pd

from ..._data.formula.variables import product_name
from ..._data.messages import quoted
from ..._model.inference.nested_models import Result
from .. import numbers
from ..detail import Detail
from ..document import Column
from ..names import kept
from ..translations.comparison import JOURNAL_WORDS
from ..translations.summaries import Labels
from .coefficients import reference_lines, row_names
from .figures import RATIOS, figure_columns, ratio_of

_INTERVALS = {"ci": ["lower", "upper"]} | {
    own["ci"]: [own["lower"], own["upper"]] for own in RATIOS.values()
}
# What each estimate makes of the figures beside it.
_BESIDE = {"coef": {}, "beta": {"stderr": "beta_stderr"}} | RATIOS
# A standard error is always the coefficient's. These keys differ only in their headings.
ERRORS = {own.get("stderr", "stderr"): ["stderr"] for own in _BESIDE.values()}


def paper_table(result: Result, labels: Labels, detail: Detail) -> tuple[list[Column], list[str]]:
    """Return the table and its notes."""
    model, table = result.model, result.coef_table(detail.level)
    rows = list(table.index) if detail.keep is None else kept(detail.keep, [(model, table.index)])
    notes = [labels("not_shown", len(table) - len(rows))] * (len(rows) < len(table))
    notes += reference_lines(model, labels, rows)
    usual = ["coef", "stderr", *table.columns.intersection(list(RATIOS)), "ci", "p"]
    check_figures(detail.figures, [table])
    keys = on_scale(detail.figures or usual, table)
    aliased = set(table.index[result.is_aliased])
    table = table.mask(pd.Series(result.is_aliased, table.index), axis=0)
    rows, (table,), curves = with_curves([result], rows, [table], detail)
    table = table.loc[rows]
    columns = [Column("", row_names(rows, [model], labels), is_text=True)]
    columns += [paper_column(table, key, labels, detail) for key in keys]
    notes += [labels.journal("curves")] * bool(curves)
    if "p" not in keys:
        for place in map(rows.index, curves):
            columns[1].cells[place] = p_text(table["p"].iloc[place], detail)
        columns.insert(2, Column("", stars(table["p"], columns[1].cells, detail), is_text=True))
        notes.insert(0, stars_note(detail))
    if aliased.intersection(rows):
        marks = [labels("aliased") * (row in aliased) for row in rows]
        columns.append(Column("", marks, is_text=True))
        notes.append(labels("aliased_note"))
    return columns, notes


def with_curves(
    results: list[Result], rows: list[str], tables: list[pd.DataFrame], detail: Detail
) -> tuple[list[str], list[pd.DataFrame], list[str]]:
    """Put one row, which has only its p, for the coefficients of each curve. List those too."""
    if detail.columns is None and not detail.is_wide:
        return rows, tables, []
    terms: dict[str, str] = {}
    lines: dict[str, str] = {}
    tables = [table.copy() for table in tables]
    for result, table in zip(results, tables, strict=True):
        coding, lead = result.model.coding, result.model.has_intercept
        for place, product in enumerate(coding.products):
            if not any(variable.is_curve for variable in product):
                continue
            if (own := table.index[lead + coding.columns[place]]).isin(rows).any():
                name = terms.get(own[0], product_name(product))
                terms |= dict.fromkeys(own, name)
                table.loc[name, "p"] = result.p_of(frozenset([place]))
                if len(product) == 1 and detail.keep is None:
                    lines[product[0].argument.name] = name
    # A curve comes straight after its line.
    rows = list(
        dict.fromkeys(k for row in rows for k in (terms.get(row, row), lines.get(row)) if k)
    )
    return rows, tables, list(dict.fromkeys(terms.values()))


def p_text(p: float, detail: Detail) -> str:
    """Write a p-value that stands in another figure's column."""
    text = detail.cell(numbers.PValue("", p))
    return "" if math.isnan(p) else f"p < {text[1:]}" if "<" in text else f"p = {text}"


def stars(p: Iterable[float], cells: list[str], detail: Detail) -> list[str]:
    """Return the stars of the cells that have a figure."""
    pairs, levels = zip(p, cells, strict=True), detail.star_levels
    return ["*" * sum(p < level for level in levels) * bool(cell) for p, cell in pairs]


def stars_note(detail: Detail) -> str:
    return ", ".join(f"{'*' * i} p < {level:g}" for i, level in enumerate(detail.star_levels, 1))


def sentences(notes: Iterable[str], labels: Labels) -> list[str]:
    """End each note with a full stop. One whose words are empty is not for a journal."""
    stop = labels.journal("stop")
    return [note.removesuffix(stop).replace(",  ", ", ") + stop for note in notes if note]


def check_figures(keys: list[str], tables: list[pd.DataFrame], also: Iterable[str] = ()) -> None:
    known = list(dict.fromkeys(key for table in tables for key in table.columns))
    known += [key for key, (lower, _) in _INTERVALS.items() if lower in known]
    known.extend(also)
    if unknown := [key for key in keys if key not in known]:
        raise ValueError(
            f"columns names {quoted(unknown)}, which this table lacks. Use any of "
            f"{', '.join(map(repr, known))}."
        )


def on_scale(keys: list[str], table: pd.DataFrame) -> list[str]:
    """Give each error and bound to the estimate before it, or failing that the one after it.

    In the place of a ratio that it lacks, a model shows its own, or else its coefficient.
    """
    own = ratio_of(table) or "coef"
    for ratio in [ratio for ratio in RATIOS if ratio != own]:
        stand_ins = {ratio: own} | {key: plain for plain, key in RATIOS[ratio].items()}
        keys = [_unless_shown(stand_ins, key, keys) for key in keys]
    scaled = []
    for place, key in enumerate(keys):
        near = (k for k in keys[:place][::-1] + keys[place:] if k in _BESIDE and k in table)
        scaled.append(_unless_shown(_BESIDE[next(near, "coef")], key, keys))
    return scaled


def _unless_shown(others: dict[str, str], key: str, keys: list[str]) -> str:
    return key if others.get(key, key) in keys else others[key]


def paper_column(table: pd.DataFrame, key: str, labels: Labels, detail: Detail) -> Column:
    """Format one figure, or an interval. A cell without a value is blank."""
    parts = (_INTERVALS | ERRORS).get(key, [key])
    table = table.reindex(columns=table.columns.union(parts))
    columns = figure_columns(table, parts, labels, confidence=detail.level)
    cells = [list(map(detail.cell, column.cells)) for column in columns]
    texts = cells[0] if len(parts) == 1 else list(map("[{}, {}]".format, *cells))
    heading = columns[0].heading
    if f"short_{key}" in JOURNAL_WORDS:
        heading = labels.journal(f"short_{key}", 100 * detail.level)
    gaps = zip(texts, table[parts[0]].isna(), strict=True)
    return Column(heading, ["" if gap else text for text, gap in gaps])
