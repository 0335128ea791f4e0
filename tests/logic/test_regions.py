"""Formulas as plain ranges."""

import pytest

from logic.regions import plain_region
from logic.solver import Solver
from logic.terms import FALSE
from tests.logic.formulas import UNDEFINED, Formulas, outcome, read


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        ("((x > 30 and y > 60) or x <= 10) and not x > 30", "x <= 10"),
        ("x > 1 and x > 3 and not x >= 7", "x > 3 and x < 7"),
        ("n >= 2 and not n > 2", "n == 2"),
        ("2 * x + 1 > 4", "x > 1.5"),
        ("(p and x > 1) or (not p and x > 1)", "x > 1"),
        ("x > 1 and x < 0", "false"),
        ("x * x < 4", "x > -2 and x < 2"),
    ],
)
def test_plain_ranges(formula, plain):
    assert str(plain_region(read(formula), Solver())) == plain


def test_what_sympy_gets_wrong_is_not_shown(monkeypatch):
    monkeypatch.setattr("logic.regions.simplified", lambda _: FALSE)
    assert plain_region(read("x * x < 4"), Solver()) is None


def test_a_region_too_long_to_read_is_not_shown():
    assert plain_region(read(" or ".join(f"n == {2 * i}" for i in range(30))), Solver()) is None


def test_a_region_has_the_values_of_its_formula():
    solver, shown = Solver(), 0
    for source in (Formulas(seed, linear=True, ranges=False) for seed in range(60)):
        formula = source.formula(2)
        if region := plain_region(formula, solver):
            shown += 1
            for values in (source.values() for _ in range(10)):
                assert outcome(formula, values) in (outcome(region, values), UNDEFINED), formula
    assert shown > 40
