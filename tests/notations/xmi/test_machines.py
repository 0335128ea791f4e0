import pytest

from invcheck.model.source import Else, Prose
from tests.notations.xmi.support import (
    a_class,
    arrow,
    attribute,
    body,
    constraint,
    element,
    export,
    load,
    machine,
    messages_of,
    on,
    pseudo,
    region,
    state,
)


def two_states(inside="", **attributes):
    return machine(region(state("A"), state("B"), arrow("A", "B", inside, **attributes), start="A"))


def last_arrow(model, name="Machine"):
    return model.machines[name].transitions[-1]


def by_event(key):
    return element("trigger", "Trigger", "", event=key)


def signal(name, inside=""):
    event = element("packagedElement", "SignalEvent", f"{name}Event", name="Other", signal=name)
    return element("packagedElement", "Signal", name, inside, name=name) + event


def test_regions_and_pseudostates_keep_their_places(tmp_path):
    left = region(state("L"), pseudo("h", "deepHistory"), start="L")
    outer = state(
        "Both", left + region(state("R"), start="R") + pseudo("out", "exitPoint", "connectionPoint")
    )
    model = load(tmp_path, machine(region(outer, start="Both")))
    places = {v.name: (v.kind, v.parent, v.region) for v in model.machines["Machine"].vertices}
    assert places["L"] == ("state", "Both", "Region")
    assert places["R"] == ("state", "Both", "Region (2)")
    assert places["h"] == ("deep history", "Both", "Region")
    assert places["out"] == ("exitpoint", "Both", "")
    assert model.machines["Machine"].counts == (3, 3)


def test_a_trigger_is_named_by_its_signal_and_takes_the_special_kinds_of_it(tmp_path):
    special = signal("fire", '<generalization general="alarm"/>')
    alarm = signal("alarm", attribute("level", "Integer"))
    guard = constraint("guard", "level > 2")
    model = load(tmp_path, two_states(by_event("alarmEvent") + guard) + alarm + special)
    triggers = last_arrow(model).triggers
    assert [(t.name, t.parameters) for t in triggers] == [
        ("alarm", ("level",)),
        ("fire", ("level",)),
    ]
    assert [(v.name, v.sort.kind) for v in last_arrow(model).guard.term.variables] == [
        ("level", "int")
    ]
    assert not model.machines["Machine"].variables


@pytest.mark.parametrize(
    ("kind", "inside", "expected"),
    [
        (
            "TimeEvent",
            '<when><expr xmi:type="uml:LiteralString" value="6 s"/></when>',
            ("after", "6 s"),
        ),
        ("ChangeEvent", f"<changeExpression>{body('x > 3')}</changeExpression>", ("when", "x > 3")),
        (
            "ChangeEvent",
            f"<changeExpression>{body('it rains')}</changeExpression>",
            ("optional", "when(it rains)"),
        ),
        ("CallEvent", '<operation xmi:idref="open"/>', ("event", "open")),
        ("AnyReceiveEvent", "", ("event", "Named")),
    ],
)
def test_kinds_of_event(tmp_path, kind, inside, expected):
    event = element("packagedElement", kind, "event", inside, name="Named")
    door = a_class("Door", element("ownedOperation", "Operation", "open", name="open"))
    (trigger,) = last_arrow(load(tmp_path, two_states(by_event("event")) + event + door)).triggers
    assert trigger[:2] == expected


def test_any_event_takes_those_that_its_state_does_not_name(tmp_path):
    anything = element("packagedElement", "AnyReceiveEvent", "any")
    arrows = arrow("A", "A", by_event("aEvent")), arrow("A", "B", by_event("any"))
    states = machine(region(state("A"), state("B"), *arrows, start="A"))
    model = load(tmp_path, states + anything + signal("a") + signal("b"))
    assert [trigger.name for trigger in last_arrow(model).triggers] == ["b"]


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        (constraint("guard", "self.n <> 3 implies n = 4", "OCL"), "n != 3 implies n == 4"),
        (
            constraint("guard", "if n > 0 then n else 0 endif < 9 -- small"),
            "(if n > 0 then n else 0) < 9",
        ),
        (constraint("guard", "self.oclIsInState(A)"), '"@A"'),
        (constraint("guard", "mode = Mode::eco"), "mode == eco"),
        (constraint("guard", "return this->n > 1 && !(n == 5);", "C++"), "n > 1 and not n == 5"),
        ('<guard><specification body="[n &gt; 1]"/></guard>', "n > 1"),
        ('<guard specification="n &gt; 1"/>', "n > 1"),
        ('<guard><specification xmi:type="uml:LiteralBoolean"/></guard>', "false"),
        ('<guard><specification body=""/></guard>', None),
        (constraint("guard", "else"), Else),
        (constraint("guard", "the card is valid"), Prose),
        (constraint("guard", "items->size() > 0", "OCL"), Prose),
        (constraint("guard", "n / 2 == 1", "Java"), Prose),
    ],
)
def test_guards(tmp_path, guard, expected):
    literals = '<ownedLiteral name="eco"/><ownedLiteral name="boost"/>'
    modes = element("packagedElement", "Enumeration", "Mode", literals, name="Mode")
    mode = element("ownedAttribute", "Property", "mode", name="mode", type="Mode")
    model = load(tmp_path, a_class("C", attribute("n", "Integer"), mode, two_states(guard)) + modes)
    read = last_arrow(model, "C").guard
    if isinstance(expected, str):
        assert str(read.term) == expected
    else:
        assert (read and type(read)) is expected


