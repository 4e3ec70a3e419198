"""What the summary of a selection says."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._model.inference.diagnostics import Quantiles
from ..._model.selection.selection import Selection
from ..._model.selection.tables import excluded_table, step_table
from ..._search.post_selection.truncated_tests import Obstacle
from ..._search.rule import Rule
from .. import numbers
from ..detail import Detail
from ..document import Column, Section
from ..formats import Summary
from ..names import kept_terms
from ..translations.summaries import Labels
from .figures import SEARCH_FIGURES, figure_columns
from .regression import brief_section, data_sections, model_sections, names_column
from .wilks import class_levels, target_lines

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
    model, labels = selection.model, selection_labels(selection, labels, detail)
    # Without a model of their own, classes are told apart by Wilks' lambda.
    classes = None if model else selection.targets.classes
    sections = opening_sections(selection, _rule_lines(selection, labels), labels)
    titled = labels("unadjusted", "{0}")
    if detail.is_brief:
        model = selection.require_model("summary(columns=, keep=)")
        table = brief_section(model, sections, labels, detail, titled)
        if isinstance(adjusted, pd.DataFrame) and detail.keep is not None:
            adjusted = adjusted[adjusted.index.isin(kept_terms(detail.keep, model))]
        sections = [table]
        if isinstance(adjusted, pd.DataFrame):
            sections.insert(0, _adjusted(selection, adjusted, labels))
    else:
        if classes is not None:
            sections.append(class_levels(selection, classes, labels))
        if model is not None:
            sections += _what_to_report(selection, adjusted, labels)
            sections += model_sections(model, quantiles, labels, detail, titled)
        sections.append(_steps(selection, labels))
        if len(selection.path.excluded.terms):
            sections.append(_excluded(selection, labels))
    title = "selection_title" if classes is None else "classes_title"
    method, target = labels(selection.rule.direction), target_title(selection, labels)
    return Summary(labels(title, method=method, target=target), detail.rounded(sections))


def target_title(selection: Selection, labels: Labels) -> str:
    """Name the targets on the scale of the tables."""
    targets = selection.targets
    return labels.listing([targets.name] if targets.function else list(targets.names))


def selection_labels(selection: Selection, labels: Labels, detail: Detail) -> Labels:
    models = [selection.model] if selection.model else []
    labels = labels.of(selection.model).for_journal(detail.is_brief)
    return labels.naming(detail.labels, models, selection.terms, selection.targets.names)


def _what_to_report(
    selection: Selection, adjusted: pd.DataFrame | Obstacle | None, labels: Labels
) -> list[Section]:
    """Give the valid p-values, or say where they are, before any other p-value."""
    warning = [labels("too_small")] if selection.path.chosen else []
    if isinstance(adjusted, pd.DataFrame):
        return [_adjusted(selection, adjusted, labels), Section(lines=warning)]
    if adjusted is None:
        return [Section(lines=[labels("not_asked")])] if warning else []
    advice = [labels("use_splits")] if adjusted in _NEED_SPLITS else []
    return [Section(lines=[labels.obstacle(adjusted), *advice, *warning])]


def opening_sections(selection: Selection, rule: list[str], labels: Labels) -> list[Section]:
    """Give the lines of the rule, and describe the rows that the search used."""
    about, *others = data_sections(
        selection.chosen_moments,
        selection.path.null_model,
        selection.weight_type,
        selection.model,
        selection.schema,
        labels,
    )
    lines = rule + target_lines(selection, labels) + about.lines
    product_list = selection.terms.coding.product_list
    if product_list and product_list.n_pairs_left_out:
        lines.append(labels("pairs_left_out", product_list.n_pairs_left_out))
    return [Section(lines=lines), *others]


def _rule_lines(selection: Selection, labels: Labels) -> list[str]:
    rule, parts = selection.rule, []
    if rule.is_information:
        parts.append(labels("criterion", rule.measure.upper()))
    else:
        parts += _thresholds(rule, rule.enter, rule.remove, labels)
    if rule.max_terms < np.inf:
        parts.append(labels("max_terms", rule.max_terms))
    if rule.max_vif is not None:
        parts.append(labels("max_vif", rule.max_vif))
    lines = [labels("rule", ", ".join(parts))]
    if auto := selection.auto:
        key = "auto_wide" if auto.is_wide else "auto_usual"
        lines.append(labels(key, p=auto.p_enter, terms=auto.n_terms))
    if rule.generated_enter is not None:
        own = _thresholds(rule, rule.generated_enter, rule.generated_remove, labels)
        lines.append(labels("generated", ", ".join(own)))
        if auto and rule.generated_enter == auto.generated_p_enter:
            lines.append(labels("auto_generated", terms=auto.n_generated))
        lines += [labels("price", rule.price)] * bool(rule.price)
        if auto and selection.targets.is_single:
            lines.append(labels("confirmed" if rule.confirms else "unconfirmed"))
    # Signs bar entries, and a backward search has none.
    if rule.signs and rule.direction != "backward":
        lines += _sign_lines(selection, labels)
    for key, terms in (("included", rule.include), ("started", rule.start - rule.include)):
        if terms and (key == "included" or len(rule.start) < len(selection.terms)):
            lines.append(labels(key, labels.listing(selection.terms.names(sorted(terms)))))
    return lines


def _sign_lines(selection: Selection, labels: Labels) -> list[str]:
    """Give the signs, and any that a term has broken by starting in the model or by a removal."""
    names, found = selection.terms.coding.column_names(), selection.require_model("signs").estimates
    coef = dict(zip(found.names, found.coef, strict=True))
    signs, broken = [], []
    for j, sign in selection.rule.signs.items():
        signs.append(f"{labels.name(names[j])} {'>' if sign > 0 else '<'} 0")
        if sign * coef.get(names[j], 0) < 0:
            broken.append(names[j])
    lines = [labels("signs", labels.listing(signs))]
    return lines + [labels("broken_signs", labels.listing(broken))] * bool(broken)


def _thresholds(rule: Rule, enter: float, remove: float | None, labels: Labels) -> list[str]:
    parts = []
    if rule.direction != "backward":
        parts.append(labels(f"enter_{rule.measure}", enter))
    if rule.direction != "forward":
        parts.append(labels(f"remove_{rule.measure}", remove))
    return parts


def _steps(selection: Selection, labels: Labels) -> Section:
    table, path, rule = step_table(selection), selection.path, selection.rule
    lines = [labels.stop(path.stop), *([] if path.chosen else [labels("nothing")])]
    if selection.model is None and path.chosen:
        lines.append(
            labels("chosen", ", ".join(map(labels.name, selection.terms.names(path.chosen))))
        )
    if path.is_overfitted:
        lines.append(labels("overfitted"))
    if not path.steps:
        return Section(lines=lines)
    keys, start = path.test.shown.steps, path.test.start_figures(path.null_model, path.steps[0])
    has_criteria = selection.model is None or "aic" in selection.model.figures["model"]
    if has_criteria and (start or rule.is_information):
        keys += ("bic" if rule.measure == "bic" else "aic",)
    columns = [
        Column(labels("step"), [numbers.count(step) for step in table.index]),
        Column(labels("action"), [labels(action) for action in table["action"]], is_text=True),
        Column(labels("feature"), list(map(labels.name, table["feature"])), is_text=True),
        *_figures(selection, table, keys, labels),
    ]
    if start:
        model = labels("start_terms" if rule.start else "start_empty", len(rule.start))
        cells = [numbers.count(0), labels("start"), model]
        cells += [
            SEARCH_FIGURES[key].format([start[key]])[0] if key in start else "" for key in keys
        ]
        columns = [
            replace(c, cells=[cell, *c.cells]) for c, cell in zip(columns, cells, strict=True)
        ]
    notes = map(
        labels,
        ["step_p"] * bool(selection.model and not rule.is_information) + [*path.test.shown.notes],
    )
    return Section(labels("unadjusted", labels("steps")), columns, [*notes, *lines])


def _figures(
    selection: Selection, table: pd.DataFrame, keys: tuple[str, ...], labels: Labels
) -> list[Column]:
    if (
        "partial_wilks" in keys
        and selection.targets.classes
        and selection.terms.columns.widest <= 1
    ):
        # For one column, 1 - partial lambda is its R² on the classes, given the other columns.
        table = table.assign(partial_r2=lambda table: 1 - table["partial_wilks"])
        keys = tuple("partial_r2" if key == "partial_wilks" else key for key in keys)
    return figure_columns(table, keys, labels, figures=SEARCH_FIGURES)


def _adjusted(selection: Selection, table: pd.DataFrame, labels: Labels) -> Section:
    coef, p = table["coef_full"], table["p_adjusted"]
    chosen, terms = selection.path.chosen, selection.terms
    is_single = pd.Series(terms.columns.widths[chosen] == 1, terms.names(chosen))[table.index]
    cells = [cell if on else "" for cell, on in zip(numbers.column(coef), is_single, strict=True)]
    columns = [
        names_column(table.index, labels),
        Column(labels("coef_full"), cells),
        Column(labels("p_adjusted"), numbers.p_values(p)),
        # A journal's table has no key to these.
        *[Column("", numbers.stars(p), is_text=True)] * (not labels.is_journal),
    ]
    return Section(labels("adjusted"), columns, [labels("adjusted_note")])


def _excluded(selection: Selection, labels: Labels) -> Section:
    everything = excluded_table(selection)
    table = everything.sort_values("p", kind="stable").head(_MOST_EXCLUDED)
    title = labels("excluded") if selection.model else labels("unadjusted", labels("excluded"))
    keys = (*selection.path.test.shown.excluded, "tolerance")
    columns = [names_column(table.index, labels), *_figures(selection, table, keys, labels)]
    rest = len(everything) - len(table)
    return Section(title, columns, [labels("more", rest)] if rest else [])
