"""`Family`: all that the solver, the search and the reports know of a distribution."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..least_squares.fit import LinearFit
from ..link import Link

# Adds up a function of the rows, over all their chunks.
Summing: TypeAlias = Callable[[Callable[[Rows], Any]], Any]


class NullFit(NamedTuple):
    """The model with no terms. ``constant`` is the part of the log likelihood that no fit moves."""

    level: float
    deviance: float
    constant: float = 0.0
    weight_sum: float = 1.0


class Family(ABC):
    """A row's *eta* is its linear predictor, which the link's inverse turns into its mean."""

    # The key of the words that reports use for such a model.
    kind: ClassVar[str]
    link: ClassVar[Link]
    # The names of exp(coef) and of its bounds.
    ratio: ClassVar[tuple[str, str, str]]

    @property
    @abstractmethod
    def target_kind(self) -> str:
        """How y is read and checked: see `read_targets`."""

    @property
    def has_dispersion(self) -> bool:
        """Whether the variance has a factor to estimate, which makes the tests t and F."""
        return False

    @property
    def has_likelihood(self) -> bool:
        """Whether there is more than a deviance, as AIC and BIC require."""
        return True

    @property
    def for_steps(self) -> "Family":
        """The same, with the observed information as its weights if that is another."""
        return self

    @abstractmethod
    def deviance_residuals_weights(self, eta: Array, y: Array) -> tuple[Array, Array, Array]:
        """Return each row's deviance, its log likelihood's slope in eta, and its working weight."""

    @abstractmethod
    def null_fit(self, mean: float, weight_sum: float, intercept: bool, summed: Summing) -> NullFit:
        """Fit the model with no terms to a target of this mean."""

    @abstractmethod
    def first_slopes(self, linear: LinearFit) -> Array:
        """Guess the slopes, from a least squares fit of the target with an intercept."""

    @abstractmethod
    def log_likelihood(self, deviance: Array | float, null: NullFit) -> Array | float: ...

    @abstractmethod
    def outward(self, y: Array) -> Array:
        """Return 1 or -1 for a row whose fit improves for ever as eta rises or falls, or else 0."""

    @abstractmethod
    def performance(self, y: Array, eta: Array, shares: Array) -> dict[str, float]:
        """Measure how well eta predicts y. The rows' ``shares`` add up to 1."""

    def for_new_rows(self, eta: Array, y: Array, fitted: Array | slice) -> Array:
        """Return eta as it should be measured, if only some of the rows were fitted."""
        return eta

    def unit(self, deviance: float, null: NullFit) -> float:
        """Return the size of a unit of weight's deviance, which tolerances are shares of."""
        return 1.0

    def penalises(self, is_separated: bool) -> bool:
        """Say whether to use Firth's penalty."""
        return False
