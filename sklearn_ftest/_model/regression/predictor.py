"""`Predictor`: the part of a fit that predict, score and transform need."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import narwhals.stable.v2 as nw
import numpy as np

from ..._data.design.coding import Coding
from ..._data.design.matrix import design_of
from ..._data.design.new_rows import NewRows
from ..._data.design.ranges import overshoots
from ..._data.reading.absorbed import Labelled, read_absorbed
from ..._data.reading.features import read_table
from ..._data.reading.named_columns import values_of, without
from ..._data.reading.row_values import read_offset
from ..._data.reading.target import sklearn_order
from ..._data.sources import Source
from ..._data.sources.answers import Answer
from ..._data.table.schema import Schema
from ..._data.table.table import Table
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Design
from ..._stats.link import LINKS
from ..absorbing.fixed_effects import FixedEffects
from ..parameters.fit_options import FitOptions
from .limits import NO_LIMITS, Limits


class Line(NamedTuple):
    coef: Array
    intercept: float


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """``means`` are the training means of the coding's columns.

    ``line`` is in those columns, and ``reported`` in the uncentred ones that users see. Classes and
    several targets have neither. A selector chose ``positions`` of the whole ``table``. With
    ``classes``, the line gives the log odds of the second, and ``target_mean`` is its share.
    With a ``function``, the line, the mean and the limits are of that function of the target.
    They are for one unit of any ``exposure``.
    """

    coding: Coding
    means: Array
    line: Line | None = None
    reported: Line | None = None
    target_mean: float = np.nan
    table: Schema | None = None
    positions: list[int] | None = None
    limits: Limits = NO_LIMITS
    classes: Array | None = None
    effects: FixedEffects | None = None
    function: str | None = None
    exposure: str | None = None

    @property
    def schema(self) -> Schema:
        """The columns that were given to ``fit``."""
        return self.table or self.coding.schema

    @cached_property
    def needed(self) -> Schema:
        """The same, of which a new table with names must have only those that are read."""
        if self.table is None or self.table.labels is None:
            return self.schema
        return self.table.reading(self.positions or [])

    @property
    def sign(self) -> int:
        """-1 if the event is the first of scikit-learn's ``classes_``, and otherwise 1."""
        return -1 if self.classes is not None and sklearn_order(self.classes)[0] else 1

    @property
    def absorbed(self) -> tuple[str, ...]:
        return tuple(self.effects.by_name) if self.effects else ()

    @property
    def carried(self) -> tuple[str, ...]:
        """The columns that every prediction reads, though they are no inputs of the line."""
        names = self.absorbed if self.exposure is None else (self.exposure,)
        return tuple(name for name in names if name not in self.coding.schema.position_by_name)

    def offset(self, X: Any, table: Table, options: FitOptions) -> Array | float:
        """Return what the exposure adds to the line's value in these rows."""
        if self.exposure is None:
            return 0.0
        return read_offset(X, self.exposure, table, options.missing)

    def on_table(self, missing: str) -> "Predictor":
        """Return the predictor that reads the whole table, rather than the chosen columns."""
        if self.table is None:
            return self
        # An array is checked whole, as scikit-learn's own estimators check it.
        is_checked_whole = self.table.labels is None and missing == "raise"
        return self._reading_all if is_checked_whole else self._reading_chosen

    @cached_property
    def _reading_all(self) -> "Predictor":
        return self._within(self.schema)

    @cached_property
    def _reading_chosen(self) -> "Predictor":
        return self._within(self.schema.reading(self.positions or []))

    def _within(self, schema: Schema) -> "Predictor":
        own = self.coding.schema
        factors = {schema.position_by_name[own.name(j)]: f for j, f in own.factors.items()}
        schema = replace(schema, factors={**schema.factors, **factors})
        return self.with_coding(self.coding.within(schema))

    def with_coding(self, coding: Coding) -> "Predictor":
        return replace(self, coding=coding, table=None, positions=None)

    def new_rows(self, options: FitOptions) -> NewRows:
        return NewRows(
            self.coding, self.means, options.missing, options.handle_unknown, self.limits.inputs
        )

    def evaluate(
        self,
        table: Table,
        offset: Array | float = 0.0,
        absorbed: Mapping[str, Labelled] | None = None,
    ) -> Array:
        """Predict checked rows. A level not seen in the fit takes its term's mean."""
        coef, intercept = cast(Line, self.line)
        design = design_of(table, self.coding, self.means, self.limits.inputs)
        prediction = design.dot(coef)
        prediction += intercept + offset
        if self.limits.bend is not None:
            trends, excess = self.beyond(table, design, absorbed or {})
            prediction += sum(trends.values()) - excess
        if self.limits.target is not None:
            np.clip(prediction, *self.limits.target, out=prediction)
        return prediction

    def beyond(
        self, table: Table, design: Design, absorbed: Mapping[str, Labelled]
    ) -> tuple[dict[int, Array], Array]:
        """Return what straight terms add to the held rows, by place, and what the bend gives up."""
        if (bend := self.limits.bend) is None:
            return {}, np.zeros(table.n_rows)
        slopes = cast(Line, self.line).coef - bend.coef
        moves = overshoots(table, self.coding, self.limits.inputs)
        trends = {j: slopes[self.coding.columns[j]] * values for j, values in moves.items()}
        values = design.dot(bend.coef) + bend.intercept
        for name, column in absorbed.items():
            places = column.among(cast(FixedEffects, self.effects).by_name[name].index)
            values += np.append(bend.effects[name], 0.0)[places]
        held = values.clip(*bend.range) if bend.range else values
        return trends, values - bend.shares(moves) * held

    def in_units(self, values: Array) -> Array:
        """Take values from the line's scale back to the target's."""
        return LINKS[self.function].inverse(values) if self.function else values

    def predict(self, table: Table, options: FitOptions, absorbed: Mapping[str, Labelled]) -> Array:
        """Predict on the line's scale. The options handle unseen levels and missing values."""
        new_rows = self.new_rows(options)
        new_rows.report_unseen(table)
        with np.errstate(invalid="ignore", over="ignore"):
            effects = self.effects.terms(absorbed, options).values() if self.effects else ()
            prediction = self.evaluate(table, sum(effects), absorbed)
            # A bad number shows in the product, unless its coefficient is zero or it is clipped.
            shows = (
                self.coding.product_list is None
                and not table.coded
                and self.limits.target is None
                and cast(Line, self.line).coef.all()
            )
            if not shows or not np.isfinite(prediction.sum()):
                prediction[new_rows.incomplete_rows(table)] = np.nan
        return prediction


