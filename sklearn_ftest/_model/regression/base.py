"""`Model`: what the records of least squares and of likelihood fits share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from ..._data.design.coding import Coding
from ..._data.design.recoding import recoding
from ..._data.design.terms import Terms
from ..._data.messages import quoted
from ..._data.reading.sample import Sample
from ..._data.table.schema import Schema
from ..._linalg.arrays import Array
from ..._linalg.r_factor import RFactor
from ..._stats.estimates import Estimates
from ..._stats.fit_estimates import FitEstimates
from ..._stats.least_squares.fit import FTest, LinearFit, TermTest
from ..._stats.least_squares.reparameterize import reexpressed
from ..._stats.link import Link
from ..absorbing.fixed_effects import FixedEffects
from ..moments import Moments
from .limits import NO_LIMITS, Limits
from .predictor import Line, Predictor
from .weights import AMBIGUITY


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ABC):
    """A fitted model: plain data, from which every table and prediction follows.

    ``fit`` is in the coding's columns, whose interactions are centred, and serves for rows and
    for tests of terms. In a likelihood model it is the last reweighted fit.
    """

    terms: Terms
    moments: Moments
    fit: LinearFit
    weight_type: str | None
    has_ambiguous_weights: bool
    cov_type: str
    limits: Limits = NO_LIMITS
    effects: FixedEffects | None = None
    cluster_names: tuple[str, ...] = ()

    @property
    @abstractmethod
    def kind(self) -> str:
        """The key of the words that reports use for such a model."""

    @property
    @abstractmethod
    def figures(self) -> dict[str, list[str]]:
        """The keys of the figures printed for a "coef", a "term" and, side by side, a "model"."""

    @property
    @abstractmethod
    def link(self) -> Link | None: ...

    @property
    @abstractmethod
    def column_moments(self) -> RFactor:
        """The moments of the coding's columns, under the users' weights."""

    @property
    @abstractmethod
    def least_squares(self) -> "Model":
        """The least squares fit of the same target, columns and weights."""

    @cached_property
    @abstractmethod
    def measures(self) -> dict[str, float]:
        """The measures of fit, by the keys under which reports know them."""

    @property
    @abstractmethod
    def remarks(self) -> list[tuple[Any, ...]]:
        """What every report must say of the fit: the key of each line, and its values."""

    @abstractmethod
    def coef_columns(self, confidence: float) -> dict[str, Array]:
        """Return the columns of the table of coefficients, in order."""

    @abstractmethod
    def term_columns(self, tests: list[TermTest]) -> dict[str, Any]:
        """Return the columns of the table of terms, given each one's Wald test."""

    @abstractmethod
    def change_from(self, smaller: Any, wald: FTest) -> dict[str, float]:
        """Measure what this adds to a nested model, or to none, given Wald's test of that."""

    @property
    def traits(self) -> tuple[str, ...]:
        """What picks the words of reports, the most telling first."""
        return (self.kind,)

    @property
    def family_name(self) -> str:
        """Deviances and likelihoods compare only between models that agree in this."""
        return self.kind

    def joint_test(self, places: frozenset[int], wald: FTest) -> FTest:
        """Test that these products are all zero, given Wald's test of them."""
        return wald

    def by_wald(self) -> Self:
        """Return the model with Wald's tests alone, which are all that can be pooled."""
        return self

    def ratio_columns(self, coef: Array, lower: Array, upper: Array) -> dict[str, Array]:
        """Return coefficients and their intervals as ratios, where they are the logs of some."""
        return {}

    @property
    def term_notes(self) -> list[str]:
        """The keys of the lines that say how terms are tested, where the headings do not."""
        return []

    @property
    def degeneracy(self) -> str | None:
        """Why the fit has no errors to estimate, if it has none."""
        return None

    @cached_property
    def reported(self) -> LinearFit:
        """The same fit in the uncentred columns that users see."""
        if not (coding := self.coding).shifts:
            return self.fit
        return reexpressed(self.fit, recoding(coding, coding.uncentred(), range(coding.n_products)))

    @cached_property
    def estimates(self) -> Estimates:
        leading = [self.schema.intercept_name] * self.has_intercept
        return FitEstimates(leading + self.coding.column_names(), self.reported)

    @cached_property
    def centred_estimates(self) -> FitEstimates:
        """The estimates in the coding's own columns, where rows of the design keep their digits."""
        return FitEstimates(self.estimates.names, self.fit)

    @cached_property
    def predictor(self) -> Predictor:
        line, reported = (Line(fit.coef, fit.intercept) for fit in (self.fit, self.reported))
        means = self.column_moments.means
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
    def has_intercept(self) -> bool:
        """Whether tables show one. Absorbed effects take its place."""
        return bool(self.fit.null_model.intercept) and self.effects is None

    @property
    def outcome(self) -> str:
        """The name of what the coefficients act on."""
        return self.moments.target_name

    @property
    def response(self) -> str:
        """The name of what the model predicts."""
        return ", ".join(self.moments.targets.names)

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

    def require_model(self, feature: str) -> Self:
        return self

    def inputs_of(self, sample: Sample) -> Sample:
        return sample

    def check_residuals(self, feature: str) -> None:
        """Refuse what rests on the residuals of least squares, unless the model has them."""
        self.check_unabsorbed(feature)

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
