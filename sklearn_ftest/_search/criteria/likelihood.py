"""Tests of moves among logistic models. A term's *ratio* is its chi-squared statistic."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..._linalg.arrays import Array
from ..._stats.distributions import chi2_tail
from ..._stats.least_squares.fit_measures import NullModel
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.logistic_fits import LogisticFits, Members
from ..models.responses import OBSERVED, Responses
from ..models.state import Effects, Move, State
from .move_test import UNTESTED, MoveTest, Shown, Step, by_field
from .thresholds import ByChi2, ByCriterion, ByF, ByP, Threshold
from .tolerances import left_out


@dataclass(frozen=True)
class ScoreExcluded:
    terms: Array
    df: Array
    chi2: Array
    tolerance: Array

    @property
    def p(self) -> Array:
        return chi2_tail(self.chi2, self.df)


class WaldExcluded(ScoreExcluded):
    """The same figures, of robust Wald tests."""


class ScoreTest(MoveTest):
    """Ranks entries by Rao's score test, which needs no refit. Removals and steps have the
    likelihood-ratio test. A step's ``rss`` is the deviance, and its ``f`` the chi-squared.
    """

    shown = Shown(
        ("df", "chi2", "p", "deviance"),
        ("df", "chi2", "p"),
        "deviance",
        ("score_steps", "ratio_steps"),
    )
    refits = True

    def __init__(self, fits: LogisticFits) -> None:
        super().__init__(fits.space)
        self.fits = fits
        self._scored: tuple[Members, State] | None = None

    def scaled(self, threshold: Threshold, state: State) -> Threshold:
        assert isinstance(threshold, ByP | ByF | ByCriterion)
        return ByChi2(threshold)

    def solution(self, state: State, entering: Sequence[int] = ()) -> Solution:
        members = state.members.union(entering)
        self.fits.deviances(state.members, [members], is_final=True)
        space = self.fits.weighted(members)
        return space.solve(space.basis_of(members))

    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        is_tested = entries.df > 0
        is_tested[barred] = False
        ratios = np.zeros(len(is_tested))
        ratios[is_tested] = np.nan_to_num(self._of_entries(state, is_tested.nonzero()[0]))
        return ratios

    def whole_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, ratios: Array
    ) -> Array:
        whole, terms = np.zeros(len(ratios)), ratios.nonzero()[0]
        deviances = self.fits.deviances(state.members, self._larger(state, terms))
        whole[terms] = self.fits.deviance(state.members) - deviances
        return whole / self.fits.scale

    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        is_tested = removals.df > 0
        is_tested[barred] = False
        ratios, terms = np.full(len(is_tested), np.inf), is_tested.nonzero()[0].tolist()
        chi2 = self._tests(state, [state.members] * len(terms), terms)
        ratios[is_tested] = np.nan_to_num(chi2, nan=UNTESTED)
        return ratios

    def gains(self, state: State, term: int, chi2: float) -> bool:
        """Say whether the term's likelihood-ratio statistic would be above this."""
        (larger,) = self._larger(state, np.array([term]))
        (without,) = self.fits.deviances(state.members, [larger - {term}])
        return self.fits.reaches(state.members, larger, without - chi2)

    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        space, members, rank = self.space, before.members, before.rank
        for term in move.adds + move.drops:
            following = members ^ {term}
            is_last = following == after.members
            new_rank = after.rank if is_last else len(space.basis_of(following).kept)
            deviances = self.fits.deviances(before.members, [members, following])
            df, larger = abs(new_rank - rank), members | following
            chi2 = float(self._tests(before, [larger], [term])[0]) if df else np.nan
            change, df_resid = (
                abs(float(np.diff(deviances)[0])),
                space.null_model.df_resid(new_rank),
            )
            yield Step(
                term, bool(move.adds), df, change, chi2, df_resid, float(deviances[1]), new_rank
            )
            members, rank = following, new_rank

    def excluded(self, state: State) -> ScoreExcluded:
        return ScoreExcluded(*self._left_out(state, self._scores))

    def _left_out(self, state: State, test: Callable[[State, Array], Array]) -> tuple[Array, ...]:
        weighted, entries = self._weighted_state(state), self.space.entries_of(state)
        space = self.fits.weighted(state.members)
        terms, tolerance = left_out(space, weighted, space.entries_of(weighted))
        chi2, df = np.full(len(terms), np.nan), entries.df[terms]
        is_tested = (df > 0) & ~np.isin(terms, self.space.too_wide(state, entries))
        chi2[is_tested] = test(state, terms[is_tested])
        return terms, df, chi2, tolerance

    def _of_entries(self, state: State, terms: Array) -> Array:
        return self._scores(state, terms)

    def _scores(self, state: State, terms: Array) -> Array:
        entries = self._weighted_state(state).entries
        assert entries is not None
        return OBSERVED.sums_of_squares(entries.values, self.space.terms)[terms] / self.fits.scale

    def _weighted_state(self, state: State) -> State:
        if self._scored is None or self._scored[0] != state.members:
            space = self.fits.weighted(state.members)
            self._scored = state.members, space.state(state.members, "forward")
        return self._scored[1]

    def _larger(self, state: State, terms: Array) -> list[Members]:
        return [state.members.union(self.space.entering(state.members, t)) for t in terms.tolist()]

    def _tests(self, state: State, models: list[Members], terms: list[int]) -> Array:
        """Test each term in its own model, which is a neighbour of the state's."""
        smaller = [members - {term} for members, term in zip(models, terms, strict=True)]
        without, full = self.fits.deviances(state.members, smaller + models).reshape(2, -1)
        return np.maximum(without - full, 0.0) / self.fits.scale

    @classmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        each = by_field(steps)
        tests = {"df": each.df.astype(int), "chi2": each.f, "p": chi2_tail(each.f, each.df)}
        return tests | _fit_figures(null_model, each.rss, each.rank)

    @classmethod
    def start_figures(cls, null_model: NullModel, first: Step) -> dict[str, float]:
        sign = 1 if first.entered else -1
        return _fit_figures(null_model, first.rss + sign * first.ss, first.rank - sign * first.df)

    @classmethod
    def excluded_figures(cls, excluded: ScoreExcluded) -> dict[str, Array]:
        return {name: getattr(excluded, name) for name in ("df", "chi2", "p", "tolerance")}


class LikelihoodRatio(ScoreTest):
    """Refits for every entry too, as AIC and BIC require."""

    shown = ScoreTest.shown._replace(notes=("ratio_steps",))

    def _of_entries(self, state: State, terms: Array) -> Array:
        return self._tests(state, self._larger(state, terms), terms.tolist())


class LogisticWald(LikelihoodRatio):
    """``wald`` fits a model with robust errors, and gives each of its terms' statistic."""

    shown = ScoreTest.shown._replace(notes=("robust_steps",))

    def __init__(self, fits: LogisticFits, wald: Callable[[Members], dict[int, float]]) -> None:
        super().__init__(fits)
        self._wald = cache(wald)

    def excluded(self, state: State) -> ScoreExcluded:
        return WaldExcluded(*self._left_out(state, self._of_entries))

    def _tests(self, state: State, models: list[Members], terms: list[int]) -> Array:
        pairs = zip(models, terms, strict=True)
        return np.array([self._wald(members)[term] for members, term in pairs])


def _fit_figures(null_model: NullModel, deviance: Any, rank: Any) -> dict[str, Any]:
    return {"deviance": deviance} | null_model.criteria(deviance / null_model.scale, rank)
