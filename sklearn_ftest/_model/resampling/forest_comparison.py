"""Sets a selector beside a random forest, on the same folds."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import accuracy_score, d2_tweedie_score, r2_score, root_mean_squared_error
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from ..._data.design.coding import MAX_DESIGN_COLUMNS, Coding
from ..._data.design.matrix import design_of
from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource, Source
from ..._data.table.impute import impute
from ..._data.table.levels import Factor
from ..._linalg.arrays import Array
from ..._linalg.threads import serial_blas
from ..._stats.discriminant import classify
from ..._stats.glm.tweedie import Tweedie
from ..glm.fit import fit_likelihood
from ..moments import specified_coding
from ..parameters.fit_options import FitOptions
from ..progress import slow_progress
from ..regression.base import Model
from ..regression.model import fit_model
from ..selection.selection import Search, Selection
from .folds import split
from .forest_features import input_evidence, input_shares, nonlinear_terms

_SHUFFLES = 5
# Past this many pairs of inputs, their search would cost more than all the forests.
_MAX_PAIRS = 10_000
# A mean of 0 has no finite deviance, so a forest's counts as this share of the training mean.
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class _Judging:
    """The measures of a prediction, led by the one that importance uses, and a model of nothing.

    ``power`` is that of a log-linked family's variance. Predictions are for one unit of exposure.
    """

    measures: dict[str, Callable[[Array, Array], float]]
    dummy: type
    power: float | None = None

    @classmethod
    def of(cls, sample: Sample, options: FitOptions) -> "_Judging":
        if sample.targets.classes is not None:
            return cls({"accuracy": accuracy_score}, DummyClassifier)
        if options.family is not None:
            power = cast(Tweedie, options.family).power
            d2 = partial(d2_tweedie_score, power=power)
            return cls({"d2": d2, "rmse": root_mean_squared_error}, DummyRegressor, power)
        return cls({"r2": r2_score, "rmse": root_mean_squared_error}, DummyRegressor)

    def rates(self, sample: Sample) -> Sample:
        """Trade any exposure for the rates and the weights that have the same deviance."""
        if sample.offset is None:
            return sample
        exposure = np.exp(sample.offset)
        weights = exposure ** (2 - cast(float, self.power))
        return replace(sample, target=sample.target / exposure, weights=weights, offset=None)

    def fitted(self, estimator: Any, columns: Array, training: Sample) -> Callable[[Array], Array]:
        """Fit a clone, and return what predicts by it."""
        rates = self.rates(training)
        weighted = {} if rates.weights is None else {"sample_weight": rates.weights}
        predict = clone(estimator).fit(columns, rates.target, **weighted).predict
        if self.power is None:
            return predict
        least = _LEAST_SHARE * np.average(rates.target, weights=rates.weights)
        return lambda rows: np.where((means := predict(rows)) > 0, means, least)

    def score(self, held_out: Sample, prediction: Array) -> float:
        return next(iter(self.measures.values()))(held_out.target, _exposed(held_out, prediction))

    def scores(self, held_out: Sample, prediction: Array | None) -> list[float]:
        if prediction is None:
            return [np.nan] * len(self.measures)
        prediction = _exposed(held_out, prediction)
        return [measure(held_out.target, prediction) for measure in self.measures.values()]

    def table(self, by_fold: list[dict[str, list[float]]]) -> pd.DataFrame:
        """Return each model's means over the folds, with the spread of the first measure."""
        values, names = np.array([list(fold.values()) for fold in by_fold]), list(self.measures)
        table = pd.DataFrame(values.mean(axis=0), index=list(by_fold[0]), columns=names)
        table.insert(1, f"{names[0]}_std", values[..., 0].std(axis=0))
        return table


def _exposed(sample: Sample, prediction: Array) -> Array:
    return prediction if sample.offset is None else prediction * np.exp(sample.offset)


@dataclass(frozen=True)
class _Fold:
    """Which inputs were chosen, the forest's importances, and each model's scores."""

    support: Array
    importance: Array
    scores: dict[str, list[float]]


