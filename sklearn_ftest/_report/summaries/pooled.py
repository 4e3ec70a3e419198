"""What the summary of fits to several imputed tables says."""

from ..._model.inference.pooling import Pool
from .. import numbers
from ..detail import Detail
from ..document import Column, Section
from ..formats import Summary
from ..translations.comparison import JOURNAL_WORDS
from ..translations.summaries import Labels
from .coefficients import reference_lines, row_names
from .figures import FIGURES, Figure, figure_columns, ratio_of
from .paper import on_scale
from .regression import data_sections

_FIGURES = FIGURES | {"fmi": Figure("FMI")}


def pooled_summary(pool: Pool, labels: Labels, detail: Detail) -> Summary:
    first, confidence = pool.models[0], detail.level
    labels, lead = labels.of(first), int(first.has_intercept)
    # Each fit may have lines of its own, as when only some needed Firth's penalty.
    lines = dict.fromkeys(
        line
        for model in (each.by_wald() for each in pool.models)
        for line in data_sections(
            model.moments, model.fit.null_model, model.weight_type, model, model.schema, labels
        )[0].lines
    )
    table = pool.coef_table(confidence)
    table["coef"] = table["coef"].mask(pool.estimates.is_aliased)
    sizes = on_scale([*filter(None, [ratio_of(table)]), "lower", "upper"], table)
    keys = ["coef", "stderr", *sizes, "t", "df", "fmi", "p"]
    columns = [
        Column("", row_names(table.index, [first], labels), is_text=True),
        *figure_columns(table, keys, labels, lead, confidence, _FIGURES),
        Column("", numbers.stars(table["p"]), is_text=True),
    ]
    notes = [*reference_lines(first, labels), labels("codes"), labels("fmi_note")]
    if any(model.schema.imputed for model in pool.models):
        notes.append(labels("imputed_note"))
    if pool.is_selected:
        notes.append(labels.word(JOURNAL_WORDS, "selected"))
    sections = [
        Section(lines=[labels("imputations", len(pool.models)), *lines]),
        Section(labels("coefficients"), columns, notes),
    ]
    title = labels("regression_title", target=first.moments.target_name)
    return Summary(title, detail.rounded(sections))
