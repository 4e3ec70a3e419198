"""What the search asks of a test of moves, and what the tables ask of it afterwards.

A term's *ratio* is its F statistic times df over the residual df, or what stands for that. The
thresholds turn it into a verdict, and into evidence that compares across df.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..._linalg.arrays import Array, row_squares
from ..._stats.least_squares.fit_measures import NullModel
from ..._stats.least_squares.solution import Solution
from ..models.entry_scores import Candidates
from ..models.model_space import ModelSpace
from ..models.responses import Responses
from ..models.state import Effects, Move, State
from .thresholds import Threshold

# The ratio of a member that cannot be tested: it stays, and is the last to make room.
UNTESTED = 1e200


class Step(NamedTuple):
    """One move. ``loss``, ``rank`` and the logs are those of the model that it leads to.

    The loss is the RSS or the deviance, and ``ss`` its change. The ``statistic`` is F or
    chi-squared. With several targets it is Rao's F, in the ``n_directions`` not fitted exactly.
    """

    term: int
    entered: bool
    df: int
    ss: float
    statistic: float
    df_resid: float
    loss: float
    rank: int
    n_directions: int = 1
    log_wilks: float = np.nan
    log_likelihood: float = np.nan
    log_likelihood_before: float = np.nan


class Shown(NamedTuple):
    """The figures of steps and of excluded terms in a summary, and the one that a plot follows.

    ``notes`` are the keys of any lines that explain the steps.
    """

    steps: tuple[str, ...]
    excluded: tuple[str, ...]
    progress: str
    notes: tuple[str, ...] = ()


class MoveTest(ABC):
    """Tests the moves among the models of a space. The class methods need only a path's record."""

    # The word by which a stored path names its test.
    name: ClassVar[str]
    shown: ClassVar[Shown]
    # Whether a term always loses to one that has a higher ratio and fewer df.
    favours_fewer_df: ClassVar[bool] = True
    # Whether each model has weights of its own, so that the space's fit is not the model's.
    refits: ClassVar[bool] = False

    def __init__(self, space: ModelSpace) -> None:
        self.space = space

    @property
    def effective_n(self) -> float:
        """How many observations the sample is worth, as the n of BIC."""
        return self.space.null_model.n

    @property
    def has_converged(self) -> bool:
        """Whether all the fits that the tests rest on have."""
        return True

    @property
    def is_constant(self) -> bool:
        """Whether the target leaves nothing to explain."""
        return not self.space.null_model.total

    def is_perfect(self, state: State) -> bool:
        return state.is_perfect

    def needless(self, state: State, removals: Effects[Solution]) -> set[int]:
        """Return the members of a perfect fit without each of which it is still perfect."""
        effects = removals.values[: self.space.null_model.n_targets]
        is_small = self.space.terms.sum(row_squares(effects.T)) <= removals.origin.rounding
        return {term for term in state.members if is_small[term] or not removals.df[term]}

    def scaled(self, threshold: Threshold, state: State) -> Threshold:
        """Return the threshold that this test's ratios must reach."""
        return threshold

    def solution(self, state: State, entering: Sequence[int] = ()) -> Solution:
        """Return the coefficients and their precision, were these terms to enter."""
        space = self.space
        if not entering:
            return space.solution_of(state)
        return space.trial(space.entries_of(state).origin, entering)

    @abstractmethod
    def entry_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, barred: Array
    ) -> Array:
        """Return each term's ratio, which is 0 if it is barred and infinite for a perfect fit."""

    @abstractmethod
    def whole_ratios(
        self, state: State, entries: Effects[Candidates], targets: Responses, ratios: Array
    ) -> Array:
        """Return the ratio of each term together with the parents that it would bring."""

    @abstractmethod
    def removal_ratios(
        self, state: State, removals: Effects[Solution], targets: Responses, barred: Array
    ) -> Array:
        """Return each term's ratio, which is infinite if it is barred.

        It may be only a lower bound, until the term has been given to `refine_removals`.
        """

    def refine_removals(self, state: State, terms: Array) -> bool:
        """Make the removal ratios of these terms exact, and say whether any was not."""
        return False

    @abstractmethod
    def steps(self, before: State, move: Move, after: State) -> Iterator[Step]:
        """Yield a step for each term of a move, with its test at that point."""

    @abstractmethod
    def excluded(self, state: State) -> Any:
        """Return a record of the ``terms`` left out, with their ``df``, were each added."""

    @classmethod
    @abstractmethod
    def step_figures(cls, null_model: NullModel, steps: list[Step]) -> dict[str, Array]:
        """Return each step's test, and the fit of the model that it leads to."""

    @classmethod
    def start_figures(cls, null_model: NullModel, first: Step) -> dict[str, float]:
        """Return the fit of the model that the first step was taken from, if that is shown."""
        return {}

    @classmethod
    @abstractmethod
    def excluded_figures(cls, excluded: Any) -> dict[str, Array]: ...


def by_field(steps: list[Step]) -> Any:
    """Return the steps as one, whose fields are arrays."""
    return Step(*np.reshape(steps, (-1, len(Step._fields))).T)
