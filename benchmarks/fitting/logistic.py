"""Logistic fits, with all their inference, and logistic selection, against the peers."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from abess import LogisticRegression as Abess
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

from sklearn_ftest import FTestLogisticRegression, FTestLogisticSelector

from .._measure import (
    SIDE_BY_SIDE,
    best_times,
    duration,
    heading,
    peak_bytes,
    problem,
    ratio,
    row,
    versus,
)

SHAPES = [(500, 10), (100_000, 50), (1_000_000, 20), (50_000, 300)]
N_TERMS = 10


def binary_problem(n, p, signals=25):
    X, y = problem(n, p, signals)
    logits = 1.5 * (y - y.mean()) / y.std() - 0.5
    return X, (logits > np.random.default_rng(1).logistic(size=n)).astype(int)


def compare(n, p, form):
    X, y = binary_problem(n, p)
    design, table = sm.add_constant(X), form(X)
    ours = FTestLogisticRegression()
    glum = GeneralizedLinearRegressor(family="binomial", alpha=0)
    newton = LogisticRegression(C=np.inf, solver="newton-cholesky")
    own, *peers = best_times(
        lambda: ours.fit(table, y),
        lambda: glum.fit(table, y),
        lambda: newton.fit(table, y),
        lambda: sm.Logit(y, design).fit(disp=False).pvalues,
    )
    np.testing.assert_allclose(ours.stderr_, sm.Logit(y, design).fit(disp=False).bse[1:], 1e-6)
    memory = f"{peak_bytes(lambda: ours.fit(table, y)) / 1e6:.1f} of {X.nbytes / 1e6:,.1f}"
    ratios = (ratio(peer / own) for peer in peers)
    row(f"{n:,} x {p:,}", type(table).__name__, duration(own), *ratios, memory)


def forward_by_refitting(X, y):
    def likelihood(columns):
        return sm.Logit(y, sm.add_constant(X[:, columns])).fit(disp=False).llf

    chosen = []
    for _ in range(N_TERMS):
        others = (j for j in range(X.shape[1]) if j not in chosen)
        chosen.append(max(others, key=lambda j: likelihood([*chosen, j])))
    return chosen


def selection():
    X, y = binary_problem(20_000, 100, N_TERMS)
    ours = FTestLogisticSelector(p_enter=1, max_features=N_TERMS)
    peers = {
        "abess, choosing the size": lambda: Abess().fit(X, y),
        "abess, up to this size": lambda: Abess(support_size=range(N_TERMS + 1)).fit(X, y),
        "A loop over statsmodels": lambda: forward_by_refitting(X, y),
    }
    for name, peer in peers.items():
        versus(f"{N_TERMS} terms of 20,000 x 100", lambda: ours.fit(X, y), name, peer)


def main():
    columns = "Input", "Ours", "glum", "newton-cholesky", "statsmodels", "Extra MB, of X's"
    heading("Logistic fit: each peer's time over ours", "Rows x columns", *columns)
    for shape in SHAPES:
        for form in np.asarray, pd.DataFrame:
            compare(*shape, form)
    heading("Logistic selection", *SIDE_BY_SIDE)
    selection()
