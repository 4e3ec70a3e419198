"""The syntax of a formula: its tree of operators, and the variable at each leaf."""

import ast
import math
import re
from difflib import get_close_matches
from typing import Any, NamedTuple

from .arithmetic import OPERATORS
from .variables import CATEGORY, INPUT, Function, Variable

_BACKTICKED = r"`(?:[^`]|``)*`"
_QUOTED = _BACKTICKED + r"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NAME = _BACKTICKED + r"|[\w.]+"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.])"
_OPERATORS = ("+", "-", "*", ":", "^", "/", "~", "%in%")
_CATEGORIES = ("C", "factor")
_FUNCTIONS = ("I", "center", "scale", "curve", "missing", "log", "log2", "log10", "sqrt")
_SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_KNOWN = (
    'A formula knows only C(x), C(x, reference="b"), factor(x), log(x), log2(x), log10(x), '
    "sqrt(x), center(x), scale(x), curve(x), missing(x), arithmetic on one column as in I(x/10), "
    "I(x**2) or I(x > 60), and x:z for a product. Compute anything else as a column of the table"
)
# What to write for the functions of R and patsy that formulas lack.
_INSTEAD = {
    "poly": "Write x + I(x**2) + I(x**3), which gives the same fit as poly(x, 3), or curve(x)",
    "ns bs rcs cr s": "Write curve(x), which is a natural cubic spline",
    "mean sd": "Write center(x), or scale(x) to divide by the SD too",
    "log1p": "Write log(x + 1)",
    "as.factor as.character ordered": "Write C(x)",
    "relevel Treatment": 'Write C(x, reference="b")',
    "cut": "Write I(x > 60) for two groups, or make a column with pd.cut(table.x, [0, 40, 60, 99])",
    "ifelse": "Write I(x > 60), which is 1 where it holds and 0 elsewhere",
    "pmax pmin": "For the part of x above 60, write I((x > 60) * (x - 60))",
    "interaction": "Write a:b",
    "offset": "Add just one offset(log(years)), as a term of its own. For two, make their product "
    "a column first: table.assign(exposure=table.people * table.years)",
}
_BACKTICKS = "A column's name needs backticks if it has spaces or signs: `unit price`"
_IN_I = "Arithmetic goes in I(), as in I(x/10) or I(x > 60)"
_TRUTH = {"True": True, "TRUE": True, "False": False, "FALSE": False}


class Leaf(NamedTuple):
    """A name, a call, a number or a dot, as it was written."""

    text: str


class Node(NamedTuple):
    """An operator, with one operand or two."""

    symbol: str
    operands: tuple["Node | Leaf", ...]


Tree = Node | Leaf


class Reading(NamedTuple):
    """What a leaf says: its variable and, for ``C()``, the reference level."""

    variable: Variable
    reference: Any = None


class FormulaError(ValueError):
    """A mistake in a formula."""


def parse_tree(text: str) -> Tree:
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultOperatorResolver
    from formulaic.parser.algos import tokenize, tokens_to_ast

    # Quoted text is hidden from the tokenizer, which would pair the brackets in "(0, 5]".
    masked = re.sub(_QUOTED, lambda match: "_" * len(match[0]), text)
    _check_signs(masked, text)
    resolver = DefaultOperatorResolver()
    # As in R, %in% binds more tightly than * and /, with which formulaic ranks it.
    resolver.operator_table["in"][0].precedence += 1
    try:
        tokens = list(tokenize(masked))
        for token in tokens:
            token.source = text
            if token.kind in (token.Kind.NAME, token.Kind.PYTHON):
                token.token = text[token.source_start : (token.source_end or 0) + 1]
        root = tokens_to_ast(tokens, resolver)
    except FormulaicError as error:
        cause = " ".join(re.sub(r"\x1b\[[\d;]*m", "", str(error)).split())
        cause = cause.replace("⧛", ">>>").replace("⧚", "<<<")
        raise FormulaError(f"{cause}. Join terms with +, * or :. {_IN_I}. {_BACKTICKS}") from None
    if root is None:
        raise FormulaError('it is empty. Name some columns, as in "a + b", or pass formula=None')
    return _tree_of(root)