def predict(predictor: Predictor, source: Source, options: FitOptions, answer: Answer) -> Any:
    """Predict each chunk of a source: at once in memory, and otherwise lazily."""
    chunk = partial(_predict_chunk, predictor, options)
    source.absorb = predictor.absorbed
    if not source.keep:
        return source.map(chunk, answer=answer)
    for name in source.keep:
        if name in answer.names:
            raise ValueError(f"keep names {name!r}, which is the result's own column. Rename it.")
        values_of(source.header, name, "keep")
    unread = cast(Schema, source.like).set_aside.difference(predictor.carried)
    beside = partial(_beside, chunk, answer, source.keep, unread)
    return source.map(beside, len(source.keep) + len(answer.names))


def _beside(
    predict: Callable[[Any], Array],
    answer: Answer,
    keep: tuple[str, ...],
    unread: Collection[str],
    X: Any,
) -> Any:
    kept = nw.from_native(X).select(keep)
    columns = answer.columns(predict(without(X, unread)), kept.implementation)
    return kept.with_columns(columns).to_native()


def _predict_chunk(predictor: Predictor, options: FitOptions, X: Any) -> Array:
    schema = predictor.coding.schema
    table = read_table(without(X, schema.set_aside), schema)
    prediction = predictor.predict(table, options, read_absorbed(X, predictor.absorbed))
    prediction += predictor.offset(X, table, options)
    return predictor.in_units(prediction if predictor.sign > 0 else -prediction)
