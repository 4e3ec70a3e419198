"""`Family`: all that the solver, the search and the reports know of a distribution."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ..._linalg.arrays import Array
from ..least_squares.fit import LinearFit
from ..link import Link


class Family(ABC):
    """A row's *eta* is its linear predictor, which the link's inverse turns into its mean."""

    # The key of the words that reports use for such a model.
    kind: ClassVar[str]
    # How y is read and checked: see `read_targets`.
    target_kind: ClassVar[str]
    link: ClassVar[Link]
    # The names of exp(coef) and of its bounds.
    ratio: ClassVar[tuple[str, str, str]]

    @abstractmethod
    def deviance_residuals_weights(self, eta: Array, y: Array) -> tuple[Array, Array, Array]:
        """Return each row's deviance, its log likelihood's slope in eta, and its working weight."""

    @abstractmethod
    def null_fit(self, mean: float, weight_sum: float, intercept: bool) -> tuple[float, float]:
        """Return the intercept and the deviance of the model with no terms."""

    @abstractmethod
    def first_slopes(self, linear: LinearFit) -> Array:
        """Guess the slopes, from a least squares fit of the target with an intercept."""

    @abstractmethod
    def log_likelihood(self, deviance: Array | float) -> Array | float: ...

    @abstractmethod
    def outward(self, y: Array) -> Array:
        """Return 1 or -1 for a row whose fit improves for ever as eta rises or falls, or else 0."""

    def penalises(self, is_separated: bool) -> bool:
        """Say whether to use Firth's penalty."""
        return False
