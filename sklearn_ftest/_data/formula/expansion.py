"""Formulas, expanded to the products of variables that they stand for."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from textwrap import shorten
from typing import Any, NamedTuple

from .syntax import FormulaError, Leaf, Node, Tree, parse_tree, plain_name, quoted, read_leaf
from .variables import Product, Variable, product_name

MAX_TERMS = 10_000
# Hierarchy looks up every margin of a product, and k variables have 2**k of them.
MAX_DEGREE = 10

# An ordered set of terms, each of which is the set of its variables.
_Terms = dict[frozenset[Variable], None]


@dataclass(frozen=True)
class Formula:
    """A formula's terms, and the reference level (or None) of each input that is in ``C()``.

    Of those, the ``also_bare`` are used outside ``C()`` too.
    """

    products: tuple[Product, ...]
    categories: Mapping[str, Any]
    also_bare: frozenset[str]

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The names of the inputs that are read, in the order of the terms."""
        names = (variable.input for product in self.products for variable in product)
        return tuple(dict.fromkeys(names))


def formula_target(text: str) -> str | None:
    """Return the name that stands before ``~``, if any."""
    return _read_sides(text).target


def target_function(text: str | None) -> str | None:
    """Return "log" or "sqrt", if the target stands in one."""
    return None if text is None else _read_sides(text).function


def formula_exposure(text: str | None) -> str | None:
    """Return the name that stands in ``offset(log())``, if any."""
    return None if text is None else _read_sides(text).exposure


def has_intercept(text: str) -> bool:
    return _read_sides(text).has_intercept


def parse_formula(
    text: str,
    names: tuple[str, ...],
    unlisted: frozenset[str] = frozenset(),
    numeric_and_categorical: Iterable[str] = (),
) -> Formula:
    """Expand a formula over the predictors of these names. A dot leaves out ``unlisted``.

    C(k) comes out as k, unless k is ``numeric_and_categorical``.
    """
    with _reading(text):
        return _expanded(text, names, unlisted, frozenset(numeric_and_categorical))


def names_input(text: str, name: str) -> bool:
    """Say whether this column's name is written after the ``~``."""
    with _reading(text):
        return name in _named_inputs(_sides(text).predictors)


def check_predictors(text: str, arguments: Mapping[str, Any]) -> None:
    """Refuse a predictor whose column one of these arguments names, and so sets aside."""
    roles = {name: role for role, name in arguments.items() if isinstance(name, str)}
    with _reading(text):
        sides = _sides(text)
        for name in _named_inputs(sides.predictors):
            if name in roles and name != sides.target:
                raise FormulaError(
                    f"column {name!r} is named as {roles[name]}, so it is no predictor. Remove "
                    f"it from the formula, or pass its values as {roles[name]}"
                )


def _named_inputs(tree: Tree) -> Iterator[str]:
    if isinstance(tree, Node):
        is_power = tree.symbol in ("**", "^")
        for operand in tree.operands[:1] if is_power else tree.operands:
            yield from _named_inputs(operand)
    elif tree.text != ".":
        yield read_leaf(tree.text)[0].input


def check_margins(
    formula: Formula, factors: Collection[str], numeric_and_categorical: Collection[str] = ()
) -> None:
    """Refuse a function of a factor, and a margin that lies only within an earlier product.

    R takes such a margin as present, which can make its fit depend on the reference level.
    """
    categories = {*factors, *formula.categories}.difference(numeric_and_categorical)
    present = {frozenset(product) for product in formula.products}
    for place, product in enumerate(formula.products):
        categorical = [v for v in product if v.is_category or v.input in categories]
        for variable in categorical:
            if variable.functions and not variable.is_category:
                raise ValueError(
                    f"The formula has {variable.name}, but column {variable.input!r} is a "
                    "category. Use it without the function, or convert it to numbers."
                )
        for variable in categorical if len(product) > 1 else ():
            margin = tuple(v for v in product if v != variable)
            if frozenset(margin) in present:
                continue
            for earlier in filter(set(margin).issubset, formula.products[:place]):
                written = ":".join(
                    _written(v, formula.categories.keys() - numeric_and_categorical) for v in margin
                )
                raise ValueError(
                    f"The formula has {product_name(earlier)} and {product_name(product)} without "
                    f"{product_name(margin)}, which they share, so the coding of "
                    f"{variable.input!r} is ambiguous. Add {written} to it."
                )


def _written(variable: Variable, marked: Collection[str]) -> str:
    name = Variable(quoted(variable.input), variable.functions).name
    return f"C({name})" if variable.input in marked else name


@contextmanager
def _reading(text: Any) -> Iterator[None]:
    """Check that a formula is text, and quote it in any error."""
    if not isinstance(text, str):
        raise TypeError(
            f'formula must be a string such as "y ~ a + b", or None; got {type(text).__name__}.'
        )
    try:
        yield
    except FormulaError as error:
        shown = shorten(text, 200, placeholder=" ...")
        raise ValueError(f"In the formula {shown!r}: {error}.") from None
    except RecursionError:
        raise ValueError("The formula is nested too deeply. Write it as a sum of terms.") from None


