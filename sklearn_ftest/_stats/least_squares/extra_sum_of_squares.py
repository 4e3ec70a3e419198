"""What some columns add to all the others in a model: df, sum of squares and GVIF."""

from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array, log_volume, r_factor_of
from ..._linalg.basis import Basis
from ..._linalg.structured_qr import StructuredQR
from .solution import Solution


@dataclass(frozen=True)
class ExtraSumOfSquares:
    """What a model would lose without ``columns``.

    ``effects`` is the lost part of the target's effects, whose square is the sum of squares.
    The inverse's rows for the ``kept`` columns span the lost directions, and ``r_factor`` is
    from their QR factorisation. ``regained`` has, in its coordinates, the directions that
    other terms' aliased columns would give back.
    """

    solution: Solution
    columns: Array
    kept: Array
    effects: Array
    r_factor: Array
    regained: Array

    @classmethod
    def of(cls, solution: Solution, columns: Array) -> "ExtraSumOfSquares":
        rows, effects = solution.rows_of(columns), solution.effects[:1]
        if solution.replaceable[rows].any():
            # An overlap can be tiny beside its column, as a constant's is beside a column with
            # a large offset. It takes the careful row order of `lost_directions` to keep it.
            directions, r_factor = solution.lost_directions(rows)
            axes, count = solution.regained_axes(columns, directions, r_factor, complete=False)
            regained, coordinates = axes[:count], effects @ directions.T
            lost = (coordinates - coordinates @ regained.T @ regained) @ directions
        else:
            # Taken last to first, the rows of a triangular inverse are nearly triangular.
            rows = np.sort(rows)[::-1]
            structured_qr = StructuredQR.of(solution.inverse[rows].T)
            r_factor, regained = structured_qr.r_factor, np.empty((0, len(rows)))
            lost = structured_qr.projections(effects)
        return cls(solution, columns, solution.kept[rows], lost[0], r_factor, regained)

    @property
    def df(self) -> int:
        return self.solution.vectors.rank_of(self.kept) - len(self.regained)

    @property
    def log_gvif(self) -> float:
        """The log of Fox and Monette's GVIF of the term's own df, or NaN if it has none.

        The GVIF is the product of 1 / (1 - r^2) over the term's canonical correlations with
        the other terms, leaving out those of 1, where they overlap. For the columns J of a
        Gram matrix G without overlap, that is det(G_JJ) det((G^-1)_JJ).
        """
        if not self.df:
            return np.nan
        if len(self.kept) < len(self.columns):
            # A term with aliased columns needs the angles themselves.
            lost = self.solution.own_directions(self.columns)
            return -2 * log_volume(r_factor_of(_shares(self.solution, self.columns, lost)))
        vectors = self.solution.vectors
        own = StructuredQR.of(vectors.of(np.sort(self.kept)).T).r_factor
        total = log_volume(own) + log_volume(self.r_factor)
        if len(self.regained):
            # By Jacobi's identity, divide by the volume of the term's share in these directions.
            shares = (self.regained @ self.r_factor) @ vectors.of(self.kept)
            total -= log_volume(r_factor_of(shares.T))
        return 2 * total

    @property
    def gvif(self) -> float:
        """The GVIF itself, which is infinite past the range of float64."""
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_gvif))


def gvif(solution: Solution, own: Array, given: Array, others: Array) -> float:
    """Return GVIF^(1/df): how much ``others`` inflate what ``own`` adds to ``given``.

    The model's remaining columns are left out. With no df, it is NaN.
    """
    is_rest = np.ones(len(solution.position), dtype=bool)
    is_rest[np.concatenate([own, given, others])] = False
    rest = np.flatnonzero(is_rest)
    lost = solution.own_directions(np.concatenate([rest, own]))
    df = len(lost) - len(solution.own_directions(rest)) if len(solution.aliased) else len(own)
    if df <= 0:
        return np.nan
    sines = np.linalg.svd(_shares(solution, own, lost, given), compute_uv=False)[:df]
    return float(np.exp(-2 * np.log(sines).sum() / (df + solution.vectors.hidden_df(own))))


def _shares(solution: Solution, own: Array, lost: Array, given: Array = NO_COLUMNS) -> Array:
    """Project orthonormal axes of what ``own`` adds to ``given`` onto the lost directions."""
    basis = Basis.empty(solution.vectors).extend(given)
    directions = lost @ solution.inverse.T @ solution.vectors.of(solution.kept)
    return basis.extend(own).axes[len(basis.kept) :] @ directions.T
