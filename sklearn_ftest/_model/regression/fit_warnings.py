"""Warnings that name what is undefined in a fit."""

import numpy as np

from ..._data.design.coding import Coding
from ..._data.messages import listing, quoted, warn
from ..._stats.least_squares.fit import LinearFit

_MOST_RELATIONS, _MOST_SOURCES = 8, 100


def warn_of_aliasing(fit: LinearFit, coding: Coding) -> None:
    if len(fit.solution.aliased):
        names = coding.column_names()
        others = "the absorbed effects and " if fit.null_model.absorbed.df else ""
        warn(
            f"Aliased columns: {quoted(names[j] for j in sorted(fit.solution.aliased))}. Each is "
            f"constant or a linear combination of {others}earlier columns, so its coefficient is 0 "
            f"and its statistics are NaN.{_relations(fit, coding)}"
        )
    if single := [j for place, j in coding.factors.items() if not len(coding.columns[place])]:
        warn(f"Columns with only one level add nothing: {quoted(coding.schema.names(single))}.")


def _relations(fit: LinearFit, coding: Coding) -> str:
    """Name the terms that the aliased columns of each term follow from."""
    solution, owner = fit.solution, np.arange(coding.n_products).repeat(coding.columns.widths)
    relations, names, found = solution.relations, coding.product_names(), []
    for place in np.unique(owner[solution.aliased]):
        is_source = relations[owner[solution.aliased] == place].any(axis=0)
        places = np.unique(owner[solution.kept[is_source]])
        if sources := ["its other columns" if j == place else repr(names[j]) for j in places]:
            found.append(f" {names[place]!r} follows from {listing(sources, _MOST_SOURCES)}.")
    return "".join(found[:_MOST_RELATIONS])


def warn_of_degeneracy(fit: LinearFit) -> None:
    if fit.df_resid <= 0:
        warn(
            "There are no residual degrees of freedom, so errors and tests are NaN. Use more rows "
            "or fewer columns."
        )
    elif not fit.null_model.total:
        warn("The target is constant, so R², F and p-values are NaN.")
    elif not fit.rss:
        warn(
            "This is a perfect fit: the residuals are only rounding error. The tests of columns "
            "that it does not need are NaN."
        )


def warn_of_robust_gaps(n_exact: int, fit: LinearFit, coding: Coding) -> None:
    undefined = np.isnan(fit.stderr[fit.solution.kept])
    if n_exact:
        cause = f"{n_exact} row(s) have leverage 1, as the only row of a level does"
    elif undefined.any():
        cause = "Some rows have no residual, as in a group whose target does not vary"
    else:
        return
    names = coding.column_names()
    lost = quoted(names[j] for j in fit.solution.kept[undefined])
    warn(
        f"{cause}, so their error variance cannot be estimated. Robust errors that depend on them "
        + (f"are NaN: {lost}." if lost else "are unreliable.")
    )
