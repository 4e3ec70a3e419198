"""A model as the search sees it, and a move from one model to the next."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from ..._linalg.arrays import Array
from ..._linalg.index_sets import IndexSets
from ..._linalg.vectors import Vectors
from ..._stats.least_squares.solution import Solution
from .entry_scores import Candidates
from .parent_terms import Brought
from .residual_sscp import ResidualSSCP

Origin = TypeVar("Origin", Candidates, Solution)


class Move(NamedTuple):
    """The terms that enter and those that leave. Parents come before the term that brings them."""

    adds: tuple[int, ...]
    drops: tuple[int, ...]

    def applied_to(self, members: frozenset[int]) -> frozenset[int]:
        return frozenset(self.adds + self.drops).symmetric_difference(members)


@dataclass(slots=True)
class Effects(Generic[Origin]):
    """What would change if each term, on its own, entered a model or left it.

    ``values`` has a row for each response and a column for each design column. The squares of
    a term's values add up to its sum of squares. ``df`` is 0 for a term that would change
    nothing, or that cannot make this move. ``origin`` is what the values were computed from.
    A generated term's entry is scored given the parents that it has ``brought``.
    """

    values: Array
    df: Array
    origin: Origin
    brought: Brought | None = None

    @property
    def move_df(self) -> Array:
        """The rank that each term changes, with the parents that it brings."""
        return self.df if self.brought is None else self.df + self.brought.df


def with_hidden_df(df: Array, terms: IndexSets, vectors: Vectors) -> Array:
    """Add back, in place, the df of the columns that condensing took from a wide term."""
    if vectors.hidden_df(terms.columns):
        for term in df.nonzero()[0].tolist():
            df[term] += vectors.hidden_df(terms[term])
    return df


@dataclass(slots=True)
class State:
    """A set of terms, its fit, and the effects of the moves that the search may make from it.

    ``rss`` is the observed target's, and 0 in a perfect fit. A forward search keeps no
    ``removals``, and a backward one no ``entries``. ``residual_sscp`` is set only for several
    targets.
    """

    members: frozenset[int]
    rank: int
    df_resid: float
    rss: float
    residual_gram: Array
    entries: Effects[Candidates] | None
    removals: Effects[Solution] | None
    residual_sscp: ResidualSSCP | None = None

    @property
    def is_perfect(self) -> bool:
        return self.rss == 0
