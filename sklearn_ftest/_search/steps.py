"""The steps that are reported: each term of a move, with its test at that point."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._linalg.arrays import Array
from .._stats.baseline import Baseline
from .partial_f import f_statistic
from .rao import Rao
from .space import Space
from .unexplained import Unexplained
from .walk import Advance
from .wilks import unexplained_in


class Step(NamedTuple):
    """One move. ``rss``, ``rank`` and ``log_wilks`` are those of the model that it leads to.

    With several targets, ``f`` is Rao's, in the ``n_directions`` that were not fitted exactly.
    """

    term: int
    entered: bool
    df: int
    ss: float
    f: float
    df_resid: float
    rss: float
    rank: int
    n_directions: int = 1
    log_wilks: float = np.nan


def steps_of(space: Space, advance: Advance) -> Iterator[Step]:
    """Yield a step for each term of a move, with its test at that point."""
    _, before, move, after = advance
    if space.baseline.n_targets > 1:
        yield from _joint_steps(space, advance)
        return
    if len(move.adds) <= 1:
        yield _step(space, advance)
        return
    candidates, rank = space.entries_of(before).origin, before.rank
    for count, term in enumerate(move.adds, start=1):
        if count < len(move.adds):
            larger = space.trial(candidates, move.adds[:count])
            effects, rss = larger.effects[0][rank:], space.rss_of(larger)
            df = len(effects)
        else:
            effects, rss = space.entries_of(before).values[0][space.terms[term]], after.rss
            df = after.rank - rank
        rank, ss = rank + df, float(effects.dot(effects))
        df_resid = space.baseline.df_resid(rank)
        yield Step(
            term, True, df, ss, float(f_statistic(ss, df, rss, df_resid)), df_resid, rss, rank
        )


def _step(space: Space, advance: Advance) -> Step:
    _, before, move, after = advance
    (term,), entered = move.adds + move.drops, bool(move.adds)
    scores, larger = (before.entries, after) if entered else (before.removals, before)
    df, ss = abs(after.rank - before.rank), 0.0
    if scores is not None and df and not (before.is_perfect and after.is_perfect):
        own = scores.values[0][space.terms[term]]
        ss = float(own.dot(own))
    f = float(f_statistic(ss, df, larger.rss, larger.df_resid))
    return Step(term, entered, df, ss, f, larger.df_resid, after.rss, after.rank)


def _joint_steps(space: Space, advance: Advance) -> Iterator[Step]:
    """Do `steps_of` for several targets."""
    _, before, move, after = advance
    scores = before.entries if move.adds else before.removals
    assert scores is not None
    *parents, term = move.adds + move.drops
    old = before.rank, unexplained_in(before)
    for count, parent in enumerate(parents, start=1):
        larger = space.trial(space.entries_of(before).origin, parents[:count])
        new = len(larger.kept), Unexplained.of(larger)
        yield _joint_step(space.baseline, parent, True, larger.effects[:, old[0] :], old, new)
        old = new
    effects, new = scores.values[:, space.terms[term]], (after.rank, unexplained_in(after))
    yield _joint_step(space.baseline, term, bool(move.adds), effects, old, new)


def _joint_step(
    baseline: Baseline,
    term: int,
    entered: bool,
    effects: Array,
    old: tuple[int, Unexplained],
    new: tuple[int, Unexplained],
) -> Step:
    """Test a term, given the rank of the model before and after, and what each leaves."""
    (low, smaller), (high, larger) = (old, new) if entered else (new, old)
    df, df_resid, (rank, left) = high - low, baseline.df_resid(high), new
    ss, f, n_directions = 0.0, np.nan, smaller.n_directions
    if df and smaller.rss:
        ss = float(np.square(effects).sum())
        f = float(Rao.of(n_directions, df, df_resid).f(larger.log_partial_wilks(effects, smaller)))
    return Step(term, entered, df, ss, f, df_resid, left.rss, rank, n_directions, left.log_wilks)
