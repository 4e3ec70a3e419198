"""`Selection`, the record of a search, and the function that builds it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import quoted, warn
from ..._data.reading.sample import Sample
from ..._data.reading.target import FOR_TWO_CLASSES, Targets, check_whole
from ..._data.sources import Source
from ..._data.table.schema import Schema
from ..._search.rule import AutoThreshold, Rule
from ..._search.stepwise.path import Path, search
from ..absorbing.absorption import absorb
from ..logistic.fit import check_source, logistic_model
from ..logistic.outcomes import classes_of
from ..moments import Moments, recoded, specified_coding
from ..parameters.fit_options import FitOptions
from ..parameters.search_options import SearchOptions
from ..progress import step_progress
from ..regression.covariance import check_second_pass
from ..regression.model import LinearModel, linear_model
from ..regression.passes import RowPasses
from ..regression.predictor import Predictor
from ..regression.weights import AMBIGUITY
from ..summarising import check_references, moments_for
from .best_subset import SubsetOptions, SubsetPath, search_subsets
from .candidates import CodedRows, Problem, search_data
from .move_tests import can_confirm, condensed_test, entry_checks, stepwise_test

OVERFITTED = (
    "The search has overfitted: it used up its residual degrees of freedom, so R-squared and "
    "the p-values mean nothing. Use a stricter threshold, or set max_features."
)


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The candidate terms, the search among them, and the model of those chosen.

    ``moments`` are those of all the candidates, if they were formed. ``auto`` is given if it
    set the threshold. Classes and several targets have no ``model``.
    """

    terms: Terms
    moments: Moments | None
    rule: Rule
    auto: AutoThreshold | None
    path: Path
    chosen_moments: Moments
    model: LinearModel | None
    weight_type: str | None
    has_ambiguous_weights: bool

    @property
    def targets(self) -> Targets:
        return self.chosen_moments.targets

    @property
    def schema(self) -> Schema:
        return self.terms.schema

    @property
    def has_steps(self) -> bool:
        return not isinstance(self.path, SubsetPath)

    @property
    def order(self) -> list[int]:
        """The positions of the chosen inputs, in order of entry."""
        return self.terms.positions(self.path.chosen)

    @property
    def positions(self) -> list[int]:
        return sorted(self.order)

    @cached_property
    def coding(self) -> Coding:
        """The coding of the chosen terms."""
        return self.chosen_moments.coding.for_model(self.path.null_model.intercept)

    @cached_property
    def predictor(self) -> Predictor:
        if self.model is None:
            means = recoded(self.chosen_moments, self.coding).means[: self.coding.n_columns]
            return Predictor(self.coding, means, table=self.schema, positions=self.positions)
        return replace(self.model.predictor, table=self.schema, positions=self.positions)

    def require_model(self, feature: str) -> LinearModel:
        if self.model is None:
            raise ValueError(self.describe_lack(feature))
        return self.model

    def inputs_of(self, sample: Sample) -> Sample:
        """Return the columns that the chosen model reads."""
        return sample.select(self.positions)

    def describe_lack(self, feature: str) -> str:
        """Say why there is no model, and what to do."""
        following = "a classifier" if self.targets.classes else "a regressor"
        is_binary = self.targets.classes and len(self.targets.classes.levels) == 2
        return (
            f"{feature} needs one numeric target, but this selector was fitted on "
            f"{self.targets.description}, so it has no estimator_. Fit {following} on what "
            f"transform returns, as a Pipeline does.{f' {FOR_TWO_CLASSES}' if is_binary else ''}"
        )

    def check_inference(self, feature: str) -> None:
        """Refuse to report tests unless the weights give them one meaning."""
        if self.has_ambiguous_weights:
            raise ValueError(f"{feature} needs a fit with an explicit weight_type. {AMBIGUITY}")


# A selector's search, as a function of rows that are already read.
Search = Callable[[Sample, FitOptions], Selection]


