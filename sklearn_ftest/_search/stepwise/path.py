"""A search on the observed target, and the record that it leaves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._stats.least_squares.fit_measures import NullModel
from ..criteria.base import MoveTest, Step
from ..models.model_space import ModelSpace
from ..models.responses import OBSERVED
from ..models.state import State
from ..rule import Rule, Stop
from .constraints import Constraint
from .fast_forward import fast_forward
from .loop import Advance, run_search
from .stopping import stop_reason
from .strategy import Stepwise

# A runaway search may reach a perfect fit with up to this share of its df still unused.
_LAST_DF_SHARE = 0.1

_ONLY_TARGET = np.array([0])


@dataclass(frozen=True)
class Path:
    """The steps, the chosen terms in order of entry, and why the search stopped."""

    test: type[MoveTest]
    null_model: NullModel
    steps: list[Step]
    chosen: list[int]
    stop: Stop
    excluded: Any
    is_overfitted: bool


def search(
    test: MoveTest,
    rule: Rule,
    report: Callable[[Step], None] | None = None,
    *,
    require_df: bool = True,
    constraints: Sequence[Constraint] = (),
) -> Path:
    """Run the search on the observed target, telling ``report`` of each step."""
    space, stepwise = test.space, Stepwise(test, rule, constraints)
    steps, state = fast_forward(stepwise)
    if require_df:
        _check_df(space, state)
    chosen = sorted(rule.start) + [step.term for step in steps]
    if report:
        for step in steps:
            report(step)
    for event in run_search(stepwise, OBSERVED, [(state, _ONLY_TARGET)]):
        if not isinstance(event, Advance):
            stop = Stop.REPEAT if event.would_repeat else stop_reason(stepwise, state)
            break
        state = event.after
        for step in test.steps(event.before, event.move, event.after):
            steps.append(step)
            if step.entered:
                chosen.append(step.term)
            else:
                chosen.remove(step.term)
            if report:
                report(step)
    is_overfitted = _has_used_up_df(space, state) and any(step.entered for step in steps)
    return Path(
        type(test), space.null_model, steps, chosen, stop, test.excluded(state), is_overfitted
    )


def states_visited(test: MoveTest, rule: Rule, start: State | None = None) -> Iterator[State]:
    """Yield each model on the path, from ``start`` or else the rule's, to the chosen one.

    `ModelSpace.solution_of` gives a state's coefficients. A space with ``memory`` builds each state
    once, however many rules pass through it.
    """
    space, stepwise = test.space, Stepwise(test, rule)
    start = start or stepwise.start()
    _check_df(space, start)
    yield start
    for event in run_search(stepwise, OBSERVED, [(start, _ONLY_TARGET)]):
        if isinstance(event, Advance):
            yield event.after


def can_use_up_df(space: ModelSpace) -> bool:
    """Say whether there are enough candidate columns to fit any target perfectly."""
    return bool(space.null_model.spare_df(len(space.terms.columns) + space.hidden_df) <= 0)


def _has_used_up_df(space: ModelSpace, state: State) -> bool:
    spare = space.null_model.spare_df(state.rank)
    return spare <= max(1, _LAST_DF_SHARE * space.null_model.n) and can_use_up_df(space)


def _check_df(space: ModelSpace, start: State) -> None:
    if start.members and space.null_model.spare_df(start.rank) <= 0:
        n_targets = space.null_model.n_targets
        lack = "no residual degrees of freedom"
        if n_targets > 1:
            lack = f"fewer than the {n_targets} residual degrees of freedom that the targets need"
        raise ValueError(
            f"The starting model leaves {lack}: it has {start.rank} "
            f"independent columns for {space.null_model.n:g} sample(s), so no term can be "
            'tested. Begin with fewer terms: use direction="forward" or "both" instead of '
            '"backward", or shorten include and start.'
        )
