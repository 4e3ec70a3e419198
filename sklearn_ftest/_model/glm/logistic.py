"""What the record of a logistic fit adds: its event, and the words for separated classes."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from ..._data.messages import quoted
from ..._data.table.levels import Factor
from ..._stats.glm.family import Summing
from ..._stats.glm.risks import DECIMALS, Risks
from ..regression.predictor import Predictor
from .model import LikelihoodModel

# The logits of a long lazy table get few decimals, which bounds the size of their tally.
_FEW_DECIMALS, _MANY_ROWS = 4, 2**20
_SCORES = "auc", "auc_lower", "auc_upper", "brier", "brier_lower", "brier_upper"
_TEST = "hosmer_lemeshow", "df_groups", "hosmer_lemeshow_pvalue"


class LogisticModel(LikelihoodModel):
    @property
    def classes(self) -> Factor:
        """The other class, and then the event."""
        return cast(Factor, self.moments.targets.classes)

    @property
    def outcome(self) -> str:
        return f"{self.moments.target_name} = {self.classes.levels[1]}"

    @property
    def response(self) -> str:
        return f"P({self.outcome})"

    @cached_property
    def measures(self) -> dict[str, float]:
        found, n = super().measures, self.column_moments.counts.weight_sum
        gain, most = found["pseudo_r2"] * found["null_deviance"], found["null_deviance"]
        return found | {"nagelkerke_r2": float(np.expm1(-gain / n) / np.expm1(-most / n))}

    def goodness(self, summed: Summing, is_lazy: bool = False) -> dict[str, float]:
        decimals = _FEW_DECIMALS if is_lazy and self.moments.n_samples > _MANY_ROWS else DECIMALS
        risks = summed(partial(Risks.of, self.coef, self.fit.null_model.frequency, decimals))
        found = dict(zip(_SCORES, [*risks.auc(), *risks.brier()], strict=True))
        if test := risks.hosmer_lemeshow():
            found |= zip(_TEST, test, strict=True)
        return found

    @property
    def remarks(self) -> list[tuple[Any, ...]]:
        event, null_model = ("event", self.outcome, self.classes.counts[1]), self.fit.null_model
        if null_model.frequency:
            event = "event_count", self.outcome, round(self.column_moments.means[-1] * null_model.n)
        return [event, *super().remarks]

    @property
    def warnings(self) -> list[str]:
        # Whoever always asks for the penalty expects separation.
        if not self.likelihood.diverging or self.family.penalises(is_separated=False):
            return []
        remedy = "The fit uses Firth's penalty instead."
        if not self.likelihood.is_penalised:
            remedy = 'What diverges is NaN. Pass firth="auto" for finite, penalised estimates.'
        return [
            f"The classes are separated: {quoted(self.separating)} can predict some rows without "
            f"error, as a level with no events does, so no finite estimates exist. {remedy}"
        ]

    @cached_property
    def predictor(self) -> Predictor:
        return replace(super().predictor, classes=self.moments.targets.class_labels())
