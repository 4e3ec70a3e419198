"""An independent stepwise regression that refits every candidate model from the rows."""

from functools import cache, partial

import mpmath
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import linalg, stats
from threadpoolctl import ThreadpoolController

THREAD_POOLS = ThreadpoolController()


def term_blocks(X, drop_first=True):
    return {
        name: column.to_numpy(float)[:, None]
        if pd.api.types.is_numeric_dtype(column)
        else pd.get_dummies(column, drop_first=drop_first).to_numpy(float)
        for name, column in pd.DataFrame(X).rename(columns=_name).items()
    }


def _name(label):
    return label if isinstance(label, str) else f"x{label}"


def refitter(blocks, y, intercept=True):
    """Return a function from a set of terms to its RSS and residual df.

    For a 2-D y, the residuals' Gram matrix takes the place of the RSS.
    """
    y = np.asarray(y, dtype=float)

    @cache
    def refit(terms):
        design = np.hstack([np.ones((len(y), int(intercept))), *(blocks[t] for t in terms)])
        if not design.size:
            return y.T @ y, len(y)
        # NumPy and SciPy each have a pool, and on small refits the two fight for the cores.
        with THREAD_POOLS.limit(limits=1):
            design = design / np.linalg.norm(design, axis=0)
            coef, _, rank, _ = linalg.lstsq(design, y, cond=1e-10, lapack_driver="gelsy")
            left = y - design @ coef
            return np.sum(left**2) if y.ndim == 1 else left.T @ left, len(y) - rank

    return refit


def partial_f(refit, smaller, larger):
    (rss0, df0), (rss1, df1) = refit(smaller), refit(larger)
    if np.ndim(rss0):
        return rao_f(rss0, rss1, df0 - df1, df1)
    if df0 == df1 or not df1:
        return df0 - df1, np.nan, np.nan
    f = (rss0 - rss1) / (df0 - df1) / (rss1 / df1)
    log_p = stats.f.logsf(f, df0 - df1, df1)
    if log_p < -600:  # SciPy's tail underflows.
        tail = mpmath.betainc(df1 / 2, (df0 - df1) / 2, 0, rss1 / rss0, regularized=True)
        log_p = float(mpmath.log(tail))
    return df0 - df1, f, log_p


def robust_test(blocks, y, cov_type, weights=None, intercept=True, **cov_kwds):
    """Return a test like `partial_f`: statsmodels' Wald test, if no column is aliased."""

    @cache
    def test(smaller, larger):
        (term,) = larger - smaller
        parts = [np.ones((len(y), int(intercept))), *(blocks[t] for t in smaller), blocks[term]]
        design, df = np.hstack(parts), blocks[term].shape[1]
        with THREAD_POOLS.limit(limits=1):
            fit = sm.WLS(np.asarray(y), design, 1.0 if weights is None else weights).fit()
            fit = fit.get_robustcov_results(cov_type, use_t=True, **cov_kwds)
            wald = fit.f_test(np.eye(design.shape[1])[-df:])
        return df, float(wald.fvalue), stats.f.logsf(wald.fvalue, df, wald.df_denom)

    return test


def rao_f(smaller, larger, df, df_resid):
    """Test two residual Gram matrices by Wilks' lambda, as R's ``anova.mlm`` does."""
    r = len(smaller)
    if not df or df_resid < r:
        return df, np.nan, np.nan
    wilks = np.linalg.det(larger) / np.linalg.det(smaller)
    root = np.sqrt((r**2 * df**2 - 4) / (r**2 + df**2 - 5)) if r**2 + df**2 > 5 else 1
    df_den = (df_resid - (r - df + 1) / 2) * root - (r * df - 2) / 2
    f = (wilks ** (-1 / root) - 1) * df_den / (r * df)
    return df, f, stats.f.logsf(f, r * df, df_den)