def compare(
    source: Source,
    search: Search,
    options: FitOptions,
    forest: Any,
    cv: Any,
    n_jobs: int | None,
    random_state: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of the inputs, and one of the models' held-out scores."""
    sample = source.require_sample("compare_with_forest")
    selection, complete = search(sample, options), options.design_spec.impute(sample)
    splits, inputs = split(cv, source, sample), list(sample.schema.positions_read)
    judging = _Judging.of(sample, options)
    rates = judging.rates(complete)
    features = input_evidence(selection, rates)
    nonlinear = _nonlinear_options(options, len(inputs))
    nonlinear_selection = _nonlinear_selection(search, sample, nonlinear)
    run_fold = partial(
        _run_fold, search, options, nonlinear if nonlinear_selection else None, forest
    )
    seeds = check_random_state(random_state).randint(2**31 - 1, size=len(splits))
    runs = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(run_fold)(sample.take(train), sample.take(test), seed)
        for (train, test), seed in zip(splits, seeds, strict=True)
        if len(test)
    )
    folds = list(slow_progress(runs, "Comparing", "fold", len(splits)))
    features["selection_frequency"] = np.mean([fold.support for fold in folds], axis=0)
    features["r2_share"] = input_shares(rates, options)
    features["forest_importance"] = np.mean([fold.importance for fold in folds], axis=0)
    features["forest_importance_std"] = np.std([fold.importance for fold in folds], axis=0)
    features["nonlinear_terms"] = (
        nonlinear_terms(nonlinear_selection, inputs) if nonlinear_selection else None
    )
    return features, judging.table([fold.scores for fold in folds])


def _nonlinear_options(options: FitOptions, n_inputs: int) -> FitOptions | None:
    """Switch on curves and interactions. Columns that the user has listed stay as listed."""
    if not replace(options.design_spec, interactions=False).generates:
        options = replace(options, curves=True)
    if replace(options.design_spec, curves=False).generates:
        return options
    if math.comb(n_inputs, 2) > _MAX_PAIRS:
        return None
    return replace(options, interactions=True)


def _nonlinear_selection(
    search: Search, sample: Sample, options: FitOptions | None
) -> Selection | None:
    if options is None:
        return None
    try:
        # The selector's own search has given the warnings that are about the user's table.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return search(sample, options)
    except ValueError as refusal:
        warn(f"stepwise_nonlinear is not scored. With curves and interactions: {refusal}")
        return None


def _run_fold(
    search: Search,
    options: FitOptions,
    nonlinear: FitOptions | None,
    forest: Any,
    training: Sample,
    held_out: Sample,
    seed: int,
) -> _Fold:
    inputs = training.schema.positions_read
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        selection = search(training, options)
    nonlinear_selection = _nonlinear_selection(search, training, nonlinear)
    # The searches had the rows as given, since a tuned one imputes in each of its own folds.
    training = options.design_spec.impute(training)
    held_out = replace(held_out, table=impute(held_out.table, training.schema.imputation))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        everything = _predict_by_all(options, training, held_out)
    support = np.isin(inputs, selection.positions)
    judging = _Judging.of(training, options)
    whole, on_selected, importance = _run_forests(
        forest, judging, training.select(inputs), held_out.select(inputs), support, seed
    )
    predictions = {
        "stepwise": _predict(selection, training, held_out),
        "all_features": everything,
        "forest": whole,
        "forest_on_selected": on_selected,
        "stepwise_nonlinear": _predict(nonlinear_selection, training, held_out)
        if nonlinear_selection
        else None,
    }
    scores = {name: judging.scores(held_out, values) for name, values in predictions.items()}
    return _Fold(support, importance, scores)


def _predict(selection: Selection, training: Sample, held_out: Sample) -> Array:
    positions = selection.positions
    if selection.model is not None:
        return _predict_by(selection.model, held_out.select(positions))
    coding, intercept = selection.chosen_moments.coding, selection.path.null_model.intercept
    return _predict_jointly(
        coding, intercept, training.select(positions), held_out.select(positions)
    )


