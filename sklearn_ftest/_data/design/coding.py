"""The design columns that the inputs make."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._linalg.index_sets import IndexSets, singles
from ..formula.syntax import respelled
from ..formula.variables import Product, Variable, product_key, product_name
from ..messages import quoted
from ..table.levels import Factor
from ..table.schema import Schema, as_list, unused_name
from .interactions import crossed
from .products import ProductList, main_effects

MAX_DESIGN_COLUMNS = 10_000
# A factor's input and the key of a level, or a number's variable and which column of it.
Part = tuple[str, str | int]


@dataclass(frozen=True)
class Coding:
    """The design columns of each product. Without a ``product_list``, the products are the inputs.

    A factor has a column for each level but its first. The main effects in ``full`` keep that
    too, to stand in for a missing intercept, as does a factor in a product that lacks its margin.
    In interactions, numbers are measured from their ``shifts``, so that an offset costs no
    digits; what users see is `uncentred`.
    """

    schema: Schema
    product_list: ProductList | None = None
    shifts: Mapping[str, float] = field(default_factory=dict)
    full: frozenset[int] = frozenset()

    @property
    def n_products(self) -> int:
        return len(self.product_list.products) if self.product_list else self.schema.n_inputs

    @cached_property
    def n_columns(self) -> int:
        return sum(self.widths) if self.product_list or self.schema.factors else self.n_products

    @cached_property
    def products(self) -> tuple[Product, ...]:
        if self.product_list is None:
            return main_effects(self.schema.names())
        return self.product_list.products

    @cached_property
    def factors(self) -> Mapping[int, int]:
        """The main effects that are factors: the position of each one's input."""
        if self.product_list is None:
            return {position: position for position in sorted(self.schema.factors)}
        mains = {i: p[0] for i, p in enumerate(self.products) if len(p) == 1}
        return {i: self.position(v) for i, v in mains.items() if self.factor_of(v) is not None}

    @cached_property
    def widths(self) -> list[int]:
        """How many columns each product has. They may be too many to list, or for int64."""
        widths = [1] * self.n_products
        if self.product_list is not None:
            widths = [math.prod(self.width(j, v) for v in p) for j, p in enumerate(self.products)]
        for place in self.factors:
            widths[place] = len(self.coded_levels(place))
        return widths

    @cached_property
    def columns(self) -> IndexSets:
        """The design columns of each product."""
        if self.product_list is None and not self.schema.factors:
            return singles(self.n_products)
        bounds = np.cumsum([0, *self.widths], dtype=np.intp)
        return IndexSets(np.arange(bounds[-1]), bounds)

    @cached_property
    def indicated(self) -> list[int]:
        """The inputs of which a product reads missing(x)."""
        products = self.product_list.products if self.product_list else ()
        return sorted({self.position(v) for p in products for v in p if v.is_indicator})

    def position(self, variable: Variable) -> int:
        return self.schema.position_by_name[variable.input]

    def factor_of(self, variable: Variable) -> Factor | None:
        return self.schema.factor_of(variable)

    def width(self, place: int, variable: Variable) -> int:
        """Return how many columns a variable has, in one product."""
        if (factor := self.factor_of(variable)) is None:
            return variable.width
        return max(len(factor.levels) - self.first_level(place, variable), 0)

    def first_level(self, place: int, variable: Variable) -> int:
        """Return 1 if a factor's first level has no column in this product, and otherwise 0.

        It has none if the product without the factor is there to serve it, as x serves x:g.
        """
        if self.factor_of(variable) is None or place in self.full:
            return 0
        if self.product_list is None or len(product := self.products[place]) == 1:
            return 1
        return int(product_key(product) - {variable.name} in self.product_list.place_by_key)

    def coded_levels(self, place: int) -> tuple[Any, ...]:
        """Return the levels that have a column, in a factor's main effect."""
        levels = self.schema.factors[self.factors[place]].levels
        return levels if place in self.full else levels[1:]

    def shift(self, place: int, variable: Variable) -> float:
        """Return what a variable is measured from, in one product."""
        is_centred = self.product_list is not None and place in self.product_list.centrable
        return self.shifts.get(variable.name, 0.0) if is_centred else 0.0

    def product_names(self, places: Iterable[int] | None = None) -> list[str]:
        if self.product_list is None:
            return self.schema.names(places)
        places = range(self.n_products) if places is None else places
        return [product_name(self.products[place]) for place in places]

    def column_names(self, input_names: Sequence[str] | None = None) -> list[str]:
        """Name the design columns. ``input_names`` replaces the names of the inputs."""
        names = self.schema.names() if input_names is None else list(input_names)
        if self.product_list is None and not self.factors:
            return names
        made: list[str] = []
        taken = set(names).difference(names[j] for j in self.schema.only_factors)
        for place, product in enumerate(self.products):
            parts = [self._variable_names(place, variable, names) for variable in product]
            is_input = len(product) == 1 and not product[0].functions and place not in self.factors
            for choice in crossed(parts):
                made.append(choice[0] if is_input else unused_name(":".join(choice), taken))
                taken.add(made[-1])
        return made

    def column_keys(self) -> list[frozenset[Part]]:
        """Say what each design column is, whatever the order of its variables."""
        parts = ([self.parts(place, v) for v in p] for place, p in enumerate(self.products))
        return [frozenset(choice) for lists in parts for choice in crossed(lists)]

    def parts(self, place: int, variable: Variable) -> list[Part]:
        """Say what each column of a variable is, in one product."""
        if (factor := self.factor_of(variable)) is None:
            return [(variable.name, k) for k in range(variable.width)]
        return [(variable.input, key) for key in factor.keys[self.first_level(place, variable) :]]

    def _variable_names(self, place: int, variable: Variable, names: list[str]) -> list[str]:
        name = replace(variable, input=names[self.position(variable)]).name
        factor = self.factor_of(variable)
        if factor is not None:
            levels = factor.levels[self.first_level(place, variable) :]
            return [f"{name}[{level}]" for level in levels]
        return [f"{name}[{k + 1}]" for k in range(variable.width)] if variable.is_curve else [name]

    def inputs_of(self, places: Iterable[int]) -> list[int]:
        """Return the positions of the inputs that these products read, each once, in order."""
        if self.product_list is None:
            return list(places)
        variables = (variable for place in places for variable in self.products[place])
        return list(dict.fromkeys(map(self.position, variables)))

    def find(self, features: Any, parameter: str, also: Iterable[str] = ()) -> list[int]:
        """Look up products by name, in any order of their variables, or inputs by position."""
        if self.product_list is None:
            return self.schema.positions(features, parameter, also)
        places, by_key = [], self.product_list.place_by_key
        by_name = {name: place for place, name in enumerate(self.product_names())}
        for name in as_list(features, parameter):
            if not isinstance(name, str):
                (name,) = self.schema.names(self.schema.positions([name], parameter))
            self.schema.refuse_ignored(name, parameter)
            place = by_key.get(frozenset([name]), by_name.get(name))
            if place is None:
                place = by_key.get(
                    frozenset(name.split(":")), by_key.get(frozenset(respelled(name)))
                )
            if place is None:
                raise ValueError(
                    f"{parameter} names {name!r}, which is not a term. Use one of "
                    f"{quoted([*also, *self.product_names()])}."
                )
            places.append(place)
        return places

    def for_model(self, intercept: bool) -> "Coding":
        """Without an intercept, the first factor stands in for it."""
        return self._to_fit(intercept, list(self.factors)[:1])

    def for_search(self, intercept: bool) -> "Coding":
        """Without an intercept, any factor may come to be the first in the model."""
        return self._to_fit(intercept, list(self.factors))

    def _to_fit(self, intercept: bool, stand_ins: list[int]) -> "Coding":
        coding = self
        if self.product_list is not None and self.product_list.categories:
            coding = replace(self, schema=self.schema.with_references(self.product_list.categories))
        if intercept:
            return coding
        # Centring a product adds a constant, which only an intercept can take up.
        return replace(coding, shifts={}, full=frozenset(stand_ins))

    def uncentred(self) -> "Coding":
        return replace(self, shifts={}) if self.shifts else self

    def select(self, places: Sequence[int]) -> "Coding":
        """Return the coding of these products, on the inputs that they read."""
        schema = self.schema.select(sorted(self.inputs_of(places)))
        full = frozenset(i for i, place in enumerate(places) if place in self.full)
        if self.product_list is None:
            return Coding(schema, full=full)
        product_list = self.product_list.select(places)
        centred = {variable.name for variable in product_list.centrable_variables}
        shifts = {name: shift for name, shift in self.shifts.items() if name in centred}
        return Coding(schema, product_list, shifts, full).within(schema)

    def within(self, schema: Schema) -> "Coding":
        """Return the same design, made from a table that has other inputs too."""
        if schema.numeric_and_categorical:
            schema = schema.serving(variable for product in self.products for variable in product)
        product_list = self.product_list or ProductList(self.products)
        return replace(self, schema=schema, product_list=product_list)

    def hands_on_constant(self, dropped: frozenset[int]) -> bool:
        """Without an intercept, the first factor leaves the constant to any factor that stays."""
        return bool(self.full & dropped) and not dropped.issuperset(self.factors)

    def check_width(self) -> None:
        """Refuse a design too wide for a p x p matrix."""
        if self.n_columns <= MAX_DESIGN_COLUMNS:
            return
        widest, cause = self.widths.index(max(self.widths)), ""
        if self.product_list is not None and self.product_list.generated:
            cause = ' (list fewer columns, as in interactions=["a", "b", "c"])'
        elif widest in self.factors:
            count = len(self.schema.factors[self.factors[widest]].levels)
            cause = f" ({self.product_names([widest])[0]!r} alone has {count:,} levels)"
        elif self.widths[widest] > 1:
            cause = f" ({self.product_names([widest])[0]!r} alone has {self.widths[widest]:,})"
        raise ValueError(
            f"X makes {self.n_columns:,} design columns{cause}, and the limit is "
            f"{MAX_DESIGN_COLUMNS:,} where all pairs of them are needed. Use fewer, or forward "
            'selection on rows in memory: FTestForwardSelector(direction="forward").fit(X, y).'
        )
