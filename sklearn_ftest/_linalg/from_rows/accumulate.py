"""From rows to their R factor: one Gram pass, and a careful pass for columns that need it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from ..arrays import EPS, Array, r_factor_of
from ..design_matrix import Rows, check_squares
from ..r_factor import Counts, RFactor
from ..rounding import storage_error
from ..structured_qr import MANY_COLUMNS, with_columns_inserted
from .block_reader import BlockReader
from .digits import with_saved_error
from .level_columns import LevelColumns, level_run

# A Cholesky factor errs by EPS times the norm of the scaled Gram matrix's inverse, so this
# norm leaves 11 digits.
_MAX_INVERSE_NORM = 3e4
# A column is strong if earlier pivots leave this share of its sum of squares, and else weak.
# Errors add up over the columns, so the share grows with their number, between two limits.
_STRONG_SHARE_PER_COLUMN = 1e-5
_STRONG_SHARE_LIMITS = 1e-4, 1e-2
# Each pass gains the strong columns' 11 digits, so two suffice and a third is spare.
_MAX_PASSES = 3
# Forming a residual from the rows errs by this share of the lengths that it combines.
_RESIDUAL_ERROR = 50 * EPS
# With this many strong columns for each weak one, and many in all, it pays to factor them
# again in their own order, which spares a full QR.
_STRONG_PER_WEAK = 8
# Enough to rank candidates by. A column that keeps the first share of its squares has so many in
# the Gram matrix. One that is aliased errs there by less than the second share of its length.
RANKING_DIGITS = 6
_LEAST_SHARE, _GRAM_ERROR = 1e-10, 1e-10
# An aliased column's standardised slope on the target is rounding, and smaller than this.
_TARGET_SLOPE = 1e-8


def accumulate(rows: Rows, digits: int = 11) -> RFactor:
    """Return the R factor of the rows, good to about so many digits or better.

    With `RANKING_DIGITS`, the rows are read again only for columns that are all but aliased.
    """
    if (design := rows.design.with_full_columns_dense()) is not rows.design:
        rows = replace(rows, design=design)
    with np.errstate(invalid="ignore", over="ignore"):
        reader = BlockReader(rows)
        order = reader.positions()
        if design.n_rows <= len(order):
            matrix, is_weak = r_factor_of(reader.whole()[:, order]), True
            check_squares(np.square(matrix).sum(axis=0))
        else:
            matrix, is_weak = _r_factor_by_gram(reader, order, digits)
    origin = reader.origin[1:]
    if design.sparse is not None:
        origin = np.append(reader.origin, np.zeros(design.n_columns - design.n_dense))[order[1:]]
    n_targets = reader.targets.shape[1]
    eps = np.concatenate([storage_error(design), [EPS] * n_targets])
    counts = Counts.of(design.n_rows, rows.weights)
    r_factor = RFactor(counts, origin, matrix, eps, n_targets)
    if is_weak and digits == RANKING_DIGITS and len(order) >= MANY_COLUMNS:
        r_factor = _with_gram_error(r_factor)
    return with_saved_error(r_factor, design) if is_weak else r_factor


def _with_gram_error(r_factor: RFactor) -> RFactor:
    """Allow for the error of relations that were found from the Gram matrix."""
    size, lengths = r_factor.n_columns, r_factor.lengths
    spreads = np.linalg.norm(r_factor.matrix[:, 1:], axis=0)
    errors = _GRAM_ERROR * np.divide(
        spreads, lengths, out=np.zeros(len(lengths)), where=lengths > 0
    )
    errors[size:] = 0.0
    return replace(r_factor, eps=np.maximum(r_factor.eps, errors))


def _r_factor_by_gram(reader: BlockReader, order: Array, digits: int) -> tuple[Array, bool]:
    """Return the R factor, and whether some columns are nearly dependent."""
    if (run := level_run(reader, order)) is None:
        gram = reader.gram(order)
        return _factored(reader, order, gram, gram.diagonal(), None, digits)
    levels, gram = LevelColumns.of(reader, order, run)
    within = gram - levels.coordinates.T @ levels.coordinates
    r_factor, is_weak = _factored(
        reader, np.delete(order, run), within, gram.diagonal(), levels, digits
    )
    return levels.inserted(r_factor, run), is_weak


def _factored(
    reader: BlockReader,
    order: Array,
    gram: Array,
    squares: Array,
    levels: LevelColumns | None,
    digits: int,
) -> tuple[Array, bool]:
    """Factor the Gram matrix within levels. ``squares`` are the columns' total sums of squares."""
    check_squares(squares)
    scale = np.sqrt(np.where(squares > 0, squares, 1.0))
    gram /= scale
    gram /= scale[:, None]
    r_factor, failed = lapack.dpotrf(gram.T)
    # LAPACK estimates the inverse's 1-norm, which overstates its norm by up to sqrt(p).
    most = _MAX_INVERSE_NORM * 10 ** (11 - max(digits, 8)) * len(gram) ** 0.5
    if failed or lapack.dpocon(r_factor, 1.0)[0] * most < 1:
        columns = _NearlyDependent(
            reader, order, gram, scale, levels or LevelColumns.none(len(gram))
        )
        is_rough = digits == RANKING_DIGITS and len(gram) >= MANY_COLUMNS
        return columns.for_ranking() if is_rough else columns.r_factor(), True
    r_factor *= scale
    return r_factor, False


