"""Tests of moves among likelihood models. A term's *ratio* is its chi-squared statistic.

In a family with a dispersion, that is divided by the larger model's, and so is F times df.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._stats.distributions import f_tail
from ..._stats.least_squares.fit_measures import NullModel, divide
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.likelihood_fits import LikelihoodFits, Members, Working
from ..models.responses import OBSERVED, Responses
from ..models.state import Effects, Move, State
from .base import UNTESTED, MoveTest, Shown, Step, by_field
from .partial_f import PartialF
from .robust_moves import RobustMoves
from .thresholds import ByChi2, ByCriterion, ByF, ByP, ByScaledChi2, Threshold
from .tolerances import left_out

_NO_CHANGE = 2e-8
# A perfect fit leaves at most this share of the null deviance, or that of so many rows.
_EXACT_SHARE, _EXACT_ROWS = 1e-10, 1e-6
# With this share of the ordinary variance added, separated rows add nothing to a Wald test.
_TRACE = 1e-4
# By chance, F seems inflated by up to the first share over the root of n. The second always counts.
_CHANCE_INFLATION, _LARGE_INFLATION = 5.0, 0.25


@dataclass(frozen=True)
class ScoreExcluded:
    terms: Array
    df: Array
    chi2: Array
    tolerance: Array
    df_den: Array | float = np.inf

    @property
    def f(self) -> Array:
        return divide(self.chi2, self.df)

    @property
    def p(self) -> Array:
        return f_tail(self.f, self.df, self.df_den)


class ScoreTest(MoveTest):
    """Ranks entries by Rao's score test, which needs no refit.

    The test of a refit, here the likelihood ratio, confirms the best entry and decides removals.
    """

    name = "score"
    shown = Shown(
        ("df", "chi2", "p", "deviance"),
        ("df", "chi2", "p"),
        "deviance",
        ("score_steps", "ratio_steps"),
    )
    refits = True
    has_dispersion: ClassVar[bool] = False

    def __init__(self, fits: LikelihoodFits) -> None:
        super().__init__(fits.space)
        self.fits = fits
        self._df_of_clusters: int | None = None

    @property
    def effective_n(self) -> float:
        return self.fits.effective_n

    @property
    def has_converged(self) -> bool:
        return not self.fits.is_lost

    @property
    def is_constant(self) -> bool:
        # Equal counts still have rates to explain, if their exposures differ.
        setup = self.fits.setup
        return super().is_constant and setup.null.deviance <= setup.family.unit(0.0, setup.null)

    def is_perfect(self, state: State) -> bool:
        # Least squares fits a total to its parts, which a model with a link does not.
        # Under the logit, an exact working fit only means that separation has left few rows.
        is_log = self.fits.setup.family.link.name == "log"
        is_close = state.is_perfect or (is_log and self._working(state).state.is_perfect)
        return is_close and self._fits_exactly(state, state.members)

    def needless(self, state: State, removals: Effects[Solution]) -> set[int]:
        return {t for t in state.members if self._fits_exactly(state, state.members - {t})}

    def _fits_exactly(self, state: State, members: Members) -> bool:
        (deviance,), setup = self.fits.deviances(state.members, [members]), self.fits.setup
        most = _EXACT_SHARE * setup.null.deviance + _EXACT_ROWS * setup.unit(0.0)
        return self.is_constant or bool(deviance <= most)

    def scaled(self, threshold: Threshold, state: State) -> Threshold:
        assert isinstance(threshold, ByP | ByF | ByCriterion)
        if self.has_dispersion and not isinstance(threshold, ByCriterion):
            return ByScaledChi2(threshold, self._df_of_clusters)
        return ByChi2(threshold)

    def solution(self, state: State, entering: Sequence[int] = ()) -> Solution:
        self.fits.working(state.members)
        return self.fits.solution(state.members.union(entering), state.members)

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        is_tested = entries.df > 0
        is_tested[barred] = False
        ratios = np.zeros(len(is_tested))
        ratios[is_tested] = np.nan_to_num(self._ranked_by(state, is_tested.nonzero()[0]))
        return ratios

    def whole_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, ratios: Array
    ) -> Array:
        whole, terms = np.zeros(len(ratios)), ratios.nonzero()[0].tolist()
        larger = [self._larger(state, term) for term in terms]
        whole[terms] = self._gains(state, [state.members] * len(terms), larger)
        return whole

    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        is_tested = removals.df > 0
        is_tested[barred] = False
        ratios, terms = np.full(len(is_tested), np.inf), is_tested.nonzero()[0].tolist()
        chi2 = self._leaves_by(state, terms)
        ratios[is_tested] = np.nan_to_num(chi2, nan=UNTESTED)
        return ratios

    def refine_removals(self, state: State, terms: Array) -> bool:
        leaving = state.members.intersection(terms.ravel().tolist())
        return self.fits.fit_missing(state.members, [state.members - {term} for term in leaving])

    def confirms(self, state: State, term: int, critical: float, is_wary: bool) -> bool:
        """Say whether the refit's test of an entry would be above this.

        If the variance grows faster than the family says, as under the default family that of
        amounts does, F is too large for any column. A test that ``is_wary`` allows for that.
        """
        larger = self._larger(state, term)
        if self.has_dispersion:  # The goal would depend on the fit.
            (ratio,) = self._refit_tests(state, [larger], [term])
            inflation, n = self.fits.inflations[larger], self.space.null_model.n
            is_inflated = inflation - 1 > min(_CHANCE_INFLATION / n**0.5, _LARGE_INFLATION)
            return bool(ratio > critical * (inflation if is_wary and is_inflated else 1))
        (without,) = self.fits.deviances(state.members, [larger - {term}])
        return self.fits.reaches(state.members, larger, without - critical * self.fits.setup.scale)

    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        space, members, rank = self.space, before.members, before.rank
        for term in move.adds + move.drops:
            following = members ^ {term}
            is_last = following == after.members
            new_rank = after.rank if is_last else len(space.basis_of(following).kept)
            df, larger = abs(new_rank - rank), members | following
            chi2 = float(self._refit_tests(before, [larger], [term])[0]) if df else np.nan
            deviances = self.fits.deviances(before.members, [members, following])
            earlier, log_likelihood = self._log_likelihoods(deviances).tolist()
            yield Step(
                term,
                entered=bool(move.adds),
                df=df,
                ss=abs(float(deviances[0] - deviances[1])),
                statistic=chi2 / max(df, 1) if self.has_dispersion else chi2,
                df_resid=self._df_of_clusters or space.null_model.df_resid(max(rank, new_rank)),
                loss=float(deviances[1]),
                rank=new_rank,
                log_likelihood=log_likelihood,
                log_likelihood_before=earlier,
            )
            members, rank = following, new_rank

    def excluded(self, state: State) -> ScoreExcluded:
        entries = self.space.entries_of(state)
        space, weighted, _ = self.fits.working(state.members)
        terms, tolerance = left_out(space, weighted, space.entries_of(weighted))
        chi2, df = np.full(len(terms), np.nan), entries.df[terms]
        is_tested = (df > 0) & ~np.isin(terms, self.space.too_wide(state, entries))
        chi2[is_tested] = self._scores(state, terms[is_tested])
        df_den = self._df_of_clusters or state.df_resid - entries.move_df[terms]
        return ScoreExcluded(terms, df, chi2, tolerance, df_den if self.has_dispersion else np.inf)

    def _ranked_by(self, state: State, terms: Array) -> Array:
        return self._scores(state, terms)

    def _leaves_by(self, state: State, terms: list[int]) -> Array:
        members, fits = state.members, self.fits
        dispersion = fits.dispersion(members, members)
        rises = fits.least_without(members, terms) - fits.deviances(members, [members])
        return _if_any(divide(rises, np.full(len(terms), dispersion)))

    def _working(self, state: State) -> Working:
        # Which columns are redundant does not depend on the weights, and is slow to find.
        redundant = state.entries.origin.redundant if state.entries else NO_COLUMNS
        return self.fits.working(state.members, redundant=redundant)

    def _scores(self, state: State, terms: Array) -> Array:
        space, weighted, _ = self._working(state)
        entries = space.entries_of(weighted)
        ss = OBSERVED.sums_of_squares(entries.values, space.terms)[terms]
        if not self.has_dispersion:
            return ss / self.fits.setup.scale
        # The working fit with the term gives the dispersion, which makes this its partial F.
        left = weighted.rss - ss
        if entries.brought is not None:
            left -= PartialF(space).parents_sums(entries, OBSERVED)[terms]
        left = np.maximum(left, _NO_CHANGE * weighted.rss)
        # After a perfect fit, a sum of squares is only rounding, and tests nothing.
        return divide(np.minimum(ss, weighted.rss), left) * (
            state.df_resid - entries.move_df[terms]
        )

    def _refit_tests(self, state: State, models: list[Members], terms: list[int]) -> Array:
        """Test each term in its own model, which is the state's or a neighbour of it."""
        smaller = [members - {term} for members, term in zip(models, terms, strict=True)]
        return self._ratios(state, smaller, models)

    def _ratios(self, state: State, smaller: list[Members], larger: list[Members]) -> Array:
        dispersions = np.array([self.fits.dispersion(each, state.members) for each in larger])
        without, full = self.fits.deviances(state.members, smaller + larger).reshape(2, -1)
        return _if_any(divide(without - full, dispersions))

    def _gains(self, state: State, smaller: list[Members], larger: list[Members]) -> Array:
        """Return twice the rise in log likelihood, which a criterion weighs."""
        deviances = self.fits.deviances(state.members, smaller + larger)
        without, full = self._log_likelihoods(deviances).reshape(2, -1)
        return _if_any(2 * (full - without))

    def _log_likelihoods(self, deviances: Array) -> Array:
        setup = self.fits.setup
        return np.asarray(setup.family.log_likelihood(deviances, setup.null)) / setup.scale

    def _larger(self, state: State, term: int) -> Members:
        return state.members.union(self.space.entering(state.members, term))

    @classmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        each = by_field(steps)
        f, df_den = divide(each.statistic, each.df), np.inf
        if cls.has_dispersion:
            f, df_den = each.statistic, each.df_resid
        tests = {"df": each.df.astype(int), cls.shown.steps[1]: each.statistic}
        fit = {"p": f_tail(f, each.df, df_den), "deviance": each.loss}
        return tests | fit | null_model.criteria(each.log_likelihood, each.rank, cls.has_dispersion)

    @classmethod
    def start_figures(cls, null_model: NullModel, first: Step) -> dict[str, Any]:
        sign = 1 if first.entered else -1
        rank = first.rank - sign * first.df
        criteria = null_model.criteria(first.log_likelihood_before, rank, cls.has_dispersion)
        return {"deviance": first.loss + sign * first.ss} | criteria

    @classmethod
    def excluded_figures(cls, excluded: ScoreExcluded) -> dict[str, Array]:
        return {name: getattr(excluded, name) for name in (*cls.shown.excluded, "tolerance")}


