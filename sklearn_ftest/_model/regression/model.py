"""`LinearModel`, the record of a fit, and the functions that build it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..._data.design.coding import Coding
from ..._data.design.recoding import recoding
from ..._data.design.terms import Terms
from ..._data.messages import quoted, warn
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._data.table.schema import Schema
from ..._linalg.arrays import Array
from ..._linalg.r_factor import RFactor
from ..._stats.estimates import Estimates
from ..._stats.fit_estimates import FitEstimates
from ..._stats.least_squares.fit import (
    FTest,
    LinearFit,
    TermTest,
    least_squares,
    needs_refinement,
    refined,
)
from ..._stats.least_squares.reparameterize import reexpressed
from ..._stats.least_squares.statistics import FitStatistics, fit_statistics, with_absorbed
from ..absorbing.absorption import absorb
from ..absorbing.fixed_effects import FixedEffects
from ..moments import Moments, recoded, require_r_factor
from ..parameters.fit_options import FitOptions
from ..summarising import moments_for
from .covariance import check_second_pass, with_errors
from .fit_warnings import warn_of_aliasing, warn_of_degeneracy
from .limits import NO_LIMITS, Limits, limits_for
from .link import LINKS, Link
from .passes import RowPasses
from .predictor import Line, Predictor
from .weights import AMBIGUITY, are_ambiguous, resolve_weight_type, without_inference


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel:
    """A fitted model: plain data, from which every table and prediction follows.

    ``fit`` is in the coding's columns, whose interactions are centred, and serves for rows and
    for tests of terms. ``reported`` is the same fit in uncentred columns, as ``fit_statistics``
    are.
    """

    terms: Terms
    moments: Moments
    fit: LinearFit
    reported: LinearFit
    weight_type: str | None
    has_ambiguous_weights: bool
    cov_type: str
    limits: Limits = NO_LIMITS
    effects: FixedEffects | None = None

    kind: ClassVar[str] = "linear"
    # The figures that a summary prints for a coefficient and a term, and a comparison for a model.
    coef_figures: ClassVar[list[str]] = [
        "coef", "stderr", "lower", "upper", "t", "p", "f", "beta", "vif",
    ]  # fmt: skip
    term_figures: ClassVar[list[str]] = ["df", "f", "p", "gvif"]
    compared_figures: ClassVar[list[str]] = [
        "n", "r2", "adj_r2", "r2_change", "f_change", "p_change", "aic", "bic",
    ]  # fmt: skip

    @cached_property
    def estimates(self) -> Estimates:
        leading = [self.schema.intercept_name] * self.has_intercept
        return FitEstimates(leading + self.coding.column_names(), self.reported)

    @cached_property
    def centred_estimates(self) -> Estimates:
        """The estimates in the coding's own columns, where rows of the design keep their digits."""
        return FitEstimates(self.estimates.names, self.fit)

    def coef_columns(self, confidence: float) -> dict[str, Array]:
        """Return the columns of the table of coefficients, in order."""
        fit, table = self.reported, self.estimates.table(confidence)
        interval = {key: table.pop(key) for key in ("lower", "upper")}
        sizes = {"beta": fit.beta, "partial_r": fit.partial_r, "part_r": fit.part_r, "vif": fit.vif}
        blank = [np.nan] * self.has_intercept
        sizes = {key: np.append(blank, values) for key, values in sizes.items()}
        return table | {"f": table["t"] ** 2} | interval | sizes

    def ratio_columns(self, coef: Array, lower: Array, upper: Array) -> dict[str, Array]:
        """Return coefficients and their intervals as ratios, where they are the logs of some."""
        return {}

    def term_columns(self, tests: list[TermTest]) -> dict[str, Any]:
        """Return the columns of the table of terms, given each one's Wald test."""
        keys = {"ss": "ss", "df": "df_num", "f": "f", "p": "p"}
        columns = {key: [getattr(each.test, name) for each in tests] for key, name in keys.items()}
        return columns | {"gvif": [each.gvif for each in tests]}

    @cached_property
    def measures(self) -> dict[str, float]:
        """The measures of fit, by the keys under which reports know them."""
        keys = ["residual_std", "df_resid", "multiple_r", "r2", "adj_r2", "aic", "bic"]
        if self.fit.rank:
            keys += ["f_statistic", "df_model", "f_pvalue"]
        counts = {"n": self.fit.null_model.n, "df_inference": self.fit.df_inference}
        if self.effects is not None:
            counts["within_r2"] = self.fit.r2
        return counts | {key: getattr(self.fit_statistics, key) for key in keys}

    @property
    def degeneracy(self) -> str | None:
        """Why the fit has no errors to estimate, if it has none."""
        if not self.fit.df_resid:
            return "no_df"
        return None if self.fit.rss else "perfect" if self.fit.null_model.total else "constant"

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        """What every report must say of the fit: the key of each line, and its values."""
        if self.effects is None:
            return []
        counts = {name: len(own) for name, own in self.effects.by_name.items()}
        dropped = self.effects.n_singletons
        return [("absorbed", counts), *[("singletons", dropped)] * bool(dropped)]

    @property
    def term_notes(self) -> list[str]:
        """The keys of the lines that say how terms are tested, where the headings do not."""
        return []

    def change_from(self, smaller: "LinearModel | None", wald: FTest) -> dict[str, float]:
        """Measure what this adds to a model nested in it, given Wald's test of the extra terms."""
        null_model = self.fit.null_model
        r2 = wald.ss / (null_model.total + null_model.absorbed.ss or np.nan)
        return {"r2_change": r2, "f_change": wald.f, "p_change": wald.p}

    def joint_test(self, places: frozenset[int], wald: FTest) -> FTest:
        """Test that these products are all zero, given Wald's test of them."""
        return wald

    @property
    def has_intercept(self) -> bool:
        """Whether tables show one. Absorbed effects take its place."""
        return bool(self.fit.null_model.intercept) and self.effects is None

    @property
    def column_moments(self) -> RFactor:
        """The moments of the coding's columns, under the users' weights."""
        return self.fit.moments

    @property
    def least_squares(self) -> "LinearModel":
        """The least squares fit of the same target, columns and weights."""
        return self

    @property
    def link(self) -> Link | None:
        return LINKS.get(self.moments.targets.function)

    @property
    def outcome(self) -> str:
        """The name of what the coefficients act on."""
        return self.moments.target_name

    @property
    def response(self) -> str:
        """The name of what the model predicts."""
        return ", ".join(self.moments.targets.names)

    @cached_property
    def fit_statistics(self) -> FitStatistics:
        found = fit_statistics(self.reported)
        if self.effects is not None:
            found = with_absorbed(found, self.fit)
        return without_inference(found) if self.has_ambiguous_weights else found

    @cached_property
    def predictor(self) -> Predictor:
        line, reported = (Line(fit.coef, fit.intercept) for fit in (self.fit, self.reported))
        means = self.fit.moments.means
        if self.effects is not None:
            reported = reported._replace(intercept=0.0)
        return Predictor(
            self.coding,
            means[:-1],
            line,
            reported,
            float(means[-1]),
            limits=self.limits,
            effects=self.effects,
            function=self.moments.targets.function,
        )

    @property
    def coding(self) -> Coding:
        return self.terms.coding

    @property
    def schema(self) -> Schema:
        return self.terms.schema

    @property
    def n_clusters(self) -> int | None:
        return self.fit.n_clusters

    @property
    def cluster_counts(self) -> str:
        """The number of clusters in each way, as text."""
        counts = self.fit.sandwich.two_way_counts if self.fit.sandwich else ()
        return " x ".join(f"{count:,}" for count in counts or [self.n_clusters])

    @property
    def max_lag(self) -> int | None:
        return None if self.fit.sandwich is None else self.fit.sandwich.max_lag

    def require_model(self, feature: str) -> "LinearModel":
        return self

    def inputs_of(self, sample: Sample) -> Sample:
        return sample

    def check_residuals(self, feature: str) -> None:
        """Refuse what rests on the residuals of least squares, unless this is such a fit."""
        self.check_unabsorbed(feature)
        if self.least_squares is not self:
            raise ValueError(
                f"{feature} needs least squares residuals, which a {self.kind} model lacks. See "
                "EffectDisplay, or check its fit with scikit-learn's CalibrationDisplay."
            )

    def check_unabsorbed(self, feature: str) -> None:
        if self.effects is not None:
            raise ValueError(
                f"{feature} needs the errors of the absorbed effects, which are not estimated. Fit "
                f"{quoted(self.effects.by_name)} as ordinary categories instead of absorbing them."
            )

    def check_inference(self, feature: str) -> None:
        """Refuse to report errors and tests unless the fit has them."""
        if self.has_ambiguous_weights:
            raise ValueError(f"{feature} needs a fit with an explicit weight_type. {AMBIGUITY}")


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
    model = record(terms, moments, with_errors(fit, passes, options), options)
    if absorption is None:
        return model
    return replace(model, effects=absorption.effects(coding, fit.coef, options.absorbed))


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


def record(terms: Terms, moments: Moments, fit: LinearFit, options: FitOptions) -> LinearModel:
    """Record a new fit, and warn of the figures that it cannot have."""
    if moments.targets.is_single:
        warn_of_degeneracy(fit)
    counts = require_r_factor(moments).counts
    is_ambiguous = are_ambiguous(options.weight_type, counts, moments.dropped_rows)
    if is_ambiguous:
        warn(f"{AMBIGUITY} Until then they are NaN; coefficients and predictions are given.")
    weight_type = resolve_weight_type(options.weight_type, counts)
    model = model_of_fit(terms, moments, fit, weight_type, is_ambiguous, options.cov_type)
    return replace(model, limits=limits_for(moments, options.clip))


def model_of_fit(
    terms: Terms,
    moments: Moments,
    fit: LinearFit,
    weight_type: str | None,
    is_ambiguous: bool,
    cov_type: str,
) -> LinearModel:
    """Derive what is reported from a fit, whether it is new or was stored."""
    coding, reported = terms.coding, fit
    if coding.shifts:
        reported = reexpressed(fit, recoding(coding, coding.uncentred(), range(coding.n_products)))
    return LinearModel(terms, moments, fit, reported, weight_type, is_ambiguous, cov_type)
