import pytest

from tests.notations.drawings import (
    actions_of,
    arrows_of,
    found,
    machine_of,
    mermaid_sequence,
    mermaid_states,
    plantuml,
    scenario_of,
    story_of,
)

NOTES = {
    "{x > 30}": ["Invariant a: x > 30"],
    "{Hot}": ["Invariant a: Hot"],
    "{forall i in 0..3: i < n}": ["Invariant a: forall i in 0..3: i < n"],
    r"{x > 1 and\n y < 2}": ["Invariant a: x > 1 and y < 2"],
    r"now\n{x > 1}": ["Invariant a: x > 1"],
    '{"unit": "celsius"}': [],
    "{size: n > 3}": [],
    "{id, state}": [],
    "{ ... }": [],
    "{<the order>}": [],
    "{id, List<Item>}": [],
    "given x > 30": ["Given a: x > 30"],
    "Given that all is well": [],
    "Invariant {x > 30}": ["Claim a: x > 30"],
    "inv: x > 30": ["Claim a: x > 30"],
    "assert x > 30": ["Claim a: x > 30"],
    "now in state Hot": ["a may be Hot"],
    "Hot": ["a may be Hot"],
    "state=Hot": ["a is Hot"],
    r"State: **Hot** (for now)\nSafe to touch": ["a is Hot"],
    "state: Hot or Cold": ["a may be Hot or Cold"],
    "status = Hot": ["a may be Hot"],
    "heat() goes from COLD -> WARM --> HOT at once": ["a may be COLD > WARM > HOT"],
    "State: Not Ready → Ready": ["a may be Not Ready > Ready"],
}


@pytest.mark.parametrize(("note", "meaning"), NOTES.items())
def test_note_on_a_lifeline(note, meaning):
    assert story_of(plantuml(f"a -> b : m\nhnote over a : {note}"))[1:] == meaning
    assert story_of(mermaid_sequence(f"a->>b: m\nNote over a: {note}"))[1:] == meaning


@pytest.mark.parametrize(
    ("note", "rule"),
    [
        ("a : {x > }", "input"),
        ("a : {x > 1, y > 2}", "input"),
        ("a : given x >", "input"),
        ("a : {all is well}", "not-understood"),
        ("a : {x > 3", "not-understood"),
        ("a : {x > 3} by now", "not-understood"),
        ("a : invariant: x > 3 at all times", "not-understood"),
        ("a : by now {x > 3}", "not-understood"),
        ("a, b : by now {a.x > 3}", "not-understood"),
        ("a, b : {x > 3}", "not-understood"),
    ],
)
def test_a_formula_is_never_dropped_in_silence(note, rule):
    assert found(plantuml(f"a -> b : m\nnote over {note}")) == [(rule, 3)]


def test_a_note_across_lifelines_may_relate_them():
    story = story_of(plantuml("note over a, b : {a.x > b.x}\nnote over a, b : state=Hot"))
    assert story == ["Invariant : a.x > b.x", "a may be Hot", "b may be Hot"]


def test_a_long_note_is_placed_at_its_first_line_and_its_formula_where_it_stands():
    [invariant] = scenario_of(plantuml("note over a\n\n   {x > 1 and\n y > 2}\nend note")).body
    assert invariant.span.line == 2
    assert invariant.formula.span[1:3] == (4, 5)


@pytest.mark.parametrize("read", [plantuml, mermaid_states])
def test_lines_in_a_state(read):
    machine = machine_of(
        read(r"""
            [*] --> A
            A : {x > 30}
            A : where y < 2
            A : where people wait
            A : ENTRY / n := 0\nbeep()\nexit/stop
            A : enter / light
            A : do / spin\nhum\nas it should
            A : defer late, later
            A : bill / defer
            A : tick [n < 3] / n++
            A : on ping
            A : reading/writing
            A : lamp is off / fan is on
            note right of A : where z > 0
            note left of A : success / failure
        """)
    )
    state = machine.vertex["A"]
    assert [str(predicate.term) for predicate in state.predicates] == ["x > 30", "y < 2", "z > 0"]
    assert actions_of(state.entry) == ["Assign n", "Call beep", "Call light"]
    assert (actions_of(state.exit), actions_of(state.do)) == (
        ["Call stop"],
        ["Call spin", "Call hum"],
    )
    assert state.defers == ("late", "later", "bill")
    assert arrows_of(machine)[1:] == ["A >  tick [n < 3] / Assign n", "A >  ping"]


def test_an_action_in_a_state_that_says_not_when_is_reported():
    assert found(plantuml("[*] --> A\nA : n := 0\nA : uses C++")) == [("not-understood", 3)]


def test_an_invariant_in_a_state_that_is_not_in_braces_is_reported():
    assert found(plantuml("[*] --> A\nA : invariant: x > 3")) == [("not-understood", 3)]


@pytest.mark.parametrize(
    "line", ["A : entry / on#59; exit / off", "A : <<entry>> on<br>exit / off"]
)
def test_entry_and_exit_on_one_line(line):
    state = machine_of(mermaid_states(line)).vertex["A"]
    assert actions_of((*state.entry, *state.exit)) == ["Call on", "Call off"]


@pytest.mark.parametrize(
    ("lines", "predicates", "findings"),
    [
        ("it is hot\nwhere x > 30", ["x > 30"], []),
        ("SELECT id FROM jobs\nWHERE tries > 3", [], []),
        ("waits 2^n s\nwhere n = the number of tries", [], [("not-understood", 5)]),
    ],
)
def test_where_below_other_words(lines, predicates, findings):
    document = plantuml(f"state A\nnote left of A\n{lines}\nend note")
    assert found(document) == findings
    assert [str(each.term) for each in document.machines[0].vertex["A"].predicates] == predicates
