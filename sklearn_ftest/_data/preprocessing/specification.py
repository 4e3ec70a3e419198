"""What the user asks for (a formula, interactions, curves), and the products that follow."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from ..._linalg.arrays import Array
from ..design.coding import MAX_DESIGN_COLUMNS, Coding
from ..design.products import ProductList, main_effects
from ..formula.expansion import check_margins, parse_formula
from ..formula.variables import MISSING, Function, Product, Variable, product_key, product_name
from ..messages import quoted, warn
from ..reading.sample import Sample
from ..sources import Source
from ..table.imputation import Imputation
from ..table.impute import impute
from ..table.schema import Schema
from .imputation_statistics import ImputationStatistics, merged_statistics
from .knot_sample import KnotSample
from .knots import WIDEST_CURVE, knots_of
from .pairs import curved_pairs, most_columns, pairs_by_width, widest_pair
from .signed_inputs import signed_inputs


@dataclass(frozen=True)
class DesignSpec:
    """With ``weights_count``, whole-number weights stand for repeated rows in knots and pools."""

    formula: str | None = None
    interactions: Any = False
    curves: Any = False
    weights_count: bool = True
    imputes: bool = False
    min_frequency: int | None = None
    known: ProductList | None = None
    # Whether all cross-products will be formed, which leaves room for fewer pairs.
    needs_moments: bool = False
    indicates: bool = False
    # Whether curves are crossed with other variables, which only a strict search can afford.
    crosses_curves: bool = False
    signs: Any = None
    feature_groups: Any = None

    @property
    def needs_imputation(self) -> bool:
        return self.imputes or self.min_frequency is not None

    @property
    def generates(self) -> bool:
        return _is_on(self.interactions) or _is_on(self.curves)

    @property
    def is_plain(self) -> bool:
        return self.formula is None and not self.generates

    @property
    def learns(self) -> bool:
        """Whether different rows could make different products."""
        return self.generates or bool(re.search(r"(curve|center|scale)`?\s*\(", self.formula or ""))

    def impute(self, sample: Sample) -> Sample:
        """Impute missing values and pool rare levels, as learned from these same rows."""
        is_learned = sample.schema.imputation is not None
        if not self.needs_imputation or is_learned or not sample.table.n_rows:
            return sample
        statistics = ImputationStatistics.of(sample, imputes=self.imputes)
        return replace(sample, table=impute(sample.table, self._imputation(statistics)))

    def _imputation(self, statistics: ImputationStatistics) -> Imputation:
        return statistics.imputation(
            self.min_frequency, weights_count=self.weights_count, indicates=self.indicates
        )

    def prepare(self, source: Source) -> None:
        """Learn one imputation for all chunks: those of a lazy source, or those still to come."""
        is_learned = source.like is not None and source.like.imputation is not None
        if not self.needs_imputation or is_learned or not (source.is_lazy or source.is_chunk):
            return
        statistics = source.reduce(
            partial(ImputationStatistics.of, imputes=self.imputes), merged_statistics
        )
        if not statistics.n_rows:
            return
        imputation = self._imputation(statistics)
        if source.is_chunk and imputation.blank:
            names = quoted(statistics.schema.names(sorted(imputation.blank)))
            raise ValueError(
                f'The first chunk has no value in {names}, and missing="impute" learns its means '
                "from that chunk. Start with a larger or shuffled chunk, or drop the column."
            )
        source.like = replace(statistics.schema, imputation=imputation)

    def check_imputation(self, schema: Schema) -> None:
        """Refuse moments whose rows were not imputed and pooled as this specification asks."""
        imputation = schema.imputation
        made = (imputation.imputes, imputation.min_frequency) if imputation else (False, None)
        has_indicators = imputation is not None and imputation.indicated is not None
        # A formula may list the indicators instead, as that of a selector's estimator_ does.
        agree = has_indicators == self.indicates or (has_indicators and self.formula is not None)
        if made != (self.imputes, self.min_frequency) or not agree:
            raise ValueError(
                'missing="impute" and min_frequency act on rows, as missing="indicator" does, and '
                "these were summarised with other settings. Use fit, or give every chunk to one "
                "estimator's partial_fit."
            )

    def check_signs(self, coding: Coding) -> None:
        """Refuse moments whose generated terms read a column that has a sign."""
        if not self.signs or coding.product_list is None:
            return
        read = coding.schema.names(coding.inputs_of(coding.product_list.generated))
        if signed := self._signed(_asked(coding.product_list), coding.schema).intersection(read):
            raise ValueError(
                f"signs names {quoted(sorted(signed))}, for which the earlier rows were summarised "
                "with curves or interactions. Give all the rows to a new estimator."
            )

    def product_list(self, knot_sample: KnotSample) -> ProductList:
        if self.known is not None:
            return self.known
        schema = knot_sample.schema
        ignored = schema.ignored_by_name
        products, categories = main_effects([n for n in schema.names() if n not in ignored]), {}
        if self.formula is not None:
            numeric_and_categorical = schema.names(schema.numeric_and_categorical)
            formula = parse_formula(
                self.formula, tuple(schema.names()), schema.unlisted, numeric_and_categorical
            )
            check_margins(formula, schema.names(schema.factors), numeric_and_categorical)
            products = tuple(
                tuple(self._learned(variable, knot_sample) for variable in product)
                for product in formula.products
                if not any(variable.input in ignored for variable in product)
            )
            categories = dict(formula.categories)
            _check_interactions(Coding(schema, ProductList(products)), knot_sample.n_rows)
        products = _with_indicators(products, schema)
        known = set(map(product_key, products))
        generated, n_left_out = self._generate(products, knot_sample)
        _check_names(products, generated)
        generated = [product for product in generated if product_key(product) not in known]
        places = range(len(products), len(products) + len(generated))
        return ProductList((*products, *generated), frozenset(places), categories, n_left_out)

    def lost_curves(self, product_list: ProductList, schema: Schema) -> list[Variable]:
        """Return the variables whose curve is asked for, but has no columns among the products."""
        curves = {v.argument: v.width for p in product_list.products for v in p if v.is_curve}
        nonlinear = self._unsigned("curves", _asked(product_list), schema)
        asked = dict.fromkeys([*curves, *(v for v in nonlinear if schema.factor_of(v) is None)])
        return [variable for variable in asked if not curves.get(variable)]

    def has_curve(self, variable: Variable, knot_sample: KnotSample) -> bool:
        """Whether these rows place enough knots for a curve in this variable."""
        return self._curve(variable, knot_sample).width > 0

    def _signed(self, products: tuple[Product, ...], schema: Schema) -> set[str]:
        return signed_inputs(self.signs, self.feature_groups, products, schema)

    def _unsigned(
        self, parameter: str, products: tuple[Product, ...], schema: Schema
    ) -> list[Variable]:
        """Return the variables that get curves, or interactions: those wanted that have no sign."""
        switch = getattr(self, parameter)
        wanted = _wanted(switch, parameter, _mains(products), schema)
        signed = self._signed(products, schema) & {v.input for v in wanted} if wanted else set()
        if signed and not isinstance(switch, bool | np.bool_):
            warn(
                f"{parameter} lists {quoted(sorted(signed))}, but a column in signs gets no "
                f"{parameter}, which could reverse its effect. Take it out of one of the two."
            )
        return [variable for variable in wanted if variable.input not in signed]

    def _curve(self, variable: Variable, knot_sample: KnotSample) -> Variable:
        (values,) = variable.columns(knot_sample.values(variable.input))
        curve = Function("curve", self._knots(values, knot_sample.weights))
        return replace(variable, functions=(*variable.functions, curve))

    def _generate(
        self, products: tuple[Product, ...], knot_sample: KnotSample
    ) -> tuple[list[Product], int]:
        """Return the curves and pairs, and how many pairs are left out for their width."""
        schema = knot_sample.schema
        paired = self._unsigned("interactions", products, schema)
        asked = self._unsigned("curves", products, schema)
        nonlinear = [variable for variable in asked if schema.factor_of(variable) is None]
        if not isinstance(self.curves, bool | np.bool_):
            for name in sorted({v.input for v in asked} - {v.input for v in nonlinear}):
                raise ValueError(f"curves names {name!r}, which is a category. List only numbers.")
        widths = {variable: _width(variable, schema) for variable in paired}
        by_width, n_curved = pairs_by_width(widths.values()), len(nonlinear) * WIDEST_CURVE
        widest = self._widest_pair(by_width, products, n_curved, knot_sample)
        kept = {width: count for width, count in by_width.items() if width <= widest}
        _check_size(n_curved + sum(map(math.prod, kept.items())), knot_sample.n_rows)
        pairs = [p for p in combinations(paired, 2) if widths[p[0]] * widths[p[1]] in kept]
        curves = [self._curve(variable, knot_sample) for variable in nonlinear]
        generated = [*((curve,) for curve in curves if curve.width), *pairs]
        if self.crosses_curves:
            generated += curved_pairs(pairs, curves, widths, self._n_rows(knot_sample))
        return generated, by_width.total() - len(pairs)

    def _widest_pair(
        self, pairs: Counter[int], asked: tuple[Product, ...], n_curved: int, sample: KnotSample
    ) -> int:
        if not pairs or not isinstance(self.interactions, bool | np.bool_):
            return max(pairs, default=0)  # Listed columns are always paired.
        room = MAX_DESIGN_COLUMNS if self.needs_moments else most_columns(sample.n_rows)
        room -= n_curved + Coding(sample.schema, ProductList(asked)).n_columns
        return widest_pair(pairs, self._n_rows(sample), room)

    def _n_rows(self, sample: KnotSample) -> float:
        copies = self._copies(sample.weights)
        return sample.n_rows if copies is None else copies.sum() * sample.stride

    def _learned(self, variable: Variable, knot_sample: KnotSample) -> Variable:
        """Fill in the centres and knots of a variable, from the inside out."""
        if not variable.functions:
            return variable
        argument, function = self._learned(variable.argument, knot_sample), variable.functions[-1]
        if function.name in ("center", "scale", "curve"):
            (values,) = argument.columns(knot_sample.values(variable.input))
            if function.name == "center":
                mean = float(np.average(values, weights=knot_sample.weights))
                function = Function("center", (mean,))
            elif function.name == "scale":
                function = Function(
                    "scale", _mean_and_sd(values, self._copies(knot_sample.weights))
                )
            else:
                function = Function("curve", self._knots(values, knot_sample.weights))
        return replace(variable, functions=(*argument.functions, function))

    def _knots(self, values: Array, weights: Array | None) -> tuple[float, ...]:
        return knots_of(values, self._copies(weights))

    def _copies(self, weights: Array | None) -> Array | None:
        """Return the weights, if they stand for repeated rows."""
        is_whole = weights is not None and (weights == np.rint(weights)).all()
        return weights if self.weights_count and is_whole else None


def _mean_and_sd(values: Array, copies: Array | None) -> tuple[float, float]:
    """As R's scale(), with divisor n - 1. A constant is only centred, and so is aliased."""
    shifted = np.subtract(values, values[0], dtype=np.float64)
    mean, n = np.average(shifted, weights=copies, returned=True)
    variance = np.average((shifted - mean) ** 2, weights=copies) * n / max(n - 1, 1)
    return float(values[0] + mean), math.sqrt(variance) or 1.0


