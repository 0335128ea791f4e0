import pytest

from tests.notations.xmi.support import (
    a_class,
    attribute,
    behavior,
    body,
    element,
    load,
    machine,
    messages_of,
    region,
    shown_actions,
    state,
)


def on_entry(folder, entry, more=""):
    variables = (
        attribute("n", "Integer", "0"),
        attribute("m", "Integer", "0"),
        attribute("x", "Real"),
    )
    model = load(
        folder, a_class("C", *variables, more, machine(region(state("A", entry), start="A")))
    )
    assert not messages_of(model, "input")
    return model, shown_actions(model.machines["C"].vertex["A"].entry)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("this.n = n + 1; // count\nm++", "n := n + 1; m := m + 1"),
        ("n := if m = 1 then 2 else 3 endif", "n := if m == 1 then 2 else 3"),
        ("if (n > 2) { m = 0; } else beep();", "if n > 2 {m := 0} {call beep}"),
        ("send panel.dark; raise retry(1); ^bell.ring()", "send dark; raise retry; send ring"),
        ("send new Pkg::Ack(id => 1) to this->peer.one();", "send Ack"),
        ("send new Tick() to this;", "queue Tick"),
        ("port.hello(n).send();", "send hello"),
        ('std::out::println("n = " + n);', "call println"),
        ("open the valve", "call open the valve"),
        ("show n", "call show n"),
        ("n = sensor.read();", "call read; forget n"),
        ("fill(&m)", "call fill; forget m"),
    ],
)
def test_code_that_is_read(tmp_path, code, expected):
    model, actions = on_entry(tmp_path, behavior("entry", code))
    assert (actions, model.findings) == (expected, ())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("n = n / 2;", "forget n"),
        ('n = "text";', "forget n"),
        ("double the n", "call double the n; forget n"),
        ("#if 0\nn++;\n#endif", "forget n"),
        ("if (x > 0) return; n = 1;", "forget n"),
        ("while (x > 0) { m--; send new Tock() to peer; }", "if ? {send Tock} {}; forget m"),
    ],
)
def test_other_code_is_reported_and_leaves_what_it_touches_unknown(tmp_path, code, expected):
    model, actions = on_entry(tmp_path, behavior("entry", code, "Java"))
    assert actions.endswith(expected)
    assert len(messages_of(model, "not-understood")) == 1
    assert model.machines["C"].free == {"x"}


def test_a_behavior_with_no_body_has_its_code_in_its_name(tmp_path):
    assert on_entry(tmp_path, '<entry xmi:type="uml:Activity" name="start()"/>')[1] == "call start"


def test_a_call_forgets_what_the_methods_behind_it_assign(tmp_path):
    def operation(name, code):
        method = element("ownedBehavior", "OpaqueBehavior", f"{name}Code", body(code))
        return (
            element("ownedOperation", "Operation", name, name=name, method=f"{name}Code") + method
        )

    methods = operation("reset", "clear(n);") + operation("clear", "m = 0; reset();")
    assert on_entry(tmp_path, behavior("entry", "reset()"), methods)[1] == "call reset; forget m"


def test_the_actions_of_an_activity_may_happen_or_not(tmp_path):
    nodes = element("node", "SendSignalAction", "", signal="ping")
    nodes += element("node", "AddStructuralFeatureValueAction", "", structuralFeature="attribute-m")
    nodes += element("node", "ReadStructuralFeatureAction", "", structuralFeature="attribute-n")
    ping = element("nestedClassifier", "Signal", "ping", name="ping")
    model, actions = on_entry(tmp_path, element("entry", "Activity", "", nodes), ping)
    assert actions == "if ? {send ping} {}; forget m"
    assert messages_of(model, "not-understood") == ["the flows of this activity are not followed"]


@pytest.mark.parametrize(
    "entry",
    [
        element("entry", "OpaqueBehavior", "", specification="reset"),
        element("entry", "Activity", "", name="tidy up", specification="reset"),
        element("entry", "Activity", "", name="start afresh"),
        element(
            "entry", "Activity", "", element("node", "CallBehaviorAction", "", behavior="code")
        ),
        element("entry", "Activity", "", element("ownedNode", "OpaqueAction", "", body("m++"))),
        element("entry", "StateMachine", "", region(state("B", behavior("exit", "m = 1")))),
        behavior("entry", "setM(4);"),
    ],
)
def test_what_a_behavior_changes_through_another_is_unknown(tmp_path, entry):
    step = element("node", "OpaqueAction", "", body("m = 0;"))
    method = element(
        "ownedBehavior", "Activity", "code", step, name="start afresh", specification="reset"
    )
    operation = element("ownedOperation", "Operation", "reset", name="reset")
    assert on_entry(tmp_path, entry, operation + method)[1].endswith("forget m")
