import pytest

import invcheck
from invcheck.model.source import Prose
from tests.notations.xmi.support import (
    a_class,
    arrow,
    attribute,
    behavior,
    body,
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


def rule(text, key="", **attributes):
    specification = element("specification", "OpaqueExpression", "", body(text))
    return element("ownedRule", "Constraint", key, specification, **attributes)


def counter(folder, *, in_class="", in_region="", in_state="", in_arrow="", **attributes):
    step = arrow("A", "A", in_arrow or on("tick"), **attributes)
    states = machine(region(state("A", in_state), step, in_region, start="A"))
    variables = attribute("n", "Integer", "0") + attribute("m", "Integer", "0")
    model = load(folder, a_class("C", variables, in_class, states))
    assert not messages_of(model, "input")
    return model, model.machines["C"]


def test_an_invariant_of_the_class_is_proved_of_its_machine(tmp_path):
    counter(tmp_path, in_class=rule("self.n < 2"), in_arrow=on("tick") + behavior("effect", "n++"))
    (found,) = invcheck.check(tmp_path / "model.uml").findings
    assert (found.rule, found.severity) == ("state-predicate", "error")
    assert "self.n < 2" in found.message


def test_what_unread_code_gives_at_the_start_is_not_taken_on_trust(tmp_path):
    counter(tmp_path, in_state=rule("n = 0") + behavior("entry", "n = read();"), in_arrow=" ")
    starts = [f for f in invcheck.check(tmp_path / "model.uml").findings if len(f.trace) == 1]
    assert [found.rule for found in starts] == ["state-predicate"]


@pytest.mark.parametrize(
    ("parts", "of_machine", "of_state", "warnings"),
    [
        ({"in_state": rule("n < 2")}, [], ["n < 2"], 0),
        ({"in_region": rule("n < 2", constrainedElement="A")}, [], ["n < 2"], 0),
        ({"in_region": rule("n < 2", constrainedElement="Machine")}, ["n < 2"], [], 0),
        ({"in_class": rule("n < 2", constrainedElement="attribute-n")}, ["n < 2"], [], 0),
        ({"in_class": rule("n < 2", "g"), "guard": "g"}, [], [], 0),
        ({"in_class": rule("parts->notEmpty()")}, [], [], 0),
        ({"in_class": rule("n = parts->size()")}, [], [], 1),
        ({"in_class": rule("n < other")}, [], [], 1),
        ({"in_region": rule("n < 2")}, [], [], 1),
    ],
)
def test_a_constraint_holds_of_what_it_names(tmp_path, parts, of_machine, of_state, warnings):
    model, read = counter(tmp_path, **parts)
    assert [p.text for p in read.predicates] == of_machine
    assert [p.text for p in read.vertex["A"].predicates] == of_state
    assert len(model.findings) == warnings


def test_a_final_state_has_its_invariant(tmp_path):
    final = element("subvertex", "FinalState", "F", constraint("stateInvariant", "n > 0"), name="F")
    _, read = counter(tmp_path, in_region=final)
    assert [p.text for p in read.vertex["F"].predicates] == ["n > 0"]


@pytest.mark.parametrize(("name", "term"), [("[n > 0]", "n > 0"), ("Constraint1", None)])
def test_an_empty_guard_says_what_its_name_does(tmp_path, name, term):
    _, read = counter(tmp_path, in_arrow=rule("", "g", name=name), guard="g")
    guard = read.transitions[-1].guard
    assert (guard and str(guard.term)) == term


def test_a_guard_in_a_missing_file_may_hold_or_not(tmp_path):
    model, read = counter(tmp_path, in_arrow=on("tick") + '<guard href="gone.uml#g"/>')
    assert isinstance(read.transitions[-1].guard, Prose)
    assert "not at hand" in messages_of(model, "not-understood")[0]


@pytest.mark.parametrize(
    ("text", "expected", "warnings"),
    [
        ("self.n = self.n@pre + 1 and m = 0", "n := n + 1; m := 0", 0),
        ("n = m@pre and m = n@pre", "forget n m", 1),
        ("n = m + 1", "forget n m", 1),
        ("n > m@pre", "forget n", 1),
        ("n = 1 or m@pre", "forget n", 1),
    ],
)
def test_a_postcondition_gives_the_new_values(tmp_path, text, expected, warnings):
    model, read = counter(tmp_path, in_arrow=on("tick") + rule(text, "post"), postCondition="post")
    assert shown_actions(read.transitions[-1].actions) == expected
    assert len(model.findings) == warnings


def test_the_method_of_a_called_operation_runs_before_the_guard(tmp_path):
    parts = (
        element("ownedOperation", "Operation", "bump", name="bump", method="code")
        + element("ownedBehavior", "OpaqueBehavior", "code", body("n = n + 1;"))
        + element("nestedClassifier", "CallEvent", "called", operation="bump")
    )
    label = '<trigger event="called"/>' + constraint("guard", "n = 1")
    model, read = counter(tmp_path, in_class=parts, in_arrow=label)
    step = read.transitions[-1]
    assert (type(step.guard), shown_actions(step.actions)) == (Prose, "forget n")
    assert messages_of(model, "not-understood") == ["the method of `bump` is not followed"]


def test_a_derived_attribute_is_free_though_it_is_read_only(tmp_path):
    derived = attribute("total", "Integer", "0", isDerived="true", isReadOnly="true")
    assert counter(tmp_path, in_class=derived)[1].free == {"total"}