def _asked(product_list: ProductList) -> tuple[Product, ...]:
    return tuple(p for j, p in enumerate(product_list.products) if j not in product_list.generated)


def _mains(products: tuple[Product, ...]) -> list[Variable]:
    alone = (product[0] for product in products if len(product) == 1)
    return [variable for variable in alone if not (variable.is_curve or variable.is_indicator)]


def _with_indicators(products: tuple[Product, ...], schema: Schema) -> tuple[Product, ...]:
    """Add missing(x), after the main effects, for each number that is read and had gaps."""
    numbers = [v for product in products for v in product if not v.is_category]
    if not (schema.imputation and schema.imputation.imputes):
        for variable in (v for v in numbers if v.is_indicator):
            raise ValueError(
                f"The formula has {variable.name}, but no row that lacks {variable.input!r} is "
                'fitted. Pass missing="indicator" or missing="impute", or remove the term.'
            )
    read, known = {variable.input for variable in numbers}, set(products)
    names = [name for name in schema.names(schema.indicated) if name in read]
    added = [p for name in names if (p := (Variable(name, (MISSING,)),)) not in known]
    for (variable,) in added:
        if variable.name in read:
            raise ValueError(
                f"Column {variable.name!r} has the name of the indicator of {variable.input!r}. "
                'Rename it, or pass missing="impute".'
            )
    return tuple(sorted([*products, *added], key=len))


