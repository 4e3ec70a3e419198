"""The products that make a design, where those are not simply the inputs."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..formula.variables import Product, Variable, product_key
from ..plain_state import PlainState


@dataclass(frozen=True)
class ProductList(PlainState):
    """Products, each after its parents. Those in ``generated`` were not asked for by name.

    ``categories`` has the inputs that a formula marks with C(), and any reference level.
    """

    products: tuple[Product, ...]
    generated: frozenset[int] = frozenset()
    categories: Mapping[str, Any] = field(default_factory=dict)
    n_pairs_left_out: int = 0

    @cached_property
    def place_by_key(self) -> dict[frozenset[str], int]:
        return {product_key(product): place for place, product in enumerate(self.products)}

    @cached_property
    def parents(self) -> dict[int, frozenset[int]]:
        """The products within each product: its margins, and the line that a curve bends."""
        parents = {}
        for place, product in enumerate(self.products):
            found = {self.place_by_key.get(key, place) for key in _keys_within(product)} - {place}
            if found:
                parents[place] = frozenset(found)
        return parents

    @cached_property
    def centrable(self) -> frozenset[int]:
        """The interactions that have all their margins, and so span the same when centred."""
        return frozenset(
            place
            for place, product in enumerate(self.products)
            if len(product) > 1 and all(key in self.place_by_key for key in _margin_keys(product))
        )

    @property
    def centrable_variables(self) -> list[Variable]:
        return list(dict.fromkeys(v for j in sorted(self.centrable) for v in self.products[j]))

    def select(self, places: Sequence[int]) -> "ProductList":
        generated = frozenset(i for i, place in enumerate(places) if place in self.generated)
        return ProductList(tuple(self.products[j] for j in places), generated, self.categories)


def main_effects(names: Sequence[str]) -> tuple[Product, ...]:
    return tuple((Variable(name),) for name in names)


def _margin_keys(product: Product) -> Iterator[frozenset[str]]:
    for size in range(1, len(product)):
        yield from map(product_key, itertools.combinations(product, size))


def _keys_within(product: Product) -> Iterator[frozenset[str]]:
    forms = [[None, v.name, v.argument.name] if v.is_curve else [None, v.name] for v in product]
    for names in itertools.product(*forms):
        yield frozenset(name for name in names if name is not None)
