"""The functions that `logic` offers."""

import pickle
from fractions import Fraction

import pytest

import logic
from logic.sorts import Table

WHOLE = {"n": "int"}
ROOM = "(x > 30 and y > 60) or x <= 10"


def test_an_invalid_implication_has_a_round_counter_model():
    result = logic.implies(logic.parse(ROOM), "x > 30")
    assert (result.status, result.counter_model) == ("invalid", {"x": 0, "y": 0})


def test_a_valid_one_has_none():
    result = logic.implies(ROOM, "x > 30 or x <= 10")
    assert (result.status, result.counter_model) == ("valid", None)


def test_numbers_are_real_unless_declared_or_used_as_whole():
    assert logic.satisfiable("2 * n == 1").model == {"n": Fraction(1, 2)}
    assert logic.satisfiable("2 * n == 1", types=WHOLE).status == "unsat"
    assert logic.satisfiable("2 * n == 1 and n mod 1 == 0").status == "unsat"
    assert logic.satisfiable(logic.parse("2 * n == 1", WHOLE)).status == "unsat"


@pytest.mark.parametrize("result", [logic.valid("x > 0"), logic.satisfiable("x > 0")], ids=repr)
def test_a_result_has_no_truth_value_and_can_be_pickled(result):
    with pytest.raises(TypeError, match="no truth value"):
        bool(result)
    assert pickle.loads(pickle.dumps(result)).status == result.status


@pytest.mark.parametrize(
    ("formula", "types", "status"),
    [
        ("n >= 0 and n <= 9", {"n": "int in 0..9"}, "valid"),
        ("slot[i] <= 9", {"slot": "map<int, int in 0..9>"}, "valid"),
        ("i == j implies slot[i] == slot[j]", None, "valid"),
        ("slot[i] == slot[j]", None, "invalid"),
        ("s == 'a' implies s != 'b'", None, "valid"),
        ("forall k in int: s == 'a' implies s != 'b'", None, "valid"),
        ("s == 'a' or s == 'b'", None, "invalid"),
        ("exists k in int: n == 2 * k or n == 2 * k + 1", WHOLE, "valid"),
        ("exists k in int: n == 2 * k", WHOLE, "invalid"),
        ("exists n in 0..n: n == 5", WHOLE, "invalid"),
        ("n < 5 implies forall n in 0..n: n < 5", WHOLE, "valid"),
        ("x * x >= 0", None, "valid"),
        ("x != 0 implies x / x == 1", None, "valid"),
        ("ite > 0 or distinct <= 0 or ite != distinct", None, "valid"),
        (
            "a[0] == b[0] and a[1] == b[1] iff a == b",
            dict.fromkeys("ab", "map<int in 0..1, int in 0..3>"),
            "valid",
        ),
        ("a[true] == b[true] implies a == b", dict.fromkeys("ab", "map<bool, int>"), "invalid"),
    ],
)
def test_validity(formula, types, status):
    result = logic.valid(formula, types)
    assert result.status == status
    if status == "invalid":
        assert logic.evaluate(formula, result.counter_model, types) is False


def test_a_zero_divisor_makes_no_witness():
    assert logic.satisfiable("5 / x == 9 and x == 0").status == "unsat"
    assert logic.satisfiable("5 / x == 9").model == {"x": Fraction(5, 9)}
    assert logic.valid("5 / x == 5 / x").counter_model == {"x": 0}
    with pytest.raises(logic.DivisionByZero):
        logic.evaluate("5 / x == 9", {"x": 0})


@pytest.mark.parametrize(
    "formula", ["not (x != 0 and 1 / x > 0)", "x == 0 or 1 / x > 0", "x != 0 implies 1 / x > 0"]
)
def test_a_divisor_is_guarded_from_the_left(formula):
    assert logic.evaluate(formula, {"x": 0}) is True
    assert logic.implies("x == 0", formula).status == "valid"


def test_a_long_row_of_divisions_is_read_in_order():
    row = [f"n - {i} != 0 and 6 / (n - {i}) <= 6" for i in range(1_000)]
    assert logic.implies("n == 700", f"not ({' and '.join(row)})", WHOLE).status == "valid"
    row[700] = "6 / (n - 700) <= 6 and n != 700"
    assert logic.implies("n == 700", f"not ({' and '.join(row)})", WHOLE).status == "invalid"


@pytest.mark.parametrize(
    ("a", "b", "quotient", "remainder"),
    [(7, 2, 3, 1), (-7, 2, -4, 1), (7, -2, -3, 1), (-7, -2, 4, 1)],
)
def test_whole_division_is_euclidean_everywhere(a, b, quotient, remainder):
    claim = f"a div b == {quotient} and a mod b == {remainder} and a div b * b + a % b == a"
    assert logic.evaluate(claim, {"a": a, "b": b}) is True
    assert logic.implies(f"a == {a} and b == {b}", claim).status == "valid"


def test_evaluate_takes_floats_as_written_and_maps():
    assert logic.evaluate("3 * x", {"x": 0.1}) == Fraction(3, 10)
    assert logic.evaluate("slot[1] + slot[2]", {"slot": Table(5).put(2, 7)}) == 12


def test_evaluate_asks_the_solver_about_what_it_cannot_list():
    assert logic.evaluate("exists k in int: n == 2 * k", {"n": 4}) is True
    assert logic.evaluate("forall i, j in 0..99999: i + j < n", {"n": 199_998}) is False


def test_a_maps_entries_are_round_too():
    slot = logic.satisfiable("slot[0] > 0 and slot[1] > 0 and slot[2] < slot[0]").model["slot"]
    assert [slot.get(key) for key in range(3)] == [1, 1, 0]


def test_an_irrational_model():
    assert logic.satisfiable("x * x == 2 and x > 0").model["x"].decimal == "1.414213…"


def test_numbers_grow_past_what_python_will_print():
    huge = " * ".join(["1e999"] * 5)
    assert logic.satisfiable(f"x + y == {huge} and y == 0").model == {"x": 10**4995, "y": 0}
    assert logic.valid(f"x < {huge}").counter_model == {"x": 10**4995}


@pytest.mark.parametrize(("effort", "status"), [(0, "unknown"), (50, "unknown"), (10**12, "valid")])
def test_a_spent_budget_is_unknown(effort, status):
    pigeons = [f"p{i}" for i in range(6)]
    shared = " or ".join(f"{a} == {b}" for at, a in enumerate(pigeons) for b in pigeons[:at])
    assert (
        logic.valid(shared, dict.fromkeys(pigeons, "int in 1..5"), effort=effort).status == status
    )


@pytest.mark.parametrize(
    ("formula", "types", "message"),
    [
        ("x + 1", None, "where a condition is needed"),
        ("p and p > 1", None, "`p` is a condition, where a number is needed"),
        ("x mod 2 == 0", {"x": "real"}, "`x` is a real, where an int is needed"),
        ("s == 1", {"s": "string"}, "`s` is a string, but `1` is an int"),
        ("x[0] > 1", {"x": "int"}, "`x` is not a map"),
        ("maxx(x, 1) > 0", None, "unknown function `maxx`"),
        ("x > 0", {"x": "integer"}, "unknown type `integer`"),
    ],
)
def test_type_errors(formula, types, message):
    with pytest.raises(logic.FormulaError, match=message):
        logic.valid(formula, types)


def test_what_is_no_formula_is_a_type_error():
    with pytest.raises(TypeError, match="text, a term or a SymPy expression"):
        logic.valid(None)


def test_a_python_class_is_no_type():
    with pytest.raises(TypeError, match="a type is text"):
        logic.satisfiable("x > 0", types={"x": int})
