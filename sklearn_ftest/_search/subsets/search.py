"""The exact best subsets of each number of terms.

The tree of removals is fast, but needs an inverse Gram matrix. So terms that are aliased or nearly
collinear are first branched on one at a time, in or out, with each model fitted from its columns.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..models.model_space import ModelSpace
from ..models.state import Move
from ..rule import Rule
from .branch_and_bound import FreeTerms, Nodes, RemovalTree
from .incumbents import Choices, Incumbents, Models, Score, ranked

# An inverse Gram matrix of unit columns loses about six digits where its eigenvalues are this low.
_MIN_EIGENVALUE = 1e-6


class Subset(NamedTuple):
    members: frozenset[int]
    rss: float
    rank: int


def best_subsets(
    space: ModelSpace,
    rule: Rule,
    n_best: int,
    report: Callable[[int], None] | None = None,
    *,
    score: Score | None = None,
) -> list[Subset]:
    """Return the ``n_best`` valid models of each number of terms, by size and then by RSS.

    The model with the lowest ``score(rss, rank)``, which must rise with both, is also among them.
    ``report`` is told how many more nodes are done. At most 63 terms may be optional.
    """
    choices = Choices(len(space.terms), rule)
    everything = frozenset(range(len(space.terms)))
    if space.terms.widest == 1 and not len(space.basis_of(everything).aliased):
        score = None  # Models of one size have one rank, so the best of some size scores lowest.
    incumbents = Incumbents(choices, n_best, score, floor=space.vectors.target_noise**2)
    _offer_forward_path(space, incumbents)
    _search(space, incumbents, report or (lambda n_nodes: None))

    masks = {*incumbents.by_size.mask.tolist(), *incumbents.best.mask.tolist()}
    subsets = {mask: _fitted(space, choices.members_of(mask)) for mask in masks}
    models = Models.joined(
        choices.model(each.members, each.rank, each.rss) for each in subsets.values()
    )
    return [subsets[mask] for mask in ranked(models).mask.tolist()]


def _fitted(space: ModelSpace, members: frozenset[int]) -> Subset:
    basis = space.basis_of(members)
    return Subset(members, space.rss_of(space.solve(basis)), basis.rank)


def _offer_forward_path(space: ModelSpace, incumbents: Incumbents) -> None:
    """Give each size a first model to beat."""
    choices = incumbents.choices
    state = space.state(choices.forced, "forward")
    path = [choices.model(state.members, state.rank, state.rss)]
    for _ in range(choices.max_size):
        outside = [term for term in choices.optional if term not in state.members]
        masks = path[-1].mask + np.array([choices.bit[term] for term in outside])
        allowed = np.compress(choices.are_supported(masks, masks), outside)
        if not len(allowed):
            break
        if state.is_perfect:
            # These all tie, and the earliest will rule out the other perfect fits.
            runners_up = allowed[1 : incumbents.n_best].tolist()
            for members in (state.members | {term} for term in runners_up):
                incumbents.offer(choices.model(members, space.basis_of(members).rank, 0.0))
        gains = space.terms.sum(space.entries_of(state).values[0] ** 2)
        term = allowed[0] if state.is_perfect else allowed[gains[allowed].argmax()]
        state = space.after(state, Move((int(term),), ()), "forward")
        path.append(choices.model(state.members, state.rank, state.rss))
    incumbents.offer(Models.joined(path))


def _search(space: ModelSpace, incumbents: Incumbents, report: Callable[[int], None]) -> None:
    choices = incumbents.choices
    branches = [(choices.forced, choices.optional)]
    while branches:
        fixed, free = branches.pop()
        members, rss, rank = _fitted(space, fixed.union(free))
        base = space.basis_of(fixed)
        largest = choices.model(members, rank, rss)
        incumbents.offer(largest)
        report(1)
        if not incumbents.are_promising(largest, choices.model(fixed, base.rank, rss))[0]:
            continue

        # Each free term's own axes, apart from the fixed terms.
        axes = [base.extend(space.terms[term]).axes[len(base.kept) :].copy() for term in free]
        width = np.array([len(each) for each in axes])
        df = width + [space.vectors.hidden_df(space.terms[term]) for term in free]
        stacked = np.concatenate(axes)
        eigenvalues, directions = np.linalg.eigh(stacked @ stacked.T)
        is_aliased = base.rank + df.sum() != rank
        if df.any() and (is_aliased or eigenvalues[0] < _MIN_EIGENVALUE):
            culprit = int(np.repeat(free, width)[np.abs(directions[:, 0]).argmax()])
            others = [term for term in free if term != culprit]
            branches += [(fixed | {culprit}, others), (fixed, others)]
            continue

        # A term that adds nothing gets one idle column, so that it has a place in the tree.
        terms = FreeTerms(np.array([choices.bit[term] for term in free]), np.maximum(width, 1), df)
        residual = base.project(space.responses[:1])[1][0]
        RemovalTree(terms, incumbents, report).search(_root(largest, terms, stacked, residual))


def _root(model: Models, terms: FreeTerms, axes: Array, residual: Array) -> Nodes:
    term = np.repeat(np.arange(len(terms.width)), terms.width)
    is_live = terms.df[term] > 0
    coef, inverse = np.zeros(len(term)), np.eye(len(term))
    pseudo_inverse = np.linalg.pinv(axes.T)
    coef[is_live] = pseudo_inverse @ residual
    inverse[np.ix_(is_live, is_live)] = pseudo_inverse @ pseudo_inverse.T
    return Nodes(model.mask, model.rank, model.rss, term[None], coef[None], inverse[None])
