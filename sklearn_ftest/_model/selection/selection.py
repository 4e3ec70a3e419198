"""`Selection`, the record of a search, and the function that builds it."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sklearn.exceptions import ConvergenceWarning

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
from ..glm.fit import likelihood_model
from ..glm.outcomes import classes_of
from ..moments import Moments, recoded, specified_coding
from ..parameters.fit_options import FitOptions
from ..parameters.search_options import SearchOptions
from ..progress import stage, step_reporter
from ..regression.base import Model
from ..regression.covariance import check_second_pass
from ..regression.model import linear_model
from ..regression.passes import RowPasses
from ..regression.predictor import Predictor
from ..regression.weights import AMBIGUITY
from ..summarising import check_references, moments_for
from .best_subset import SubsetPath, search_subsets
from .candidates import CodedRows, SelectionProblem, search_data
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
    model: Model | None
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

    @cached_property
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

    def require_model(self, feature: str) -> Model:
        if self.model is None:
            raise ValueError(self.describe_lack(feature))
        return self.model

    def inputs_of(self, sample: Sample) -> Sample:
        """Return the columns that the chosen model reads."""
        return sample.select(self.positions)

    def describe_lack(self, feature: str) -> str:
        """Say why there is no model, and what to do."""
        following = "a classifier" if self.targets.classes else "a regressor"
        has_two = self.targets.classes and len(self.targets.classes.levels) == 2
        return (
            f"{feature} needs one numeric target, but this selector was fitted on "
            f"{self.targets.description}, so it has no estimator_. Fit {following} on what "
            f"transform returns, as a Pipeline does.{f' {FOR_TWO_CLASSES}' if has_two else ''}"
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
    """Prepare the candidates, search among them, and fit those chosen."""
    options = search_options.asking(options)
    source, problem = _prepare(data, options, search_options, is_partial)
    return select_in(problem, source, options, search_options, is_partial=is_partial)


def _prepare(
    data: Source | Moments, options: FitOptions, search_options: SearchOptions, is_partial: bool
) -> tuple[Source | None, SelectionProblem]:
    """Return the rows, if there are any, and the candidates with the test of their moves."""
    source, absorption = data if isinstance(data, Source) else None, None
    check_second_pass(source, options)
    candidates: CodedRows | Moments
    if source is not None and source.sample is not None and not options.absorbed:
        check_targets(source.sample.targets, options, is_partial=is_partial)
        coding = specified_coding(source.sample, options.design_spec)
        check_references(coding)
        search_options.check_size(coding)
        is_reweighted = options.family is not None
        candidates = search_data(source.sample, coding, search_options.direction, is_reweighted)
    else:
        if options.absorbed:
            source, candidates, absorption = absorb(data, options)
        else:
            candidates = moments_for(data, options, search_options.check_size)
        search_options.check_size(candidates.coding)
        options.design_spec.check_signs(candidates.coding)
        check_targets(candidates.targets, options, is_partial=is_partial)
    problem = SelectionProblem.of(candidates, options, search_options.feature_groups)
    problem.absorption = absorption
    if search_options.is_stepwise:
        problem.test = stepwise_test(problem, source, options, search_options.criterion)
    return source, problem


def check_targets(targets: Targets, options: FitOptions, *, is_partial: bool = False) -> None:
    """Refuse targets that cannot be searched for, and options that have no meaning for them."""
    if options.family:
        classes_of(targets, options.family)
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
    problem: SelectionProblem,
    source: Source | None,
    options: FitOptions,
    search_options: SearchOptions,
    *,
    is_partial: bool = False,
) -> Selection:
    """Search among prepared candidates, and fit those chosen."""
    terms, auto = problem.terms, AutoThreshold.of(problem.space)
    rule = search_options.rule(terms, auto)
    problem = replace(problem, test=condensed_test(problem.test, rule))
    run = _search_stepwise if search_options.is_stepwise else _search_exactly
    rule, path = run(problem, source, rule, search_options, not is_partial)
    with stage("Fitting the chosen model"):
        moments = problem.moments_of(path.chosen)
        model = _fit_chosen(problem, source, options, rule, path, moments)
    if not problem.test.has_converged:
        warnings.warn(
            "A fit within the search has not converged, so some step may be wrong. Look for a huge "
            "outlier in the target, or for columns that nearly fit some rows exactly.",
            ConvergenceWarning,
            stacklevel=2,
        )
    if path.is_overfitted:
        warn(OVERFITTED)
    if not path.chosen:
        warn(
            f"No feature was selected ({path.stop}), so transform returns one column of ones, "
            "named 'constant'."
        )
    return Selection(
        terms,
        problem.moments,
        rule,
        auto if search_options.enters_by_auto else None,
        path,
        moments,
        model,
        problem.weight_type,
        problem.has_ambiguous_weights,
    )


def _search_stepwise(
    problem: SelectionProblem, source: Source | None, rule: Rule, options: Any, require_df: bool
) -> tuple[Rule, Path]:
    if options.enters_by_auto and rule.generated_enter:
        price = math.log(max(problem.test.effective_n, 1))
        rule = replace(rule, price=price, confirms=can_confirm(problem, source))
    test, checks = problem.test, entry_checks(problem, source, rule, options.enters_by_auto)
    report = step_reporter(problem.terms, test.shown.steps[1])
    return rule, search(test, rule, report, require_df=require_df, constraints=checks)


def _search_exactly(
    problem: SelectionProblem, source: Source | None, rule: Rule, options: Any, require_df: bool
) -> tuple[Rule, Path]:
    path = search_subsets(problem.space, rule, options, require_df=require_df)
    return replace(rule, max_terms=path.max_terms), path


def _fit_chosen(
    problem: SelectionProblem,
    source: Source | None,
    options: FitOptions,
    rule: Rule,
    path: Path,
    moments: Moments,
) -> Model | None:
    """Return the model, which classes and several targets lack under Wilks' lambda."""
    terms = problem.terms.chosen(path.chosen, moments.coding.for_model(options.intercept))
    positions = sorted(problem.terms.positions(path.chosen))
    if source and options.family:
        return likelihood_model(terms, moments, source, options, positions)
    if moments.targets.is_single:
        coding, absorption = terms.coding, problem.absorption
        passes = RowPasses(source, coding, positions, absorption=absorption) if source else None
        # Only terms that were forced in, or brought in as parents, can be aliased.
        is_forced = (
            rule.include or rule.auto_parents or (rule.start and rule.direction == "forward")
        )
        return linear_model(terms, moments, passes, options, may_alias=bool(is_forced))
    _warn_of_targets(moments.targets, problem.terms, path)
    if problem.has_ambiguous_weights:
        warn(f"{AMBIGUITY} Until then they count as frequencies, and no tests are shown.")
    return None


def _warn_of_targets(targets: Targets, terms: Terms, path: Path) -> None:
    if targets.classes is None and (dropped := path.null_model.dropped_targets):
        warn(
            f"Targets that add nothing were left out: {quoted(targets.names[j] for j in dropped)}. "
            "Each is constant or a linear combination of earlier targets."
        )
    exact = [step.term for step in path.steps if step.entered and math.isinf(step.statistic)]
    if exact and not path.is_overfitted:
        what = "separates some classes" if targets.classes else "fits a combination of the targets"
        warn(
            f"With {quoted(terms.names(exact))}, the model {what} exactly, so Wilks' lambda is 0. "
            "Check that no column was derived from the target."
        )
