"""The rules for systems."""

import re

import pytest

from benchmarks.cases.systems import ring
from invcheck.api import check, load
from invcheck.checks.systems import check_system
from invcheck.report.wording import run_lines
from invcheck.search.systems.bounds import may_overflow
from invcheck.search.systems.stepping import Stepping
from invcheck.search.systems.survey import searched
from logic.solver import Solver
from tests.search.systems.support import CASES, MODELS, wiring_of, written

MODEL = load(MODELS / "rules.inv")
LINES = (MODELS / "rules.inv").read_text().splitlines()


def marks(span):
    return sorted(re.findall(r"[\w-]+", LINES[span.line - 1].partition("//~")[2]))


@pytest.mark.parametrize("name", MODEL.systems)
def test_findings_and_verdicts_match_the_marks(name):
    system = MODEL.systems[name]
    found = check_system(system, MODEL.machines, Solver())
    assert sorted(f.rule for f in found.findings if f.span == system.span) == marks(system.span)
    assert [[v.verdict] for v in found.verdicts] == [marks(i.span) for i in system.invariants]
    assert not found.faults


def test_a_deadlock_names_all_who_get_stuck():
    (found,) = (f for f in check(CASES / "philosophers.inv").findings if f.rule == "deadlock")
    assert found.message == "in Symmetric, a, b, f and g can get stuck for ever"
    assert found.details[0] == ("a", "is WantsSecond, and waits for `granted`")


def test_each_step_names_its_object_even_if_only_one_moves():
    (found,) = check(CASES / "overflow.inv").findings
    assert run_lines(found.trace)[-2:] == ["source: Ready ─tick→ Ready", "source → sink: item"]


@pytest.mark.parametrize(("queue", "doubtful"), [(3, []), (2, [1, 3, 5])])
def test_counting_finds_the_true_bound_of_the_forks(queue, doubtful, tmp_path):
    text = ring(3, ordered=True).replace("system Table {", f"system Table {{\nqueue {queue}")
    path = written(tmp_path, text)
    graph = searched(Stepping.of(wiring_of(path), Solver()).reduced(), 10_000)
    assert sorted(may_overflow(graph, Solver())) == doubtful
    assert {found.rule for found in check(path).findings} == set(
        ["queue-overflow"][: len(doubtful)]
    )
