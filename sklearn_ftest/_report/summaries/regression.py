"""What the summary of a fitted model says."""

from collections.abc import Iterable

from ..._data.table.missing_values import DroppedRows
from ..._data.table.schema import Schema
from ..._model.inference import tables
from ..._model.inference.diagnostics import Quantiles
from ..._model.inference.nested_models import Result
from ..._model.moments import Moments
from ..._model.regression.base import Model
from ..._stats.least_squares.fit_measures import NullModel
from .. import numbers
from ..detail import Detail
from ..document import Column, Section
from ..formats import Summary
from ..translations.summaries import Labels
from .coefficients import coefficients
from .equation import equation_section
from .figures import figure_columns
from .paper import paper_table, sentences

_MOST_IMPUTED = 30
# The key of each line's words, and the measures in it. A model gets those that it can fill.
_FIT_LINES = {
    "residual_std": ("residual_std", "df_resid"),
    "r2": ("multiple_r", "r2", "adj_r2"),
    "within_r2": ("within_r2",),
    "deviances": ("deviance", "df_resid", "null_deviance"),
    "dispersion": ("dispersion",),
    "pseudo_r2": ("pseudo_r2",),
    "nagelkerke_r2": ("nagelkerke_r2",),
    "overall": ("f_statistic", "df_model", "df_inference", "f_pvalue"),
    "overall_chi2": ("chi2", "df_model", "chi2_pvalue"),
    "auc_brier": ("auc", "auc_lower", "auc_upper", "brier"),
    "hosmer_lemeshow": ("hosmer_lemeshow", "df_groups", "hosmer_lemeshow_pvalue"),
    "pearson_test": ("pearson", "df_resid", "pearson_pvalue"),
}


def regression_summary(
    model: Model, quantiles: Quantiles | None, labels: Labels, detail: Detail
) -> Summary:
    labels = labels.of(model).naming(detail.labels, [model]).for_journal(detail.is_brief)
    sections = data_sections(
        model.moments, model.fit.null_model, model.weight_type, model, model.schema, labels
    )
    if detail.is_brief:
        sections = [brief_section(model, sections, labels, detail)]
    else:
        sections += model_sections(model, quantiles, labels, detail)
    title = labels("regression_title", target=labels.name(model.moments.target_name))
    return Summary(title, detail.rounded(sections))


def brief_section(
    model: Model, about: list[Section], labels: Labels, detail: Detail, titled: str = "{0}"
) -> Section:
    """Make a paper's table, whose notes have what ``about`` says of the rows, and the fit."""
    columns, notes = paper_table(Result([model]), labels, detail)
    notes += about[0].lines
    notes += [labels("imputed_note")] * any(labels("imputed_note") in s.lines for s in about)
    notes += _fit_lines(model, labels, detail)
    return Section(titled.format(labels("coefficients")), columns, sentences(notes, labels))


def data_sections(
    moments: Moments,
    null_model: NullModel,
    weight_type: str | None,
    model: Model | None,
    schema: Schema,
    labels: Labels,
) -> list[Section]:
    """Describe the rows: how many, how weighted, and what was lost."""
    dropped_rows = moments.dropped_rows
    is_counted = labels.is_journal and weight_type == "frequency"
    lines = [labels("rows", round(null_model.n) if is_counted else moments.n_samples)]
    lines += remark_lines(model, labels) if model else []
    if len(moments.targets.values or ()) == 2:
        lines.append(labels("two_values"))
    if dropped_rows.n_rows:
        lines.append(labels("dropped", dropped_rows.n_rows))
    for reason in dict.fromkeys(schema.ignored.values()):
        names = [name for name, why in schema.ignored_by_name.items() if why == reason]
        lines.append(labels("ignored", labels(reason), labels.listing(names)))
    lines += _imputation_lines(schema, labels)
    if weight_type:
        lines.append(labels(weight_type, numbers.count(null_model.n)))
    if model is not None and model.cov_type != "nonrobust":
        lines += error_lines(model, labels)
    if not null_model.intercept:
        lines.append(labels("uncentred"))
    imputed, pooled = _imputed_sections(schema, labels), _pooled_sections(schema, labels)
    dropped = (
        _dropped_sections(dropped_rows, schema, labels)
        if dropped_rows.n_rows and not imputed
        else []
    )
    return [Section(lines=lines), *dropped, *imputed, *pooled]


