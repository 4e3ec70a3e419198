"""`Crude`, the fits of each term of a model alone."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..._data.design.terms import Terms
from ..._data.sources import Source
from ..absorbing.absorption import absorb
from ..glm.fit import likelihood_model
from ..moments import restricted
from ..parameters.fit_options import FitOptions
from ..regression.base import Model
from ..regression.covariance import check_second_pass
from ..regression.model import linear_model
from ..regression.passes import RowPasses
from .nested_models import Result
from .tables import coef_table


@dataclass(frozen=True, eq=False)
class Crude(Result):
    """``models`` are the adjusted model, and then the fit that speaks for each of its products."""

    fit_keys = ("n",)

    @property
    def fits(self) -> list[Model]:
        return self.models[1:]

    @cached_property
    def _rows(self) -> dict[str, Model]:
        owners = np.repeat(range(len(self.fits)), self.model.coding.widths)
        names = self.model.coding.column_names()
        return {name: self.fits[place] for name, place in zip(names, owners, strict=True)}

    @property
    def is_aliased(self) -> np.ndarray:
        rows = self._rows.items()
        found = [fit.estimates.is_aliased[fit.estimates.names.index(name)] for name, fit in rows]
        return np.array([False] * self.model.has_intercept + found)

    def coef_table(self, confidence: float) -> pd.DataFrame:
        tables = {fit: coef_table(fit, confidence) for fit in set(self.fits)}
        rows = [tables[fit].loc[name] for name, fit in self._rows.items()]
        return pd.DataFrame(rows).reindex(self.model.estimates.names)

    def p_of(self, places: frozenset[int]) -> float:
        names, fit = self.model.coding.product_names(places), self.fits[max(places)]
        return Result([fit]).p_of(frozenset(map(fit.coding.product_names().index, names)))


def crude_of(adjusted: Result, source: Source, options: FitOptions, inputs: list[str]) -> Crude:
    """Fit each term with those that it needs. ``inputs`` names the source's columns."""
    model, options, absorption = adjusted.model, replace(options, clip=False), None
    terms, coding = model.terms, model.coding
    if not model.fit.null_model.intercept or not coding.n_columns:
        raise ValueError("compare_crude needs a model with an intercept and at least one term.")
    source.require_rereading("compare_crude")
    check_second_pass(source, options)
    if options.absorbed:
        source, _, absorption = absorb(source, options)

    def passes_of(terms: Terms) -> RowPasses:
        positions = list(map(inputs.index, terms.schema.names()))
        return RowPasses(source, terms.coding, positions, model.moments.targets.classes, absorption)

    def fit(places: list[int]) -> Model:
        moments = restricted(model.moments, places)
        own = Terms.of(moments.coding.for_model(True))
        passes = passes_of(own)
        if options.family:
            return likelihood_model(own, moments, source, options, passes.positions)
        return linear_model(own, moments, passes, options, may_alias=False)

    _check_rows(model, passes_of(Terms.of(coding.select(range(coding.n_products)))))
    fits: dict[int, Model] = {}
    for term in range(len(terms)):
        own, parents = terms.places([term]), terms.places(terms.parents.get(term, ()))
        product, *_ = (coding.products[place] for place in own)
        # A line and its curve are one shape, so they share a fit.
        lines = [j for j in parents if coding.products[j] == (product[0].argument,)]
        is_curve = len(product) == 1 and product[0].is_curve
        # The table's notes say what these fits warn of, and that it concerns the crude ones.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            fits |= dict.fromkeys(own + lines * is_curve, fit(sorted(own + parents)))
    return Crude([model, *(fits[place] for place in sorted(fits))], adjusted.is_selected)


def _check_rows(model: Model, passes: RowPasses) -> None:
    found, fitted = passes.r_factors(), model.column_moments
    if found and found[0].counts.n_rows == fitted.counts.n_rows:
        one, other = (each.matrix[1:, 1:].T @ each.matrix[1:, 1:] for each in (*found, fitted))
        lengths = np.sqrt(other.diagonal()) + 1e-6 * fitted.lengths
        if ((abs(one - other) <= 1e-6 * np.outer(lengths, lengths)) | (other == 0)).all():
            return
    raise ValueError(
        "These are not the rows and weights that were fitted. Pass compare_crude the same X, y "
        "and sample_weight as fit."
    )
