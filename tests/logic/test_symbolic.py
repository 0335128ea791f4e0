"""SymPy expressions in and out."""

import pytest
import sympy
from sympy import Abs, And, Eq, Equivalent, Implies, Max, Mod, Not, Or, Piecewise, Rational, Xor

import logic
from logic.terms import subterms
from tests.logic.formulas import UNDEFINED, Formulas, outcome

x, y, p, q = sympy.symbols("x y p q")
n = sympy.Symbol("n", integer=True)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (Or(And(x > 30, y > 60), x <= 10), "(x > 30 and y > 60) or x <= 10"),
        (Implies(p, Not(q)), "not (p and q)"),
        (Xor(p, q, x > 0), "(p iff q) iff x > 0"),
        (Equivalent(p, q, x > 0), "(p and q and x > 0) or not (p or q or x > 0)"),
        (Abs(x) <= Max(y, Rational(1, 3)), "abs(x) <= max(y, 1/3)"),
        (x > 0.1, "x > 1/10"),
        (x**2 - y >= 0, "x * x >= y"),
        (Eq(Mod(n, -3), -1), "n mod 3 == 2"),
        (sympy.Gt(Piecewise((1, p), (x, True)), y), "if p then y < 1 else x > y"),
    ],
)
def test_an_expression_means_what_its_text_does(expression, text):
    assert logic.implies(expression, text).status == "valid"
    assert logic.implies(text, expression).status == "valid"


def test_what_a_symbol_declares_is_kept():
    assert logic.satisfiable(And(n > 0, n < 1)).status == "unsat"
    assert logic.satisfiable(And(x > 0, x < 1)).status == "sat"
    assert logic.implies(y > sympy.Symbol("t", positive=True), "y > 0").status == "valid"
    assert logic.satisfiable(sympy.Symbol("k", odd=True) > 1).model["k"] % 2 == 1


@pytest.mark.parametrize(
    "expression", [sympy.sin(x) < 1, x < sympy.pi, sympy.sqrt(x) > 1, sympy.Symbol("t") % 2 > 1]
)
def test_what_is_not_exact_is_refused(expression):
    with pytest.raises(logic.FormulaError):
        logic.valid(expression)


def test_text_and_terms_go_out():
    assert logic.to_sympy("x > 1 and not p") == And(x > 1, Not(p))
    assert logic.to_sympy(logic.parse("n / 2 + 1", {"n": "int"})) == n / 2 + 1
    with pytest.raises(logic.FormulaError, match="SymPy has nothing like"):
        logic.to_sympy("slot[0] > 1")


def test_sympy_computes_what_the_evaluator_does():
    compared = 0
    for source in map(Formulas, range(300)):
        term, values = source.formula(2), source.values()
        plain = all(part.sort.kind in ("bool", "int", "real") for part in subterms(term))
        if plain and ":" not in str(term) and (value := outcome(term, values)) != UNDEFINED:
            expression = logic.to_sympy(term)
            known = {symbol: values[symbol.name] for symbol in expression.free_symbols}
            assert bool(expression.subs(known)) is value, term
            assert logic.evaluate(logic.from_sympy(expression), values) is value, term
            compared += 1
    assert compared > 100
