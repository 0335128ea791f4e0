import pytest

from invcheck.model.document import Document
from invcheck.notations.plantuml.reader import read
from tests.notations.drawings import found, plantuml


@pytest.mark.parametrize(
    "body",
    [
        "class A {\n  state : int\n  loop()\n}\nA --> B",
        "A <|-- B\nB --> C",
        'A "1" --> "many" B',
        "A o-- B",
        "actor User\nUser --> (Pay)",
        "[Shop] --> [Bank]",
        "actor a\nnode b\na --> b",
        "start\n:look, then\nreturn it;\nstop",
        "(*) --> Look\nLook --> (*)",
        'robust "Web" as w\n@0\nw is Idle',
        "entity Buyer {\n  id : int\n}\nBuyer ||--o{ Order",
        "A -down-> B",
        '!include <C4/C4_Context>\nPerson(a, "A")\nRel(a, b, "uses", "RPC-1")',
        "skinparam monochrome true",
    ],
)
def test_other_kinds_are_passed_over(body):
    document = plantuml(body)
    assert (document.machines, document.scenarios, document.findings) == ([], [], [])


@pytest.mark.parametrize(
    "body",
    [
        "hide empty description\nA --> B",
        "A --> B\nA : entry / go",
        "' @machine Door\nA --> B",
        "title Door states\nA -down-> B",
        "[*] --> Start\nStop : the end\nLoop : again",
    ],
)
def test_state_diagrams_are_told_by_any_sign(body):
    assert len(plantuml(body).machines) == 1


def test_several_diagrams_in_a_file():
    document = Document(
        "all.puml",
        "words -> outside\n@startuml out/door.png\n"
        "title\n**The** door\nend title\n[*] -> A\n@enduml\n"
        "@startmindmap\n* a -> b\n@endmindmap\n@STARTUML(id=use)\na -> b\n@ENDUML\nc -> d",
    )
    read(document)
    [machine], [scenario] = document.machines, document.scenarios
    assert (machine.name, machine.aliases, machine.span.line) == ("door", ("The door", "all"), 2)
    assert (scenario.name, scenario.counts, document.findings) == ("use", (2, 1), [])


def test_a_file_that_was_cut_short_is_reported():
    document = Document("d.puml", "@startuml\na -> b : m")
    read(document)
    assert (found(document), len(document.scenarios)) == ([("not-understood", 1)], 1)
