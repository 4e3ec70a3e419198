import subprocess
import sys
import time

import formulaic
import numpy as np
import pytest

from sklearn_ftest._data.formula.expansion import (
    check_margins,
    formula_target,
    has_intercept,
    parse_formula,
)
from sklearn_ftest._data.formula.variables import product_name

NAMES = ("a", "b", "c", "g")
ODD_NAMES = (
    "yrs.service",
    "unit price",
    "年齢",
    "ｘ１",
    "class",
    "2nd",
    "log",
    "a (kg]",
    "1",
    "a:b",
)


def terms(text, names=NAMES):
    return " ".join(map(product_name, parse_formula(text, names).products))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ 1", ""),
        ("~ a", "a"),
        ("y~-1+a", "a"),
        ("y ~ a +\n b", "a b"),
        ("a*b*c", "a b c a:b a:c b:c a:b:c"),
        ("b + a:b + a", "b a b:a"),
        ("a:b + b:a + a:a", "a a:b"),
        ("y ~ . - b", "a c g"),
        ("y~.-b", "a c g"),
        ("a ~ .", "b c g"),
        ("(. - g)^2 - a:c", "a b c a:b b:c"),
        ("(a + b)**999999999", "a b a:b"),
        ("(a + b):(c + g)", "a:c a:g b:c b:g"),
        ("a + (b - a)", "a b"),
        ("(a + b)/c", "a b a:b:c"),
        ("a + b %in% a", "a a:b"),
        ("C(g)*a + g", "g a g:a"),
        ("log( a ) + log(a) + sqrt(b)", "log(a) sqrt(b)"),
        ("I(a^2) + I(a**2.0) + I(a**-1) + I(a^(1/2))", "I(a**2) I(a**-1) I(a**0.5)"),
        ("I(center(a)**2)", "I(center(a)**2)"),
        ("curve(a) + a", "a curve(a)"),
        ("curve(log(a))", "log(a) curve(log(a))"),
        ("curve(a)*g", "a curve(a) g a:g curve(a):g"),
        ("(a + curve(a) + b)**2", "a curve(a) b a:b curve(a):b"),
        ("curve(a):curve(b)", "a:b a:curve(b) curve(a):b curve(a):curve(b)"),
    ],
)
def test_expansion(text, expected):
    assert terms(text) == expected


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(NAMES)
    left, right = random_formula(rng, depth - 1), random_formula(rng, rng.integers(depth))
    symbol = rng.choice(["+", "+", "-", "*", ":", "**"])
    return f"({left} + {right})**2" if symbol == "**" else f"({left} {symbol} {right})"


def test_random_formulas_expand_as_in_formulaic():
    rng = np.random.default_rng(0)
    for _ in range(100):
        text = random_formula(rng, 4)
        expected = {frozenset(str(term).split(":")) for term in formulaic.Formula(f"0 + {text}")}
        assert {frozenset(term.split(":")) for term in terms(text).split()} == expected, text


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_name_can_be_backticked(name):
    assert terms(f"`{name}` + log(`{name}`)", ODD_NAMES) == f"{name} log({name})"
    assert formula_target(f"`{name}` ~ .") == name


@pytest.mark.parametrize("name", ODD_NAMES[:1] + ODD_NAMES[2:7])
def test_words_need_no_backticks(name):
    assert terms(f"{name} + I({name}^2)", ODD_NAMES) == f"{name} I({name}**2)"


@pytest.mark.parametrize("level", ["b", "(0, 5]", "a^b ~ `c`", "it's", "東京", 0, -2, 1.5, True])
def test_reference_levels(level):
    formula = parse_formula(f"C(g)*a + C(g, reference={level!r}) + C(b) + C(c) - C(c)", NAMES)
    assert formula.categories == {"g": level, "b": None}
    assert type(formula.categories["g"]) is type(level)
    assert formula.inputs == ("g", "a", "b")


