"""The tables and tests of a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._data.design.coding import Coding
from ..._data.design.recoding import recoding
from ..._data.design.terms import Terms
from ..._data.table.schema import as_list
from ..._linalg.arrays import row_squares
from ..._stats.fit_estimates import FitEstimates
from ..._stats.least_squares.fit import FTest, LinearFit, TermTest
from ..._stats.least_squares.reparameterize import reexpressed
from ..parameters.checks import check_number
from ..regression.base import Model
from ..regression.covariance import too_many_restrictions


def coef_table(model: Model, confidence: float = 0.95) -> pd.DataFrame:
    model.check_inference("coef_table")
    check_number(confidence, "confidence", 0, 1, closed=False)
    return pd.DataFrame(model.coef_columns(confidence), model.estimates.names)


def z_score_table(model: Model, confidence: float) -> pd.DataFrame | None:
    """Return the slopes of a fit on z-scores of the target and the numbers. Levels stay 0 or 1.

    None without interactions, or where centring them would make another model.
    """
    coding, fit, null_model = model.coding, model.fit, model.fit.null_model
    crossed = {place for place, product in enumerate(coding.products) if len(product) > 1}
    if not null_model.intercept or coding.product_list is None:
        return None
    if not crossed or crossed != coding.product_list.centrable:
        return None
    variances = row_squares(fit.moments.matrix[1:, 1:].T) / fit.moments.counts.weight_sum
    sd = np.sqrt(variances * null_model.n / ((null_model.n - 1) or np.nan))
    numbers = {
        variable.name: int(coding.columns[place][0])
        for place, (variable, *others) in enumerate(coding.products)
        if not (others or variable.is_curve or coding.factor_of(variable))
    }
    if model.effects is None:
        # A fit in chunks may have centred its interactions on other values than the means.
        means = {name: float(fit.means[j]) for name, j in numbers.items()}
        centred = replace(coding, shifts=means)
        fit = reexpressed(fit, recoding(coding, centred, range(coding.n_products)))
    units = [sd[[numbers[v.name] for v in p if v.name in numbers]].prod() for p in coding.products]
    names = model.estimates.names
    table = pd.DataFrame(FitEstimates(names, fit).table(confidence), names)
    table = table.iloc[int(model.has_intercept) :].copy()
    scale = np.repeat(units, coding.columns.widths) / (sd[-1] or np.nan)
    table[["coef", "stderr", "lower", "upper"]] *= scale[:, None]
    return table


def anova_table(model: Model) -> pd.DataFrame:
    model.check_inference("anova_table")
    fit = model.fit
    test, null_model = fit.test(), fit.null_model
    table = pd.DataFrame(
        {
            "ss": [test.ss, fit.rss, null_model.total],
            "df": [fit.rank, fit.df_resid, null_model.df_resid(0)],
        },
        index=["regression", "residual", "total"],
    )
    blank = [np.nan, np.nan]
    table = table.assign(
        ms=table["ss"] / table["df"].replace(0, np.nan), f=[test.f, *blank], p=[test.p, *blank]
    )
    table.attrs["test"] = "F" if model.cov_type == "nonrobust" else "Wald"
    return table


def term_table(model: Model) -> pd.DataFrame:
    model.check_inference("term_table")
    tests = term_tests(model.terms, model.fit)
    table = pd.DataFrame(model.term_columns(tests), index=model.terms.names())
    if notes := model.term_notes:
        table.attrs["test"] = "Wald" if notes[0].startswith("wald") else "likelihood ratio"
    return table


def term_tests(terms: Terms, fit: LinearFit) -> list[TermTest]:
    """Return the Type II test of every term."""
    whole = small = terms, fit
    # A sandwich, and a constant that is handed on, are in the design's own columns.
    if fit.sandwich is None and (found := fit.solution.condensed(terms.columns)):
        small = replace(terms, columns=found[1]), replace(fit, solution=found[0])
    hands_on = terms.coding.hands_on_constant
    return [
        type_two_test(*(whole if hands_on(frozenset(terms.places([i]))) else small), frozenset([i]))
        for i in range(len(terms))
    ]


def f_test(model: Model, features: Any) -> FTest:
    model.check_inference("f_test")
    features = as_list(features, "features")
    model.schema.refuse_contrast(features)
    # A group's name stands for all of it, and a column in a group for itself alone.
    terms, ungrouped = model.terms, Terms.of(model.coding)
    groups = [item for item in features if isinstance(item, str) and item in terms.groups]
    others = ungrouped.find([item for item in features if item not in groups], "features")
    places = others.union(terms.places(terms.groups[name] for name in groups))
    if not places:
        raise ValueError("features is empty. Name at least one column to test.")
    test = type_two_test(ungrouped, model.fit, places).test
    if reason := too_many_restrictions(test.df_num, model.n_clusters):
        raise ValueError(reason)
    return model.joint_test(places, test)


def type_two_test(terms: Terms, fit: LinearFit, tested: frozenset[int]) -> TermTest:
    """Test some terms given all the others, except those that need them."""
    fit = _for_dropping(fit, terms.coding, frozenset(terms.places(tested)))
    ignored = terms.columns.columns_of(terms.dependants(tested))
    return fit.term_test(terms.columns.columns_of(tested), ignored)


def _for_dropping(fit: LinearFit, coding: Coding, places: frozenset[int]) -> LinearFit:
    if not coding.hands_on_constant(places):
        return fit
    (first,) = coding.full
    return replace(fit, solution=fit.solution.keeping_sum(coding.columns[first]))