class _Sides(NamedTuple):
    target: str | None
    function: str | None
    has_intercept: bool
    predictors: Tree
    exposure: str | None


def _read_sides(text: str) -> _Sides:
    with _reading(text):
        return _sides(text)


@lru_cache(maxsize=64)
def _sides(text: str) -> _Sides:
    tree, target, function = parse_tree(text), None, None
    if isinstance(tree, Node) and tree.symbol == "~":
        *left, tree = tree.operands
        target, function = _target(left[0]) if left else (None, None)
    if not (isinstance(tree, Node) and tree.symbol == "sum"):
        tree = Node("sum", (Node("+", (tree,)),))
    intercept, summands, exposure = True, [], None
    for summand in tree.operands:
        match summand:
            case Node(sign, (Leaf("0" | "1" as number),)):
                intercept = (sign, number) in (("+", "1"), ("-", "0"))
            case Node("+", (Leaf(call),)) if call.startswith("offset(") and exposure is None:
                exposure = _exposure(call)
            case _:
                summands.append(summand)
    return _Sides(target, function, intercept, Node("sum", tuple(summands)), exposure)


def _exposure(text: str) -> str:
    call = re.fullmatch(r"offset\(\s*log\(\s*(.*?)\s*\)\s*\)", text)
    if (name := call and plain_name(call[1])) is None:
        raise FormulaError(
            "an offset must be the log of one column, as in offset(log(years)). For any other, "
            "make its exp a column first: table.assign(years=np.exp(table.log_years))"
        )
    return name


def _target(tree: Tree) -> tuple[str, str | None]:
    """Return the target's column, and any function of it."""
    text = tree.text if isinstance(tree, Leaf) else ""
    if text.startswith("cbind("):
        raise FormulaError(
            "cbind() is not a target. For events and non-events, give each count a row, as "
            'table.melt(["x"], ["no", "yes"], "y", "n") does, and fit y with sample_weight="n" '
            'and weight_type="frequency". For several targets, give a selector y=["a", "b"]'
        )
    call = re.fullmatch(r"(log|sqrt)\(\s*(.*?)\s*\)", text)
    if (name := plain_name(call[2] if call else text)) is None:
        raise FormulaError(
            "one ~ must follow one column's name, in backticks if it has spaces or signs, or "
            "its log() or sqrt(). To model another function, make it a column first: "
            "table.assign(log_y=np.log1p(table.y))"
        )
    return name, call[1] if call else None


@lru_cache(maxsize=64)
def _expanded(
    text: str,
    names: tuple[str, ...],
    unlisted: frozenset[str],
    numeric_and_categorical: frozenset[str],
) -> Formula:
    sides = _sides(text)
    expansion = _Expansion(names, sides.target, unlisted)
    terms = expansion.terms(sides.predictors)
    products = expansion.products(terms, numeric_and_categorical)
    _check_distinct_names(products)
    variables = set(itertools.chain(*terms))
    marked = {variable.input for variable in variables if variable.is_category}
    bare = frozenset(variable.input for variable in variables if not variable.is_category)
    categories = {name: level for name, level in expansion.categories.items() if name in marked}
    return Formula(products, categories, bare & marked)


def _check_distinct_names(products: tuple[Product, ...]) -> None:
    seen = set()
    for name in map(product_name, products):
        if name in seen:
            raise FormulaError(f"two terms would be named {name!r}. Rename the column of that name")
        seen.add(name)


