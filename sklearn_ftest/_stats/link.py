"""Links: how the scale on which a model is linear leads back to the target's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from .._linalg.arrays import Array


class Link(NamedTuple):
    """A ``function``, its rising ``inverse``, and the inverse's first two derivatives."""

    name: str
    function: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    curvature: Callable[[Array], Array]


def _variance(logits: Array) -> Array:
    return special.expit(logits) * special.expit(-logits)


def _skew(logits: Array) -> Array:
    return _variance(logits) * (1 - 2 * special.expit(logits))


def _exp(logs: Array) -> Array:
    return np.exp(np.clip(logs, -700, 700))  # Never 0, and never infinite.


IDENTITY = Link("identity", np.asarray, np.asarray, np.ones_like, np.zeros_like)
LOGIT = Link("logit", special.logit, special.expit, _variance, _skew)
# By the function that a formula applies to the target. No root is below zero, as in emmeans.
LINKS: dict[str | None, Link] = {
    "log": Link("log", np.log, _exp, _exp, _exp),
    "sqrt": Link(
        "sqrt",
        np.sqrt,
        lambda roots: np.maximum(roots, 0.0) ** 2,
        lambda roots: 2 * np.maximum(roots, 0.0),
        lambda roots: 2.0 * (roots > 0),
    ),
}
