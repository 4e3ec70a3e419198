"""Saves passes over the rows, by fetching the products of likely entrants before they enter."""

from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.basis import Basis
from ..._linalg.design_matrix import CELL_COST
from ..._linalg.threads import blocks, map_spans
from .term_batches import SHRINK_LIMIT

# Fetched products lose one digit when their column's square has shrunk by this factor.
_FETCHED_SHRINK_LIMIT = 1e-2


@dataclass(frozen=True, slots=True)
class Prefetch:
    """``fetched`` has the products of some columns' residuals with every column.

    ``since`` has the same for each axis added to the basis after they were fetched.
    """

    fetched: dict[int, Array]
    since: tuple[Array, ...] = ()

    @classmethod
    def fetch(cls, basis: Basis, wanted: Array, promise: Array) -> tuple[Array, "Prefetch"]:
        """Multiply every column by ``wanted`` and, in the same pass, by the likeliest entrants."""
        vectors = basis.vectors
        count = min(vectors.lookahead, len(promise))
        likely = np.sort(np.argpartition(promise, -count)[-count:])
        stacked = np.empty((len(wanted) + count, len(vectors.target)))
        stacked[: len(wanted)] = wanted
        residuals = stacked[len(wanted) :]

        def prepare(share: slice) -> None:
            for part in blocks(share, 5):
                residuals[part] = basis.project(vectors.of(likely[part]))[1]

        # Gathering a column of a row-major matrix misses the cache at every row.
        map_spans(prepare, count, 4 * CELL_COST * stacked.size)
        products = vectors.cross(stacked)
        fetched = dict(zip(likely.tolist(), products[len(wanted) :], strict=True))
        return products[: len(wanted)], cls(fetched)

    def after_entry(self, basis: Basis) -> "Prefetch | None":
        """Work out the products of the basis's last axis, unless that would lose digits."""
        column, square = int(basis.kept[-1]), float(basis.inverse[-1, -1]) ** -2
        products = self.fetched.get(column)
        if products is None or square < _FETCHED_SHRINK_LIMIT * products[column]:
            return None
        if square <= SHRINK_LIMIT * basis.vectors.squares[column]:
            return None
        for earlier in self.since:
            products = products - earlier[column] * earlier
        # Scale by the inverse's diagonal, not by a norm: a QR may have flipped the axis's sign.
        return Prefetch(self.fetched, (*self.since, products * basis.inverse[-1, -1]))
