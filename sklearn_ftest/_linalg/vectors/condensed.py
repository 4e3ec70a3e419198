"""A term of very many columns, reduced to the few directions in which it meets all else.

The m other columns and targets project onto at most m directions of the term's span. The rest of
the span is orthogonal to them all, so it adds the same df to every model with the term, and nothing
else. Sums of squares, the others' coefficients and every GVIF follow from 2 m short vectors.
"""

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import NO_COLUMNS, Array, orthonormalise, r_factor_of
from ..index_sets import IndexSets
from ..structured_qr import MANY_COLUMNS, StructuredQR
from .base import RFactorVectors, Vectors


def condensed(
    vectors: Vectors, terms: IndexSets, aliased: Array = NO_COLUMNS
) -> "CondensedVectors | None":
    """Condense the widest term, if it has most of the columns. ``aliased`` ones stay apart."""
    if not isinstance(vectors, RFactorVectors) or terms.widest < MANY_COLUMNS:
        return None
    wide = np.setdiff1d(terms[int(terms.widths.argmax())], aliased)
    others = np.delete(np.arange(len(vectors.squares)), wide)
    own = wide[vectors.squares[wide] > vectors.noise[wide] ** 2]
    if len(own) < 2 * (len(others) + len(vectors.targets)):
        return None
    factored = StructuredQR.of(vectors.of(own).T)
    if (factored.r_factor.diagonal() ** 2 <= (vectors.noise * vectors.squares**0.5)[own]).any():
        return None  # The term's own rank is in doubt.
    return CondensedVectors(vectors, others, own, factored)


class CondensedVectors(RFactorVectors):
    """The ``others``, and then orthonormal ``directions`` that stand for the term's ``own``.

    ``places`` has each design column's place here, or -1. The directions take over some of them.
    """

    def __init__(
        self, full: RFactorVectors, others: Array, own: Array, factored: StructuredQR
    ) -> None:
        rest = np.vstack([full.of(others), full.targets])
        axes, shared = orthonormalise(factored.coordinates(rest))
        apart = r_factor_of((rest - factored.projections(rest)).T)
        short, size = np.vstack([shared, apart]).T, len(rest)
        self.directions, self.n_hidden = len(others) + np.arange(size), len(own) - size
        self.places = np.full(len(full.squares), -1)
        self.places[np.append(others, own[:size])] = np.arange(len(others) + size)
        self.matrix = np.vstack([short[: len(others)], np.eye(*short.shape)])
        self.targets, self.target = short[len(others) :], short[len(others)]
        self.squares = np.append(full.squares[others], np.ones(size))
        # A direction carries the errors of the columns that it combines.
        coef = solve_triangular(factored.r_factor, axes.T, check_finite=False)
        self.noise = np.append(full.noise[others], full.noise[own] @ np.abs(coef))
        carried = np.sqrt(full.fit_noise[own] ** 2 @ coef**2)
        self.fit_noise = np.append(full.fit_noise[others], carried)
        self.total, self.target_noise, self.whitened = full.total, full.target_noise, full.whitened

    def columns(self, given: Array) -> Array:
        """Return what stands for these design columns, which include all of the term or none."""
        places = self.places[given]
        return places[places >= 0]

    def terms(self, given: IndexSets) -> IndexSets:
        bounds = np.append(0, given.count(self.places >= 0).cumsum())
        return IndexSets(self.columns(given.columns), bounds)

    def hidden_df(self, columns: Array) -> int:
        return self.n_hidden * bool((columns >= self.directions[0]).any())
