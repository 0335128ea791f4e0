"""The enumeration against the marked cases, and the comparison against a wrong answer."""

import pytest

import invcheck
from tests.brute_force.compare import differences
from tests.brute_force.random_models import resolved
from tests.brute_force.verdicts import decide
from tests.test_cases import CASES, marks_in

FINITE = {
    "core/dhcp", "core/methods_as_messages", "core/no_silent_pass", "core/zone_boundaries",
    "machines/choice_and_junction", "machines/completion", "machines/deferral",
    "machines/fork_join_submachine", "machines/history", "machines/order_of_actions",
    "machines/priority", "machines/regions_in_any_order", "machines/silent_steps",
    "scenarios/alternatives", "scenarios/crossing", "scenarios/loops", "scenarios/modes",
    "scenarios/neg_and_assert", "scenarios/parallel", "scenarios/the_machine_chooses",
    "scenarios/timers", *(f"generated/{number:03}" for number in range(1, 41)),
}  # fmt: skip
CASE = {f"{case.parent.name}/{case.stem}": case for case in CASES}


@pytest.mark.parametrize("name", sorted(FINITE))
def test_the_enumeration_gives_the_marked_answers(name):
    marked = {(what, line) for _, line, what in marks_in(CASE[name])[0]}
    answers = decide(resolved(CASE[name].read_text(encoding="utf-8")))
    found = {each for each in answers.verdicts if each[0] != "violated"}
    for rule, lines in answers.findings:
        places = {(rule, line) for line in lines}
        found |= places & marked or places
    assert found == marked


def test_a_wrong_report_is_a_disagreement():
    case = CASE["scenarios/loops"]
    longer = case.read_text(encoding="utf-8").replace("loop (1, 3)", "loop (1, 2)")
    assert differences(decide(resolved(longer)), invcheck.check(case)) == [
        ("enumeration", "proved-by-zone", 15),
        ("invcheck", "state-invariant", 15),
        ("invcheck", "violated", 15),
    ]
