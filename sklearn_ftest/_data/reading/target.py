"""What y holds: one column of numbers, several, or classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from ..._linalg.arrays import Array
from ..formula.variables import Function, Variable
from ..messages import quoted, warn
from ..table.column_types import unwrapped
from ..table.levels import Factor, warn_of_spellings
from ..table.read_column import Coded, read_column
from ..table.schema import Schema
from ..table.table import Table
from ..table.text_checks import check_classes, check_text
from .features import as_frame
from .row_values import as_column, check_length, read_numbers

T = TypeVar("T")

# Each class or target costs a row and a column of the moments.
_MAX_CLASSES, _MAX_TARGETS = 1000, 2000
# So few whole numbers may be labels.
_MOST_LABELS = 20
LOG_LINKED = "nonnegative", "positive"
FOR_TWO_CLASSES = "For a yes/no target, use FTestLogisticRegression or FTestLogisticSelector."


@dataclass(frozen=True)
class Targets:
    """The names of the columns of y, and its classes if it holds any.

    ``labels`` has the values of a numeric y, if they may be class labels. An array has no
    name of its own, so it may stand for any target. ``has_integer_type`` matters only with labels.
    ``values`` has those of one numeric y, if there are at most two. ``spellings`` has, by its key,
    each class of a binary target as y gave it: with its type, and with any spaces around it.
    ``function`` is what a formula applies to y, such as "log", before anything is fitted.
    """

    names: tuple[str, ...]
    classes: Factor | None = None
    labels: frozenset[int] | None = None
    is_named: bool = True
    has_integer_type: bool = False
    values: frozenset[float] | None = None
    spellings: dict[str, Any] = field(default_factory=dict, compare=False)
    function: str | None = None

    @property
    def name(self) -> str:
        name = ", ".join(self.names)
        return f"{self.function}({name})" if self.function else name

    @property
    def is_single(self) -> bool:
        """Whether y is one column of numbers."""
        return self.classes is None and len(self.names) == 1

    @property
    def description(self) -> str:
        if self.classes is not None:
            return "classes"
        return "one numeric target" if self.is_single else f"{len(self.names)} targets"

    @property
    def n_responses(self) -> int:
        return len(self.names) if self.classes is None else max(len(self.classes.levels) - 1, 1)

    def class_labels(self) -> Array:
        """Return the classes of a binary target, such that they equal y's own values."""
        assert self.classes is not None
        return label_array([self.spellings[key] for key in self.classes.keys])

    def columns(self, target: Array) -> dict[str, Array]:
        if len(self.names) == 1:
            return {self.names[0]: target}
        return dict(zip(self.names, target.T, strict=True))

    def responses(self, target: Array) -> Array:
        """Return what is regressed: numbers, or indicators of all classes but the first."""
        if self.classes is None or len(self.classes.levels) <= 2:
            return target
        return (target[:, None] == np.arange(1, len(self.classes.levels))).astype(np.float64)

    def counted_in(self, target: Array) -> "Targets":
        """Return the same classes, with their counts in these rows."""
        if self.classes is None:
            return self
        known = target[~np.isnan(target)].astype(np.intp)
        counts = np.bincount(known, minlength=len(self.classes.levels))
        return replace(self, classes=replace(self.classes, counts=tuple(counts.tolist())))

    def __add__(self, other: "Targets") -> "Targets":
        if self.description != other.description:
            raise ValueError(
                f"Some chunks hold {self.description}, and others {other.description}. Give y "
                'the same type and columns in each, or pass target="classes" throughout.'
            )
        are_renamed = self.is_named and other.is_named and self.names != other.names
        if are_renamed or self.function != other.function:
            names = sorted([self.name, other.name])
            raise ValueError(f"The chunks have different targets: {quoted(names)}.")
        classes = None
        if self.classes is not None and other.classes is not None:
            classes = self.classes + other.classes
            _check_count(classes, self.name)
        labels = _union(self.labels, other.labels, _MOST_LABELS)
        values = _union(self.values, other.values, 2)
        named = self if self.is_named else other
        # In pandas, a chunk of integers with a missing value arrives as floats.
        is_integer = self.has_integer_type or other.has_integer_type
        named = replace(named, spellings=other.spellings | self.spellings)
        return replace(
            named, classes=classes, labels=labels, has_integer_type=is_integer, values=values
        )


def label_array(labels: Sequence[Any]) -> Array:
    """NumPy's own scalars keep their type, and Python's text stays in objects, as in a table."""
    return np.array(labels, object if {str, bytes} & set(map(type, labels)) else None)


