import pytest

from tests.notations.drawings import found, plantuml, scenario_of, story_of

ARROWS = {
    ("a", "b", "call"): (
        *("a->b", "b <- a", "a -\\ b", "a -/ b", "b /- a", "a o->o b", "a <-> b", "a x-> b"),
        *("a -[#red]> b", "a ->(10) b", "& a -> b", "{t} a -> b", "a -> b ++ #gold", '"a" -> "b"'),
        *(
            'a -> "Bob" as b',
            'a -> b as "Bob"',
            "a -> b --++",
            "a -> b ++--",
            "a -> b [[https://example.org]]",
        ),
    ),
    ("a", "b", "signal"): ("a ->> b", "b <<- a", "a -// b", "a -\\\\ b"),
    ("a", "b", "reply"): ("a --> b", "b <-- a", "a -->> b", "a --/ b", "a -[#red]-> b"),
    ("a", "", "call"): (
        "a ->]",
        "[<- a",
        "a ->?",
        "a ->x b",
        "a -X b",
        "b x<- a",
        "a ->o]",
        "a ->",
    ),
    ("", "b", "call"): ("[-> b", "?-> b", "b <-]", "[o-> b", "[x-> b", "-> b"),
    ("box", "xo", "call"): ("box->xo", "box -> xo", "xo<-box"),
    ("end", "note.x", "call"): ("end -> note.x", "note.x <- end"),
}


@pytest.mark.parametrize(
    ("arrow", "meaning"), [(arrow, key) for key, arrows in ARROWS.items() for arrow in arrows]
)
def test_arrow(arrow, meaning):
    [message] = scenario_of(plantuml(f"{arrow} : say: a -> b")).body
    assert (message.sender, message.receiver, message.kind) == meaning
    assert (message.text, message.span.line) == ("say: a -> b", 2)


def test_participants():
    scenario = scenario_of(
        plantuml(r"""
            box "Shop" #lightblue
            ACTOR Buyer #red
            participant "Front\n**desk**" as desk << (C,#ADD1B2) staff >> order 10
            database db as "Store"
            queue Jobs as q
            end box
            entity "t : shop::Till" as t
            control “Back office”
            participant p [
              =Printer
              ----
            ]
            Buyer -> desk & q : hello
        """)
    )
    assert [(line.name, line.label, line.machine) for line in scenario.lifelines] == [
        ("Buyer", "", ""),
        ("desk", "Front desk", ""),
        ("db", "Store", ""),
        ("q", "Jobs", ""),
        ("t", "t : shop::Till", "Till"),
        ("Back office", "", ""),
        ("p", "Printer", ""),
    ]
    assert [message.receiver for message in scenario.body] == ["desk", "q"]
    assert scenario.counts == (7, 1)


def test_return_answers_the_call_that_is_still_open():
    story = story_of(
        plantuml("""
            a -> b ++ : one
            b -> c : two
            activate c #gold
            c -> d ++ : three
            d --> c -- : done
            return second
            return first
            a -> d : four
            return fourth
            autoactivate on
            a -> b : five
            b -> c : six
            c --> b : sixth
            return fifth
        """)
    )
    assert [line for line in story if line.endswith(("second", "first", "fourth", "fifth"))] == [
        "c>b second",
        "b>a first",
        "d>a fourth",
        "b>a fifth",
    ]


def test_lives_dividers_and_references():
    assert story_of(
        plantuml("""
            autonumber 10 "<b>[0]"
            create control b
            a -> b : new
            a -> c ** : make
            a -> c !! : drop
            destroy b
            == Later ==
            ... a while ...
            ||20||
            {t0} <-> {t1} : 3 ms
            ref over a, b : Log in
            ref over a
              Log out
            end ref
            newpage Next
        """)
    ) == [
        *("create b", "a>b new", "create c", "a>c make", "a>c drop", "destroy c", "destroy b"),
        *("Divider Later", "Ref Log in", "Ref Log out", "Divider Next"),
    ]


@pytest.mark.parametrize(
    ("opening", "head", "guard"),
    [
        ("opt #pink [x > 3]", "opt", "[x > 3]"),
        ("break when it rains hard", "break", '["when it rains hard"]'),
        ("opt if x > 3", "opt", "[x > 3]"),
        ("opt false", "opt", '["false"]'),
        ("loop", "loop", ""),
        ("LOOP 1000 times", "loop (1000, 1000)", ""),
        ("loop (1, *) [x > 3]", "loop (1, None)", "[x > 3]"),
        ("loop up to 3 times", "loop (1, 3)", ""),
        ("loop 3 slow tries", "loop", '["3 slow tries"]'),
        ("critical the till", "critical", ""),
        ("group neg", "neg", ""),
        ("group assert [always]", "assert", ""),
        ("group ignore ping, pong", "ignore ping pong", ""),
        ("group consider [m]", "consider m", ""),
    ],
)
def test_fragment(opening, head, guard):
    assert story_of(plantuml(f"{opening}\na -> b : m\nend")) == [[head, [guard, "a>b m"]]]


def test_operands_and_plain_groups():
    assert story_of(
        plantuml("""
            group Strict mode
              alt#gold #pink x > 3
                par
                  a -> b : one
                else
                  a -> b : two
                end par
              else it rains
              else
              end
            end group
        """)
    ) == [
        [
            "alt",
            ["[x > 3]", ["par", ["", "a>b one"], ["", "a>b two"]]],
            ['["it rains"]'],
            ["[else]"],
        ]
    ]


def test_a_note_beside_a_message_is_on_that_side_or_on_the_end_that_has_marks():
    assert story_of(
        plantuml("""
            participant a
            b -> a : m
            note left : A
            rnote right #pink
              B
            endrnote
            / note left of b : state=C
            note across : state=D
            note left : state=E
        """)
    )[1:] == ["a may be A", "b may be B", "b is C", "b is E"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("a => b : m", "not-understood"),
        ("a - > b", "not-understood"),
        ("end", "input"),
        ("alt", "not-understood"),
    ],
)
def test_fault(line, rule):
    assert found(plantuml(f"participant a\na -> b : m\n{line}")) == [(rule, 4)]


@pytest.mark.parametrize(
    "lines",
    [
        "note over a [[https://example.org]]\nb -> a : said\nend note",
        "note over a\n{{\nnote over x\nwords\nend note\n}}\nend note",
        'autonumber "0 ->"',
        "mainframe a -> b",
        "!assume transparent dark",
    ],
)
def test_what_only_looks_like_a_message(lines):
    story = story_of(plantuml(f"a -> b : m\n{lines}"))
    assert [line for line in story if "may be" not in line] == ["a>b m"]


def test_a_lifeline_may_have_the_name_of_a_keyword():
    document = plantuml("Return -> b : m\nElse -> b : n\nPage //- b : o\nPage x-> b : p")
    assert story_of(document) == ["Return>b m", "Else>b n", "b>Page o", "Page>b p"]


def test_a_sequence_that_a_library_draws_is_reported():
    assert found(plantuml('!include <C4/C4_Sequence>\nRel(a, b, "m")')) == [("not-understood", 2)]
    assert found(plantuml('!include <C4/C4_Context>\nRel(a, b, "m")')) == []
