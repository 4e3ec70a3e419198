"""Models side by side as a journal prints them, with standard errors in parentheses."""

import math

import pandas as pd

from ..._model.inference.nested_models import (
    Series,
    criteria_compare,
    estimates,
    fit_table,
    side_by_side,
)
from ..._model.regression.base import Model
from .. import numbers
from ..detail import Detail
from ..document import Column, Number, Section
from ..names import kept
from ..translations.comparison import JOURNAL_WORDS
from ..translations.summaries import Labels
from .coefficients import reference_lines, row_names
from .figures import FIGURES, RATIOS, ratio_of
from .paper import ERRORS, check_figures, on_scale, paper_column, stars
from .regression import dependence_lines, remark_lines

_DIGITS = 3
# A row's label, and each model's cell with its stars.
_Row = tuple[str, list[tuple[str, str]]]


def journal_table(series: Series, labels: Labels, detail: Detail) -> tuple[str, list[Section]]:
    """Return a summary's title and its sections."""
    kinds = [model.kind for model in series.models]
    if len(set(kinds)) == 1:
        labels = labels.of(series.models[0])
    names = series.names or [_word(labels, "model", i + 1) for i in range(len(series.models))]
    labels = labels.naming(detail.labels, series.models)
    targets = [model.moments.target_name for model in series.models]
    tables, fit = estimates(series, detail.level), fit_table(series)
    keys = detail.figures
    check_figures(keys, tables, fit.columns)
    figures = [key for key in keys if key not in fit] or ["coef", "stderr"]
    fit = fit[[key for key in keys if key in fit] or _usual_fit(fit, detail)]
    shown = list(side_by_side(series, tables, "coef").index)
    hidden = len(shown)
    if detail.keep is not None:
        shown = kept(
            detail.keep, [(m, t.index) for m, t in zip(series.models, tables, strict=True)]
        )
    hidden -= len(shown)
    rows = (
        _coefficient_rows(series, tables, shown, figures, labels, detail)
        + _effect_rows(series, labels)
        + _fit_rows(series, fit, labels, detail)
    )
    if len(set(targets)) > 1:
        rows.insert(0, _plain(_word(labels, "target"), list(map(labels.name, targets))))
    if len(set(kinds)) > 1:
        rows.insert(0, _plain(_word(labels, "kind"), [_word(labels, kind) for kind in kinds]))
    columns = [Column("", [label for label, _ in rows], is_text=True)]
    for i, name in enumerate(names):
        columns.append(Column(name, [cells[i][0] for _, cells in rows]))
        columns.append(Column("", [cells[i][1] for _, cells in rows], is_text=True))
    title = _word(labels, "title", labels.listing(list(dict.fromkeys(targets))))
    notes = [_word(labels, "errors") * ("stderr" in figures) + _word(labels, "stars")]
    notes += [labels("not_shown", hidden)] * bool(hidden)
    scales = [_scale_notes(table, figures, labels) for table in tables]
    notes += _notes(series, names, labels, None if detail.keep is None else shown, fit, scales)
    return title, [Section(columns=columns, lines=notes)]


def _usual_fit(fit: pd.DataFrame, detail: Detail) -> list[str]:
    """Changes and criteria judge all the terms, so a table of some leaves them out."""
    sizes = ("n", "r2", "within_r2", "pseudo_r2")
    return [key for key in fit.columns if detail.keep is None or key in sizes]


def _word(labels: Labels, key: str, *values: object) -> str:
    return labels.word(JOURNAL_WORDS, key).format(*values)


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
    unheaded = _word(labels, "short_stderr"), _word(labels, "short_coef")
    rows: list[_Row] = []
    for place, label in enumerate(row_names(shown, series.models, labels)):
        name = shown[place]
        # Rows differ in their units, so each has decimals of its own: those of its errors.
        texts = numbers.column(stderr.loc[name], _DIGITS)
        alike = dict.fromkeys(ERRORS, _cells(texts, stderr.loc[name], detail, "({})"))
        alike["coef"] = _cells(_like(coef.loc[name], texts), coef.loc[name], detail)
        for j, heading in enumerate(headings):
            cells = [
                alike[own[j]][i] if own[j] in alike else columns[i][j].cells[place]
                for i, own in enumerate(keys)
            ]
            marks = [mark * (starred[i] == j) for i, mark in enumerate(stars(p.loc[name], cells))]
            if j:
                label = f"  {heading}" * (heading != unheaded[0])
            else:
                label += f" ({heading})" * (heading not in unheaded)
                for i, table in enumerate(tables):
                    if name in table.index and not alike["coef"][i]:
                        is_aliased = series.models[i].estimates.is_aliased
                        cells[i] = (
                            labels("aliased") if is_aliased[table.index.get_loc(name)] else "NA"
                        )
            rows.append((label, list(zip(cells, marks, strict=True))))
    return rows


