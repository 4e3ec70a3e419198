"""Searches as JSON: the candidates, the rule, the path and the chosen model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._search.excluded import Excluded, JointlyExcluded
from ..._search.path import Path
from ..._search.rao import Rao
from ..._search.rule import AutoThreshold, Rule, Stop
from ..._search.steps import Step
from ..._search.subsets import Subset
from ..._stats.baseline import Baseline
from ..best_subset import SubsetPath
from ..chosen import Chosen
from ..selection import Selection
from .fits import read_model, read_shaped, write_model
from .tables import read_moments, read_terms, write_moments, write_terms
from .values import read_array, read_value, write_array, write_value

# The stored words stay the same, however the reasons come to be worded for users.
_STOPS = {
    "threshold": Stop.THRESHOLD,
    "criterion": Stop.CRITERION,
    "max_features": Stop.MAX_FEATURES,
    "no_candidates": Stop.NO_CANDIDATES,
    "no_df": Stop.NO_DF,
    "perfect_fit": Stop.PERFECT,
    "constant_target": Stop.CONSTANT,
    "repeat": Stop.REPEAT,
    "max_vif": Stop.MAX_VIF,
    "requires": Stop.REQUIRES,
    "max_vif_and_requires": Stop.MAX_VIF_AND_REQUIRES,
    "include": Stop.INCLUDE,
}
_STOP_WORDS = {stop: word for word, stop in _STOPS.items()}


def write_selection(selection: Selection) -> dict[str, Any]:
    moments, model = selection.moments, selection.model
    return {
        "terms": write_terms(selection.terms),
        "moments": None if moments is None else write_moments(moments),
        "rule": _write_rule(selection.rule),
        "auto_threshold": _write_auto(selection.auto),
        "path": _write_path(selection.path),
        "model": None if model is None else write_model(model),
        "chosen_moments": write_moments(selection.chosen_moments) if model is None else None,
        "weight_type": selection.weight_type,
        "has_ambiguous_weights": bool(selection.has_ambiguous_weights),
    }


def read_selection(body: dict[str, Any]) -> Selection:
    model = None if body["model"] is None else read_model(body["model"])
    return Selection(
        terms=read_terms(body["terms"]),
        moments=None if body["moments"] is None else read_moments(body["moments"]),
        rule=_read_rule(body["rule"]),
        auto=_read_auto(body["auto_threshold"]),
        path=_read_path(body["path"]),
        chosen=Chosen(model.moments if model else read_moments(body["chosen_moments"]), model),
        weight_type=body["weight_type"],
        has_ambiguous_weights=body["has_ambiguous_weights"],
    )


def _write_number(number: Any) -> Any:
    return write_value(np.asarray(number).item())


def _write_set(terms: frozenset[int]) -> list[int]:
    return sorted(map(int, terms))


def _write_needs(needs: Mapping[int, frozenset[int]]) -> list[Any]:
    return [[int(term), _write_set(others)] for term, others in needs.items()]


def _read_needs(pairs: list[Any]) -> dict[int, frozenset[int]]:
    return {term: frozenset(others) for term, others in pairs}


def _write_rule(rule: Rule) -> dict[str, Any]:
    return {
        "direction": rule.direction,
        "measure": rule.measure,
        "enter": _write_number(rule.enter),
        "remove": _write_number(rule.remove),
        "start": _write_set(rule.start),
        "include": _write_set(rule.include),
        "requires": _write_needs(rule.requires),
        "max_terms": _write_number(rule.max_terms),
        "max_vif": _write_number(rule.max_vif),
        "brings": _write_needs(rule.brings),
        "generated_enter": _write_number(rule.generated_enter),
        "generated_remove": _write_number(rule.generated_remove),
        "parents": _write_needs(rule.parents),
    }


def _read_rule(body: dict[str, Any]) -> Rule:
    return Rule(
        direction=body["direction"],
        measure=body["measure"],
        enter=read_value(body["enter"]),
        remove=read_value(body["remove"]),
        start=frozenset(body["start"]),
        include=frozenset(body["include"]),
        requires=_read_needs(body["requires"]),
        max_terms=read_value(body["max_terms"]),
        max_vif=read_value(body["max_vif"]),
        brings=_read_needs(body["brings"]),
        generated_enter=read_value(body["generated_enter"]),
        generated_remove=read_value(body["generated_remove"]),
        parents=_read_needs(body["parents"]),
    )


def _write_auto(auto: AutoThreshold | None) -> dict[str, Any] | None:
    if auto is None:
        return None
    return {"n_terms": auto.n_terms, "is_wide": auto.is_wide, "n_generated": auto.n_generated}


def _read_auto(body: dict[str, Any] | None) -> AutoThreshold | None:
    if body is None:
        return None
    return AutoThreshold(body["n_terms"], body["is_wide"], body["n_generated"])


def _write_path(path: Path) -> dict[str, Any]:
    return {
        "baseline": _write_baseline(path.baseline),
        "steps": [_write_step(step) for step in path.steps],
        "chosen": list(map(int, path.chosen)),
        "stop": _STOP_WORDS[path.stop],
        "excluded": _write_excluded(path.excluded),
        "is_overfitted": bool(path.is_overfitted),
        "exact_search": _write_subsets(path) if isinstance(path, SubsetPath) else None,
    }


def _read_path(body: dict[str, Any]) -> Path:
    shared = (
        _read_baseline(body["baseline"]),
        [_read_step(step) for step in body["steps"]],
        list(body["chosen"]),
        _STOPS[body["stop"]],
        _read_excluded(body["excluded"]),
        body["is_overfitted"],
    )
    if (exact := body["exact_search"]) is None:
        return Path(*shared)
    subsets = [
        Subset(frozenset(each["terms"]), read_value(each["rss"]), each["rank"])
        for each in exact["subsets"]
    ]
    variance, max_terms = read_value(exact["full_variance"]), read_value(exact["max_terms"])
    return SubsetPath(*shared, subsets, variance, max_terms)


def _write_subsets(path: SubsetPath) -> dict[str, Any]:
    return {
        "subsets": [
            {"terms": _write_set(members), "rss": _write_number(rss), "rank": int(rank)}
            for members, rss, rank in path.subsets
        ],
        "full_variance": _write_number(path.full_variance),
        "max_terms": _write_number(path.max_terms),
    }


def _write_baseline(baseline: Baseline) -> dict[str, Any]:
    return {
        "n": _write_number(baseline.n),
        "has_intercept": bool(baseline.intercept),
        "has_frequencies": bool(baseline.frequency),
        "total": _write_number(baseline.total),
        "log_weight_sum": _write_number(baseline.log_weight_sum),
        "n_targets": int(baseline.n_targets),
        "dropped_targets": list(map(int, baseline.dropped_targets)),
        "log_determinant": _write_number(baseline.log_determinant),
    }


def _read_baseline(body: dict[str, Any]) -> Baseline:
    return Baseline(
        n=read_value(body["n"]),
        intercept=body["has_intercept"],
        frequency=body["has_frequencies"],
        total=read_value(body["total"]),
        log_weight_sum=read_value(body["log_weight_sum"]),
        n_targets=body["n_targets"],
        dropped_targets=tuple(body["dropped_targets"]),
        log_determinant=read_value(body["log_determinant"]),
    )


def _write_step(step: Step) -> dict[str, Any]:
    return {
        "term": int(step.term),
        "entered": bool(step.entered),
        "df": int(step.df),
        "ss": _write_number(step.ss),
        "f": _write_number(step.f),
        "df_resid": _write_number(step.df_resid),
        "rss": _write_number(step.rss),
        "rank": int(step.rank),
        "n_directions": int(step.n_directions),
        "log_wilks": _write_number(step.log_wilks),
    }


def _read_step(body: dict[str, Any]) -> Step:
    return Step(
        term=body["term"],
        entered=body["entered"],
        df=body["df"],
        ss=read_value(body["ss"]),
        f=read_value(body["f"]),
        df_resid=read_value(body["df_resid"]),
        rss=read_value(body["rss"]),
        rank=body["rank"],
        n_directions=body["n_directions"],
        log_wilks=read_value(body["log_wilks"]),
    )


def _write_excluded(excluded: Excluded | JointlyExcluded) -> dict[str, Any]:
    def by_term(values: Any) -> Any:
        return write_array(np.broadcast_to(values, excluded.terms.shape))

    shared = {
        "terms": by_term(excluded.terms),
        "df": by_term(excluded.df),
        "tolerance": by_term(excluded.tolerance),
    }
    if isinstance(excluded, JointlyExcluded):
        return shared | {
            "test": "wilks",
            "f": by_term(excluded.f),
            "df_num": by_term(excluded.rao.df_num),
            "df_den": by_term(excluded.rao.df_den),
            "root": by_term(excluded.rao.root),
            "log_wilks": by_term(excluded.log_wilks),
        }
    return shared | {
        "test": "f",
        "effect": by_term(excluded.effect),
        "rss_after": by_term(excluded.rss_after),
        "rss": by_term(excluded.rss),
        "df_resid": by_term(excluded.df_resid),
        "total": _write_number(excluded.total),
    }


def _read_excluded(body: dict[str, Any]) -> Excluded | JointlyExcluded:
    terms = read_array(body["terms"])

    def by_term(name: str) -> Any:
        return read_shaped(body, name, terms.shape)

    if body["test"] == "wilks":
        return JointlyExcluded(
            terms=terms,
            df=by_term("df"),
            rao=Rao(by_term("df_num"), by_term("df_den"), by_term("root")),
            f=by_term("f"),
            log_wilks=by_term("log_wilks"),
            tolerance=by_term("tolerance"),
        )
    return Excluded(
        terms=terms,
        df=by_term("df"),
        effect=by_term("effect"),
        rss_after=by_term("rss_after"),
        tolerance=by_term("tolerance"),
        rss=by_term("rss"),
        df_resid=by_term("df_resid"),
        total=read_value(body["total"]),
    )