@dataclass(frozen=True)
class _NearlyDependent:
    """Strong columns are factored from the scaled Gram matrix, and weak ones from the rows."""

    reader: BlockReader
    order: Array
    gram: Array
    scale: Array
    levels: LevelColumns

    def r_factor(self) -> Array:
        gram = self.gram
        gram[0, 0] *= 1 + 4 * EPS  # The ones pivot first, which keeps offsets in the first row.
        tolerance = np.clip(_STRONG_SHARE_PER_COLUMN * len(gram), *_STRONG_SHARE_LIMITS)
        pivoted, pivots, rank, _ = lapack.dpstrf(gram.T, tol=tolerance)
        strong, weak = pivots[:rank] - 1, pivots[rank:] - 1
        if strong[0] == 0 and rank >= max(_STRONG_PER_WEAK * len(weak), MANY_COLUMNS):
            in_order = np.sort(strong)
            head, failed = lapack.dpotrf(gram[np.ix_(in_order, in_order)].T, overwrite_a=True)
            if not failed:
                return self._with_few_weak(head, in_order, np.sort(weak))
        return self._with_many_weak(np.triu(pivoted[:rank, :rank]), strong, weak)

    def for_ranking(self) -> Array:
        """Trust the Gram matrix to its last digits, and for columns that prove to be aliased."""
        self.gram[0, 0] *= 1 + 4 * EPS
        pivoted, pivots, rank, _ = lapack.dpstrf(self.gram.T, tol=_LEAST_SHARE)
        strong, weak = pivots[:rank] - 1, pivots[rank:] - 1
        is_target = pivots > len(pivots) - self.reader.targets.shape[1]
        if is_target[rank:].any():
            return self.r_factor()  # A perfect fit needs all its digits.
        matrix = np.zeros_like(self.gram, order="F")
        matrix[:rank] = np.triu(pivoted[:rank])[:, pivots.argsort()] * self.scale
        head = np.asfortranarray(matrix[:rank, strong])
        # A residual's product with random values is about as large as its length.
        slopes = lapack.dtrtrs(head, matrix[:rank, weak])[0]
        coef, _ = self._residual_coef(strong, weak, slopes)
        lengths = np.abs(self.reader.random_products() @ coef).max(axis=0)
        is_real = lengths > _GRAM_ERROR * self.scale[weak]
        on_targets = (slopes * self.scale[strong, None])[is_target[:rank]] / self.scale[weak]
        if (np.abs(on_targets[:, ~is_real]) > _TARGET_SLOPE).any():
            return self.r_factor()  # It is the fit that is nearly perfect, not a column aliased.
        real = weak[is_real]
        size = rank + len(real)
        matrix[:size, real] = self._weak_columns(head, strong, real)[:size]
        matrix[:size] = r_factor_of(matrix[:size])
        return matrix

    def _with_few_weak(self, head: Array, strong: Array, weak: Array) -> Array:
        """Insert the weak columns into ``head``, the strong ones' factor in their own order."""
        head *= self.scale[strong]
        return with_columns_inserted(head, self._weak_columns(head, strong, weak), weak)

    def _with_many_weak(self, head: Array, strong: Array, weak: Array) -> Array:
        """Undo the pivoting of ``head``, the strong columns' factor, by a QR of all columns."""
        head, matrix = np.asfortranarray(head * self.scale[strong]), np.zeros_like(self.gram)
        matrix[: len(head), strong], matrix[:, weak] = head, self._weak_columns(head, strong, weak)
        return r_factor_of(matrix)

    def _weak_columns(self, head: Array, strong: Array, weak: Array) -> Array:
        """Find them by iterative refinement, which also corrects ``levels`` in place."""
        order, gram, scale, levels = self.order, self.gram, self.scale, self.levels
        if not len(weak):
            return np.zeros((len(gram), 0))
        cross = gram[np.ix_(strong, weak)] * scale[strong, None] * scale[weak]
        slopes = lapack.dpotrs(head, cross)[0]
        on_levels, lengths = levels.coordinates, levels.lengths[:, None]
        for _ in range(_MAX_PASSES):
            coef, by_levels = self._residual_coef(strong, weak, slopes)
            tail, cross = self.reader.combinations(coef)
            on_levels[:, weak] += (levels_missed := cross[levels.places] / lengths)
            cross = cross[order[strong]] - on_levels[:, strong].T @ levels_missed
            missed = lapack.dtrtrs(head, cross, trans=1)[0]
            slopes = slopes + lapack.dtrtrs(head, missed)[0]
            combined = scale[weak] + scale[strong] @ np.abs(slopes) + np.abs(by_levels).sum(axis=0)
            errors = np.linalg.norm(np.vstack([missed, levels_missed]), axis=0)
            if (errors <= _RESIDUAL_ERROR * combined).all():
                break
        return np.vstack([head @ slopes, tail])

    def _residual_coef(self, strong: Array, weak: Array, slopes: Array) -> tuple[Array, Array]:
        """Return what combines a block's columns into the residuals, and the levels' part in it."""
        order, levels = self.order, self.levels
        coef = np.zeros((len(order) + len(levels.places), len(weak)))
        by_levels = levels.coordinates[:, weak] - levels.coordinates[:, strong] @ slopes
        coef[order[weak], np.arange(len(weak))] = 1.0
        coef[order[strong]], coef[levels.places] = -slopes, -by_levels / levels.lengths[:, None]
        return coef, by_levels