def _check_signs(masked: str, text: str) -> None:
    """Refuse signs that formulas do not have, and brackets without a partner."""
    opened: list[int] = []
    calls = {match.end() - 1 for match in re.finditer(r"[\w.]\s*\(", masked)}
    for match in re.finditer(r"%in%|[^\w\s.]", masked):
        sign, place = match[0], match.start()
        where = f"{sign!r} at {text[place : place + 20]!r}"
        if sign == "(":
            opened.append(place)
        elif sign == ")" and opened:
            opened.pop()
        elif sign in ")`'\"":
            raise FormulaError(f"{where} has no partner. Add one, or remove it")
        # Other signs may be a call's, but the tokenizer would take these for quotes or brackets.
        elif sign not in _OPERATORS and (sign in "[]{}%" or not calls.intersection(opened)):
            if sign == "|":
                raise FormulaError(
                    f"{where} is not an operator. For a fixed effect of each site, pass "
                    'absorb="site" or write C(site); for its clusters, pass cov_type="cluster"'
                )
            raise FormulaError(
                f"{where} is not an operator. The target stands before ~, and terms are joined "
                f"with +, * or :. {_IN_I}. {_BACKTICKS}"
            )
    if opened:
        raise FormulaError(f"'(' at {text[opened[0] :][:20]!r} is never closed. Add a ')'")


def _tree_of(node: Any) -> Tree:
    """Copy formulaic's tree. A sum becomes one "sum" of signed terms, however long it is."""
    summands: list[Tree] = []
    while hasattr(node, "operator") and node.operator.symbol in ("+", "-"):
        summands.append(Node(node.operator.symbol, (_tree_of(node.args[-1]),)))
        node = node.args[0] if len(node.args) == 2 else None
    if summands:
        if node is not None:
            summands.append(Node("+", (_tree_of(node),)))
        return Node("sum", tuple(reversed(summands)))
    if hasattr(node, "operator"):
        return Node(node.operator.symbol, tuple(_tree_of(operand) for operand in node.args))
    return Leaf(node.token)


def plain_name(text: str) -> str | None:
    """Return the column that this text names, or None if it is anything else."""
    if text != "." and re.fullmatch(_NAME, text) and not re.fullmatch(_NUMBER, text):
        return text[1:-1].replace("``", "`") if text[0] == "`" else text
    return None


def quoted(name: str) -> str:
    """Return a column's name as it is written in a formula."""
    return name if plain_name(name) == name else "`" + name.replace("`", "``") + "`"


def respelled(term: str) -> list[str]:
    """Return the names of a term's variables, however it is spaced: I(x/10) for I(x / 10)."""
    try:
        return [read_leaf(part.strip()).variable.name for part in term.split(":") if part.strip()]
    except FormulaError:
        return [term]


def read_leaf(text: str) -> Reading:
    if (name := plain_name(text)) is not None:
        return Reading(Variable(name))
    if re.fullmatch(_NUMBER, text):
        raise FormulaError(
            f"the number {text} is not a term. Only 0 and 1 are, in the outer sum, where they "
            f"stand for the intercept. {_IN_I}. For a column of that name, write `{text}`"
        )
    if text[0] in "'\"":
        raise FormulaError(f"{text} is in quotes. Put a column's name in backticks: `{text[1:-1]}`")
    return _Call(text).read()


