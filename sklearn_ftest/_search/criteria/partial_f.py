"""The partial F test of a move.

A term's *ratio* is its sum of squares over the RSS of the larger model. F, p and the change in
AIC all follow from that ratio and the degrees of freedom.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import Array
from ..._stats.distributions import f_tail
from ..._stats.least_squares.fit_measures import NullModel, Values, divide
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.responses import OBSERVED, Responses
from ..models.state import Effects, Move, State
from .base import MoveTest, Shown, Step, by_field
from .tolerances import left_out

# An RSS found by subtraction has lost four digits when it is this share of the earlier one.
CANCELLATION = 1e-4


def f_statistic(ss: Values, df: Values, rss: Values, df_resid: Values) -> Values:
    """Return partial F. ``rss`` and ``df_resid`` are those of the larger model."""
    return divide(ss * df_resid, df * rss)


@dataclass(frozen=True)
class Excluded:
    """``rss`` and ``df_resid`` are those of the chosen model and the parents that a term brings.

    ``rss_after`` is what the term then leaves. ``effect`` is the root of its sum of squares.
    For one column, it has the slope's sign. ``total`` is the RSS of the empty model.
    """

    terms: Array
    df: Array
    effect: Array
    rss_after: Array
    tolerance: Array
    rss: Array | float
    df_resid: Array | float
    total: float

    @property
    def f(self) -> Array:
        return f_statistic(self._tested_effect**2, self.df, self.rss_after, self.df_after)

    @property
    def p(self) -> Array:
        return f_tail(self.f, self.df, self.df_after)

    @property
    def partial_r(self) -> Array:
        return np.clip(divide(self._tested_effect, self.rss**0.5), -1.0, 1.0)

    @property
    def _tested_effect(self) -> Array:
        return np.where((self.df > 0) & (self.rss > 0), self.effect, np.nan)

    @property
    def df_after(self) -> Array:
        return np.where(self.df < self.df_resid, self.df_resid - self.df, np.nan)


class PartialF(MoveTest):
    name = "f"
    shown = Shown(
        ("df", "f", "p", "r2", "r2_change", "adj_r2"), ("df", "f", "p", "partial_r"), "r2"
    )

    def entry_sums(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> tuple[Array, Array, bool]:
        """Return each term's sum of squares, the RSS that it would leave, and if any is small."""
        ss = targets.sums_of_squares(entries.values, self.space.terms)
        if len(barred):
            ss[barred] = 0.0
        rss = targets.rss(state.rss, state.residual_gram)
        left = rss - ss
        if entries.brought is not None:
            by_parents = self.parents_sums(entries, targets)
            by_parents[barred] = 0.0
            left -= by_parents
        has_cancelled = left < CANCELLATION * rss
        if not np.count_nonzero(has_cancelled):
            return ss, left, False
        space = self.space
        for term in np.unique(has_cancelled.nonzero()[0]).tolist():
            *parents, _ = entering = space.entering(state.members, term)
            if parents and not space.rss_of(space.trial(entries.origin, parents)):
                # The parents fit perfectly, and leave the term nothing to explain.
                ss[term], left[term] = 0.0, rss
            else:
                larger = space.trial(entries.origin, entering)
                left[term] = targets.rss(space.rss_of(larger), larger.residual_gram)
        return ss, left, True

    def parents_sums(self, entries: Effects[Candidates], targets: Responses) -> Array:
        """Return the sum of squares of the parents that each term would bring."""
        assert entries.brought is not None
        assert self.space.parent_terms is not None
        return targets.sums_of_squares(entries.brought.values, self.space.parent_terms.slots)

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        ss, left, may_be_perfect = self.entry_sums(state, entries, targets, barred)
        if may_be_perfect:
            return np.divide(ss, left, out=np.full(ss.shape, np.inf), where=left > 0)
        ss /= left
        return ss

    def whole_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, ratios: Array
    ) -> Array:
        rss = targets.rss(state.rss, state.residual_gram)
        left = np.maximum(rss - self.parents_sums(entries, targets), 0.0)
        return (1 + ratios) * rss / left - 1

    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        ratios = targets.sums_of_squares(removals.values, self.space.terms)
        # In a perfect fit, terms can still be ranked by their sums of squares.
        rss = self.space.null_model.total if state.is_perfect else state.rss
        ratios /= targets.rss(rss, state.residual_gram)
        ratios[barred] = np.inf
        return ratios

    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        space, rank = self.space, before.rank
        *parents, term = move.adds + move.drops
        for count, parent in enumerate(parents, start=1):
            larger = space.trial(space.entries_of(before).origin, parents[:count])
            effects, rss = larger.effects[0][rank:], space.rss_of(larger)
            rank += len(effects)
            ss, df_resid = float(effects.dot(effects)), space.null_model.df_resid(rank)
            f = float(f_statistic(ss, len(effects), rss, df_resid))
            yield Step(parent, True, len(effects), ss, f, df_resid, rss, rank)
        effects, state = (before.entries, after) if move.adds else (before.removals, before)
        df, ss = abs(after.rank - rank), 0.0
        if effects is not None and df and not (before.is_perfect and after.is_perfect):
            own = effects.values[0][space.terms[term]]
            if (
                isinstance(effects.origin, Candidates) and effects.brought
            ):  # It was ranked by fewer digits.
                axes = space.entries_of(after).origin.basis.axes[rank:]
                own = axes @ effects.origin.residuals[0]
            ss = float(own.dot(own))
        f = float(f_statistic(ss, df, state.rss, state.df_resid))
        yield Step(term, bool(move.adds), df, ss, f, state.df_resid, after.rss, after.rank)

    def excluded(self, state: State) -> Excluded:
        space = self.space
        terms, entries, total = space.terms, space.entries_of(state), space.null_model.total
        outside, tolerance = left_out(space, state, entries)
        _, rss_after, _ = self.entry_sums(state, entries, OBSERVED, space.too_wide(state, entries))
        effect = terms.sum(entries.values[0])
        if space.batches:
            ss = OBSERVED.sums_of_squares(entries.values, terms)
            effect = np.where(terms.widths > 1, np.sqrt(ss), effect)
        of_terms = outside, entries.df[outside], effect[outside], rss_after[outside], tolerance
        if entries.brought is None:
            return Excluded(*of_terms, state.rss, state.df_resid, total)
        rss = np.minimum(rss_after + effect**2, state.rss)[outside]
        return Excluded(*of_terms, rss, state.df_resid - entries.brought.df[outside], total)

    @classmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        each = by_field(steps)
        aic, bic = null_model.information(each.loss, each.rank)
        return {
            "df": each.df.astype(int),
            "f": each.statistic,
            "p": f_tail(each.statistic, each.df, each.df_resid),
            "r2": null_model.r2(each.loss),
            "r2_change": divide(np.where(each.entered, each.ss, 0.0 - each.ss), null_model.total),
            "adj_r2": null_model.adjusted_r2(each.loss, each.rank),
            "residual_std": np.sqrt(null_model.variance(each.loss, each.rank)),
            "aic": aic,
            "bic": bic,
        }

    @classmethod
    def start_figures(cls, null_model: NullModel, first: Step) -> dict[str, float]:
        sign = 1 if first.entered else -1
        rank = first.rank - sign * first.df
        # With no terms, R² is exactly 0 and not rounding error.
        rss = max(first.loss + sign * first.ss, 0.0) if rank else null_model.total
        aic, bic = null_model.information(rss, rank)
        return {
            "r2": null_model.r2(rss),
            "adj_r2": null_model.adjusted_r2(rss, rank),
            "aic": aic,
            "bic": bic,
        }

    @classmethod
    def excluded_figures(cls, excluded: Excluded) -> dict[str, Array]:
        return {
            name: getattr(excluded, name) for name in ("df", "f", "p", "partial_r", "tolerance")
        }
