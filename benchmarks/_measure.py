"""Data, timers and table printing that the suites share."""

import time
import tracemalloc

import numpy as np

from oracles.simulation import autoregressive

SIDE_BY_SIDE = "Job", "Ours", "Against", "Its time", "Its time over ours"


def problem(n, p, signals=25, seed=0):
    """Correlated columns with non-zero means, and a target that depends on some."""
    rng = np.random.default_rng(seed)
    X = autoregressive(rng, n, p)
    X += rng.uniform(1, 10, p)
    active = rng.choice(p, min(signals, p), replace=False)
    coef = rng.uniform(0.3, 1, len(active)) * rng.choice([-1, 1], len(active))
    return X, X[:, active] @ coef + rng.standard_normal(n)


def best_times(*calls, seconds=0.8):
    """Return each call's best time, over two rounds in which they take turns."""
    best = [np.inf] * len(calls)
    for turn in range(2):
        for i, call in enumerate(calls):
            if turn and best[i] > 5:
                continue
            time.sleep(0.15)  # Lets the previous call's threads stop spinning.
            end = time.perf_counter() + seconds / 2
            while (start := time.perf_counter()) < end:
                call()
                best[i] = min(best[i], time.perf_counter() - start)
    return best


def best_first_time(fit, report):
    """Return a report's best time on two fresh fits, which have nothing cached."""
    best = np.inf
    for _ in range(2):
        model = fit()
        start = time.perf_counter()
        report(model)
        best = min(best, time.perf_counter() - start)
    return best


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def ratio(value):
    return f"{value:,.0f}x" if value >= 20 else f"{value:.1f}x"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def versus(label, ours, name, other):
    own, theirs = best_times(ours, other)
    row(label, duration(own), name, duration(theirs), ratio(theirs / own))


def call_rows(small, large, seconds):
    """Time each call on both inputs, and the large one over the first of them."""
    first = None
    for label in large:
        short, long = best_times(small[label], large[label], seconds=seconds)
        first = first or long
        row(label, duration(short), duration(long), ratio(long / first))
