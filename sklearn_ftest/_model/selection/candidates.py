"""A selection problem: the data, from moments or on demand, as the search sees it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._data.design.coding import MAX_DESIGN_COLUMNS, Coding
from ..._data.design.terms import Terms
from ..._data.reading.sample import Sample
from ..._data.reading.target import Targets
from ..._linalg.from_rows.accumulate import RANKING_DIGITS
from ..._linalg.from_rows.row_vectors import RowVectors
from ..._linalg.r_factor import Counts
from ..._linalg.structured_qr import MANY_COLUMNS
from ..._linalg.vectors import RFactorVectors, Vectors
from ..._search.criteria.base import MoveTest
from ..._search.criteria.partial_f import PartialF
from ..._search.criteria.wilks import wilks_test
from ..._search.models.model_space import ModelSpace
from ..._stats.least_squares.fit_measures import NullModel
from ..absorbing.absorption import Absorption
from ..moments import Moments, moments_of, recoded, restricted
from ..parameters.fit_options import FitOptions
from ..parameters.search_options import brought_by
from ..regression.weights import are_ambiguous, resolve_weight_type

# Up to this many design columns, one Gram matrix costs less than a search's passes, or
# than those of one step.
_FEW_COLUMNS, _FEW_REWEIGHTED = 500, 128
# Derived columns must be computed and held for a search on demand, which moves that limit up
# for a table with this many rows for each column.
_FEW_DERIVED_COLUMNS, _TALL = 1200, 10
_MOST_CELLS_HELD = 2**27


def wants_moments(coding: Coding, n_rows: int, direction: str, is_reweighted: bool = False) -> bool:
    """Say whether to form all cross-products at once, rather than as the search needs them.

    A search that ``is_reweighted`` pays for them again at every step.
    """
    n_columns = coding.n_columns
    if is_reweighted and direction != "backward" and n_columns > _FEW_REWEIGHTED:
        n_levels = sum(coding.widths[place] for place in coding.factors)
        n_numbers = n_columns - n_levels
        # Indicators cost little in cross-products, and much once they are a model's vectors.
        by_moments = n_rows * n_numbers**2 + 4 * n_columns**3
        by_rows = n_rows * (_FEW_REWEIGHTED * n_numbers + 8 * n_levels**2)
        is_too_large = n_numbers * n_rows > _MOST_CELLS_HELD
        return (by_moments < by_rows or is_too_large) and n_columns <= MAX_DESIGN_COLUMNS
    if direction == "backward" or n_columns <= _FEW_COLUMNS:
        return True
    if coding.product_list is not None and n_columns <= min(_FEW_DERIVED_COLUMNS, n_rows / _TALL):
        return True
    # Products of indicator columns are cheap, and testing their terms on demand is not.
    is_mostly_levels = n_columns > 2 * coding.n_products
    # On demand, a search holds every derived column.
    is_too_large = coding.product_list is not None and n_columns * n_rows > _MOST_CELLS_HELD
    return (is_mostly_levels or is_too_large) and n_columns <= min(n_rows, MAX_DESIGN_COLUMNS)


class CodedRows(NamedTuple):
    """``moments``, if any, are good enough to rank by. The chosen terms are fitted on the rows."""

    sample: Sample
    coding: Coding
    moments: Moments | None = None


def search_data(
    sample: Sample, coding: Coding, direction: str, is_reweighted: bool = False
) -> CodedRows | Moments:
    """Return rows in memory in the form in which a search reads them best."""
    n_rows, targets = sample.table.n_rows, sample.targets
    # On demand, a search holds several copies of the classes' indicators.
    is_costly = targets.classes is not None and 8 * n_rows * targets.n_responses > _MOST_CELLS_HELD
    is_costly = is_costly and coding.n_columns <= min(n_rows, MAX_DESIGN_COLUMNS)
    if not (is_costly or wants_moments(coding, n_rows, direction, is_reweighted)):
        return CodedRows(sample, coding)
    # Many generated columns are aliased by construction, and factoring them in full is slow.
    is_generated = coding.product_list and coding.product_list.generated
    if is_generated and coding.n_columns >= MANY_COLUMNS and direction != "backward":
        return CodedRows(sample, coding, moments_of(sample, coding, RANKING_DIGITS))
    return moments_of(sample, coding)


@dataclass
class SelectionProblem:
    """``data`` is what the search reads, through the space of ``test``."""

    data: CodedRows | Moments
    terms: Terms
    test: MoveTest
    weight_type: str | None
    has_ambiguous_weights: bool
    absorption: Absorption | None = None

    @classmethod
    def of(
        cls,
        data: CodedRows | Moments,
        options: FitOptions,
        feature_groups: Any = None,
        memory: int = 0,
    ) -> "SelectionProblem":
        intercept = options.intercept
        terms = Terms.of(data.coding.for_search(intercept), feature_groups)
        vectors: Vectors
        if moments := data if isinstance(data, Moments) else data.moments:
            r_factor = recoded(moments, terms.coding)
            vectors, counts = RFactorVectors(r_factor, intercept), r_factor.counts
            dropped_rows, targets = moments.dropped_rows, moments.targets
        else:
            assert isinstance(data, CodedRows)
            terms.check_width()
            with data.sample.explaining():
                vectors = RowVectors(data.sample.rows(terms.coding), intercept)
            counts = Counts.of(data.sample.table.n_rows, data.sample.weights)
            dropped_rows, targets = data.sample.dropped_rows, data.sample.targets
        weight_type = resolve_weight_type(options.weight_type, counts)
        null_model = NullModel.of(vectors, counts, intercept, weight_type == "frequency")
        space = ModelSpace(
            vectors, terms.columns, null_model, memory=memory, auto_parents=brought_by(terms)
        )
        is_ambiguous = are_ambiguous(options.weight_type, counts, dropped_rows)
        test = PartialF if targets.is_single else wilks_test(null_model)
        return cls(data, terms, test(space), weight_type, is_ambiguous)

    @property
    def moments(self) -> Moments | None:
        """Those of all the candidates, if they were formed."""
        return self.data if isinstance(self.data, Moments) else self.data.moments

    @property
    def targets(self) -> Targets:
        return self.data.targets if isinstance(self.data, Moments) else self.data.sample.targets

    @property
    def space(self) -> ModelSpace:
        return self.test.space

    def moments_of(self, terms: Iterable[int]) -> Moments:
        """Return the moments of these terms."""
        data, places = self.data, sorted(self.terms.places(terms))
        if isinstance(data, Moments):
            return restricted(data, places)
        positions = sorted(data.coding.inputs_of(places))
        return moments_of(data.sample.select(positions), data.coding.select(places))
