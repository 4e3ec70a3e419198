"""The regression equation, as lines of text."""

import numpy as np

from ..._model.regression.base import Model
from ..detail import Detail
from ..document import Section
from ..translations.summaries import Labels
from .coefficients import MOST_COLUMNS

_MOST_SLOPES, _LINE_WIDTH = 12, 88


def equation_section(model: Model, labels: Labels, detail: Detail) -> Section:
    """Write out the estimated coefficients, or the first few of many."""
    found, lead, widths = model.estimates, int(model.has_intercept), model.coding.columns.widths
    is_estimated, is_folded = ~found.is_aliased[lead:], widths.repeat(widths) > MOST_COLUMNS
    shown = lead + np.flatnonzero(is_estimated & ~is_folded)[:_MOST_SLOPES]
    slopes = [(found.coef[j], f" * {labels.name(found.names[j])}") for j in shown]
    intercept = [(coef, "") for coef in found.coef[:lead]]
    (first, times), *others = intercept + slopes or [(0.0, "")]
    parts = [("-" if coef < 0 else "+", detail.figure(abs(coef)) + name) for coef, name in others]
    if rest := int(is_estimated.sum()) - len(slopes):
        parts.append(("+", labels("more_slopes", rest)))

    parts += [("+", f"[{labels.name(name)}]") for name in model.predictor.absorbed]
    if (exposure := model.predictor.exposure) is not None:
        parts.append(("+", f"log({labels.name(exposure)})"))
    response = labels("predicted", labels.name(model.response))
    left = f"{model.link.name}({response})" if model.link else response
    lines = [f"{left} = {detail.figure(first)}{times}"]
    for sign, part in parts:
        # A line that began with a sign would be a list item in Markdown.
        lines[-1] += f" {sign}"
        if len(lines[-1]) + len(part) < _LINE_WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return Section(labels("equation"), lines=lines)
