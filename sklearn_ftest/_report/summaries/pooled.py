"""What the summary of fits to several imputed tables says."""

from ..._model.inference.pooling import Pool
from .. import numbers
from ..detail import Detail
from ..document import Column, Section
from ..formats import Summary
from ..translations.summaries import Labels
from .coefficients import reference_lines, row_names
from .figures import figure_columns, ratio_of
from .paper import on_scale, paper_table, sentences
from .regression import data_sections


def pooled_summary(pool: Pool, labels: Labels, detail: Detail) -> Summary:
    first, confidence = pool.models[0], detail.level
    labels = labels.of(first).naming(detail.labels, [first]).for_journal(detail.is_brief)
    title = labels("regression_title", target=labels.name(first.moments.target_name))
    # Each fit may have lines of its own, as when only some needed Firth's penalty.
    lines = dict.fromkeys(
        line
        for model in pool.fits
        for line in data_sections(
            model.moments, model.fit.null_model, model.weight_type, model, model.schema, labels
        )[0].lines
    )
    about = [labels("imputations", len(pool.models)), *lines]
    cautions = [labels("imputed_note")] * any(model.schema.imputed for model in pool.models)
    cautions += [labels.journal("selected")] * pool.is_selected
    if detail.is_brief:
        columns, notes = paper_table(pool, labels, detail)
        notes += [labels("fmi_note")] * bool({"df", "fmi"}.intersection(detail.figures))
        return Summary(title, [Section("", columns, sentences(notes + about + cautions, labels))])
    table = pool.coef_table(confidence)
    table["coef"] = table["coef"].mask(pool.estimates.is_aliased)
    sizes = on_scale([*filter(None, [ratio_of(table)]), "lower", "upper"], table)
    keys = ["coef", "stderr", *sizes, "t", "df", "fmi", "p"]
    columns = [
        Column("", row_names(table.index, [first], labels), is_text=True),
        *figure_columns(table, keys, labels, first.has_intercept, confidence),
        Column("", numbers.stars(table["p"]), is_text=True),
    ]
    notes = [*reference_lines(first, labels), labels("codes"), labels("fmi_note")]
    sections = [Section(lines=about), Section(labels("coefficients"), columns, notes + cautions)]
    return Summary(title, detail.rounded(sections))
