"""Why a stepwise search has no move left."""

from collections.abc import Iterator

from ..._linalg.arrays import NO_COLUMNS
from ..models.entry_scores import Candidates
from ..models.responses import OBSERVED
from ..models.state import Effects, State
from ..rule import Stop
from .constraints import Hierarchy
from .strategy import Stepwise


def stop_reason(stepwise: Stepwise, state: State) -> Stop:
    """Say why there is no move from this state, for the observed target."""
    rule = stepwise.rule
    if stepwise.space.null_model.spare_df(state.rank) <= 0:
        return Stop.NO_DF
    if stepwise.test.is_perfect(state):
        return Stop.CONSTANT if stepwise.test.is_constant else Stop.PERFECT
    if len(state.members) >= rule.max_terms:
        return Stop.MAX_FEATURES
    if rule.direction == "backward" and state.members == rule.include:
        return Stop.NO_CANDIDATES
    if stepwise.constraints and (barrier := _barrier(stepwise, state)):
        return barrier
    if state.entries is not None and not _has_candidates(stepwise, state, state.entries):
        return (
            Stop.NO_DF if len(stepwise.space.too_wide(state, state.entries)) else Stop.NO_CANDIDATES
        )
    return Stop.CRITERION if rule.is_information else Stop.THRESHOLD


def _has_candidates(stepwise: Stepwise, state: State, entries: Effects[Candidates]) -> bool:
    is_open = entries.df > 0
    is_open[stepwise.space.too_wide(state, entries)] = False
    for constraint in stepwise.constraints:
        if isinstance(constraint, Hierarchy):
            is_open[constraint.barred_from_entry(state)] = False
    return bool(is_open.any())


def _barrier(stepwise: Stepwise, state: State) -> Stop | None:
    """Return the constraint without which the search would go on, if there is one."""
    barriers = {*_entry_barriers(stepwise, state), *_removal_barriers(stepwise, state)}
    if (Stop.MAX_FEATURES,) in barriers:
        return Stop.MAX_FEATURES
    by_vif, by_hierarchy = (Stop.MAX_VIF,) in barriers, (Stop.REQUIRES,) in barriers
    if by_vif != by_hierarchy:
        return Stop.MAX_VIF if by_vif else Stop.REQUIRES
    if by_vif or (Stop.REQUIRES, Stop.MAX_VIF) in barriers:
        return Stop.MAX_VIF_AND_REQUIRES
    alone = (stop for stop in (Stop.INCLUDE, Stop.SIGNS, Stop.UNCONFIRMED) if (stop,) in barriers)
    return next(alone, Stop.SIGNS if (Stop.MAX_VIF, Stop.SIGNS) in barriers else None)


def _entry_barriers(stepwise: Stepwise, state: State) -> Iterator[tuple[Stop, ...]]:
    """Yield the reasons against each entry that passes the threshold."""
    if state.entries is None:
        return
    too_wide = stepwise.space.too_wide(state, state.entries)
    ratios = stepwise.entry_ratios(state, state.entries, OBSERVED, too_wide)
    bars = [(each, set(each.barred_from_entry(state))) for each in stepwise.constraints]
    for same_df_terms in stepwise.entry_same_df_terms(state, state.entries, too_wide):
        for term in same_df_terms.terms[same_df_terms.let_in(ratios[same_df_terms.terms])].tolist():
            yield tuple(
                constraint.reason
                for constraint, barred in bars
                if term in barred or term in constraint.vetoed(state, term)
            )


def _removal_barriers(stepwise: Stepwise, state: State) -> Iterator[tuple[Stop, ...]]:
    """Yield the reasons against each removal that the threshold asks for."""
    if state.removals is None:
        return
    test, df = stepwise.test, state.removals.df
    bars = [(each, set(each.barred_from_leaving(state))) for each in stepwise.constraints]
    failing = [term for term in state.members if not df[term]]
    ratios = test.removal_ratios(state, state.removals, OBSERVED, NO_COLUMNS)
    for alike in stepwise.removal_same_df_terms(state, df):
        if test.refine_removals(state, alike.terms[ratios[alike.terms] < alike.critical]):
            ratios = test.removal_ratios(state, state.removals, OBSERVED, NO_COLUMNS)
        failing += alike.terms[ratios[alike.terms] < alike.critical].tolist()
    for term in failing:
        yield tuple(constraint.reason for constraint, barred in bars if term in barred)