def remark_lines(model: Model | Result, labels: Labels) -> list[str]:
    def text(value: object) -> object:
        if isinstance(value, str):
            return labels.name(value)
        if isinstance(value, dict):
            value = [f"{labels.name(name)} ({count:,})" for name, count in value.items()]
        return labels.listing(value) if isinstance(value, list) else value

    return [labels(key, *map(text, values)) for key, *values in model.remarks]


def error_lines(model: Model, labels: Labels) -> list[str]:
    """Name the robust errors, and any clusters or lags that they allow for."""
    lines = [labels("robust", model.cov_type)]
    if model.n_clusters is not None:
        df = numbers.count(model.measures["df_inference"])
        names = labels("and").join(map(labels.name, model.cluster_names))
        if labels.is_journal:
            by = labels("clustered_by", names) if names else ""
            lines = [labels("clustered", by, model.cluster_counts)]
            return lines + [labels("cluster_df", df)] * (df != "inf")
        lines.append(labels("clusters", model.cluster_counts, df))
    if model.max_lag is not None:
        lines.append(labels("lags", model.max_lag))
    return lines


def _dropped_sections(dropped_rows: DroppedRows, schema: Schema, labels: Labels) -> list[Section]:
    vanished = []
    for position, factor in schema.factors_as_given.items():
        name = schema.name(position)
        lost = schema.factors[position].lacks(factor.lacks(dropped_rows.levels.get(name, ())))
        if gone := list(map(str, lost)):
            vanished.append(labels("vanished", labels.name(name), labels.listing(gone)))
    counts = dict(sorted(dropped_rows.by_column.items(), key=lambda item: -item[1]))
    columns = [
        names_column(counts, labels),
        Column(labels("missing_count"), [numbers.frequency(count) for count in counts.values()]),
    ]
    return [Section(labels("missing_cells"), columns, vanished)]


def _imputation_lines(schema: Schema, labels: Labels) -> list[str]:
    if schema.imputation is None:
        return []
    lines = [labels("imputed", sum(schema.imputed.values()))] if schema.imputation.imputes else []
    if schema.imputation.min_frequency is not None:
        n_pooled = sum(len(rule.rare) for rule in schema.imputation.factors.values())
        lines.append(labels("pooled", n_pooled, schema.imputation.min_frequency))
    return lines


def _imputed_sections(schema: Schema, labels: Labels) -> list[Section]:
    imputation = schema.imputation
    if imputation is None or imputation.means is None or not schema.imputed:
        return []
    positions = sorted(schema.imputed, key=lambda j: (-schema.imputed[j], j))
    shown = positions[:_MOST_IMPUTED]
    fills: list[str] = []
    for j in shown:
        if (rule := imputation.factors.get(j)) is None:
            fills.append(numbers.significant(imputation.means[j]))
        else:
            fills.append(
                str(rule.missing_level if rule.missing_level in rule.levels else rule.pool)
            )
    columns = [
        names_column(schema.names(shown), labels),
        Column(labels("imputed_count"), [numbers.frequency(schema.imputed[j]) for j in shown]),
        Column(labels("imputed_with"), fills),
    ]
    lines = [*_others(len(positions), labels), labels("imputed_note")]
    return [Section(labels("imputed_cells"), columns, lines)]


def _pooled_sections(schema: Schema, labels: Labels) -> list[Section]:
    rules = schema.imputation.factors if schema.imputation else {}
    lines = [
        labels(
            "pooled_into",
            labels.name(schema.name(j)),
            labels.listing(list(map(str, rule.rare))),
            rule.pool,
        )
        for j, rule in rules.items()
        if rule.rare
    ]
    shown = [*lines[:_MOST_IMPUTED], *_others(len(lines), labels)]
    return [Section(labels("pooled_levels"), lines=shown)] if lines else []


