"""Hundreds of indicators with a coarser category among them, against dense algebra."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from sklearn_ftest import FTestForwardSelector, FTestLinearRegression, Moments
from sklearn_ftest._linalg.arrays import EPS, r_factor_of
from sklearn_ftest._linalg.basis import Basis
from sklearn_ftest._linalg.design_matrix import Design, Rows
from sklearn_ftest._linalg.from_rows.accumulate import accumulate
from sklearn_ftest._linalg.from_rows.block_reader import BlockReader
from sklearn_ftest._linalg.r_factor import Counts, RFactor
from sklearn_ftest._linalg.structured_qr import with_columns_inserted
from sklearn_ftest._stats.least_squares.fit import least_squares


@pytest.mark.parametrize("places", [[], [1], [3, 4, 50, 83], range(1, 80, 2)])
def test_inserted_columns_give_the_r_factor_of_all(places):
    places = np.array(places, dtype=int)
    matrix = np.random.default_rng(0).normal(size=(200, 84))
    size = 84 - len(places)
    last = r_factor_of(np.hstack([np.delete(matrix, places, axis=1), matrix[:, places]]))
    found = with_columns_inserted(last[:size, :size], last[:, size:], places)
    assert_allclose(np.abs(found), np.abs(r_factor_of(matrix)), atol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_nested_levels_need_no_basis_and_no_dense_blocks(weighted, monkeypatch):
    rng = np.random.default_rng(0)
    plane = np.arange(3000) % 250
    x, z, noise = rng.normal(size=(3, len(plane)))
    X = pd.DataFrame({"x": x, "twin": x + z / 1e3, "carrier": plane // 50, "plane": plane})
    X = X.astype({"carrier": "category", "plane": "category"})
    y, weights = x + plane / 100 + noise, rng.integers(1, 2 + 3 * weighted, len(plane))
    block = Design.block

    def only_samples(design, rows):
        assert rows.step
        return block(design, rows)

    monkeypatch.setattr(Design, "block", only_samples)
    monkeypatch.delattr(Basis, "extend")
    model = FTestLinearRegression(weight_type="precision")
    with pytest.warns(UserWarning, match="plane"):
        model.fit(X, y, sample_weight=weights if weighted else None)
    monkeypatch.undo()

    # Each carrier's last plane follows from the columns before it, but for the first carrier's.
    kept = np.delete(np.arange(255), [5 + last for last in (99, 149, 199, 249)])
    columns = pd.get_dummies(X, drop_first=True).to_numpy(float)[:, kept]
    design = np.column_stack([np.ones(len(y)), columns]) * weights[:, None] ** 0.5
    coef, (rss,), *_ = np.linalg.lstsq(design, y * weights**0.5)
    stderr = np.linalg.norm(np.linalg.pinv(design), axis=1) * (rss / (len(y) - len(coef))) ** 0.5
    assert_allclose(model.coef_[kept], coef[1:], rtol=1e-8, atol=1e-10)
    assert_allclose(model.stderr_[kept], stderr[1:], rtol=1e-9)
    assert not np.delete(model.coef_, kept).any()
    assert len(str(model.summary()).splitlines()) < 80


def test_sparse_columns_are_refined_as_far_as_dense_ones():
    rng = np.random.default_rng(1)
    x = rng.integers(1, 30, 200) * (rng.random(200) < 0.5)
    X = np.column_stack([x[:, None] ** np.arange(1, 6), 1e7 + rng.integers(9, size=200)])
    with pytest.warns(UserWarning, match="perfect fit"):
        model = FTestLinearRegression().fit(sparse.csr_array(X), X.sum(axis=1) + 1)
    assert_allclose(model.coef_, 1, rtol=1e-13)


def test_a_nested_category_enters_with_the_basis_of_its_trial(monkeypatch):
    plane = np.arange(600) % 61
    X = ("N" + pd.DataFrame({"carrier": plane // 20, "plane": plane}).astype(str)).astype(
        "category"
    )
    y = 10 * (plane // 20) + plane % 3 + np.random.default_rng(0).normal(size=600)
    widths, extend = [], Basis.extend

    def counted(basis, columns):
        widths.append(len(columns))
        return extend(basis, columns)

    monkeypatch.setattr(Basis, "extend", counted)
    steps = FTestForwardSelector(direction="forward").fit(X, y).step_table()
    assert list(steps["df"]) == [3, 57]
    assert 60 not in widths


def test_a_default_summary_leaves_out_the_adjusted_tests_beside_a_wide_category():
    rng = np.random.default_rng(0)
    X, player = pd.DataFrame(rng.normal(size=(3000, 15))).add_prefix("x"), np.arange(3000) % 600
    y = 3 * X.sum(axis=1) + np.sin(player) + rng.normal(size=3000)
    names = pd.Categorical(player).rename_categories("player {}".format)
    selector = FTestForwardSelector().fit(X.assign(player=names), y)
    assert "call adjusted_table()" in str(selector.summary())


@pytest.mark.parametrize("seed", range(6))
def test_a_run_of_levels_is_in_no_dense_gram_matrix(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    # One level has no rows, and one has half of them.
    level = np.where(rng.random(4000) < 0.5, 9, np.arange(4000) % 300)
    level[level == 5] = 6
    run = np.eye(300)[level, seed % 2 :] * (rng.normal(size=(4000, 1)) if seed > 3 else 1)
    others = np.column_stack([level % 3 == 0, np.sqrt(level), rng.normal(size=(4000, 4)) > 1])
    X = np.hstack([others[:, :seed], run, others[:, seed:]])
    y, weights = X @ rng.normal(size=X.shape[1]) + rng.normal(size=4000), rng.lognormal(size=4000)
    design = Design(4000, X[:, :0], sparse.csr_array(X), np.arange(X.shape[1]), 0 * X[0] + EPS)
    gram, widths = BlockReader.gram, []

    def measured(*arguments):
        widths.append((found := gram(*arguments)).shape[1])
        return found

    monkeypatch.setattr(BlockReader, "gram", measured)
    r_factor = accumulate(Rows(design, y, weights))
    assert max(widths) < 12
    found = r_factor.measured_from(np.zeros(X.shape[1] + 1))
    rows = np.column_stack([np.ones(4000), X, y]) * np.sqrt(weights)[:, None]
    assert not np.tril(found, -1).any()
    lengths = np.linalg.norm(rows, axis=0) + 1
    assert_allclose((found.T @ found - rows.T @ rows) / np.outer(lengths, lengths), 0, atol=1e-13)


def test_a_sparse_column_far_from_zero_keeps_its_digits():
    rng = np.random.default_rng(0)
    x, noise = rng.integers(9, size=3000), rng.normal(size=3000)
    levels = np.eye(250)[np.arange(3000) % 250, 1:]
    near, far = (
        FTestLinearRegression().fit(
            sparse.csr_array(np.column_stack([levels, x + shift])), x + noise
        )
        for shift in (0, 1e9)
    )
    assert_allclose(far.stderr_, near.stderr_, rtol=1e-11)


def test_a_zero_pivot_that_adds_rank_needs_no_basis(monkeypatch):
    matrix = np.triu(np.random.default_rng(0).normal(size=(252, 252))) + 30 * np.eye(252)
    matrix[:, 11], matrix[21, 21] = matrix[:, 4], 0.0
    r_factor = RFactor(Counts(900, 900), np.zeros(251), matrix, np.full(251, EPS))
    monkeypatch.delattr(Basis, "extend")
    fit = least_squares(r_factor, True, False)
    assert fit.solution.aliased.tolist() == [10]
    coef = np.linalg.lstsq(np.delete(matrix[1:, 1:-1], 10, axis=1), matrix[1:, -1])[0]
    assert_allclose(np.delete(fit.coef, 10), coef, atol=1e-9)


def test_moments_of_many_levels_add_up_and_stay_as_they_were():
    rng = np.random.default_rng(0)
    level, (x, noise) = rng.integers(260, size=3000), rng.normal(size=(2, 3000))
    # The first chunk lacks the reference level.
    level[:1000] = np.maximum(level[:1000], 1)
    X = pd.DataFrame({"x": x + 1e6, "g": pd.Categorical([f"g{i:03}" for i in level])})
    y = x + np.sin(level) + noise
    parts = [Moments.from_data(X[i : i + 1000], y[i : i + 1000]) for i in (0, 1000, 2000)]
    stored = [part.to_json() for part in parts]
    table = FTestLinearRegression().fit_moments(sum(parts)).coef_table()
    pd.testing.assert_frame_equal(table, FTestLinearRegression().fit(X, y).coef_table(), rtol=1e-8)
    assert [part.to_json() for part in parts] == stored
