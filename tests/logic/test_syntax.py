"""How formulas and types are read, and what is said of those that cannot be."""

from fractions import Fraction

import pytest

import logic
from logic.limits import MOST_CHARACTERS, MOST_DEPTH, MOST_DIGITS
from logic.sorts import BOOL, INT, STRING, Sort
from logic.syntax import parse, parse_sort


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a or b and not c", "a or (b and (not c))"),
        ("a implies b implies c", "a implies (b implies c)"),
        ("a iff b implies c or d", "a iff (b implies (c or d))"),
        ("a <-> b -> c => d || e && !f", "a iff b implies c implies d or e and not f"),
        ("∀ x: ∃ y: ¬a ∧ x ≤ y ∨ x ≥ y → x ≠ y ↔ b", "forall x: exists y: "
         "((((not a and x <= y) or x >= y) implies x != y) iff b)"),
        ("x = 1 and y <> 2", "x == 1 and y != 2"),
        ("not x > 1", "not (x > 1)"),
        ("10 < x <= 30", "10 < x and x <= 30"),
        ("x in 1..n + 1", "x >= 1 and x <= n + 1"),
        ("a - b * c % d", "a - ((b * c) mod d)"),
        ("a / b / c", "(a / b) / c"),
        ("a and forall i: b or c", "a and (forall i: (b or c))"),
        ("1 + if a then 2 else 3 + 4", "1 + (if a then 2 else (3 + 4))"),
        ("forall i, j in 0..3: i < j", "forall i in 0..3: forall j in 0..3: i < j"),
        ("-slot[i][j]", "-((slot[i])[j])"),
        ("x > 0x10 and s == 'on'", 'x > 16 and s == "on"'),
    ],
)  # fmt: skip
def test_spellings_and_precedence(written, meant):
    assert parse(written) is parse(meant)


def test_no_keyword_is_found_inside_a_name():
    guard = "not_ready&&order>0"
    assert {var.name for var in parse(guard).variables} == {"not_ready", "order"}
    assert logic.evaluate(guard, {"not_ready": True, "order": 1}) is True
    names = ["android", "iffy", "index", "division", "mode", "existsAlready", "thence", "oré"]
    assert [var.name for var in parse(" + ".join(names)).args] == names


def test_numbers_are_exact():
    assert logic.evaluate("0.1 + 0.2 == 0.3", {}) is True
    assert logic.evaluate("1e-3 + 1/3", {}) == Fraction(1003, 3000)
    assert logic.evaluate("9007199254740993 - 9007199254740992", {}) == 1


@pytest.mark.parametrize(
    ("text", "offset", "message"),
    [
        ("", 0, "a formula is missing"),
        ("x >", 3, "the formula ends too soon"),
        ("(x > 1", 6, "the formula ends too soon"),
        ("x order", 2, "expected an operator, not `order`"),
        ("x > and y", 4, "expected a value, not `and`"),
        ("x # 1", 2, "`#` has no meaning in a formula"),
        ("abs(x, y)", 0, "`abs` takes one number"),
        ("1 + min(x)", 4, "`min` takes two numbers or more"),
    ],
)
def test_a_syntax_error_has_its_place(text, offset, message):
    with pytest.raises(logic.FormulaError) as error:
        parse(text)
    assert (error.value.offset, error.value.message) == (offset, message)


@pytest.mark.parametrize(
    ("text", "sort"),
    [
        ("int in -3..3", Sort("int", -3, 3)),
        ("real in 0.5..2 * 3", Sort("real", Fraction(1, 2), 6)),
        (
            "map<string, map<int, bool>>",
            Sort("map", parts=(STRING, Sort("map", parts=(INT, BOOL)))),
        ),
    ],
)
def test_types(text, sort):
    assert parse_sort(text) == parse_sort(str(sort)) == sort


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int in 5..1", "the range 5..1 is empty"),
        ("int in 0..1.5", "must be whole numbers"),
        ("int in 0..n", "must be whole numbers"),
        ("int in 0..1/0", "must be whole numbers"),
        ('real in -""..1', "must be numbers"),
        ("real in true + true..3", "must be numbers"),
        ("bool in 0..1", "only `int` and `real` take a range"),
        ("list<int, int>", "write a map's type as"),
        ("map<map<int, int>, int>", "cannot be the key"),
    ],
)
def test_bad_types(text, message):
    with pytest.raises(logic.FormulaError, match=message):
        parse_sort(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x" + " " * MOST_CHARACTERS + "> 0", "longer than 1,000,000 characters"),
        ("x > " + "9" * (MOST_DIGITS + 1), "more than 1,000 digits"),
        ("not " * MOST_DEPTH + "x", "nested more than 1,200"),
        ("exists k: x == " + "2 * " * 30_000 + "k", "nested more than 1,200"),
        ("exists k in int in 0.." + "2 * " * 30_000 + "2: k > 0", "nested more than 1,200"),
        ("forall k: " * 30_000 + "k > 0", "nested more than 1,200"),
    ],
    ids=["length", "digits", "depth", "depth of a body", "depth of a range", "quantifiers"],
)
def test_a_formula_past_a_limit_is_refused(text, message):
    with pytest.raises(logic.FormulaError, match=message):
        parse(text)
