"""The rows' scores, whose sums of products are the meat of every robust covariance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import CELL_COST, Rows
from ..._linalg.threads import blocks
from ..least_squares.axes import Axes
from ..least_squares.sandwich import Sandwich

# A row with this leverage is fitted exactly whatever its target. Leverages have 11 digits.
FULL_LEVERAGE = 1 - 1e-10
# Each residual is divided by this power of 1 - leverage, which gives 0/0 for such a row.
LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}
# Each block adds a p x p product to a total, which is only cheap beside this many rows' work.
_MIN_BLOCK_ROWS = 512


class Scored(NamedTuple):
    """A row of scores for each row, and the coordinates of those that cannot have any."""

    values: Array
    copies: Array
    leverage_one_rows: Array


class Meat(NamedTuple):
    """Summed products of scores. With a ``numerator``, they are to be scaled by it over the df."""

    products: Array
    leverage_one_rows: Array
    numerator: float | None = None
    n_clusters: int | None = None
    max_lag: int | None = None
    two_way_counts: tuple[int, ...] = ()
    # Effects that are nested in the clusters cost no df.
    nested_df: int = 0

    def scale(self, df_resid: float) -> float:
        if self.numerator is None:
            return 1.0
        # With no df the covariance is zero, which counts as unknown.
        return self.numerator / df if (df := df_resid + self.nested_df) > 0 else 0.0

    def sandwich(self, df_resid: float, floor: float = 0.0) -> Sandwich:
        covariance = self.products * self.scale(df_resid)
        return Sandwich(
            covariance,
            self.leverage_one_rows,
            self.n_clusters,
            self.max_lag,
            floor,
            self.two_way_counts,
        )


@dataclass(frozen=True)
class Scores:
    """The scores along a model's own axes. ``columns`` are the only ones to read, if not all."""

    axes: Axes
    power: float = 0.0
    columns: Array | None = None

    @property
    def width(self) -> int:
        return len(self.axes.effects) + 1

    @property
    def least_rows(self) -> int:
        """The fewest rows that are worth a block."""
        return 0

    def work(self, rows: Rows) -> float:
        # Coordinates cost twice as much as the symmetric product of the scores.
        return rows.design.n_rows * rows.design.n_columns * 3 * (CELL_COST + len(self.axes.effects))

    def of(self, rows: Rows, block: slice) -> Scored:
        values, residuals, copies = self.axes.observe(rows, block)
        exact = values[:0]
        if self.power:
            leverage = self.axes.leverage(rows, block, values)
            exact = values[is_exact := leverage > FULL_LEVERAGE]
            residuals /= np.where(is_exact, np.inf, 1 - leverage) ** self.power
        values *= residuals[:, None]
        return Scored(values, copies, exact)

    def products(self, values: Array) -> Array:
        return np.dot(values.T, values)

    def meat(self, products: Array, numerator: float | None, **facts: Any) -> Meat:
        return Meat(products, np.empty((0, len(self.axes.effects) + 1)), numerator, **facts)


def observation_blocks(rows: Rows, span: slice, least: int = 0) -> Iterator[slice]:
    return blocks(span, max(2 * rows.design.block_rows, _MIN_BLOCK_ROWS, least))
