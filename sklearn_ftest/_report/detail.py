"""How much a summary shows: its decimals, intervals, figures and terms."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from .._model.parameters.checks import check_choice, check_number
from . import numbers
from .document import Column, Number, Section
from .names import listed

_MOST_DIGITS = 15
_LEAST_P_DIGITS = 3


@dataclass(frozen=True)
class Detail:
    """Without ``digits`` numbers print as in R, and without ``confidence`` no interval does.

    The others are as the user gave them to ``summary``.
    """

    digits: int | None = None
    confidence: float | None = None
    columns: Any = None
    labels: Any = None
    keep: Any = None
    layout: str = "stacked"
    stars: Any = None

    def __post_init__(self) -> None:
        digits = self.digits
        is_whole = isinstance(digits, Integral) and not isinstance(digits, bool)
        if digits is not None and not (is_whole and 1 <= digits <= _MOST_DIGITS):
            raise ValueError(
                f"digits must be None or a whole number from 1 to {_MOST_DIGITS}; got {digits!r}."
            )
        if self.confidence is not None:
            check_number(self.confidence, "confidence", 0, 1, closed=False)
        check_choice(self.layout, "layout", ("stacked", "wide"))
        if self.stars is not None and not (
            isinstance(self.stars, Collection)
            and all(isinstance(level, Real) and 0 < float(level) < 1 for level in self.stars)
        ):
            raise ValueError(
                "stars must list levels between 0 and 1, such as (0.1, 0.05, 0.01), or be () for "
                f"no stars; got {self.stars!r}."
            )

    @property
    def star_levels(self) -> list[float]:
        return sorted({0.05, 0.01, 0.001} if self.stars is None else set(self.stars), reverse=True)

    @property
    def is_wide(self) -> bool:
        return self.layout == "wide"

    @property
    def level(self) -> float:
        return self.confidence or 0.95

    @property
    def figures(self) -> list[str]:
        return [] if self.columns is None else listed(self.columns, "columns", '["coef", "ci"]')

    @property
    def is_brief(self) -> bool:
        """Whether the user chose figures or terms, and so wants one table."""
        return self.columns is not None or self.keep is not None

    def figure(self, value: float) -> str:
        """Format a number that stands in a line of text."""
        return self.cell(numbers.significant(value))

    def cell(self, cell: str) -> str:
        """Give a figure the decimals that were asked for. Counts and text stay as they are."""
        if isinstance(cell, numbers.PValue):
            if self.digits is None and self.labels is None and not (self.is_brief or self.is_wide):
                return cell
            return numbers.bounded_p(cell.value, max(self.digits or 0, _LEAST_P_DIGITS))
        if self.digits is None or not isinstance(cell, Number) or isinstance(cell, numbers.Count):
            return cell
        return numbers.fixed([cell.value], self.digits)[0]

    def rounded(self, sections: list[Section]) -> list[Section]:
        return [replace(s, columns=list(map(self._column, s.columns))) for s in sections]

    def _column(self, column: Column) -> Column:
        return replace(column, cells=list(map(self.cell, column.cells)))
