from pathlib import Path

import pytest

import invcheck
import logic

SPECS = Path(__file__).parent.parent / "specs"
CASES = Path(__file__).parent / "cases"


@pytest.fixture(scope="module")
def room():
    return invcheck.load(SPECS / "room.inv").machines["Room"]


def test_a_report_has_findings_and_verdicts(capsys):
    report = invcheck.check(SPECS / "room.inv")
    assert not report.ok
    assert [(found.rule, found.span.line) for found in report.findings] == [("state-invariant", 16)]
    assert [verdict.verdict for verdict in report.invariants] == ["proved", "violated"]
    assert report.findings[0].counter_model["room.x"] <= 10
    assert capsys.readouterr() == ("", "")


def test_a_report_cannot_pass_for_true():
    with pytest.raises(TypeError, match=r"\.ok"):
        bool(invcheck.check(SPECS / "room.inv"))


def test_a_loaded_model_can_be_checked():
    assert invcheck.check(invcheck.load(SPECS / "window.inv")).ok


@pytest.mark.parametrize(
    ("state", "guard", "status"),
    [
        ("Uncomfortable", "x > 20 and x < 25", "unsat"),
        ("Comfortable", "x > 20 and x < 25", "sat"),
        ("Comfortable", "Uncomfortable", "unsat"),
        ("Comfortable", "5 / (x - x) == 9", "unsat"),
    ],
)
def test_a_guard_is_judged_within_its_state(room, state, guard, status):
    assert invcheck.guard_satisfiable(room, state, guard).status == status


@pytest.mark.parametrize(("state", "guard"), [("Cosy", "x > 1"), ("Comfortable", "z > 1")])
def test_unknown_names_are_errors(room, state, guard):
    with pytest.raises(logic.FormulaError):
        invcheck.guard_satisfiable(room, state, guard)


def test_load_raises_where_check_reports():
    with pytest.raises(invcheck.InputError, match="tmep"):
        invcheck.load(CASES / "core" / "bad_name.inv")
    assert invcheck.check(CASES / "core" / "bad_name.inv").status == 2


def test_a_search_that_gives_out_is_no_pass(tmp_path):
    (tmp_path / "collatz.inv").write_text(
        "machine M {\n var n: int\n var steps: int = 0\n state S where n > 0\n [*] -> S\n"
        " S -> S : e / n := if n mod 2 == 0 then n div 2 else 3 * n + 1; steps += 1\n}\n"
        "scenario Long {\n lifeline m: M(n = 27)\n loop { -> m : e }\n"
        " invariant m: steps < 100000 or n <= 4\n}"
    )
    report = invcheck.check(tmp_path, effort=100_000)
    assert [verdict.verdict for verdict in report.invariants] == ["unknown"]
    assert report.status == 3
    assert "states were searched" in str(report)
