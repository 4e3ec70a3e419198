"""Chooses a search's threshold by held-out error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._data.sources.memory import MemorySource
from ..._linalg.arrays import Array
from ..._search.rule import AutoThreshold
from ..moments import Moments, specified_coding
from ..parameters.fit_options import FitOptions
from ..parameters.search_options import SearchOptions
from ..progress import slow_progress
from ..regression.covariance import check_second_pass
from ..selection.candidates import SelectionProblem, search_data, wants_moments
from ..selection.move_tests import condensed_test
from ..selection.selection import Selection, check_targets, select_in
from ..summarising import check_references
from .folds import FoldPartition, split, take
from .held_out_error import HeldOut, HeldOutMoments, HeldOutRows, error_weights, has_unseen_levels
from .threshold_path import Fold, best_threshold, default_thresholds

# Separate searches of one fold share the models that they visit, up to this many bytes.
_MEMORY = 2**27


@dataclass(frozen=True)
class Tuning:
    """The thresholds tried, their errors by fold, and how often the best chose each input."""

    thresholds: Array
    errors: Array
    frequency: Array


def check_grid(p_enters: Sequence[float] | str, search_options: SearchOptions) -> None:
    thresholds = np.asarray(p_enters)
    is_list = thresholds.ndim == 1 and thresholds.size and thresholds.dtype.kind in "fi"
    is_auto = isinstance(p_enters, str) and p_enters == "auto"
    if not is_auto and not (is_list and ((thresholds > 0) & (thresholds <= 1)).all()):
        raise ValueError(
            f'p_enters must list thresholds in (0, 1], or be "auto"; got {p_enters!r}.'
        )
    if search_options.direction == "backward" and search_options.p_remove is not None:
        warn(
            "Backward elimination has only p_remove to tune, and it is fixed. Leave it out, "
            "and list the values to try in p_enters."
        )


def select_by_cv(
    source: Source,
    cv: Any,
    p_enters: Sequence[float] | str,
    options: FitOptions,
    search_options: SearchOptions,
    /,
    **metadata: Any,
) -> tuple[Selection, Tuning]:
    """Try each threshold on each fold, then search all the rows at the best."""
    sample = source.require_sample("Tuning")
    options = replace(search_options.asking(options), crosses_curves=False)
    design_spec, direction = options.design_spec, search_options.direction
    check_second_pass(source, options)
    check_targets(sample.targets, options)
    splits = split(cv, source, sample, **metadata)
    coding = specified_coding(sample, design_spec)
    check_references(coding)
    # Folds that learn their own knots, candidates, means or pools cannot share moments.
    learns = design_spec.learns or design_spec.needs_imputation
    # Nor can moments tell what clipping does to the held-out errors.
    shares = (
        not learns
        and options.clip in ("auto", False)
        and wants_moments(coding, sample.table.n_rows, direction)
    )
    with sample.explaining():
        partition = FoldPartition.of(sample, coding, splits) if shares else None
        data = partition.whole() if partition else search_data(sample, coding, direction)
        whole = SelectionProblem.of(data, options, search_options.feature_groups)
        auto = AutoThreshold.of(whole.space)
        thresholds = _thresholds(p_enters, search_options, auto)
        if isinstance(p_enters, str) and auto.n_generated:
            search_options = replace(
                search_options, generated_share=auto.generated_p_enter / auto.p_enter
            )
        grid = [_at(threshold, search_options) for threshold in thresholds]
        in_folds = replace(options, weight_type=whole.weight_type or options.weight_type)
        memory = _MEMORY if direction == "both" or search_options.generated_share else 0
        weights = error_weights(sample)
        by_fold, terms_by_fold = [], []
        for i, (train, test) in enumerate(slow_progress(splits, "Validating", "fold")):
            if partition:
                data, rows = partition.training(i), None
            else:
                training = take(sample, train)
                data = search_data(training, specified_coding(training, design_spec), direction)
                rows = MemorySource.of(training)
            problem = SelectionProblem.of(data, in_folds, search_options.feature_groups, memory)
            moments = partition.held_out(i) if partition and len(test) else None
            held_out = _held_out(problem, moments, sample, test, weights, options, rows)
            rules = [each.rule(problem.terms, auto) for each in grid]
            terms_by_fold.append(problem.terms)
            by_fold.append(Fold(condensed_test(problem.test, rules[0]), held_out).run(rules))
    trials = [list(row) for row in zip(*by_fold, strict=True)]
    best = best_threshold(thresholds, trials)
    times_chosen = np.zeros(sample.schema.n_inputs)
    for trial, terms in zip(trials[best], terms_by_fold, strict=True):
        times_chosen[terms.positions(trial.terms)] += 1
    errors = np.array([[trial.error for trial in row] for row in trials])
    selection = select_in(whole, source, options, grid[best])
    return selection, Tuning(np.array(thresholds), errors, times_chosen / len(splits))


def _held_out(
    training: SelectionProblem,
    moments: Moments | None,
    sample: Sample,
    test: Array,
    weights: Array | None,
    options: FitOptions,
    rows: Source | None,
) -> HeldOut:
    """Score from the held-out moments where they suffice, and otherwise from the rows."""
    data = training.data
    if moments is not None and isinstance(data, Moments) and not has_unseen_levels(data, moments):
        return HeldOutMoments(training, data, moments, weights)
    return HeldOutRows(training, take(sample, test), weights, options, rows)


def _at(threshold: float, search_options: SearchOptions) -> SearchOptions:
    if search_options.direction == "backward" and search_options.p_remove is None:
        return replace(search_options, p_enter=threshold, p_remove=threshold)
    return replace(search_options, p_enter=threshold)


def _thresholds(
    p_enters: Sequence[float] | str, search_options: SearchOptions, auto: AutoThreshold
) -> list[float]:
    if not isinstance(p_enters, str):
        return np.asarray(p_enters, dtype=float).tolist()
    grid = default_thresholds(auto)
    if search_options.direction == "both" and search_options.p_remove is not None:
        # Above p_remove, a term could enter and leave in a cycle.
        share = max(auto.generated_p_enter / auto.p_enter, 1.0) if auto.n_generated else 1.0
        return [p for p in grid if p * share <= search_options.p_remove] or grid[:1]
    return grid
