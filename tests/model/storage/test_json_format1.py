"""The files that release 0.2.0 wrote still open, and give the figures that they gave then."""

import json
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sklearn_ftest import FTestLinearRegression, Moments, from_json

FOLDER = Path(__file__).parents[2] / "stored" / "format1"
NAMES = [
    "regression",
    "clustered",
    "stepwise",
    "classes",
    "targets",
    "cross_validated",
    "best_subset",
    "moments",
    "without_inference",
]
TABLES = ["coef_table", "term_table", "step_table", "excluded_table", "subset_table"]


def rows():
    """Use no random generator, whose numbers could change between releases of NumPy."""
    i = np.arange(90)
    X = pd.DataFrame({"a": 3 + np.sin(i), "b": 2 + np.cos(2.3 * i), "größe": np.sin(0.37 * i**2)})
    X["kind"] = np.array(["1", 'say "x"', "日本", "1"])[i % 4]
    X["day"] = pd.Categorical([date(2020, 1, 1 + k % 3) for k in i])
    X["band"] = pd.cut(i % 7, [-1, 2, 4, 6])
    X["code"] = pd.Categorical(np.array([2**60 + 1, 7])[i % 5 // 3])
    y = X.a * X.b + 2 * X["größe"] ** 2 + (X.kind == "日本") + 0.4 * np.sin(1.7 * i**2)
    return X, y.rename("y")


def with_missing_values(X):
    return X.assign(a=X.a.mask(X.index % 11 == 0), kind=X.kind.mask(X.index % 29 == 0))


def figures(estimator):
    if isinstance(estimator, Moments):
        estimator = FTestLinearRegression().fit_moments(estimator)
    X, _ = rows()
    X = with_missing_values(X) if estimator.missing == "impute" else X
    found = {}
    if hasattr(estimator, "transform"):
        found["chosen"] = estimator.get_feature_names_out().tolist()
    model = getattr(estimator, "estimator_", estimator)
    if hasattr(model, "coef_"):
        found["names"] = model.coef_names_.tolist()
        found["coef"] = model.coef_.tolist()
        found["predictions"] = estimator.predict(X[:12]).tolist()
    if hasattr(estimator, "mse_path_"):
        found["mse_path"] = estimator.mse_path_.tolist()
    for name in TABLES if hasattr(estimator, "moments_") else []:
        is_absent = name == "step_table" and hasattr(estimator, "subset_table")
        # Selectors had no such tables when these files were written.
        is_absent |= name in ("coef_table", "term_table") and hasattr(estimator, "transform")
        if hasattr(estimator, name) and not is_absent:
            for column, values in getattr(estimator, name)().select_dtypes("number").items():
                found[f"{name}.{column}"] = values.tolist()
    return found


@pytest.mark.parametrize("name", NAMES)
def test_a_file_of_format_1_gives_its_figures(name):
    expected = json.loads((FOLDER / "expected.json").read_bytes())[name]
    found = figures(from_json((FOLDER / f"{name}.json").read_bytes()))
    for key, values in expected.items():
        if key in ("chosen", "names"):
            assert found[key] == values
        else:
            np.testing.assert_allclose(found[key], values, rtol=1e-9, atol=1e-12, err_msg=key)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_of_format_1_is_stored_again_in_the_new_format(name):
    old = from_json((FOLDER / f"{name}.json").read_bytes())
    text = old.to_json(inference=False) if name == "without_inference" else old.to_json()
    assert json.loads(text)["format"] == 3
    np.testing.assert_equal(figures(from_json(text)), figures(old))


@pytest.mark.parametrize("name", [n for n in NAMES if n not in ("classes", "targets", "moments")])
def test_a_file_of_format_1_never_clips(name):
    """The expected predictions are those of release 0.2.0."""
    expected = json.loads((FOLDER / "far.json").read_bytes())[name]
    X = rows()[0][:6]
    far = X.assign(a=40 * X.a, b=30 * X.b, größe=50 * X["größe"])
    old = from_json((FOLDER / f"{name}.json").read_bytes())
    for model in (old, from_json(old.to_json(name != "without_inference"))):
        assert model.clip is False
        np.testing.assert_allclose(model.predict(far), expected, rtol=1e-9)


def test_a_target_that_had_a_name_keeps_it():
    old = from_json((FOLDER / "targets.json").read_text(encoding="utf-8")).moments_
    with pytest.raises(ValueError, match="other"):
        _ = old.targets + replace(old.targets, names=("other", "names"))
