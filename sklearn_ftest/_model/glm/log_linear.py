"""What the record of a fit to counts or amounts adds: its exposure, and its own warnings."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from ..._data.messages import quoted
from ..._stats.distributions import chi2_tail
from ..._stats.glm.family import Summing
from ..._stats.glm.likelihood import pearson
from ..._stats.glm.tweedie import Tweedie
from ..regression.predictor import Predictor
from .model import LikelihoodModel

# Pearson's statistic is too large if it has this p, and is this multiple of its df.
_UNLIKELY, _TOO_DISPERSED = 0.01, 1.2


class LogLinearModel(LikelihoodModel):
    @property
    def overdispersion(self) -> float | None:
        """Pearson's statistic over its df, if that is too large for the errors to hold."""
        fit = self.fit
        if self.family.has_dispersion or fit.sandwich is not None or not fit.df_resid:
            return None
        ratio = fit.rss / fit.df_resid
        is_unlikely = chi2_tail(fit.rss, fit.df_resid) < _UNLIKELY
        return ratio if is_unlikely and ratio > _TOO_DISPERSED else None

    def goodness(self, summed: Summing, is_lazy: bool = False) -> dict[str, float]:
        """Test that the variance is the mean. Other variances, and sampling weights, have no p."""
        statistic = float(summed(partial(pearson, self.family, self.coef, False))[0])
        is_sampled = self.weight_type == "precision" and self.cov_type != "nonrobust"
        if is_sampled or cast(Tweedie, self.family).power != 1 or not self.fit.df_resid:
            return {"pearson": statistic}
        p = float(chi2_tail(statistic, self.fit.df_resid))
        return {"pearson": statistic, "pearson_pvalue": p}

    @property
    def family_name(self) -> str:
        family = cast(Tweedie, self.family)
        return f"tweedie({family.power})" if family.name == "tweedie" else family.name

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        family = cast(Tweedie, self.family)
        applies = (
            ((f"family_{family.name}", family.power), True),
            (("exposure", self.exposure), self.exposure is not None),
            (("overdispersed", self.overdispersion), self.overdispersion is not None),
        )
        return [remark for remark, is_so in applies if is_so] + super().remarks

    @property
    def warnings(self) -> list[str]:
        found, name = [], self.moments.target_name
        if self.likelihood.diverging:
            found.append(
                f"{quoted(self.separating)} mark(s) rows in which {name!r} is always 0, so no "
                "finite estimates exist, and what diverges is NaN. Merge such a level with "
                "another, or pool rare levels with min_frequency."
            )
        if self.overdispersion and not self.has_ambiguous_weights:
            found.append(
                f"{name!r} is overdispersed: Pearson's statistic is {self.overdispersion:.3g} "
                'times its df, so errors and p-values are too small. Use family="quasipoisson", '
                "or a robust cov_type."
            )
        return found

    @cached_property
    def predictor(self) -> Predictor:
        level = self.likelihood.null.level
        if not self.has_intercept:
            level = float(np.log(self.column_moments.means[-1]))
        return replace(super().predictor, function="log", target_mean=level, exposure=self.exposure)