@pytest.mark.parametrize(
    ("text", "target", "intercept"),
    [
        ("a + b", None, True),
        ("y ~ a - 1", "y", False),
        ("y ~ 0 + .", "y", False),
        ("-1 + a", None, False),
        ("y ~ a + 0 + 1", "y", True),
        ("y ~ 0", "y", False),
        ("y ~ a - `1`", "y", True),
    ],
)
def test_target_and_intercept(text, target, intercept):
    assert (formula_target(text), has_intercept(text)) == (target, intercept)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("y ~", "~"),
        ("y ~ a +", r">>>\+<<<"),
        ("y ~ a b", "Missing operator.*backticks"),
        ("y ~ (a + b", "never closed"),
        ("y ~ a + b)", "no partner"),
        ("y ~ `a", "no partner"),
        ("y = a", "before ~"),
        ("a, b", "',' at ', b'"),
        ("y ~ a | g", "not an operator"),
        ("y ~ a + (1 | g)", "at .[|] g[)]. is not an operator"),
        ("y ~ a ~ b", ">>>~<<< b"),
        ("y + a ~ b", "one ~"),
        ("exp(y) ~ a", "make it a column"),
        ("y ~ a + log(y)", "target 'y' is also a predictor"),
        ("y ~ A", "no column 'A'. Did you mean a"),
        ("y ~ . - z", "no column 'z'"),
        ("y ~ 'a'", "backticks: `a`"),
        ("y ~ 2*a", "number 2"),
        ("y ~ (a + b)**0.5", r"I\(x\*\*0.5\)"),
        ("np.log(a)", "unknown function 'np.log'. Did you mean log"),
        ("print('a')", "A formula knows only"),
        ("log(a.sum())", "unknown function"),
        ("a + a^2", r"write I\(a\*\*2\)"),
        ("{a + b}", "not an operator"),
        ("log(a, 2)", "one argument"),
        ("log(a b)", "cannot be read"),
        ("I(a*b)", "a:b for a product"),
        ("I(a**b)", "reads a and b"),
        ("I(a**0)", "exponent"),
        ("I(a**1e999)", "not a function of one column"),
        ("log(curve(a))", "outermost"),
        ("log(C(g))", "category"),
        ("C(g, Treatment('b'))", "reference="),
        ("C(g, reference=b)", "quoted text"),
        ("C(g, reference=1):C(g, reference=2)", "two reference levels"),
        pytest.param("*".join("a" * 5000), "nested too deeply", id="deep"),
    ],
)
def test_mistakes_are_pointed_at(text, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(text, NAMES)


def test_a_formula_is_text():
    with pytest.raises(TypeError, match="must be a string"):
        formula_target(["a", "b"])


def test_terms_need_distinct_names():
    with pytest.raises(ValueError, match="two terms would be named 'a:b'"):
        parse_formula(". + a:b", ("a", "b", "a:b"))


MANY = tuple(f"x{i}" for i in range(3000))


@pytest.mark.parametrize(
    ("text", "width"),
    [
        (".**10", 40),
        (".*.", 3000),
        ("*".join(MANY[:40]), 40),
        ("(.):" + ":".join(f"curve({name})" for name in MANY[:9]), 40),
    ],
    ids=["power", "pairs", "crossed", "curves"],
)
def test_huge_formulas_are_refused_quickly(text, width):
    start = time.process_time()
    with pytest.raises(ValueError, match="more than 10,000 terms"):
        parse_formula(text, MANY[:width])
    assert time.process_time() - start < 3


def test_a_product_of_very_many_variables_is_refused():
    with pytest.raises(ValueError, match="multiplies 40 variables"):
        parse_formula(":".join(MANY[:40]), MANY)


def test_a_long_sum_is_read():
    assert parse_formula(" + ".join(MANY), MANY).inputs == MANY


@pytest.mark.parametrize("text", ["a:b", "a*g", "curve(a)*g", "a*b*g", "a + a:g", "g/a"])
def test_margins_that_are_enough(text):
    assert check_margins(parse_formula(text, NAMES), ["g"]) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:b + a:g", "a:b and a:g without a.*Add a to it"),
        ("C(b):a + C(b):g", r"without b.*Add C\(b\) to it"),
        ("log(g)", "column 'g' is a category"),
        ("C(a) + curve(a)", "column 'a' is a category"),
    ],
)
def test_margins_that_are_missing(text, message):
    with pytest.raises(ValueError, match=message):
        check_margins(parse_formula(text, NAMES), ["g"])


@pytest.mark.slow
def test_formulaic_is_imported_only_for_a_formula():
    code = (
        "import sys, sklearn_ftest._data.formula.expansion; assert 'formulaic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
