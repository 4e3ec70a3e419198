"""What a selection says of each input, which several of its terms may read."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.reading.sample import Sample
from ..._data.sources import MemorySource
from ..._linalg.arrays import Array
from ..._linalg.index_sets import IndexSets
from ..._linalg.threads import serial_blas
from ..._search.models.model_space import ModelSpace
from ..inference.importance import importance_table
from ..inference.tables import term_tests, type_two_test
from ..moments import specified_coding
from ..parameters.fit_options import FitOptions
from ..regression.model import fit_model
from ..selection.candidates import CodedRows, SelectionProblem
from ..selection.selection import Selection
from ..selection.tables import excluded_table

# Past this many design columns, the shares of R² would cost more than the forests.
_MAX_SHARED_COLUMNS = 500


@serial_blas
def input_evidence(selection: Selection, sample: Sample) -> pd.DataFrame:
    """Return each input's F alone, and its standing in the selection."""
    inputs = list(sample.schema.positions_read)
    beta, vif = _sizes(selection)
    evidence = {
        "marginal_f": _marginal_f(sample, selection.path.null_model.intercept),
        "entry_step": pd.array(_entry_steps(selection)[inputs], dtype="Int64"),
        "partial_f": _partial_f(selection)[inputs],
        "beta": beta[inputs],
        "vif": vif[inputs],
    }
    return pd.DataFrame(evidence, index=sample.schema.names(inputs))


@serial_blas
def input_shares(sample: Sample, options: FitOptions) -> Array:
    """Return each input's share of R² in the model of all terms. An interaction's is split."""
    options = FitOptions(options.fit_intercept, weight_type="precision", formula=options.formula)
    inputs = list(sample.schema.positions_read)
    n_columns = specified_coding(sample, options.design_spec).n_columns
    is_saturated = n_columns + int(options.intercept) >= len(sample.target)
    if not sample.targets.is_single or is_saturated or n_columns > _MAX_SHARED_COLUMNS:
        return np.full(len(inputs), np.nan)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = fit_model(MemorySource.of(sample), options)
    shares = np.zeros(sample.schema.n_inputs)
    for term, share in enumerate(importance_table(model)["r2_share"]):
        positions = model.terms.positions([term])
        shares[positions] += share / len(positions)
    return shares[inputs]


def nonlinear_terms(selection: Selection, inputs: list[int]) -> list[str]:
    """List the chosen curves and interactions that read each input, in order of entry."""
    coding = selection.terms.coding
    names: dict[int, list[str]] = defaultdict(list)
    for place in selection.terms.places(selection.path.chosen):
        product = coding.products[place]
        if len(product) > 1 or product[0].is_curve:
            for position in coding.inputs_of([place]):
                names[position] += coding.product_names([place])
    return [", ".join(names[position]) for position in inputs]


def _marginal_f(sample: Sample, intercept: bool) -> Array:
    sample = sample.select(sample.schema.positions_read)
    data = CodedRows(sample, Coding(sample.schema))
    test = SelectionProblem.of(data, FitOptions(intercept, weight_type="precision")).test
    return test.excluded(test.space.state(frozenset(), "forward")).f


def _entry_steps(selection: Selection) -> Array:
    """Return when the first of the chosen terms that read each input entered."""
    path, steps = selection.path, np.full(selection.schema.n_inputs, np.nan)
    entries = {step.term: number for number, step in enumerate(path.steps, 1) if step.entered}
    for term in path.chosen:
        positions = selection.terms.positions([term])
        steps[positions] = np.fmin(steps[positions], entries.get(term, 0))
    return steps


def _partial_f(selection: Selection) -> Array:
    """Test a chosen input by all its chosen terms, and another by its simplest candidate."""
    terms = selection.terms
    by_term = np.full(len(terms), np.nan)
    excluded = excluded_table(selection)
    f = excluded["chi2"] / excluded["df"] if "chi2" in excluded else excluded["f"]
    by_term[selection.path.excluded.terms] = f
    partial = np.full(selection.schema.n_inputs, np.nan)
    # Main effects come first among the products, and so have the last word.
    for place in reversed(range(terms.coding.n_products)):
        partial[terms.coding.inputs_of([place])] = by_term[terms.owner[place]]
    readers = defaultdict(set)
    for term in selection.path.chosen:
        for position in terms.positions([term]):
            readers[position].add(term)
    for position, tested in readers.items():
        partial[position] = _chosen_f(selection, tested)
    return partial


def _chosen_f(selection: Selection, tested: set[int]) -> float:
    """Test some chosen terms given the rest, except those that need them."""
    terms, chosen = selection.terms, selection.path.chosen
    if selection.model is not None:
        places = sorted(terms.places(chosen))
        owners = selection.model.terms.owner[np.searchsorted(places, terms.places(tested))]
        return type_two_test(
            selection.model.terms, selection.model.fit, frozenset(owners.tolist())
        ).test.f
    given = set(chosen).difference(tested, terms.dependants(frozenset(tested)))
    return _as_if_added(selection, terms.places(tested), terms.places(given)).f[0]


def _as_if_added(selection: Selection, tested: list[int], given: list[int]) -> Any:
    """Test some chosen products as one term, given others. It needs no fitted model."""
    options = FitOptions(selection.path.null_model.intercept)
    whole = SelectionProblem.of(selection.chosen_moments, options)
    places = sorted(selection.terms.places(selection.path.chosen))
    parts = [
        whole.terms.columns.columns_of(np.searchsorted(places, part).tolist())
        for part in (given, tested)
        if part
    ]
    columns = IndexSets(np.concatenate(parts), np.cumsum([0, *map(len, parts)]))
    space = ModelSpace(whole.space.vectors, columns, whole.space.null_model)
    return type(whole.test)(space).excluded(space.state(frozenset([0] if given else []), "forward"))


def _sizes(selection: Selection) -> tuple[Array, Array]:
    """Return beta and the VIF of each input that the model reads once, and on its own."""
    model, chosen = selection.model, selection.positions
    coding, readers = selection.coding, defaultdict(list)
    for place in range(coding.n_products):
        for i in coding.inputs_of([place]):
            readers[chosen[i]].append(place)
    beta, vif = np.full((2, selection.schema.n_inputs), np.nan)
    gvif = _inflation(selection)
    for position, (place, *others) in readers.items():
        if not others and len(coding.products[place]) == 1:
            vif[position] = gvif[place]
            columns = coding.columns[place]
            if model and "beta" in model.figures["coef"] and len(columns) == 1:
                beta[position] = model.reported.beta[columns[0]]
    return beta, vif


def _inflation(selection: Selection) -> Array:
    """Return the GVIF of each chosen product."""
    if (model := selection.model) is not None:
        return np.array([test.gvif for test in term_tests(Terms.of(model.coding), model.fit)])
    places = sorted(selection.terms.places(selection.path.chosen))
    tests = (_as_if_added(selection, [i], [j for j in places if j != i]) for i in places)
    return np.array([1 / test.tolerance[0] if test.df[0] else np.nan for test in tests])
