"""What a search is told to do, and the reasons for which it can stop. All is plain data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from .models.model_space import ModelSpace

USUAL_P_ENTER = 0.05


class Stop(StrEnum):
    THRESHOLD = "no term passes the threshold"
    CRITERION = "no step improves the criterion"
    MAX_FEATURES = "max_features reached"
    NO_CANDIDATES = "no candidates left"
    NO_DF = "no residual df to spare"
    PERFECT = "perfect fit"
    CONSTANT = "constant target"
    REPEAT = "a model would repeat"
    MAX_VIF = "max_vif bars the next entry"
    REQUIRES = "requires bars the next step"
    MAX_VIF_AND_REQUIRES = "max_vif and requires bar the next step"
    INCLUDE = "include bars the next removal"
    SIGNS = "signs bars the next entry"
    UNCONFIRMED = "no term that passes is confirmed"


@dataclass(frozen=True)
class AutoThreshold:
    """The default p to enter. A wide table has fewer than two rows per candidate column.

    ``n_terms`` and ``is_wide`` leave out the generated terms, which have their own threshold.
    """

    n_terms: int
    is_wide: bool
    n_generated: int = 0

    @classmethod
    def of(cls, space: ModelSpace) -> "AutoThreshold":
        terms, generated = space.terms, list(space.auto_parents)
        n_columns = len(terms.columns) - (terms.widths[generated].sum() if generated else 0)
        is_wide = bool(space.null_model.n < 2 * n_columns)
        return cls(len(terms) - len(generated), is_wide, len(generated))

    @property
    def p_enter(self) -> float:
        # At 1 / m, about one of m useless terms enters by chance.
        return min(USUAL_P_ENTER, 1 / self.n_terms) if self.is_wide else USUAL_P_ENTER

    @property
    def generated_p_enter(self) -> float:
        return min(USUAL_P_ENTER, 1 / max(self.n_generated, 1))


@dataclass(frozen=True)
class Rule:
    """Settings of a search, by term number.

    ``measure`` is "p" or "f", with the thresholds ``enter`` and ``remove``, or "aic" or
    "bic". ``start`` holds ``include``. ``requires`` has all that a term needs beside it, and
    ``auto_parents`` the part that a generated term does not wait for. Generated terms have
    thresholds of their own, unless those are None. ``parents`` is ``requires`` without the user's
    own. With ``confirms``, generated terms had to pass a robust test too. To enter, their F must
    exceed the ``price``. ``signs`` has 1 or -1 for some design columns.
    """

    direction: str
    measure: str
    enter: float
    remove: float
    start: frozenset[int] = frozenset()
    include: frozenset[int] = frozenset()
    requires: Mapping[int, frozenset[int]] = field(default_factory=dict)
    max_terms: float = math.inf
    max_vif: float | None = None
    auto_parents: Mapping[int, frozenset[int]] = field(default_factory=dict)
    generated_enter: float | None = None
    generated_remove: float | None = None
    parents: Mapping[int, frozenset[int]] = field(default_factory=dict)
    confirms: bool = False
    price: float = 0.0
    signs: Mapping[int, int] = field(default_factory=dict)

    @property
    def is_information(self) -> bool:
        return self.measure in ("aic", "bic")


def can_cycle(measure: str, enter: float, remove: float) -> bool:
    """Say whether a term could pass the threshold to enter, and at once fail that to stay."""
    return enter < remove if measure == "f" else enter > remove
