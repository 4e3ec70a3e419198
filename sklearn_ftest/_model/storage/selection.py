"""Searches as JSON: the candidates, the rule, the path and the chosen model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._search.criteria.base import Step
from ..._search.criteria.likelihood import (
    LikelihoodRatio,
    LikelihoodRatioF,
    RobustScore,
    RobustScoreF,
    ScoreExcluded,
    ScoreF,
    ScoreTest,
)
from ..._search.criteria.partial_f import Excluded, PartialF
from ..._search.criteria.rao import Rao
from ..._search.criteria.wald import RobustlyExcluded, RobustWald
from ..._search.criteria.wilks import JointlyExcluded, PartialWilks, RankOneWilks
from ..._search.rule import AutoThreshold, Rule, Stop
from ..._search.stepwise.path import Path
from ..._search.subsets.search import Subset
from ..._stats.least_squares.fit_measures import NullModel
from ..selection.best_subset import SubsetPath
from ..selection.selection import Selection
from .fields import (
    ARRAY,
    BOOL,
    INT,
    INT_SET,
    NUMBER,
    PLAIN,
    Codec,
    Field,
    Stored,
    each,
    optional,
    pairs,
    read_fields,
    record,
    write_fields,
)
from .moments import ABSORBED, MOMENTS, TERMS
from .regression import read_model, read_shaped, write_model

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
    "signs": Stop.SIGNS,
    "unconfirmed": Stop.UNCONFIRMED,
}
_STOP_WORDS = {stop: word for word, stop in _STOPS.items()}

_RULE = record(
    Rule,
    Field("direction", PLAIN),
    Field("measure", PLAIN),
    Field("enter", NUMBER),
    Field("remove", NUMBER),
    Field("start", INT_SET),
    Field("include", INT_SET),
    Field("requires", pairs(INT, INT_SET)),
    Field("max_terms", NUMBER),
    Field("max_vif", NUMBER),
    Field("brings", pairs(INT, INT_SET), attribute="auto_parents"),
    Field("generated_enter", NUMBER),
    Field("generated_remove", NUMBER),
    Field("parents", pairs(INT, INT_SET)),
    Field("confirms", BOOL),
    Field("price", NUMBER),
    Field("signs", pairs(INT, INT)),
)
_AUTO_THRESHOLD = record(
    AutoThreshold,
    Field("n_terms", PLAIN),
    Field("is_wide", PLAIN),
    Field("n_generated", PLAIN),
)
_NULL_MODEL = record(
    NullModel,
    Field("n", NUMBER),
    Field("has_intercept", BOOL, attribute="intercept"),
    Field("has_frequencies", BOOL, attribute="frequency"),
    Field("total", NUMBER),
    Field("log_weight_sum", NUMBER),
    Field("n_targets", INT),
    Field("dropped_targets", each(INT)),
    Field("log_determinant", NUMBER),
    Field("absorbed", ABSORBED),
)
_STEP = record(
    Step,
    Field("term", INT),
    Field("entered", BOOL),
    Field("df", INT),
    Field("ss", NUMBER),
    Field("f", NUMBER, attribute="statistic"),
    Field("df_resid", NUMBER),
    Field("rss", NUMBER, attribute="loss"),
    Field("rank", INT),
    Field("n_directions", INT),
    Field("log_wilks", NUMBER),
    Field("log_likelihood", NUMBER),
    Field("log_likelihood_before", NUMBER),
)


def _by_term(name: str, attribute: str = "") -> Field:
    """Declare an array with a value for each excluded term. One number stands for them all."""

    def codec(terms: Any) -> Codec:
        return Codec(
            lambda values: ARRAY.write(np.broadcast_to(values, terms.shape)),
            lambda stored: read_shaped(stored, name, terms.shape),
        )

    return Field(name, codec, attribute, given="terms")


def _jointly_excluded(**fields: Any) -> JointlyExcluded:
    rao = Rao(*(fields.pop(f"rao.{name}") for name in Rao._fields))
    return JointlyExcluded(rao=rao, **fields)


_EXCLUDED = [Field("terms", ARRAY), _by_term("df"), _by_term("tolerance")]
_F_TESTS = [
    _by_term("effect"),
    _by_term("rss_after"),
    _by_term("rss"),
    _by_term("df_resid"),
    Field("total", NUMBER),
]
_WILKS_TESTS = [
    _by_term("f"),
    _by_term("df_num", attribute="rao.df_num"),
    _by_term("df_den", attribute="rao.df_den"),
    _by_term("root", attribute="rao.root"),
    _by_term("log_wilks"),
]
# For each test: what builds its record of the terms left out, and that record's own fields.
_EXCLUDED_BY: dict[Any, tuple[Callable[..., Any], list[Field]]] = {
    PartialF: (Excluded, _F_TESTS),
    RankOneWilks: (Excluded, _F_TESTS),
    RobustWald: (RobustlyExcluded, [*map(_by_term, ("f", "df_den", "partial_r"))]),
    PartialWilks: (_jointly_excluded, _WILKS_TESTS),
}
for _test in ScoreTest, LikelihoodRatio, RobustScore:
    _EXCLUDED_BY[_test] = ScoreExcluded, [_by_term("chi2")]
for _test in ScoreF, LikelihoodRatioF, RobustScoreF:
    _EXCLUDED_BY[_test] = ScoreExcluded, [_by_term("chi2"), _by_term("df_den")]
_TESTS = {test.name: test for test in _EXCLUDED_BY}

_PATH = [
    Field("baseline", _NULL_MODEL, attribute="null_model"),
    Field("steps", each(_STEP, list)),
    Field("chosen", each(INT, list)),
    Field("stop", Codec(lambda stop: _STOP_WORDS[stop], lambda word: _STOPS[word])),
    Field("is_overfitted", BOOL),
]
_SUBSET = record(
    Subset,
    Field("terms", INT_SET, attribute="members"),
    Field("rss", NUMBER),
    Field("rank", INT),
)
_EXACT_SEARCH = [
    Field("subsets", each(_SUBSET, list)),
    Field("full_variance", NUMBER),
    Field("max_terms", NUMBER),
]


def _write_path(path: Path) -> Stored:
    exact = write_fields(_EXACT_SEARCH, path) if isinstance(path, SubsetPath) else None
    excluded = write_fields(_EXCLUDED + _EXCLUDED_BY[path.test][1], path.excluded)
    own = {"test": path.test.name, "excluded": excluded, "exact_search": exact}
    return write_fields(_PATH, path) | own


def _read_path(stored: Stored) -> Path:
    shared, name, exact = read_fields(_PATH, stored), stored["test"], stored["exact_search"]
    build, own = _EXCLUDED_BY[_TESTS[name]]
    shared["excluded"] = build(**read_fields(_EXCLUDED + own, stored["excluded"]))
    if exact is None:
        return Path(_TESTS[name], **shared)
    return SubsetPath(_TESTS[name], **shared, **read_fields(_EXACT_SEARCH, exact))


_SEARCH = [
    Field("terms", TERMS),
    Field("moments", optional(MOMENTS)),
    Field("rule", _RULE),
    Field("auto_threshold", optional(_AUTO_THRESHOLD), attribute="auto"),
    Field("path", Codec(_write_path, _read_path)),
]
_WEIGHTS = [Field("weight_type", PLAIN), Field("has_ambiguous_weights", BOOL)]
TUNING = record(
    dict,
    Field("thresholds", ARRAY, attribute="p_enters_"),
    Field("errors", ARRAY, attribute="mse_path_"),
    Field("frequency", ARRAY, attribute="selection_frequency_"),
)


def write_selection(selection: Selection) -> Stored:
    model = selection.model
    chosen = {
        "model": None if model is None else write_model(model),
        "chosen_moments": MOMENTS.write(selection.chosen_moments) if model is None else None,
    }
    return write_fields(_SEARCH, selection) | chosen | write_fields(_WEIGHTS, selection)


def read_selection(body: Stored) -> Selection:
    model = None if body["model"] is None else read_model(body["model"])
    moments = model.moments if model else MOMENTS.read(body["chosen_moments"])
    return Selection(chosen_moments=moments, model=model, **read_fields(_SEARCH + _WEIGHTS, body))
