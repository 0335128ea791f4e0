import pytest

from logic.limits import MOST_CHARACTERS, MOST_DEPTH, MOST_DIGITS
from tests.notations.drawings import (
    arrows_of,
    found,
    machine_of,
    mermaid_sequence,
    mermaid_states,
    plantuml,
)

FORMULAS = {
    "deep": "not " * (MOST_DEPTH + 1) + "ready",
    "long": "a" * MOST_CHARACTERS + " and b",
    "digits": f"odd({'1' * (MOST_DIGITS + 1)})",
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
@pytest.mark.parametrize(
    ("read", "line"),
    [
        (plantuml, "state A : where %s"),
        (plantuml, r"state A : waits\nwhere %s"),
        (plantuml, "[*] --> A : go [%s]"),
        (mermaid_states, "A : {%s}"),
        (mermaid_states, "note left of A : where %s"),
        (mermaid_sequence, "Note over a: Given %s"),
        (mermaid_sequence, "Note over a: invariant: %s"),
        (mermaid_sequence, "opt %s\na->>b: m\nend"),
    ],
)
def test_a_formula_past_a_limit_is_an_error(read, line, formula):
    document = read(line % formula)
    assert found(document) == [("input", 2)]
    assert (document.machines, document.scenarios) == ([], [])


def test_long_words_are_still_words():
    words = " ".join(["very long"] * MOST_DIGITS)
    machine = machine_of(plantuml(f"[*] --> A : go [{words}]\nA : where {words}"))
    assert arrows_of(machine) == [f'[initial] > A go ["{words}"]']
    assert machine.vertex["A"].predicates == ()
