import pytest

from tests.notations.drawings import (
    arrows_of,
    found,
    machine_of,
    mermaid,
    mermaid_sequence,
    mermaid_states,
    scenario_of,
    story_of,
)


def test_front_matter_settings_and_styles():
    machine = machine_of(
        mermaid("""
            ---
            title: "The door"
            config:
              title: not this
            ---
            %%{init: {
              "theme": "dark"
            }}%%
            %% @var n: int
            STATEDIAGRAM
              direction LR
              accTitle: X --> Y
              accDescr {
                X --> Y
              }
              classDef hot fill:#f00;
              class Open hot
              style Open fill:#f00
              click Open href "https://example.org"
              [*]-->Shut:::hot
              Shut:::hot --> Open?:::hot:push %% gently
              Ajar
        """)
    )
    assert (machine.name, machine.span.line, len(machine.variables)) == ("The door", 10, 1)
    assert arrows_of(machine) == ["[initial] > Shut", "Shut > Open? push"]
    assert [state.name for state in machine.states] == ["Shut", "Open?", "Ajar"]


def test_states():
    machine = machine_of(
        mermaid_states("""
            [*] --> Off
            Off : Switched off
            Off --> Lit
            state "In use" as On {
              Lit --> Off
              state c <<choice>>
              --
              state Fan
              {
                state f [[fork]]
              }
            }
            state Spare { [*] --> Idle }
            note right of Off
              X --> Y
              where n == 0
            end note
        """)
    )
    assert [(v.name, v.parent, v.region, v.kind) for v in machine.vertices[1:]] == [
        ("Off", "", "", "state"),
        ("In use", "", "", "state"),
        ("Lit", "On", "region1", "state"),
        ("c", "On", "region1", "choice"),
        ("Fan", "On", "region2", "state"),
        ("f", "Fan", "", "fork"),
        ("Spare", "", "", "state"),
        ("[*]", "Spare", "", "initial"),
        ("Idle", "Spare", "", "state"),
    ]
    off = machine.vertex["Off"]
    assert (off.aliases, off.predicates[0].span.line) == (("Switched off",), 17)


def test_a_colon_or_semicolon_does_not_break_a_label():
    document = mermaid_states("A --> B : go / x := 1; y := 2")
    [machine] = document.machines
    assert [state.name for state in machine.states] == ["A", "B"]
    assert arrows_of(machine) == ["A > B go / Assign x; Assign y"]
    assert found(document) == [("not-understood", 2)]


def test_a_semicolon_parts_statements():
    assert arrows_of(machine_of(mermaid_states("A --> B; B --> C : go;"))) == ["A > B", "B > C go"]
    story = story_of(mermaid("sequenceDiagram; a->>b: x#59;y; opt; b->>a: z; end;"))
    assert story == ["a>b x;y", ["opt", ["", "b>a z"]]]


def test_a_name_is_not_taken_for_part_of_the_arrow():
    document = mermaid_sequence("xa->>+b-c: ask\nb-c-->>-xa: ok")
    assert story_of(document) == ["xa>b-c ask", "b-c>xa ok"]
    assert [line.name for line in scenario_of(document).lifelines] == ["xa", "b-c"]


ARROWS = {
    "call": (
        *("a->b", "a ->> b", "a<<->>b", "a-xb", "a->>+b", "a()->>()b", "a-|\\b", "a-|/b", "a-//b"),
        *("a-\\\\b", "b/|-a", "b\\|-a", "b//-a", "b\\\\-a"),
    ),
    "reply": ("a-->b", "a-->>-b", "a<<-->>b", "a--xb", "a--|/b", "b//--a"),
    "signal": ("a-)b", "a--)b"),
}


@pytest.mark.parametrize(("arrow", "kind"), [(a, kind) for kind in ARROWS for a in ARROWS[kind]])
def test_arrow(arrow, kind):
    [message] = scenario_of(mermaid_sequence(f"{arrow}:wrap: say: c->>d")).body
    assert (message.sender, message.receiver, message.kind) == ("a", "b", kind)
    assert message.text == "say: c->>d"