def select(
    data: Source | Moments,
    options: FitOptions,
    search_options: SearchOptions,
    *,
    is_partial: bool = False,
) -> Selection:
    """Summarise the rows, search among the terms, and fit those chosen."""
    source = data if isinstance(data, Source) else None
    check_second_pass(source, options)
    if source and options.target == "binary":
        check_source(source, options)
    options = replace(options, crosses_curves=search_options.enters_by_auto)
    check = search_options.check_size if isinstance(search_options, SubsetOptions) else None
    candidates: CodedRows | Moments
    absorption = None
    if options.absorbed:
        source, candidates, absorption = absorb(data, options)
        check_targets(candidates.targets, options)
    elif source is not None and source.sample is not None:
        check_targets(source.sample.targets, options, is_partial=is_partial)
        coding = specified_coding(source.sample, options.design_spec)
        check_references(coding)
        if check:
            check(coding)
        candidates = search_data(source.sample, coding, search_options.direction)
    else:
        candidates = moments_for(data, options, check)
        if check:
            check(candidates.coding)
        check_targets(candidates.targets, options, is_partial=is_partial)
    problem = Problem.of(candidates, options, search_options.feature_groups)
    problem = replace(problem, absorption=absorption)
    if not check:
        problem = replace(
            problem, test=stepwise_test(problem, source, options, search_options.criterion)
        )
    return select_in(problem, source, options, search_options, is_partial=is_partial)


def check_targets(targets: Targets, options: FitOptions, *, is_partial: bool = False) -> None:
    """Refuse targets that cannot be searched for, and options that have no meaning for them."""
    if options.target == "binary":
        classes_of(targets, options.event)
        return
    check_whole(targets, options.target, is_partial=is_partial)
    if not targets.is_single and options.cov_type != "nonrobust":
        raise ValueError(
            f"cov_type={options.cov_type!r} is for estimator_, which needs one numeric target, "
            f"not {targets.description}. Leave cov_type out."
        )
    if targets.classes is not None and not options.intercept:
        raise ValueError(
            "Selection for classes compares their means, which needs an intercept. Leave out "
            'fit_intercept=False, and any "- 1" or "+ 0" in the formula.'
        )


def select_in(
    problem: Problem,
    source: Source | None,
    options: FitOptions,
    search_options: SearchOptions,
    *,
    is_partial: bool = False,
) -> Selection:
    terms, auto = problem.terms, AutoThreshold.of(problem.space)
    rule = search_options.rule(terms, auto)
    problem = replace(problem, test=condensed_test(problem.test, rule))
    path: Path
    if isinstance(search_options, SubsetOptions):
        path = search_subsets(problem.space, rule, search_options, require_df=not is_partial)
        rule = replace(rule, max_terms=path.max_terms)
    else:
        if search_options.enters_by_auto and can_confirm(problem, source, rule):
            rule = replace(rule, confirms=True)
        checks = entry_checks(problem, source, rule)
        with step_progress(
            terms, "chi2" if problem.test.refits else "F", enabled=bool(search_options.verbose)
        ) as report:
            path = search(problem.test, rule, report, require_df=not is_partial, constraints=checks)
    moments, model = problem.moments_of(path.chosen), None
    chosen = terms.chosen(path.chosen, moments.coding.for_model(options.intercept))
    positions = sorted(terms.positions(path.chosen))
    if moments.targets.is_single:
        passes = (
            RowPasses(source, chosen.coding, positions, absorption=problem.absorption)
            if source
            else None
        )
        # Only terms that were forced in, or brought in as parents, can be aliased.
        is_forced = (
            rule.include or rule.auto_parents or (rule.start and rule.direction == "forward")
        )
        model = linear_model(chosen, moments, passes, options, may_alias=bool(is_forced))
    elif source and options.target == "binary":
        model = logistic_model(chosen, moments, source, options, positions)
    else:
        _warn_of_targets(moments.targets, terms, path)
        if problem.has_ambiguous_weights:
            warn(f"{AMBIGUITY} Until then they count as frequencies, and no tests are shown.")
    if path.is_overfitted:
        warn(OVERFITTED)
    if not path.chosen:
        warn(
            f"No feature was selected ({path.stop}), so transform returns one column of ones, "
            "named 'constant'."
        )
    return Selection(
        terms,
        problem.data if isinstance(problem.data, Moments) else None,
        rule,
        auto if search_options.enters_by_auto else None,
        path,
        moments,
        model,
        problem.weight_type,
        problem.has_ambiguous_weights,
    )


def _warn_of_targets(targets: Targets, terms: Terms, path: Path) -> None:
    if targets.classes is None and (dropped := path.null_model.dropped_targets):
        warn(
            f"Targets that add nothing were left out: {quoted(targets.names[j] for j in dropped)}. "
            "Each is constant or a linear combination of earlier targets."
        )
    exact = [step.term for step in path.steps if step.entered and math.isinf(step.f)]
    if exact and not path.is_overfitted:
        what = "separates some classes" if targets.classes else "fits a combination of the targets"
        warn(
            f"With {quoted(terms.names(exact))}, the model {what} exactly, so Wilks' lambda is 0. "
            "Check that no column was derived from the target."
        )
