"""The names and levels of the input columns."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, TypeGuard

from ..formula.variables import Variable
from ..messages import quoted
from ..plain_state import PlainState
from .imputation import Imputation
from .levels import Factor

# Why a column is ignored, and what to do if it is wanted.
EMPTY, IDENTIFIER, ROW_INDEX = "empty", "identifier or free text", "row index"
_TO_USE = {
    EMPTY: "Fill it in",
    IDENTIFIER: 'If it holds categories, say so with astype("category")',
    ROW_INDEX: "If it is a predictor, rename it",
}


class MixedKindsError(ValueError):
    """A column is numbers in one chunk and a category in another. ``like`` has the categories."""

    like: "Schema"


def unused_name(name: str, taken: Container[str]) -> str:
    """Put a generated name in parentheses, if it is already in use."""
    while name in taken:
        name = f"({name})"
    return name


def _is_integer(value: Any) -> TypeGuard[int]:
    return isinstance(value, Integral) and not isinstance(value, bool)


def as_list(columns: Any, parameter: str) -> list[Any]:
    if isinstance(columns, str | Integral):
        return [columns]
    if not isinstance(columns, Iterable):
        raise TypeError(f"{parameter} takes column names or positions, not {columns!r}.")
    return list(columns)


@dataclass(frozen=True)
class Schema(PlainState):
    """Input columns by position. ``labels`` is None unless the table had text column names."""

    n_inputs: int
    labels: tuple[str, ...] | None = None
    factors: Mapping[int, Factor] = field(default_factory=dict)
    # For a subset of unnamed columns: where they stood in the whole table.
    origins: tuple[int, ...] | None = None
    # A table's column labels, if they are not text.
    keys: tuple[Any, ...] | None = None
    # Columns of the table that were named as the target, the weights or the groups.
    set_aside: frozenset[str] = frozenset()
    # The only inputs that are read and checked, if not all are.
    read: tuple[int, ...] | None = None
    # Why some of the others are not: the reason, by position.
    ignored: Mapping[int, str] = field(default_factory=dict)
    # How missing values were imputed and rare levels pooled.
    imputation: Imputation | None = None
    # How many cells of each input were imputed.
    imputed: Mapping[int, int] = field(default_factory=dict)
    # The factors that are read as numbers too, as k is in k + C(k).
    numeric_and_categorical: frozenset[int] = frozenset()
    # The numbers that were read from dates. No others take dates in new rows.
    dates: frozenset[int] = frozenset()
    # The columns of the groups that are inputs too. They serve only to list the products.
    unlisted: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def factors_as_given(self) -> Mapping[int, Factor]:
        """The factors before any imputation, in the rows that it was learned from."""
        if self.imputation is None:
            return self.factors
        return {j: self.imputation.factors[j].given for j in self.factors}

    @property
    def positions_read(self) -> Sequence[int]:
        return range(self.n_inputs) if self.read is None else self.read

    @property
    def ignored_by_name(self) -> dict[str, str]:
        return {self.name(j): reason for j, reason in self.ignored.items()}

    def refuse_ignored(self, name: str, parameter: str) -> None:
        if reason := self.ignored_by_name.get(name):
            raise ValueError(
                f"{parameter} names {name!r}, a column that is ignored ({reason}). "
                f"{_TO_USE[reason]}, or else leave it out of {parameter}."
            )

    @property
    def indicated(self) -> list[int]:
        """The numbers that get the term missing(x)."""
        return sorted(self.imputation.indicated or ()) if self.imputation else []

    @property
    def only_factors(self) -> list[int]:
        """The inputs that are not read as numbers."""
        return [j for j in self.factors if j not in self.numeric_and_categorical]

    def factor_of(self, variable: Variable) -> Factor | None:
        position = self.position_by_name[variable.input]
        is_number = position in self.numeric_and_categorical and not variable.is_category
        return None if is_number else self.factors.get(position)

    def name(self, position: int) -> str:
        if self.labels is not None:
            return self.labels[position]
        return f"x{position if self.origins is None else self.origins[position]}"

    def names(self, positions: Iterable[int] | None = None) -> list[str]:
        return list(map(self.name, range(self.n_inputs) if positions is None else positions))

    @property
    def intercept_name(self) -> str:
        """The label of the intercept's row, which gives way to a column of that name."""
        return unused_name("intercept", self.labels or ())

    def select(self, positions: Sequence[int]) -> "Schema":
        """Return the schema of these input columns, under the names that they have here."""
        factors = {i: self.factors[j] for i, j in enumerate(positions) if j in self.factors}
        imputation = self.imputation and self.imputation.select(positions)
        imputed = {i: self.imputed[j] for i, j in enumerate(positions) if j in self.imputed}
        both = frozenset(i for i, j in enumerate(positions) if j in self.numeric_and_categorical)
        dates = frozenset(i for i, j in enumerate(positions) if j in self.dates)
        own: dict[str, Any] = {"imputation": imputation, "imputed": imputed, "dates": dates}
        if self.labels is None:
            origins = positions if self.origins is None else [self.origins[j] for j in positions]
            own["origins"] = tuple(origins)
            own["keys"] = self.keys and tuple(self.keys[j] for j in positions)
        else:
            own["labels"] = tuple(self.names(positions))
        return Schema(len(positions), factors=factors, numeric_and_categorical=both, **own)

    def reading(self, positions: Sequence[int]) -> "Schema":
        """Return the schema of the same table, of which only these inputs are read."""
        factors = {j: self.factors[j] for j in positions if j in self.factors}
        numeric_and_categorical = self.numeric_and_categorical.intersection(positions)
        return replace(
            self,
            factors=factors,
            read=tuple(positions),
            numeric_and_categorical=numeric_and_categorical,
        )

    def serving(self, variables: Iterable[Variable]) -> "Schema":
        """Read an input as only a number or only a category, if these variables use only that."""
        uses = {(self.position_by_name[v.input], v.is_category) for v in variables}
        numbers = {j for j in self.numeric_and_categorical if (j, False) in uses}
        only_numbers = {j for j in numbers if (j, True) not in uses}
        factors = {j: factor for j, factor in self.factors.items() if j not in only_numbers}
        return replace(
            self, factors=factors, numeric_and_categorical=frozenset(numbers - only_numbers)
        )

    def with_references(self, references: Mapping[str, Any]) -> "Schema":
        """Put these inputs' levels first, where they occur. None leaves an input as it is."""
        factors = dict(self.factors)
        for position, factor in self.factors.items():
            if (level := references.get(self.name(position))) is not None:
                factors[position] = factor.starting_with(level)
        return replace(self, factors=factors)

    def positions(self, columns: Any, parameter: str, also: Iterable[str] = ()) -> list[int]:
        """Look up one column or several, given by name, position or integer label."""
        found = []
        for column in as_list(columns, parameter):
            position = None
            if isinstance(column, str):
                position = self.position_by_name.get(column)
            elif _is_integer(column):
                position = self._position_of_integer(int(column), parameter)
            if position is None and isinstance(column, str) and column in self.set_aside:
                raise ValueError(
                    f"{parameter} names {column!r}, which is no predictor: it is the target, the "
                    f"weights, the groups, the exposure or absorbed. Leave it out of {parameter}."
                )
            if position is None:
                raise ValueError(
                    f"{parameter} names {column!r}, which is not a column of X. Use a position "
                    f"from 0 to {self.n_inputs - 1} or one of {quoted([*also, *self.names()])}."
                )
            self.refuse_ignored(self.name(position), parameter)
            found.append(position)
        return found

    def _position_of_integer(self, number: int, parameter: str) -> int | None:
        labelled = self._position_by_key.get(number)
        if not -self.n_inputs <= number < self.n_inputs:
            return labelled
        position = number % self.n_inputs
        if labelled not in (None, position):
            raise ValueError(
                f"{parameter} names {number}, which is ambiguous: it is the label of one column "
                f"and the position of another. Write {self.name(labelled)!r} for the column "
                f"labelled {number} or {self.name(position)!r} for position {number}, or give X "
                "text labels: X.columns = X.columns.astype(str)."
            )
        return position

    def refuse_contrast(self, items: list[Any]) -> None:
        """Refuse, as the columns of a joint test, what may be meant as a contrast."""
        numbers = [item for item in items if _is_integer(item)]
        are_columns = all(isinstance(item, str) or _is_integer(item) for item in items)
        has_both_signs = len(numbers) == len(items) and len({n < 0 for n in numbers}) > 1
        if not are_columns or has_both_signs or len(set(numbers)) < len(numbers):
            raise ValueError(
                f"features holds {quoted(items)}, which looks like a contrast or a mask. f_test "
                "tests that whole columns are zero: list each once, by name or by position from "
                f"0, such as {self.names(range(min(self.n_inputs, 2)))}. To test that a and b "
                'have equal coefficients, use a regression\'s contrast({"a": 1, "b": -1}).'
            )

    @cached_property
    def _position_by_key(self) -> dict[Any, int]:
        return {key: j for j, key in enumerate(self.keys or ())}

    @cached_property
    def position_by_name(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names())}

    def check_same_columns(self, other: "Schema") -> None:
        keys_differ = self.keys and other.keys and self.keys != other.keys
        if self.n_inputs != other.n_inputs or self.labels != other.labels or keys_differ:
            mine, theirs = self.keys or self.names(), other.keys or other.names()
            raise ValueError(
                f"The columns differ: {quoted(mine)} against {quoted(theirs)}. "
                "Every chunk needs the same columns in the same order."
            )

    def __add__(self, other: "Schema") -> "Schema":
        self.check_same_columns(other)
        if mixed := (self.factors.keys() ^ other.factors.keys()) | (
            self.numeric_and_categorical ^ other.numeric_and_categorical
        ):
            error = MixedKindsError(
                f"Column {quoted(self.names(mixed))} holds numbers in one chunk and categories "
                "in another. Give it the same type in every chunk: for levels, "
                'astype("category").'
            )
            error.like = replace(
                self,
                factors={**self.factors, **other.factors},
                numeric_and_categorical=self.numeric_and_categorical
                & other.numeric_and_categorical,
                dates=self.dates | other.dates,
            )
            raise error
        if self.imputation != other.imputation:
            raise ValueError(
                "These chunks had their gaps filled or their levels pooled in different ways. "
                "Give every chunk to one estimator's partial_fit, with the same missing and "
                "min_frequency."
            )
        return replace(
            self,
            factors={j: mine + other.factors[j] for j, mine in self.factors.items()},
            keys=self.keys or other.keys,
            set_aside=self.set_aside | other.set_aside,
            dates=self.dates | other.dates,
            imputed=dict(Counter(self.imputed) + Counter(other.imputed)),
        )
