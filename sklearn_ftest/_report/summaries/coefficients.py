"""The summary's table of coefficients, with its marks and notes."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from ..._linalg.arrays import Array
from ..._model.inference import tables
from ..._model.inference.descriptives import inflation_by_others
from ..._model.regression.base import Model
from .. import numbers
from ..document import Column
from ..translations.summaries import Labels
from .figures import figure_columns

WEAK_F, HIGH_VIF = 2, 10
MOST_COLUMNS = 30


def coefficients(
    model: Model, terms: pd.DataFrame | None, labels: Labels, confidence: float | None
) -> tuple[list[Column], list[str]]:
    """Return the table and its notes. ``terms`` is the term table, if the summary has one."""
    coding, lead = model.coding, int(model.has_intercept)
    table = tables.coef_table(model, confidence or 0.95)
    # A model that lists no F or no VIF gets no such marks.
    slopes = table.iloc[lead:].reindex(columns=["f", "vif"])
    is_aliased = model.estimates.is_aliased[lead:]
    f, vif = _judged(model, slopes, terms)
    is_collinear = _is_collinear(model, vif)
    # A mark must also be true of the figure beside it, where the line has one.
    is_folded = (coding.columns.widths > MOST_COLUMNS).repeat(coding.columns.widths)
    shows_weak = is_folded | (slopes["f"].to_numpy() <= WEAK_F)
    shows_high = is_folded | (slopes["vif"].to_numpy() > HIGH_VIF)
    flags = {
        (f"F<={WEAK_F}", "weak_note"): (f <= WEAK_F) & shows_weak & ~is_aliased,
        (f"VIF>{HIGH_VIF}", "collinear_note"): is_collinear & shows_high,
        (labels("aliased"), "aliased_note"): is_aliased,
    }
    notes = [*reference_lines(model, labels), labels("codes")]
    notes += [labels(note) for (_, note), on in flags.items() if on.any()]
    if coding.product_list is not None and ((vif > HIGH_VIF) & ~is_collinear).any():
        notes.append(labels("related_note"))

    # Each line stands for one column, or for all of a wide product's.
    names, lines = row_names(table.index[:lead], [model], labels), []
    for place in range(coding.n_products):
        own = coding.columns[place].tolist()
        if len(own) > MOST_COLUMNS:
            names.append(labels("folded", labels.name(*coding.product_names([place])), len(own)))
            lines.append(own)
        else:
            names += [labels.name(slopes.index[column]) for column in own]
            lines += [[column] for column in own]
    if len(lines) < len(slopes):
        notes.append(labels("folded_note", MOST_COLUMNS))

    shown = [*range(lead), *(lead + line[0] for line in lines if len(line) == 1)]
    table = table.assign(coef=table["coef"].mask(model.estimates.is_aliased))
    has_figures = [True] * lead + [len(line) == 1 for line in lines]
    columns = [Column("", names, is_text=True)]
    figures = _figures(model, table.iloc[shown], labels, confidence)
    columns += [_spaced(column, has_figures) for column in figures]
    marks = [" ".join(mark for (mark, _), on in flags.items() if on[line].any()) for line in lines]
    if any(marks):
        columns.append(Column("", [""] * lead + marks, is_text=True))
    return columns, notes


def _figures(
    model: Model, table: pd.DataFrame, labels: Labels, confidence: float | None
) -> list[Column]:
    keys = [key for key in model.figures["coef"] if confidence or key not in ("lower", "upper")]
    columns = figure_columns(table, keys, labels, model.has_intercept, confidence or 0.95)
    columns.insert(keys.index("p") + 1, Column("", numbers.stars(table["p"]), is_text=True))
    return columns


def _spaced(column: Column, has_figures: list[bool]) -> Column:
    cells = iter(column.cells)
    return Column(column.heading, [next(cells) if on else "" for on in has_figures], column.is_text)


def _owners(model: Model) -> Array:
    """Return each column's term."""
    return model.terms.owner.repeat(model.coding.columns.widths)


def _judged(model: Model, slopes: pd.DataFrame, terms: pd.DataFrame | None) -> tuple[Array, Array]:
    """Return the F and the VIF by which each column is marked."""
    f, vif = slopes["f"].to_numpy(), slopes["vif"].to_numpy()
    if terms is None:
        return f, vif
    terms = terms.reindex(columns=["df", "f", "gvif"])
    # A level's own F and VIF depend on the reference level, so its term's are judged.
    root = terms["gvif"].to_numpy() ** (1 / np.maximum(terms["df"].to_numpy(), 1))
    owner = _owners(model)
    is_by_term = (model.terms.columns.widths[owner] > 1) | bool(model.terms.parents)
    f = np.where(is_by_term, terms["f"].to_numpy()[owner], f)
    return f, np.where(is_by_term, root[owner], vif)


def _is_collinear(model: Model, vif: Array) -> Array:
    is_high = vif > HIGH_VIF
    if model.coding.product_list is None or not is_high.any():
        return is_high
    owner = _owners(model)
    suspects = np.unique(owner[is_high & ~model.estimates.is_aliased[model.has_intercept :]])
    return np.isin(owner, suspects[inflation_by_others(model, suspects) > HIGH_VIF])


def row_names(names: Iterable[str], models: list[Model], labels: Labels) -> list[str]:
    leading = {m.schema.intercept_name: labels("intercept") for m in models if m.has_intercept}
    return [labels.names.get(name, leading.get(name, name)) for name in names]


def reference_lines(model: Model, labels: Labels, rows: Collection[str] | None = None) -> list[str]:
    pairs = list(reference_levels(model, labels, rows).values())
    size = len(pairs) + 1 if labels.is_journal else 4
    return [labels("references", ", ".join(pairs[i:][:size])) for i in range(0, len(pairs), size)]


def reference_levels(model: Model, labels: Labels, rows: Collection[str] | None) -> dict[str, str]:
    """Name each factor's level that lacks a column in some term, or in a term of ``rows``."""
    coding, names, pairs = model.coding, model.coding.column_names(), {}
    shown_rows = set(rows or ())
    references = {
        model.schema.name(coding.position(variable)): str(factor.levels[0])
        for place, product in enumerate(coding.products)
        for variable in product
        if (factor := coding.factor_of(variable)) is not None
        and coding.first_level(place, variable)
        and (rows is None or any(names[j] in shown_rows for j in coding.columns[place]))
    }
    for name, level in references.items():
        shown = labels.names.get(f"{name}[{level}]", labels.name(level))
        pairs[name] = f"{labels.name(name)} = {shown}"
    return pairs
