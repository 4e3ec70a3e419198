"""The sum of squares that each term adds, averaged over the orders of entry."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import Array, r_factor_of
from ..._linalg.basis import Basis
from ..._linalg.vectors import Vectors

Parents = Mapping[int, frozenset[int]]

# A stack of subsets is split once it holds more numbers than this.
_STACK_CELLS = 2**17
# Vectors no longer than this cost less to sweep than to shorten.
_SHORT = 12
# Each sampled order is the end of its own Gibbs chain, of this many sweeps.
_GIBBS_SWEEPS = 100
# Work is in nanoseconds, roughly. An order has a fixed part, and aliasing slows every step.
_ORDER_WORK, _ALIASING_FACTOR = 40_000, 3


@dataclass(frozen=True)
class Entrants:
    """Each term's columns, and the terms that must enter before it."""

    vectors: Vectors
    columns: list[Array]
    parents: Parents
    has_aliasing: bool

    @property
    def exact_work(self) -> float:
        """Each term, the widest first, doubles the subsets that carry the columns still to come."""
        remaining = np.cumsum(sorted(map(len, self.columns)))[::-1].tolist()
        return sum(2**depth * self._work(width) for depth, width in enumerate(remaining))

    @property
    def order_work(self) -> float:
        return _ORDER_WORK + self._work(sum(map(len, self.columns)))

    def _work(self, width: int) -> float:
        """Return the work of factorising this many columns, as fitted to timings."""
        work = 100 * width + 10 * width**2 + width**3 / 60
        return work * _ALIASING_FACTOR if self.has_aliasing else work


def exact_gains(entrants: Entrants) -> Array:
    """Average over every order in which parents come first."""
    n_terms = len(entrants.columns)
    rss = _all_rss(entrants)
    before, after = _order_counts(n_terms, entrants.parents)
    gains = np.empty(n_terms)
    for term in range(n_terms):
        # The middle axis is the term's bit.
        pairs = (-1, 2, 1 << term)
        orders = before.reshape(pairs)[:, 0] * after.reshape(pairs)[:, 1]
        falls = rss.reshape(pairs)[:, 0] - rss.reshape(pairs)[:, 1]
        gains[term] = np.vdot(orders, falls) / before[-1]
    return np.maximum(gains, 0.0)


def sampled_gains(entrants: Entrants, n_orders: int, random: np.random.RandomState) -> Array:
    """Return a row of gains for each of some random orders."""
    vectors, n_terms = entrants.vectors, len(entrants.columns)
    owner = np.empty(len(vectors.squares), dtype=int)
    for term, columns in enumerate(entrants.columns):
        owner[columns] = term
    gains = np.empty((n_orders, n_terms))
    for row, order in enumerate(random_orders(n_terms, entrants.parents, n_orders, random)):
        kept = np.concatenate([entrants.columns[term] for term in order])
        if entrants.has_aliasing:
            basis = Basis.empty(vectors).extend(kept)
            kept, effects = basis.kept, basis.axes @ vectors.target
        else:
            effects = r_factor_of(np.vstack([vectors.of(kept), vectors.target]).T)[: len(kept), -1]
        gains[row] = np.bincount(owner[kept], effects**2, minlength=n_terms)
    return gains


def random_orders(
    n_terms: int, parents: Parents, n_orders: int, random: np.random.RandomState
) -> Array:
    """Draw evenly among the orders in which parents come first, by drawing times of entry."""
    times = random.uniform(size=(n_terms, n_orders))
    children: dict[int, list[int]] = {}
    for term, needs in parents.items():
        for parent in needs:
            children.setdefault(parent, []).append(term)
    related = sorted({*parents, *children}, reverse=True)
    times[related] = 0.0
    for _ in range(_GIBBS_SWEEPS):
        for term in related:
            earliest = times[list(parents.get(term, ()))].max(axis=0, initial=0.0)
            latest = times[children.get(term, [])].min(axis=0, initial=1.0)
            times[term] = random.uniform(earliest, latest)
    return times.T.argsort(axis=1)


