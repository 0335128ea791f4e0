import invcheck
from invcheck.model.document import Model
from invcheck.model.findings import Step, finding
from invcheck.model.results import Results
from invcheck.model.source import Span
from invcheck.report.run_diagrams import render

PLACE = Span("door.inv", 7)
RUN = (
    Step("start", "door", after=("Shut",), values=(("n", 0),)),
    Step("choice", text="loop"),
    Step("event", "door", "knock", "user", ("Shut",), ("Shut",)),
    Step("repeat", times=4, length=1),
    Step("silent", "door", "after(5s)", before=("Shut",), after=("Open", "Lit")),
    Step("message", "", "creak", "door"),
)


def drawn(notation, *findings):
    return render(Results(Model({}, {}, {}, (), {}), findings), notation).splitlines()


def test_a_run_is_a_sequence_diagram():
    found = finding("state-invariant", PLACE, "it fails", trace=RUN, counter_model={"door.n": 5})
    assert drawn("plantuml", found) == [
        "@startuml",
        "title error[state-invariant] at door.inv:7",
        "participant door",
        "participant user",
        "hnote over door : now Shut, n = 0",
        "hnote over door, user : takes loop",
        "loop 5 times, the first as shown",
        "  user -> door : knock",
        "  hnote over door : now Shut",
        "end",
        "door --> door : after(5s)",
        "hnote over door : now Open + Lit",
        "door ->] : creak",
        "hnote over door, user #pink : it fails (with door.n = 5)",
        "@enduml",
    ]


def test_a_finding_with_no_run_is_shown_too_and_stays_text():
    assert drawn("mermaid", finding("dead-guard", PLACE, "<b>; never"))[-1] == (
        "  Note over invcheck: error[dead-guard] at door.inv:7: #60;b>#59; never"
    )


def test_a_refused_message_is_drawn(tmp_path):
    (tmp_path / "door.mmd").write_text("stateDiagram\n[*] --> Shut\nShut --> Open : open")
    (tmp_path / "use.mmd").write_text("sequenceDiagram\nu->>door: open\nu->>door: open")
    assert render(invcheck.check(tmp_path), "mermaid").splitlines()[4:-1] == [
        "  participant u",
        "  participant door",
        "  Note over door: now Shut",
        "  u->>door: open",
        "  Note over door: now Open",
        "  u->>door: open",
    ]


def test_no_finding():
    assert drawn("mermaid")[-1] == "  Note over invcheck: no run fails"