def sklearn_order(labels: Array) -> Array:
    """Return the order of ``np.unique``, which scikit-learn's metrics assume."""
    try:
        return np.argsort(labels)
    except TypeError:
        return np.argsort(labels.astype(str))


def _union(a: frozenset[T] | None, b: frozenset[T] | None, most: int) -> frozenset[T] | None:
    return None if a is None or b is None or len(a | b) > most else a | b


UNNAMED = Targets(("y",), is_named=False)


def indicator_weights(old: Factor, new: Factor) -> Array:
    """Return the matrix that turns ``[1, indicators]`` into the indicators of more classes."""
    # A lone class has one indicator, of zeros.
    weights = np.zeros((max(len(old.levels), 2), len(new.levels)))
    first, *others = new.places(old)
    weights[0, first], weights[1 : len(old.levels), first] = 1.0, -1.0
    weights[range(1, len(old.levels)), others] = 1.0
    return weights[:, 1:]


def read_targets(y: Any, name: str, kind: str, X: Any, table: Table) -> tuple[Array, Targets]:
    """Return y as numbers, or as each row's place among the classes, with NaN where missing.

    ``kind`` is a selector's ``target``, or "single" for one column of numbers only, or
    "amounts" for one column of numbers that may be a category, or "binary" for two classes.
    Those that are `LOG_LINKED` are single too.
    """
    targets = _named(y, name, table)
    name, subject = targets.name, f"The target {targets.name!r}"
    kind = "single" if kind in LOG_LINKED else kind
    if columns := _several_columns(y):
        if kind in ("single", "amounts", "classes", "binary"):
            raise ValueError(_needs_one_column(subject, len(columns), kind))
        if len(columns) > _MAX_TARGETS:
            raise ValueError(
                f"{subject} has {len(columns):,} columns, and the limit is {_MAX_TARGETS:,} "
                "targets. Use fewer, such as their leading principal components."
            )
        names = _distinct_names([label for label, _ in columns])
        numbers = [_read_one_of_several(*column, kind, X, table) for column in columns]
        return np.column_stack(numbers), Targets(names)
    column = as_column(y, subject, X)
    if _is_category(column) and kind == "single":
        raise ValueError(
            f"{subject} is a category, and a regression needs numbers. If its levels are amounts, "
            f"convert it with astype(float). {FOR_TWO_CLASSES} To choose columns for more classes, "
            "use FTestForwardSelector."
        )
    values = column
    if kind in ("auto", "classes", "binary"):
        values = read_column(column, subject, as_factor=None if kind == "auto" else True)
    if not isinstance(values, Coded):
        if kind == "auto" and _has_integer_type(y):
            targets = replace(targets, has_integer_type=True)
        return _read_amounts(column, subject, X, table), targets
    check_length(len(values.codes), subject, table)
    if kind == "binary":
        if len(values.factor.levels) > _MAX_CLASSES:
            check_two_classes(values.factor, name)
        targets = replace(targets, spellings=_spellings(column, values))
    # Text raises no doubt once the user has said that it holds classes.
    classes = replace(values.factor, is_text=False) if kind != "auto" else values.factor
    _check_text(classes, name, is_whole=False)
    _check_count(classes, name)
    return np.where(values.codes < 0, np.nan, values.codes), replace(targets, classes=classes)


def _spellings(column: Any, coded: Coded) -> dict[str, Any]:
    examples = np.empty(len(coded.factor.levels) + 1, dtype=np.intp)
    examples[coded.codes] = np.arange(len(coded.codes))
    return dict(zip(coded.factor.keys, np.asarray(column[examples[:-1]]), strict=True))


def _read_amounts(values: Any, subject: str, X: Any, table: Table) -> Array:
    try:
        return read_numbers(values, subject, X, table)
    except ValueError as error:
        seen = pd.Series(np.asarray(values)).dropna().map(str)
        if seen.nunique() != 2 or pd.to_numeric(seen, errors="coerce").notna().any():
            raise
        raise ValueError(f"{error} {FOR_TWO_CLASSES}") from None


def check_two_classes(classes: Factor, name: str) -> None:
    levels = classes.levels
    if len(levels) == 1:
        raise ValueError(
            f"The target {name!r} has only one class, {quoted(levels)}, in the rows that count. A "
            "logistic model needs rows of both outcomes."
        )
    if len(levels) == 2:
        return
    if any(isinstance(level, float | np.floating) for level in levels):
        raise ValueError(
            f"Unknown label type: the target {name!r} is continuous, with {len(levels):,} values. "
            "Use FTestLinearRegression or FTestForwardSelector. For shares of trials, give a row "
            'to each outcome, with its count as sample_weight and weight_type="frequency".'
        )
    raise ValueError(
        f"Only binary classification is supported. The target {name!r} has {len(levels):,} "
        f"classes: {quoted(levels)}. Merge them into two, or use "
        'FTestForwardSelector(target="classes") before a classifier.'
    )


