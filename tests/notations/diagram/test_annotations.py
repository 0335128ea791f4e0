import pytest

from tests.notations.drawings import (
    arrows_of,
    found,
    machine_of,
    mermaid_sequence,
    mermaid_states,
    plantuml,
    scenario_of,
    story_of,
)

MACHINE = """
    {c} @machine Oven
    {c} @enum Mode {{ eco, boost }}
    {c} @def hot(t: real) = t > 30
    {c} @var n: int = 0
    {c} @CONST most: int in 1..5
    {c} @event set(level: int)
    {c} @internal cool
    {c} @where n >= 0
    {c} @on ping / n += 1
    {c} @state Hot where hot(n)
    {c} @state Hot where n < 99
    {c} @transition Hot -> [*] : stop
    {c} @deep history h
    {c} @alias "POST /heat" = heat
    {c} @bind kitchen = Oven
    {c} @author somebody
    [*] --> Hot
    Hot --> h
"""


@pytest.mark.parametrize(("read", "comment"), [(plantuml, "'"), (mermaid_states, "%%")])
def test_annotations_of_a_machine(read, comment):
    document = read(MACHINE.format(c=comment))
    machine = machine_of(document)
    assert (machine.name, machine.aliases, machine.internal) == ("Oven", ("d",), ("cool",))
    assert [(v.name, v.constant) for v in machine.variables] == [("n", False), ("most", True)]
    assert [p.text for p in machine.predicates_around("Hot")] == ["n >= 0", "hot(n)", "n < 99"]
    assert (machine.vertex["h"].kind, machine.events[0].name) == ("deep history", "set")
    assert arrows_of(machine)[-2:] == [">  ping / Assign n", "Hot > [final] stop"]
    assert (machine.vertex["[final]"].kind, machine.counts[1]) == ("final", 3)
    assert [document.enums[0].members, document.definitions[0].name] == [("eco", "boost"), "hot"]
    assert [document.aliases[0][:2], document.binds[0][:2]] == [
        ("POST /heat", "heat"),
        ("kitchen", "Oven"),
    ]


def test_annotations_of_a_scenario():
    document = mermaid_sequence("""
        %% @complete scenario Baking
        participant o as Big oven
        participant outside
        %% @edge outside
        %% @free lifeline "big oven": Oven(n = 2)
        %% @var before: int = o.n
        outside->>o: heat
        %% @wait o
        %% @ignore ping, pong
        rect rgb(1, 2, 3)
        %% @neg
        rect red
        o->>outside: smoke
        end
        end
        %% @invariant o.n > before
    """)
    scenario = scenario_of(document)
    [oven] = scenario.lifelines
    assert (scenario.name, scenario.mode, scenario.counts) == ("Baking", "complete", (1, 2))
    assert (oven.name, oven.label, oven.machine, oven.mode) == ("o", "Big oven", "Oven", "free")
    assert story_of(document) == [
        "Let before",
        ">o heat",
        "wait o",
        ["ignore ping pong", ["", ["neg", ["", "o> smoke"]]]],
        "Invariant : o.n > before",
    ]


@pytest.mark.parametrize(
    ("annotation", "rule"),
    [
        ("@var n", "input"),
        ("@state Nowhere where n > 0", "input"),
        ("@wait a", "not-understood"),
        ("@intrnal cool", "not-understood"),
    ],
)
def test_a_faulty_annotation_is_reported(annotation, rule):
    document = plantuml(f"[*] --> A\n' {annotation}")
    assert found(document) == [(rule, 3)]
    assert (len(document.machines), document.broken) == ((0, ["d"]) if rule == "input" else (1, []))


def test_an_operator_needs_a_frame_below_it():
    assert found(mermaid_sequence("%% @neg\na->>b: m\nrect red\nend")) == [("input", 2)]


@pytest.mark.parametrize(
    "comment", ["/' @invariant b: x > 1 '/", "/' why\n@invariant b: x > 1\n'/"]
)
def test_an_annotation_in_a_block_comment(comment):
    assert story_of(plantuml(f"a -> b : m\n{comment}")) == ["a>b m", "Invariant b: x > 1"]


@pytest.mark.parametrize(
    ("read", "line"),
    [
        (plantuml, "'@ invariant b: x > 1"),
        (plantuml, "a -> b : m ' @invariant b: x > 1"),
        (mermaid_sequence, "a->>b: m %% @invariant b: x > 1"),
    ],
)
def test_an_annotation_out_of_place_is_reported(read, line):
    assert found(read(f"{line}\na ->> b : n")) == [("not-understood", 2)]


def test_tags_of_documentation_are_no_misspelt_annotations():
    document = plantuml("' @date today\n' @brief x\n' @enduml\n' @gatee g\na -> b : m")
    assert found(document) == [("not-understood", 5)]