class _Expansion:
    """Applies the operators as R does.

    formulaic's own expansion cannot be stopped: it tries n**k products for a power of n terms.
    """

    def __init__(
        self, names: tuple[str, ...], target: str | None, unlisted: frozenset[str]
    ) -> None:
        self.names = dict.fromkeys(name for name in names if name != target)
        self.target, self.unlisted = target, unlisted
        self.categories: dict[str, Any] = {}
        self.seen: dict[Variable, None] = {}

    def products(
        self, terms: _Terms, numeric_and_categorical: frozenset[str]
    ) -> tuple[Product, ...]:
        def as_read(v: Variable) -> Variable:
            return v.argument if v.is_category and v.input not in numeric_and_categorical else v

        ranks = {v: rank for rank, v in enumerate(dict.fromkeys(map(as_read, self.seen)))}
        products: dict[Product, None] = {}
        limit = MAX_TERMS + len(self.names)
        for term in terms:
            for product in _with_straight_parts(_ordered(frozenset(map(as_read, term)), ranks)):
                products[product] = None
                _check_size(len(products), limit)
        return tuple(sorted(products, key=len))

    def terms(self, tree: Tree) -> _Terms:
        match tree:
            case Leaf("."):
                return self._main_effects(
                    [Variable(n) for n in self.names if n not in self.unlisted]
                )
            case Leaf(text):
                return self._main_effects([self._variable(text)])
            case Node("sum", summands):
                return self._sum(summands)
            case Node("**" | "^", (Leaf(name), Leaf(power))) if name != ".":
                raise FormulaError(
                    f"{name}**{power} would cross {name} with itself, which adds nothing. For "
                    f"its power, write I({name}**{power})"
                )
            case Node("**" | "^", (base, exponent)):
                return _power(self.terms(base), _degree(exponent))
            case Node("*" | ":" | "/" | "in" as symbol, (left, right)):
                return _combined(symbol, self.terms(left), self.terms(right))
        raise FormulaError(f"{tree.symbol!r} is out of place. Join terms with +, * or :")

    def _sum(self, summands: tuple[Any, ...]) -> _Terms:
        terms: _Terms = {}
        for sign, (operand,) in summands:
            if sign == "+":
                terms |= self.terms(operand)
            else:
                for term in self.terms(operand):
                    terms.pop(term, None)
        return terms

    def _main_effects(self, variables: list[Variable]) -> _Terms:
        self.seen |= dict.fromkeys(map(_straight, variables))
        return dict.fromkeys(frozenset([variable]) for variable in variables)

    def _variable(self, text: str) -> Variable:
        variable, reference = read_leaf(text)
        name = variable.input
        if name == self.target:
            raise FormulaError(f"the target {name!r} is also a predictor. Remove it after the ~")
        if name not in self.names:
            raise FormulaError(f"there is no column {name!r}. {self._suggestion(name)}")
        if variable.is_category:
            earlier = self.categories.get(name)
            if None not in (earlier, reference) and earlier != reference:
                raise FormulaError(
                    f"{name!r} has two reference levels, {earlier!r} and {reference!r}. Keep one"
                )
            self.categories[name] = earlier if reference is None else reference
        return variable

    def _suggestion(self, name: str) -> str:
        by_folded = {known.casefold(): known for known in self.names}
        close = get_close_matches(name.casefold(), by_folded, n=1)
        hint = f"Did you mean {quoted(by_folded[close[0]])}? " if close else ""
        listed = ", ".join(map(quoted, itertools.islice(self.names, 10)))
        return f"{hint}The columns are {listed}" + (" and more" if len(self.names) > 10 else "")


def _ordered(term: frozenset[Variable], ranks: Mapping[Variable, int]) -> Product:
    # A curve holds its own straight part, so x:curve(x) is curve(x), as x:x is x.
    variables = term - {variable.argument for variable in term if variable.is_curve}
    if len(variables) > MAX_DEGREE:
        raise FormulaError(
            f"a term multiplies {len(variables)} variables, and the limit is {MAX_DEGREE}. "
            "Compute that product as a column of the table"
        )
    return tuple(sorted(variables, key=lambda variable: ranks[_straight(variable)]))


def _straight(variable: Variable) -> Variable:
    return variable.argument if variable.is_curve else variable


def _with_straight_parts(product: Product) -> Iterator[Product]:
    """Yield x:g and then curve(x):g for curve(x):g."""
    choices = [dict.fromkeys([_straight(variable), variable]) for variable in product]
    return itertools.product(*choices)


def _combined(symbol: str, left: _Terms, right: _Terms) -> _Terms:
    if symbol == ":":
        return _interactions(left, right)
    if symbol == "*":
        return left | right | _interactions(left, right)
    if symbol == "/":
        return left | _interactions(_whole(left), right)
    return _interactions(left, _whole(right))


def _whole(terms: _Terms) -> _Terms:
    """Return the one term that has all the variables of these."""
    return {frozenset(itertools.chain(*terms)): None} if terms else {}


def _interactions(left: _Terms, right: _Terms) -> _Terms:
    # Pairs repeat terms, so that somewhat more of them than MAX_TERMS may be tried.
    _check_size(len(left) * len(right), 10 * MAX_TERMS)
    terms = dict.fromkeys(first | second for first in left for second in right)
    _check_size(len(terms), MAX_TERMS)
    return terms


def _power(base: _Terms, degree: int) -> _Terms:
    terms, newest = dict(base), base
    for _ in range(min(degree, len(base)) - 1):
        newest = {term: None for term in _interactions(newest, base) if term not in terms}
        terms |= newest
        _check_size(len(terms), MAX_TERMS)
    return terms


def _degree(exponent: Tree) -> int:
    if isinstance(exponent, Leaf) and exponent.text.isdecimal() and int(exponent.text) > 0:
        return int(exponent.text)
    raise FormulaError(
        "** and ^ need a positive whole number, as in (a + b + c)**2 for all pairs. For a power "
        "of a column, write I(x**0.5)"
    )


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FormulaError(
            f"it expands to more than {MAX_TERMS:,} terms. Lower the power, or cross fewer columns"
        )
