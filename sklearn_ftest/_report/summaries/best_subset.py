"""What the summary of an exact search among subsets says."""

import math

from ..._model.inference.diagnostics import Quantiles
from ..._model.selection.selection import Selection
from ..._model.selection.tables import subset_table
from .. import numbers
from ..detail import Detail
from ..document import Column, Section
from ..formats import Summary
from ..translations.summaries import Labels
from .regression import brief_section, model_sections
from .stepwise import opening_sections, selection_labels, target_title


def subset_summary(
    selection: Selection, quantiles: Quantiles | None, labels: Labels, detail: Detail
) -> Summary:
    model = selection.require_model("summary")
    labels, titled = selection_labels(selection, labels, detail), labels("unadjusted", "{0}")
    sections = opening_sections(selection, _rule_lines(selection, labels), labels)
    if detail.is_brief:
        sections = [brief_section(model, sections, labels, detail, titled)]
    else:
        sections.append(_subsets(selection, labels))
        sections += model_sections(model, quantiles, labels, detail, titled)
    target = target_title(selection, labels)
    return Summary(labels("subsets_title", target=target), detail.rounded(sections))


def _rule_lines(selection: Selection, labels: Labels) -> list[str]:
    rule = selection.rule
    parts = [labels(f"subsets_{rule.measure}")]
    if rule.max_terms < math.inf:
        parts.append(labels("max_terms", rule.max_terms))
    lines = [labels("rule", ", ".join(parts))]
    if included := selection.terms.names(sorted(rule.include)):
        lines.append(labels("included", labels.listing(included)))
    return lines


def _subsets(selection: Selection, labels: Labels) -> Section:
    table, chosen = subset_table(selection), tuple(selection.terms.names(selection.path.chosen))
    terms = [", ".join(map(labels.name, names)) for names in table["features"]]
    columns = [
        Column("", ["*" if names == chosen else "" for names in table["features"]], is_text=True),
        Column(labels("subset_size"), [numbers.count(size) for size in table["size"]]),
        Column(labels("step_r2"), numbers.fixed(table["r2"], 4)),
        Column(labels("step_adj_r2"), numbers.fixed(table["adj_r2"], 4)),
        Column("Cp", numbers.fixed(table["cp"], 2)),
        Column("AIC", numbers.fixed(table["aic"], 2)),
        Column("BIC", numbers.fixed(table["bic"], 2)),
        Column(labels("subset_terms"), terms, is_text=True),
    ]
    lines = [labels("subset_chosen"), labels("subset_tests" if chosen else "nothing")]
    return Section(labels("subsets"), columns, lines)
