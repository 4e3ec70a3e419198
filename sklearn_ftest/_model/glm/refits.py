"""Maximisations of the likelihood, run against a source's rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse

from ..._data.reading.sample import Sample
from ..._linalg.arrays import NO_COLUMNS, Array
from ..._linalg.design_matrix import Design, Rows
from ..._linalg.r_factor import Counts
from ..._stats.glm.newton import Job, NewtonSetup
from ..parameters.fit_options import FitOptions
from ..regression.passes import RowPasses
from ..regression.weights import resolve_weight_type

# Up to this many cells, a private copy as one matrix repays itself within a few passes. A model
# keeps it for its likelihood-ratio tests.
_FEW_CELLS = 2**20
# A sparse product costs as much as a dense one of so many cells: for the call, and for each entry.
_CELLS_PER_CALL, _CELLS_PER_ENTRY = 2**15, 8

T = TypeVar("T")
Request = tuple[Array, Callable[[Rows], Any]]


@dataclass(frozen=True)
class Refits:
    """Fits models of some of the design's columns.

    Few ``rows`` are a private copy, and need no ``passes``. Those of a large lazy table are None.
    """

    setup: NewtonSetup
    rows: Rows | None
    passes: RowPasses | None

    @classmethod
    def of(
        cls, passes: RowPasses, options: FitOptions, name: str, mean: float, counts: Counts
    ) -> "Refits":
        """Take a target of this name and mean."""
        assert options.family is not None
        if mean <= 0:
            raise ValueError(
                f"The target {name!r} is 0 in every row that counts, so it has no log mean. Check "
                "the column, or use more rows."
            )
        intercept, mean_weight = options.intercept, counts.weight_sum / counts.n_rows
        is_sampled = resolve_weight_type(options.weight_type, counts) == "precision"
        is_sampled &= options.cov_type != "nonrobust"
        copy = _private_copy(passes, counts.n_rows)
        rows = copy or passes.in_memory
        summed = partial(sum_over, rows, passes)
        setup = NewtonSetup(
            options.family,
            intercept,
            options.family.null_fit(mean, counts.weight_sum, intercept, summed),
            mean_weight,
            is_lazy=rows is None,
            scale=mean_weight if is_sampled else 1.0,
        )
        return cls(setup, rows, None if copy else passes)

    def run(self, jobs: Sequence[tuple[Array, Job[T]]]) -> list[T]:
        """Run each job on its own columns. Those of a lazy table share their passes."""
        if self.rows is not None:
            return [_run_alone(job, self.rows.select(columns)) for columns, job in jobs]
        assert self.passes is not None
        results: dict[int, T] = {}
        answers: dict[int, Any] = dict.fromkeys(range(len(jobs)))
        while True:
            requests = {}
            for i, answer in answers.items():
                try:
                    requests[i] = jobs[i][0], jobs[i][1].send(answer)
                except StopIteration as end:
                    results[i] = end.value
            if not requests:
                return [results[i] for i in range(len(jobs))]
            shares = self.passes.reduce(partial(_answer, list(requests.values())), _added)
            answers = dict(zip(requests, shares, strict=True))


def sum_over(
    rows: Rows | None,
    passes: RowPasses,
    function: Callable[[Rows], Any],
    columns: Array = NO_COLUMNS,
) -> Any:
    """Add up a function of the rows, which reads only these columns of the design."""
    if rows is not None:
        return function(rows)
    return passes.reduce(partial(_answer, [(columns, function)]), _added)[0]


def _run_alone(job: Job[T], rows: Rows) -> T:
    if isinstance(rows.design.dense, list) and _is_small(rows):
        rows = _fastest(_copied(rows))
    answer = None
    try:
        while True:
            answer = job.send(answer)(rows)
    except StopIteration as end:
        return end.value


def _private_copy(passes: RowPasses, n_rows: int) -> Rows | None:
    """Return all the rows in arrays of their own, unless they are many."""
    if (rows := passes.in_memory) is not None:
        return _fastest(_copied(rows)) if _is_small(rows) else None
    coding = passes.coding
    n_dense = coding.n_columns - sum(coding.widths[place] for place in coding.factors)
    if n_rows * max(n_dense, len(coding.factors)) > _FEW_CELLS:
        return None
    parts = passes.reduce(_copy_of_chunk, partial(reduce, add))
    designs = [part.design for part in parts]
    design = replace(designs[0], n_rows=n_rows, dense=np.vstack([each.dense for each in designs]))
    if design.sparse is not None:
        design = replace(design, sparse=sparse.vstack([each.sparse for each in designs], "csr"))
    return _fastest(_with_values(design, parts))


def _with_values(design: Design, parts: list[Rows]) -> Rows:
    """Return a design with a copy of what else the parts have for each row."""
    target, weights, offset = (
        None if values[0] is None else np.hstack(values)
        for values in zip(
            *((part.target, part.weights, part.offset) for part in parts), strict=True
        )
    )
    return Rows(design, cast(Array, target), weights, offset=offset)


def _copy_of_chunk(rows: Rows, sample: Sample) -> list[Rows]:
    return [_copied(rows)] if rows.design.n_rows else []


def _is_small(rows: Rows) -> bool:
    design = rows.design
    n_entries = 0 if design.sparse is None else design.sparse.nnz
    return max(design.n_rows * design.n_dense, n_entries) <= _FEW_CELLS


def _fastest(rows: Rows) -> Rows:
    """Write out the sparse columns, if they are few."""
    design = rows.design
    if design.sparse is None or design.n_rows * design.n_columns > _FEW_CELLS:
        return rows
    n_cells = design.n_rows * design.sparse.shape[1]
    if n_cells > _CELLS_PER_CALL + _CELLS_PER_ENTRY * design.sparse.nnz:
        return rows
    dense, stored = np.asfortranarray(design.block(slice(None))), np.arange(design.n_columns)
    return replace(rows, design=Design(design.n_rows, dense, None, stored, design.eps))


def _copied(rows: Rows) -> Rows:
    design = rows.design
    design.copy_dense(slice(None), dense := np.empty((design.n_rows, design.n_dense), order="F"))
    levels = None if design.sparse is None else design.sparse.copy()
    return _with_values(replace(design, dense=dense, sparse=levels), [rows])


def _answer(requests: list[Request], rows: Rows, sample: Sample) -> list[Any]:
    return [ask(rows.select(columns)) for columns, ask in requests] if rows.design.n_rows else []


def _added(chunks: list[list[Any]]) -> list[Any]:
    return [reduce(add, shares) for shares in zip(*filter(None, chunks), strict=True)]
