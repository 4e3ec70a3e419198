"""Models side by side as a journal prints them: their figures stacked, or in one wide row."""

import math
from dataclasses import replace

import pandas as pd

from ..._model.inference.crude import Crude
from ..._model.inference.nested_models import (
    Result,
    Series,
    criteria_compare,
    estimates,
    fit_table,
    side_by_side,
)
from ..._model.inference.pooling import Pool
from .. import numbers
from ..detail import Detail
from ..document import Column, Number, Section
from ..names import kept
from ..translations.comparison import JOURNAL_WORDS
from ..translations.summaries import Labels
from .coefficients import reference_levels, row_names
from .figures import FIGURES, RATIOS, ratio_of
from .paper import (
    ERRORS,
    check_figures,
    on_scale,
    paper_column,
    sentences,
    stars,
    stars_note,
    with_curves,
)
from .regression import error_lines, remark_lines
from .wide import in_place_of, is_curve_row, level_rows, wide_columns

_DIGITS = 3
# A row's label, and each model's cell with its stars.
_Row = tuple[str, list[tuple[str, str]]]


def journal_table(series: Series, labels: Labels, detail: Detail) -> tuple[str, list[Section]]:
    """Return a summary's title and its sections."""
    kinds = [model.kind for model in series.models]
    if len(set(kinds)) == 1:
        labels = labels.of(series.models[0])
    names = series.names or [labels.journal("model", i + 1) for i in range(len(series.models))]
    if is_crude := isinstance(series.results[0], Crude):
        names = [labels.journal(name) for name in names]
    labels = labels.naming(detail.labels, series.models).for_journal()
    targets = [model.moments.target_name for model in series.models]
    tables, fit = estimates(series, detail.level), fit_table(series)
    keys = detail.figures
    check_figures(keys, tables, fit.columns)
    figures = [key for key in keys if key not in fit] or _usual_figures(tables, detail)
    fit = fit[
        [key for key in keys if key in fit] or (["n"] if is_crude else _usual_fit(fit, detail))
    ]
    if detail.is_wide and detail.stars is None and "p" in figures:
        detail = replace(detail, stars=())
    # Crude fits have no one intercept.
    every = list(side_by_side(series, tables, "coef").index)
    every = shown = every[is_crude and series.models[0].has_intercept :]
    if detail.keep is not None:
        shown = kept(
            detail.keep, [(m, t.index) for m, t in zip(series.models, tables, strict=True)]
        )
    hidden = len(set(every).difference(shown))
    folded, tables, curves = with_curves(series.results, shown, tables, detail)

    above, below = [], _effect_rows(series, labels) + _fit_rows(series, fit, labels, detail)
    if len(set(kinds)) > 1:
        above.append(_plain(labels.journal("kind"), [labels.journal(kind) for kind in kinds]))
    if len(set(targets)) > 1:
        above.append(_plain(labels.journal("target"), list(map(labels.name, targets))))
    if detail.is_wide:
        heads, blocks = wide_columns(series, names, tables, folded, figures, labels, detail)
    else:
        rows = _coefficient_rows(series, tables, folded, figures, labels, detail)
        heads, blocks = [label for label, _ in rows], []
        for i, name in enumerate(names):
            cells, marks = ([own[i][j] for _, own in rows] for j in (0, 1))
            blocks.append([Column(name, cells), Column("", marks, is_text=True)])
    heads = [*(label for label, _ in above), *heads, *(label for label, _ in below)]
    columns = [Column("", heads, is_text=True)]
    for i, block in enumerate(blocks):
        for j, column in enumerate(block):
            top, bottom = (["" if j else own[i][0] for _, own in part] for part in (above, below))
            columns.append(replace(column, cells=top + column.cells + bottom))

    title = labels.journal("title", labels.listing(list(dict.fromkeys(targets))))
    notes = [labels.journal("crude")] * is_crude
    if is_crude and any(len(product) > 1 for product in series.models[0].coding.products):
        notes.append(labels.journal("crude_parents"))
    notes += [labels.journal("errors")] * ("stderr" in figures and not detail.is_wide)
    notes += [stars_note(detail), *[labels("not_shown", hidden)] * bool(hidden)]
    notes += [labels.journal("curves")] * bool(curves)
    scales = [_scale_notes(table, figures, labels) for table in tables]
    # In a wide table, the references of main effects have rows.
    in_rows = level_rows(series, tables) if detail.is_wide else [{}] * len(tables)
    unnamed = [
        set(model.coding.column_names() if detail.keep is None else shown).difference(own)
        for model, own in zip(series.models, in_rows, strict=True)
    ]
    notes += _notes(series, names, labels, unnamed, fit, scales)
    return title, [Section(columns=columns, lines=sentences(notes, labels))]


