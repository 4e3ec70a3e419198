"""Logistic fits against glm, step, car, sandwich and logistf, from `oracles/logistic.R`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_ftest import FTestLogisticRegression, FTestLogisticSelector

STORED = Path(__file__).parents[2] / "stored" / "logistic"
TABLE = pd.read_csv(STORED / "table.csv")


def cases(name):
    rows = pd.read_csv(STORED / f"{name}.csv").itertuples(index=False)
    return [pytest.param(row, id=" ".join(row[:3])) for row in rows]


def fitted(case, **parameters):
    if case.weights != "none":
        parameters["weight_type"] = case.weights
    model = FTestLogisticRegression(
        formula=case.formula,
        cov_type=case.cov_type,
        max_lag=3 if case.cov_type == "HAC" else None,
        missing="drop",
        **parameters,
    )
    weights = None if case.weights == "none" else TABLE.w
    return model.fit(TABLE, None, weights, TABLE.firm if case.cov_type == "cluster" else None)


def assert_figures(found, listed):
    assert_allclose(found, np.array(listed.split(), dtype=float), 1e-6)


def assert_tables(model, case):
    assert_figures(model.coef_table().coef, case.coef)
    assert_figures(model.coef_table().stderr, case.stderr)
    assert_figures(model.term_table().chi2, case.chi2)


@pytest.mark.parametrize("case", cases("glm"))
def test_maximum_likelihood(case):
    model = fitted(case)
    assert_tables(model, case)
    measures = model.model_.measures
    assert_figures([measures[key] for key in ("deviance", "null_deviance", "aic")], case.measures)


@pytest.mark.parametrize("case", cases("firth"))
def test_firth(case):
    assert_tables(fitted(case, firth=True), case)


@pytest.mark.parametrize("case", cases("step"))
def test_step_and_add1(case):
    selector = FTestLogisticSelector(
        formula="y ~ x + gaps + g + h + firm + x:h + g:h",
        criterion=case.criterion,
        direction=case.direction,
        cov_type="nonrobust",
        weight_type="auto" if case.weights == "none" else case.weights,
        missing="drop",
    ).fit(TABLE, sample_weight=None if case.weights == "none" else TABLE.w)
    steps = selector.step_table()
    moves = steps.action.map({"enter": "+", "remove": "-"}) + steps.feature
    assert " ".join(moves) == case.steps.replace("h:x", "x:h").replace("h:g", "g:h")
    assert_figures(steps.deviance, case.deviance)
    assert_figures(selector.excluded_table().chi2[case.left.split()], case.rao)
