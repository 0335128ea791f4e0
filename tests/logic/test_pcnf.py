"""Prenex CNF on chosen formulas. For random ones, see test_properties.py."""

import pytest

import logic


def pairs(count):
    return " or ".join(f"(a{i} and b{i})" for i in range(count))


@pytest.mark.parametrize(
    ("formula", "normal"),
    [
        ("(x > 30 and y > 60) or x <= 10", "(x <= 10 or x > 30) and (x <= 10 or y > 60)"),
        ("x <= 10 or (y > 60 and x > 30)", "(x <= 10 or x > 30) and (x <= 10 or y > 60)"),
        ("not (p implies q)", "not q and p"),
        ("p iff q", "(not p or q) and (not q or p)"),
        ("p and (p or q)", "p"),
        ("x > 1 or x <= 1", "true"),
        ("p and false", "false"),
        ("not forall k in int: k > x", "exists k in int: k <= x"),
        ("forall i in 0..n: i < 5", "forall i in int: i < 0 or i < 5 or i > n"),
        ("x > 0 and exists x: x < 0", "exists x_1 in real: x > 0 and x_1 < 0"),
    ],
)
def test_normal_forms(formula, normal):
    assert str(logic.to_pcnf(formula)) == normal


def test_three_pairs_distribute_into_eight_clauses_of_three():
    pcnf = logic.to_pcnf(pairs(3))
    assert [len(clause) for clause in pcnf.clauses] == [3] * 8
    assert pcnf.prefix == pcnf.definitions == ()


def test_thirty_pairs_get_definitions_and_keep_their_meaning():
    pcnf = logic.to_pcnf(pairs(30))
    assert sorted(map(len, pcnf.clauses)) == [2] * 60 + [30]
    assert list(pcnf.prefix) == [("exists", name) for name in pcnf.definitions]
    assert logic.implies(str(pcnf), pairs(30)).status == "valid"
    assert logic.implies(pairs(30), pcnf).status == "valid"


def test_a_definition_does_not_take_a_name_that_is_in_use():
    pcnf = logic.to_pcnf(pairs(30) + " or (d1 and d2)")
    assert {"d1", "d2"} <= {var.name for var in pcnf.term.variables}
    assert len(set(pcnf.definitions)) == 31


def test_thousands_of_definitions_can_be_written():
    assert str(logic.to_pcnf(pairs(2_000))).count("exists") == 2_000


def test_bound_variables_of_one_name_stay_apart():
    pcnf = logic.to_pcnf("(forall x in int: x > 0) | (forall x in int: x <= 0)")
    assert str(pcnf) == "forall x in int: forall x_1 in int: x > 0 or x_1 <= 0"
    assert logic.satisfiable(pcnf).status == "unsat"


def test_a_quantifier_over_an_empty_range_does_not_swallow_its_neighbours():
    assert (
        logic.evaluate(logic.to_pcnf("p and forall i in 1..0: q"), {"p": False, "q": True}) is False
    )
    assert logic.evaluate(logic.to_pcnf("p or exists i in 1..0: q"), {"p": True, "q": True}) is True


@pytest.mark.parametrize(
    "text",
    ["x == 0 or 1 / x != 0", "x != 0 implies x / x == 1", "forall i in 1..99: 200 div i > 1"],
)
def test_a_division_stays_behind_its_guard(text):
    assert logic.valid(str(logic.to_pcnf(text))).status == "valid"