def _check_names(products: tuple[Product, ...], generated: list[Product]) -> None:
    by_name = {product_name(product): product for product in products}
    for product in generated:
        name = product_name(product)
        if (twin := by_name.setdefault(name, product)) != product:
            column = max((variable.input for variable in (*twin, *product)), key=len)
            raise ValueError(
                f"A generated term would be named {name!r}, as another term is. Rename column "
                f"{column!r}, or list other columns in interactions and curves."
            )


def _is_on(switch: Any) -> bool:
    return switch is not None and switch is not False and switch is not np.False_


def _wanted(switch: Any, parameter: str, mains: list[Variable], schema: Schema) -> list[Variable]:
    if not _is_on(switch):
        return []
    if isinstance(switch, bool | np.bool_):
        return mains
    names = set(schema.names(schema.positions(switch, parameter)))
    for name in names - {variable.input for variable in mains}:
        raise ValueError(f"{parameter} names {name!r}, which the formula lacks. Add it there.")
    return [variable for variable in mains if variable.input in names]


def _width(variable: Variable, schema: Schema) -> int:
    factor = schema.factor_of(variable)
    if factor is None:
        return 1
    # A first chunk may hold one level of the several that are declared.
    return len(factor.levels if len(factor.levels) > 1 else factor.declared or factor.levels) - 1


def _check_interactions(coding: Coding, n_rows: int) -> None:
    """Refuse a formula whose interactions not even a search on demand could hold."""
    widths = {p: width for p, width in zip(coding.products, coding.widths, strict=True) if p[1:]}
    if (total := sum(widths.values())) > most_columns(n_rows):
        widest = max(widths, key=widths.__getitem__)
        raise ValueError(
            f"The formula's interactions make {total:,} columns of {n_rows:,} rows, which is too "
            f"many for memory: {product_name(widest)!r} alone makes {widths[widest]:,}. Cross "
            "fewer categories, or merge rare levels with min_frequency."
        )


def _check_size(n_columns: int, n_rows: int) -> None:
    if n_columns > most_columns(n_rows):
        raise ValueError(
            f"interactions and curves would generate {n_columns:,} columns of {n_rows:,} rows, "
            "which is too many for memory. List the columns to use, as in "
            'interactions=["a", "b", "c"] or curves=["a", "b"].'
        )