def _usual_figures(tables: list[pd.DataFrame], detail: Detail) -> list[str]:
    if not detail.is_wide:
        return ["coef", "stderr"]
    estimate = next(filter(None, map(ratio_of, tables)), "coef")
    return [estimate, "ci", "p"]


def _usual_fit(fit: pd.DataFrame, detail: Detail) -> list[str]:
    """Changes and criteria judge all the terms, so a table of some leaves them out."""
    sizes = ("n", "r2", "within_r2", "pseudo_r2")
    is_whole = detail.keep is None and not detail.is_wide
    return [key for key in fit.columns if is_whole or key in sizes]


def _plain(label: str, cells: list[str]) -> _Row:
    return label, [(cell, "") for cell in cells]


def _cells(texts: list[str], values: pd.Series, detail: Detail, form: str = "{}") -> list[str]:
    pairs = zip(map(detail.cell, texts), values, strict=True)
    return ["" if math.isnan(value) else Number(form.format(text), value) for text, value in pairs]


def _coefficient_rows(
    series: Series,
    tables: list[pd.DataFrame],
    shown: list[str],
    figures: list[str],
    labels: Labels,
    detail: Detail,
) -> list[_Row]:
    """Give each coefficient a row for each figure. The first has its name."""
    coef, stderr, p = (side_by_side(series, tables, name) for name in ("coef", "stderr", "p"))
    keys = [on_scale(figures, table) for table in tables]
    columns = [
        [paper_column(table.reindex(shown), key, labels, detail) for key in own]
        for table, own in zip(tables, keys, strict=True)
    ]
    # A model's stars go with the first figure that it has.
    starred = [next((j for j, c in enumerate(own) if any(c.cells)), 0) for own in columns]
    headings = [_heading(each) for each in zip(*columns, strict=True)]
    unheaded = labels.journal("short_stderr"), labels.journal("short_coef")
    rows: list[_Row] = []
    for place, label in enumerate(row_names(shown, series.models, labels)):
        name = shown[place]
        is_curve = any(
            is_curve_row(*pair, name) for pair in zip(series.results, tables, strict=True)
        )
        # Rows differ in their units, so each has decimals of its own: those of its errors.
        texts = numbers.column(stderr.loc[name], _DIGITS)
        alike = dict.fromkeys(ERRORS, _cells(texts, stderr.loc[name], detail, "({})"))
        alike["coef"] = _cells(_like(coef.loc[name], texts), coef.loc[name], detail)
        for j, heading in enumerate(headings):
            cells = [
                alike[own[j]][i] if own[j] in alike else columns[i][j].cells[place]
                for i, own in enumerate(keys)
            ]
            if j:
                label = f"  {heading}" * (heading != unheaded[0])
            else:
                label += f" ({heading})" * (heading not in unheaded and not is_curve)
                for i, table in enumerate(tables):
                    if name in table.index and not alike["coef"][i]:
                        cells[i] = in_place_of(series.results[i], table, name, labels, detail)
            marks = stars(p.loc[name], cells, detail)
            marks = [mark * (starred[i] == j) for i, mark in enumerate(marks)]
            rows.append((label, list(zip(cells, marks, strict=True))))
            if is_curve:
                break
    return rows


def _heading(columns: tuple[Column, ...]) -> str:
    """Name what the models show in one row, which may differ with their kinds."""
    filled = [column for column in columns if any(column.cells)] or columns
    return " / ".join(dict.fromkeys(column.heading for column in filled))


def _scale_notes(table: pd.DataFrame, figures: list[str], labels: Labels) -> list[str]:
    """Say what one model's estimates are, where they might be ratios or their logs."""
    ratio, has_coef = ratio_of(table), "coef" in figures
    if ratio is None:
        return [labels.journal("no_ratio")] * (not has_coef and any(k in RATIOS for k in figures))
    if has_coef:
        return [labels.journal(f"log_{ratio}")]
    return [labels.journal(ratio)] * any(key in RATIOS for key in figures)


