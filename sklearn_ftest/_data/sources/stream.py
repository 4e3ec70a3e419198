"""Lazy tables and streams: each batch is visited as it arrives, and then let go."""

from collections.abc import Callable, Collection, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

import narwhals.stable.v2 as nw
import numpy as np

from ..._linalg.threads import serial_blas
from ..reading.named_columns import names_among
from ..reading.sample import Sample, check_target_given
from ..table.levels import Factor, distinct
from ..table.read_column import Coded, read_column
from ..table.schema import Schema
from ..table.write_column import level_series
from .answers import NUMBERS, Answer
from .base import Source, T
from .batches import Batches, PolarsBatches


@dataclass
class DictionaryJoiner:
    """Reads one pass, so that each batch also declares the levels of the batches before it.

    Merging would otherwise sort the levels whenever two dictionaries happen to be sorted,
    and the reference level would depend on where the batches are cut.
    """

    read: Callable[[Any], Sample]
    # By the input's position, with None for the classes of y.
    _declared: dict[int | None, tuple[Any, ...]] = field(default_factory=dict)

    def __call__(self, batch: Any) -> Sample:
        sample = self.read(batch)
        factors = {j: self._joined(j, factor) for j, factor in sample.schema.factors.items()}
        table = replace(sample.table, schema=replace(sample.schema, factors=factors))
        targets = sample.targets
        if targets.classes is not None:
            targets = replace(targets, classes=self._joined(None, targets.classes))
        return replace(sample, table=table, targets=targets)

    def _joined(self, position: int | None, factor: Factor) -> Factor:
        if not factor.declared:
            return factor
        declared = self._declared.get(position, factor.declared)
        if declared != factor.declared:
            declared = tuple(distinct(declared + factor.declared).values())
        self._declared[position] = declared
        return replace(factor, declared=declared)


class StreamSource(Source):
    """A polars LazyFrame, a DuckDB relation or an Arrow stream, whose y is one of its columns."""

    X: Batches
    # How many rows the first pass gave.
    _n_rows: int | None = None

    @property
    def can_reread(self) -> bool:
        return self.X.can_reread

    @property
    def header(self) -> Any:
        return self.X.header

    def _reduce(self, function: Callable[[Sample], T], merge: Callable[[list[T]], T]) -> T:
        check_target_given(self.y)
        given = {"y": self.y, "sample_weight": self.sample_weight, "groups": self.groups}
        for parameter, argument in given.items():
            if argument is not None and not names_among(argument):
                raise TypeError(
                    f"With a lazy table or a stream, {parameter} must be the name of one of its "
                    f'columns, as in {parameter}="name". Add the values to it, or collect it.'
                )
        read = self.reader(**given)
        # Reading no rows refuses wrong names before any row is used up.
        names = self._needed(read(self.header).schema)
        if self.like is None and not isinstance(self.X, PolarsBatches):
            read = DictionaryJoiner(read)
        # Only results of equally many batches merge, so few are held, and few merged often.
        pending: list[tuple[int, T]] = []
        start = 0
        with closing(self._batches(names)) as batches:
            for batch in batches:
                try:
                    count, result = 1, function(read(batch))
                except ValueError as error:
                    if len(batch):
                        error.args = (f"In rows {start:,} to {start + len(batch) - 1:,}: {error}",)
                    raise
                while pending and pending[-1][0] == count:
                    count, result = 2 * count, merge([pending.pop()[1], result])
                pending.append((count, result))
                start += len(batch)
        return merge([result for _, result in pending])

    def map(
        self, function: Callable[[Any], Any], width: int | None = None, answer: Answer = NUMBERS
    ) -> Any:
        names = self._needed(self.like)
        if width is not None and not self.keep and self.like and self.like.imputation:
            function = partial(_in_steady_types, function, self.like)
        if isinstance(self.X, PolarsBatches):
            labelled = partial(_as_frame, function, answer) if width is None else function
            # Polars calls it later, outside the estimator's hold.
            return self.X.mapped(serial_blas(labelled), names)
        with closing(self._batches(names)) as batches:
            parts = [function(batch) for batch in batches]
        if width is None:
            return answer.array(np.concatenate(parts))
        return nw.concat([nw.from_native(part) for part in parts]).to_native()

    def _batches(self, names: Collection[str] | None) -> Generator[Any, None, None]:
        """Make one pass. A table without rows is one empty batch.

        Close it, or a traceback that someone keeps will hold the database open.
        """
        if self._n_rows is not None:
            self.require_rereading("This")
        n_rows = 0
        with closing(self.X.read(names)) as batches:
            for batch in batches:
                n_rows += len(batch)
                yield batch
        if not n_rows and not self.can_reread:
            raise ValueError(
                "The stream gave no rows. It can be read only once, so if it was read before, "
                "open it again."
            )
        if self._n_rows not in (None, n_rows):
            raise ValueError(
                f"The table gave {self._n_rows:,} rows in one pass and {n_rows:,} in the next. It "
                "changes, or can be read only once. Write it to a file or a table, and scan that."
            )
        self._n_rows = n_rows
        if not n_rows:
            yield self.header


def _in_steady_types(function: Callable[[Any], Any], schema: Schema, batch: Any) -> Any:
    """Imputation changes the type of a column only in those batches that needed it."""
    frame, factors = nw.from_native(function(batch)), schema.names(schema.only_factors)
    imputes = schema.imputation is not None and schema.imputation.imputes
    for name in frame.columns:
        if name in schema.set_aside:  # An absorbed column is not imputed.
            continue
        if name in factors:
            coded = cast(Coded, read_column(frame[name], name, as_factor=True))
            levels, library = coded.factor.levels, frame.implementation
            series = level_series(name, levels, coded.codes, library, nw.Categorical)
            frame = frame.with_columns(series)
        elif imputes and not frame[name].dtype.is_numeric():
            days = np.asarray(read_column(frame[name], name, as_factor=False), dtype=np.float64)
            frame = frame.with_columns(nw.new_series(name, days, backend=frame.implementation))
        elif imputes:
            frame = frame.with_columns(frame[name].cast(nw.Float64))
    return frame.to_native()


def _as_frame(function: Callable[[Any], Any], answer: Answer, batch: Any) -> Any:
    columns = answer.columns(function(batch), "polars")
    return nw.from_dict({column.name: column for column in columns}).to_native()
