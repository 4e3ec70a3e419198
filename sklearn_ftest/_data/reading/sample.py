"""X, y and weights together: aligned, complete, and without rows of zero weight."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import OutOfRangeError, Rows
from ..design.coding import Coding
from ..design.matrix import design_of
from ..formula.expansion import check_predictors, formula_target, names_input, target_function
from ..table.impute import impute
from ..table.missing_values import DroppedRows, find_missing_values
from ..table.schema import Schema
from ..table.table import Table
from ..table.text_checks import check_text, warn_of_levels
from .absorbed import Labelled, read_absorbed
from .features import as_frame, read_unimputed
from .ignored_columns import Ignoring
from .named_columns import ColumnNames, check_one_target, names_among, values_of, without
from .row_values import (
    as_column,
    check_length,
    check_same_order,
    index_of,
    read_offset,
    read_weights,
)
from .spreadsheet_checks import check_layout
from .target import (
    LOG_LINKED,
    Targets,
    check_amounts,
    kind_under,
    read_targets,
    settled,
    transformed,
)


@dataclass(frozen=True)
class Sample:
    """The rows that count. ``used`` has their positions among those given, or None for all.

    Unless rows are being dropped, numbers are not yet checked for NaN: arithmetic on them
    does that at no cost, inside `explaining`.

    ``target`` has a column for each of several targets. For classes, it has each row's place
    among them, which `take` does not change. ``groups`` has one or two columns, which label all
    the rows given. ``offset`` is the log of any exposure.
    """

    table: Table
    target: Array
    targets: Targets
    weights: Array | None
    dropped_rows: DroppedRows
    n_given: int
    used: Array | None = None
    groups: tuple[Any, ...] | None = None
    absorbed: Mapping[str, Labelled] = field(default_factory=dict)
    offset: Array | None = None

    @property
    def schema(self) -> Schema:
        return self.table.schema

    @property
    def target_name(self) -> str:
        return self.targets.name

    @property
    def used_groups(self) -> tuple[Any, ...] | None:
        if self.groups is None or self.used is None:
            return self.groups
        return tuple(column[self.used] for column in self.groups)

    def rows(self, coding: Coding, means: Array | None = None) -> Rows:
        responses = self.targets.responses(self.target)
        return Rows(
            design_of(self.table, coding, means), responses, self.weights, offset=self.offset
        )

    def take(self, rows: Array | slice) -> "Sample":
        """Return these rows. A slice copies no numbers."""
        used = np.arange(self.table.n_rows) if self.used is None else self.used
        target = self.target[rows]
        return replace(
            self,
            table=self.table.take(rows),
            target=target,
            targets=self.targets.counted_in(target),
            weights=None if self.weights is None else self.weights[rows],
            offset=None if self.offset is None else self.offset[rows],
            used=used[rows],
            absorbed={
                name: own._replace(codes=own.codes[rows]) for name, own in self.absorbed.items()
            },
        )

    def select(self, positions: Sequence[int]) -> "Sample":
        return replace(self, table=self.table.select(positions))

    def places(self, positions: Array) -> Array:
        """Turn positions in the input into positions here, without the rows left out."""
        if self.used is None:
            return positions
        places = np.searchsorted(self.used, positions).clip(max=len(self.used) - 1)
        return places[self.used[places] == positions]

    def check_complete(self, *, in_full: bool = False) -> None:
        others = self.targets.columns(self.target)
        find_missing_values(self.table, others, in_full=in_full).refuse(self.table)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a failure of arithmetic on these rows into a message that names the column."""
        try:
            yield
        except OutOfRangeError:
            try:
                self.check_complete(in_full=True)
            except ValueError as error:
                raise error from None
            raise ValueError(
                "The weighted values are too large or too small to square in float64. Rescale "
                "the weights or the columns."
            ) from None


