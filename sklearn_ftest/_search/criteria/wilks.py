"""The test of a move by partial Wilks' lambda, for several targets at once.

A term's lambda is the determinant of the residual Gram matrix with it, over that without it.
Its *ratio* is ``1 / lambda - 1``, which for one target is the ratio of partial F.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import Array, row_squares
from ..._stats.least_squares.fit_measures import NullModel, divide
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.residual_sscp import ResidualSSCP, principal_squares
from ..models.responses import Responses
from ..models.state import Effects, Move, State
from ..models.term_batches import TermBatch
from .base import MoveTest, Shown, Step, by_field
from .partial_f import CANCELLATION, Excluded, PartialF
from .rao import Rao
from .thresholds import Threshold, for_several
from .tolerances import left_out

# A term that an exact fit needs has an infinite ratio. Its sum of squares times this stands in,
# so that such terms can still be ranked in a model that has too many.
_NEEDED = 1e200
_TEST = "partial_wilks", "f", "df_num", "df_den", "p", "wilks"


@dataclass(frozen=True)
class JointlyExcluded:
    """``log_wilks`` is that of the model that a term would join."""

    terms: Array
    df: Array
    rao: Rao
    f: Array
    log_wilks: Array
    tolerance: Array


class PartialWilks(MoveTest):
    name = "wilks"
    shown = Shown((*_TEST, "ascc"), _TEST, "wilks", ("wilks_note",))
    # Rao's F is approximate.
    favours_fewer_df = False

    def scaled(self, threshold: Threshold, state: State) -> Threshold:
        return for_several(threshold, residual_sscp_in(state).n_directions)

    def entry_logs(
        self, state: State, entries: Effects[Candidates], barred: Array
    ) -> tuple[Array, Array]:
        """Return the log of each term's lambda, and of that of the parents that it would bring."""
        space, whitener = self.space, residual_sscp_in(state).whitener
        is_open = entries.df > 0
        is_open[barred] = False
        effects = whitener @ entries.values
        shares = space.terms.sum(row_squares(effects.T))
        own, parents = _log_left(shares[:, None]), np.zeros(len(shares))
        for batch in space.batches:
            wide = batch.take(is_open[batch.terms] & (entries.df[batch.terms] > 1))
            own[wide.terms] = _log_left(principal_squares(_by_term(effects, wide)))
        if entries.brought is not None:
            assert space.parent_terms is not None
            slots, brought = space.parent_terms.slots, whitener @ entries.brought.values
            for batch in space.parent_terms.batches:
                split = slots.widths[batch.terms[0]]
                needy = batch.take(is_open[batch.terms] & (entries.brought.df[batch.terms] > 0))
                joint = _by_term(effects, needy)
                places = slots.bounds[needy.terms, None] + np.arange(split)
                joint[..., :split] = brought[:, places].swapaxes(0, 1)
                parents[needy.terms] = _log_left(principal_squares(joint[..., :split]))
                own[needy.terms] = _log_left(principal_squares(joint)) - parents[needy.terms]
        own[~is_open] = 0.0
        for term in np.flatnonzero(np.isnan(own)).tolist():
            own[term], parents[term] = self._refitted(state, entries.origin, term)
        return np.minimum(own, 0.0), parents

    def _refitted(self, state: State, candidates: Candidates, term: int) -> tuple[float, float]:
        space, before = self.space, residual_sscp_in(state)
        *parents, _ = entering = space.entering(state.members, term)
        rank, log_parents = len(candidates.basis.kept), 0.0
        if parents:
            between = space.trial(candidates, parents)
            with_parents = ResidualSSCP.of(between)
            log_parents = with_parents.log_partial_wilks(between.effects[:, rank:], before)
            if log_parents == -np.inf:
                return 0.0, log_parents  # The parents fit exactly, and must enter on their own.
            rank, before = len(between.kept), with_parents
        larger = space.trial(candidates, entering)
        log_own = ResidualSSCP.of(larger).log_partial_wilks(larger.effects[:, rank:], before)
        return log_own, log_parents

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        return _ratios(self.entry_logs(state, entries, barred)[0])

    def whole_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, ratios: Array
    ) -> Array:
        own, parents = self.entry_logs(state, entries, np.flatnonzero(ratios == 0))
        return _ratios(own + parents)

    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        terms, left = self.space.terms, residual_sscp_in(state)
        effects = left.whitener @ removals.values
        ratios = terms.sum(row_squares(effects.T))
        for batch in self.space.batches:
            wide = batch.take(removals.df[batch.terms] > 1)
            logs = -np.log1p(principal_squares(_by_term(effects, wide))).sum(axis=1)
            ratios[wide.terms] = np.minimum(_ratios(logs), _NEEDED)
        if len(left.fitted):
            ss = terms.sum(row_squares((left.fitted @ removals.values).T))
            ratios = np.where(ss > left.rounding, _NEEDED * ss, ratios)
        ratios[barred] = np.inf
        return ratios

    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        moved = before.entries if move.adds else before.removals
        assert moved is not None
        *parents, term = move.adds + move.drops
        old = before.rank, residual_sscp_in(before)
        for count, parent in enumerate(parents, start=1):
            larger = self.space.trial(self.space.entries_of(before).origin, parents[:count])
            new = len(larger.kept), ResidualSSCP.of(larger)
            yield _joint_step(
                self.space.null_model, parent, True, larger.effects[:, old[0] :], old, new
            )
            old = new
        effects, new = (
            moved.values[:, self.space.terms[term]],
            (after.rank, residual_sscp_in(after)),
        )
        yield _joint_step(self.space.null_model, term, bool(move.adds), effects, old, new)

    def excluded(self, state: State) -> JointlyExcluded:
        entries, left = self.space.entries_of(state), residual_sscp_in(state)
        outside, tolerance = left_out(self.space, state, entries)
        too_wide = self.space.too_wide(state, entries)
        own, parents = self.entry_logs(state, entries, too_wide)
        df, df_resid = entries.df[outside], (state.df_resid - entries.move_df).astype(float)
        df_resid[too_wide] = np.nan
        rao = Rao.of(left.n_directions, df, df_resid[outside])
        is_tested = (df > 0) & (parents[outside] > -np.inf) & (not state.is_perfect)
        f = np.where(is_tested, rao.f(own[outside]), np.nan)
        return JointlyExcluded(outside, df, rao, f, left.log_wilks + parents[outside], tolerance)

    @classmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        each = by_field(steps)
        tests = Rao.of(each.n_directions, each.df, each.df_resid).figures(each.statistic)
        aic, bic = null_model.joint_information(each.log_wilks, each.rank)
        # For whitened targets, R-squared is the average squared canonical correlation.
        fit = {"wilks": np.exp(each.log_wilks), "ascc": null_model.r2(each.loss)}
        return {"df": each.df.astype(int)} | tests | fit | {"aic": aic, "bic": bic}

    @classmethod
    def excluded_figures(cls, excluded: JointlyExcluded) -> dict[str, Array]:
        tests = {"df": excluded.df} | excluded.rao.figures(excluded.f)
        after = tests["partial_wilks"] * np.exp(excluded.log_wilks)
        return tests | {"wilks": after, "tolerance": excluded.tolerance}


