"""`Moments`: an R factor with the names and levels of its columns, and how rows become one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce, singledispatch
from numbers import Integral
from operator import add
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from .._data.design.carried_error import with_carried_error
from .._data.design.coding import Coding
from .._data.design.matrix import coding_for, design_of
from .._data.design.products import ProductList
from .._data.design.ranges import ColumnRange, Range, column_ranges_of, merged_column_ranges
from .._data.design.recoding import is_part_of, recoding
from .._data.messages import quoted
from .._data.preprocessing.knot_sample import KnotSample, chunk_knot_sample, merged_knot_sample
from .._data.preprocessing.specification import DesignSpec
from .._data.reading.correlation import read_correlation, read_per_variable
from .._data.reading.sample import Sample
from .._data.reading.target import Targets, indicator_weights
from .._data.sources import Source, open_source
from .._data.table.missing_values import DroppedRows
from .._data.table.schema import MixedKindsError, Schema
from .._data.table.text_checks import check_text, warn_of_levels
from .._linalg.design_matrix import Rows
from .._linalg.from_rows.accumulate import accumulate
from .._linalg.r_factor import RFactor, from_correlation, merge
from .._linalg.threads import serial_blas
from .parameters.checks import check_choice
from .parameters.choices import Target

# The indicators of so few classes are faster dense than sparse.
_FEW_INDICATORS = 16

# Refuses a design before its moments are formed.
SizeCheck = Callable[[Coding], None]


@dataclass(frozen=True, eq=False, repr=False)
class Moments:
    """All that a fit needs to know of some rows, in a size that does not grow with them.

    Make one with `from_data` or `from_correlation`, merge with ``+`` or ``sum``, and pass
    the result to an estimator's ``fit_moments``. Chunks may hold different levels of a
    category: their sum has all of them.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_ftest import FTestLinearRegression, Moments
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> moments = Moments.from_data(X[:200], y[:200]) + Moments.from_data(X[200:], y[200:])
    >>> moments
    Moments(n_samples=442, features=['age', 'sex', 'bmi', 'bp', 's1', 's2', 's3', 's4' and 2 more])
    >>> round(FTestLinearRegression().fit_moments(moments).r2_, 4)
    0.5177
    """

    coding: Coding
    r_factor: RFactor | None
    dropped_rows: DroppedRows
    targets: Targets
    column_ranges: Mapping[str, ColumnRange] = field(default_factory=dict)
    design_spec: DesignSpec = field(default_factory=DesignSpec)
    target_range: Range | None = None

    @classmethod
    @serial_blas
    def from_data(
        cls,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        missing: Literal["raise", "drop"] = "raise",
        target: Target = "auto",
    ) -> "Moments":
        """Summarise rows in one pass.

        Parameters
        ----------
        X : DataFrame, array, sparse matrix, lazy table or stream
            The predictors.
        y : array-like of shape (n_samples,) or (n_samples, n_targets), str or list of str
            The target: numbers or, for a selector, classes or several columns of numbers.
        sample_weight : array-like of shape (n_samples,), optional
            Weights. The estimator that is fitted decides their kind.
        missing : {"raise", "drop"}, default="raise"
            Whether incomplete rows are an error or are left out.
        target : {"auto", "numeric", "classes"}, default="auto"
            What y holds, as in `FTestForwardSelector`. Chunks may hold different classes.

        Returns
        -------
        Moments
        """
        check_choice(missing, "missing", ("raise", "drop"))
        check_choice(target, "target", get_args(Target))
        source = open_source(X, y, sample_weight, missing=missing, is_chunk=True, target=target)
        moments = summarise(source, DesignSpec())
        check_text(moments.schema, is_whole=False)
        return moments

    @classmethod
    def from_correlation(
        cls, corr: pd.DataFrame, n_samples: int, *, target: Any, mean: Any = None, std: Any = None
    ) -> "Moments":
        """Rebuild moments from a published correlation matrix.

        Parameters
        ----------
        corr : DataFrame
            Correlations, labelled by variable. One triangle may be left empty.
        n_samples : int
            The number of rows behind the matrix.
        target : str
            The label of the target.
        mean, std : Series, dict or sequence, optional
            Means and standard deviations (with divisor n - 1), by label or in the order of
            the columns. They default to 0 and 1, which gives standardized coefficients.

        Returns
        -------
        Moments

        Examples
        --------
        >>> import pandas as pd
        >>> from sklearn_ftest import FTestLinearRegression, Moments
        >>> names = ["y", "a", "b"]
        >>> corr = pd.DataFrame([[1, 0.6, 0.5], [0.6, 1, 0.3], [0.5, 0.3, 1]], names, names)
        >>> moments = Moments.from_correlation(corr, 80, target="y")
        >>> FTestLinearRegression().fit_moments(moments).beta_.round(3)
        array([0.495, 0.352])
        """
        check_scalar(n_samples, "n_samples", Integral, min_val=2)
        matrix, labels = read_correlation(corr, target)
        means = read_per_variable(mean, "mean", corr, labels, default=0.0)
        stds = read_per_variable(std, "std", corr, labels, default=1.0)
        schema = Schema(len(labels) - 1, tuple(map(str, labels[:-1])))
        r_factor = from_correlation(matrix, int(n_samples), means, stds)
        return cls(Coding(schema), r_factor, DroppedRows(), Targets((str(target),)))

    @property
    def n_samples(self) -> int:
        """The number of rows that count: complete, and of positive weight."""
        return 0 if self.r_factor is None else self.r_factor.counts.n_rows

    @property
    def target_name(self) -> str:
        """The name of the target, or of each."""
        return self.targets.name

    def to_json(self) -> str:
        """Return the moments as text, which `from_json` opens in this and every later release.

        Returns
        -------
        str
        """
        return stored_text(self)

    @serial_blas
    def __add__(self, other: "Moments") -> "Moments":
        return merged([self, other]) if isinstance(other, Moments) else NotImplemented

    def __radd__(self, other: object) -> "Moments":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"Moments(n_samples={self.n_samples}, features=[{quoted(self.schema.names())}])"

    @property
    def schema(self) -> Schema:
        """The names and levels of the input columns."""
        return self.coding.schema


@singledispatch
def stored_text(record: object) -> str:
    """The storage registers the writer, since it imports this module to rebuild moments."""
    raise NotImplementedError


def require_r_factor(moments: Moments) -> RFactor:
    if moments.r_factor is None:
        raise ValueError(
            "No rows to fit: there were none, or each had a missing value or zero weight."
        )
    return moments.r_factor


def recoded(moments: Moments, coding: Coding) -> RFactor:
    """Return the R factor for another coding of the same products."""
    r_factor, old = require_r_factor(moments), moments.coding
    if coding is old or is_part_of(coding, old):
        return r_factor
    return r_factor.combined(recoding(old, coding, range(coding.n_products)))


def restricted(moments: Moments, places: list[int]) -> Moments:
    """Return the moments of these products."""
    r_factor = require_r_factor(moments).select(moments.coding.columns.columns_of(places))
    return replace(moments, coding=moments.coding.select(places), r_factor=r_factor)


def specified_coding(
    sample: Sample, design_spec: DesignSpec, product_list: ProductList | None = None
) -> Coding:
    """Return the coding of one chunk, whose products are learned from it unless they are given."""
    sample = design_spec.impute(sample)
    is_plain = design_spec.is_plain and not (sample.schema.indicated or sample.schema.ignored)
    if product_list is None and not is_plain and sample.table.n_rows:
        product_list = design_spec.product_list(KnotSample.of(sample))
    return coding_for(sample.table, sample.weights, product_list)


def moments_of(sample: Sample, coding: Coding, digits: int = 11) -> Moments:
    """Summarise one chunk of rows."""
    r_factor, column_ranges, target_range = None, {}, None
    if sample.table.n_rows:
        coding.check_width()
        with sample.explaining():
            r_factor = _r_factor_of(sample, coding, digits)
        if coding.product_list is not None:
            r_factor = with_carried_error(r_factor, sample.table, coding)
        column_ranges = column_ranges_of(sample.table, sample.weights, coding)
        if sample.targets.is_single:
            target_range = float(sample.target.min()), float(sample.target.max())
    return Moments(
        coding,
        r_factor,
        sample.dropped_rows,
        sample.targets,
        column_ranges,
        target_range=target_range,
    )


def _r_factor_of(sample: Sample, coding: Coding, digits: int) -> RFactor:
    last = sample.targets.n_responses
    if sample.targets.classes is None or last <= _FEW_INDICATORS:
        return accumulate(sample.rows(coding), digits)
    # All indicators but the last pass as sparse design columns, which stand just before it.
    design = design_of(sample.table, coding).with_indicators(sample.target, last)
    rows = Rows(design, (sample.target == last).astype(np.float64), sample.weights)
    return replace(accumulate(rows), n_targets=last)


def chunk_moments(
    design_spec: DesignSpec,
    product_list: ProductList | None,
    sample: Sample,
    check: SizeCheck | None = None,
) -> Moments:
    coding = specified_coding(sample, design_spec, product_list)
    if check and sample.table.n_rows:
        check(coding)
    return moments_of(sample, coding)


def summarise(
    source: Source,
    design_spec: DesignSpec,
    product_list: ProductList | None = None,
    check: SizeCheck | None = None,
) -> Moments:
    """Summarise each chunk of a source where it lies, and merge the results."""
    _check_one_pass(source, design_spec, product_list)
    design_spec = replace(design_spec, needs_moments=True)
    try:
        design_spec.prepare(source)
        if product_list is None and source.is_lazy and design_spec.learns:
            knot_sample = source.reduce(chunk_knot_sample, merged_knot_sample)
            product_list = design_spec.product_list(knot_sample) if knot_sample.n_rows else None
        moments = source.reduce(
            partial(chunk_moments, design_spec, product_list, check=check), merged
        )
    except MixedKindsError as error:
        check_text(error.like, is_whole=False)
        source.require_rereading("A column of numbers that turns out to hold levels")
        # Some chunk held only those levels that are numbers: read it again, as levels.
        known = source.like.factors if source.like else {}
        source.like = replace(error.like, factors={**known, **error.like.factors})
        return summarise(source, design_spec, product_list, check)
    if source.is_lazy and not source.is_chunk:
        check_levels(moments)
        source.like = moments.schema  # A second pass must read an empty chunk as the others.
    return moments


def _check_one_pass(
    source: Source, design_spec: DesignSpec, product_list: ProductList | None
) -> None:
    """Refuse to learn from the rows first, if that would use them up."""
    otherwise = ", or give partial_fit a first chunk in memory to learn from, and then the stream"
    if design_spec.needs_imputation and (source.like is None or source.like.imputation is None):
        source.require_rereading('Learning for missing="impute" or min_frequency', otherwise)
    if design_spec.learns and product_list is None:
        source.require_rereading("Learning knots, centres or interactions", otherwise)


def check_levels(moments: Moments, *, is_whole: bool = True) -> None:
    """Apply the checks of text that no single chunk could settle."""
    check_text(moments.schema, is_whole=is_whole)
    warn_of_levels(moments.schema)


def merged(parts: Sequence[Moments]) -> Moments:
    """Return the moments of all the parts together, with the levels of all."""
    first = parts[0]
    for part in parts[1:]:
        first.schema.check_same_columns(part.schema)
    dropped_rows = reduce(add, (part.dropped_rows for part in parts))
    # A chunk with no rows says nothing reliable about its columns' types.
    nonempty = [part for part in parts if part.n_samples]
    if not nonempty:
        return Moments(parts[-1].coding, None, dropped_rows, first.targets)
    coding = _merged_coding(nonempty)
    coding.check_width()
    targets = reduce(add, (part.targets for part in nonempty))
    r_factor = merge(
        [_for_classes(recoded(part, coding), part.targets, targets) for part in nonempty]
    )
    weights = [require_r_factor(part).counts.weight_sum for part in nonempty]
    column_ranges = merged_column_ranges([part.column_ranges for part in nonempty], weights)
    ends = [end for part in nonempty for end in part.target_range or ()]
    target_range = (min(ends), max(ends)) if len(ends) == 2 * len(nonempty) else None
    design_spec = nonempty[0].design_spec
    return Moments(
        coding, r_factor, dropped_rows, targets, column_ranges, design_spec, target_range
    )


def _for_classes(r_factor: RFactor, old: Targets, new: Targets) -> RFactor:
    """Return the R factor with the indicators of the classes of all the parts."""
    if old.classes is None or new.classes is None or old.classes.keys == new.classes.keys:
        return r_factor
    return r_factor.with_targets(indicator_weights(old.classes, new.classes))


def _merged_coding(parts: list[Moments]) -> Coding:
    schema, first = reduce(add, (part.schema for part in parts)), parts[0].coding
    if any(part.coding.product_list != first.product_list for part in parts):
        raise ValueError(
            "These moments are of different terms, or have different knots or centres. Give "
            "every chunk to one estimator's partial_fit."
        )
    weights = [require_r_factor(part).counts.weight_sum for part in parts]
    shifts = {}
    for name, shift in first.shifts.items():
        offsets = [part.coding.shifts[name] - shift for part in parts]
        shifts[name] = shift + float(np.average(offsets, weights=weights))
    return Coding(schema, first.product_list, shifts)