def _order_counts(n_terms: int, parents: Parents) -> tuple[Array, Array]:
    """Count the ways to reach each subset, and to go on from it, with parents first."""
    subsets = np.arange(1 << n_terms)
    sizes = np.bitwise_count(subsets)
    if not parents:
        ways = np.array([math.factorial(size) for size in range(n_terms + 1)], dtype=float)[sizes]
        return ways, ways[::-1]
    is_closed = np.ones(len(subsets), dtype=bool)
    for term, needs in parents.items():
        needed = sum(1 << parent for parent in needs)
        is_closed &= (subsets & (1 << term) == 0) | (subsets & needed == needed)
    layers = [subsets[is_closed & (sizes == size)] for size in range(n_terms + 1)]
    before, after = np.zeros((2, len(subsets)))
    for counts, (start, *rest) in ((before, layers), (after, layers[::-1])):
        counts[start] = 1.0
        for layer in rest:
            # Neighbours in the layer still to come count 0 so far.
            counts[layer] = sum(counts[layer ^ (1 << term)] for term in range(n_terms))
    return before, after


def _all_rss(entrants: Entrants) -> Array:
    """Return the residual sum of squares of each subset, at the index that has its terms' bits."""
    vectors, columns = entrants.vectors, entrants.columns
    # Wide terms go first, while the subsets are few.
    terms = sorted(range(len(columns)), key=lambda term: -len(columns[term]))
    ordered = np.concatenate([columns[term] for term in terms])
    start = np.vstack([vectors.of(ordered), vectors.target])
    noise = np.append(np.where(vectors.noise > 0, vectors.noise, 1.0)[ordered], 0.0)
    rss = np.empty(1 << len(terms))
    # A stack has, for each subset of the terms so far, the residuals of the later columns and
    # of the target, and the rounding error that they may carry.
    pending = [(0, np.zeros(1, dtype=int), start[None], noise[None])]
    while pending:
        depth, subsets, stack, noise = pending.pop()
        if depth == len(terms):
            rss[subsets] = np.einsum("sij,sij->s", stack, stack)
            continue
        if stack.shape[2] > max(_SHORT, 1.5 * stack.shape[1]):
            stack = np.matrix_transpose(np.linalg.qr(stack.mT, mode="r"))
        width = len(columns[terms[depth]])
        without = subsets, stack[:, width:], noise[:, width:]
        entered = subsets | 1 << terms[depth], *_sweep(stack, noise, width, entrants.has_aliasing)
        if stack.size > _STACK_CELLS:
            pending += [(depth + 1, *without), (depth + 1, *entered)]
        else:
            subsets, stack, noise = map(np.concatenate, zip(without, entered, strict=True))
            pending.append((depth + 1, subsets, stack, noise))
    return rss


def _sweep(stack: Array, noise: Array, width: int, has_aliasing: bool) -> tuple[Array, Array]:
    """Take the first ``width`` vectors out of the others, except directions that are only noise."""
    block, rest = stack[:, :width], stack[:, width:]
    if width > 1 and not has_aliasing:
        axes = np.linalg.qr(block.mT).Q
        return rest - rest @ axes @ axes.mT, noise[:, width:]
    block = block / noise[:, :width, None]
    if width == 1:
        lengths = np.sqrt(np.einsum("sij,sij->si", block, block))
        axes = block / np.where(lengths > 0, lengths, 1.0)[..., None]
    else:
        _, lengths, axes = np.linalg.svd(block, full_matrices=False)
    coordinates, noise = rest @ axes.mT, noise[:, width:]
    if has_aliasing:
        is_real = (lengths > math.sqrt(width))[:, None]
        coordinates = np.where(is_real, coordinates, 0.0)
        carried = coordinates / np.where(is_real, lengths[:, None], 1.0)
        noise = np.hypot(noise, np.linalg.norm(carried, axis=2))
    return rest - (coordinates * axes if width == 1 else coordinates @ axes), noise
