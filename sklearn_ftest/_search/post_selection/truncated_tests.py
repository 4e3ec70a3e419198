"""Tests and intervals for full-model coefficients, conditional on having been chosen.

Given everything else, the data on one coefficient are an angle between its effect and
the full model's residual. Re-running the search along that angle finds the set on which
the term is kept, and the angle's null law, truncated to that set, gives the p-value.

A term's effect is measured without the terms that require it (a Type II hypothesis): beside
its own square, a column's coefficient would only be the slope at an arbitrary zero.

Methods take many hypotheses at once, so that they share the models that they pass through.
Hypothesis ``j`` is that chosen term number ``tested[j]`` has the effect ``nulls[j]``.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from ..._linalg.arrays import Array
from ..._linalg.index_sets import IndexSets
from ..._linalg.vectors import RFactorVectors
from ..._stats.distributions import log_ratio_tail, t_quantile
from ..._stats.least_squares.fit_measures import NullModel
from ..._stats.least_squares.solution import Solution
from ..criteria.partial_f import PartialF
from ..models.model_space import ModelSpace
from ..models.responses import Shifted
from ..rule import Rule
from ..stepwise.strategy import Stepwise
from .reruns import rerun

# The angles tried first. Each change between two is then narrowed _SPLITS ** _ROUNDS times.
_GRID = 256
_SPLITS, _ROUNDS = 16, 4
# The grid ends where the null density has fallen by this many e-folds past the observed angle.
_GRID_REACH = 25
# A term of one df that is kept this many e-folds out is taken to stay from there on. That is under
# 1/8000 of the observed tail. With more df, the density falls too slowly to say so.
_NEAR_REACH = 9
# Multiples of the standard error at which an interval looks for its ends.
_STEPS_OUT = np.array([0, 1.5, 2.5, 3.5, 5, 7, 10, 20, 50, 300, 1e4])
# An interval's ends are found to this share of a standard error.
_END_TOLERANCES = {"xatol": 1e-4, "xrtol": 1e-5, "fatol": 1e-4}
# A lower log p is as sure a rejection, and would only slow the search for an end.
_LOWEST_LOG_P = -1e4
# An error this small a share of the total has too few digits to be rescaled.
_SMALLEST_ERROR_SHARE = 1e-11
# Bytes of states to keep.
_MEMORY = 2**28
# Terms tested together share the models near the observed path, but each adds to a model's cost.
_BATCH_TERMS = 10
# Backward searches share few, and an interval's come back only to models that are still kept.
_BACKWARD_BATCH_TERMS = 2


class Obstacle(StrEnum):
    """Why tests cannot be adjusted."""

    NO_DF = auto()
    PERFECT = auto()
    TOO_WIDE = auto()
    NEEDS_ROWS = auto()
    OTHER_ROWS = auto()
    TUNED = auto()
    TOO_SLOW = auto()
    ROBUST = auto()
    TWO_VALUES = auto()
    CONFIRMED = auto()
    SIGNS = auto()
    LIKELIHOOD = auto()


class CannotAdjustError(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


def _dependants(term: int, requires: Mapping[int, frozenset[int]]) -> set[int]:
    """Return the terms that require this one, directly or through others."""
    found: set[int] = set()
    latest = {term}
    while latest:
        latest = {other for other, needs in requires.items() if needs & latest} - found
        found |= latest
    return found


def _axis(solution: Solution, columns: Array) -> tuple[Array, int, float]:
    """Return the direction of a term's own effect, its df, and its coefficient per unit."""
    directions = solution.own_directions(columns)
    df = len(directions)
    if df == len(columns) == 1:
        row = solution.inverse[solution.position[columns[0]]]
        scale = float(np.linalg.norm(row))
        return row / scale, df, scale
    axis = (directions @ solution.effects[0]) @ directions
    if axis.any():
        return axis / np.linalg.norm(axis), df, np.nan
    return directions[0] if df else axis, df, np.nan