def _others(n_inputs: int, labels: Labels) -> list[str]:
    return [labels("more_inputs", n_inputs - _MOST_IMPUTED)] if n_inputs > _MOST_IMPUTED else []


def model_sections(
    model: Model,
    quantiles: Quantiles | None,
    labels: Labels,
    detail: Detail,
    titled: str = "{0}",
) -> list[Section]:
    """Describe the fit. ``titled`` wraps the title of each table that holds p-values."""
    sections = []
    if quantiles is not None:
        cells = zip(labels("quantiles").split("|"), numbers.fixed(quantiles.values, 4), strict=True)
        title = labels("weighted_residuals" if quantiles.are_weighted else "residuals")
        sections.append(Section(title, [Column(heading, [cell]) for heading, cell in cells]))
    has_factors = bool((model.terms.columns.widths > 1).any() or model.terms.parents)
    terms = tables.term_table(model) if has_factors else None
    table, notes = coefficients(model, terms, labels, detail.confidence)
    sections.append(Section(titled.format(labels("coefficients")), table, notes))
    sections.append(equation_section(model, labels, detail))
    sections.append(Section(lines=_fit_lines(model, labels, detail)))
    if terms is not None:
        columns = figure_columns(terms, model.figures["term"], labels)
        title = labels("type_two" if model.terms.parents else "terms")
        notes = list(map(labels, model.term_notes))
        sections.append(
            Section(titled.format(title), [names_column(terms.index, labels), *columns], notes)
        )
    if "residual_std" in model.measures:
        notes = [] if model.cov_type == "nonrobust" else [labels("wald", model.cov_type)]
        title = titled.format(labels("anova"))
        sections.append(Section(title, _anova_columns(model, labels), notes))
    return sections + _clipped_sections(model, labels)


def _clipped_sections(model: Model, labels: Labels) -> list[Section]:
    inputs, target, bend = model.limits
    ranges = [*([(model.moments.target_name, target)] if target else []), *inputs.items()]
    if bend and bend.range:
        ranges.append((labels("bend"), bend.range))
    columns = [names_column((name for name, _ in ranges), labels)]
    for end, heading in enumerate(labels("range_ends").split("|")):
        columns.append(Column(heading, [f"{ends[end]:.7g}" for _, ends in ranges]))
    notes = [labels("goes_on"), *[labels("ties")] * bool(bend.ties)] if bend else []
    return [Section(labels("clipped"), columns, notes)] if ranges else []


def names_column(names: Iterable[str], labels: Labels) -> Column:
    return Column("", list(map(labels.name, names)), is_text=True)


def _fit_lines(model: Model, labels: Labels, detail: Detail) -> list[str]:
    found = model.measures
    lines = [
        labels(word, *(_measure(key, found[key], detail) for key in keys))
        for word, keys in _FIT_LINES.items()
        if all(key in found for key in keys)
    ]
    if found.keys() & {"auc", "pearson_pvalue"} and (model.n_clusters or model.max_lag):
        lines.append(labels("independent"))
    if "aic" in model.figures["model"]:
        texts = numbers.fixed([found["aic"], found["bic"]], detail.digits or 2)
        lines.append(labels("aic_bic", *texts))
    return [*lines, labels(model.degeneracy)] if model.degeneracy else lines


def _measure(key: str, value: float, detail: Detail) -> str:
    if key.startswith("df_"):
        return numbers.count(value)
    if key.endswith("deviance"):
        return detail.cell(numbers.fixed([value], 2)[0])
    if not key.endswith("pvalue"):
        return detail.figure(value)
    text = f"< {numbers.SMALLEST_P}" if value < numbers.SMALLEST_P else numbers.significant(value)
    return detail.cell(numbers.PValue(text, value))


def _anova_columns(model: Model, labels: Labels) -> list[Column]:
    table = tables.anova_table(model)
    *sizes, f, p = figure_columns(table, ["df", "ss", "ms", "f", "p"], labels)
    return [
        Column("", labels("sources").split("|"), is_text=True),
        *sizes,
        *(Column(column.heading, [column.cells[0], "", ""]) for column in (f, p)),
    ]
