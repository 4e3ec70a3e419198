"""Tail probabilities of F, t and Tukey's range, including logs of those too small for float64."""

from functools import lru_cache

import numpy as np
from scipy import interpolate, optimize, special

from .._linalg.arrays import Array

# A tail this small is about to lose its digits to underflow, at 1e-308.
_FAR_TAIL = 1e-280
# A range of normal values is wider than this with a probability that underflows.
_WIDEST_RANGE = 56.0


def f_tail(f: Array | float, df_num: Array | float, df_den: Array | float) -> Array:
    """Return P(F > f), which for an infinite ``df_den`` is the tail of a chi-squared."""
    is_limit = df_den == np.inf
    if is_limit is False or not np.count_nonzero(is_limit):
        return special.fdtrc(df_num, df_den, f)
    # SciPy is slow to refuse an infinite df, and quick to pass on NaN.
    tail = special.fdtrc(df_num, np.where(is_limit, np.nan, df_den), f)
    return np.where(is_limit, special.chdtrc(df_num, f * df_num), tail)


def t_quantile(confidence: float, df: Array | float) -> Array:
    """Return the multiple of a standard error that gives a two-sided interval."""
    tail = (1 - confidence) / 2
    finite = special.stdtrit(np.where(df > 0, df, np.nan), tail)
    return -np.where(df == np.inf, special.ndtri(tail), finite)


def tukey_tail(t: Array, n_means: float, df: float) -> Array:
    """Return the chance that some pair of ``n_means`` equal means has a ``|t|`` this large.

    SciPy's ``studentized_range`` integrates for each value in turn, and loses small tails.
    """
    # A spline is much quicker to read in order.
    t, places = np.unique(np.minimum(np.abs(t), 1e150), return_inverse=True)
    log_tail = _log_range_tail(n_means)
    if df == np.inf:
        return np.exp(log_tail(np.minimum(t * 2**0.5, _WIDEST_RANGE)).clip(max=0))[places]
    # Trapezoids over the log of the estimated SD, centred where each t's integrand peaks.
    sd = (2 * df) ** -0.5
    steps = np.arange(-10 * sd - 40 / df, 10 * sd, min(sd / 2, 0.05))
    peaks, tail = -np.log1p(t * t / df) / 2, np.zeros(t.shape)

    def log_density(log_sd: Array) -> Array:
        return df * (log_sd - np.expm1(2 * log_sd) / 2)

    for step in steps:
        widths = np.minimum(t * 2**0.5 * np.exp(peaks + step), _WIDEST_RANGE)
        tail += np.exp(log_density(peaks + step) + log_tail(widths))
    return np.minimum(tail / np.exp(log_density(steps)).sum(), 1)[places]


def tukey_quantile(confidence: float, n_means: float, df: float) -> float:
    """Return the multiple of a standard error whose intervals hold for all pairs at once."""
    # It lies between the multiple for one pair and Bonferroni's.
    low, high = (t_quantile(1 - (1 - confidence) / size, df) for size in (1, n_means**2))
    return float(
        optimize.brentq(
            lambda t: tukey_tail(np.array(t), n_means, df) - (1 - confidence), low / 2, high
        )
    )


@lru_cache(maxsize=16)
def _log_range_tail(n: float) -> interpolate.CubicSpline:
    """Tabulate log P(range > w) for n normal values, by trapezoids over the largest of them."""
    widths = np.append(np.arange(0, 10, 0.01), np.linspace(10, _WIDEST_RANGE, 300))
    largest = widths[:, None] / 2 + np.linspace(-8, 8, 129)
    below, far_below = special.log_ndtr(largest), special.log_ndtr(largest - widths[:, None])
    with np.errstate(divide="ignore"):
        some_far = np.log(-np.expm1((n - 1) * np.log1p(-np.exp(far_below - below))))
    logs = special.logsumexp((n - 1) * below + some_far - largest**2 / 2, axis=1)
    return interpolate.CubicSpline(widths, logs - logs[0])


def log_ratio_tail(ratio: Array, df_num: Array | float, df_den: Array | float) -> Array:
    """Return log P(F > f), where ``ratio = f * df_num / df_den``."""
    tail = f_tail(ratio * (df_den / df_num), df_num, df_den)
    logs = np.log(tail, out=np.full(tail.shape, -np.inf), where=tail > 0)
    far = (tail < _FAR_TAIL) & (ratio < np.inf)
    if far.any():
        ratio, a, b = np.broadcast_arrays(ratio, df_den / 2, df_num / 2)
        logs[far] = _log_far_tail(ratio[far], a[far], b[far])
    return logs


def _log_far_tail(ratio: Array, a: Array, b: Array) -> Array:
    """Evaluate log I_x(a, b) at x = 1 / (1 + ratio) by DLMF 8.17.22.

    This far out, a few levels of the continued fraction give full precision.
    """
    x = 1 / (1 + ratio)
    fraction = np.ones_like(x)
    for m in range(8, -1, -1):
        even = (m + 1) * (b - m - 1) / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd * x / (1 + even * x / fraction)
    front = -a * np.log1p(ratio) - b * np.log1p(1 / ratio) - special.betaln(a, b)
    return front - np.log(a * fraction)


def chi2_tail(chi2: Array | float, df: Array | float) -> Array:
    """Return P(X > chi2)."""
    return special.chdtrc(df, chi2)


def log_chi2_tail(chi2: Array, df: Array) -> Array:
    """Return log P(X > chi2). Far out, two levels of DLMF 8.9.2 are enough to rank by."""
    tail, a, x = chi2_tail(chi2, df), df / 2, chi2 / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        far = a * np.log(x) - x - special.gammaln(a) - np.log(x + 1 - a - (1 - a) / (x + 3 - a))
        return np.where((tail < _FAR_TAIL) & (x < np.inf), far, np.log(tail))


@lru_cache(maxsize=4096)
def critical_ratio(p: float, df_num: int, df_den: float) -> float:
    """Return the ``f * df_num / df_den`` whose tail probability is ``p``."""
    share = float(special.betainccinv(df_num / 2, df_den / 2, p))
    rest = 1 - share if share < 0.5 else float(special.betaincinv(df_den / 2, df_num / 2, p))
    return share / rest if rest else np.inf
