"""Variance inflation that a model's own curves and interactions do not explain."""

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._stats.least_squares.extra_sum_of_squares import gvif
from ..regression.base import Model


def inflation_by_others(model: Model, terms: Array) -> Array:
    """Return these terms' GVIF^(1/df) against the terms that share no input with them."""
    solution, everything = model.fit.solution, model.terms
    inputs = [set(everything.positions([term])) for term in range(len(everything))]
    kept, found = solution.kept, []
    for term in terms.tolist():
        family = [t for t, read in enumerate(inputs) if read & inputs[term]]
        own = kept[solution.rows_of(everything.columns[term])]
        others = np.delete(kept, solution.rows_of(everything.columns.columns_of(family)))
        found.append(gvif(solution, own, NO_COLUMNS, others))
    return np.array(found)
