"""What the summary of a selection says."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._model.diagnostics import Quantiles
from .._model.selection import Selection
from .._model.selection_tables import excluded_table, step_table
from .._search.adjusted import Obstacle
from .._search.rule import Rule
from . import numbers
from .detail import Detail
from .document import Column, Section
from .formats import Summary
from .labels import Labels
from .model_summary import data_sections, model_sections, names_column, test_columns
from .wilks_sections import class_levels, target_lines, wilks_columns

_MOST_EXCLUDED = 10
# No other call can give adjusted tests past these obstacles.
_NEED_SPLITS = (Obstacle.NO_DF, Obstacle.PERFECT, Obstacle.TOO_WIDE, Obstacle.TUNED)


def selection_summary(
    selection: Selection,
    quantiles: Quantiles | None,
    adjusted: pd.DataFrame | Obstacle | None,
    labels: Labels,
    detail: Detail,
) -> Summary:
    """Describe a selection, with its adjusted tests or the reason that there are none."""
    model, targets = selection.model, selection.targets
    about, *losses = selection_data_sections(selection, labels)
    lines = _rule_lines(selection, labels) + target_lines(selection, labels) + about.lines
    sections = [Section(lines=lines), *losses]
    if targets.classes is not None:
        sections.append(class_levels(selection, targets.classes, labels))
    sections.append(_steps(selection, labels))
    if model is not None:
        if isinstance(adjusted, Obstacle):
            advice = [labels("use_splits")] if adjusted in _NEED_SPLITS else []
            sections.append(Section(lines=[labels.obstacle(adjusted), *advice]))
        elif adjusted is not None:
            sections.append(_adjusted(selection, adjusted, labels))
        sections += model_sections(model, quantiles, labels, detail, labels("unadjusted", "{0}"))
    if len(selection.path.excluded.terms):
        sections.append(_excluded(selection, labels))
    title = "selection_title" if targets.classes is None else "classes_title"
    method, target = labels(selection.rule.direction), labels.listing(list(targets.names))
    return Summary(labels(title, method=method, target=target), detail.rounded(sections))


def selection_data_sections(selection: Selection, labels: Labels) -> list[Section]:
    """Describe the rows that a search used."""
    return data_sections(
        selection.chosen_moments,
        selection.path.baseline,
        selection.weight_type,
        selection.model,
        selection.schema,
        labels,
    )


def _rule_lines(selection: Selection, labels: Labels) -> list[str]:
    rule, parts = selection.rule, []
    if rule.is_information:
        parts.append(labels("criterion", rule.measure.upper()))
    else:
        parts += _thresholds(rule, rule.enter, rule.remove, labels)
    if rule.max_terms < np.inf:
        parts.append(f"max_features={rule.max_terms}")
    if rule.max_vif is not None:
        parts.append(f"max_vif={rule.max_vif:g}")
    lines = [labels("rule", ", ".join(parts))]
    if auto := selection.auto:
        key = "auto_wide" if auto.is_wide else "auto_usual"
        lines.append(labels(key, p=auto.p_enter, terms=auto.n_terms))
    if rule.generated_enter is not None:
        own = _thresholds(rule, rule.generated_enter, rule.generated_remove, labels)
        lines.append(labels("generated", ", ".join(own)))
        if auto and rule.generated_enter == auto.generated_p_enter:
            lines.append(labels("auto_generated", terms=auto.n_generated))
    for key, terms in (("included", rule.include), ("started", rule.start - rule.include)):
        if terms and (key == "included" or len(rule.start) < len(selection.terms)):
            lines.append(labels(key, labels.listing(selection.terms.names(sorted(terms)))))
    return lines


def _thresholds(rule: Rule, enter: float, remove: float | None, labels: Labels) -> list[str]:
    parts = []
    if rule.direction != "backward":
        parts.append(labels(f"enter_{rule.measure}", enter))
    if rule.direction != "forward":
        parts.append(labels(f"remove_{rule.measure}", remove))
    return parts


def _steps(selection: Selection, labels: Labels) -> Section:
    table, path = step_table(selection), selection.path
    columns = [
        Column(labels("step"), [numbers.count(step) for step in table.index]),
        Column(labels("action"), [labels(action) for action in table["action"]], is_text=True),
        Column(labels("feature"), list(table["feature"]), is_text=True),
    ]
    lines = [labels.stop(path.stop), *([] if path.chosen else [labels("nothing")])]
    if selection.model is None:
        columns += wilks_columns(selection, table, labels)
        columns.append(Column("ASCC", numbers.fixed(table["ascc"], 4)))
        if path.chosen:
            lines.append(labels("chosen", ", ".join(selection.terms.names(path.chosen))))
        if path.steps:
            lines.insert(0, labels("wilks_note"))
    else:
        columns += test_columns(table, labels)
        columns.append(Column(labels("step_r2"), numbers.fixed(table["r2"], 4)))
        columns.append(Column(labels("r2_change"), numbers.fixed(table["r2_change"], 4)))
        columns.append(Column(labels("step_adj_r2"), numbers.fixed(table["adj_r2"], 4)))
    if selection.model is not None or selection.rule.is_information:
        criterion = "bic" if selection.rule.measure == "bic" else "aic"
        columns.append(Column(criterion.upper(), numbers.fixed(table[criterion], 2)))
    if path.is_overfitted:
        lines.append(labels("overfitted"))
    if not path.steps:
        return Section(lines=lines)
    if selection.model is not None:
        start = _start_cells(selection, labels)
        columns = [replace(c, cells=[start.get(c.heading, ""), *c.cells]) for c in columns]
    return Section(labels("unadjusted", labels("steps")), columns, lines)


def _start_cells(selection: Selection, labels: Labels) -> dict[str, str]:
    """Describe the model that the first step was taken from, by the step table's headings."""
    baseline, first = selection.path.baseline, selection.path.steps[0]
    if first.entered:
        rss, rank = first.rss + first.ss, first.rank - first.df
    else:
        rss, rank = max(first.rss - first.ss, 0.0), first.rank + first.df
    if not rank:
        rss = baseline.total  # Exactly, so that R² is 0 and not rounding error.
    r2, adj_r2 = numbers.fixed([baseline.r2(rss), baseline.adjusted_r2(rss, rank)], 4)
    aic, bic = numbers.fixed(baseline.information(rss, rank), 2)
    n_terms = len(selection.rule.start)
    return {
        labels("step"): numbers.count(0),
        labels("action"): labels("start"),
        labels("feature"): labels("start_terms" if n_terms else "start_empty", n_terms),
        labels("step_r2"): r2,
        labels("step_adj_r2"): adj_r2,
        "AIC": aic,
        "BIC": bic,
    }


