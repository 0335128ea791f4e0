from tests.notations.drawings import arrows_of, found, machine_of, mermaid_states


def test_an_arrow_from_any_state_leaves_each_that_has_none_of_its_own():
    machine = machine_of(mermaid_states("A --> B : go\nB --> A : fail\n* --> Bad : fail"))
    assert arrows_of(machine) == ["A > B go", "B > A fail", "A > Bad fail"]
    assert [state.name for state in machine.states] == ["A", "B", "Bad"]


def test_a_forks_branches_get_regions():
    machine = machine_of(
        mermaid_states("""
            state f <<fork>>
            state j <<join>>
            [*] --> Idle
            Idle --> f : go
            f --> Wash
            f --> Dry
            Wash --> Clean : rinse
            Wash --> Idle : abort
            Dry --> [*] : burn
            Clean --> j
            Dry --> j
            j --> Done
        """)
    )
    assert {v.id: (v.parent, v.region) for v in machine.vertices if v.parent} == {
        "Wash": ("[f]", "region1"),
        "Clean": ("[f]", "region1"),
        "Dry": ("[f]", "region2"),
    }
    assert (machine.vertex["[f]"].name, machine.counts) == ("f branches", (5, 10))


def test_branches_that_cannot_be_parted_are_reported():
    document = mermaid_states("state f <<fork>>\nf --> A\nf --> B\nA --> B : on")
    assert found(document) == [("not-understood", 2)]
