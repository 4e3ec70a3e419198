"""The clear first entries, which are made without states, against refits and the general loop."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.linalg import hadamard

from oracles.brute_force import assert_same_steps, stepwise, term_blocks
from sklearn_ftest import FTestForwardSelector
from sklearn_ftest._search.stepwise import fast_forward, path
from tests.helpers.datasets import numeric

pytestmark = pytest.mark.filterwarnings("ignore:No feature was selected")


@pytest.fixture
def fit_both_ways(monkeypatch):
    """Provide a fit that checks itself against the plain loop, and counts fast-forward steps."""

    def fit(X, y, rtol=1e-9, **rule):
        lengths = []

        def counted(search):
            steps, state = fast_forward.fast_forward(search)
            lengths.append(len(steps))
            return steps, state

        with monkeypatch.context() as patch:
            patch.setattr(path, "fast_forward", counted)
            fast = FTestForwardSelector(**rule).fit(X, y)
            patch.setattr(fast_forward, "_MOST_COLUMNS", 0)
            slow = FTestForwardSelector(**rule).fit(X, y)
        assert lengths[1] == 0
        assert fast.stop_reason_ == slow.stop_reason_
        assert_frame_equal(fast.step_table(), slow.step_table(), rtol=rtol, atol=1e-12)
        assert_frame_equal(fast.excluded_table(), slow.excluded_table(), rtol=rtol, atol=1e-12)
        return fast, lengths[0]

    return fit


@pytest.mark.parametrize(
    "rule",
    [{}, {"p_enter": 0.4, "p_remove": 0.4}, {"f_enter": 2, "f_remove": 2}, {"criterion": "aic"}],
    ids=str,
)
@pytest.mark.parametrize("direction", ["forward", "both"])
def test_it_runs_to_the_first_removal_or_the_end(direction, rule, fit_both_ways):
    n_removals = 0
    for seed in range(25):
        X, y = numeric(seed, 50, 12, signal=1)
        selector, length = fit_both_ways(X, y, direction=direction, **rule)
        steps = stepwise(term_blocks(X), y, direction, **rule)
        assert_same_steps(selector, steps)
        actions = [step[0] for step in steps]
        before_removal = [*actions, "remove"].index("remove")
        if "criterion" in rule and direction == "both":
            # A criterion puts off a removal while an entry gains more.
            assert min(before_removal, 2) <= length <= before_removal
        else:
            assert length == before_removal
        n_removals += actions.count("remove")
    assert (n_removals > 0) == (direction == "both")


def test_a_tie_is_left_to_the_rule_that_the_earliest_enters(fit_both_ways):
    columns = hadamard(32)[:, 1:] * np.linspace(0.1, 3.3, 31)
    X = columns[:, :7]
    y = hadamard(32)[:, 1:9] @ [1, 1, 1, 3, 1, 2, 1, 0.5]
    selector, length = fit_both_ways(X, y, p_enter=1)
    assert (list(selector.order_), length) == ([3, 5, 0, 1, 2, 4, 6], 2)


def test_constant_and_aliased_candidates_do_not_end_it(fit_both_ways):
    X, y = numeric(0, 60, 6, signal=2)
    weak = np.random.default_rng(0).normal(size=60)
    X = np.column_stack([np.full(60, 7.1), X, weak, weak, np.zeros(60)])
    selector, length = fit_both_ways(X, y)
    assert length == len(selector.order_) >= 2


@pytest.mark.parametrize("gap", [1e-3, 1e-6])
def test_a_nearly_aliased_entry_ends_it(gap, fit_both_ways):
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 80))
    X = np.column_stack([a, a + gap * b, c])
    y = 9 * a + 4 * c + b + 0.1 * noise
    selector, length = fit_both_ways(X, y, rtol=1e-6)
    assert_same_steps(selector, stepwise(term_blocks(X), y), rtol=1e-6)
    assert (len(selector.order_), length) == (3, 2)


def test_the_rounding_of_a_float32_sum_does_not_enter(fit_both_ways):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200)).astype(np.float32)
    X = np.column_stack([a, b, a + b + np.float32(1e5)])
    rounding = X[:, 2].astype(float) - a - b - 1e5
    selector, length = fit_both_ways(X, 9 * a - 5 * b + rounding / rounding.std() + 0.1 * noise)
    assert len(selector.order_) == length == 2


def test_nor_does_a_column_that_differs_from_the_model_by_its_rounding(fit_both_ways):
    a, noise = np.random.default_rng(0).normal(size=(2, 200)).astype(np.float32)
    X = np.column_stack([a + np.float32(2e6), a])
    rounded = X[:, 0].astype(float) - 2e6
    selector, length = fit_both_ways(X, rounded + 5 * (rounded - a) + 0.1 * noise)
    assert (list(selector.order_), length) == ([0], 1)


def test_a_perfect_fit_ends_it(fit_both_ways):
    X, _ = numeric(1, 30, 5)
    with pytest.warns(UserWarning, match="perfect fit"):
        selector, length = fit_both_ways(X[:, :3], X[:, :3] @ [3, 2, 1])
    assert (selector.stop_reason_, length) == ("perfect fit", 2)


@pytest.mark.parametrize("power", [-120, 120])
def test_units_change_no_test(power, fit_both_ways):
    X, y = numeric(2, 60, 8, signal=2)
    scaled, length = fit_both_ways(X * 10.0**power, y * 1e100)
    assert length == len(scaled.order_) > 1
    assert_allclose(scaled.step_table()["f"], FTestForwardSelector().fit(X, y).step_table()["f"])


@pytest.mark.parametrize("rule", [{}, {"f_enter": 1, "f_remove": 1}, {"criterion": "aic"}], ids=str)
@pytest.mark.parametrize("direction", ["forward", "both"])
def test_it_passes_categories_only_while_they_explain_less(direction, rule, fit_both_ways):
    lengths, n_categories = [], 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        numbers, y = numeric(seed, 60, 6, signal=1)
        X, codes = pd.DataFrame(numbers).add_prefix("n"), rng.integers(6, size=60)
        X.insert(2, "g", np.array([*"abcdef"])[codes])
        X.insert(5, "h", rng.choice([*"uvw"], 60))
        X["in_g"] = 1.0 * (codes < 3)
        y = y + seed / 8 * rng.normal(size=6)[codes]
        selector, length = fit_both_ways(X.drop(columns="in_g"), y, direction=direction, **rule)
        steps = stepwise(term_blocks(X.drop(columns="in_g")), y, direction, **rule)
        assert_same_steps(selector, steps)
        fit_both_ways(X, y, direction=direction, **rule)
        lengths.append(length)
        n_categories += selector.support_[2]
    assert min(lengths) == 0 < 3 <= max(lengths)
    assert 0 < n_categories < 20
