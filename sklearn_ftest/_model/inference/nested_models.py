"""What changes from one fitted model to the next, where one is nested in the other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._data.design.coding import Part
from ..._data.design.embedding import embedding, product_keys
from ..._data.design.terms import Terms
from ..._data.table.schema import unused_name
from ..._linalg.arrays import Array
from ..._stats.least_squares.fit import FTest
from ..moments import require_r_factor
from ..regression.base import Model
from .tables import coef_table, type_two_test

# Two summaries of the same rows agree to this share of the target's variation.
_AGREEMENT = 1e-9


@dataclass(frozen=True)
class Change:
    """The figures of a change, and Wald's test of its terms, which has its df."""

    figures: dict[str, float]
    test: FTest

    @classmethod
    def of(cls, smaller: Model | None, larger: Model, test: FTest) -> "Change":
        return cls(larger.change_from(smaller, test), test)

    def reversed(self) -> "Change":
        """Return the change as the terms leave, which loses R²."""
        figures = {key: -v if key == "r2_change" else v for key, v in self.figures.items()}
        return replace(self, figures=figures)


@dataclass(frozen=True, eq=False)
class Result:
    """What a table shows as one model: here one fit, and in subclasses several."""

    models: list[Model]
    is_selected: bool = False

    @property
    def model(self) -> Model:
        """The fit that gives the terms and their names."""
        return self.models[0]

    @property
    def fits(self) -> list[Model]:
        """The fits of which notes must speak."""
        return self.models

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        """Each remark of the fits once, with all the names or the largest figure that any gives."""
        found: dict[str, list[Any]] = {}
        for key, *values in (remark for fit in self.fits for remark in fit.remarks):
            found[key] = list(map(_merged, found.get(key, values), values))
        return [(key, *values) for key, values in found.items()]

    @property
    def fit_keys(self) -> Sequence[str]:
        """The measures of fit that it has."""
        return self.model.figures["model"] + ["within_r2"] * (self.model.effects is not None)

    @property
    def is_one_fit(self) -> bool:
        return len(self.models) == 1

    @property
    def is_aliased(self) -> Array:
        return self.model.estimates.is_aliased

    def coef_table(self, confidence: float) -> pd.DataFrame:
        return coef_table(self.model, confidence)

    def p_of(self, places: frozenset[int]) -> float:
        """Test some products together, as the table of terms does."""
        model = self.model
        wald = type_two_test(Terms.of(model.coding), model.fit, places).test
        return model.joint_test(places, wald).p


def _merged(one: Any, other: Any) -> Any:
    if isinstance(one, list):
        return list(dict.fromkeys(one + other))
    return max(one, other) if isinstance(one, float) else one


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """Results in order, each with its change from the one before, if that can be tested.

    ``names`` is None if they are only numbered.
    """

    results: list[Result]
    changes: list[Change | None]
    names: list[str] | None

    @property
    def models(self) -> list[Model]:
        return [result.model for result in self.results]


def first_change(model: Model) -> Change:
    """Return the change from the model with no terms."""
    return Change.of(None, model, model.fit.test())


def known_change(smaller: Model, larger: Model) -> Change:
    """Test what a model adds to one that is nested in it, with the larger one's covariance."""
    terms, kept = Terms.of(larger.coding), set(product_keys(smaller.coding))
    added = frozenset(
        place for place, key in enumerate(product_keys(larger.coding)) if key not in kept
    )
    if terms.dependants(added):
        # An interaction was there before its margins, so its centre matters.
        test = larger.reported.test(terms.columns.columns_of(added))
    elif added:
        test = type_two_test(terms, larger.fit, added).test
    else:
        test = FTest(np.nan, 0, larger.fit.df_inference, np.nan, 0.0)
    return Change.of(smaller, larger, test)


def change_between(before: Model, after: Model) -> Change | None:
    """Return the change, or None unless the records show nested models of the same rows."""
    if before.family_name != after.family_name or not _have_one_exposure(before, after):
        return None
    if not _have_one_target(before.least_squares, after.least_squares):
        return None
    if (gain := _gain(before, after)) is not None:
        return gain
    loss = _gain(after, before)
    return None if loss is None else loss.reversed()


def _embedded_change(smaller: Model, larger: Model) -> Change | None:
    """Test a model against one that has categories in place of its numbers: its lack of fit."""
    weights, fit = embedding(smaller.coding, larger.coding), larger.reported
    if weights is None or not 0 < smaller.fit.rank <= fit.rank:
        return None
    solution = fit.solution
    inside = weights.T[smaller.fit.solution.kept] @ solution.vectors.of(np.arange(len(fit.coef)))
    axes = np.linalg.qr(solution.coordinates_of(inside).T, mode="complete")[0]
    return Change.of(smaller, larger, fit.test_along(axes.T[len(inside) :]))


