"""The columns that ``signs`` names. A curve or an interaction could reverse their effects."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..design.coding import Coding
from ..design.products import ProductList
from ..formula.variables import Product
from ..table.schema import Schema, as_list


def signed_inputs(
    signs: Any, feature_groups: Any, products: tuple[Product, ...], schema: Schema
) -> set[str]:
    """Return the inputs of the products that are named: whole, in a group, or by a coefficient."""
    if not isinstance(signs, Mapping):
        return set()
    groups = feature_groups if isinstance(feature_groups, Mapping) else {}
    members = {str(name): columns for name, columns in groups.items()}
    # Without an intercept every level has a column, whichever is the reference.
    coding = Coding(schema, ProductList(products)).for_search(intercept=False)
    owners = (place for place, width in enumerate(coding.widths) for _ in range(width))
    by_coefficient = dict(zip(coding.column_names(), owners, strict=True))
    places = [by_coefficient[key] for key in signs if key in by_coefficient]
    for key in signs:
        for name in as_list(members.get(key, [key]), "feature_groups"):
            # Any other name is a generated term's, or a mistake that the search reports.
            with suppress(ValueError):
                places += coding.find([name], "signs")
    return {v.input for place in places for v in products[place] if not v.is_indicator}