def _effect_rows(series: Series, labels: Labels) -> list[_Row]:
    absorbed = [model.predictor.absorbed for model in series.models]
    return [
        _plain(
            labels.journal("effects", labels.name(name)),
            [labels.journal("yes" if name in own else "no") for own in absorbed],
        )
        for name in dict.fromkeys(name for own in absorbed for name in own)
    ]


def _like(values: pd.Series, errors: list[str]) -> list[str]:
    """Format coefficients with the decimals of their errors, where those have any."""
    decimals = [text.partition(".")[2] for text in errors]
    if places := max((len(part) for part in decimals if part.isdigit()), default=0):
        return numbers.fixed(values, places)
    return numbers.column(values, _DIGITS)


def _fit_rows(series: Series, fit: pd.DataFrame, labels: Labels, detail: Detail) -> list[_Row]:
    rows = []
    for key, values in fit.items():
        figure = FIGURES[str(key)]
        cells = _cells(figure.format(values), values, detail)
        owners = [m for m in series.models if key in m.figures["model"]] or series.models
        headings = dict.fromkeys(labels.of(model).journal(figure.heading) for model in owners)
        rows.append(_plain(" / ".join(headings), cells))
    dfs = [
        ", ".join(numbers.count(df) for df in (c.test.df_num, c.test.df_den) if df < math.inf)
        if c
        else ""
        for c in series.changes
    ]
    if "p_change" in fit:
        rows.insert(list(fit.columns).index("p_change"), _plain(labels.journal("df_change"), dfs))
    return rows


def _notes(
    series: Series,
    names: list[str],
    labels: Labels,
    unnamed: list[set[str]],
    fit: pd.DataFrame,
    scales: list[list[str]],
) -> list[str]:
    has_changes = any(key.endswith("_change") for key in fit.columns)
    lines = [labels.journal("changes")] * has_changes
    if has_changes and None in series.changes:
        lines.append(labels.journal("not_nested"))
    if len({model.kind for model in series.models}) > 1:
        lines.append(labels.journal("mixed"))
    elif len({model.family_name for model in series.models}) > 1:
        lines.append(labels.journal("families"))
    fitted = [result.model for result in series.results if result.is_one_fit]
    if ("aic" in fit or "bic" in fit) and not criteria_compare(fitted):
        lines.append(labels.journal("criteria"))
    models = zip(series.models, unnamed, strict=True)
    references = [reference_levels(model, labels, rows) for model, rows in models]
    # A reference level needs no model's name, unless another model has a different one.
    shared = {name: pair for own in references for name, pair in own.items()}
    shared = {k: v for k, v in shared.items() if all(own.get(k, v) == v for own in references)}
    lines += [labels("references", ", ".join(shared.values()))] * bool(shared)
    owners: dict[str, list[str]] = {}
    for name, result, scale, pairs in zip(names, series.results, scales, references, strict=True):
        notes = scale + _result_notes(result, labels.of(result.model), has_changes)
        notes += [labels("references", pair) for key, pair in pairs.items() if key not in shared]
        for note in dict.fromkeys(notes):
            owners.setdefault(note, []).append(name)
    for note, own in owners.items():
        lines.append(note if len(own) == len(names) else f"{', '.join(own)}: {note}")
    return lines


def _result_notes(result: Result, labels: Labels, has_changes: bool) -> list[str]:
    has_changes &= result.is_one_fit
    notes = [labels("imputations", len(result.models))] * isinstance(result, Pool)
    model = result.model
    coding, schema = model.coding, model.schema
    notes += remark_lines(result, labels)
    if isinstance(result, Crude) and len({("firth",) in fit.remarks for fit in result.fits}) > 1:
        notes.append(labels.journal("crude_penalty"))
    if has_changes:
        notes += [labels.journal(key) for key, *_ in model.remarks if key in JOURNAL_WORDS]
    if model.moments.dropped_rows.n_rows:
        notes.append(labels("dropped", model.moments.dropped_rows.n_rows))
    if any(schema.imputed.get(j) for j in coding.inputs_of(range(coding.n_products))):
        notes.append(labels("imputed_note"))
    if model.weight_type is not None:
        notes.append(labels(model.weight_type, numbers.count(model.measures["n"])))
    if model.cov_type != "nonrobust":
        notes += error_lines(model, labels) + [labels.journal("wald")] * has_changes
    if not model.fit.null_model.intercept:
        notes.append(labels("uncentred"))
    return notes + [labels.journal("selected")] * result.is_selected
