"""The reduced search against the full one, on random systems."""

from collections import Counter

from invcheck.api import check, load
from invcheck.checks.systems import SystemRules, check_system
from invcheck.search.systems import survey
from invcheck.search.systems.foremost import searched_foremost
from invcheck.search.systems.stepping import Stepping
from invcheck.search.systems.survey import searched, survey_of
from invcheck.semantics.wiring import Wiring
from logic.solver import Solver
from tests.search.systems.support import random_ring, random_system, written

ENDS_BEFORE_THE_DROP = """\
machine A {
  state A0, A1
  [*] -> A0 : / send self.go; send self.junk
  A0 -> A1 : go / send b.p; send b.p; send b.p
  A0 -> A0 : junk
}
machine B {
  state B0
  [*] -> B0
  B0 -> B0 : p
}
system S {
  object a: A
  object b: B
  queue 2
}
"""


def verdicts(found):
    return {f.rule for f in (*found.findings, *found.faults)}, [v.verdict for v in found.verdicts]


def incidents(graph):
    return {incident[:3] for incident in graph.incidents}


def arrows(graph):
    return {(seat, move.arrows) for seat, move in graph.moves}


def compare(generator, seeds, folder):
    """How often each rule came up, and how many searches the reduction made smaller."""
    seen, solver = Counter(), Solver()
    for seed in seeds:
        model = load(written(folder, generator(seed)))
        system = model.systems["Random"]
        wiring = Wiring(system, model.machines)
        full = searched(Stepping.of(wiring, solver), 3_000)
        if not full.finished:
            continue
        expected = verdicts(SystemRules(survey_of(full), solver).all())
        assert verdicts(check_system(system, model.machines, solver)) == expected, seed
        reduced = searched(Stepping.of(wiring, solver).reduced(), 30_000)
        if "queue-overflow" not in expected[0]:
            unguided = searched(Stepping.of(wiring, solver), 0)
            foremost = searched_foremost(unguided, 30_000) or reduced
            for graph in (reduced, foremost):
                assert verdicts(SystemRules(survey_of(graph), solver).all()) == expected, seed
                assert incidents(graph) == incidents(full), seed
                assert arrows(graph) == arrows(full), seed
            seen["smaller still"] += len(foremost.states) < len(reduced.states)
        elif not any(incident.kind == "overflow" for incident in reduced.incidents):
            seen["hidden overflow"] += 1
        seen.update([*expected[0], *expected[1], "compared"])
        seen["smaller"] += len(reduced.states) < len(full.states)
    return seen


def test_the_reduced_search_agrees_with_the_full_one(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_FEW_STATES", 1)
    seen = compare(random_system, [*range(60), 124], tmp_path)
    kinds = "deadlock", "lost-message", "queue-overflow", "proved", "violated", "smaller"
    assert all(seen[kind] for kind in (*kinds, "hidden overflow")), seen


def test_moves_that_go_first_hide_nothing_in_rings(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_FEW_STATES", 1)
    seen = compare(random_ring, range(100), tmp_path)
    kinds = "deadlock", "lost-message", "out-of-range", "proved", "violated", "smaller still"
    assert all(seen[kind] for kind in kinds), seen


def test_nothing_is_lost_after_the_step_that_ends_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_FEW_STATES", 1)
    (found,) = check(written(tmp_path, ENDS_BEFORE_THE_DROP)).findings
    assert found.rule == "queue-overflow"
    assert not any("junk" in step.text for step in found.trace)
