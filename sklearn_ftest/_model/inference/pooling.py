"""`Pool`, the fits of one model to several imputed tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._data.messages import quoted, warn
from ..._linalg.arrays import Array
from ..._stats.covariance.rubin import PooledEstimates
from ..parameters.checks import check_number
from ..regression.base import Model
from .nested_models import Result


@dataclass(frozen=True, eq=False)
class Pool(Result):
    """Models that agree in all but their imputed values."""

    fit_keys = ("n",)

    @property
    def fits(self) -> list[Model]:
        return [model.by_wald() for model in self.models]

    @property
    def is_aliased(self) -> Array:
        return self.estimates.is_aliased

    def p_of(self, places: frozenset[int]) -> float:
        rows = self.model.has_intercept + self.model.coding.columns.columns_of(places)
        rows = rows[~self.is_aliased[rows]]
        return self.estimates.wald(np.eye(len(self.is_aliased))[rows]).p if len(rows) else np.nan

    @cached_property
    def estimates(self) -> PooledEstimates:
        # Even of a fit with z tests, mice takes the residual df.
        df = min(
            found["df_inference" if found["df_inference"] < np.inf else "df_resid"]
            for found in (model.measures for model in self.models)
        )
        return PooledEstimates([model.estimates for model in self.models], df)

    def coef_table(self, confidence: float) -> pd.DataFrame:
        check_number(confidence, "confidence", 0, 1, closed=False)
        found = self.estimates
        table = found.table(confidence) | {"df": found.df, "fmi": found.fmi}
        coef = np.where(found.is_aliased, np.nan, found.coef)
        table |= self.models[0].ratio_columns(coef, table["lower"], table["upper"])
        return pd.DataFrame(table, found.names)


def pool_of(models: list[Model], is_selected: bool) -> Pool:
    if len(models) < 2:
        raise ValueError(
            "pool_models needs at least two models, each fitted to a different imputation of the "
            "table. About 20 is usual."
        )
    first = models[0]
    for number, model in enumerate(models[1:], start=2):
        _check_alike(first, model, number)
    if all(np.array_equal(model.estimates.coef, first.estimates.coef) for model in models[1:]):
        warn(
            "The models have the same coefficients, so pooling adds nothing for the missing "
            "values. Impute at random, as with IterativeImputer(sample_posterior=True) and a "
            "different random_state for each table, and fit a new estimator to each."
        )
    return Pool(models, is_selected)


def _check_alike(first: Model, model: Model, number: int) -> None:
    for (fact, wanted), found in zip(_facts(first).items(), _facts(model).values(), strict=True):
        if found != wanted:
            raise ValueError(
                f"Models 1 and {number} differ in their {fact}: {wanted!r} and {found!r}. "
                "Fit the same model to each imputed table."
            )
    names, others = first.estimates.names, model.estimates.names
    if names != others:
        odd = sorted(set(names) ^ set(others))
        cause = f"only one has {quoted(odd)}" if odd else "they come in another order"
        raise ValueError(
            f"Models 1 and {number} differ in their terms: {cause}. Fit the same formula, with "
            "the same levels, to each imputed table."
        )
    if moved := sorted(name for name, _ in _curves(first) - _curves(model)):
        raise ValueError(
            f"Models 1 and {number} have different knots for {quoted(moved)}, so their "
            "coefficients cannot be averaged. Use powers, such as I(x**2), in place of the curve."
        )


def _facts(model: Model) -> dict[str, Any]:
    return {
        "kind": model.kind,
        "family": model.family_name,
        "exposure": model.predictor.exposure,
        "target": model.outcome,
        "link": model.link and model.link.name,
        "number of rows": model.moments.n_samples,
        "cov_type": model.cov_type,
        "weight_type": model.weight_type,
        "absorbed effects": sorted(model.predictor.absorbed),
    }


def _curves(model: Model) -> set[tuple[str, tuple[float, ...]]]:
    variables = (each for product in model.coding.products for each in product)
    return {(each.name, each.functions[-1].parameters) for each in variables if each.is_curve}
