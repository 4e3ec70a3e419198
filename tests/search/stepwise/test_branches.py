"""The search's rare branches, reached directly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from sklearn_ftest import FTestForwardSelector
from sklearn_ftest._search.criteria.ranking import NO_TERM, strongest, terms_by_df, weakest
from sklearn_ftest._search.criteria.thresholds import ByP
from sklearn_ftest._search.rule import Rule, Stop
from sklearn_ftest._search.stepwise.path import search, states_visited
from tests.helpers.searches import move_test_of


def refit(X, y):
    design = np.column_stack([np.ones(len(y)), X])
    coef = np.linalg.lstsq(design, y)[0]
    return coef[1:], np.sum((y - design @ coef) ** 2)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 8))
    return X, X[:, :4] @ [4, 3, 2, 1] + rng.normal(size=60)


def test_a_move_back_to_an_earlier_model_ends_the_search(data):
    # Every term passes to enter, and the first one of noise then fails to stay.
    path = search(move_test_of(*data), Rule("both", "p", 1.0, 1e-4))
    assert path.stop == Stop.REPEAT
    assert [step.entered for step in path.steps] == [True] * 5
    assert path.chosen[:4] == [0, 1, 2, 3]


def test_entries_whose_rss_cancels_are_ranked_by_refits(data):
    X, _ = data
    y = X[:, 0]
    twins = np.column_stack([y + 3e-9 * X[:, 1], y + 1e-9 * X[:, 2]])
    (step,) = search(move_test_of(twins, y), Rule("forward", "p", 0.05, 0.1, max_terms=1)).steps
    assert step.term == 1
    assert_allclose(step.loss, refit(twins[:, 1], y)[1], rtol=1e-5)


def test_a_removal_that_ends_a_collinearity_keeps_its_digits(data):
    X, y = data
    twins = np.column_stack([X[:, 0], X[:, 0] + 1e-9 * X[:, 7], X[:, 1]])
    test = move_test_of(twins, y)
    *_, last = states_visited(test, Rule("backward", "p", 0, 1e-3, frozenset(range(3))))
    solution = test.space.solution_of(last)
    assert len(last.members) == 2
    assert_allclose(solution.coef[0], refit(twins[:, solution.kept], y)[0], rtol=1e-12)


@pytest.mark.parametrize("gap", [0, 1e-7])
def test_a_term_that_nearly_overlaps_the_model_is_tested_on_its_own_df(data, gap):
    X, y = data
    X[:, 5] = X[:, 0] - X[:, 4] + gap * X[:, 7]
    rule = Rule("forward", "p", 1.0, 1.0, start=frozenset([0]))
    step = search(move_test_of(X[:, :7], y, [1, 1, 1, 1, 3]), rule).steps[-1]
    assert (step.term, step.df) == (4, 3 if gap else 2)
    assert_allclose(step.ss, refit(X[:, :4], y)[1] - refit(X[:, :7], y)[1], rtol=1e-6)


@pytest.mark.parametrize(
    ("direction", "options", "reason"),
    [
        ("forward", {}, Stop.THRESHOLD),
        ("forward", {"requires": {3: frozenset([7])}}, Stop.REQUIRES),
        ("forward", {"max_vif": 1.0}, Stop.MAX_VIF),
        ("forward", {"max_vif": 1.0, "requires": {1: frozenset([7])}}, Stop.MAX_VIF),
        (
            "forward",
            {"max_vif": 1.0, "requires": dict.fromkeys([1, 2, 3], frozenset([7]))},
            Stop.MAX_VIF_AND_REQUIRES,
        ),
        ("backward", {"include": frozenset([7])}, Stop.INCLUDE),
        ("backward", {"include": frozenset([0])}, Stop.THRESHOLD),
        ("backward", {"requires": {0: frozenset([7])}}, Stop.REQUIRES),
    ],
)
def test_each_constraint_gives_its_reason(data, direction, options, reason):
    start = frozenset(range(8) if direction == "backward" else [])
    path = search(move_test_of(*data), Rule(direction, "p", 0.01, 0.01, start, **options))
    assert path.stop == reason


def test_terms_of_different_df_are_ranked_by_p():
    rng = np.random.default_rng(1)
    df = np.array([1, 3, 1, 7, 2, 3, 12])
    ratios = rng.chisquare(df[:, None], (7, 500)) / 40
    after = 50 - df[:, None]
    p = stats.f.sf(ratios * after / df[:, None], df[:, None], after)
    expected = np.where(p.min(axis=0) < 0.1, p.argmin(axis=0), NO_TERM)
    assert list(
        strongest(ratios, terms_by_df(df, 50, ByP(0.1), enters=True), differ_only_in_df=True)
    ) == list(expected)
    p = stats.f.sf(ratios * 50 / df[:, None], df[:, None], 50)
    expected = np.where(p.max(axis=0) > 0.8, p.argmax(axis=0), NO_TERM)
    assert list(weakest(ratios, terms_by_df(df, 50, ByP(0.8), enters=False))) == list(expected)


def test_a_default_summary_leaves_slow_adjusted_tests_to_be_asked_for():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 110))).add_prefix("x")
    y = 1e3 * X.iloc[:, :6].sum(axis=1) + rng.normal(size=300)
    backward = FTestForwardSelector(direction="backward", max_features=6)
    slow = backward.fit(X, y)
    assert "call adjusted_table()" in str(slow.summary())
    assert "adjusted_table()" in str(slow.summary(language="ja"))
    assert "p_adjusted" in str(slow.summary(adjusted=True))
    assert "p_adjusted" in str(FTestForwardSelector(max_features=6).fit(X, y).summary())
    with pytest.raises(ValueError, match="adjusted must be"):
        slow.summary(adjusted="yes")
