"""What every source of rows can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any, ClassVar, TypeVar, cast

from ..reading.ignored_columns import Evidence, Ignoring, UnsettledError
from ..reading.named_columns import names_among
from ..reading.sample import Sample, read_sample
from ..table.schema import Schema
from .answers import NUMBERS, Answer
from .checksum import Checksum, merged_with_checksum, with_checksum

T = TypeVar("T")


def _evidence(sample: Sample) -> Evidence:
    return Evidence.of(sample.table, sample.target, sample.schema.ignored)


@dataclass(eq=False)
class Source(ABC):
    """X with its target, weights and groups, and how to read them (see `read_sample`)."""

    X: Any
    y: Any = None
    sample_weight: Any = None
    groups: Any = None
    missing: str = "raise"
    like: Schema | None = None
    is_chunk: bool = False
    formula: str | None = None
    target: str = "single"
    # Columns that `map` hands on as they are, whether or not the model reads them.
    keep: tuple[str, ...] = ()
    absorb: tuple[str, ...] = ()
    # Leaves some rows out of each chunk.
    keep_rows: Callable[[Sample], Sample] | None = None
    ignoring: Ignoring = field(default_factory=Ignoring)
    are_frequencies: bool = False
    exposure: str | None = None
    _ignoring: Ignoring | None = field(default=None, init=False)
    # Passes are compared only once a second one is announced, so that one alone costs nothing.
    _compares_passes: bool = field(default=False, init=False)
    _first_pass: Checksum | None = field(default=None, init=False)

    is_lazy: ClassVar[bool] = True

    def __post_init__(self) -> None:
        # Of rows that come only once, the later ones may fill a column or repeat its values.
        if self.can_reread and not self.is_chunk:
            of_rows = "chunk" if self.is_lazy else "whole"
            self._ignoring = replace(self.ignoring, of_rows=of_rows)

    def reduce(self, function: Callable[[Sample], T], merge: Callable[[list[T]], T]) -> T:
        """Apply a function to each chunk of rows, and merge the results in a fixed order."""
        if self.keep_rows is not None:
            function = partial(_after, self.keep_rows, function)
        try:
            return self._compared(function, merge)
        except UnsettledError:
            ignoring = cast(Ignoring, self._ignoring)
        survey = replace(self, missing="keep")
        survey._ignoring = of_all = replace(ignoring, of_rows="survey")  # noqa: SLF001
        evidence = survey.reduce(_evidence, partial(reduce, add))
        self._ignoring = replace(ignoring, known=of_all.reasons(evidence, self.formula))
        return self._compared(function, merge)

    def _compared(self, function: Callable[[Sample], T], merge: Callable[[list[T]], T]) -> T:
        if not self._compares_passes:
            return self._reduce(function, merge)
        result, checksum = self._reduce(
            partial(with_checksum, function), partial(merged_with_checksum, merge)
        )
        self._first_pass = self._first_pass or checksum
        self._first_pass.check_same(checksum)
        return result

    @abstractmethod
    def _reduce(self, function: Callable[[Sample], T], merge: Callable[[list[T]], T]) -> T: ...

    @abstractmethod
    def map(
        self, function: Callable[[Any], Any], width: int | None = None, answer: Answer = NUMBERS
    ) -> Any:
        """Apply a function to each chunk of X.

        It returns ``width`` columns, or else a number for each row, which is given as ``answer``.
        """

    @property
    @abstractmethod
    def header(self) -> Any:
        """A table or array in memory that has the columns of X."""

    @property
    def sample(self) -> Sample | None:
        """All the rows, if they are in memory."""
        return None

    @property
    def can_reread(self) -> bool:
        return True

    def reader(self, **named: Any) -> Callable[..., Sample]:
        """Return `read_sample` with this source's settings. ``named`` are its other arguments."""
        return partial(
            read_sample,
            **named,
            missing=self.missing,
            like=self.like,
            is_chunk=self.is_chunk or self.is_lazy,
            formula=self.formula,
            kind=self.target,
            absorb=self.absorb,
            ignoring=self._ignoring,
            are_frequencies=self.are_frequencies,
            exposure=self.exposure,
        )

    def _needed(self, schema: Schema | None) -> Collection[str] | None:
        """Name the columns that must be read, unless all must."""
        if schema is None or schema.labels is None:
            return None
        named = names_among(self.y, self.sample_weight, self.groups, self.exposure)
        # Until their kinds are known, columns are read before they are ignored.
        ignored = schema.names(schema.ignored) if self.like is None else ()
        return {*schema.names(schema.read), *ignored, *named, *self.keep, *self.absorb}

    def require_rereading(self, feature: str, otherwise: str = "") -> None:
        """Announce a second pass, before the first. It must then give the same rows."""
        self._compares_passes = self.is_lazy
        if not self.can_reread:
            raise ValueError(
                f"{feature} needs a second pass over the rows, but this stream can be read only "
                f"once. Pass a polars LazyFrame, a DuckDB relation or a table in memory{otherwise}."
            )

    def require_memory(self, feature: str) -> None:
        if self.is_lazy:
            raise TypeError(
                f"{feature} needs rows in memory, not a lazy table. Call compute() or collect() "
                "on the data, or on a sample of it: pl() in DuckDB, read_all() on an Arrow stream."
            )

    def require_sample(self, feature: str) -> Sample:
        self.require_memory(feature)
        return cast(Sample, self.sample)


def _after(first: Callable[[Sample], Sample], function: Callable[[Sample], T], sample: Sample) -> T:
    return function(first(sample))