@dataclass(frozen=True)
class Adjustment:
    """The search, set up to be re-run with the evidence for each chosen term moved.

    ``residual`` is the length of the full model's. The arrays have a value for each chosen term.
    """

    stepwise: Stepwise
    df_resid: float
    residual: float
    chosen: Array
    is_forced: Array
    df: Array
    effect: Array
    coef_scale: Array

    @classmethod
    def of(
        cls,
        vectors: RFactorVectors,
        terms: IndexSets,
        null_model: NullModel,
        rule: Rule,
        chosen: list[int],
    ) -> "Adjustment":
        observed, all_terms = ModelSpace(vectors, terms, null_model), frozenset(range(len(terms)))
        full_basis = observed.basis_of(all_terms)
        full = observed.solve(full_basis)
        df_resid, rss = null_model.df_resid(len(full.kept)), observed.rss_of(full)
        if df_resid < 1:
            raise CannotAdjustError(Obstacle.NO_DF)
        if rss <= _SMALLEST_ERROR_SHARE * null_model.total:
            raise CannotAdjustError(Obstacle.PERFECT)

        axes = np.zeros((len(chosen), len(vectors.target)))
        df, coef_scale = np.zeros(len(chosen), dtype=int), np.full(len(chosen), np.nan)
        effect = np.zeros(len(chosen))
        for i, term in enumerate(chosen):
            basis, solution = full_basis, full
            if left_out := _dependants(term, rule.requires):
                basis = observed.basis_of(all_terms - left_out)
                solution = observed.solve(basis)
            axis, df[i], coef_scale[i] = _axis(solution, terms[term])
            axes[i], effect[i] = axis @ basis.axes, axis @ solution.effects[0]

        space = ModelSpace(
            vectors,
            terms,
            null_model,
            np.vstack([vectors.target, axes]),
            _MEMORY,
            rule.auto_parents,
        )
        is_forced = np.array([term in rule.include for term in chosen], dtype=bool)
        of_terms = np.array(chosen, dtype=int), is_forced, df, effect, coef_scale
        return cls(Stepwise(PartialF(space), rule), df_resid, rss**0.5, *of_terms)

    def keeps(
        self, tested: Array, nulls: Array, angles: Array, starts: Array, is_tried: Array
    ) -> tuple[Array, Array]:
        """Say whether the search keeps each hypothesis's term, at each angle in its row.

        Each row's searches begin at its model in ``starts``. Angles not tried count as kept. Also
        returns, for each angle, the last model that its search shared with the next angle's.
        """
        excess = (self.effect[tested] - nulls)[:, None]
        radius = np.hypot(excess, self.residual)
        shifts = radius * np.sin(angles) - excess
        extra_rss = (radius * np.cos(angles)) ** 2 - self.residual**2
        owners = np.repeat(tested, angles.shape[1])
        n_responses = len(self.stepwise.space.responses)
        targets = Shifted.of(n_responses, 1 + owners, shifts.ravel(), extra_rss.ravel())
        starts = np.repeat(starts, angles.shape[1])
        kept, forks = rerun(self.stepwise, targets, self.chosen[owners], starts, is_tried.ravel())
        return kept.reshape(angles.shape), forks.reshape(angles.shape)

    def _survey(self, tested: Array, nulls: Array) -> tuple[Array, Array, Array]:
        """Return a grid of angles for each hypothesis, and what `keeps` finds on it."""
        df, observed = self.df[tested], self._observed_angles(tested, nulls)
        typical = np.maximum(np.abs(observed), np.arctan(np.sqrt(df / self.df_resid)))
        near_reach = np.where(df == 1, _NEAR_REACH, _GRID_REACH)
        near = np.arccos(np.cos(typical) * np.exp(-near_reach / self.df_resid))
        far = np.arccos(np.cos(typical) * np.exp(-_GRID_REACH / self.df_resid))
        # The effect of several columns has no sign.
        grid, step = np.linspace(np.where(df == 1, -far, 0.0), far, _GRID, axis=1, retstep=True)
        grid = np.sort(np.column_stack([grid, observed]), axis=1)
        is_near, is_free = np.abs(grid) < (near + step)[:, None], ~self.is_forced[tested, None]
        starts = np.full(len(tested), self.stepwise.rule.start, dtype=object)
        kept, forks = self.keeps(tested, nulls, grid, starts, is_near & is_free)

        # Where the last near angle drops the term, the far ones must show where it comes back.
        first = is_near.argmax(axis=1, keepdims=True)
        last = first + is_near.sum(axis=1, keepdims=True) - 1
        is_open = ~is_near & ~np.take_along_axis(kept, np.where(grid < 0, first, last), axis=1)
        if is_open.any():
            far_kept, far_forks = self.keeps(tested, nulls, grid, starts, is_open)
            kept[is_open], forks[is_open] = far_kept[is_open], far_forks[is_open]
        return grid, kept | (grid == observed[:, None]), forks

    def truncation_sets(self, tested: Array, nulls: Array) -> list[Array]:
        """Return, for each hypothesis, the intervals of angles that keep the term."""
        df = self.df[tested]
        grid, kept, forks = self._survey(tested, nulls)

        # Between two neighbours, the search can resume where theirs parted.
        owner, place = np.nonzero(kept[:, 1:] != kept[:, :-1])
        low, high, starts = grid[owner, place], grid[owner, place + 1], forks[owner, place]
        rows = np.arange(len(owner))
        for _ in range(_ROUNDS if len(owner) else 0):
            angles = np.linspace(low, high, _SPLITS + 1, axis=1)
            is_tried = np.ones(angles.shape, dtype=bool)
            kept_between, forks = self.keeps(tested[owner], nulls[owner], angles, starts, is_tried)
            has_changed = kept_between[:, 1:] != kept[owner, place, None]
            has_changed[:, -1] = True
            first = has_changed.argmax(axis=1)
            low, high, starts = angles[rows, first], angles[rows, first + 1], forks[rows, first]

        changes, sets = (low + high) / 2, []
        for j in range(len(tested)):
            lowest = -np.pi / 2 if df[j] == 1 else 0.0
            edges = np.concatenate([[lowest], changes[owner == j], [np.pi / 2]])
            pieces = np.column_stack([edges[:-1], edges[1:]])
            sets.append(pieces[::2] if kept[j, 0] else pieces[1::2])
        return sets

    def _observed_angles(self, tested: Array, nulls: Array) -> Array:
        return np.arctan2(self.effect[tested] - nulls, self.residual)

    def log_p(self, tested: Array, nulls: Array) -> Array:
        """Return the log p-value of each hypothesis."""
        observed, logs = np.abs(self._observed_angles(tested, nulls)), np.empty(len(nulls))
        for j, pieces in enumerate(self.truncation_sets(tested, nulls)):
            # The law is symmetric, so negative angles fold onto positive ones.
            folded = np.maximum(np.vstack([pieces, -pieces[:, ::-1]]), 0.0)
            both = np.array([np.maximum(folded, observed[j]), folded])
            tails = log_ratio_tail(np.tan(both) ** 2, self.df[tested[j]], self.df_resid)
            with np.errstate(divide="ignore"):
                masses = tails[..., 0] + np.log(-np.expm1(np.minimum(np.diff(tails)[..., 0], 0)))
            beyond, whole = np.logaddexp.reduce(masses, axis=1)
            logs[j] = min(beyond - whole, 0.0)
        return logs

    def intervals(self, tested: Array, confidence: float) -> Array:
        """Return the lowest and highest effect of each term that its test does not reject."""
        stderr = self.residual / self.df_resid**0.5
        distances = np.full((len(tested), 2), t_quantile(confidence, self.df_resid))
        is_free = ~self.is_forced[tested]
        units = np.tile([-stderr, stderr], np.count_nonzero(is_free))
        found = self._distances_to_ends(np.repeat(tested[is_free], 2), units, confidence)
        distances[is_free] = found.reshape(-1, 2)
        return self.effect[tested, None] + distances * [-stderr, stderr]

    def _distances_to_ends(self, tested: Array, units: Array, confidence: float) -> Array:
        """Return how many ``units`` from each term's estimate its last accepted effect lies."""
        level = special.ndtri((1 - confidence) / 2)

        def margin(distances: Array, ends: Array) -> Array:
            """Measure p above its level in normal quantiles, which are nearly linear here."""
            nulls = self.effect[tested[ends]] + distances * units[ends]
            logs = np.maximum(self.log_p(tested[ends], nulls), _LOWEST_LOG_P)
            return special.ndtri_exp(logs - np.log(2)) - level

        # p is not always monotone, so each end goes on until two rejections in a row.
        accepted, going = np.zeros(len(tested), dtype=int), np.arange(len(tested))
        for k, distance in enumerate(_STEPS_OUT[1:], start=1):
            if len(going):
                accepted[going[margin(distance, going) >= 0]] = k
                going = going[accepted[going] >= k - 1]
        distances = np.full(len(tested), np.inf)
        bounded = np.flatnonzero(accepted < len(_STEPS_OUT) - 1)
        if len(bounded):
            bracket = _STEPS_OUT[accepted[bounded]], _STEPS_OUT[accepted[bounded] + 1]
            root = elementwise.find_root(
                margin, bracket, args=(bounded,), tolerances=_END_TOLERANCES
            )
            distances[bounded] = root.x
        return distances

    def table(
        self, confidence: float | None, progress: Callable[[range], Iterable[int]] = iter
    ) -> Array:
        """Return ``coef_full p lower upper`` for each chosen term, NaN where undefined."""
        table = np.full((len(self.chosen), 4), np.nan)
        table[:, 0] = self.effect * self.coef_scale
        size, memory = _BATCH_TERMS, _MEMORY
        if self.stepwise.rule.direction == "backward":
            # It passes through very many models, and only intervals come back to them.
            size, memory = _BACKWARD_BATCH_TERMS, 0 if confidence is None else _MEMORY
        for first in progress(range(0, len(self.chosen), size)):
            batch = slice(first, first + size)
            part, figures = self._only(batch, memory), table[batch]
            tested = np.flatnonzero(part.df)
            figures[tested, 1] = np.exp(part.log_p(tested, np.zeros(len(tested))))
            if confidence is not None:
                single = np.flatnonzero(part.coef_scale > 0)
                ends = part.intervals(single, confidence)
                figures[single, 2:] = ends * part.coef_scale[single, None]
        return table

    def _only(self, batch: slice, memory: int) -> "Adjustment":
        """Return the adjustment of some chosen terms, whose states carry only their axes."""
        whole = self.stepwise.space
        responses = np.vstack([whole.responses[0], whole.responses[1:][batch]])
        space = ModelSpace(
            whole.vectors, whole.terms, whole.null_model, responses, memory, whole.auto_parents
        )
        of_terms = self.chosen, self.is_forced, self.df, self.effect, self.coef_scale
        stepwise = Stepwise(PartialF(space), self.stepwise.rule)
        return Adjustment(stepwise, self.df_resid, self.residual, *(a[batch] for a in of_terms))
