"""What ``clip`` holds to its training range: inputs, the model's bend, and the prediction."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..._data.design.coding import Coding
from ..._data.design.ranges import Range, straight_numbers
from ..._data.preprocessing.signed_inputs import signed_inputs
from ..._data.reading.sample import Sample
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.r_factor import RFactor
from ..._stats.least_squares.fit import LinearFit, least_squares
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from .passes import RowPasses

# The bend's range is wider by this share, so that rounding puts no training row outside it.
_SLACK = 1e-10
# A number is tied if the others leave less than this share of its variance.
_TIED = 0.01
# The least that they are taken to leave, so that an exact tie has a scale too.
_TIGHTEST = 1e-10
# Holding may break a tie by this many of its deviations. At twice as many, the bend is gone.
_STRAIN = 3


class Bend(NamedTuple):
    """What is left of a model after its least squares fit on its straight terms.

    ``coef`` is in the model's columns, and ``effects`` in the order of its absorbed levels.
    Only the rows can give its ``range``. ``ties`` are the relations that numbers nearly keep, as a
    date does with its month and day: for each one's place, its weights in their residuals.
    """

    coef: Array
    intercept: float
    effects: Mapping[str, Array]
    ties: Mapping[int, Array]
    range: Range | None = None

    def shares(self, overshoots: Mapping[int, Array]) -> Array | float:
        """Return how much of the bend each row keeps. It means nothing where ties are broken."""
        moves = [np.outer(overshoots[j], self.ties[j]) for j in overshoots if j in self.ties]
        if not moves:
            return 1.0
        return np.clip(2 - np.abs(sum(moves)).max(axis=1) / _STRAIN, 0, 1)


class Limits(NamedTuple):
    """``inputs`` are by name. Only a numeric prediction has a ``target`` range.

    Without a ``bend``, the model is flat beyond the ranges of these inputs.
    """

    inputs: Mapping[str, Range]
    target: Range | None = None
    bend: Bend | None = None


NO_LIMITS = Limits({})


def limits_for(
    moments: Moments,
    options: FitOptions,
    fit: LinearFit | None = None,
    passes: RowPasses | None = None,
) -> Limits:
    """Return the limits of the model of all these moments' terms."""
    clip = options.clip
    product_list, ranges = moments.coding.product_list, moments.column_ranges
    if not (product_list and product_list.generated if clip == "auto" else clip):
        return NO_LIMITS
    if moments.target_range is None and moments.targets.is_single and clip != "auto":
        raise ValueError(
            f"clip=True needs the range of {moments.target_name!r}, which moments lack if they "
            "come from correlations or from format 1. Fit on the rows, or pass clip=False."
        )
    # An input that has only a straight line may well go on along it.
    bent = [moments.coding.products[place] for place in bent_places(moments.coding)]
    names = (v.input for product in bent for v in product if not (v.is_indicator or v.is_category))
    inputs = {name: (ranges[name].low, ranges[name].high) for name in names if name in ranges}
    bend = _bend(moments, options, fit, passes) if bent and fit else None
    if moments.target_range and options.family and passes:
        return Limits(inputs, passes.reduce(_log_range, _widest), bend)
    return Limits(inputs, moments.target_range, bend)


def bent_places(coding: Coding) -> list[int]:
    """Return the places of the curves and interactions. The other terms are straight."""
    return [place for place, p in enumerate(coding.products) if p[1:] or p[0].is_curve]


def straightening(
    coding: Coding, r_factor: RFactor, intercept: bool, columns: Array
) -> tuple[Array, Array, Array]:
    """Fit the bent columns on the straight ones among these. Return both sets, and the slopes."""
    bent = coding.columns.columns_of(bent_places(coding))
    straight = np.setdiff1d(columns, bent)
    kept = straight[least_squares(r_factor.select(straight), intercept, False).solution.kept]
    rank = len(kept)
    matrix = r_factor.select(np.append(kept, bent)).model_matrix(intercept)[:rank]
    return kept, bent, solve_triangular(matrix[:, :rank], matrix[:, rank:-1])


def _bend(moments: Moments, options: FitOptions, fit: LinearFit, passes: RowPasses | None) -> Bend:
    intercept = bool(fit.null_model.intercept)
    coding = moments.coding.for_model(intercept)
    r_factor = recoded(moments, coding)
    # A column with a promised sign stays out of the bend, and so has one slope everywhere.
    signed = signed_inputs(options.signs, options.feature_groups, coding.products, coding.schema)
    free = [
        place for place, product in enumerate(coding.products) if product[0].input not in signed
    ]
    kept, bent, slopes = straightening(coding, r_factor, intercept, coding.columns.columns_of(free))
    coef = np.zeros_like(fit.coef)
    coef[bent], coef[kept] = fit.coef[bent], -slopes @ fit.coef[bent]
    level = float(r_factor.means[:-1] @ coef) if intercept else 0.0
    bend = Bend(coef, -level, {}, _ties(coding, r_factor))
    if passes is None or not passes.source.can_reread:
        return bend
    if absorption := passes.absorption:
        names = list(absorption.levels.by_name)
        whole, line = (absorption.effects(coding, c, names) for c in (fit.coef, fit.coef - coef))
        effects = {n: whole.by_name[n].to_numpy() - line.by_name[n].to_numpy() for n in names}
        bend = bend._replace(effects=effects)
    low, high = passes.reduce(partial(_range, bend), _widest)
    slack = _SLACK * (high - low)
    return bend._replace(range=(low - slack, high + slack))


def _ties(coding: Coding, r_factor: RFactor) -> dict[int, Array]:
    """Regress each number on the others, and keep the residuals that are small, standardised."""
    # Functions of one input are held together, so one stands for them all.
    places = np.array([*{v.input: j for j, v in straight_numbers(coding).items()}.values()], int)
    columns = r_factor.matrix[1:, 1 + coding.columns.bounds[places]]
    lengths = np.linalg.norm(columns, axis=0)
    lengths[lengths == 0] = np.inf
    units = columns / lengths
    inverse = np.linalg.inv(units.T @ units + _TIGHTEST * np.eye(len(places)))
    vif = inverse.diagonal()
    is_tied = (vif > 1 / _TIED) & np.isfinite(lengths)
    deviations = lengths / r_factor.counts.weight_sum**0.5
    weights = inverse[:, is_tied] / vif[is_tied] ** 0.5 / deviations[:, None]
    return dict(zip(places.tolist(), weights, strict=True)) if is_tied.any() else {}


def _range(bend: Bend, rows: Rows, sample: Sample) -> Range:
    values = rows.design.dot(bend.coef) + bend.intercept
    return float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))


def _log_range(rows: Rows, sample: Sample) -> Range:
    """Return the range of the log of the target, for one unit of any exposure."""
    with np.errstate(divide="ignore"):
        values = np.log(rows.target) - rows.offset_or_zero
    return float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))


def _widest(ranges: list[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)