def _have_one_exposure(first: Model, second: Model) -> bool:
    if first.predictor.exposure is None and second.predictor.exposure is None:
        return True
    # Names prove nothing, but the null deviance depends on the exposure's values.
    one, other = (model.measures["null_deviance"] for model in (first, second))
    return math.isclose(one, other, rel_tol=_AGREEMENT)


def _have_one_target(first: Model, second: Model) -> bool:
    one, other = first.fit.null_model, second.fit.null_model
    if one.intercept != other.intercept or first.moments.n_samples != second.moments.n_samples:
        return False
    return (
        math.isclose(one.n, other.n, rel_tol=_AGREEMENT)
        and math.isclose(one.total, other.total, rel_tol=_AGREEMENT)
        and math.isclose(
            first.fit.moments.means[-1],
            second.fit.moments.means[-1],
            rel_tol=_AGREEMENT,
            abs_tol=_AGREEMENT * math.sqrt(one.total / one.n),
        )
    )


def criteria_compare(models: list[Model]) -> bool:
    """Whether the models of each kind have one target, judged by its values and not its name."""
    firsts: dict[str, tuple[float, float]] = {}
    for model in models:
        null_model, r_factor = model.fit.null_model, require_r_factor(model.moments)
        # The spread about the mean, which neither an intercept nor the choice of event changes.
        total = float(np.square(r_factor.matrix[1:, -1]).sum()) + null_model.absorbed.ss
        n, first = firsts.setdefault(model.kind, (null_model.n, total))
        if not np.allclose([null_model.n, total], [n, first], rtol=_AGREEMENT, atol=0):
            return False
    return True


def _gain(smaller: Model, larger: Model) -> Change | None:
    has_its_terms = set(product_keys(smaller.coding)) <= set(product_keys(larger.coding))
    find = known_change if has_its_terms else _embedded_change
    small, large = smaller.least_squares, larger.least_squares
    if (change := find(small, large)) is None:
        return None
    # Names prove nothing: without its extra terms, the larger model must fit as the smaller does.
    mismatch = abs(large.fit.rss + change.test.ss - small.fit.rss)
    has_its_rank = large.fit.rank - change.test.df_num == small.fit.rank
    if not (has_its_rank and mismatch <= _AGREEMENT * large.fit.null_model.total):
        return None
    return change if large is larger else find(smaller, larger)


def estimates(series: Series, confidence: float = 0.95) -> list[pd.DataFrame]:
    """Return each model's table of coefficients, with NaN for those that are aliased.

    A coefficient keeps the name that it has where it first appears, so b:a joins a:b.
    """
    tables, first_names = [], dict[frozenset[Part], str]()
    for result in series.results:
        model = result.model
        table, start = result.coef_table(confidence), int(model.has_intercept)
        names = dict.fromkeys(table.index[:start])
        for key, name in zip(model.coding.column_keys(), table.index[start:], strict=True):
            names[unused_name(first_names.setdefault(key, name), names)] = None
        coef = table["coef"].mask(result.is_aliased)
        tables.append(table.assign(coef=coef).set_axis(list(names)))
    return tables


def side_by_side(series: Series, tables: list[pd.DataFrame], figure: str) -> pd.DataFrame:
    """Return one figure of each model's estimates: the intercept, then in order of appearance."""
    leading = [m.schema.intercept_name for m in series.models if m.has_intercept]
    rows = list(dict.fromkeys([*leading, *(name for table in tables for name in table.index)]))
    columns = [table[figure].reindex(rows) for table in tables]
    return pd.concat(columns, axis=1, keys=_names(series))


def fit_table(series: Series) -> pd.DataFrame:
    rows = []
    for result, change in zip(series.results, series.changes, strict=True):
        found = result.model.measures | (change.figures if change else {})
        rows.append({key: found.get(key, np.nan) for key in result.fit_keys})
    # Figures that kinds of model share stay at their end of the list, even if some lack them.
    lists = [result.model.figures["model"] for result in series.results]
    places = {key: i / len(keys) for keys in lists for i, key in enumerate(keys)}
    places |= {key: i for i, key in enumerate(("p_change", "aic", "bic"), 1)}
    places["within_r2"] = places.get("adj_r2", 0)
    places = {key: place for key, place in places.items() if any(key in row for row in rows)}
    return pd.DataFrame(rows, _names(series), sorted(places, key=places.__getitem__))


def _names(series: Series) -> list[str]:
    return series.names or [f"Model {i + 1}" for i in range(len(series.models))]
