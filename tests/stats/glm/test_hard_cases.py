"""Each awkward table gives the right logistic fit, or says why it has none."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse, special
from sklearn.exceptions import ConvergenceWarning

from oracles.separation import diverging_columns, small_table
from sklearn_ftest import FTestLogisticRegression
from sklearn_ftest._linalg.design_matrix import Design, Rows
from sklearn_ftest._stats.glm.binomial import Binomial
from sklearn_ftest._stats.glm.curvature import Start
from sklearn_ftest._stats.glm.family import NullFit
from sklearn_ftest._stats.glm.newton import NewtonSetup, maximise


def sample(n=300, level=0.0):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 2)), columns=["x", "z"])
    return X, (rng.random(n) < special.expit(level + X.x.to_numpy())).astype(int)


X, Y = sample()
SEPARATED = X.assign(s=(Y == 1) & (X.z > 1.5))


def fit(X, y=Y, weights=None, **parameters):
    return FTestLogisticRegression(**parameters).fit(X, y, weights)


def peer(X, y=Y):
    return sm.Logit(y, sm.add_constant(X)).fit(disp=False, maxiter=100, tol=1e-12)


def assert_agrees(table, expected, rtol=1e-6):
    assert_allclose(table.coef, expected.params, rtol, 1e-9)
    assert_allclose(table.stderr, expected.bse, rtol)


@pytest.mark.parametrize("seed", [*range(23), 100, 104, 124, 234, 639])
def test_what_diverges_is_what_a_linear_program_finds(seed):
    X, y, weights = small_table(seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        likelihood = fit(X, y, weights, weight_type="precision").model_.likelihood
    assert set(likelihood.diverging) == diverging_columns(X, y)
    assert likelihood.has_converged


def test_without_the_penalty_the_rest_is_the_fit_of_the_other_rows():
    with pytest.warns(UserWarning, match="separated: 's' can.*NaN"):
        table = fit(SEPARATED, firth=False).coef_table()
    assert table.loc["s"].drop("vif").isna().all()
    assert_agrees(table.drop("s"), peer(X[~SEPARATED.s], Y[~SEPARATED.s]))


def test_a_leak_is_named_first():
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 12))).add_prefix("c")
    with pytest.warns(UserWarning, match="separated: 'leak'"):
        fit(wide.assign(leak=X.x), X.x > 0)


@pytest.mark.parametrize("level", ["a", "z"])
@pytest.mark.parametrize("outcome", [0, 1])
def test_a_pure_level_among_rare_events_gets_half_a_row_of_each_outcome(level, outcome):
    y, g = np.zeros(10_000), np.full(10_000, "m")
    y[-10:], y[:3], g[:3] = 1, outcome, level
    with pytest.warns(UserWarning, match="separated.*Firth"):
        coef = fit(pd.DataFrame({"g": g}), y).coef_table().coef
    logits = {"m": np.log(10.5 / 9987.5), level: np.log(7) * (2 * outcome - 1)}
    assert_allclose(coef.cumsum(), [logits[key] for key in sorted(logits)], 1e-6)


def with_outlier(value):
    return pd.concat([X, pd.DataFrame({"x": [value], "z": [0.0]})]), np.append(Y, 1)


@pytest.mark.parametrize("value", [1e4, 1e8, 1e10])
def test_an_outlier_that_fits_changes_nothing(value):
    assert_agrees(fit(*with_outlier(value)).coef_table(), peer(X))


def test_an_outlier_that_halts_the_steps_is_not_passed_over():
    with pytest.warns(ConvergenceWarning):
        fit(*with_outlier(1e14))


def test_a_steep_fit_is_not_separated():
    x = np.linspace(-1, 1, 200)
    y = (x > 0).astype(int)
    y[99:101] = 1, 0
    assert_agrees(fit(x[:, None], y).coef_table(), peer(x, y))


def test_rare_events():
    X, y = sample(20_000, -7.4)
    assert_agrees(fit(X, y).coef_table(), peer(X, y))


@pytest.mark.parametrize(
    "changed",
    [X * [1e100, 1e-100], X * [1, 1e9] + [1.7e9, 1.7e18], X.astype("float32"), sparse.csr_array(X)],
    ids=["units", "timestamps", "float32", "sparse"],
)
def test_the_form_of_the_columns_changes_no_test(changed):
    expected = peer(X)
    model = fit(changed)
    assert_allclose(model.coef_table().z[1:], expected.tvalues[1:], 1e-5)
    chi2 = [2 * (expected.llf - peer(X.drop(columns=name)).llf) for name in X]
    assert_allclose(model.term_table().chi2, chi2, 1e-5)


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_the_size_of_the_weights_only_scales_the_errors(size):
    table = fit(
        X, Y, np.full(len(Y), size), weight_type="precision", cov_type="nonrobust"
    ).coef_table()
    assert_agrees(table.assign(stderr=table.stderr * size**0.5), peer(X))


def test_a_cubic_in_the_year():
    year = 1990.0 + np.arange(len(Y)) % 31
    found = fit(np.column_stack([X.x, year, year**2, year**3])).coef_table()
    expected = peer(np.column_stack([X.x, (year[:, None] - 2005) ** [1, 2, 3]]))
    assert_allclose(found.z.iloc[[1, 4]], expected.tvalues[[1, 4]], 1e-6)


@pytest.mark.parametrize("firth", [False, True])
def test_aliased_columns_and_nested_factors(firth):
    town = np.array(list("abcdef"))[np.arange(len(Y)) % 6]
    nested = X.assign(town=town, region=np.where(town < "d", "east", "west"), twice=2 * X.z, k=1)
    with pytest.warns(UserWarning, match="Aliased"):
        model = fit(nested, firth=firth)
    plain = fit(X.assign(town=town), firth=firth)
    assert_allclose(model.coef_table().z[:8], plain.coef_table().z, 1e-6)
    assert model.term_table().df.tolist() == [1, 0, 4, 0, 0, 0]
    assert_allclose(model.term_table().chi2["x"], plain.term_table().chi2["x"], 1e-6)


@pytest.mark.filterwarnings("ignore:Aliased")
def test_more_columns_than_rows_leave_each_row_its_half():
    wide, y = np.random.default_rng(0).normal(size=(12, 30)), Y[:12]
    with pytest.warns(UserWarning, match="separated"):
        coef = fit(wide, y).coef_table().coef.to_numpy()
    assert_allclose(coef[0] + wide @ coef[1:], np.log(3) * (2 * y - 1), 1e-6)


def test_no_slopes():
    table = fit(X.assign(y=Y), None, formula="y ~ 1").coef_table()
    assert_allclose(table.coef, special.logit(Y.mean()))


def test_one_class():
    with pytest.raises(ValueError, match="only one class"):
        fit(X, Y, weights=Y)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_memory_beyond_x_is_a_small_share_of_it(form):
    rng = np.random.default_rng(0)
    X, y = form(rng.random((100_000, 100), dtype=np.float32)), rng.random(100_000) < 0.5
    tracemalloc.start()
    fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.size / 3


def test_a_start_that_is_certain_of_the_wrong_outcome_recovers_in_few_steps():
    solo = np.arange(len(Y)) == Y.argmax()
    values = np.column_stack([X.x, ~solo])
    rows = Rows(Design(len(Y), values, None, np.arange(2), np.zeros(2)), Y.astype(float), None)
    start = Start(np.array([-40.0, 1.0, 40.0]), np.eye(3), 1.0)
    job = maximise(
        NewtonSetup(Binomial(), True, NullFit(0.0, 1e3), 1.0, is_lazy=True),
        start,
        needs_hessian=False,
    )
    answer = None
    with pytest.raises(StopIteration) as end:
        for _ in range(60):
            answer = job.send(answer)(rows)
    assert_allclose(end.value.value.deviance, -2 * peer(X.x[~solo], Y[~solo]).llf, 1e-9)
