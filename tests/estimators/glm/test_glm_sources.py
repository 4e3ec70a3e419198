"""Lazy tables, JSON and pickles give the answers of a fit in memory."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from sklearn_ftest import from_json
from sklearn_ftest._data.sources import batches
from tests.estimators.glm.problems import each_family, each_kind, policies, regression_of
from tests.estimators.logistic.test_sources import LAZY, collected

ROWS = np.arange(400)
CASES = {
    **{family: ({"family": family}, {}) for family in ("poisson", "quasipoisson", "gamma")},
    "power": ({"family": "tweedie", "power": 1.3}, {}),
    "no exposure": ({"exposure": None}, {}),
    "offset": ({"exposure": None, "formula": "a*b + curve(noise) + offset(log(years))"}, {}),
    "clipped": ({"formula": "curve(a) + region", "clip": True}, {}),
    "no intercept": ({"fit_intercept": False}, {}),
    "clusters": ({"cov_type": "cluster"}, {"groups": ROWS % 30}),
    "counts": ({"weight_type": "frequency"}, {"sample_weight": ROWS % 3}),
}


def assert_same_tables(found, expected, rtol):
    for name in "coef_table", "term_table", "step_table", "excluded_table":
        if hasattr(expected, name):
            assert_frame_equal(getattr(found, name)(), getattr(expected, name)(), rtol=rtol)


@each_kind
@each_family
@pytest.mark.parametrize("lazy", LAZY.values(), ids=LAZY)
def test_lazy_tables(kind, family, lazy, monkeypatch):
    monkeypatch.setattr(batches, "_batch_rows", lambda _: 90)
    X, y = policies(family)
    # The zeros come first, so a chunk may hold nothing else.
    table = X.assign(y=y).sort_values("y", ignore_index=True)
    model, expected = (
        kind(family=family, exposure="years").fit(each, "y") for each in (lazy(table), table)
    )
    assert_same_tables(model, expected, 1e-6)
    assert_allclose(collected(model.predict(lazy(table))), expected.predict(table), 1e-7)
    assert model.score(lazy(table), "y") == pytest.approx(expected.score(table, "y"))


@each_kind
@each_family
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
def test_a_table_too_large_to_copy(kind, family, cov_type, monkeypatch, request):
    X, y = policies(family)
    table = X.assign(y=y).sort_values("y", ignore_index=True)
    parameters = {"family": family, "exposure": "years", "cov_type": cov_type}
    expected = kind(**parameters).fit(table, "y")
    request.getfixturevalue("large_tables")
    monkeypatch.setattr(batches, "_batch_rows", lambda _: 90)
    lazy = LAZY["polars"](table)
    model = kind(**parameters).fit(lazy, "y")
    assert_frame_equal(model.coef_table(), expected.coef_table(), rtol=1e-6)
    assert_frame_equal(model.term_table(lazy, "y"), expected.term_table(), rtol=1e-6)
    if hasattr(model, "step_table"):
        assert_frame_equal(model.step_table(), expected.step_table(), rtol=1e-6)


@each_kind
@pytest.mark.parametrize(("parameters", "given"), CASES.values(), ids=CASES)
def test_json_and_pickles_keep_every_figure(kind, parameters, given):
    X, y = policies(parameters.get("family", "quasipoisson"))
    model = kind(**{"exposure": "years"} | parameters).fit(X, y, **given)
    whole, bare = (from_json(model.to_json(inference)) for inference in (True, False))
    assert whole.to_json() == model.to_json()
    for other in whole, pickle.loads(pickle.dumps(model)):
        assert_same_tables(other, model, 1e-12)
        assert_frame_equal(other.predict_interval(X), model.predict_interval(X))
        for name in "deviance_", "null_deviance_", "dispersion_", "aic_", "bic_":
            assert_array_equal(*(getattr(regression_of(each), name) for each in (other, model)))
    for opened in whole, bare:
        assert type(opened) is kind
        assert opened.get_params() == model.get_params()
        assert_array_equal(opened.predict(X), model.predict(X), strict=True)
        assert_array_equal(regression_of(opened).coef_, regression_of(model).coef_, strict=True)
        assert opened.score(X, y) == model.score(X, y)
    with pytest.raises(ValueError, match="inference=False"):
        bare.summary()


@each_kind
@pytest.mark.parametrize("inference", [True, False])
def test_json_keeps_a_level_of_zeros(kind, inference):
    X, y = policies()
    with pytest.warns(UserWarning, match="north"):
        model = kind(exposure="years").fit(X, y.mask(X.region == "north", 0))
    opened = from_json(model.to_json(inference))
    assert_array_equal(regression_of(opened).coef_, regression_of(model).coef_)
    assert_array_equal(opened.predict(X), model.predict(X))


@each_kind
def test_pickles_carry_no_rows(kind):
    X, y = policies(n=20_000)
    assert len(pickle.dumps(kind(exposure="years").fit(X, y))) < len(X)
