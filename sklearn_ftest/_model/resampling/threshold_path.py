"""The thresholds that cross-validation tries, and how each fares on one fold."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ..._search.criteria.base import MoveTest, Step
from ..._search.criteria.ranking import NO_TERM
from ..._search.criteria.thresholds import lets_in
from ..._search.models.responses import OBSERVED
from ..._search.models.state import State
from ..._search.rule import USUAL_P_ENTER, AutoThreshold, Rule
from ..._search.stepwise.fast_forward import fast_forward
from ..._search.stepwise.path import can_use_up_df, states_visited
from ..._search.stepwise.strategy import Stepwise
from .held_out_error import HeldOut

_USUAL_GRID = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5)

# A path is clearly overfitting once its held-out error has been this many times its lowest,
# for this many steps in a row.
_CLEARLY_WORSE = 1.1
_PATIENCE = 10


def default_thresholds(auto: AutoThreshold) -> list[float]:
    """Return a grid around the automatic threshold, down to where chance entries are rare."""
    grid = [p * (auto.p_enter / USUAL_P_ENTER) for p in _USUAL_GRID]
    stricter = [chance_entries / auto.n_terms for chance_entries in (0.1, 1)]
    return [p for p in stricter if p < grid[0]] + grid


class Trial(NamedTuple):
    """Where one rule's search ended on one fold."""

    terms: frozenset[int]
    error: float
    is_cut_short: bool


class Fold:
    """The models of some training rows, and their held-out errors, each computed once."""

    def __init__(self, test: MoveTest, held_out: HeldOut) -> None:
        self._test, self._space, self._held_out = test, test.space, held_out
        self._errors: dict[frozenset[int], float] = {}

    def run(self, rules: list[Rule]) -> list[Trial]:
        """Try rules that differ only in their thresholds of p.

        A threshold says when a one-way search stops, never what moves. So each such path
        is the start of the longest, and one search serves for all. A second threshold, for
        generated terms, can change which term moves.
        """
        if rules[0].direction == "both" or rules[0].generated_enter is not None:
            return [self._follow(rule, [])[0] for rule in rules]
        order = sorted(range(len(rules)), key=lambda i: _reach(rules[i]))
        *shorter, longest = (rules[i] for i in order)
        trials = dict(zip(order, self._follow(longest, shorter), strict=True))
        return [trials[i] for i in range(len(rules))]

    def _follow(self, rule: Rule, shorter: list[Rule]) -> list[Trial]:
        """Return where each of the shorter searches ends on the rule's path, and then its own.

        A search that could run away is followed only until it clearly overfits.
        """
        may_run_away = rule.direction != "backward" and can_use_up_df(self._space)
        steps, start = ([], None) if may_run_away else fast_forward(Stepwise(self._test, rule))
        states = states_visited(self._test, rule, start)
        state = next(states)
        waiting, steps_worse = deque(Stepwise(self._test, each) for each in shorter), 0
        trials = self._ending_early(steps, state, waiting) if steps and waiting else []
        lowest = self._error(state) if may_run_away else math.inf
        for after in states:
            while waiting and waiting[0].choose(state, OBSERVED) == NO_TERM:
                waiting.popleft()
                trials.append(Trial(state.members, self._error(state), is_cut_short=False))
            state = after
            if may_run_away:
                error = self._error(state)
                lowest = min(lowest, error)
                steps_worse = steps_worse + 1 if error > _CLEARLY_WORSE * lowest else 0
                if steps_worse == _PATIENCE:
                    break
        last = Trial(state.members, self._error(state), is_cut_short=steps_worse == _PATIENCE)
        return trials + [last] * (len(waiting) + 1)

    def _ending_early(
        self, steps: list[Step], last: State, waiting: deque[Stepwise]
    ) -> list[Trial]:
        """Take from ``waiting`` the searches that stop within `fast_forward`, and score them."""
        solution, trials = self._space.solution_of(last), []
        for step in steps:
            trial = None
            while waiting and not lets_in(
                waiting[0].to_enter, step.ss / step.loss, 1, step.df_resid
            ):
                waiting.popleft()
                if trial is None:
                    model = solution.leading(step.rank - 1)
                    members = frozenset(each.term for each in steps[: step.rank - 1])
                    trial = Trial(members, self._held_out.error(members, model), is_cut_short=False)
                trials.append(trial)
        return trials

    def _error(self, state: State) -> float:
        if state.members not in self._errors:
            solution = self._space.solution_of(state)
            self._errors[state.members] = self._held_out.error(state.members, solution)
        return self._errors[state.members]


def _reach(rule: Rule) -> float:
    """Return a key that sorts one-way searches from the shortest to the longest."""
    return rule.enter if rule.direction == "forward" else -rule.remove


def best_threshold(thresholds: list[float], trials: list[list[Trial]]) -> int:
    """Return the place of the lowest mean error. ``trials`` has a row for each threshold.

    A search that was cut short would have ended worse than its error says, so it cannot win.
    """
    finished = [i for i, row in enumerate(trials) if not any(t.is_cut_short for t in row)]
    if not finished:
        return int(np.argmin(thresholds))
    means = np.nanmean([[trial.error for trial in trials[i]] for i in finished], axis=1)
    return finished[int(means.argmin())]
