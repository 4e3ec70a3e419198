"""`Essentials`: the part of a fit that predict, score and transform need."""

from dataclasses import dataclass, replace
from functools import cached_property

from .._data.coding import Coding
from .._data.new_rows import NewRows
from .._data.schema import Schema
from .._linalg.arrays import Array
from .equation import Equation
from .options import Options


@dataclass(frozen=True, eq=False, repr=False)
class Essentials:
    """``schema`` is that of the whole table, of which a selector chose ``positions``.

    ``means`` are those of the coding's columns. Classes and several targets have no ``equation``.
    ``reported`` has its coefficients and intercept as users see them, for uncentred columns.
    """

    schema: Schema
    positions: list[int] | None
    coding: Coding
    means: Array
    equation: Equation | None
    reported: tuple[Array, float] | None

    def of_regression(self, coding: Coding) -> "Essentials":
        """Return those of a selector's regression, which reads rows by this coding."""
        equation = self.equation and replace(self.equation, coding=coding)
        return Essentials(coding.schema, None, coding, self.means, equation, self.reported)

    def new_rows(self, options: Options) -> NewRows:
        return NewRows(self.coding, self.means, options.missing, options.handle_unknown)

    def table_equation(self, missing: str) -> Equation | None:
        """Return the equation, in the form that reads the whole table that was fitted."""
        if self.positions is None or self.equation is None:
            return self.equation
        # An array is checked whole, as scikit-learn's own estimators check it.
        is_checked_whole = self.schema.labels is None and missing == "raise"
        return self._reading_all if is_checked_whole else self._reading_chosen

    @cached_property
    def _reading_all(self) -> Equation:
        return self._within(self.schema)

    @cached_property
    def _reading_chosen(self) -> Equation:
        return self._within(self.schema.reading(self.positions or []))

    def _within(self, schema: Schema) -> Equation:
        assert self.equation is not None
        own = self.coding.schema
        factors = {schema.position_by_name[own.name(j)]: f for j, f in own.factors.items()}
        schema = replace(schema, factors={**schema.factors, **factors})
        return replace(self.equation, coding=self.coding.within(schema))
