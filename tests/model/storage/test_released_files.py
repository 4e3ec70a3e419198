"""The files that releases since 0.3.0 wrote still open, and give the figures that they gave."""

import json
from pathlib import Path

import numpy as np
import pytest

from sklearn_ftest import FTestLinearRegression, Moments, from_json
from tests.model.storage.test_json_format1 import rows, with_missing_values

STORED = Path(__file__).parents[2] / "stored"
FILES = [path for path in sorted(STORED.glob("format[23]/*.json")) if path.stem != "expected"]
TABLES = ["coef_table", "term_table", "step_table", "excluded_table", "subset_table"]


def table(missing="raise"):
    X, y = rows()
    X = X.assign(firm=X.index % 13, year=X.index // 13)
    return (X if missing == "raise" else with_missing_values(X)), y


def figures(estimator):
    if isinstance(estimator, Moments):
        estimator = FTestLinearRegression().fit_moments(estimator)
    X, _ = table(estimator.missing)
    predict = getattr(estimator, "decision_function", estimator.predict)
    # Far outside the training range too, where clipping shows.
    found = {"predictions": predict(X[:12]), "far": predict(X[:12].assign(b=X.b * 30))}
    for name in TABLES if hasattr(estimator, "model_") or hasattr(estimator, "selection_") else []:
        is_absent = name == "step_table" and hasattr(estimator, "subset_table")
        if hasattr(estimator, name) and not is_absent:
            for column, values in getattr(estimator, name)().select_dtypes("number").items():
                found[f"{name}.{column}"] = values
    return {name: np.asarray(values, float).tolist() for name, values in found.items()}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_gives_its_figures(path):
    text = path.read_text(encoding="utf-8")
    assert f"format{json.loads(text)['format']}" == path.parent.name
    found = figures(from_json(text))
    for key, expected in json.loads(path.with_stem("expected").read_text())[path.stem].items():
        np.testing.assert_allclose(found[key], expected, rtol=1e-8, atol=1e-12, err_msg=key)
