"""Tells whether two passes gave the same rows, in any order and but for rounding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from ..._linalg.arrays import Array
from ..messages import quoted
from ..reading.clusters import cluster_ways
from ..reading.sample import Sample
from ..table.impute import fill_missing
from ..table.levels import Factor

T = TypeVar("T")

# The share of a sum that may be rounding, as in a parallel SUM: in float64, and in float32.
_NOISE, _SINGLE_NOISE = 1e-12, 2e-6


@dataclass(frozen=True)
class Checksum:
    """By column: its sum and its sum of products with the target, and below them their noise.

    The products show values that have moved to other rows.
    """

    n_rows: int
    sums: dict[str, Array]

    @classmethod
    @np.errstate(invalid="ignore", over="ignore")
    def of(cls, sample: Sample) -> "Checksum":
        n_rows = sample.table.n_rows
        if not n_rows:
            return cls(sample.n_given, {})
        target, classes = sample.target.reshape(n_rows, -1), sample.targets.classes
        if classes is not None:
            target = _hashed(classes, target.astype(np.intp))
        partners = np.stack([np.ones(n_rows), target[:, 0]])
        scales, least = _lengths(partners.T)[:, None], [[0.0], [_noise(target)]]
        sums: dict[str, Array] = {}
        for names, values in _columns(sample, target):
            values = values.astype(np.float64, copy=False)
            if np.isnan(totals := partners @ values).any():
                values, _ = fill_missing(values, np.zeros(len(names)))
                totals = partners @ values
            noise = np.maximum(_noise(values), least) * scales * _lengths(values)
            sums |= zip(names, np.vstack([totals, noise]).T, strict=True)
        return cls(sample.n_given, sums)

    def __add__(self, other: "Checksum") -> "Checksum":
        both = {name: self.sums.get(name, 0.0) + sums for name, sums in other.sums.items()}
        return Checksum(self.n_rows + other.n_rows, self.sums | both)

    @np.errstate(invalid="ignore")
    def check_same(self, later: "Checksum") -> None:
        changed = [
            name
            for name, sums in later.sums.items()
            if name in self.sums and (abs(sums - self.sums[name])[:2] > sums[2:]).any()
        ]
        if changed or self.n_rows != later.n_rows or bool(self.sums) != bool(later.sums):
            fault = f"they differ in {quoted(changed)}" if changed else "their number differs"
            raise ValueError(
                f"The table gave other rows in its second pass than in its first: {fault}. Its "
                "source changes, or its query is random, as a sample or a LIMIT without ORDER BY "
                "can be. Write it to a file or a table and scan that, or collect it."
            )


def with_checksum(function: Callable[[Sample], T], sample: Sample) -> tuple[T, Checksum]:
    return function(sample), Checksum.of(sample)


def merged_with_checksum(
    merge: Callable[[list[T]], T], parts: list[tuple[T, Checksum]]
) -> tuple[T, Checksum]:
    results, checksums = zip(*parts, strict=True)
    return merge(list(results)), reduce(add, checksums)


def _columns(sample: Sample, target: Array) -> Iterator[tuple[list[str], Any]]:
    """Yield names and matrices of numbers, as given, since a first pass cannot yet impute."""
    table = sample.table.given or sample.table
    if isinstance(table.numbers, list):
        for position, values in table.number_columns():
            yield [table.schema.name(position)], values[:, None]
    else:
        yield table.schema.names(table.number_positions), table.numbers
    for position, column in table.coded.items():
        yield [table.schema.name(position)], _hashed(column.factor, column.codes[:, None])
    # Parentheses keep these apart from the inputs, one of which may be called "y".
    yield [f"{name} (target)" for name in sample.targets.names], target
    if sample.weights is not None:
        yield ["(weights)"], sample.weights[:, None]
    if sample.offset is not None:
        yield ["(exposure)"], sample.offset[:, None]
    for name, labels in zip(("(groups)", "(second groups)"), cluster_ways(sample), strict=False):
        yield [name], pd.util.hash_array(labels)[:, None] % 2**24


def _hashed(factor: Factor, codes: Array) -> Array:
    """Give each level the same number in every chunk and process, and a missing value zero."""
    return np.array([*(crc32(key.encode(errors="replace")) for key in factor.keys), 0.0])[codes]


def _lengths(values: Any) -> Array:
    if sparse.issparse(values):
        return np.sqrt(values.power(2).sum(axis=0))
    return np.sqrt(np.vecdot(values.T, values.T))


def _noise(values: Any) -> float:
    """Tell float32 by its values, since the target and the weights have lost their type."""
    first = values[:16] if isinstance(values, np.ndarray) else values.data[:16]
    is_single = np.array_equal(first, first.astype(np.float32), equal_nan=True)
    is_exact = (np.abs(first[~np.isnan(first)]) % 1 == 0).all() and not (abs(first) > 2**24).any()
    return _SINGLE_NOISE if is_single and not is_exact else _NOISE
