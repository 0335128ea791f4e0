"""The solver's answers against a full listing, on random systems whose numbers have no range."""

import re
from collections import Counter

import invcheck
from invcheck.search import reach
from invcheck.search.systems.arguing import argued_about
from invcheck.search.systems.goals import Stuck
from invcheck.search.systems.sightings import sightings
from invcheck.search.systems.stepping import Stepping
from invcheck.search.systems.survey import searched, survey_of
from logic.solver import Solver
from tests.search.systems.support import random_ring, random_system, wiring_of, written


def compare(generator, seeds, folder):
    seen = Counter()
    for seed in seeds:
        text = re.sub(r"var n: int in \S+", "var n: int", generator(seed))
        solver = Solver()
        full = searched(Stepping.of(wiring_of(written(folder, text)), solver), 150)
        if not (full.finished and (argued := argued_about(full, solver))):
            continue
        listed = set(sightings(survey_of(full), solver))
        stuck = {goal for goal in listed if isinstance(goal, Stuck)}
        shown = {goal for goal in argued.runs if isinstance(goal, Stuck)}
        assert set(argued.runs) - shown <= listed, seed
        assert listed - stuck <= {*argued.runs, *argued.open}, seed
        assert not (stuck and argued.never_stuck), seed
        assert stuck or not shown, seed
        seen.update(compared=1, free=argued.never_stuck, stuck=len(shown), runs=len(argued.runs))
    return seen


def test_the_solver_agrees_with_the_listing(tmp_path, monkeypatch):
    monkeypatch.setattr(reach, "_GLANCE", 30)
    monkeypatch.setattr(reach, "SHORT_SEARCH", 200)
    seen = compare(random_system, range(25), tmp_path) + compare(random_ring, range(15), tmp_path)
    assert all(seen[kind] for kind in ("free", "stuck", "runs")), seen


def test_a_faulty_machine_that_only_new_makes_is_an_input_error(tmp_path):
    text = """
        machine Kid { state I; [*] -> I; I -> I : die / oops := 1 }
        machine Mum { var k: Kid = none; state I, W; [*] -> I; I -> W : go / k := new Kid }
        system S { object m: Mum }
    """
    (found,) = invcheck.check(written(tmp_path, text.replace("; ", "\n"))).findings
    assert (found.rule, "oops" in found.message) == ("input", True)