def _named(y: Any, name: str, table: Table) -> Targets:
    """Tell a column that is called "y" from values that have no name."""
    if name != UNNAMED.name or name in table.schema.set_aside:
        return Targets((name,))
    own = getattr(_only_column(y), "name", None)
    return Targets((own,)) if isinstance(own, str) and own else UNNAMED


def _only_column(y: Any) -> Any:
    frame = as_frame(y)
    return y if frame is None or len(frame.columns) != 1 else next(frame.iter_columns())


def _has_integer_type(y: Any) -> bool:
    """Ask y as it was given, since integers beside a missing value are read as floats."""
    column = unwrapped(_only_column(y))
    if not isinstance(column, np.ndarray):
        column = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(column, nw.Series) and column.dtype != nw.Object:
        return column.dtype.is_integer() or column.dtype.is_decimal()  # As DuckDB's sums are.
    return pd.api.types.infer_dtype(np.asarray(column).ravel()) == "integer"


def _read_one_of_several(label: Any, values: Any, kind: str, X: Any, table: Table) -> Array:
    subject = f"The target {label!r}"
    column = as_column(values, subject, X)
    if _is_category(column) and kind != "numeric":
        raise ValueError(
            f"{subject} is a category, but several targets must be numbers. Select for it alone, "
            'code it with pd.get_dummies, or pass target="numeric" if its levels are amounts.'
        )
    return read_numbers(column, subject, X, table)


def _is_category(column: Any) -> bool:
    return isinstance(column, nw.Series) and column.dtype in (nw.Categorical, nw.Enum)


def kind_under(function: str | None, kind: str) -> str:
    """Return how y is read if a formula applies this function to it."""
    if function and kind in ("classes", "binary"):
        raise ValueError(
            f"The formula takes the {function}() of the target, but the target is read as classes. "
            "Write only its name before the ~."
        )
    if function and kind in LOG_LINKED:
        raise ValueError(
            f"The formula takes the {function}() of the target, but the model already takes the "
            "log of its mean. Write only its name before the ~."
        )
    return {"auto": "single", "numeric": "amounts"}.get(kind, kind) if function else kind


def transformed(target: Array, name: str, function: str) -> tuple[Array, Targets]:
    """Return the function of a formula's target, in the rows that count."""
    (values,) = Variable(name, (Function(function),)).columns(target)
    return values, Targets((name,), function=function)


def settled(target: Array, targets: Targets, kind: str) -> tuple[Array, Targets]:
    """Describe the rows that count: forget classes that they lack, and note few values."""
    if targets.classes is not None:
        coded = Coded(targets.classes, target.astype(np.intp)).take(slice(None))
        return coded.codes.astype(np.float64), replace(targets, classes=coded.factor)
    if not targets.is_single:
        return target, targets
    # The first values rule out most targets, at no cost.
    first = set(target[: 2 * _MOST_LABELS].tolist())
    if len(first) > 2 and not (kind == "auto" and _may_be_labels(first)):
        return target, targets
    if len(values := pd.unique(target)) <= 2:
        targets = replace(targets, values=frozenset(values.tolist()))
    if kind == "auto" and _may_be_labels(values):
        targets = replace(targets, labels=frozenset(map(int, values)))
    return target, targets


def _may_be_labels(values: set[float] | Array) -> bool:
    return len(values) <= _MOST_LABELS and all(value.is_integer() for value in values)


def _warn_of_labels(targets: Targets) -> None:
    labels = sorted(targets.labels or ())
    if len(labels) < 3:
        return
    is_run = labels[-1] - labels[0] == len(labels) - 1
    if targets.has_integer_type or (is_run and labels[0] == 0):
        listed = f"{labels[0]} to {labels[-1]}" if is_run else ", ".join(map(str, labels))
        warn(
            f"The target {targets.name!r} holds exactly the integers {listed}, which are read as "
            'numbers. If they are class labels, pass target="classes". If they are amounts, '
            'pass target="numeric".'
        )


def check_kind(targets: Targets, kind: str) -> None:
    """Refuse moments that were made for another kind of target."""
    if kind == "single" and not targets.is_single:
        raise ValueError(
            f"These moments are of {targets.description}, and a regression needs one numeric "
            "target. Make them from such a target, or use FTestForwardSelector."
        )
    has_classes = targets.classes is not None
    if (kind == "classes" and not has_classes) or (kind == "numeric" and has_classes):
        raise ValueError(
            f"These moments are of {targets.description}, but target={kind!r}. Pass the same "
            "target to Moments.from_data."
        )