def _predict_by(model: Model, held_out: Sample) -> Array:
    values = model.predictor.evaluate(held_out.table)
    if (classes := held_out.targets.classes) is None:
        # A target that a formula transforms is scored as transformed.
        return values if held_out.targets.function else model.predictor.in_units(values)
    places = classes.places(cast(Factor, model.moments.targets.classes))
    return np.array(places, float)[(values > 0).astype(int)]


def _predict_by_all(options: FitOptions, training: Sample, held_out: Sample) -> Array | None:
    """Predict by the model of every input, or of every term of the formula."""
    options = FitOptions(options.fit_intercept, formula=options.formula, family=options.family)
    coding = specified_coding(training, options.design_spec)
    if coding.n_columns > MAX_DESIGN_COLUMNS:
        return None
    if not (training.targets.is_single or options.family):
        return _predict_jointly(coding, options.intercept, training, held_out)
    fit = fit_likelihood if options.family else fit_model
    return _predict_by(fit(MemorySource.of(training), options), held_out)


@serial_blas
def _predict_jointly(coding: Coding, intercept: bool, training: Sample, held_out: Sample) -> Array:
    """Predict classes by LDA, and several targets by least squares."""
    coding, target = coding.for_model(intercept), training.target
    seen = design_of(training.table, coding).block(slice(None))
    unseen = design_of(held_out.table, coding, seen.mean(axis=0)).block(slice(None))
    if training.targets.classes is not None:
        return classify(seen, target, unseen)
    centre, level = (seen.mean(axis=0), target.mean(axis=0)) if intercept else (0.0, 0.0)
    scale = np.linalg.norm(seen - centre, axis=0)
    scale[scale == 0] = 1.0
    slopes = np.linalg.lstsq((seen - centre) / scale, target - level)[0]
    return (unseen - centre) / scale @ slopes + level


def _run_forests(
    forest: Any, judging: _Judging, training: Sample, held_out: Sample, support: Array, seed: int
) -> tuple[Array, Array, Array]:
    """Return the predictions from all inputs and from the chosen, and each input's importance."""
    forest = clone(forest)
    if forest.get_params().get("random_state", seed) is None:
        forest.set_params(random_state=seed)
    one_hot = Coding(training.schema).for_search(intercept=False)
    seen, unseen = (
        design_of(part.table, one_hot).block(slice(None)) for part in (training, held_out)
    )
    predict = judging.fitted(forest, seen, training)
    by_all = predict(unseen)
    shuffled = _shuffled_scores(predict, judging, one_hot, unseen, held_out, seed)
    importance = judging.score(held_out, by_all) - shuffled
    if support.any():
        columns = one_hot.columns.columns_of(np.flatnonzero(support).tolist())
        by_chosen = judging.fitted(forest, seen[:, columns], training)(unseen[:, columns])
    else:
        by_chosen = judging.fitted(judging.dummy(), seen, training)(unseen)
    return by_all, by_chosen, importance


def _shuffled_scores(
    predict: Callable[[Array], Array],
    judging: _Judging,
    coding: Coding,
    rows: Array,
    held_out: Sample,
    seed: int,
) -> Array:
    """Return the forest's score with each input shuffled in turn."""
    generator, scores = np.random.default_rng(seed), np.empty(coding.schema.n_inputs)
    # All shuffles of a column go through the forest in one call, which has a high fixed cost.
    shuffled = np.tile(rows, (_SHUFFLES, 1))
    repeated = held_out.take(np.tile(np.arange(len(rows)), _SHUFFLES))
    for position in range(len(scores)):
        columns = coding.columns[position]
        order = np.concatenate([generator.permutation(len(rows)) for _ in range(_SHUFFLES)])
        shuffled[:, columns] = rows[:, columns][order]
        scores[position] = judging.score(repeated, predict(shuffled))
        shuffled[:, columns] = np.tile(rows[:, columns], (_SHUFFLES, 1))
    return scores
