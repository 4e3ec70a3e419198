"""What each column adds to the others, for the added-variable plot."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..._data.reading.sample import Sample
from ..._stats.added_variable import AddedVariable, added_variables
from ..inference.tables import term_table
from ..regression.base import Model
from .selection import Selection
from .tables import excluded_table


class Panel(NamedTuple):
    """A design column's name, the inputs that it is adjusted for, and the residuals."""

    name: str
    given: list[str]
    residuals: AddedVariable


def panels(
    record: Model | Selection, sample: Sample, features: Any, given: Any, limit: int
) -> list[Panel]:
    if isinstance(record, Selection):
        model = record.require_model("AddedVariableDisplay")
        in_model = record.terms.places(record.path.chosen)
    else:
        model, in_model = record, list(range(record.coding.n_products))
    null_model = model.fit.null_model
    coding = record.terms.coding.for_model(null_model.intercept).uncentred()
    held = in_model if given is None else coding.find(given, "given")
    if features is not None:
        shown = coding.find(features, "features")
    elif coding.n_columns > limit:  # One category must not take every panel.
        shown = sorted(_ranked(record), key=lambda j: coding.columns.widths[j] > 1)
    else:
        shown = in_model if len(in_model) == coding.n_products else _ranked(record)
    pairs = list(islice(((j, column) for j in shown for column in coding.columns[j]), limit))
    columns, names = np.array([column for _, column in pairs], int), coding.column_names()
    others = coding.columns.columns_of(frozenset(held))
    found = added_variables(sample.rows(coding), columns, others, null_model)
    return [
        Panel(names[column], coding.product_names(k for k in held if k != j), residuals)
        for (j, column), residuals in zip(pairs, found, strict=True)
    ]


def _ranked(record: Model | Selection) -> list[int]:
    """Return the places of the products, the most telling first."""
    if isinstance(record, Model):
        return record.terms.places(np.argsort(term_table(record)["p"].to_numpy(), kind="stable"))
    table = excluded_table(record).assign(term=record.path.excluded.terms)
    runners_up = table[table["df"] > 0].sort_values("p", kind="stable")["term"]
    return record.terms.places([*record.path.chosen, *runners_up])
