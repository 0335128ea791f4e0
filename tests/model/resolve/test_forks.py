from dataclasses import replace

from invcheck.model.resolve import resolve
from tests.notations.drawings import arrows_of, found, mermaid_states
from tests.notations.inv.support import document


def resolved(drawing):
    model = resolve([drawing])
    assert model.findings == ()
    [machine] = model.machines.values()
    return machine


def test_a_forks_branches_get_regions():
    machine = resolved(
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
    assert found(resolve([document])) == [("not-understood", 2)]


def test_any_notation_that_is_read_as_drawn_gets_the_regions():
    read = document("machine M {\nstate A, B\nfork f\n[*] -> f\nf -> A\nf -> B\n}")
    read.machines[0] = replace(read.machines[0], lenient=True)
    assert [resolved(read).vertex[state].region for state in "AB"] == ["region1", "region2"]


def test_a_region_waits_at_a_join_in_one_state():
    machine = resolved(
        mermaid_states("""
            state f <<fork>>
            state j <<join>>
            [*] --> f
            f --> A
            f --> C
            A --> B : retry
            A --> j : passed
            B --> j : waived
            C --> j
            j --> Done
        """)
    )
    waiting = machine.vertex["[j#0]"]
    assert (waiting.name, waiting.region) == ("A or B done", machine.vertex["A"].region)
    assert [arrow for arrow in arrows_of(machine) if "j" in arrow] == [
        "A > [j#0] passed",
        "B > [j#0] waived",
        "C > j",
        "j > Done",
        "[j#0] > j",
    ]
