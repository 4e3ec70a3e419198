"""What stands in for missing values and rare levels, as learned from the training rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..plain_state import PlainState
from .levels import Factor


@dataclass(frozen=True)
class LevelMapping(PlainState):
    """The levels that a factor is coded with, where the training rows had those of ``given``.

    ``missing_level`` is the level of a missing cell, if those are imputed. If rare levels are
    pooled, all but ``levels`` become ``pool``, and ``rare`` lists those that the training rows had.
    """

    given: Factor
    levels: tuple[Any, ...]
    missing_level: str | None = None
    pool: Any = None
    rare: tuple[Any, ...] = ()

    def lacks(self, levels: Iterable[Any]) -> list[Any]:
        """Return those of the levels that were neither in the training rows nor made here."""
        made = self.missing_level, self.pool
        return [level for level in self.given.lacks(levels) if level not in made]


@dataclass(frozen=True)
class Imputation:
    """By position of the input: ``means`` stand in for missing numbers, unless that is None.

    The ``blank`` inputs had no value at all, so they are constant, whatever they hold later.
    The ``indicated`` get the term missing(x). That is None unless indicators were asked for.
    """

    means: tuple[float, ...] | None
    blank: frozenset[int]
    factors: Mapping[int, LevelMapping]
    min_frequency: int | None
    indicated: frozenset[int] | None = field(default=None, compare=False)

    @property
    def imputes(self) -> bool:
        return self.means is not None

    def select(self, positions: Sequence[int]) -> "Imputation":
        return replace(
            self,
            means=None if self.means is None else tuple(self.means[j] for j in positions),
            blank=frozenset(i for i, j in enumerate(positions) if j in self.blank),
            factors={i: self.factors[j] for i, j in enumerate(positions) if j in self.factors},
            indicated=self.indicated
            and frozenset(i for i, j in enumerate(positions) if j in self.indicated),
        )
