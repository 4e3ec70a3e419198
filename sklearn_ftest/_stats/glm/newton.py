"""Maximises the likelihood of any family.

A *job* is a generator that yields a function of the rows and is sent its value, so that many jobs
can share each pass over a lazy table.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.r_factor import RFactor
from .curvature import Curvature, Start
from .family import Family, NullFit
from .likelihood import Penalty, gradient, information

T = TypeVar("T")
Job: TypeAlias = Generator[Callable[[Rows], Any], Any, T]

MOST_PASSES = 1000
# Below the first gain, for a row of average weight, a step changes no printed digit. Below the
# second, it changes no test, and below the third hardly any.
NO_GAIN, SMALL_GAIN = 1e-14, 1e-9
_FELT_GAIN = 1e-3
# A step that makes the fit worse is cut to this share.
BACKTRACK = 0.25
# Once a step's gain is small, all later ones add up to under 2 times it, even under separation.
_GAINS_LEFT = 20
# No step may promise more than this multiple of the deviance that is left.
_MOST_GAIN = 2.0


class NewtonSetup(NamedTuple):
    """What all fits to one sample share. The null model is where a poor start falls back to.

    ``scale`` is the weight of one observation: 1, but the mean of sampling weights. With
    ``is_lazy``, reading the rows costs so much that each pass should give a Hessian too.
    """

    family: Family
    intercept: bool
    null: NullFit
    mean_weight: float
    is_lazy: bool
    scale: float = 1.0

    def unit(self, deviance: float) -> float:
        """Return the deviance of an average row, which tolerances are shares of."""
        return self.mean_weight * self.family.unit(deviance, self.null)


class Maximum(NamedTuple):
    """The last coefficients that were tried, and the ``step`` that would have come next.

    ``objective`` is the deviance over the setup's scale, less any ``penalty``. A fit
    ``has_stalled`` if it ended because its small gains had ceased to shrink quickly, and
    ``is_lost`` if it ran out of passes while a step still promised a gain that a test could feel.
    """

    coef: Array
    step: Array
    deviance: float
    objective: float
    r_factor: RFactor | None
    has_converged: bool = True
    penalty: Penalty | None = None
    has_stalled: bool = False
    is_lost: bool = False


def maximise(
    setup: NewtonSetup,
    start: Start,
    *,
    enough: float = NO_GAIN,
    needs_hessian: bool = False,
    goal: float = np.inf,
) -> Job[Maximum]:
    """Take steps until their gain is below ``enough``.

    The fit ends unconverged once it is clear that its deviance will not fall to the ``goal``.
    """
    coef, deviance = np.zeros_like(start.coef), setup.null.deviance
    coef[0] = setup.null.level
    step, curvature = start.coef - coef, Curvature(start, setup.intercept)
    with_hessian, has_converged, family = setup.is_lazy, False, setup.family.for_steps
    # Only the family's own weights give the Hessian that errors rest on.
    wants_hessian, unit = needs_hessian and family is setup.family, setup.unit(deviance)
    is_lost = False
    for _ in range(MOST_PASSES):
        if with_hessian:
            found = yield partial(information, family, coef + step, None)
        else:
            found = yield partial(gradient, family, coef + step)
        if is_worse(found.deviance, deviance, curvature.gain / unit, unit):
            step = step * BACKTRACK
            continue
        coef, deviance, unit = coef + step, found.deviance, setup.unit(found.deviance)
        step = curvature.step(coef, found)
        if curvature.gain > _MOST_GAIN * deviance > 0:
            # A nearly flat direction would give coefficients so large that eta loses digits.
            step = step * (_MOST_GAIN * deviance / curvature.gain)
        gain = curvature.gain / unit
        if with_hessian and gain < 1 and _GAINS_LEFT * curvature.gain < deviance - goal:
            break
        has_stalled = gain < SMALL_GAIN and (curvature.runs_away or curvature.is_stuck)
        has_converged = gain < enough or has_stalled
        if has_converged and (with_hessian or not wants_hessian):
            break
        # If the next step should be the last, its pass may as well give the Hessian.
        is_nearly_done = has_converged or gain * max(curvature.rate, gain) < enough / 4
        with_hessian = setup.is_lazy or curvature.is_stale or (wants_hessian and is_nearly_done)
        if gain < 1:
            step = step * curvature.leap(SMALL_GAIN * unit / 10)
    else:
        is_lost = curvature.gain > _FELT_GAIN * unit
    if needs_hessian and not (wants_hessian and hasattr(found, "r_factor")):
        found = yield partial(information, setup.family, coef, None)
    return Maximum(
        coef,
        step,
        deviance,
        objective=deviance / setup.scale,
        r_factor=getattr(found, "r_factor", None),
        has_converged=has_converged,
        has_stalled=has_converged and curvature.gain >= enough * unit,
        is_lost=is_lost,
    )


def is_worse(objective: float, least: float, gain: float, unit: float = 1.0) -> bool:
    # A small gain may be lost in rounding. Its step can still be wild, if rows are separated.
    slack = 1e-12 * abs(least) if gain > 1e-5 else 1e-5 * unit + 1e-9 * abs(least)
    return not objective <= least + slack
