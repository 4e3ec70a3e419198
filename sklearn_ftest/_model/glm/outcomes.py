"""The two classes of a target: which is the event, and which levels have only one of them."""

from collections import Counter
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import cast

import numpy as np

from ..._data.design.coding import Coding
from ..._data.messages import quoted
from ..._data.reading.sample import Sample
from ..._data.reading.target import Targets, check_two_classes, sklearn_order
from ..._data.table.impute import impute
from ..._data.table.levels import Factor, level_key, warn_of_spellings
from ..._linalg.design_matrix import Rows
from ..._stats.glm.binomial import Binomial
from ..._stats.glm.family import Family
from ..moments import Moments, require_r_factor
from ..regression.passes import RowPasses

# A level of one or more inputs, each as its position and its place among the levels.
_Cell = tuple[tuple[int, int], ...]


def classes_of(targets: Targets, family: Family) -> Factor | None:
    """Return the target's two classes, if it has classes, with the event second."""
    if (classes := targets.classes) is None:
        return None
    event = cast(Binomial, family).event
    if len(classes.levels) > 2:
        warn_of_spellings(classes.levels, f"The target {targets.name!r} has many classes")
    check_two_classes(classes, targets.name)
    if event is None:
        place = 1 if classes.declared else sklearn_order(targets.class_labels())[1]
    elif level_key(event) in classes.keys:
        place = classes.keys.index(level_key(event))
    else:
        raise ValueError(
            f"event={event!r} is not a class of the target {targets.name!r}. Use one of "
            f"{quoted(classes.levels)}."
        )
    return classes.starting_with(classes.levels[1 - place])


def about_event(moments: Moments, family: Family) -> Moments:
    """Return the moments whose target is the indicator of the event."""
    classes = classes_of(moments.targets, family)
    if classes == moments.targets.classes:
        return moments
    r_factor = require_r_factor(moments).with_targets(np.array([[1.0], [-1.0]]))
    return replace(moments, r_factor=r_factor, targets=replace(moments.targets, classes=classes))


def pure_levels(passes: RowPasses, family: Family) -> list[str]:
    """Name the levels, and the cells of crossed categories, whose rows have one outcome."""
    coding = passes.coding
    seen = passes.reduce(partial(_outcomes, family, coding, passes.positions), partial(reduce, add))
    pure: list[_Cell] = []
    n_sides = Counter(cell for cell, _ in seen)
    for cell in sorted((cell for cell, side in seen if side and n_sides[cell] == 1), key=_by_order):
        if not any(set(named) < set(cell) for named in pure):
            pure.append(cell)
    name, factors = coding.schema.name, coding.schema.factors
    return [":".join(f"{name(j)}[{factors[j].levels[k]}]" for j, k in cell) for cell in pure]


def _by_order(cell: _Cell) -> tuple[int, _Cell]:
    return len(cell), cell


def _outcomes(
    family: Family, coding: Coding, positions: list[int] | None, rows: Rows, sample: Sample
) -> Counter[tuple[_Cell, int]]:
    """Return each pair of a cell and a side of `Family.outward` that occurs."""
    table = sample.table if positions is None else sample.table.select(positions)
    table, found = impute(table, coding.schema.imputation), Counter[tuple[_Cell, int]]()
    sides = family.outward(rows.target).astype(int) + 1
    for product in (each for each in coding.products if all(map(coding.factor_of, each))):
        inputs = list(map(coding.position, product))
        factors, columns = [coding.schema.factors[j] for j in inputs], table.coded
        codes = [
            np.array(factor.places(columns[j].factor), int)[columns[j].codes]
            for j, factor in zip(inputs, factors, strict=True)
        ]
        shape = [*(len(factor.levels) for factor in factors), 3]
        keys = np.unique(np.ravel_multi_index([*codes, sides], shape))
        for *levels, side in np.transpose(np.unravel_index(keys, shape)).tolist():
            found[tuple(zip(inputs, levels, strict=True)), side - 1] += 1
    return found