def test_participants_and_their_lives():
    document = mermaid_sequence("""
        Title: Shopping
        autonumber 10
        box Purple Shop
        actor b as The<br/>buyer
        participant Front desk
        participant s@{ "type": "database", "alias": "Store" }
        participant q@{
          "type": "queue"
        } as Jobs
        end
        link b: Home @ https://example.org
        create participant Loop as l : Till
        Front desk->>Loop: new
        activate Loop
        destroy Loop
        Loop->>b: bye
    """)
    scenario = scenario_of(document)
    assert (scenario.name, scenario.aliases) == ("Shopping", ("d",))
    assert [(line.name, line.label, line.machine) for line in scenario.lifelines] == [
        ("b", "The buyer", ""),
        ("Front desk", "", ""),
        ("s", "Store", ""),
        ("q", "Jobs", ""),
        ("Loop", "l : Till", "Till"),
    ]
    assert story_of(document) == [
        "create Loop",
        "Front desk>Loop new",
        "Loop>b bye",
        "destroy Loop",
    ]


def test_frames():
    assert story_of(
        mermaid_sequence("""
            rect rgb(1, 2, 3)
              par_over one
                loop all of a->b
                  break x > 3
                  end
                end
              and two
                critical connect
                  a->>b: m
                option timed out
                  a->>b: n
                end
              end
            end
        """)
    ) == [
        [
            "par",
            ["", ["loop", ['["all of a->b"]', ["break", ["[x > 3]"]]]]],
            ["", ["critical", ["", "a>b m"]], ["alt", ['["timed out"]', "a>b n"], [""]]],
        ]
    ]


@pytest.mark.parametrize(
    ("document", "rule"),
    [
        (mermaid_states("A --> B\nA -> B"), "not-understood"),
        (mermaid_states("A --> B\nTwo words --> B"), "not-understood"),
        (mermaid_states("A --> B\nstate C {"), "input"),
        (mermaid_states("A --> B\nnote left of A\nwords"), "input"),
        (mermaid_sequence("a->>b: m\na=>b: m"), "not-understood"),
        (mermaid_sequence("a->>b: m\na->>b: this; and that"), "not-understood"),
        (mermaid_sequence("a->>b: m\nalt x"), "input"),
        (mermaid_sequence("a->>b: m\nelse"), "input"),
    ],
)
def test_fault(document, rule):
    assert found(document) == [(rule, 3)]


def test_other_kinds_are_passed_over():
    document = mermaid("flowchart LR\n  a --> sequenceDiagram")
    assert (document.machines, document.scenarios, document.findings) == ([], [], [])


@pytest.mark.parametrize("line", ["A --> B # why", "A ::: hot --> B :::cold", "A --> B:::hot #why"])
def test_comments_and_classes_around_an_arrow(line):
    assert arrows_of(machine_of(mermaid_states(line))) == ["A > B"]


def test_markup_in_a_states_name():
    machine = machine_of(mermaid_states("[*] --> Not<br/>ready\nNot<br/>ready --> Ready : go"))
    assert [state.name for state in machine.states] == ["Not ready", "Ready"]


def test_a_name_with_spaces_is_read_whole_and_reported():
    document = mermaid_states("Idle --> In review : submit")
    assert found(document) == [("not-understood", 2)]
    assert arrows_of(document.machines[0]) == ["Idle > In review submit"]


@pytest.mark.parametrize(
    "lines", ["% why\na->>b: m", "title T; a->>b: m", "rect red\nend a->>b: m"]
)
def test_a_message_after_another_statement(lines):
    assert story_of(mermaid_sequence(lines)) == ["a>b m"]


def test_lines_before_the_header_are_reported():
    document = mermaid("%% @machine Door\n---\ntitle: x\n---\nstateDiagram-v2\n[*] --> A")
    assert found(document) == [("not-understood", 2)]
    assert (document.machines[0].name, document.machines[0].counts) == ("Door", (1, 1))
    assert found(mermaid("mindmap\nkinds\nsequenceDiagram\nflowchart")) == []
