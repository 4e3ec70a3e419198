"""The residuals of every column on a model, updated in O(p) for each step.

Squares are downdated while that is safe. A column that has nearly vanished is projected
afresh from its vector, so the tests are as accurate as those of a QR factorisation.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array, row_squares
from ..._linalg.basis import Basis
from ..._linalg.index_sets import IndexSets
from ..._linalg.rounding import PERFECT_SHARE
from ..._linalg.threads import blocks
from ..._linalg.vectors import Vectors
from .parent_terms import Brought, ParentTerms
from .prefetch import Prefetch
from .term_batches import SHRINK_LIMIT, TermBatch, inverse_triangles, set_effects, whiten

# Downdated products with the target lose one digit when the RSS has shrunk by this factor.
_RSS_SHRINK_LIMIT = 1e-2
# Columns are projected afresh in blocks of about this many cells, which bounds the memory.
_BLOCK_CELLS = 2**18


@dataclass(slots=True)
class Floors:
    """Below these, downdated values are mostly rounding error, and are computed afresh."""

    squares: Array
    # Once `_least_rss` falls to this, the products with the responses are computed afresh.
    rss: float


@dataclass(slots=True, kw_only=True)
class Candidates:
    """The residuals, on a model's ``basis``, of the responses and of every design column.

    A column's residual is known by its ``squares`` and its ``products`` with each response's.
    A column that adds nothing to the model has an infinite square, which makes its score zero.
    """

    basis: Basis
    residuals: Array
    squares: Array
    products: Array
    # The residual products within each term of several columns, one array for each batch.
    # Those of the families' batches come last.
    grams: list[Array]
    floors: Floors
    # Columns known to add nothing to the model and the earlier columns of their term or family.
    redundant: Array = field(default_factory=lambda: NO_COLUMNS)
    prefetch: Prefetch | None = None
    # The columns last added on trial and the basis with them, reused if they then enter.
    tried: tuple[Array, Basis] | None = None

    @classmethod
    def of(cls, basis: Basis, residuals: Array, batches: list[TermBatch]) -> "Candidates":
        vectors = basis.vectors
        squares, grams = vectors.squares.copy(), [batch.grams(vectors) for batch in batches]
        for part in blocks(slice(0, len(basis.kept)), 32):
            explained = vectors.cross(basis.axes[part])
            squares -= row_squares(explained.T)
            for gram, batch in zip(grams, batches, strict=True):
                gram -= batch.grams_of_rows(explained.T)
        return cls.of_squares(basis, residuals, squares, grams)

    @classmethod
    def of_squares(
        cls, basis: Basis, residuals: Array, squares: Array, grams: list[Array]
    ) -> "Candidates":
        """Complete the candidates, given the squares of the columns' residuals."""
        vectors = basis.vectors
        squares[basis.kept] = np.inf
        rss = _least_rss(residuals, vectors)
        if rss < _RSS_SHRINK_LIMIT * vectors.total / len(vectors.targets):
            residuals = _straightened(residuals, basis)
        return cls(
            basis=basis,
            residuals=residuals,
            squares=squares,
            products=vectors.cross(residuals),
            grams=grams,
            floors=Floors(_floors(vectors.squares, vectors.noise), _RSS_SHRINK_LIMIT * rss),
        )

    def after_entry(self, columns: Array, batches: list[TermBatch]) -> "Candidates":
        """Return the candidates of the model with these columns added."""
        rank = len(self.basis.kept)
        basis = self._extended(columns)
        vectors, axes = basis.vectors, basis.axes[rank:]
        effects = self.residuals.dot(axes.T)
        residuals = self.residuals - effects.dot(axes)

        prefetch = None
        if self.prefetch is not None and len(axes) == 1:
            prefetch = self.prefetch.after_entry(basis)
        needs_pass = vectors.lookahead > 0 and prefetch is None
        rss, floors = _least_rss(residuals, vectors), self.floors
        if needs_pass or rss <= floors.rss:
            residuals, floors = _straightened(residuals, basis), self._floors_for_new_products(rss)
            both, prefetch = self._fetch(basis, np.concatenate((axes, residuals)))
            explained, products = both[: len(axes)], both[len(axes) :]
        else:
            explained = vectors.cross(axes) if prefetch is None else prefetch.since[-1][None]
            products = self.products - effects.dot(explained)

        if len(axes) == 1:
            squares = self.squares - np.square(explained[0])
        else:
            squares = self.squares - np.square(explained).sum(axis=0)
        squares[basis.kept] = np.inf
        grams = self.grams.copy()
        for i, batch in enumerate(batches):
            grams[i] = grams[i] - batch.grams_of_rows(explained.T)
        return Candidates(
            basis=basis,
            residuals=residuals,
            squares=squares,
            products=products,
            grams=grams,
            floors=floors,
            redundant=self.redundant,
            prefetch=prefetch,
        )

    def _extended(self, columns: Array) -> Basis:
        """Return the basis with these columns, reusing the trial's if it spans the same."""
        tried, self.tried = self.tried, None
        if tried is not None:
            is_idle = np.isinf(self.squares[columns]) | np.isin(columns, self.redundant)
            if np.array_equal(columns[~is_idle | np.isin(columns, tried[0])], tried[0]):
                larger = replace(tried[1], aliased=self.basis.aliased)
                return larger.with_aliased(columns[~np.isin(columns, larger.kept)])
        return self.basis.extend(columns)

    def after_removal(
        self, basis: Basis, lost: Array, responses: Array, batches: list[TermBatch]
    ) -> "Candidates":
        """Return the candidates of a smaller basis, which has ``lost`` some axes."""
        residuals = self.residuals + responses.dot(lost.T).dot(lost)
        both = basis.vectors.cross(np.concatenate((lost, residuals)))
        regained, products = both[: len(lost)], both[len(lost) :]
        squares = self.squares + np.square(regained).sum(axis=0)
        # A column that was aliased in the larger model may no longer be, so measure it again.
        squares[self.squares == np.inf] = 0.0
        floors = self._floors_for_new_products(_least_rss(residuals, basis.vectors))
        floors.squares = np.maximum(floors.squares, SHRINK_LIMIT * squares)
        squares[basis.kept] = np.inf
        pairs = zip(self.grams, batches, strict=True)
        return Candidates(
            basis=basis,
            residuals=residuals,
            squares=squares,
            products=products,
            grams=[gram + batch.grams_of_rows(regained.T) for gram, batch in pairs],
            floors=floors,
        )

    def _floors_for_new_products(self, least_rss: float) -> Floors:
        """If a combination of several targets is nearly fitted, restore the first floors.

        Its products with nearly aliased columns are then rounding error, unless measured afresh.
        """
        vectors, squares = self.basis.vectors, self.floors.squares
        if len(vectors.targets) > 1 and least_rss < SHRINK_LIMIT:
            squares = _floors(vectors.squares, vectors.noise)
        return Floors(squares, _RSS_SHRINK_LIMIT * least_rss)

    def _fetch(self, basis: Basis, wanted: Array) -> tuple[Array, Prefetch | None]:
        if not basis.vectors.lookahead:
            return basis.vectors.cross(wanted), None
        promise = row_squares(self.products[: len(basis.vectors.targets)].T) / self.squares
        promise[basis.kept] = 0.0
        return Prefetch.fetch(basis, wanted, promise)

    def __post_init__(self) -> None:
        """Project afresh each column whose square has lost its digits, or may be only noise."""
        basis, vectors = self.basis, self.basis.vectors
        # Noise can be e + rounding_bound * length long, and (a + b)^2 <= 2 a^2 + 2 b^2.
        doubtful = (
            self.squares <= self.floors.squares + 2 * basis.rounding_bound**2 * vectors.squares
        ).nonzero()[0]
        if not len(doubtful):
            return
        self.floors = Floors(self.floors.squares.copy(), self.floors.rss)
        is_constant = vectors.squares[doubtful] <= vectors.noise[doubtful] ** 2
        self.squares[doubtful[is_constant]] = np.inf
        doubtful = doubtful[~is_constant]
        for part in blocks(slice(0, len(doubtful)), max(_BLOCK_CELLS // len(vectors.target), 8)):
            columns = doubtful[part]
            vectors.count_digits(np.concatenate((basis.kept, columns)))
            coordinates, left = basis.project(vectors.of(columns))
            squares = row_squares(left)
            is_aliased = squares <= basis.noise_of(columns, coordinates) ** 2
            self.squares[columns] = np.where(is_aliased, np.inf, squares)
            self.floors.squares[columns] = _floors(squares, vectors.noise[columns])
            self.products[:, columns] = self.residuals @ left.T

    def effects_and_df(
        self, terms: IndexSets, batches: list[TermBatch], limit: float
    ) -> tuple[Array, Array]:
        """Return the effects of each term's entry and the rank that it adds. See `Effects`.

        A term whose Gram has shrunk to this ``limit`` in some direction is scored by QR.
        """
        effects = self.products / np.sqrt(self.squares)
        is_new = np.isfinite(self.squares)
        if not self.grams:
            return effects, terms.count(is_new)
        is_new[self.redundant] = False
        effects[:, self.redundant] = 0.0
        df = terms.count(is_new)
        for batch, grams in zip(batches, self.grams[: len(batches)], strict=True):
            rows = (df[batch.terms] > 1).nonzero()[0]
            if len(rows):
                self._score_jointly(effects, df, is_new, batch.take(rows), grams[rows], limit)
        return effects, df

    def _score_jointly(
        self, effects: Array, df: Array, is_new: Array, batch: TermBatch, grams: Array, limit: float
    ) -> None:
        basis, is_used = self.basis, batch.is_real & is_new[batch.columns]
        inverse_diagonal = whiten(effects, self.products, batch.columns, is_used, grams)
        for row in self._doubtful(batch.columns, inverse_diagonal, limit):
            columns = batch.columns[row, is_used[row]]
            larger = basis.extend(columns)
            self.tried = columns, larger
            axes = larger.axes[len(basis.kept) :]
            set_effects(effects, columns, self.residuals @ axes.T)
            df[batch.terms[row]] = len(axes)
            self.redundant = np.append(self.redundant, larger.aliased[len(basis.aliased) :])

    def _doubtful(self, columns: Array, inverse_diagonal: Array, limit: float) -> Array:
        """Return the rows of a batch whose Grams have lost their digits, or may be only noise."""
        vectors = self.basis.vectors
        squares = vectors.squares[columns]
        noise = vectors.noise[columns] + self.basis.rounding_bound * np.sqrt(squares)
        keeps_digits = (inverse_diagonal * squares).max(axis=1) * limit < 1
        is_above_noise = np.vecdot(np.sqrt(inverse_diagonal), noise) < 1
        return (~(keeps_digits & is_above_noise)).nonzero()[0]

    def score_with_parents(
        self, effects: Array, df: Array, parent_terms: ParentTerms, limit: float
    ) -> Brought:
        """Make each generated term's ``effects`` and ``df`` those given its missing parents."""
        values = np.zeros((len(effects), len(parent_terms.slots.columns)))
        brought = Brought(values, np.zeros_like(df), np.zeros(len(df)))
        is_new = np.isfinite(self.squares)
        is_new[self.redundant] = False
        first = len(self.grams) - len(parent_terms.batches)
        for batch, grams in zip(parent_terms.batches, self.grams[first:], strict=True):
            split = parent_terms.slots.widths[batch.terms[0]]
            is_used = is_new[batch.columns]
            rows = (is_used[:, :split].any(axis=1) & (df[batch.terms] > 0)).nonzero()[0]
            if not len(rows):
                continue
            terms, columns, is_used = batch.terms[rows], batch.columns[rows], is_used[rows]
            inverses = inverse_triangles(grams[rows], is_used)
            joint = (inverses.mT @ self.products.T[columns]) * is_used[:, :, None]
            own_pivots = inverses.diagonal(axis1=1, axis2=2)[:, split:]
            brought.log_volume[terms] = -2 * np.log(own_pivots).sum(axis=1)
            inverse_diagonal = np.where(is_used, row_squares(inverses), 0.0)
            for row in self._doubtful(columns, inverse_diagonal, limit):
                joint[row], is_used[row], brought.log_volume[terms[row]] = self._refit_with_parents(
                    columns[row], is_used[row], split
                )
            slots = parent_terms.slots.bounds[terms, None] + np.arange(split)
            joint = joint.transpose(2, 0, 1)
            values[:, slots], effects[:, columns[:, split:]] = (
                joint[..., :split],
                joint[..., split:],
            )
            brought.df[terms] = is_used[:, :split].sum(axis=1)
            df[terms] = is_used[:, split:].sum(axis=1)
        return brought

    def _refit_with_parents(
        self, columns: Array, is_used: Array, split: int
    ) -> tuple[Array, Array, float]:
        """Return a family's effects, the columns that add rank, and the term's log volume."""
        rank, larger = len(self.basis.kept), self.basis.extend(columns[is_used])
        is_kept = np.isin(columns, larger.kept[rank:])
        joint = np.zeros((len(columns), len(self.residuals)))
        joint[is_kept] = larger.axes[rank:] @ self.residuals.T
        # The term is never tested without its parents, so what they explain need not be retried.
        self.redundant = np.append(self.redundant, columns[split:][(is_used & ~is_kept)[split:]])
        own_pivots = larger.inverse.diagonal()[rank + is_kept[:split].sum() :]
        return joint, is_kept, -2 * float(np.log(np.abs(own_pivots)).sum())


def _least_rss(residuals: Array, vectors: Vectors) -> float:
    """Return the target's RSS or, for several, the least RSS of any unit combination."""
    if len(vectors.targets) == 1:
        return float(residuals[0].dot(residuals[0]))
    least = float(np.linalg.eigvalsh(residuals.dot(residuals.T))[0])
    # Any lower, it is rounding error, and a further fall would not show.
    return least if least > PERFECT_SHARE else 0.0


def _straightened(residuals: Array, basis: Basis) -> Array:
    """Orthogonalise the residuals to the model again, after they have shrunk a lot.

    Otherwise their rounding error would swamp their products with nearly aliased columns.
    """
    return basis.project(residuals)[1]


def _floors(squares: Array, noise: Array) -> Array:
    return SHRINK_LIMIT * squares + 2 * noise**2