def _adjusted(selection: Selection, table: pd.DataFrame, labels: Labels) -> Section:
    coef, p = table["coef_full"], table["p_adjusted"]
    is_single = selection.terms.columns.widths[selection.path.chosen] == 1
    cells = [cell if on else "" for cell, on in zip(numbers.column(coef), is_single, strict=True)]
    columns = [
        names_column(table),
        Column(labels("coef_full"), cells),
        Column(labels("p_adjusted"), numbers.p_values(p)),
        Column("", numbers.stars(p), is_text=True),
    ]
    return Section(labels("adjusted"), columns, [labels("adjusted_note")])


def _excluded(selection: Selection, labels: Labels) -> Section:
    everything = excluded_table(selection)
    table = everything.sort_values("p", kind="stable").head(_MOST_EXCLUDED)
    title = labels("excluded")
    if selection.model is None:
        title, tests = labels("unadjusted", title), wilks_columns(selection, table, labels)
    else:
        partial_r = Column(labels("partial_r"), numbers.fixed(table["partial_r"]))
        tests = [*test_columns(table, labels), partial_r]
    tolerance = Column(labels("tolerance"), numbers.fixed(table["tolerance"]))
    columns = [names_column(table), *tests, tolerance]
    rest = len(everything) - len(table)
    return Section(title, columns, [labels("more", rest)] if rest else [])
