"""The scores of many models at once, each of which extends one model by a few axes.

A candidate's robust test needs its own residuals and leverages. Both follow from the shared
model's, so one pass over the rows tests every candidate.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import BLOCK_CELLS, Rows
from ..least_squares.sandwich import ROUNDING_SHARE
from .scores import FULL_LEVERAGE, Meat, Scored, Scores

_LONG_BLOCK = 6000


class Extensions(NamedTuple):
    """Models that add equally many axes, of which the last ``df`` are tested.

    For each model: its new ``columns``, their ``slopes`` on the shared columns, the ``corners``
    that turn what is left of them into the new axes, and the target's ``effects`` along those.
    """

    columns: Array
    slopes: Array
    corners: Array
    effects: Array
    df: int


@dataclass
class Leverages:
    """Each row's squared coordinates on a model's first axes. A pass adds those on the rest."""

    squares: Array
    n_axes: int = 0


@dataclass(frozen=True)
class ExtensionScores(Scores):
    """The scores along each larger model's tested axes. Only products within a model are kept."""

    batches: tuple[Extensions, ...] = ()
    # Whether the residuals and leverages are those without the tested axes.
    is_score: bool = False
    leverages: Leverages | None = None

    @property
    def width(self) -> int:
        return sum(len(batch.columns) * batch.df for batch in self.batches)

    @property
    def least_rows(self) -> int:
        # A block costs a call for each derived column, and holds only a few columns of results.
        return min(_LONG_BLOCK, 4 * BLOCK_CELLS // sum(each.columns.size for each in self.batches))

    def of(self, rows: Rows, block: slice) -> Scored:
        axes, known = self.axes, self.leverages or Leverages(np.zeros(rows.design.n_rows))
        roots, copies = axes.scales(rows, block)
        new_axes = axes.inverse[:, known.n_axes :] if self.power else axes.inverse[:, :0]
        slopes = [batch.slopes.T for batch in self.batches]
        coef = np.column_stack([axes.inverse @ axes.effects, *slopes, new_axes])
        part = rows.design.take(block)
        explained = axes.times(part, slice(None), coef).T
        residuals = rows.target[block] - axes.means[-1] - axes.remainders[-1] - explained[0]
        squares = known.squares[block]
        squares += np.square(explained[len(explained) - new_axes.shape[1] :]).sum(axis=0)
        room = axes.level**2 + squares + rows.design.absorbed_leverage(block)
        if roots is not None:
            residuals, room = residuals * roots, room * roots**2
        room, start = 1 - room, 1
        scores = np.empty((self.width, len(residuals)))
        for batch, out in zip(self.batches, self._by_batch(scores), strict=True):
            columns = batch.columns.ravel()
            if part.sparse is None:
                new = np.asarray(part.dense).T[part.stored[columns]]
            else:
                new = part.select(columns).block(slice(None)).T
            new -= axes.means[columns, None]
            new -= explained[start : (start := start + len(columns))]
            new -= axes.remainders[columns, None]
            if roots is not None:
                new *= roots
            new = new.reshape(*batch.columns.shape, -1)
            # A stack of 1 x 1 products is far slower than broadcasting.
            times: Any = np.multiply if new.shape[1] == 1 else np.matmul
            new = times(batch.corners, new)
            own, n_fitted = new[:, -batch.df :], new.shape[1] - batch.df * self.is_score
            fitted = new[:, :n_fitted]
            if n_fitted:
                left = times(batch.effects[:, None, :n_fitted], fitted)
                np.subtract(residuals, left, out=left)
            else:
                left = np.tile(residuals, (len(new), 1, 1))
            if self.power:
                _divide_by_room(left, room, fitted, own, self.power)
            np.multiply(own, left, out=out)
        return Scored(scores.T, copies, np.empty((0, len(axes.effects) + 1)))

    def products(self, values: Array) -> Array:
        return np.concatenate(
            [
                np.vecdot(own[:, None], own[:, :, None]) if own.shape[1] == 1 else own @ own.mT
                for own in self._by_batch(values.T)
            ],
            axis=None,
        )

    def wald(self, meat: Meat, df_resid: float, floor: float) -> Iterator[Array]:
        """Yield each batch's Wald statistics, NaN if undefined. ``df_resid`` is the shared one."""
        start = 0
        for batch in self.batches:
            (count, added), df = batch.effects.shape, batch.df
            covariances = meat.products[start : (start := start + count * df**2)]
            covariances = np.nan_to_num(covariances * meat.scale(df_resid - added))
            variances, rotations = np.linalg.eigh(covariances.reshape(count, df, df))
            is_real = variances > np.maximum(ROUNDING_SHARE * variances[:, -1:], floor)
            is_real &= meat.n_clusters is None or df < meat.n_clusters
            gaps = (batch.effects[:, None, -df:] @ rotations)[:, 0]
            yield (gaps**2 / np.where(is_real, variances, np.nan)).sum(axis=1)

    def _by_batch(self, scores: Array) -> Iterator[Array]:
        """Split a row for each tested axis into each batch's models, axes and observations."""
        start = 0
        for batch in self.batches:
            count = len(batch.columns)
            own = scores[start : (start := start + count * batch.df)]
            yield own.reshape(count, batch.df, scores.shape[1])


def _divide_by_room(
    residuals: Array, shared_room: Array, new: Array, own: Array, power: float
) -> None:
    """Divide by a power of 1 - leverage. A model whose test needs a row with none gets NaN."""
    room = np.square(new) if new.shape[1] == 1 else np.einsum("mar,mar->mr", new, new)[:, None]
    np.subtract(shared_room, room, out=room)
    if room.min() < 1 - FULL_LEVERAGE:
        is_exact = room < 1 - FULL_LEVERAGE
        is_needed = (own**2).sum(axis=1, keepdims=True) > ROUNDING_SHARE
        room[is_exact] = np.where(is_needed[is_exact], np.nan, np.inf)
    residuals /= room if power == 1 else room**power
