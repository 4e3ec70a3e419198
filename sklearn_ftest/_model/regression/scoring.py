"""R², D² and accuracy, from sums that merge, so that they are the same for every container."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from ..._data.messages import quoted
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._data.table.levels import Factor
from ..._linalg.arrays import Array
from ..._stats.glm.family import Family
from ..parameters.fit_options import FitOptions
from .predictor import Predictor

Loss = Callable[[Any, Any], Any]


def _squared(target: Any, prediction: Any) -> Any:
    return (target - prediction) ** 2


@dataclass(frozen=True)
class ScoreSums:
    """The target's weight and mean, and the ``loss`` of that mean and of the predictions."""

    n_rows: int
    loss: Loss
    weight: float = 0.0
    mean: float = 0.0
    squares: float = 0.0
    errors: float = 0.0

    @classmethod
    def of(cls, sample: Sample, prediction: Array, loss: Loss = _squared) -> "ScoreSums":
        target, n_rows = sample.target, len(sample.target) + sample.dropped_rows.n_weightless
        if not len(target):
            return cls(n_rows, loss)
        weights = np.ones(len(target)) if sample.weights is None else sample.weights
        # Measured from one of its values, a constant target has no spread from rounding.
        mean = target[0] + np.average(target - target[0], weights=weights)
        squares, errors = (weights @ loss(target, each) for each in (mean, prediction))
        return cls(n_rows, loss, weights.sum(), mean, squares, errors)

    def __add__(self, other: "ScoreSums") -> "ScoreSums":
        weight, parts = self.weight + other.weight, [each for each in (self, other) if each.weight]
        mean = self.mean + (other.mean - self.mean) * (other.weight / weight if weight else 0.0)
        # A deviance splits within and between chunks, as squares do.
        squares = sum(each.squares + each.weight * self.loss(each.mean, mean) for each in parts)
        errors = self.errors + other.errors
        return ScoreSums(self.n_rows + other.n_rows, self.loss, weight, mean, squares, errors)

    def r2(self) -> float:
        """Return R², with the conventions of scikit-learn's ``r2_score``."""
        if self.n_rows < 2:
            warnings.warn("R² is not defined for one row.", UndefinedMetricWarning, stacklevel=4)
            return np.nan
        if not self.squares:
            return 0.0 if self.errors else 1.0
        return float(1 - self.errors / self.squares)


def r2(predictor: Predictor, source: Source, options: FitOptions) -> float:
    """Return R² on every row whose target is known. A row without a prediction gets the mean."""
    return _sums(_errors, predictor, source, options).r2()


def d2(family: Family, predictor: Predictor, source: Source, options: FitOptions) -> float:
    """Return the same share of a family's deviance."""
    return _sums(partial(_errors, loss=partial(_deviance, family)), predictor, source, options).r2()


def _deviance(family: Family, target: Any, prediction: Any) -> Array:
    with np.errstate(divide="ignore"):
        eta, y = np.broadcast_arrays(np.log(prediction), np.atleast_1d(target))
    deviances = family.deviance_residuals_weights(eta, y)[0].reshape(np.shape(target))
    # A constant target, even of zeros, has no deviance from its mean.
    return np.where(target == prediction, 0.0, deviances)


def accuracy(predictor: Predictor, source: Source, options: FitOptions) -> float:
    """Return the share of right classes. A row without a prediction gets the commoner class."""
    sums = _sums(_misses, predictor, source, options)
    return float(1 - sums.errors / sums.weight)


Comparison = Callable[[Predictor, Sample, Array], ScoreSums]


def _sums(
    compare: Comparison, predictor: Predictor, source: Source, options: FitOptions
) -> ScoreSums:
    missing = "keep" if options.missing == "drop" else options.missing
    # Without the formula, y is read in its own units.
    source = replace(
        source, missing=missing, is_chunk=True, absorb=predictor.absorbed, formula=None
    )
    sums = source.reduce(partial(_score_chunk, compare, predictor, options), partial(reduce, add))
    if not sums.weight:
        raise ValueError(
            "No rows to score: there were none, or each had a missing target or zero weight."
        )
    return sums


def _score_chunk(
    compare: Comparison, predictor: Predictor, options: FitOptions, sample: Sample
) -> ScoreSums:
    if not np.isfinite(sample.target).all():
        sample.check_complete()
    return compare(predictor, sample, predictor.predict(sample.table, options, sample.absorbed))


def _errors(
    predictor: Predictor, sample: Sample, prediction: Array, loss: Loss = _squared
) -> ScoreSums:
    prediction[np.isnan(prediction)] = predictor.target_mean
    if sample.offset is not None:
        prediction += sample.offset
    return ScoreSums.of(sample, predictor.in_units(prediction), loss)


def _misses(predictor: Predictor, sample: Sample, logits: Array) -> ScoreSums:
    """Between indicators of the event, each squared error is a wrong class."""
    assert predictor.classes is not None and sample.targets.classes is not None
    fitted, given = Factor(tuple(predictor.classes.tolist()), ()), sample.targets.classes
    if unseen := fitted.lacks(given.levels):
        raise ValueError(
            f"The target has classes that were not seen in fit: {quoted(unseen)}. Code it as it "
            f"was then, with {quoted(fitted.levels)}."
        )
    events = np.array(fitted.places(given), float)[sample.target.astype(np.intp)]
    predicted = np.where(np.isnan(logits), predictor.target_mean > 0.5, logits > 0)
    return ScoreSums.of(replace(sample, target=events), predicted)
