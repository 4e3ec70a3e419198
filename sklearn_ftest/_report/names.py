"""The coefficients that a user chose to show, and the names to show them by."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._data.design.terms import Terms
from .._data.formula.syntax import respelled
from .._data.formula.variables import Product, Variable, product_name
from .._data.messages import quoted
from .._model.regression.base import Model


def listed(items: Any, parameter: str, example: str) -> list[str]:
    """Read one name or a list of names."""
    items = [items] if isinstance(items, str) else items
    names = list(items) if isinstance(items, Iterable) and not isinstance(items, set) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{parameter} must be a list of names, such as {example}; got {items!r}.")
    return list(dict.fromkeys(names))


def kept(
    wanted: Any, tables: Sequence[tuple[Model, Iterable[str]]], parameter: str = "keep"
) -> list[str]:
    """Return the rows of these terms or coefficients, given each model with its rows' names."""
    rows: dict[frozenset[str], list[str]] = {}
    for model, index in tables:
        names = list(index)
        for key, places in _ways_to_name(model):
            rows.setdefault(_key(key), []).extend(names[place] for place in places)
    found = []
    for name in listed(wanted, parameter, '["treated", "age"]'):
        if _key(name) not in rows:
            terms = dict.fromkeys(term for model, _ in tables for term in model.terms.names())
            raise ValueError(
                f"{parameter} names {name!r}, which is not among the fitted terms or "
                f"coefficients. The terms are {quoted(list(terms)) or 'none'}."
            )
        found += rows[_key(name)]
    return list(dict.fromkeys(found))


def kept_terms(wanted: Any, model: Model) -> list[str]:
    """Return the terms that have a row among those that are `kept`."""
    rows, names = set(kept(wanted, [(model, model.estimates.names)])), model.coding.column_names()
    terms = enumerate(model.terms.names())
    return [
        name for term, name in terms if any(names[j] in rows for j in model.terms.columns[term])
    ]


def _key(name: str) -> frozenset[str]:
    return frozenset(name.split(":"))


def _ways_to_name(model: Model) -> Iterator[tuple[str, Iterable[int]]]:
    lead, coding = int(model.has_intercept), model.coding
    yield from ((name, [place]) for place, name in enumerate(model.estimates.names))
    for name, term in model.terms.groups.items():
        yield name, lead + model.terms.columns[term]
    for place, product in enumerate(coding.products):
        bare = tuple(v.argument if v.is_category else v for v in product)
        for name in {product_name(product), product_name(bare)}:
            yield name, lead + coding.columns[place]


def display_names(
    given: Any, models: Sequence[Model], searched: Terms | None, targets: Iterable[str]
) -> dict[str, str]:
    """Extend a user's labels to each term and coefficient that is made of what they name."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(v, str) for v in given.values()):
        raise ValueError(
            'labels must be a dict of texts, such as {"bp": "Blood pressure", "sex[M]": "Male"}; '
            f"got {given!r}."
        )
    given = {str(key): label for key, label in given.items()}
    given = {":".join(respelled(key)): label for key, label in given.items() if "(" in key} | given
    shown: dict[str, str] = {}
    known = set(targets)
    for terms in [model.terms for model in models] + ([searched] if searched else []):
        coding, schema = terms.coding, terms.schema
        known.update(schema.names(), terms.names(), [schema.intercept_name])
        for position, factor in schema.factors.items():
            for level in factor.levels:
                known.update([str(level), f"{schema.name(position)}[{level}]"])
        shown |= {product_name(p): _label(product_name(p), p, given) for p in coding.products}
    for model in models:
        coding, names = model.coding, model.coding.column_names()
        known.update(names, model.predictor.absorbed, model.cluster_names)
        known.update(filter(None, [model.response, model.predictor.exposure]))
        if (function := model.moments.targets.function) and model.response in given:
            shown[model.outcome] = f"{function}({given[model.response]})"
        if (target := model.moments.target_name) in given:
            # The target's name is also inside that of an event, and of its probability.
            outcome = model.outcome.replace(target, given[target], 1)
            shown[model.outcome] = outcome
            shown[model.response] = model.response.replace(model.outcome, outcome, 1)
        for place, product in enumerate(coding.products):
            shown |= {names[j]: _label(names[j], product, given) for j in coding.columns[place]}
    if given and known.isdisjoint(given):
        inputs = (searched or models[0].terms).schema.names()
        raise ValueError(
            f"labels names {quoted(list(given))}, but no column, level or term of the model. "
            f"Its columns are {quoted(inputs)}."
        )
    return shown | given


def _label(name: str, product: Product, given: Mapping[str, str]) -> str:
    pattern = ":".join(re.escape(variable.name) + r"(?:\[(.*)\])?" for variable in product)
    if (match := re.fullmatch(pattern, name, re.S)) is None:
        return name
    parts = [_part(*pair, given) for pair in zip(product, match.groups(), strict=True)]
    return name if ":".join(parts) == name else " \N{MULTIPLICATION SIGN} ".join(parts)


def _part(variable: Variable, level: str | None, given: Mapping[str, str]) -> str:
    name = variable.name
    if name in given:
        name = given[name]
    elif (label := given.get(variable.input)) is not None:
        name = label if variable.is_category else replace(variable, input=label).name
    if level is None:
        return name
    if variable.is_curve:
        return given.get(f"{variable.name}[{level}]", f"{name}[{level}]")
    whole = given.get(f"{variable.name}[{level}]", given.get(f"{variable.input}[{level}]"))
    return f"{name}[{given.get(level, level)}]" if whole is None else whole
