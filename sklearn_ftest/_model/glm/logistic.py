"""What the record of a logistic fit adds: its event, and the words for separated classes."""

from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from ..._data.messages import quoted
from ..._data.table.levels import Factor
from ..regression.predictor import Predictor
from .model import LikelihoodModel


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
