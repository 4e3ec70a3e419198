"""Absorbed effects with clustered errors, beside pyfixest."""

from functools import partial

import numpy as np
import pandas as pd
import pyfixest

from sklearn_ftest import FTestLinearRegression

from .._measure import heading, versus

FORMULA = "y ~ " + " + ".join(f"x{j}" for j in range(10)) + " | firm + year"


def panel(n_rows, n_firms):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(n_rows, 10))).add_prefix("x")
    rows = rows.assign(firm=rng.integers(n_firms, size=n_rows), year=rng.integers(20, size=n_rows))
    return rows.assign(y=rows.x0 + np.sin(rows.firm) + rng.normal(size=n_rows))


def main():
    heading(
        "Firms and 20 years absorbed, clustered", "Rows, firms", "Ours", "Peer", "Time", "Ratio"
    )
    model = FTestLinearRegression(absorb=["firm", "year"], cov_type="cluster")
    for n_rows, ids in (10_000, int), (100_000, int), (1_000_000, int), (1_000_000, str):
        rows = panel(n_rows, n_rows // 10).astype({"firm": ids})
        ours = partial(model.fit, rows, "y", groups="firm")
        theirs = partial(pyfixest.feols, FORMULA, rows, vcov={"CRV1": "firm"})
        versus(f"{n_rows:,}, {n_rows // 10:,} as {ids.__name__}", ours, "pyfixest", theirs)
