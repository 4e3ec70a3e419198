"""The tolerance of each term left out: 1 / VIF, were it added to the model."""

import numpy as np

from ..._linalg.arrays import Array, log_volume, r_factor_of
from ..._linalg.basis import Basis
from ..models.entry_scores import Candidates
from ..models.model_space import ModelSpace
from ..models.state import Effects, State


def left_out(space: ModelSpace, state: State, entries: Effects[Candidates]) -> tuple[Array, Array]:
    """Return the terms outside the model, and their tolerances."""
    is_outside = np.ones(len(space.terms), dtype=bool)
    is_outside[list(state.members)] = False
    outside = is_outside.nonzero()[0]
    return outside, _tolerances(space, state, entries)[outside]


def _tolerances(space: ModelSpace, state: State, entries: Effects[Candidates]) -> Array:
    terms = space.terms
    vif = terms.sum(space.vectors.squares / entries.origin.squares)
    tolerance = np.divide(1.0, vif, out=np.zeros(len(terms)), where=entries.df > 0)
    if entries.brought is not None:
        single = np.flatnonzero((entries.brought.df > 0) & (entries.df > 0) & (terms.widths == 1))
        squares = space.vectors.squares[terms.columns[terms.bounds[single]]]
        tolerance[single] = np.exp(entries.brought.log_volume[single]) / squares
    if space.batches:
        _set_joint_tolerances(tolerance, space, state, entries)
    return tolerance


def _set_joint_tolerances(
    tolerance: Array, space: ModelSpace, state: State, entries: Effects[Candidates]
) -> None:
    """Give each term of several columns 1 / GVIF, were it to enter."""
    for batch, grams in zip(space.batches, entries.origin.grams[: len(space.batches)], strict=True):
        rows = np.flatnonzero(entries.df[batch.terms])
        owns = batch.take(rows).grams(space.vectors)
        for term, gram, own in zip(batch.terms[rows].tolist(), grams[rows], owns, strict=True):
            columns = space.terms[term]
            df = entries.df[term] - space.vectors.hidden_df(columns)
            if df < len(columns):
                given = entries.origin.basis
                for parent in space.entering(state.members, term)[:-1]:
                    given = given.extend(space.terms[parent])
                log_gvif = _log_gvif(given, columns)
            else:
                if entries.brought is not None and entries.brought.df[term]:
                    volume = entries.brought.log_volume[term]
                else:
                    volume = np.linalg.slogdet(gram[:df, :df])[1]
                log_gvif = np.linalg.slogdet(own[:df, :df])[1] - volume
            # Zero is kept for a term that adds no rank.
            tolerance[term] = max(np.exp(-log_gvif), np.finfo(float).tiny)


def _log_gvif(given: Basis, columns: Array) -> float:
    """Measure a term with aliased columns by the angles between it and what it would add."""
    added = given.extend(columns).axes[len(given.kept) :]
    if not len(added):
        return np.nan
    own = Basis.empty(given.vectors).extend(columns).axes
    return -2 * log_volume(r_factor_of(own @ added.T))