def check_whole(targets: Targets, kind: str, *, is_partial: bool) -> None:
    """Apply the checks that no single chunk of rows could settle."""
    name, classes = targets.name, targets.classes
    if kind == "auto":
        _warn_of_labels(targets)
    if classes is None:
        return
    if kind == "auto" and not _are_labels_in_digits(classes):
        check_classes(classes, name)
    warn_of_spellings(classes.levels, f"The target {name!r} has {len(classes.levels):,} classes")
    if _are_labels_in_digits(classes) and kind == "auto":
        warn(
            f"The target {name!r} holds numbers stored as text, which are read as classes. If "
            'they are amounts, convert them with pd.to_numeric. If not, pass target="classes".'
        )
    if is_partial:
        return
    _check_text(classes, name, is_whole=True)
    if len(classes.levels) == 1:
        raise ValueError(
            f"The target {name!r} has only one class, {quoted(classes.levels)}, in the rows that "
            "count. Selection needs at least two."
        )
    if max(classes.counts) == 1:
        raise ValueError(
            f"The target {name!r} has a different class in each row. If it holds amounts, give "
            'it as numbers, with target="numeric".'
        )
    if rare := [level for level, n in zip(classes.levels, classes.counts, strict=True) if n == 1]:
        warn(
            f"The target {name!r} has classes of only one row: {quoted(rare)}. A column can be "
            "chosen for being extreme in that row alone. Merge or drop such classes."
        )


def _are_labels_in_digits(classes: Factor) -> bool:
    if not classes.is_text or len(classes.levels) > _MOST_LABELS:
        return False
    return all(str(level).removeprefix("-").isdecimal() for level in classes.levels)


def _check_text(classes: Factor, name: str, *, is_whole: bool) -> None:
    if _are_labels_in_digits(classes):
        return
    try:
        check_text(Schema(1, (name,), {0: classes}), is_whole=is_whole)
    except ValueError as error:
        raise ValueError(f'{error} For the target, target="classes" says so too.') from None


def _check_count(classes: Factor, name: str) -> None:
    if len(classes.levels) > _MAX_CLASSES:
        raise ValueError(
            f"The target {name!r} has {len(classes.levels):,} classes, and the limit is "
            f'{_MAX_CLASSES:,}. Merge some, or give it as numbers with target="numeric".'
        )


def _several_columns(y: Any) -> list[tuple[Any, Any]]:
    """Return the label and the values of each column of y, unless it has only one."""
    if sparse.issparse(y):
        raise ValueError("The target cannot be a sparse matrix. Convert it with y.toarray().")
    if isinstance(y, pd.DataFrame):
        return list(y.items()) if y.shape[1] > 1 else []
    if (frame := as_frame(y)) is not None:
        columns = [(column.name, column.to_native()) for column in frame.iter_columns()]
        return columns if len(columns) > 1 else []
    values = np.asarray(y) if isinstance(y, list | tuple) else y
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return []
    return [(f"y{j}", column) for j, column in enumerate(np.asanyarray(values).T)]


def _distinct_names(labels: list[Any]) -> tuple[str, ...]:
    names = tuple(map(str, labels))
    if len(set(names)) == len(names):
        return names
    return tuple(f"{name} ({j})" for j, name in enumerate(names))


def _needs_one_column(subject: str, n_columns: int, kind: str) -> str:
    fault = f"{subject} should be a 1d array, but has {n_columns} columns."
    if kind == "binary":
        return f"{fault} Give one column of labels."
    if kind == "classes":
        return f'{fault} With target="classes", give one column of labels.'
    return f"{fault} Fit one target at a time, or use FTestForwardSelector to choose for all."


def check_amounts(target: Array, name: str, kind: str) -> None:
    """Refuse what a target that is "nonnegative" or "positive" cannot hold."""
    if (is_negative := target < 0).any():
        raise ValueError(
            f"The target {name!r} is negative in {is_negative.sum():,} row(s), such as "
            f"{target[is_negative][0]:g}, and a log link needs counts or amounts. Correct or "
            "leave out those rows, or use FTestLinearRegression."
        )
    if kind == "positive" and (n_zeros := np.count_nonzero(target == 0)):
        raise ValueError(
            f"The target {name!r} is 0 in {n_zeros:,} row(s), which the gamma family cannot fit. "
            'Use family="tweedie" with a power below 2, or leave those rows out.'
        )
