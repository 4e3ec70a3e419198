"""Fits that break the adjusted test's assumptions get none."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, Moments, from_json
from sklearn_ftest._model.selection import adjusted_tests
from sklearn_ftest._model.storage.migration import upgraded

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.standard_normal((120, 3)), columns=list("abc"))
Y = X.a.to_numpy() + RNG.standard_normal(120)


def assert_refused(selector, cause):
    with pytest.raises(ValueError, match=f"{cause}.*stability_table"):
        selector.adjusted_table()
    for language in "en", "ja":
        assert str(selector.summary(language=language)).count("stability_table") == 1
    assert "coef_full" not in str(selector.summary(adjusted=True))


@pytest.mark.parametrize("cov_type", ["HC0", "HC3", "cluster", "HAC"])
def test_robust_errors(cov_type):
    groups = np.arange(120) // 4 if cov_type == "cluster" else None
    selector = FTestForwardSelector(cov_type=cov_type).fit(X, Y, groups=groups)
    assert_refused(from_json(selector.to_json()), "robust cov_type")
    assert_refused(selector.set_params(cov_type="nonrobust"), "robust cov_type")


@pytest.mark.parametrize("target", ["auto", "numeric"])
@pytest.mark.parametrize("values", [(0, 1), (-2.5, 0.1), np.float32([0.3, 1e9])])
def test_two_values_by_every_route(values, target):
    y, selector = np.where(Y > 0, *values), FTestForwardSelector(target=target)
    # Each part has one value, so only their sum shows that there are two.
    parts = [Moments.from_data(X[rows], y[rows], target=target) for rows in (Y > 0, Y <= 0)]
    assert_refused(selector.fit(X, y), "two values")
    assert_refused(from_json(selector.to_json()), "two values")
    assert_refused(selector.fit(pl.LazyFrame({**X, "y": y}), "y"), "two values")
    assert_refused(selector.fit_moments(from_json(sum(parts).to_json())), "two values")
    assert_refused(selector.fit_moments(FTestLinearRegression().fit(X, y).moments_), "two values")


def test_truth_values_as_numbers():
    assert_refused(FTestForwardSelector(target="numeric").fit(X, Y > 0), "two values")


def test_a_third_value_matters_only_in_rows_that_count():
    y = np.append(Y[:-1] > 0, 0.5)
    selector = FTestForwardSelector().partial_fit(X[:60], y[:60])
    assert_refused(selector, "two values")
    assert "a" in selector.partial_fit(X[60:], y[60:]).adjusted_table().index
    assert "a" in selector.fit(X, y).adjusted_table().index
    assert_refused(selector.fit(X, y, sample_weight=1.0 * (y != 0.5)), "two values")


@pytest.mark.parametrize(("y", "values"), [(np.arange(120) % 2, [0, 1]), (Y, None)])
def test_format_1_shows_two_values_by_its_labels(y, values):
    targets = json.loads(Moments.from_data(X, y).to_json())["body"]["targets"]
    del targets["values"]
    assert upgraded({"targets": targets}, 1)["targets"]["values"] == values


def test_a_confirming_search_however_slow(monkeypatch):
    monkeypatch.setattr(adjusted_tests, "_SUMMARY_SIZE", 0)
    selector = FTestForwardSelector().fit(X, Y)
    rule = replace(selector.selection_.rule, confirms=True)
    selector.selection_ = replace(selector.selection_, rule=rule)
    assert_refused(selector, "confirmed terms by HC3")
