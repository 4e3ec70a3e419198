"""Brings a body of an earlier format up to date, by adding what the new fields would have said."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .values import read_array, read_value, write_array, write_value


def _schema(schema: dict[str, Any]) -> dict[str, Any]:
    return schema | {"twofold": [], "ignored": [], "dates": []}


def _targets(targets: dict[str, Any]) -> dict[str, Any]:
    labels = targets["labels"]
    values = labels if labels and len(labels) <= 2 else None
    is_named = targets["names"] != ["y"]
    added = {"named": is_named, "integer_type": False, "values": values, "spellings": []}
    return targets | added | {"function": None}


def _column_ranges(column_ranges: list[Any]) -> list[Any]:
    return [[name, [*values, False, None]] for name, values in column_ranges]


# By the field's name, wherever it stands.
_UPGRADES: dict[str, Callable[[Any], Any]] = {
    "schema": _schema,
    "table": _schema,
    "plan": lambda plan: plan | {"pairs_left_out": 0},
    "mending": lambda imputation: imputation | {"indicated": None},
    "recipe": lambda design_spec: design_spec | {"indicates": False},
    "parameters": lambda parameters: parameters | {"clip": False},
    "targets": _targets,
    "extents": _column_ranges,
    "robust": lambda sandwich: sandwich | {"two_way_counts": []},
    "rule": lambda rule: rule | {"confirms": False, "signs": []},
}
_NO_LIMITS: dict[str, Any] = {"limits": {"inputs": [], "target": None}}
# New fields, by a field that only their record has: moments, a model, a predictor, and counts.
_BESIDE: dict[str, dict[str, Any]] = {
    "triangle": {"target_range": None},
    "robust": _NO_LIMITS | {"logistic": None, "effects": None},
    "equation": _NO_LIMITS | {"classes": None, "effects": None, "function": None},
    "log_weight_sum": {"absorbed": {"df": 0, "nested_df": 0, "ss": 0.0}},
}


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    new: dict[str, Any] = {"groups_column": None} if "set_output" in record else {}
    for name, value in record.items():
        new[name] = _UPGRADES[name](value) if value and name in _UPGRADES else value
        new |= _BESIDE.get(name, {})
    return new


def _logistic(model: dict[str, Any]) -> dict[str, Any]:
    old, size = model["logistic"], len(read_array(model["coef"])) + 1
    likelihood, chi2 = old["likelihood"], old["term_tests"] and old["term_tests"]["chi2"]
    gain = read_value(likelihood["null_deviance"]) - read_value(likelihood["deviance"])
    directions = write_array(np.eye(size)[np.array(likelihood["diverging"], int) + 1])
    added = {"chi2": max(gain, 0.0), "scale": 1.0, "directions": directions, "pure_levels": []}
    tested = list(range(len(read_array(chi2)))) if chi2 else []
    tests = {"tested": tested, "of_terms": chi2, "of_coefficients": None, "bounds": []}
    # A stored logistic model reads no more of its null fit than the deviance.
    null = {"level": 0.0, "deviance": likelihood["null_deviance"], "constant": 0.0, "weight_sum": 1}
    own = {"family": {"name": "binomial"}, "exposure": None, "tests": tests}
    return old | own | {"likelihood": likelihood | added | {"null": null}}


def _path(path: dict[str, Any], measure: str) -> dict[str, Any]:
    test = {"logistic_wald": "robust_score"}.get(path["excluded"]["test"], path["excluded"]["test"])
    steps = []
    for step in path["steps"]:
        # Only a logistic search reads these, and its loss is the deviance.
        loss, change = read_value(step["rss"]), read_value(step["ss"])
        before = loss + change if step["entered"] else loss - change
        logs = {"log_likelihood": -loss / 2, "log_likelihood_before": -before / 2}
        steps.append(step | {name: write_value(value) for name, value in logs.items()})
    is_by_refits = test == "score" and measure in ("aic", "bic")
    return path | {"test": "likelihood_ratio" if is_by_refits else test, "steps": steps}


def _from_format_2(record: dict[str, Any]) -> dict[str, Any]:
    if "limits" in record:
        record = record | {"limits": record["limits"] | {"bend": None}}
    if "logistic" in record:
        return record | {"glm": record["logistic"] and _logistic(record), "cluster_names": []}
    if "equation" in record:
        return record | {"exposure": None}
    if "path" in record:
        rule = record["rule"] | {"price": 0.0}
        return record | {"rule": rule, "path": _path(record["path"], rule["measure"])}
    return record


def upgraded(body: dict[str, Any], version: int) -> dict[str, Any]:
    for upgrade in [_from_format_1, _from_format_2][version - 1 :]:
        body = _everywhere(upgrade, body)
    return body


def _everywhere(upgrade: Callable[[Any], dict[str, Any]], record: dict[str, Any]) -> dict[str, Any]:
    """Upgrade each record, from the inside out. The names of parameters are no fields."""
    inner = (name for name, value in record.items() if isinstance(value, dict))
    parts = {name: _everywhere(upgrade, record[name]) for name in inner if name != "parameters"}
    return upgrade(record | parts)
