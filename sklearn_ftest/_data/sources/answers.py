"""The forms in which a model's number for each row is given: as an array, or as columns."""

from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy.special import expit, log_expit

from ..._linalg.arrays import Array


@dataclass(frozen=True)
class Answer:
    """The numbers as they are. ``names`` has a name for each column of the result."""

    names: tuple[str, ...] = ("prediction",)

    def array(self, values: Array) -> Array:
        return values

    def columns(self, values: Array, library: Any) -> list[nw.Series[Any]]:
        named = zip(self.names, np.atleast_2d(self.array(values).T), strict=True)
        return [nw.new_series(name, column, backend=library) for name, column in named]


NUMBERS = Answer()


class Probabilities(Answer):
    """Those of both classes, from logits."""

    def array(self, values: Array) -> Array:
        # A probability near 0 would lose its digits as 1 less the other.
        return expit(np.column_stack([-values, values]))


class LogProbabilities(Answer):
    def array(self, values: Array) -> Array:
        return log_expit(np.column_stack([-values, values]))


@dataclass(frozen=True, kw_only=True)
class Labels(Answer):
    """The more probable class, from logits. A logit of NaN gives a missing value.

    That needs a wider type, which with ``may_lack`` is always used, so that all chunks agree.
    """

    classes: Array
    may_lack: bool

    def _coded(self, logits: Array) -> tuple[Array, Array]:
        codes, lacking = (logits > 0).astype(np.intp), np.isnan(logits)
        if not (self.may_lack or lacking.any()):
            return self.classes, codes
        return np.array([*self.classes.tolist(), None]), np.where(lacking, 2, codes)

    def array(self, values: Array) -> Array:
        labels, codes = self._coded(values)
        if len(labels) > 2 and self.classes.dtype.kind in "iuf":
            as_floats = labels.astype(np.float64)
            labels = as_floats if as_floats[:2].tolist() == self.classes.tolist() else labels
        return labels[codes]

    def columns(self, values: Array, library: Any) -> list[nw.Series[Any]]:
        labels, codes = self._coded(values)
        listed = labels.tolist() if labels.dtype.kind in "OU" else labels
        return [nw.new_series(self.names[0], listed, backend=library)[codes]]
