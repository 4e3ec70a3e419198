"""Each term's share of a fitted model's R²."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state

from ..._linalg.vectors import RFactorVectors
from ..._stats.least_squares.lmg import Entrants, exact_gains, sampled_gains
from ..regression.base import Model

# The exact average holds several numbers for each subset of the terms.
MAX_EXACT_TERMS = 20
# About a second.
QUICK_WORK = 1e9


def importance_table(model: Model, n_orders: int = 1000, random_state: Any = 0) -> pd.DataFrame:
    if not isinstance(n_orders, Integral) or n_orders < 2:
        raise ValueError(f"n_orders must be a whole number of at least 2; got {n_orders!r}.")
    random, n_terms = check_random_state(random_state), len(model.terms)
    total, errors = model.fit.null_model.total or np.nan, {}
    if not model.fit.rank:
        shares = np.zeros(n_terms) / total
    elif _is_exact(entrants := _entrants(model), int(n_orders)):
        shares = exact_gains(entrants) / total
    else:
        by_order = sampled_gains(entrants, n_orders, random) / total
        shares = by_order.mean(axis=0)
        errors["stderr"] = by_order.std(axis=0, ddof=1) / np.sqrt(n_orders)
    percent = 100 * shares / (shares.sum() or np.nan)
    return pd.DataFrame({"r2_share": shares, "percent": percent, **errors}, model.terms.names())


def _is_exact(entrants: Entrants, n_orders: int) -> bool:
    allowed = max(QUICK_WORK, n_orders * entrants.order_work)
    return len(entrants.columns) <= MAX_EXACT_TERMS and entrants.exact_work <= allowed


def _entrants(model: Model) -> Entrants:
    """Without an intercept, whichever factor enters first brings the constant, as in a refit."""
    fit, terms, coding = model.fit, model.terms, model.coding
    columns = [terms.columns[term] for term in range(len(terms))]
    others = sorted(set(coding.factors) - coding.full) if coding.full else []
    if not others:
        return Entrants(fit.solution.vectors, columns, terms.parents, bool(fit.is_aliased.any()))
    size = fit.moments.n_columns
    for constant, term in enumerate(terms.owner[others], size):
        columns[term] = np.append(columns[term], constant)
    sources = np.append(np.arange(1, size + 1), np.zeros(len(others), dtype=int))
    moments = fit.moments.combined(sparse.eye_array(size + 1, format="csc")[:, sources])
    return Entrants(RFactorVectors(moments, False), columns, terms.parents, has_aliasing=True)