def _heading(columns: tuple[Column, ...]) -> str:
    """Name what the models show in one row, which may differ with their kinds."""
    filled = [column for column in columns if any(column.cells)] or columns
    return " / ".join(dict.fromkeys(column.heading for column in filled))


def _scale_notes(table: pd.DataFrame, figures: list[str], labels: Labels) -> list[str]:
    """Say what one model's estimates are, where they might be ratios or their logs."""
    ratio, has_coef = ratio_of(table), "coef" in figures
    if ratio is None:
        return [_word(labels, "no_ratio")] * (not has_coef and any(k in RATIOS for k in figures))
    if has_coef:
        return [_word(labels, f"log_{ratio}")]
    return [_word(labels, ratio)] * any(key in RATIOS for key in figures)


def _effect_rows(series: Series, labels: Labels) -> list[_Row]:
    absorbed = [model.predictor.absorbed for model in series.models]
    return [
        _plain(
            _word(labels, "effects", labels.name(name)),
            [_word(labels, "yes" if name in own else "no") for own in absorbed],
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
        headings = dict.fromkeys(_word(labels.of(model), figure.heading) for model in owners)
        rows.append(_plain(" / ".join(headings), cells))
    dfs = [
        ", ".join(numbers.count(df) for df in (c.test.df_num, c.test.df_den) if df < math.inf)
        if c
        else ""
        for c in series.changes
    ]
    if "p_change" in fit:
        rows.insert(list(fit.columns).index("p_change"), _plain(_word(labels, "df_change"), dfs))
    return rows


def _notes(
    series: Series,
    names: list[str],
    labels: Labels,
    shown: list[str] | None,
    fit: pd.DataFrame,
    scales: list[list[str]],
) -> list[str]:
    has_changes = any(key.endswith("_change") for key in fit.columns)
    lines = [_word(labels, "changes")] * has_changes
    if has_changes and None in series.changes:
        lines.append(_word(labels, "not_nested"))
    if len({model.kind for model in series.models}) > 1:
        lines.append(_word(labels, "mixed"))
    elif len({model.family_name for model in series.models}) > 1:
        lines.append(_word(labels, "families"))
    if ("aic" in fit or "bic" in fit) and not criteria_compare(series.models):
        lines.append(_word(labels, "criteria"))
    owners: dict[str, list[str]] = {}
    models = zip(names, series.models, series.are_selected, scales, strict=True)
    for name, model, is_selected, scale in models:
        for note in scale + _model_notes(model, is_selected, labels.of(model), shown, has_changes):
            owners.setdefault(note, []).append(name)
    for note, own in owners.items():
        lines.append(note if len(own) == len(names) else f"{', '.join(own)}: {note}")
    return lines


def _model_notes(
    model: Model,
    is_selected: bool,
    labels: Labels,
    shown: list[str] | None,
    has_changes: bool,
) -> list[str]:
    coding, schema = model.coding, model.schema
    notes = remark_lines(model, labels)
    notes += [_word(labels, key) for key, *_ in model.remarks if key in JOURNAL_WORDS]
    notes += reference_lines(model, labels, shown, per_line=1)
    if model.moments.dropped_rows.n_rows:
        notes.append(labels("dropped", model.moments.dropped_rows.n_rows))
    if any(schema.imputed.get(j) for j in coding.inputs_of(range(coding.n_products))):
        notes.append(labels("imputed_note"))
    if model.weight_type is not None:
        notes.append(labels(model.weight_type, numbers.count(model.measures["n"])))
    if model.cov_type != "nonrobust":
        cov_type = model.cov_type
        notes.append(_word(labels, "wald", cov_type) if has_changes else labels("robust", cov_type))
    notes += dependence_lines(model, labels)
    if not model.fit.null_model.intercept:
        notes.append(labels("uncentred"))
    if is_selected:
        notes.append(_word(labels, "selected"))
    return notes
