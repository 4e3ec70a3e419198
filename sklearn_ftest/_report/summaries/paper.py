"""One model's table for a paper: chosen figures of chosen terms, with the fit in its notes."""

from collections.abc import Iterable

import pandas as pd

from ..._data.messages import quoted
from ..._model.inference.tables import coef_table
from ..._model.regression.base import Model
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


def paper_table(model: Model, labels: Labels, detail: Detail) -> tuple[list[Column], list[str]]:
    """Return the table and its notes."""
    table = coef_table(model, detail.level)
    is_aliased = pd.Series(model.estimates.is_aliased, table.index)
    rows = list(table.index) if detail.keep is None else kept(detail.keep, [(model, table.index)])
    usual = ["coef", "stderr", *table.columns.intersection(list(RATIOS)), "ci", "p"]
    check_figures(detail.figures, [table])
    keys = on_scale(detail.figures or usual, table)
    table = table.loc[rows].mask(is_aliased[rows], axis=0)
    columns = [Column("", row_names(rows, [model], labels), is_text=True)]
    columns += [paper_column(table, key, labels, detail) for key in keys]
    notes = []
    if "p" not in keys:
        columns.insert(2, Column("", stars(table["p"], columns[1].cells), is_text=True))
        notes.append(labels.word(JOURNAL_WORDS, "stars"))
    if is_aliased[rows].any():
        marks = [labels("aliased") * int(on) for on in is_aliased[rows]]
        columns.append(Column("", marks, is_text=True))
        notes.append(labels("aliased_note"))
    if len(rows) < len(is_aliased):
        notes.append(labels("not_shown", len(is_aliased) - len(rows)))
    return columns, notes + reference_lines(model, labels, rows)


def stars(p: Iterable[float], cells: list[str]) -> list[str]:
    """Return the stars of the cells that have a figure."""
    codes = zip(numbers.stars(p), cells, strict=True)
    return [code.strip(".") if cell else "" for code, cell in codes]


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
        heading = labels.word(JOURNAL_WORDS, f"short_{key}").format(100 * detail.level)
    gaps = zip(texts, table[parts[0]].isna(), strict=True)
    return Column(heading, ["" if gap else text for text, gap in gaps])