def test_attributes_of_the_class_and_its_parents_are_variables(tmp_path):
    parent = a_class("Device", attribute("on", "Boolean", "true"))
    several = attribute("log", "Integer").replace("<type", '<upperValue value="*"/><type')
    own = attribute("limit", "Integer", "3", isReadOnly="true"), attribute("x", "Real"), several
    child = a_class("Oven", '<generalization general="Device"/>', *own, two_states())
    oven = load(tmp_path, parent + child).machines["Oven"]
    assert [
        (v.name, v.sort.kind, v.initial and v.initial.text, v.constant) for v in oven.variables
    ] == [
        ("limit", "int", "3", True),
        ("x", "real", None, False),
        ("on", "bool", "true", False),
    ]
    assert oven.free == {"x"}


def test_an_invariant_in_words_is_reported_and_a_formula_is_the_predicate(tmp_path):
    hot, odd = constraint("stateInvariant", "x > 30"), constraint("stateInvariant", "isSorted(x)")
    model = load(tmp_path, machine(region(state("A", hot), state("B", odd), start="A")))
    assert [[p.text for p in v.predicates] for v in model.machines["Machine"].states] == [
        ["x > 30"],
        [],
    ]
    assert messages_of(model, "not-understood") == [
        "the invariant `isSorted(x)` is no formula that we read"
    ]


def test_deferral_is_read_in_both_forms(tmp_path):
    deferring = state("A", '<deferrableTrigger name="a"/>')
    written_out = arrow("A", "A", on("b") + '<effect name="defer"/>', kind="internal")
    read = load(tmp_path, machine(region(deferring, written_out, start="A"))).machines["Machine"]
    assert read.vertex["A"].defers == ("a", "b")
    assert len(read.transitions) == 1


@pytest.mark.parametrize(("tool", "local"), [("", True), ("Enterprise Architect", False)])
def test_local_is_believed_of_all_tools_but_one(tmp_path, tool, local):
    outer = state("Outer", region(state("Inner"), start="Inner"))
    states = machine(region(outer, arrow("Outer", "Inner", on("e"), kind="local"), start="Outer"))
    (written,) = (
        t for t in load(tmp_path, states, tool).machines["Machine"].transitions if t.triggers
    )
    assert written.local is local


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("coin [n > 0]", ["coin"]),
        ("Transition3", []),
        ("AToB", []),
        ("from A -> B", []),
        ("AbortBatch", ["AbortBatch"]),
    ],
)
def test_a_machine_with_no_trigger_has_its_events_in_the_names(tmp_path, name, events):
    assert [t.name for t in last_arrow(load(tmp_path, two_states(name=name))).triggers] == events


def test_a_connection_point_leads_into_the_submachine(tmp_path):
    door = pseudo("door", "entryPoint", "connectionPoint")
    inner = machine(door, region(state("Deep"), arrow("door", "Deep")), name="Inner")
    holder = state("B", '<connection xmi:id="use" entry="door"/>', submachine="Inner")
    outer = machine(region(state("A"), holder, arrow("A", "use", on("e")), start="A"))
    read = load(tmp_path, outer + inner).machines["Machine"]
    assert [t.targets for t in read.transitions[1:]] == [("B.door",), ("B.Deep",)]


def test_a_submachine_may_lie_in_a_file_beside_and_have_the_same_name(tmp_path):
    holder = state("A", '<submachine xmi:type="uml:StateMachine" href="parts.uml#Machine"/>')
    outer = machine(region(holder, start="A"))
    alone = load(tmp_path, outer)
    assert "not at hand" in messages_of(alone, "not-understood")[0]
    both = load(tmp_path, outer, parts_uml=export(machine(region(state("Deep"), start="Deep"))))
    assert [v.id for v in both.machines["Machine"].states] == ["A", "A.Deep"]
    assert not both.findings


def test_states_beside_their_machine_are_taken_in(tmp_path):
    beside = "".join(element("ownedMember", "State", name, name=name) for name in "AB")
    stray = arrow("B", "A", on("back"))
    model = load(tmp_path, beside + stray + machine(region(arrow("A", "B", on("go")))))
    assert [(t.source, *t.targets) for t in model.machines["Machine"].transitions] == [
        ("A", "B"),
        ("B", "A"),
    ]


