"""The stored form of a table's columns, their coding and their moments."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._data.design.coding import Coding
from ..._data.design.products import ProductList
from ..._data.design.ranges import ColumnRange
from ..._data.design.terms import Terms
from ..._data.formula.variables import Function, Variable
from ..._data.preprocessing.specification import DesignSpec
from ..._data.reading.target import Targets
from ..._data.table.imputation import Imputation, LevelMapping
from ..._data.table.levels import Factor
from ..._data.table.missing_values import DroppedRows
from ..._data.table.schema import Schema
from ..._linalg.arrays import Array
from ..._linalg.r_factor import Absorbed, Counts, RFactor
from ..._stats.link import LINKS
from ..moments import Moments, stored_text
from .envelope import dumps, require
from .fields import (
    ARRAY,
    BOOL,
    INT,
    INT_SET,
    PLAIN,
    VALUE,
    VALUES,
    Codec,
    Field,
    Stored,
    each,
    optional,
    pairs,
    record,
)
from .values import memory_order

_NO_LEVELS = Factor((), ())
_COUNT_BY_KEY = pairs(VALUE, Codec(int, int))


def _write_after(known: Sequence[Any], values: Sequence[Any]) -> int | list[Any]:
    """Return values as a list, or only their number if ``known`` starts with them."""
    stored = VALUES.write(values)
    # Compared as text, since 1, 1.0 and True are equal.
    is_known = repr(stored) == repr(VALUES.write(known[: len(values)]))
    return len(values) if is_known else stored


def _read_after(known: tuple[Any, ...], stored: int | list[Any]) -> tuple[Any, ...]:
    if isinstance(stored, list):
        return VALUES.read(stored)
    require(stored <= len(known), "two lists of a category's levels")
    return known[:stored]


def _write_factor(known: Factor, factor: Factor) -> Stored:
    return {
        "levels": _write_after(known.levels, factor.levels),
        "counts": _write_after(known.counts, list(map(int, factor.counts))),
        "declared": _write_after(factor.levels, factor.declared),
        "text": bool(factor.is_text),
    }


def _read_factor(known: Factor, stored: Stored) -> Factor:
    levels = _read_after(known.levels, stored["levels"])
    counts = _read_after(known.counts, stored["counts"])
    require(len(levels) == len(counts), "a category's levels and counts")
    return Factor(levels, counts, _read_after(levels, stored["declared"]), stored["text"])


def _factor(known: Factor = _NO_LEVELS) -> Codec:
    return Codec(partial(_write_factor, known), partial(_read_factor, known))


def _level_mapping(coded: Factor) -> Codec:
    levels = Codec(partial(_write_after, coded.levels), partial(_read_after, coded.levels))
    return record(
        LevelMapping,
        Field("given", _factor(coded)),
        Field("levels", levels),
        Field("gap", PLAIN, attribute="missing_level"),
        Field("pool", VALUE),
        Field("rare", VALUES),
    )


def _imputation(factors: Mapping[int, Factor]) -> Codec:
    def rule_of(position: int) -> Codec:
        return _level_mapping(factors.get(position, _NO_LEVELS))

    relabellings = Codec(
        lambda rules: [[int(j), rule_of(j).write(rule)] for j, rule in rules.items()],
        lambda stored: {j: rule_of(j).read(rule) for j, rule in stored},
    )
    return record(
        Imputation,
        Field("means", optional(VALUES)),
        Field("blank", INT_SET),
        Field("factors", relabellings),
        Field("min_frequency", VALUE),
        Field("indicated", optional(INT_SET)),
    )


def _checked_schema(**fields: Any) -> Schema:
    schema = Schema(**fields)
    n_inputs, factors = schema.n_inputs, schema.factors
    require(schema.labels is None or len(schema.labels) == n_inputs, "the inputs and their names")
    require(all(0 <= j < n_inputs for j in factors), "the inputs and their categories")
    require(
        schema.numeric_and_categorical <= factors.keys(),
        "the categories and those that are numbers too",
    )
    require(all(0 <= j < n_inputs for j in schema.ignored), "the inputs and those ignored")
    return schema


SCHEMA = record(
    _checked_schema,
    Field("n_inputs", INT),
    Field("names", optional(each(PLAIN)), attribute="labels"),
    Field("factors", pairs(VALUE, _factor())),
    Field("origins", optional(each(INT))),
    Field("keys", optional(VALUES)),
    Field("set_aside", Codec(sorted, frozenset)),
    Field("read", optional(each(INT))),
    Field("ignored", pairs(INT, PLAIN)),
    Field(
        "mending",
        lambda factors: optional(_imputation(factors)),
        given="factors",
        attribute="imputation",
    ),
    Field("imputed", _COUNT_BY_KEY),
    Field("twofold", INT_SET, attribute="numeric_and_categorical"),
    Field("dates", INT_SET),
)


def _write_variable(variable: Variable) -> list[Any]:
    functions = ([name, VALUES.write(parameters)] for name, parameters in variable.functions)
    return [variable.input, *functions]


def _read_variable(stored: list[Any]) -> Variable:
    name, *functions = stored
    return Variable(name, tuple(Function(f, VALUES.read(values)) for f, values in functions))


_PRODUCT_LIST = record(
    ProductList,
    Field("products", each(each(Codec(_write_variable, _read_variable)))),
    Field("generated", INT_SET),
    Field("categories", pairs(VALUE, VALUE)),
    Field("pairs_left_out", INT, attribute="n_pairs_left_out"),
)
CODING = record(
    Coding,
    Field("schema", SCHEMA),
    Field("plan", optional(_PRODUCT_LIST), attribute="product_list"),
    Field("shifts", pairs(VALUE, VALUE)),
    Field("full", INT_SET),
)
_GROUPS = pairs(VALUE, each(INT, list))


def _write_terms(terms: Terms) -> Stored:
    groups = {name: terms.products[term] for name, term in terms.groups.items()}
    return {"coding": CODING.write(terms.coding), "groups": _GROUPS.write(groups)}


def _read_terms(stored: Stored) -> Terms:
    return Terms.grouped(CODING.read(stored["coding"]), _GROUPS.read(stored["groups"]))


TERMS = Codec(_write_terms, _read_terms)
ABSORBED = record(Absorbed, Field("df", INT), Field("nested_df", INT), Field("ss", VALUE))
_COUNTS = record(
    Counts,
    Field("n_rows", INT),
    Field("weight_sum", VALUE),
    Field("log_weight_sum", VALUE),
    Field("weighted", BOOL),
    Field("whole_weights", BOOL),
    Field("absorbed", ABSORBED),
)


def _is_upper(matrix: Array) -> Array:
    return np.triu(np.ones(matrix.shape, dtype=bool))


def _write_r_factor(r_factor: RFactor) -> Stored:
    matrix = r_factor.matrix
    return {
        "counts": _COUNTS.write(r_factor.counts),
        "origin": ARRAY.write(r_factor.origin),
        "height": len(matrix),
        "order": memory_order(matrix),
        "upper": ARRAY.write(matrix[_is_upper(matrix)]),
        "eps": ARRAY.write(r_factor.eps),
        "n_targets": int(r_factor.n_targets),
    }


def _read_r_factor(stored: Stored) -> RFactor:
    origin, upper, eps = (ARRAY.read(stored[name]) for name in ("origin", "upper", "eps"))
    height, width = stored["height"], len(origin) + 1
    size = height * width - height * (height - 1) // 2
    require(height <= width and len(upper) == size, "a triangle's shape and values")
    require(len(eps) == len(origin), "a triangle's columns and their precisions")
    matrix = np.zeros((height, width), order=stored["order"])
    matrix[_is_upper(matrix)] = upper
    return RFactor(_COUNTS.read(stored["counts"]), origin, matrix, eps, stored["n_targets"])


R_FACTOR = Codec(_write_r_factor, _read_r_factor)
_DROPPED_ROWS = record(
    DroppedRows,
    Field("n_rows", INT),
    Field("by_column", _COUNT_BY_KEY),
    Field("levels", pairs(VALUE, VALUES)),
    Field("n_weightless", INT),
    Field("weight", VALUE),
)
_LABELS = Codec(lambda labels: VALUES.write(sorted(labels)), each(VALUE, frozenset).read)


def _read_function(stored: Any) -> Any:
    require(stored in (None, *LINKS), "the target's function and those that formulas have")
    return stored


FUNCTION = Codec(PLAIN.write, _read_function)
_TARGETS = record(
    Targets,
    Field("names", each(PLAIN)),
    Field("classes", optional(_factor())),
    Field("labels", optional(_LABELS)),
    Field("named", PLAIN, attribute="is_named"),
    Field("integer_type", PLAIN, attribute="has_integer_type"),
    Field("values", optional(_LABELS)),
    Field("spellings", pairs(PLAIN, VALUE)),
    Field("function", FUNCTION),
)
_COLUMN_RANGES = Codec(
    lambda column_ranges: [
        [name, VALUES.write(column_range)] for name, column_range in sorted(column_ranges.items())
    ],
    lambda stored: {name: ColumnRange(*VALUES.read(values)) for name, values in stored},
)
_DESIGN_SPEC = record(
    DesignSpec,
    Field("formula", PLAIN),
    Field("interactions", VALUE),
    Field("curves", VALUE),
    Field("weights_count", BOOL),
    Field("imputes", BOOL),
    Field("indicates", BOOL),
    Field("min_frequency", VALUE),
)


def _checked_moments(coding: Coding, r_factor: RFactor | None, **fields: Any) -> Moments:
    if r_factor is not None:
        require(r_factor.n_columns == coding.n_columns, "the triangle and the design columns")
    return Moments(coding, r_factor, **fields)


MOMENTS = record(
    _checked_moments,
    Field("coding", CODING),
    Field("triangle", optional(R_FACTOR), attribute="r_factor"),
    Field("losses", _DROPPED_ROWS, attribute="dropped_rows"),
    Field("targets", _TARGETS),
    Field("extents", _COLUMN_RANGES, attribute="column_ranges"),
    Field("recipe", _DESIGN_SPEC, attribute="design_spec"),
    Field("target_range", optional(VALUES)),
)


@stored_text.register
def _moments_text(moments: Moments) -> str:
    return dumps("Moments", MOMENTS.write(moments))