def _if_any(chi2: Array) -> Array:
    # Where both models separate all rows, the rest is only how far each fit has run.
    return np.where(chi2 > _NO_CHANGE, chi2, 0.0)


class LikelihoodRatio(ScoreTest):
    """Refits to rank entries too, as AIC and BIC require."""

    name = "likelihood_ratio"
    shown = ScoreTest.shown._replace(notes=("ratio_steps",))

    def _ranked_by(self, state: State, terms: Array) -> Array:
        listed = terms.tolist()
        larger = [self._larger(state, term) for term in listed]
        return self._gains(state, [a - {b} for a, b in zip(larger, listed, strict=True)], larger)

    def _leaves_by(self, state: State, terms: list[int]) -> Array:
        members = state.members
        without = self._log_likelihoods(self.fits.least_without(members, terms))
        full = self._log_likelihoods(self.fits.deviances(members, [members]))
        return _if_any(2 * (full - without))


class _MemberTests(NamedTuple):
    """The robust Wald test of each term in a model, and the ``ordinary`` one of any that separate.

    The ``design_effect`` is the robust variance of the mean over its ordinary one.
    """

    wald: Array
    ordinary: dict[int, float]
    design_effect: float


class RobustScore(ScoreTest):
    """Ranks entries by the robust score test. A refit has the robust Wald test.

    ``moves_of`` gives the robust tests in a working space, each kind from one pass over the rows.
    Separated rows show no scatter, so they would pass any robust test. Their part of a statistic
    is the ordinary one over the design effect, as Rao and Scott correct that.
    """

    name = "robust_score"
    shown = ScoreTest.shown._replace(notes=("robust_steps",))

    def __init__(self, fits: LikelihoodFits, moves_of: Callable[[Working], RobustMoves]) -> None:
        super().__init__(fits)
        self._moves_of = moves_of
        self._of_entries: dict[Members, Array] = {}
        self._of_members: dict[Members, _MemberTests] = {}
        self._pure = fits.pure_terms()

    def confirms(self, state: State, term: int, critical: float, is_wary: bool) -> bool:
        return self._wald(state, self._larger(state, term), term) > critical

    def refine_removals(self, state: State, terms: Array) -> bool:
        return False

    def _leaves_by(self, state: State, terms: list[int]) -> Array:
        return self._refit_tests(state, [state.members] * len(terms), terms)

    def _scores(self, state: State, terms: Array) -> Array:
        if state.members not in self._of_entries:
            working = self.fits.working(state.members)
            entries = working.space.entries_of(working.state)
            scores, live = np.full(len(entries.df), np.nan), entries.df.nonzero()[0]
            if len(pure := np.intersect1d(live, self._pure)):
                scores[pure] = super()._scores(state, pure) / self._effect(state)
            live = np.setdiff1d(live, pure)
            moves = self._moves_of(working)
            scores[live] = moves.of_entries(working.state, live, is_score=True)
            self._count_clusters(moves)
            self._of_entries[state.members] = scores
        return self._of_entries[state.members][terms]

    def _refit_tests(self, state: State, models: list[Members], terms: list[int]) -> Array:
        return np.array([self._wald(state, *pair) for pair in zip(models, terms, strict=True)])

    def _wald(self, state: State, members: Members, term: int) -> float:
        tests = self._tests_in(members, state.members)
        if term not in tests.ordinary:
            if np.isnan(tests.wald[term]) and self._fits_exactly(state, members):
                return np.nan if self._fits_exactly(state, members - {term}) else np.inf
            return float(tests.wald[term])
        (ratio,), effect = self._ratios(state, [members - {term}], [members]), self._effect(state)
        # What the ratio has beyond Wald's ordinary test is owed to the separated rows.
        separated = max(ratio - tests.ordinary[term], 0.0) / effect
        return float(np.minimum(tests.wald[term] + separated, ratio / effect))

    def _count_clusters(self, moves: RobustMoves) -> None:
        if moves.n_clusters and self.has_dispersion:
            self._df_of_clusters = moves.n_clusters - 1

    def _effect(self, state: State) -> float:
        return self._tests_in(state.members, state.members).design_effect

    def _tests_in(self, members: Members, near: Members) -> _MemberTests:
        if members not in self._of_members:
            self.fits.working(near)
            working, solution = self.fits.working(members, near), self.fits.solution(members)
            moves, scale = self._moves_of(working), self.fits.dispersion(members, near)
            sandwich, ordinary = moves.sandwich(working.state, solution), {}
            self._count_clusters(moves)
            wald, covariance = moves.tests(solution, sandwich, members), sandwich.covariance
            if separating := self.fits.separating(members):
                raised = covariance + _TRACE * scale * np.eye(len(covariance))
                sandwich = replace(sandwich, covariance=raised, leverage_one_rows=raised[:0])
                wald[separating] = moves.tests(solution, sandwich, members)[separating]
                for term in separating:
                    own = solution.own_directions(self.space.terms[term]) @ solution.effects[0]
                    ordinary[term] = own @ own / scale
            effect = max(covariance[0, 0] / scale, 1.0)
            self._of_members[members] = _MemberTests(wald, ordinary, effect)
        return self._of_members[members]


def _by_f(shown: Shown) -> Shown:
    return shown._replace(steps=("df", "f", "p", "deviance"), excluded=("df", "f", "p"))


class ScoreF(ScoreTest):
    name, has_dispersion = "score_f", True
    shown = _by_f(ScoreTest.shown)._replace(notes=("score_steps", "deviance_steps"))


class LikelihoodRatioF(LikelihoodRatio):
    name, has_dispersion = "likelihood_ratio_f", True
    shown = _by_f(LikelihoodRatio.shown)._replace(notes=("deviance_steps",))


class RobustScoreF(RobustScore):
    name, has_dispersion = "robust_score_f", True
    shown = _by_f(RobustScore.shown)
