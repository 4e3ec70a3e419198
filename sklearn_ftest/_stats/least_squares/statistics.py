"""The figures that a fitted estimator shows as attributes."""

from typing import Any

import numpy as np

from ..distributions import f_tail
from .fit import LinearFit


def fit_statistics(fit: LinearFit) -> dict[str, Any]:
    t, r2, overall = fit.t, fit.r2, fit.test()
    intercept_stderr, intercept_t = fit.intercept_test()
    aic, bic = fit.null_model.information(fit.rss, fit.rank)
    f = t * t
    return {
        "stderr": fit.stderr,
        "tvalues": t,
        "pvalues": f_tail(f, 1, fit.df_inference),
        "fvalues": f,
        "beta": fit.beta,
        "vif": fit.vif,
        "aliased": fit.is_aliased,
        "intercept_stderr": intercept_stderr,
        "intercept_tvalue": intercept_t,
        "intercept_pvalue": float(f_tail(intercept_t * intercept_t, 1, fit.df_inference)),
        "r2": r2,
        "adj_r2": fit.adjusted_r2,
        "multiple_r": r2**0.5,
        "residual_std": fit.variance**0.5,
        "f_statistic": overall.f,
        "f_pvalue": overall.p,
        "df_model": fit.rank,
        "df_resid": fit.df_resid,
        "aic": float(aic),
        "bic": float(bic),
    }


def with_absorbed(within: dict[str, Any], fit: LinearFit) -> dict[str, Any]:
    """Let the absorbed effects count in R², and take the intercept's place."""
    null_model = fit.null_model
    total = null_model.total + null_model.absorbed.ss or np.nan
    r2, adj_r2 = 1 - fit.rss / total, 1 - fit.variance * (null_model.n - 1) / total
    untested = dict.fromkeys(("intercept_stderr", "intercept_tvalue", "intercept_pvalue"), np.nan)
    return within | untested | {"r2": r2, "adj_r2": adj_r2, "multiple_r": r2**0.5}
