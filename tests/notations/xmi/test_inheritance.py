from tests.notations.xmi.support import (
    arrow,
    behavior,
    constraint,
    element,
    load,
    machine,
    messages_of,
    on,
    region,
    shown_actions,
    state,
)

BASE = machine(
    region(
        state("A"),
        state("B", behavior("entry", "hum()")),
        arrow("A", "B", on("go") + behavior("effect", "click()")),
        start="A",
    ),
    name="Base",
)


def derived(folder, *parts):
    own = element("region", "Region", "own", "".join(parts), extendedRegion="regionA")
    extending = element(
        "packagedElement",
        "StateMachine",
        "Derived",
        own,
        name="Derived",
        extendedStateMachine="Base",
    )
    model = load(folder, BASE + extending)
    assert not model.findings
    assert model.machines["Base"].counts == (2, 2)
    return model.machines["Derived"]


def events(read):
    return [(t.source, *(e.name for e in t.triggers), *t.targets) for t in read.transitions[1:]]


def test_a_machine_adds_to_the_one_that_it_extends(tmp_path):
    read = derived(tmp_path, state("C"), arrow("B", "C", on("more")))
    assert events(read) == [("A", "go", "B"), ("B", "more", "C")]
    assert {v.region for v in read.vertices} == {""}
    assert read.counts == (3, 1)


def test_a_redefined_state_keeps_its_transitions_and_what_it_does_not_replace(tmp_path):
    inside = constraint("stateInvariant", "x > 0") + region(state("Deep"), start="Deep")
    read = derived(tmp_path, element("subvertex", "State", "newB", inside, redefinedState="B"))
    assert sorted(v.id for v in read.states) == ["A", "B", "B.Deep"]
    assert ("A", "go", "B") in events(read)
    assert shown_actions(read.vertex["B"].entry) == "call hum"
    assert [p.text for p in read.vertex["B"].predicates] == ["x > 0"]


def test_a_redefined_transition_takes_the_place_of_the_old(tmp_path):
    read = derived(tmp_path, state("C"), arrow("A", "C", on("run"), redefinedTransition="A-B"))
    assert events(read) == [("A", "run", "go", "C")]
    assert shown_actions(read.transitions[-1].actions) == "call click"


def test_parts_in_other_files_are_reported(tmp_path):
    base, part = '<extendedStateMachine href="gone.uml#m"/>', '<subvertex href="gone.uml#s"/>'
    model = load(tmp_path, machine(base, region(state("A"), part, start="A")))
    assert messages_of(model, "not-understood") == [
        "the machine that this one extends is in a file that is not at hand",
        "this part of the machine is kept in another file",
    ]
