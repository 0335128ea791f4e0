import pytest

from tests.notations.drawings import arrows_of, found, machine_of, plantuml


@pytest.mark.parametrize(
    "arrow",
    [
        *("A->B", "A ---> B", "A -down-> B", "A -LE-> B", "A -r> B", "A -[#red,dashed]-> B"),
        *("A --right[thickness=2]--> B", "A -[bold]up-> B", "A x-->o B", "B <-- A", "B <-up- A"),
        *("A --> B <<slow>>", '"A" --> "B"'),
    ],
)
def test_arrow(arrow):
    assert arrows_of(machine_of(plantuml(f"state A\n{arrow} : go: now"))) == ["A > B go: now"]


def test_declarations():
    machine = machine_of(
        plantuml(r"""
            state "Warming\nup" as a #pink ##[dashed]blue : entry / heat
            state b as "Shut" $tag <<cold>> [[https://example.org]] #back:red;line:blue
            state "c\nentry / hum" as c
            state Title
            Show --> Note
            End -up-> Set
        """)
    )
    assert [(v.id, v.name, len(v.entry)) for v in machine.vertices[:3]] == [
        ("a", "Warming up", 1),
        ("b", "Shut", 0),
        ("c", "c", 1),
    ]
    assert arrows_of(machine) == ["Show > Note", "End > Set"]
    assert all(arrow.bare for arrow in machine.transitions)


def test_nesting_regions_and_history():
    machine = machine_of(
        plantuml("""
            [*] --> Lit
            state On {
              [*] --> Lit
              Lit --> Off
              Lit --> [H*]
              --
              state Fan begin
                [*] --> Slow
              end state
              ||
              frame Extras {
                Hum --> [*]
              }
            }
            state Off
            Off --> On[H]
            Off --> Fan.Fast
        """)
    )
    assert {v.id: (v.parent, v.region, v.kind) for v in machine.vertices} == {
        "[initial]": ("", "", "initial"),
        "Off": ("", "", "state"),
        "On": ("", "", "state"),
        "On.[initial]": ("On", "region1", "initial"),
        "Lit": ("On", "region1", "state"),
        "On.[deep history]": ("On", "region1", "deep history"),
        "On.[history]": ("On", "region1", "history"),
        "Fan": ("On", "region2", "state"),
        "Fan.[initial]": ("Fan", "", "initial"),
        "Slow": ("Fan", "", "state"),
        "Fast": ("Fan", "", "state"),
        "Hum": ("On", "region3", "state"),
        "On.2.[final]": ("On", "region3", "final"),
    }


@pytest.mark.parametrize(
    ("stereotype", "kind"),
    [
        *(("start", "initial"), ("end", "final"), ("choice", "choice"), ("fork", "fork")),
        *(("join", "join"), ("history", "history"), ("history*", "deep history")),
        *(("entryPoint", "entrypoint"), ("outputPin", "exitpoint"), ("sdlreceive", "state")),
    ],
)
def test_stereotype(stereotype, kind):
    assert machine_of(plantuml(f"A --> p\nstate p <<{stereotype}>>")).vertex["p"].kind == kind


def test_a_bar_is_a_fork_or_a_join_by_its_arrows():
    machine = machine_of(plantuml("[*] --> ==f==\n==f== --> A\n==f== --> B\nA --> ==j=="))
    assert (machine.vertex["f"].kind, machine.vertex["j"].kind) == ("fork", "join")


def test_what_only_looks_like_an_arrow_is_passed_over():
    machine = machine_of(
        plantuml("""
            title From X --> Y
            skinparam state {
              BackgroundColor<<hot>> red
            }
            <style>
            arrow { LineColor red }
            </style>
            left to right direction
            center footer X --> Y
            legend top left
              X --> Y
            end legend
            /' X --> Y
               X --> Y '/
            [*] --> A /' X --> Y '/
            note on link
              X --> Y
            end note
            note "{n > 0}" as N
            N .. A
            note left of A #pink:X --> Y
            A -[hidden]-> A
            json Data {
              "a": {"b": 1}
            }
            A --> \\
              B
        """)
    )
    assert arrows_of(machine) == ["[initial] > A", "A > B"]
    assert [predicate.text for predicate in machine.vertex["A"].predicates] == ["n > 0"]
    assert (machine.name, machine.transitions[1].span.line) == ("From X --> Y", 27)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("A => B", "not-understood"),
        ("Two words --> B", "not-understood"),
        ("}", "input"),
        ("state B {", "not-understood"),
        ("note left of A", "input"),
        ("skinparam state {", "input"),
        ("/' never closed", "input"),
    ],
)
def test_fault(line, rule):
    assert found(plantuml(f"[*] --> A\n{line}\nA --> C")) == [(rule, 3)]


def test_nesting_past_the_limit_is_refused():
    opened = "".join(f"state S{level} {{\n" for level in range(300))
    assert found(plantuml(opened + "}\n" * 300)) == [("input", 252)]


def test_a_state_may_have_the_name_of_a_caption():
    machine = machine_of(plantuml("title: Parser\nHeader : entry / n := 0\n[*] --> Header"))
    assert (machine.name, len(machine.vertex["Header"].entry)) == ("Parser", 1)


def test_dots_do_not_nest_without_a_separator():
    machine = machine_of(plantuml("set separator none\n[*] --> v1.0"))
    assert [state.id for state in machine.states] == ["v1.0"]


@pytest.mark.parametrize("link", ["N -up-> A : why", "A <-[#red]- N", "N .. A", "N->A"])
def test_a_link_to_a_note_is_no_transition(link):
    machine = machine_of(plantuml(f'state A\nnote "where x > 1" as N\n{link}'))
    assert (arrows_of(machine), len(machine.vertex["A"].predicates)) == ([], 1)


def test_an_arrow_to_a_frame_is_reported():
    assert found(plantuml("[*] --> F\nframe F {\nA --> B\n}")) == [("not-understood", 3)]


def test_two_states_that_start_in_one_name_are_reported():
    document = plantuml("state A {\n[*] --> Idle\n}\nstate B {\n[*] --> Idle\n}")
    assert found(document) == [("not-understood", 6)]
