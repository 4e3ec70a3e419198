"""The moments that a fit starts from: of a source, as given, or with one more chunk."""

from dataclasses import replace

import numpy as np

from .._data.design.coding import Coding
from .._data.design.products import ProductList
from .._data.formula.expansion import formula_target, target_function
from .._data.messages import quoted, warn
from .._data.preprocessing.knot_sample import KnotSample, chunk_knot_sample, merged_knot_sample
from .._data.preprocessing.specification import DesignSpec
from .._data.sources import Source
from .._data.table.levels import distinct, level_key
from .._data.table.schema import Schema
from .._linalg.arrays import NO_COLUMNS
from .moments import Moments, SizeCheck, check_levels, merged, require_r_factor, summarise
from .parameters.fit_options import FitOptions

# In fewer rows, a real category may well have a different level in each.
_ROWS_TO_TELL_IDENTIFIERS = 50
# Fewer rows lie on a line, whatever the column.
_ROWS_FOR_A_CURVE = 3


def moments_for(
    data: Source | Moments, options: FitOptions, check: SizeCheck | None = None
) -> Moments:
    if isinstance(data, Moments):
        options.design_spec.check_imputation(data.schema)
        return for_design_spec(data, options.design_spec)
    if options.cov_type != "nonrobust":
        data.require_rereading(f"cov_type={options.cov_type!r}", ', or use cov_type="nonrobust"')
    moments = summarise(data, options.design_spec, check=check)
    check_references(moments.coding)
    return moments


def check_references(coding: Coding) -> None:
    """Refuse a reference level that no row has."""
    schema = coding.schema
    for name, level in coding.product_list.categories.items() if coding.product_list else ():
        factor = schema.factors.get(schema.position_by_name.get(name, -1))
        if level is not None and factor is not None and factor.lacks([level]):
            raise ValueError(
                f"The reference {level!r} is not a level of {name!r} in the rows that are fitted. "
                f"Use one of {quoted(factor.levels)}."
            )


def for_design_spec(moments: Moments, design_spec: DesignSpec) -> Moments:
    """Return the moments of the terms that a design spec asks for, if they follow from these."""
    only_ignores = moments.schema.ignored and moments.design_spec.is_plain
    if design_spec.is_plain or (moments.coding.product_list is not None and not only_ignores):
        return moments
    schema, product_list = moments.schema, None
    if not design_spec.learns:
        product_list = design_spec.product_list(KnotSample(schema, moments.n_samples, {}, None))
    if product_list is None or not _has_only_inputs(product_list, schema):
        raise ValueError(
            "Interactions, curves and functions of columns need the rows, which these moments "
            "lack. Use fit, or partial_fit on each chunk."
        )
    places = moments.coding.find([v.input for (v,) in product_list.products], "formula")
    columns = [moments.coding.columns[place] for place in places]
    r_factor = require_r_factor(moments).select(np.concatenate([NO_COLUMNS, *columns]))
    coding = Coding(schema, product_list)
    schema = schema.reading(sorted(coding.inputs_of(range(coding.n_products))))
    return replace(moments, coding=Coding(schema, product_list), r_factor=r_factor)


def _has_only_inputs(product_list: ProductList, schema: Schema) -> bool:
    are_inputs = all(
        len(product) == 1 and not product[0].functions for product in product_list.products
    )
    return are_inputs and set(product_list.categories) <= set(schema.names(schema.factors))


def check_design_spec(moments: Moments, design_spec: DesignSpec) -> None:
    """Refuse moments that an estimator made for other terms than these."""
    for name in ("formula", "interactions", "curves"):
        made, asked = getattr(moments.design_spec, name), getattr(design_spec, name)
        if not np.array_equal(made, asked):
            raise ValueError(
                f"The earlier rows were summarised with {name}={made!r}, so they cannot be fitted "
                f"with {name}={asked!r}. Set it back, or give all the rows to a new estimator."
            )


def check_target(moments: Moments, formula: str | None) -> None:
    """Refuse moments of another target than the one that the formula names."""
    if (function := target_function(formula)) != moments.targets.function:
        raise ValueError(
            f"These moments are of {moments.target_name!r}, but the formula takes "
            f"{f'the {function}()' if function else 'no function'} of the target. Use the formula "
            "that made them, or give the rows to fit or partial_fit."
        )
    if formula in (None, moments.design_spec.formula) or not moments.targets.is_named:
        return
    if (named := formula_target(str(formula))) not in (None, ", ".join(moments.targets.names)):
        raise ValueError(
            f"These moments are of {moments.target_name!r}, but the formula's target is {named!r}. "
            "Make them from that column, or change the formula."
        )


def with_chunk(
    earlier: Moments | None, source: Source, design_spec: DesignSpec, check: SizeCheck | None
) -> Moments:
    """Return the moments of a chunk together with those of the chunks before it."""
    total = chunk = summarise(
        source, design_spec, earlier.coding.product_list if earlier else None, check
    )
    if earlier is not None:
        total = merged([earlier, chunk])
        if earlier.n_samples and chunk.n_samples:
            _check_declared(earlier, chunk.schema)
    if total.n_samples:
        check_levels(total, is_whole=total.n_samples >= _ROWS_TO_TELL_IDENTIFIERS)
    if chunk.n_samples:
        _check_curves(chunk, source, design_spec, is_first=chunk.n_samples == total.n_samples)
    return total


def _check_declared(earlier: Moments, chunk: Schema) -> None:
    """Refuse a level that neither occurred in earlier chunks nor was declared by them."""
    for position, known in earlier.schema.factors.items():
        lost = earlier.dropped_rows.levels.get(chunk.name(position), ())
        allowed = distinct([*known.declared, *lost])
        strangers = known.lacks(chunk.factors[position].levels)
        if new := [level for level in strangers if level_key(level) not in allowed]:
            # Moments.from_data knows nothing of formulas, curves or interactions.
            otherwise = (
                ", or sum Moments and call fit_moments" if earlier.design_spec.is_plain else ""
            )
            raise ValueError(
                f"Column {chunk.name(position)!r} has the undeclared level {quoted(new)}. Declare "
                "all levels from the first chunk on, with pd.CategoricalDtype or pl.Enum"
                f"{otherwise}."
            )


def _check_curves(
    chunk: Moments, source: Source, design_spec: DesignSpec, *, is_first: bool
) -> None:
    """Refuse, or else report, a curve that is lost only because of the first chunk."""
    product_list = chunk.coding.product_list
    if product_list is None or not (lost := design_spec.lost_curves(product_list, chunk.schema)):
        return
    advice = "Knots are learned from the first chunk: start with a larger or shuffled one."
    if is_first:
        if chunk.n_samples < _ROWS_FOR_A_CURVE:
            names = quoted([variable.name for variable in lost])
            raise ValueError(f"The first chunk has too few rows for a curve in {names}. {advice}")
        return
    if not source.can_reread:
        names = quoted([variable.name for variable in lost])
        warn(f"The first chunk had too few distinct values for a curve in {names}. {advice}")
        return
    # Only later rows can tell a column of two values from one that began with two.
    knot_sample = source.reduce(chunk_knot_sample, merged_knot_sample)
    if missed := [
        variable.name for variable in lost if design_spec.has_curve(variable, knot_sample)
    ]:
        warn(
            f"The first chunk had too few distinct values of {quoted(missed)}, so the model has "
            f"no curve there, though this chunk would allow one. {advice}"
        )
