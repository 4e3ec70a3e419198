"""Cluster-robust covariance, from the sum of the rows' scores in each cluster."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._data.messages import quoted
from ..._data.table.read_column import numbered
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.threads import map_spans
from ..._stats.covariance.scores import Meat, Scores, observation_blocks

# Labels are numbered this many at a time, so that memory does not grow with the rows.
_RUN_ROWS = 2**19


@dataclass(frozen=True)
class ClusterScores:
    """The distinct labels of some rows, or pairs of them, and a row of summed scores for each."""

    ways: list[Array]
    sums: Array


def cluster_scores(scores: Scores, rows: Rows, ways: list[Array]) -> ClusterScores:
    """Return these rows' share of each cluster's score. Shares add up by `add_scores`."""

    def of_span(span: slice) -> ClusterScores:
        total = ClusterScores([labels[:0] for labels in ways], np.empty((0, scores.width)))
        start = span.start
        while start < span.stop:
            # A run much longer than the total keeps the cost of merging small beside the rows'.
            stop = min(start + max(_RUN_ROWS, 8 * len(total.sums)), span.stop)
            codes, found = _numbered([labels[start:stop] for labels in ways])
            sums = _summed_scores(scores, rows, slice(start, stop), codes, len(found[0]))
            total, start = add_scores([total, ClusterScores(found, sums)]), stop
        return total

    return add_scores(map_spans(of_span, len(ways[0]), scores.work(rows)))


def _summed_scores(scores: Scores, rows: Rows, run: slice, codes: Array, size: int) -> Array:
    sums = np.zeros((size, scores.width))
    # Each sum adds to every cluster, so it takes the scores of at least as many rows.
    for part in observation_blocks(rows, run, 2 * size):
        length = part.stop - part.start
        values, copies = np.empty((length, scores.width)), np.empty(length)
        for block in observation_blocks(rows, part):
            places = slice(block.start - part.start, block.stop - part.start)
            values[places], copies[places], _ = scores.of(rows, block)
        sums += _summed(codes[part.start - run.start :][:length], size, values, copies)
    return sums


def add_scores(shares: list[ClusterScores]) -> ClusterScores:
    shares = [share for share in shares if len(share.sums)] or shares[:1]
    if len(shares) == 1:
        return shares[0]
    ways = [_joined(parts) for parts in zip(*(share.ways for share in shares), strict=True)]
    return _by_label(ways, np.vstack([share.sums for share in shares]))


def _joined(parts: tuple[Array, ...]) -> Array:
    # As objects, labels of different types are compared by value, and none is rounded.
    return np.concatenate(parts, dtype=object if len({p.dtype for p in parts}) > 1 else None)


def _numbered(ways: list[Array]) -> tuple[Array, list[Array]]:
    """Number the distinct labels, or pairs of them, and list them."""
    codes, found = numbered(ways[0])
    if len(ways) == 1:
        return codes, [found]
    second_codes, second = numbered(ways[1])
    codes, pairs = numbered(codes * len(second) + second_codes)
    return codes, [found[pairs // len(second)], second[pairs % len(second)]]


def _by_label(ways: list[Array], values: Array) -> ClusterScores:
    codes, found = _numbered(ways)
    return ClusterScores(found, _summed(codes, len(found[0]), values, np.ones(len(codes))))


def _summed(codes: Array, size: int, values: Array, multipliers: Array) -> Array:
    parts = multipliers, codes, np.arange(len(codes) + 1)
    return sparse.csc_array(parts, shape=(size, len(codes))) @ values


def clustered_meat(scores: Scores, total: ClusterScores, n: float) -> Meat:
    """Return the meat, with the small-sample correction of Stata and fixest."""
    products, ways = scores.products(total.sums), [total]
    counts: tuple[int, ...] = ()
    if len(total.ways) == 2:
        ways = [_by_label([labels], total.sums) for labels in total.ways]
        # Rows that share both labels are counted by each way.
        products = sum(scores.products(way.sums) for way in ways) - products
        counts = tuple(len(way.sums) for way in ways)
    fewest = min((way.ways[0] for way in ways), key=len)
    if (count := len(fewest)) < 2:
        raise ValueError(
            f"groups has only one cluster, {quoted(fewest.tolist())}, in the rows that are "
            "fitted. Clustered errors need at least two, and dozens to be reliable."
        )
    numerator = count / (count - 1) * (n - 1)
    return scores.meat(products, numerator, n_clusters=count, two_way_counts=counts)