def read_sample(
    X: Any,
    y: Any,
    sample_weight: Any,
    missing: str,
    *,
    like: Schema | None = None,
    is_chunk: bool = False,
    groups: Any = None,
    formula: str | None = None,
    kind: str = "single",
    absorb: tuple[str, ...] = (),
    ignoring: Ignoring | None = None,
    are_frequencies: bool = False,
    exposure: str | None = None,
) -> Sample:
    """Read and check the arguments of a fit. Only a chunk may be left with no rows.

    ``y``, ``sample_weight`` and ``groups`` may name columns of X, which are then set aside,
    as the ``exposure`` and ``absorb`` are. The last three stay if the formula names them too.
    Besides "raise" and "drop", ``missing`` may be "keep", "impute" or "indicator", which leave out
    only the rows that lack a target or a weight. ``kind`` says how y is read (see `read_targets`).
    """
    check_target_given(y)
    kind = kind_under(function := target_function(formula), kind)
    beside = names_among(groups, exposure, *absorb)
    unlisted = frozenset(name for name in beside if _is_input(name, like, formula))
    name = _target_name(y)
    set_aside = names_among(y, sample_weight) | (beside - unlisted)
    if exposure in names_among(y):
        raise ValueError(f"{exposure!r} is both the exposure and y. Name the time or size at risk.")
    roles = {"y": y, "sample_weight": sample_weight}
    absorbed = read_absorbed(X, absorb, formula, roles)
    y, sample_weight = values_of(X, y, "y"), values_of(X, sample_weight, "sample_weight")
    groups = None if groups is None else _cluster_columns(X, groups, absorbed, is_chunk)
    if like is not None:
        set_aside |= like.set_aside
    elif formula is not None:
        set_aside |= names_among(formula_target(formula))
        check_predictors(formula, roles)
        check_one_target(X, y, formula_target(formula))
    table = read_unimputed(without(X, set_aside), like, formula, unlisted)
    if set_aside:
        table = replace(table, schema=replace(table.schema, set_aside=set_aside))
    target, targets = read_targets(y, name, kind, X, table)
    weights = None if sample_weight is None else read_weights(sample_weight, X, table)
    if weights is not None and are_frequencies:
        table = table.counted(weights)
    if like is None and ignoring is not None:
        table = ignoring.apply(X, table, target, formula)
    if like is None and not is_chunk:
        check_text(table.schema)
    for column in groups or ():
        check_length(len(column), "groups", table)
    others = targets.columns(target)
    if weights is not None:
        others["sample_weight"] = weights
    offset = None
    if exposure is not None:
        is_idle = np.isnan(target) if weights is None else np.isnan(target) | (weights == 0)
        others[exposure] = offset = read_offset(X, exposure, table, missing, is_idle)
    if table.schema.labels is not None and like is None:
        amounts = None if targets.classes else others[targets.names[0]]
        check_layout(X, table, amounts, is_chunk)
    target = target.astype(np.float64, copy=False)
    sample = Sample(
        table, target, targets, weights, DroppedRows(), table.n_rows, None, groups, absorbed, offset
    )
    # A row that lacks its level is like one that lacks its target, unless it is to be predicted.
    lacking = {name: own.codes < 0 for name, own in absorbed.items() if missing != "keep"}
    others |= {name: np.where(rows, np.nan, 0.0) for name, rows in lacking.items() if rows.any()}
    is_uneven = weights is not None and not (weights > 0).all()
    if (
        missing != "raise"
        or is_uneven
        or not others.keys().isdisjoint(absorbed)
        or np.count_nonzero(np.isnan(target))
        or any(c.codes.min(initial=0) < 0 for c in table.coded.values())
    ):
        sample = _rows_that_count(sample, others, missing, is_chunk)
    if not sample.table.n_rows and not is_chunk:
        raise ValueError(f"Found 0 sample(s) (shape=(0, {table.schema.n_inputs})): X has no rows.")
    if like is None and not is_chunk:
        warn_of_levels(sample.schema)
    if like is not None and like.imputation is not None:
        sample = replace(sample, table=impute(sample.table, like.imputation))
    target, targets = sample.target, sample.targets
    if kind in LOG_LINKED:
        check_amounts(target, targets.name, kind)
    if formula and function:
        target, targets = transformed(target, str(formula_target(formula)), function)
    target, targets = settled(target, targets, kind)
    if targets is sample.targets:
        return sample
    return replace(sample, target=target, targets=targets)


def check_target_given(y: Any) -> None:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")


def _is_input(name: str, like: Schema | None, formula: str | None) -> bool:
    if like is not None:
        return name in (like.labels or ())
    return formula is not None and names_input(formula, name)


def _cluster_columns(
    X: Any, groups: Any, absorbed: Mapping[str, Labelled], is_chunk: bool
) -> tuple[Any, ...]:
    """The clusters of an absorbed column are its levels, which a whole table has numbered."""
    columns = list(_group_columns(X, groups))
    for way, name in enumerate(groups if isinstance(groups, ColumnNames) else [groups]):
        if isinstance(name, str) and (own := absorbed.get(name)):
            columns[way] = own.labels if is_chunk or len(own.levels) == 1 else own.codes
    return tuple(columns)


def _group_columns(X: Any, groups: Any) -> tuple[Any, ...]:
    values = values_of(X, groups, "groups")
    frame = as_frame(values)
    shape = np.shape(nw.from_native(values, allow_series=True, pass_through=True))
    if not shape or shape[1:] not in ((), (1,), (2,)):
        raise ValueError(
            f"groups has shape {shape}, but clusters are one-way or two-way. Give one or two "
            "labels for each row, or the names of one or two columns."
        )
    if shape[1:] != (2,):
        return (as_column(values, "groups", X),)
    if frame is None:
        columns = list(np.asarray(values, dtype=getattr(values, "dtype", object)).T)
    else:
        check_same_order(index_of(X), index_of(values), "groups")
        columns = [column.to_native() for column in frame.iter_columns()]
    return tuple(as_column(column, "groups", None) for column in columns)


def _target_name(y: Any) -> str:
    name = y if isinstance(y, str) else getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _rows_that_count(
    sample: Sample, others: dict[str, Array], missing: str, is_chunk: bool
) -> Sample:
    table = sample.table
    missing_values = find_missing_values(table, others)
    if missing == "raise":
        missing_values.refuse(table)
    dropped = missing_values.rows if missing in ("raise", "drop") else missing_values.unfillable
    weights = np.ones(table.n_rows) if sample.weights is None else sample.weights
    weightless = ~dropped & (weights == 0)
    counts = ~dropped & ~weightless
    if counts.all():
        return sample
    if not counts.any() and not is_chunk:
        if dropped.all():
            found, fix = missing_values.describe(table), missing_values.remedies()
            raise ValueError(f"No complete row is left: there are {found} {fix}")
        raise ValueError("sample_weight is zero for every row. At least one must be positive.")
    # An empty row is not reported as dropped, so only its weight beyond one is counted.
    dropped_weight = np.nan_to_num(weights[dropped], nan=1.0).sum() - missing_values.empty.sum()
    lost = {j: column.take(np.flatnonzero(~counts)) for j, column in table.coded.items()}
    dropped_rows = DroppedRows(
        n_rows=int((dropped & ~missing_values.empty).sum()),
        by_column=missing_values.by_column,
        levels={table.schema.name(j): column.factor.levels for j, column in lost.items()},
        n_weightless=int(weightless.sum()),
        weight=float(dropped_weight),
    )
    return replace(sample.take(np.flatnonzero(counts)), dropped_rows=dropped_rows)