class RankOneWilks(PartialF):
    """For two classes, or targets of rank one, lambda is 1 - R² and Rao's F is partial F."""

    name = "rank_one_wilks"
    shown = PartialWilks.shown

    @classmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        each, own = by_field(steps), super().step_figures(null_model, steps)
        tests = Rao.of(each.n_directions, each.df, each.df_resid).figures(each.statistic)
        fit = {"wilks": divide(each.loss, null_model.total), "ascc": own["r2"]}
        return {"df": own["df"]} | tests | fit | own

    @classmethod
    def start_figures(cls, null_model: NullModel, first: Step) -> dict[str, float]:
        return {}

    @classmethod
    def excluded_figures(cls, excluded: Excluded) -> dict[str, Array]:
        tests = {"df": excluded.df} | Rao.of(1, excluded.df, excluded.df_after).figures(excluded.f)
        after = tests["partial_wilks"] * divide(excluded.rss, excluded.total)
        return tests | {"wilks": after} | super().excluded_figures(excluded)


def wilks_test(null_model: NullModel) -> type[MoveTest]:
    return PartialWilks if null_model.n_targets > 1 else RankOneWilks


def _joint_step(
    null_model: NullModel,
    term: int,
    entered: bool,
    effects: Array,
    old: tuple[int, ResidualSSCP],
    new: tuple[int, ResidualSSCP],
) -> Step:
    """Test a term, given the rank of the model before and after, and what each leaves."""
    (low, smaller), (high, larger) = (old, new) if entered else (new, old)
    df, df_resid, (rank, left) = high - low, null_model.df_resid(high), new
    ss, f, n_directions = 0.0, np.nan, smaller.n_directions
    if df and smaller.rss:
        ss = float(np.square(effects).sum())
        f = float(Rao.of(n_directions, df, df_resid).f(larger.log_partial_wilks(effects, smaller)))
    return Step(term, entered, df, ss, f, df_resid, left.rss, rank, n_directions, left.log_wilks)


def residual_sscp_in(state: State) -> ResidualSSCP:
    assert state.residual_sscp is not None
    return state.residual_sscp


def _by_term(effects: Array, batch: TermBatch) -> Array:
    """Return a matrix of effects for each term, with zeros as padding."""
    return (effects[:, batch.columns] * batch.is_real).swapaxes(0, 1)


def _log_left(shares: Array) -> Array:
    """Return log lambda from the shares explained in each direction; NaN if one has cancelled."""
    return np.log1p(np.where(shares < 1 - CANCELLATION, -shares, np.nan)).sum(axis=1)


def _ratios(log_wilks: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.expm1(-log_wilks)
