"""Backward searches run as stacks, against refits on moved rows and the general loop."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from oracles.truncation import sample_angles
from sklearn_ftest import FTestForwardSelector
from sklearn_ftest._model.adjustment import adjustment_of
from sklearn_ftest._search import elimination, reruns
from tests.datasets import numeric

RULES = [
    {},
    {"f_remove": 2},
    {"criterion": "bic"},
    {"max_features": 2},
    {"include": ["x0", "x5"], "p_remove": 0.3},
    {"start": ["x1", "x2", "x3", "x4", "x6", "x8"], "p_remove": 0.3},
    {"fit_intercept": False},
]


def table(seed):
    X, y = numeric(seed, 45, 10)
    return pd.DataFrame(X).add_prefix("x"), y


@pytest.fixture
def stacks(monkeypatch):
    """Provide a list that grows by one for each stack that is run."""
    calls = []

    def counted(*arguments):
        calls.append(arguments)
        return elimination.eliminate(*arguments)

    monkeypatch.setattr(reruns, "eliminate", counted)
    return calls


@pytest.mark.parametrize("rule", RULES[:-1], ids=str)
def test_truncation_sets_agree_with_refits_on_moved_rows(rule, stacks):
    (X, y), rng = table(3), np.random.default_rng(0)
    weights = rng.uniform(0.5, 2, len(y))
    selector = FTestForwardSelector(direction="backward", **rule).fit(X, y, weights)
    predicted, refitted = sample_angles(selector, X, y, weights, rng, 40).T
    assert stacks
    assert list(predicted) == list(refitted)
    assert set(refitted) == {True, False}


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("seed", [0, 3, 4])
def test_fates_and_forks_are_those_of_the_general_loop(seed, rule, stacks, monkeypatch):
    selector = FTestForwardSelector(direction="backward", **rule).fit(*table(seed))
    tested = np.arange(len(selector.order_))
    angles = np.tile(np.linspace(-1, 1, 60), (len(tested), 1))
    starts = np.full(len(tested), selector.selection_.rule.start, dtype=object)
    is_tried = np.random.default_rng(seed).random(angles.shape) < 0.8
    arguments = tested, np.zeros(len(tested)), angles, starts, is_tried

    stacked = adjustment_of(selector.selection_).keeps(*arguments)
    monkeypatch.setattr(elimination, "_MOST_COLUMNS", 0)
    general = adjustment_of(selector.selection_).keeps(*arguments)
    assert len(stacks) == 1
    assert_array_equal(stacked[0], general[0])
    assert_array_equal(stacked[1], general[1])


def test_intervals_are_those_of_the_general_loop(monkeypatch):
    selector = FTestForwardSelector(direction="backward").fit(*table(3))
    stacked = selector.adjusted_table()
    monkeypatch.setattr(elimination, "_MOST_COLUMNS", 0)
    assert_frame_equal(stacked, selector.adjusted_table(), rtol=1e-8)


@pytest.mark.parametrize("gap", [0, 1e-7])
def test_a_collinear_model_is_not_stacked(gap, stacks):
    (X, y), rng = table(3), np.random.default_rng(0)
    X["twin"] = X["x7"] + gap * rng.normal(size=len(y))
    selector = FTestForwardSelector(direction="backward").fit(X, y)
    assert selector.adjusted_table(confidence=None)["p_adjusted"].notna().any()
    assert stacks
    assert not any({7, 10} <= state.members for _, state, *_ in stacks)
