"""Thresholds: the ratio that a term must reach, and how terms of different df compare.

``critical`` is the ratio at the threshold. ``evidence`` grows with the ratio, and is on one scale
for all df. ``df_resid`` is always that of the larger model.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from ..._linalg.arrays import Array
from ..._stats.distributions import critical_ratio, log_chi2_tail, log_ratio_tail
from .rao import Rao


class _RankedByP:
    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        return -log_ratio_tail(ratios, df, df_resid)


@dataclass(frozen=True, slots=True)
class ByP(_RankedByP):
    """A term must also pay a ``price`` for each df: its F, or chi-squared over df, exceeds that."""

    p: float
    price: float = 0.0

    def critical(self, df: int, df_resid: float) -> float:
        return max(critical_ratio(self.p, df, df_resid), self.price * df / df_resid)


@dataclass(frozen=True, slots=True)
class ByF(_RankedByP):
    f: float

    def critical(self, df: int, df_resid: float) -> float:
        return self.f * df / df_resid


@dataclass(frozen=True, slots=True)
class ByCriterion:
    """AIC or BIC, on ``n`` observations. The evidence is how far a term lowers it."""

    n: float
    penalty: float

    def critical(self, df: int, df_resid: float) -> float:
        return math.expm1(self.penalty * df / self.n)

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        return self.n * np.log1p(ratios) - self.penalty * df


@dataclass(frozen=True, slots=True)
class Unreachable:
    """Fails every term, for a model that has too many. It ranks them as ``scale`` does."""

    scale: "Threshold"

    def critical(self, df: int, df_resid: float) -> float:
        return math.inf

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        return self.scale.evidence(ratios, df, df_resid)


@dataclass(frozen=True, slots=True)
class ByRao:
    """A threshold on p or F, applied to Rao's F for so many targets."""

    scale: "Threshold"
    n_targets: int

    def critical(self, df: int, df_resid: float) -> float:
        rao = Rao.of(self.n_targets, df, df_resid)
        return float(rao.wilks_ratio(self.scale.critical(int(rao.df_num), float(rao.df_den))))

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        rao = Rao.of(self.n_targets, df, df_resid)
        return self.scale.evidence(rao.f_ratio(ratios), rao.df_num, rao.df_den)


@dataclass(frozen=True, slots=True)
class OnDf:
    """A threshold on p or F whose denominator has the same df in every model, as with clusters."""

    scale: "Threshold"
    df_den: float

    def critical(self, df: int, df_resid: float) -> float:
        return self.scale.critical(df, self.df_den)

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        return self.scale.evidence(ratios, df, np.full(np.shape(df_resid), self.df_den))


@dataclass(frozen=True, slots=True)
class ByChi2:
    """The same threshold for a ratio that is a chi-squared statistic, or a change of deviance."""

    scale: ByP | ByF | ByCriterion

    def critical(self, df: int, df_resid: float) -> float:
        if isinstance(self.scale, ByP):
            return max(float(special.chdtri(df, self.scale.p)), self.scale.price * df)
        return df * (self.scale.f if isinstance(self.scale, ByF) else self.scale.penalty)

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        if isinstance(self.scale, ByCriterion):
            return ratios - self.scale.penalty * df
        return -log_chi2_tail(ratios, df)


@dataclass(frozen=True, slots=True)
class ByScaledChi2:
    """A threshold on p or F, for a ratio that is F times its df. Clusters fix its ``df_den``."""

    scale: "Threshold"
    df_den: float | None = None

    def critical(self, df: int, df_resid: float) -> float:
        df_den = self.df_den or df_resid
        return self.scale.critical(df, df_den) * df_den

    def evidence(self, ratios: Array, df: Array, df_resid: Array) -> Array:
        df_den = np.full(np.shape(df_resid), self.df_den) if self.df_den else df_resid
        return self.scale.evidence(ratios / df_den, df, df_den)


Threshold: TypeAlias = ByP | ByF | ByCriterion | ByRao | OnDf | ByChi2 | ByScaledChi2 | Unreachable


def lets_in(threshold: Threshold, ratio: Any, df: int, df_resid: float) -> Any:
    """Say whether a term may enter with this ratio, or with each of these."""
    return ratio > threshold.critical(df, df_resid)


def for_several(threshold: Threshold, n_targets: int) -> Threshold:
    """Return the threshold for a test of so many targets, each with its own coefficients."""
    if isinstance(threshold, ByCriterion):
        return ByCriterion(threshold.n, threshold.penalty * n_targets)
    return ByRao(threshold, n_targets)
