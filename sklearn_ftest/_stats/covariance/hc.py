"""Heteroscedasticity-consistent covariance, HC0 to HC3, from a pass over the rows."""

import numpy as np

from ..._linalg.design_matrix import Rows
from ..._linalg.threads import map_spans
from .scores import Meat, Scores, observation_blocks


def independent_meat(scores: Scores, rows: Rows) -> Meat:
    """Return these rows' share of the meat. Shares add up by `add_shares`."""

    def of_span(span: slice) -> Meat:
        total = scores.meat(scores.products(np.empty((0, scores.width))), None)
        products, exact = total.products, [total.leverage_one_rows]
        for block in observation_blocks(rows, span, scores.least_rows):
            values, copies, leverage_one_rows = scores.of(rows, block)
            if rows.weights is not None:
                values *= np.sqrt(copies)[:, None]
            products += scores.products(values)
            exact.append(leverage_one_rows)
        return Meat(products, np.vstack(exact))

    return add_shares(map_spans(of_span, rows.design.n_rows, scores.work(rows)))


def add_shares(shares: list[Meat]) -> Meat:
    products = np.sum([share.products for share in shares], axis=0)
    return Meat(products, np.vstack([share.leverage_one_rows for share in shares]))
