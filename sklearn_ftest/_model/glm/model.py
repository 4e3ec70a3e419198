"""`LikelihoodModel`, the record of a fit by maximum likelihood."""

from abc import abstractmethod
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..._data.design.coding import Coding
from ..._data.design.recoding import recoding
from ..._data.design.terms import Terms
from ..._data.formula.variables import product_name
from ..._linalg.arrays import Array
from ..._linalg.r_factor import RFactor
from ..._stats.distributions import chi2_tail, f_tail
from ..._stats.estimates import Estimates
from ..._stats.fit_estimates import FitEstimates
from ..._stats.glm.family import Family, NullFit, Summing
from ..._stats.glm.newton import Maximum
from ..._stats.glm.separation import products
from ..._stats.least_squares.fit import FTest, LinearFit, TermTest, least_squares
from ..._stats.least_squares.fit_measures import divide
from ..._stats.link import Link
from ..moments import recoded
from ..regression.base import Model
from ..regression.model import LinearModel
from ..regression.predictor import Line, Predictor
from .estimates import DivergingEstimates, PenalisedEstimates, Profiles
from .ratio_tests import Fitted, RatioTests
from .refits import Refits


class Likelihood(NamedTuple):
    """``chi2`` tests all the slopes. ``scale`` is the weight of one observation.

    The unpenalised likelihood has no maximum along the ``directions``, which are in the coding's
    columns. They move the reported coefficients that are ``diverging``; -1 is the intercept.
    """

    deviance: float
    null: NullFit
    chi2: float
    scale: float
    is_penalised: bool
    has_converged: bool
    directions: Array
    diverging: tuple[int, ...]
    pure_levels: tuple[str, ...]

    @property
    def lost(self) -> tuple[int, ...]:
        """The columns that have no estimate at all."""
        return () if self.is_penalised else self.diverging


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LikelihoodModel(Model):
    """A generalised linear model. Wald's tests take the place of those that ``tests`` lacks."""

    family: Family
    likelihood: Likelihood
    tests: RatioTests = field(default_factory=RatioTests)
    exposure: str | None = None
    # What `goodness` found, if a summary was given the rows.
    row_measures: dict[str, float] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.family.kind

    @property
    def traits(self) -> tuple[str, ...]:
        return self.kind, f"by_{self.statistics[1]}"

    @property
    def link(self) -> Link:
        return self.family.link

    @property
    def statistics(self) -> tuple[str, str]:
        """The keys of the statistic of one coefficient, and of several."""
        return ("t", "f") if self.family.has_dispersion else ("z", "chi2")

    @property
    def figures(self) -> dict[str, list[str]]:
        (single, joint), criteria = self.statistics, ["aic", "bic"] * self.family.has_likelihood
        return {
            "coef": ["coef", "stderr", single, "p", *self.family.ratio, "vif"],
            "term": ["df", joint, "p"],
            "model": ["n", "deviance", "pseudo_r2", f"{joint}_change", "p_change", *criteria],
        }

    @property
    @abstractmethod
    def warnings(self) -> list[str]:
        """What a new fit must say of itself."""

    @abstractmethod
    def goodness(self, summed: Summing, is_lazy: bool = False) -> dict[str, float]:
        """Return the measures and the test of fit that need rows, under the keys of `measures`."""

    @property
    def coef(self) -> Array:
        """The coefficients of the coding's columns, after the intercept or a 0."""
        return np.append(self.fit.intercept, self.fit.coef)

    def is_own_deviance(self, deviance: float) -> bool:
        """Say whether rows of this deviance can be those that were fitted."""
        own = self.likelihood
        return bool(np.isclose(deviance, own.deviance, rtol=1e-7, atol=1e-7 * own.scale))

    def check_residuals(self, feature: str) -> None:
        raise ValueError(
            f"{feature} needs least squares residuals, which a likelihood model lacks. See "
            "ResidualDisplay or EffectDisplay."
        )

    def by_wald(self) -> Self:
        return replace(self, tests=RatioTests())

    def tests_by(self, refits: Refits, maximum: Maximum) -> RatioTests:
        """Return the tests that are still to be made on these rows."""
        columns = self.terms.columns
        tested = tuple(term for term in range(len(columns)) if self.has_ratio_test(columns[term]))
        profiled = np.empty((0, len(maximum.coef)))
        if self.likelihood.is_penalised and self.likelihood.diverging:
            profiled = self._diverging_rows(reporting(self.coding))
        return RatioTests(Fitted(refits, self.terms, self.fit, maximum, profiled), tested)

    def has_ratio_test(self, columns: Array) -> bool:
        """Under robust errors, only columns that all separate have a likelihood-ratio test."""
        if self.fit.sandwich is None:
            return True
        diverging = self.likelihood.diverging
        return self.likelihood.is_penalised and bool(np.isin(columns, diverging).all())

    @property
    def separating(self) -> list[str]:
        """The names of the numbers and the levels that predict some rows without error."""
        coding, levels = self.coding, list(self.likelihood.pure_levels)
        names, owners = coding.column_names(), np.repeat(range(coding.n_products), coding.widths)
        found: dict[str, None] = {}
        for j in (j for j in self.likelihood.diverging if j >= 0):
            product = coding.products[owners[j]]
            if not (levels and all(map(coding.factor_of, product))):
                found[names[j]] = None
            # What diverges of a category depends on its reference level, so its term is named.
            elif not any(f":{each.input}[" in f":{level}" for each in product for level in levels):
                found[product_name(product)] = None
        return [*found, *levels] or [self.schema.intercept_name]

    @cached_property
    def estimates(self) -> Estimates:
        likelihood, names = self.likelihood, super().estimates.names
        if not likelihood.diverging:
            return FitEstimates(names, self.reported)
        directions = products(likelihood.directions, reporting(self.coding))
        rows = self._diverging_rows(np.eye(directions.shape[1]))
        return self._separated(names, self.reported, directions, rows)

    @cached_property
    def centred_estimates(self) -> FitEstimates:
        if not self.likelihood.diverging:
            return super().centred_estimates
        rows = self._diverging_rows(reporting(self.coding))
        return self._separated(self.estimates.names, self.fit, self.likelihood.directions, rows)

    def _diverging_rows(self, by_coefficient: Array) -> Array:
        return by_coefficient[np.array(self.likelihood.diverging, int) + 1]

    def _separated(
        self, names: list[str], fit: LinearFit, directions: Array, rows: Array
    ) -> FitEstimates:
        if self.likelihood.lost:
            return DivergingEstimates(names, fit, directions)
        if self.tests.has_profiles:
            return PenalisedEstimates(names, fit, Profiles(rows, self.tests))
        return FitEstimates(names, fit)

    def coef_columns(self, confidence: float) -> dict[str, Array]:
        # A model with no coefficient has no df to say that its tests are z tests.
        table, single = self.estimates.table(confidence), self.statistics[0]
        table = {single if key == "t" else key: values for key, values in table.items()}
        coef = np.where(self.estimates.is_aliased, np.nan, table["coef"])
        table |= self.ratio_columns(coef, table["lower"], table["upper"])
        vif = np.append([np.nan] * self.has_intercept, self.reported.vif)
        return table | {"vif": np.where(np.isnan(table["coef"]), np.nan, vif)}

    def ratio_columns(self, coef: Array, lower: Array, upper: Array) -> dict[str, Array]:
        with np.errstate(over="ignore"):
            ratios = np.exp([coef, lower, upper])
        return dict(zip(self.family.ratio, ratios, strict=True))

    def term_columns(self, tests: list[TermTest]) -> dict[str, Any]:
        df = np.array([each.test.df_num for each in tests], dtype=int)
        lost = self.likelihood.lost
        is_lost = [np.isin(self.terms.columns[term], lost).any() for term in range(len(tests))]
        chi2 = np.where(is_lost, np.nan, [each.test.f for each in tests]) * df
        if self.tests.tested:
            chi2[list(self.tests.tested)] = divide(self.tests.term_chi2(), self.fit.variance)
        if self.tests.has_profiles and not (self.tests.tested or self.terms.parents):
            # A term of one column has the test of its coefficient.
            z, columns = self.estimates.table(0.95)["z"][self.has_intercept :], self.terms.columns
            chi2 = np.where(columns.widths == 1, columns.sum(z**2), chi2)
        chi2[df == 0] = np.nan
        statistic, p = self._shown(chi2, df)
        return {"df": df, self.statistics[1]: statistic, "p": p}

    def _shown(self, chi2: Any, df: Any) -> tuple[Any, Any]:
        """Return a joint test's statistic and p, given its chi-squared over any dispersion."""
        if not self.family.has_dispersion:
            return chi2, chi2_tail(chi2, df)
        return (f := divide(chi2, df)), f_tail(f, df, self.fit.df_inference)

    @cached_property
    def measures(self) -> dict[str, float]:
        null_model, rank = self.fit.null_model, self.fit.rank
        deviance, null_deviance = self.likelihood.deviance, self.likelihood.null.deviance
        log_likelihood = self.family.log_likelihood(deviance, self.likelihood.null)
        # The penalty can leave the deviance above the null model's.
        explained = max(1 - divide(deviance, null_deviance), 0.0)
        found = {
            "n": null_model.n,
            "df_inference": self.fit.df_inference,
            "deviance": deviance,
            "df_resid": self.fit.df_resid,
            "null_deviance": null_deviance,
            "pseudo_r2": explained if null_model.total else np.nan,
            **null_model.criteria(log_likelihood, rank, self.family.has_dispersion),
            **self.row_measures,
        }
        if self.family.has_dispersion:
            found["dispersion"] = self.fit.variance
        if not rank:
            return found
        is_ratio = self.has_ratio_test(self.fit.solution.kept)
        test = self._test(self.fit.test(), self.likelihood.chi2 if is_ratio else None)
        return found | {"df_model": rank} | dict(zip(self._whole_test, test, strict=True))

    @property
    def _whole_test(self) -> tuple[str, str]:
        return (
            ("f_statistic", "f_pvalue") if self.family.has_dispersion else ("chi2", "chi2_pvalue")
        )

    def change_from(self, smaller: "LikelihoodModel | None", wald: FTest) -> dict[str, float]:
        change = f"{self.statistics[1]}_change"
        if smaller is None:
            chi2, p = (self.measures.get(key, np.nan) for key in self._whole_test)
            return {change: chi2, "p_change": p}
        gain = max(smaller.likelihood.deviance - self.likelihood.deviance, 0.0)
        # Each model has a penalty of its own, so penalised likelihoods do not compare.
        is_penalised = self.likelihood.is_penalised or smaller.likelihood.is_penalised
        chi2, p = self._test(wald, None if is_penalised or self.fit.sandwich else gain)
        return {change: chi2, "p_change": p}

    def joint_test(self, places: frozenset[int], wald: FTest) -> FTest:
        terms, tests, chi2 = Terms.of(self.coding), self.tests, None
        alone = [t for t in tests.tested if set(self.terms.places([t])) == places]
        if tests.fitted and self.has_ratio_test(terms.columns.columns_of(places)):
            (chi2,) = RatioTests(tests.fitted._replace(terms=terms)).chi2([places])
        elif alone:
            chi2 = tests.term_chi2()[tests.tested.index(alone[0])]
        statistic, p = self._test(wald, chi2)
        f = statistic if self.family.has_dispersion else statistic / max(wald.df_num, 1)
        return replace(wald, f=f, p=p, ss=np.nan)

    def _test(self, wald: FTest, ratio: float | None) -> tuple[float, float]:
        """Return the statistic and its p: that of the likelihood ratio, if one is given."""
        if not wald.df_num or (ratio is None and self.likelihood.lost):
            return np.nan, np.nan
        chi2 = wald.f * wald.df_num if ratio is None else divide(ratio, self.fit.variance)
        statistic, p = self._shown(chi2, wald.df_num)
        return float(statistic), float(p)

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        likelihood, names = self.likelihood, self.estimates.names
        diverging = [names[j + self.has_intercept] for j in sorted(likelihood.diverging)]
        has_profiles = self.tests.has_profiles
        applies = (
            (("separated", self.separating), bool(diverging)),
            (("lost",), bool(likelihood.lost)),
            (("firth",), likelihood.is_penalised),
            (("profiled", diverging), has_profiles),
            (
                ("not_profiled", diverging),
                likelihood.is_penalised and diverging and not has_profiles,
            ),
            (("not_converged",), not likelihood.has_converged),
        )
        return [remark for remark, is_so in applies if is_so]

    @property
    def term_notes(self) -> list[str]:
        if self.fit.sandwich is not None:
            return ["wald_tests", *["separating_terms"] * bool(self.tests.tested)]
        if not self.tests.tested:
            return ["wald_without_rows"]
        return ["penalised_tests" if self.likelihood.is_penalised else "ratio_tests"]

    @cached_property
    def column_moments(self) -> RFactor:
        # A selector's estimator_ may know the inputs by other names than the moments do.
        return recoded(self.moments, self.moments.coding.for_model(self.has_intercept))

    @cached_property
    def least_squares(self) -> LinearModel:
        fit = least_squares(self.column_moments, self.has_intercept, self.fit.null_model.frequency)
        shared = {each.name: getattr(self, each.name) for each in fields(Model)}
        return replace(LinearModel(**shared), fit=fit, cov_type="nonrobust")

    @cached_property
    def predictor(self) -> Predictor:
        """It reports NaN for a coefficient that diverges."""
        if not self.likelihood.lost:
            return super().predictor
        coef = self.estimates.coef
        reported = Line(coef[self.has_intercept :], coef[0] if self.has_intercept else 0.0)
        return replace(super().predictor, reported=reported)


def reporting(coding: Coding) -> Array:
    """Return the matrix that turns the coding's coefficients into the reported ones."""
    matrix = np.eye(coding.n_columns + 1)
    if coding.shifts:
        matrix[:, 1:] = recoding(coding.uncentred(), coding, range(coding.n_products)).toarray()
    return matrix
