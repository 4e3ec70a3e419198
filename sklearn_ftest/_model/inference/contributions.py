"""Each term's part in a prediction."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ..._data.design.matrix import design_of
from ..._data.design.recoding import recoding
from ..._data.reading.absorbed import read_absorbed
from ..._data.reading.features import read_table
from ..._data.reading.named_columns import without
from ..._data.reading.row_values import index_of
from ..._data.sources import Source
from ..._data.table.schema import unused_name
from ..._linalg.arrays import Array
from ..parameters.fit_options import FitOptions
from ..regression.limits import bent_places
from ..regression.predictor import Predictor


def contributions(predictor: Predictor, source: Source, options: FitOptions) -> pd.DataFrame:
    source.require_memory("predict_terms")
    assert predictor.line is not None
    coding, (coef, intercept) = predictor.coding, predictor.line
    table = read_table(without(source.X, coding.schema.set_aside), coding.schema)
    absorbed = read_absorbed(source.X, predictor.absorbed)
    is_incomplete = np.isnan(predictor.predict(table, options, absorbed))
    effects = predictor.effects.terms(absorbed, options) if predictor.effects else {}
    if predictor.exposure is not None:
        offset = np.asarray(predictor.offset(source.X, table, options))
        effects = {f"offset(log({predictor.exposure}))": offset}
    centre = predictor.means * options.intercept
    values = np.zeros((table.n_rows, 1 + coding.n_products), order="F")
    values[:, 0] = intercept + centre @ coef
    with np.errstate(invalid="ignore"):
        design = design_of(table, coding, predictor.means, predictor.limits.inputs)
        for place, weights in enumerate(_weights_by_term(predictor), 1):
            if len(used := np.flatnonzero(weights)):
                values[:, place] = design.select(used).dot(weights[used]) - centre @ weights
        trends, excess = predictor.beyond(table, design, absorbed)
        for place, trend in trends.items():
            values[:, 1 + place] += trend
        # Curves and interactions give up the bend's excess, each in proportion to its size.
        rows, bent = np.flatnonzero(excess), np.array(bent_places(coding), int) + 1
        sizes = np.abs(values[np.ix_(rows, bent)]) + np.finfo(float).tiny
        values[np.ix_(rows, bent)] -= sizes / sizes.sum(axis=1, keepdims=True) * excess[rows, None]
    values = np.column_stack([values, *effects.values()])
    values[is_incomplete] = np.nan
    names = coding.product_names()
    names += [unused_name(name, names) for name in effects]
    names = [unused_name(name, names) if name == "mean" else name for name in names]
    return pd.DataFrame(values, index_of(source.X), ["mean", *names], copy=False)


def _weights_by_term(predictor: Predictor) -> Iterator[Array]:
    """Write each uncentred term in the centred columns, where rows keep their digits."""
    assert predictor.line is not None and predictor.reported is not None
    coding, line = predictor.coding, predictor.line.coef
    coef, change = line, sparse.eye_array(len(line), format="csc")
    if coding.shifts:
        coef = predictor.reported.coef
        change = recoding(coding, coding.uncentred(), range(coding.n_products))[1:]
        if np.isnan(coef).any():  # What diverges is not reported, but has its part in the sum.
            coef = spsolve(change.tocsc(), line)
    # The two fits differ on rows that are not estimable. An aliased term takes up the difference.
    aliased = np.flatnonzero(coef == 0)[-1:]
    for place in range(coding.n_products):
        own = coding.columns[place]
        weights = change[:, own] @ coef[own]
        yield weights + (line - change @ coef) if np.isin(aliased, own).any() else weights
