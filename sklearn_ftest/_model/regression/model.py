"""`LinearModel`, the record of a fit, and the functions that build it."""

from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import warn
from ..._data.reading.clusters import cluster_names
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.r_factor import RFactor
from ..._stats.least_squares.fit import (
    FTest,
    LinearFit,
    TermTest,
    least_squares,
    needs_refinement,
    refined,
)
from ..._stats.least_squares.statistics import fit_statistics, with_absorbed
from ..._stats.link import LINKS, Link
from ..absorbing.absorption import absorb
from ..moments import Moments, recoded, require_r_factor
from ..parameters.fit_options import FitOptions
from ..summarising import moments_for
from .base import Model
from .covariance import check_second_pass, with_errors
from .fit_warnings import warn_of_aliasing, warn_of_degeneracy
from .limits import limits_for
from .passes import RowPasses
from .weights import AMBIGUITY, are_ambiguous, resolve_weight_type, without_inference

M = TypeVar("M", bound=Model)


class LinearModel(Model):
    """A least squares fit."""

    kind = "linear"
    figures: ClassVar[dict[str, list[str]]] = {
        "coef": ["coef", "stderr", "lower", "upper", "t", "p", "f", "beta", "vif"],
        "term": ["df", "f", "p", "gvif"],
        "model": ["n", "r2", "adj_r2", "r2_change", "f_change", "p_change", "aic", "bic"],
    }

    def coef_columns(self, confidence: float) -> dict[str, Array]:
        fit, table = self.reported, self.estimates.table(confidence)
        interval = {key: table.pop(key) for key in ("lower", "upper")}
        sizes = {"beta": fit.beta, "partial_r": fit.partial_r, "part_r": fit.part_r, "vif": fit.vif}
        blank = [np.nan] * self.has_intercept
        sizes = {key: np.append(blank, values) for key, values in sizes.items()}
        return table | {"f": table["t"] ** 2} | interval | sizes

    def term_columns(self, tests: list[TermTest]) -> dict[str, Any]:
        keys = {"ss": "ss", "df": "df_num", "f": "f", "p": "p"}
        columns = {key: [getattr(each.test, name) for each in tests] for key, name in keys.items()}
        return columns | {"gvif": [each.gvif for each in tests]}

    @cached_property
    def measures(self) -> dict[str, float]:
        keys = ["residual_std", "df_resid", "multiple_r", "r2", "adj_r2", "aic", "bic"]
        if self.fit.rank:
            keys += ["f_statistic", "df_model", "f_pvalue"]
        counts = {"n": self.fit.null_model.n, "df_inference": self.fit.df_inference}
        if self.effects is not None:
            counts["within_r2"] = self.fit.r2
        return counts | {key: self.fit_statistics[key] for key in keys}

    @property
    def degeneracy(self) -> str | None:
        if not self.fit.df_resid:
            return "no_df"
        return None if self.fit.rss else "perfect" if self.fit.null_model.total else "constant"

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        if self.effects is None:
            return []
        counts = {name: len(own) for name, own in self.effects.by_name.items()}
        dropped = self.effects.n_singletons
        return [("absorbed", counts), *[("singletons", dropped)] * bool(dropped)]

    def change_from(self, smaller: "LinearModel | None", wald: FTest) -> dict[str, float]:
        null_model = self.fit.null_model
        r2 = wald.ss / (null_model.total + null_model.absorbed.ss or np.nan)
        return {"r2_change": r2, "f_change": wald.f, "p_change": wald.p}

    @property
    def column_moments(self) -> RFactor:
        return self.fit.moments

    @property
    def least_squares(self) -> "LinearModel":
        return self

    @property
    def link(self) -> Link | None:
        return LINKS.get(self.moments.targets.function)

    @cached_property
    def fit_statistics(self) -> dict[str, Any]:
        found = fit_statistics(self.reported)
        if self.effects is not None:
            found = with_absorbed(found, self.fit)
        return without_inference(found) if self.has_ambiguous_weights else found


def fit_model(data: Source | Moments, options: FitOptions) -> LinearModel:
    """Fit the target on every term."""
    source = data if isinstance(data, Source) else None
    check_second_pass(source, options)
    if options.absorbed:
        source, moments, absorption = absorb(data, options)
    else:
        moments, absorption = moments_for(data, options), None
    terms = Terms.of(moments.coding.for_model(options.intercept))
    passes = RowPasses(source, terms.coding, absorption=absorption) if source else None
    return linear_model(terms, moments, passes, options)


def linear_model(
    terms: Terms,
    moments: Moments,
    passes: RowPasses | None,
    options: FitOptions,
    *,
    may_alias: bool = True,
) -> LinearModel:
    """Fit the terms that these are the moments of."""
    absorption = passes.absorption if passes else None
    sample = passes.source.sample if passes and not absorption else None
    coding, fit = solve(moments, options, sample, passes.positions if passes else None)
    if may_alias:
        warn_of_aliasing(fit, coding)
    fit = with_errors(fit, passes, options)
    warn_of_degeneracy(fit)
    effects = absorption and absorption.effects(coding, fit.coef, options.absorbed)
    return record(LinearModel, terms, moments, fit, passes, options, effects=effects)


def solve(
    moments: Moments,
    options: FitOptions,
    sample: Sample | None = None,
    positions: list[int] | None = None,
) -> tuple[Coding, LinearFit]:
    """Solve from the moments, and refine against the sample's inputs if that adds digits."""
    intercept = options.intercept
    coding = moments.coding.for_model(intercept)
    r_factor = recoded(moments, coding)
    weight_type = resolve_weight_type(options.weight_type, r_factor.counts)
    fit = least_squares(r_factor, intercept, weight_type == "frequency")
    if sample is not None and needs_refinement(fit, moments.n_samples):
        sample = sample if positions is None else sample.select(positions)
        fit = refined(fit, sample.rows(coding))
    return coding, fit


def record(
    kind: type[M],
    terms: Terms,
    moments: Moments,
    fit: LinearFit,
    passes: RowPasses | None,
    options: FitOptions,
    **own: Any,
) -> M:
    """Record a new fit, and warn if its weights leave it without tests."""
    counts = require_r_factor(moments).counts
    is_ambiguous = are_ambiguous(options.weight_type, counts, moments.dropped_rows)
    if is_ambiguous:
        warn(f"{AMBIGUITY} Until then they are NaN; coefficients and predictions are given.")
    return kind(
        terms=terms,
        moments=moments,
        fit=fit,
        weight_type=resolve_weight_type(options.weight_type, counts),
        has_ambiguous_weights=is_ambiguous,
        cov_type=options.cov_type,
        limits=limits_for(moments, options, fit, passes),
        cluster_names=cluster_names(passes.source.groups) if passes and fit.n_clusters else (),
        **own,
    )