def test_a_fork_with_more_ways_in_than_out_is_a_join(tmp_path):
    arrows = arrow("A", "bar"), arrow("B", "bar"), arrow("bar", "C")
    both = state("Both", region(state("A"), start="A") + region(state("B"), start="B"))
    model = load(tmp_path, machine(region(both, state("C"), pseudo("bar", "fork"), *arrows)))
    assert model.machines["Machine"].vertex["bar"].kind == "join"


def test_what_an_extension_repeats_is_not_read(tmp_path):
    model = load(tmp_path, two_states(), extension=two_states())
    assert {name: each.counts for name, each in model.machines.items()} == {"Machine": (2, 2)}


def test_extend_adds_to_a_machine_by_the_name_of_its_class(tmp_path):
    more = "extend machine Oven {\n  var x: int\n  state B where x > 30\n}\n"
    oven = load(tmp_path, a_class("Oven", two_states()), more_inv=more).machines["Oven"]
    assert [p.text for p in oven.vertex["B"].predicates] == ["x > 30"]


def test_a_dangling_reference_is_placed_and_spares_other_machines(tmp_path):
    sound = machine(region(state("C"), start="C"), name="Sound")
    model = load(tmp_path, machine(region(state("A"), arrow("A", "gone", name="leave"))) + sound)
    (error,) = model.findings
    assert (error.rule, error.span.element) == ("input", "M::Machine::leave")
    assert error.message == "`target` refers to `gone`, which is not in the file"
    assert 'target="gone"' in model.sources[error.span.file].splitlines()[error.span.line - 1]
    assert list(model.machines) == ["Sound"]


def test_a_transition_with_no_ends_is_reported(tmp_path):
    model = load(tmp_path, machine(region(state("A"), '<transition xmi:id="t"/>', start="A")))
    assert [found.rule for found in model.findings] == ["not-understood"]
    assert model.machines["Machine"].counts == (1, 2)


def test_a_region_that_only_groups_states_joins_the_one_that_enters_it(tmp_path):
    regions = region(state("A"), arrow("A", "B", on("e")), start="A"), region(state("B"))
    read = load(tmp_path, machine(*regions)).machines["Machine"]
    assert read.vertex["A"].region == read.vertex["B"].region


def test_a_stereotype_is_no_element_whatever_its_name(tmp_path):
    applied = '<p:Transition xmlns:p="urn:profile" xmi:id="s" base_Transition="A-B"/>'
    model = load(tmp_path, two_states() + applied)
    assert ([each.counts for each in model.machines.values()], model.findings) == ([(2, 2)], ())


def test_enterprise_architect_names_the_event_in_a_trigger_kept_elsewhere(tmp_path):
    event = element("event", "SignalEvent", "event", name="Event1", signal="inAnotherPackage")
    kept = element("packagedElement", "Trigger", "kept", event, name="coin")
    model = load(tmp_path, two_states('<trigger xmi:idref="kept"/>') + kept, "Enterprise Architect")
    assert [trigger.name for trigger in last_arrow(model).triggers] == ["coin"]


def test_deferring_any_event_defers_those_that_the_state_does_not_take(tmp_path):
    anything = element("packagedElement", "AnyReceiveEvent", "any")
    waiting = state("A", '<deferrableTrigger event="any"/>')
    states = machine(region(waiting, arrow("A", "A", by_event("aEvent")), start="A"))
    model = load(tmp_path, states + anything + signal("a") + signal("b"))
    assert model.machines["Machine"].vertex["A"].defers == ("b",)


@pytest.mark.parametrize(("name", "target", "warnings"), [("door", "B.door", 0), ("gate", "B", 1)])
def test_a_connection_point_with_no_link_goes_by_its_name(tmp_path, name, target, warnings):
    inner = region(pseudo("door", "entryPoint"), state("Deep"), arrow("door", "Deep"))
    holder = state("B", f'<connection xmi:id="use" name="{name}"/>', submachine="Inner")
    outer = machine(region(state("A"), holder, arrow("A", "use", on("e")), start="A"))
    model = load(tmp_path, outer + machine(inner, name="Inner"))
    assert model.machines["Machine"].transitions[1].targets == (target,)
    assert len(model.findings) == warnings


def test_a_change_event_that_is_written_twice_is_one_trigger(tmp_path):
    change = element("trigger", "ChangeEvent", "c", '<changeExpression body="x &gt; 3"/>')
    model = load(tmp_path, two_states(by_event("c") + change), "StarUML")
    assert [trigger[:2] for trigger in last_arrow(model).triggers] == [("when", "x > 3")]
