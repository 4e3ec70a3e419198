"""The exact search among subsets of terms, and the choice of one by a criterion."""

import math
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import get_args

import numpy as np
from sklearn.utils import check_scalar

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import warn
from ..._linalg.arrays import Array
from ..._search.criteria.partial_f import PartialF
from ..._search.models.model_space import ModelSpace
from ..._search.models.state import State
from ..._search.rule import Rule, Stop
from ..._search.stepwise.path import Path
from ..._search.subsets.search import Subset, best_subsets
from ..._stats.least_squares.fit_measures import NullModel, Values, divide
from ..parameters.choices import SubsetCriterion
from ..parameters.search_options import SearchOptions
from ..progress import count_reporter

MAX_TERMS = 60
# A perfect fit bounds nothing, so each way of dropping its aliased columns must be tried.
_MOST_PERFECT_FITS = 100_000


@dataclass(frozen=True)
class SubsetOptions(SearchOptions):
    """The parameters of an exact search."""

    criterion: str = "bic"
    n_best: int = 1

    criteria = get_args(SubsetCriterion)
    is_stepwise = False

    def check(self) -> None:
        super().check()
        check_scalar(self.n_best, "n_best", Integral, min_val=1)

    def check_size(self, coding: Coding) -> None:
        if (n_terms := len(Terms.of(coding, self.feature_groups))) > MAX_TERMS:
            raise ValueError(
                f"There are {n_terms:,} candidate terms, and the limit for an exact search is "
                f"{MAX_TERMS}. Offer fewer, join some by feature_groups, or use "
                "FTestForwardSelector."
            )


@dataclass(frozen=True)
class SubsetPath(Path):
    """The outcome of an exact search, which has no steps. ``chosen`` is in input order.

    ``subsets`` go by size and then by RSS. ``full_variance`` is the full model's error variance.
    No model of more than ``max_terms`` was considered.
    """

    subsets: list[Subset]
    full_variance: float
    max_terms: float

    def subset_figures(self) -> dict[str, Array]:
        null_model = self.null_model
        rss = np.array([subset.rss for subset in self.subsets], dtype=float)
        rank = np.array([subset.rank for subset in self.subsets], dtype=int)
        aic, bic = null_model.information(rss, rank)
        cp = divide(rss, self.full_variance) - null_model.n + 2 * null_model.n_coefficients(rank)
        fit = {"r2": null_model.r2(rss), "adj_r2": null_model.adjusted_r2(rss, rank)}
        return fit | {"cp": cp, "aic": aic, "bic": bic}


def search_subsets(
    space: ModelSpace, rule: Rule, search_options: SubsetOptions, *, require_df: bool = True
) -> SubsetPath:
    """Find the best models of each size, and choose among all models by the rule's criterion."""
    null_model, n_terms = space.null_model, len(space.terms)
    full = space.state(frozenset(range(n_terms)), "backward")
    if full.df_resid <= 0:
        if require_df:
            raise ValueError(
                "The model with all candidates leaves no residual degrees of freedom: it has "
                f"{full.rank} independent columns for {null_model.n:g} sample(s). Offer fewer "
                "terms, or use FTestForwardSelector."
            )
        return _ending(space, rule, rule.include, Stop.NO_DF, [], np.nan)
    rule = _within_reach(space, rule, full)
    variance = null_model.variance(full.rss, full.rank)
    score = partial(_score, null_model, rule.measure, variance)
    report = count_reporter("Searching subsets", "models")
    found = best_subsets(space, rule, search_options.n_best, report, score=score)
    best = min(found, key=lambda subset: score(subset.rss, subset.rank))
    shown = [subset for subset in found if subset.members or subset is best]
    return _ending(space, rule, best.members, Stop.CRITERION, shown, variance)


def _within_reach(space: ModelSpace, rule: Rule, full: State) -> Rule:
    """Limit the size where a vast number of models fit perfectly, as on a few repeated rows."""
    if rule.max_terms < math.inf or not (full.is_perfect and space.null_model.total):
        return rule
    n_terms, n_aliased = len(space.terms), len(space.terms.columns) + space.hidden_df - full.rank
    if math.comb(n_terms, min(n_aliased, n_terms // 2)) <= _MOST_PERFECT_FITS:
        return rule
    limit = len(rule.include) + 2
    warn(
        f"The candidates fit y perfectly, and {n_aliased} of their columns are combinations of "
        "the others, as when there are more columns than distinct rows. Larger models would fit "
        f"by chance, so only those of up to {limit} terms were searched. Offer fewer terms, or "
        "set max_features."
    )
    return replace(rule, max_terms=limit)


def _score(
    null_model: NullModel, criterion: str, full_variance: float, rss: Values, rank: int | Array
) -> Values:
    """Return a figure that orders models as the criterion does, with the best lowest."""
    if criterion == "cp":
        return rss + 2 * full_variance * rank  # type: ignore[return-value]
    if criterion == "adj_r2":
        return null_model.variance(rss, rank)
    aic, bic = null_model.information(rss, rank)
    return aic if criterion == "aic" else bic


def _ending(
    space: ModelSpace,
    rule: Rule,
    chosen: frozenset[int],
    stop: Stop,
    subsets: list[Subset],
    full_variance: float,
) -> SubsetPath:
    excluded = PartialF(space).excluded(space.state(chosen, "forward"))
    return SubsetPath(
        PartialF,
        space.null_model,
        [],
        sorted(chosen),
        stop,
        excluded,
        False,
        subsets,
        full_variance,
        rule.max_terms,
    )
