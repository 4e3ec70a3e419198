"""Progress bars beside terminals, notebooks and redirected streams."""

import io
import subprocess
import sys
import threading

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.tree import DecisionTreeRegressor

from sklearn_ftest import (
    BestSubsetSelector,
    FTestForwardSelector,
    FTestForwardSelectorCV,
    FTestLogisticSelector,
    compare_with_forest,
)
from sklearn_ftest._model import progress
from sklearn_ftest._model.selection import selection
from tests.helpers.datasets import ROOT


def data(n_rows=60, n_columns=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, 0] - X[:, 1] + rng.normal(size=n_rows)


class Terminal(io.StringIO):
    def isatty(self):
        return True


class NotebookCell(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "shown"), [(Terminal, True), (NotebookCell, True), (io.StringIO, False)]
)
def test_unasked_bars_show_only_where_someone_watches(monkeypatch, stream, shown):
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(sys, "stderr", stream())
    FTestForwardSelectorCV().fit(*data())
    assert ("Validating" in sys.stderr.getvalue()) == shown


def shown_by(monkeypatch, task, delay=1e-9):
    monkeypatch.setattr(progress, "_DELAY", delay)
    monkeypatch.setattr(sys, "stderr", Terminal())
    task()
    return sys.stderr.getvalue()


@pytest.mark.parametrize(
    ("kind", "search"),
    [
        (FTestForwardSelector, "step 2, enter x"),
        (FTestForwardSelectorCV, "Validating"),
        (FTestLogisticSelector, "chi2 = "),
        (BestSubsetSelector, "Searching subsets"),
    ],
)
def test_a_slow_search_shows_every_stage_and_a_quick_one_nothing(monkeypatch, kind, search):
    X, y = data()
    y = y > 0 if kind is FTestLogisticSelector else y
    assert not shown_by(monkeypatch, lambda: kind().fit(X, y), delay=600)
    shown = shown_by(monkeypatch, lambda: kind().fit(X, y))
    assert all(text in shown for text in ("Preparing", search, "Fitting the chosen model"))
    assert "\n" not in shown


def test_a_long_call_that_reports_nothing_is_shown_while_it_runs(monkeypatch):
    drawn, prepare = threading.Event(), selection._prepare

    def slow(*arguments):
        monkeypatch.setattr(sys.stderr, "flush", drawn.set)
        monkeypatch.setattr(progress._line.get(), "delay", 1e-9)
        assert drawn.wait(60)
        return prepare(*arguments)

    monkeypatch.setattr(selection, "_prepare", slow)
    assert "Preparing" in shown_by(monkeypatch, lambda: FTestForwardSelector().fit(*data()), 600)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("kind", [FTestForwardSelector, FTestForwardSelectorCV, BestSubsetSelector])
def test_searches_inside_a_loop_show_nothing_of_their_own(monkeypatch, kind, n_jobs):
    (X, y), selector, tree = data(), kind(verbose=1), DecisionTreeRegressor()

    def loops():
        with parallel_config("threading"):
            selector.stability_table(X, y, n_splits=2, n_jobs=n_jobs, random_state=0)
            selector.validation_table(X, y, n_resamples=2, n_jobs=n_jobs, random_state=0)
            compare_with_forest(X, y, selector=selector, forest=tree, cv=2, n_jobs=n_jobs)

    shown = shown_by(monkeypatch, loops)
    assert all(text in shown for text in ("Splitting", "Resampling", "Comparing"))
    assert not any(text in shown for text in ("step", "Validating", "subsets", "Fitting", "\n"))


def test_a_fit_that_fails_leaves_no_thread():
    n_threads = threading.active_count()
    with pytest.raises(ValueError, match="include names"):
        FTestForwardSelector(verbose=1, include=["absent"]).fit(*data())
    assert threading.active_count() == n_threads


@pytest.mark.parametrize("closed", [True, False])
def test_fits_need_no_stderr(monkeypatch, closed):
    stream = Terminal()
    stream.close()
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(sys, "stderr", stream if closed else None)
    for selector in FTestForwardSelector(verbose=1), FTestForwardSelectorCV():
        assert selector.fit(*data()).get_support()[:2].all()


@pytest.mark.slow
def test_bars_leave_no_start_method_and_no_thread():
    program = """
import multiprocessing, sys, threading
import numpy as np
from sklearn_ftest import FTestForwardSelector, FTestForwardSelectorCV
sys.stderr.isatty = lambda: True
X = np.random.default_rng(0).normal(size=(40, 3))
FTestForwardSelector(verbose=1).fit(X[:, 1:], X[:, 0] + 3 * X[:, 1])
FTestForwardSelectorCV().fit(X[:, 1:], X[:, 0] + 3 * X[:, 1])
print(multiprocessing.get_start_method(allow_none=True), threading.active_count())
"""
    root = ROOT
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, cwd=root)
    assert done.stdout.split() == [b"None", b"1"], done.stderr
    assert b"enter x0" in done.stderr
