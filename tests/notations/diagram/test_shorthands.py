from tests.notations.drawings import arrows_of, machine_of, mermaid_states


def test_an_arrow_from_any_state_leaves_each_that_has_none_of_its_own():
    machine = machine_of(mermaid_states("A --> B : go\nB --> A : fail\n* --> Bad : fail"))
    assert arrows_of(machine) == ["A > B go", "B > A fail", "A > Bad fail"]
    assert [state.name for state in machine.states] == ["A", "B", "Bad"]
