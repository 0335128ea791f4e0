"""cvc5 decides every S → I again, from the SMT-LIB that invcheck writes."""

import cvc5
import pytest

import invcheck
from logic.fold import substitute
from logic.solver import Solver
from logic.solver.smtlib import implication_script, refutation
from tests.logic.formulas import Formulas
from tests.trust.examples import CASES, ROOT, SPECS, name_of

IMPLICATIONS = {"unsat": "valid", "sat": "invalid"}


def second_opinion(premise, goal):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("rlimit-per", "1000000")
    solver.setOption("fmf-bound", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, implication_script(premise, goal), "")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return IMPLICATIONS.get(said.strip(), said)


def zones_of(path):
    report = invcheck.check(path, zones_only=True, effort=100_000)
    return [zone for verdict in report.invariants for zone in verdict.zones]


@pytest.mark.parametrize("path", [*SPECS, ROOT / "specs/room.uml", *CASES], ids=name_of)
def test_cvc5_agrees_on_every_zone(path):
    for zone in zones_of(path):
        assert second_opinion(zone.predicate, zone.goal) == zone.implication, zone


def test_cvc5_tells_the_rooms_invariants_apart():
    zones = zones_of(ROOT / "specs/room.inv")
    assert [second_opinion(zone.predicate, zone.goal) for zone in zones] == ["valid", "invalid"]


def test_cvc5_reads_every_operator_as_z3_does():
    solver, decided = Solver(), 0
    for source in (Formulas(seed, linear=True) for seed in range(100)):
        premise, goal = (substitute(source.formula(2), {}) for _ in range(2))
        refuted, opinion = solver.decide(refutation(premise, goal)), second_opinion(premise, goal)
        if refuted is not None and not opinion.startswith("unknown"):
            assert opinion == ("invalid" if refuted else "valid"), (premise, goal)
            decided += 1
    assert decided > 90