class _Call:
    """A call such as ``curve(log(x))``, which is read as Python's syntax but never evaluated."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: dict[str, str] = {}
        self.inputs: dict[str, None] = {}

    def read(self) -> Reading:
        source = re.sub(rf"{_QUOTED}|{_NUMBER}|{_NAME}|\^", self._as_python, self.text)
        try:
            node = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError):
            raise self._error(f"cannot be read. {_BACKTICKS}. {_KNOWN}") from None
        if isinstance(node, ast.Call) and self._word(node.func) in _CATEGORIES:
            return self._category(node)
        functions = self._postfix(node)
        if not self.inputs:
            raise self._error("reads no column. Name one, as in I(x/10)")
        if len(self.inputs) > 1:
            raise self._error(
                f"reads {' and '.join(map(quoted, self.inputs))}, but arithmetic is on one column. "
                "Write a:b for a product. Make anything else a column first: "
                "table.assign(ratio=table.a / table.b)"
            )
        # The stack starts with the input.
        start = int(functions[0] == INPUT)
        return Reading(Variable(next(iter(self.inputs)), tuple(functions[start:])))

    def _as_python(self, match: re.Match[str]) -> str:
        """Swap each name for an identifier: Python would split yrs.service, and refuse class."""
        if match[0] == "^":
            return "**"
        if (name := plain_name(match[0])) is None:
            return match[0]
        identifier = f"word{len(self.words)}"
        self.words[identifier] = name
        return f" {identifier} " if match.start() else identifier

    def _word(self, node: ast.expr) -> str | None:
        return self.words.get(node.id) if isinstance(node, ast.Name) else None

    def _error(self, problem: str) -> FormulaError:
        return FormulaError(f"{self.text} {problem}")

    def _category(self, call: ast.Call) -> Reading:
        name = self._word(call.args[0]) if len(call.args) == 1 else None
        keywords = [self.words.get(keyword.arg or "") for keyword in call.keywords]
        if name is None or keywords not in ([], ["reference"]):
            raise self._error(
                'must be C(x) or C(x, reference="b"), where x is a column. A comparison needs '
                "no C(): I(x > 60)"
            )
        reference = self._level(call.keywords[0].value) if keywords else None
        return Reading(Variable(name, (CATEGORY,)), reference)

    def _level(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        if (word := self._word(node)) in _TRUTH:
            return _TRUTH[word]
        if (number := _number(node)) is None:
            raise self._error('needs a number or quoted text as its level: reference="b"')
        return number

    def _postfix(self, node: ast.expr) -> list[Function]:
        """List what an expression does, as `Variable` holds it. Anything else is refused."""
        if (name := self._word(node)) is not None:
            self.inputs[name] = None
            return [INPUT]
        match node:
            case ast.Constant(value=str()):
                raise self._error(
                    'has text. Write C(g, reference="b") to compare levels with one, or make a '
                    'column first: table.assign(is_b=table.g == "b")'
                )
            case ast.Constant() if (number := _number(node)) is not None:
                return [Function("number", (float(number),))]
            case ast.UnaryOp(ast.USub(), operand):
                return [*self._operand(operand), Function("negative")]
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _SYMBOLS:
                return [*self._operand(a), *self._operand(b), Function(_SYMBOLS[type(sign)])]
            case ast.Compare() | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                raise self._error(
                    "joins comparisons. Multiply them for both, as in I((x > 40) * (x <= 60)), "
                    "or add them for either"
                )
            case ast.Call(func) if function := self._word(func):
                return self._call(function, node)
        raise self._error(f"is not a function of one column. {_KNOWN}")

    def _call(self, function: str, call: ast.Call) -> list[Function]:
        if function in _CATEGORIES:
            raise self._error(f"takes a function of a category. Write {function}() on its own")
        if function not in _FUNCTIONS:
            close = get_close_matches(function, _CATEGORIES + _FUNCTIONS, n=1)
            hint = f"Did you mean {close[0]}? {_KNOWN}" if close else _KNOWN
            hint = next((way for of, way in _INSTEAD.items() if function in of.split()), hint)
            raise self._error(f"calls the unknown function {function!r}. {hint}")
        if len(call.args) != 1 or call.keywords:
            bases = ". For another base, write log2(x), log10(x) or I(log(x)/log(5))"
            raise self._error(
                f"must give {function} one argument: {function}(x){bases * (function == 'log')}"
            )
        match function, call.args[0]:
            case "I", ast.BinOp(base, ast.Pow(), power) if (k := _number(power)) is not None:
                if not k:
                    raise self._error("needs a number other than 0 as its exponent, as in I(x**2)")
                return [*self._operand(base), Function("power", (float(k),))]
        inner = self._operand(call.args[0])
        if function == "missing" and inner != [INPUT]:
            raise self._error("nests missing() with another function. Write missing(x) on its own")
        if function in ("center", "scale", "curve") and INPUT not in inner:
            raise self._error(f"must give {function} a column: {function}(x)")
        # The straight part of a curve is a term too, and arithmetic is no term outside I().
        if function == "curve" and inner[-1].name in (*OPERATORS, "negative"):
            return [*self._call("I", call), Function(function)]
        return [*inner, Function(function)]

    def _operand(self, node: ast.expr) -> list[Function]:
        functions = self._postfix(node)
        if functions[-1].name == "missing":
            raise self._error("nests missing() with another function. Write missing(x) on its own")
        if functions[-1].name == "curve":
            raise self._error("takes a function of a curve. Put curve outermost: curve(log(x))")
        return functions


def _number(node: ast.expr) -> float | None:
    """Return the finite value of 2, -0.5 or 1/3, and None for anything else."""
    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
            return value
        case ast.UnaryOp(op=ast.USub()) if (operand := _number(node.operand)) is not None:
            return -operand
        case ast.BinOp(op=ast.Div()):
            top, bottom = _number(node.left), _number(node.right)
            if top is not None and bottom and math.isfinite(top / bottom):
                return top / bottom
    return None
