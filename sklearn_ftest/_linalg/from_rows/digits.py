"""The error of float64 columns that were once rounded: saved as text, or held as float32.

It matters only where columns are nearly dependent, so only then are their digits counted.
"""

from dataclasses import replace

import numpy as np

from ..arrays import EPS, Array, row_squares
from ..basis import Basis
from ..design_matrix import Design
from ..r_factor import RFactor
from ..vectors import RFactorVectors

# Values of fewer digits are as they were measured. The rounding of more is lost in our own.
_FEWEST_DIGITS, _MOST_DIGITS = 7, 13
# Text may keep only 15 digits or 16 decimals, and parsers err in the last of them.
_TEXT_ERROR, _TEXT_SPACING = 1e-14, 2e-16
_SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS = 2**15, 64
# A column that errs by more than this share has at most ten digits.
_COARSE = 4e-11
# With fewer distinct values, a curve may look like noise.
_VALUES_TO_TELL = 24
# Rounding errs by 0.29 of the spacing on average, and this allows for chance in a few rows.
_SHARE_OF_SPACING = 0.4


def with_saved_error(r_factor: RFactor, design: Design) -> RFactor:
    """Return the R factor of a design, with each column only as exact as its digits."""
    errors = np.pad(saved_error(design), (0, r_factor.n_targets))
    if errors.max() <= EPS:
        return r_factor
    errors[_sources_of_curves(r_factor, _sample(design), errors)] = 0.0
    return replace(r_factor, eps=np.maximum(r_factor.eps, errors))


def saved_error(design: Design) -> Array:
    """Return the relative error of each column that its type does not tell."""
    # A likelihood fit asks this of one design at every step.
    if (errors := vars(design).get("saved_error")) is None:
        errors = vars(design)["saved_error"] = _relative_errors(np.abs(_sample(design)))
    return np.where(design.eps > EPS, 0.0, errors)


def _sample(design: Design) -> Array:
    n_rows = max(_SAMPLE_CELLS // max(design.n_columns, 1), _FEWEST_SAMPLE_ROWS)
    return design.block(slice(0, None, max(design.n_rows // n_rows, 1)))


@np.errstate(over="ignore", invalid="ignore")
def _relative_errors(sizes: Array) -> Array:
    """Return the length of each column's rounding error, over the column's."""
    is_zero = sizes == 0
    exponents = np.floor(np.log10(np.where(is_zero, 1.0, sizes)))
    scaled = sizes * 10.0 ** (_MOST_DIGITS - 1 - exponents)
    digits = np.full(sizes.shape, _MOST_DIGITS + 4)
    for count in range(_MOST_DIGITS, _FEWEST_DIGITS - 2, -1):
        digits[np.abs(scaled - np.rint(scaled)) <= _TEXT_ERROR * scaled] = count
        scaled /= 10
    singles = sizes.astype(np.float32)
    off_single = np.abs(sizes - singles) - _TEXT_ERROR * sizes
    off_single -= np.minimum(_TEXT_SPACING, 1e-10 * sizes)
    # One value may have more digits than the rest: the mean that stands in for those missing.
    finest = np.where(is_zero | (off_single <= 0), 0, digits).argmax(axis=0, keepdims=True)
    is_left_out = is_zero | ((sizes == np.take_along_axis(sizes, finest, 0)) & (len(sizes) > 2))
    digits[is_left_out], off_single[is_left_out] = 0, 0.0
    most = digits.max(axis=0)
    # Text has a number of digits, a number of decimals, or the tighter of the two.
    last_place = np.where(digits == most, exponents - most + 1, np.inf).min(axis=0)
    in_text = 10.0 ** np.maximum(exponents - most + 1, last_place)
    in_single = np.spacing(singles) * (off_single <= in_text / 2).all(axis=0)
    # Whole numbers are exact, unless their spacing grows with their size.
    is_whole = (sizes == np.rint(sizes)).all(axis=0)
    in_text[is_whole & (in_text <= np.maximum(10.0**last_place, 1))] = 0.0
    in_single[is_whole & ((in_single <= 1) | (off_single > 0).any(axis=0))] = 0.0
    errors = _SHARE_OF_SPACING * np.where(is_left_out, 0.0, np.hypot(in_text, in_single))
    shares = np.linalg.norm(errors, axis=0) / np.linalg.norm(sizes, axis=0)
    return np.where(most >= _FEWEST_DIGITS, shares, 0.0)


def _sources_of_curves(r_factor: RFactor, sample: Array, errors: Array) -> list[int]:
    """Return the coarse columns that finer ones were computed from, as powers of a date are.

    The finer ones explain such a column to within its rounding, and one of them rises or falls
    with it. What they leave is a smooth curve, where rounding would leave noise.
    """
    vectors, is_coarse = RFactorVectors(r_factor, True), errors[: sample.shape[1]] > _COARSE
    coarse = np.flatnonzero(is_coarse)
    if is_coarse.all() or not len(coarse):
        return []
    # Indicators are no powers, and may be thousands.
    is_number = ((sample != 0) & (sample != 1)).any(axis=0)
    fine = Basis.empty(vectors).extend(np.flatnonzero(is_number & ~is_coarse))
    coordinates, residuals = fine.project(vectors.of(coarse))
    left, arithmetic = np.sqrt(row_squares(residuals)), fine.noise_of(coarse, coordinates)
    rounding = errors[coarse] * r_factor.lengths[coarse] + arithmetic
    found = []
    is_computed = ~is_coarse & (errors[: len(is_coarse)] > 0)
    for i in np.flatnonzero(left <= rounding):
        values, rows = np.unique(sample[:, coarse[i]], return_index=True)
        steps = np.diff(sample[np.ix_(rows, is_computed)], axis=0)
        if not ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)).any():
            continue
        others = sample[np.ix_(rows, fine.kept)] - vectors.means[fine.kept]
        curve = values - vectors.means[coarse[i]] - others @ (fine.inverse @ coordinates[i])
        is_unclear = len(values) < _VALUES_TO_TELL or left[i] <= arithmetic[i]
        # The steps of noise have twice its variance.
        if is_unclear or np.square(np.diff(curve)).mean() < curve.var() / 2:
            found.append(int(coarse[i]))
    return found
