"""The `Estimates` of a likelihood model in which some rows are separated."""

from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..._stats.distributions import chi2_tail
from ..._stats.estimates import Wald
from ..._stats.fit_estimates import FitEstimates
from ..._stats.glm.separation import products
from ..._stats.least_squares.fit import LinearFit
from .ratio_tests import RatioTests


class DivergingEstimates(FitEstimates):
    """Without a penalty, whatever moves along the ``directions`` has no estimate."""

    def __init__(self, names: list[str], fit: LinearFit, directions: Array) -> None:
        super().__init__(names, fit)
        self._directions = self._weights(directions)
        self._is_lost: Array = np.asarray(self._directions.any(axis=0))
        self.coef = np.where(self._is_lost, np.nan, self.coef)

    @property
    def covariance(self) -> Array:
        return np.where(self._is_lost | self._is_lost[:, None], np.nan, super().covariance)

    def _errors(self) -> tuple[Array, Array]:
        stderr, z = np.where(self._is_lost, np.nan, super()._errors())
        return stderr, z

    def _not_estimable(self, rows: Array) -> Array:
        moves = products(self._weights(rows), self._directions)
        return super()._not_estimable(rows) | moves.any(axis=1)


class Profiles(NamedTuple):
    """The ``tests`` of some combinations of the coefficients, which are ``rows``."""

    rows: Array
    tests: RatioTests


class PenalisedEstimates(FitEstimates):
    """A coefficient that separates has its likelihood-ratio test and its profile interval."""

    def __init__(self, names: list[str], fit: LinearFit, profiles: Profiles) -> None:
        super().__init__(names, fit)
        self._rows, self._ratio_tests = self._weights(profiles.rows), profiles.tests

    def table(self, confidence: float) -> dict[str, Array]:
        table = super().table(confidence)
        return self._profiled(table, self._rows.argmax(axis=1), slice(None), 1, confidence)

    def table_of(
        self, rows: Array, confidence: float, value: Array | float = 0.0
    ) -> dict[str, Array]:
        """A row that is a multiple of such a coefficient, as a pair of means may be, has them."""
        table, rows = super().table_of(rows, confidence, value), self._weights(rows)
        cross, squares = rows @ self._rows.T, np.square(self._rows).sum(axis=1)
        multiples = cross / squares
        left = np.square(rows).sum(axis=1, keepdims=True) - multiples * cross
        is_same = (left < 1e-14 * multiples * cross) & (np.reshape(value, (-1, 1)) == 0)
        places, own = is_same.nonzero()
        if not len(places):
            return table
        return self._profiled(table, places, own, multiples[places, own], confidence)

    def differences(self, rows: Array, confidence: float) -> dict[str, Array]:
        """A pair that differs in such a coefficient is left to `table_of`."""
        table, (i, j) = super().differences(rows, confidence), np.triu_indices(len(rows), 1)
        kinds = np.unique(self._weights(rows) @ self._rows.T, axis=0, return_inverse=True)[1]
        table["stderr"][np.ravel(kinds[i] != kinds[j])] = np.nan
        return table

    def wald(self, rows: Array, value: Array | float = 0.0) -> Wald:
        test = super().wald(rows, value)
        if len(rows) > 1 or np.isnan(test.f):
            return test
        alone = self.table_of(rows, 0.95, value)
        return test._replace(f=alone["z"].item() ** 2, p=alone["p"].item())

    def _profiled(
        self,
        table: dict[str, Array],
        places: Array,
        own: Array | slice,
        multiples: Array | int,
        confidence: float,
    ) -> dict[str, Array]:
        estimates, chi2 = self._rows @ self.coef, self._ratio_tests.coefficient_chi2()[own]
        bounds = np.sort(self._ratio_tests.interval(estimates, confidence)[:, own] * multiples, 0)
        z = np.sign(estimates[own] * multiples) * np.sqrt(chi2)
        exact = {"z": z, "p": chi2_tail(chi2, 1), "lower": bounds[0], "upper": bounds[1]}
        for key, values in exact.items():
            table[key] = table[key].copy()
            table[key][places] = values
        return table