def stepwise(
    blocks, y, direction="forward", p_enter=0.05, p_remove=0.1, f_enter=None, f_remove=None,
    criterion="f", max_features=np.inf, include=(), start=None, requires=None, fit_intercept=True,
    auto_parents=None, generated_p=None, test=None, confirm=None, price=0,
):  # fmt: skip
    """Return the steps as ``(action, term, df, f)``.

    ``auto_parents`` has each generated term's parents, and ``generated_p`` their two thresholds.
    ``test`` takes the place of the partial F, and generated terms must pass ``confirm`` too.
    To enter, their F must exceed ``price``.
    """
    auto_parents = auto_parents or {}
    refit, n, requires = refitter(blocks, y, fit_intercept), len(y), requires or {}
    test = test or partial(partial_f, refit)
    everything = blocks if direction == "backward" else ()
    model = frozenset(include) | frozenset(everything if start is None else start)
    steps, seen = [], {model}
    penalty = {"aic": 2, "bic": np.log(n)}.get(criterion)

    def score(terms):
        rss, df = refit(terms)
        gram = np.atleast_2d(rss)
        return n * np.linalg.slogdet(gram)[1] + penalty * (n - df) * len(gram)

    def missing(term):
        waiting = [t for t in blocks if t in auto_parents.get(term, ()) and t not in model]
        ordered = []
        while waiting:
            needs = {t: {*requires.get(t, ()), *auto_parents.get(t, ())} for t in waiting}
            ordered.append(next((t for t in waiting if needs[t].isdisjoint(waiting)), waiting[0]))
            waiting.remove(ordered[-1])
        return ordered

    def options(action):
        for term in blocks if action == "enter" else reversed(blocks):
            if action == "enter":
                larger = model.union(missing(term), [term])
                needs = {need for new in larger - model for need in requires.get(new, ())}
                allowed = term not in model and needs <= larger and len(larger) <= max_features
            else:
                needed = any(
                    term in [*requires.get(t, ()), *auto_parents.get(t, ())] for t in model
                )
                allowed = term in model and term not in include and not needed
            if allowed:
                given = model.union(missing(term))
                yield term, *test(given - {term}, given | {term})

    def best(action):
        found, is_entry = None, action == "enter"
        if direction == ("backward" if is_entry else "forward"):
            return None
        if is_entry and len(model) >= max_features:
            return None
        for term, df, f, log_p in options(action):
            if not df and not is_entry:
                return -np.inf, action, term, df, f
            if np.isnan(f):
                continue
            if penalty:
                given = model.union(missing(term))
                key = score(given ^ {term}) - score(given)
                passes = key < 0 and score(given ^ {term}) < score(model)
            else:
                key = log_p if is_entry else -log_p
                if f_enter is None:
                    enter, remove = (term in auto_parents and generated_p) or (p_enter, p_remove)
                    passes = log_p < np.log(enter) if is_entry else log_p > np.log(remove)
                else:
                    passes = f > f_enter if is_entry else f < f_remove
            passes = passes and not (is_entry and term in auto_parents and f <= price)
            if passes and is_entry and confirm and term in auto_parents:
                given = model.union(missing(term))
                passes = confirm(given, given | {term})[2] < np.log(enter)
            is_better = found is None or key < found[0] - 1e-9 * abs(found[0])
            if (passes or len(model) > max_features) and is_better:
                found = key, action, term, df, f
        return found

    while True:
        move = best("remove")
        if move is None or penalty:
            move = min(filter(None, [move, best("enter")]), default=None)
        if move is None or model.union(missing(move[2])) ^ {move[2]} in seen:
            return steps
        for parent in missing(move[2]):
            steps.append(("enter", parent, *test(model, model | {parent})[:2]))
            model |= {parent}
        steps.append(move[1:])
        model ^= {move[2]}
        seen.add(model)


def assert_same_steps(selector, steps, rtol=1e-7):
    table = selector.step_table()
    found = list(zip(table["action"], table["feature"], table["df"], strict=True))
    assert found == [step[:3] for step in steps]
    np.testing.assert_allclose(table["f"], [step[3] for step in steps], rtol=rtol, atol=1e-9)
