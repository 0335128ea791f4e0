from pathlib import Path

import pytest

import invcheck
from invcheck.model.source import InputError
from invcheck.notations.writing.export import export

MODELS = sorted(Path(__file__).with_name("models").iterdir())
SUFFIXES = {"inv": ".inv", "plantuml": ".puml", "mermaid": ".md"}
DOOR = "machine Door {\n state A, B\n [*] -> A\n A -> B : open\n}\n"


def outcome(path):
    report = invcheck.check(path)
    verdicts = [(each.scenario, each.verdict, each.by) for each in report.invariants]
    found = sorted(
        (f.scenario, f.rule, f.severity) for f in report.findings if f.severity != "note"
    )
    return verdicts, found


def exported(tmp_path, name, text, notation):
    (tmp_path / name).write_text(text)
    return export(invcheck.load(tmp_path / name, tolerant=True), notation)


@pytest.mark.parametrize("notation", SUFFIXES)
@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_an_export_gives_the_same_verdicts(tmp_path, model, notation):
    copy = tmp_path / f"copy{SUFFIXES[notation]}"
    copy.write_text(export(invcheck.load(model), notation).text, encoding="utf-8")
    verdicts, found = outcome(model)
    assert verdicts
    assert any(severity == "error" for _, _, severity in found)
    assert outcome(copy) == (verdicts, found)


def test_a_formula_keeps_its_text_unless_it_needs_a_definition(tmp_path):
    text = "def big(v: int) = v > 9\nmachine M {\n var n: int\n where 0<n<=20\n"
    text += " state A where big(n)\n [*] -> A\n}"
    lines = exported(tmp_path, "m.inv", text, "inv").text.splitlines()
    assert {"  where 0<n<=20", "  state A where n > 9"} <= set(lines)


def test_a_completion_stays_one_in_a_diagram(tmp_path):
    text = "machine M {\n state A, B\n [*] -> A\n A -> B\n B -> [*]\n}"
    lines = exported(tmp_path, "m.inv", text, "plantuml").text.splitlines()
    assert lines[-3:-1] == ["A --> B", "B --> [*] : [true]"]


def test_an_unbound_lifeline_is_not_bound_by_its_name_afterwards(tmp_path):
    text = DOOR + "scenario S {\n lifeline door\n -> door : open\n}"
    (tmp_path / "copy.puml").write_text(exported(tmp_path, "m.inv", text, "plantuml").text)
    assert invcheck.load(tmp_path / "copy.puml").scenarios["S"].lifelines[0].machine == ""


def test_a_guess_and_a_wrong_mark_are_remarked_on(tmp_path):
    machine = "@startuml m\n[*] --> A\nA --> B : go\nB --> C : hop\nC --> A : stop\n@enduml\n"
    scenario = "@startuml s\nu -> x : stop\nu -> x : go\nnote over x : state=Z\n@enduml"
    text, remarks = exported(tmp_path, "both.puml", machine + scenario, "inv")
    assert [remark.partition(": ")[2] for remark in remarks] == [
        "left out: m has no state `Z`",
        "the guess that `x` is a m is now stated",
    ]
    (tmp_path / "copy.inv").write_text(text)
    assert "internal hop" in text
    assert invcheck.check(tmp_path / "copy.inv").ok


@pytest.mark.parametrize(
    ("name", "text", "notation", "line", "reason"),
    [
        ("m.inv", DOOR + "system Hall {\n object d: Door\n}", "mermaid", 6, "the system Hall"),
        (
            "m.inv",
            DOOR.replace("}", " B -> A : OPEN\n}"),
            "plantuml",
            5,
            "`B -> A : OPEN` would be",
        ),
        (
            "m.mmd",
            "stateDiagram\n[*] --> A\nA --> A : [n>0] / n = n<<1",
            "inv",
            3,
            "`n` is no formula",
        ),
        (
            "m.scxml",
            '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"><state id="a">'
            '<transition event="error.*" target="a"/><transition event="x.y"/></state></scxml>',
            "inv",
            1,
            "every event whose name it begins",
        ),
    ],
)
def test_what_cannot_be_written_is_refused_by_name(tmp_path, name, text, notation, line, reason):
    with pytest.raises(InputError) as refusal:
        exported(tmp_path, name, text, notation)
    assert reason in refusal.value.message
    assert refusal.value.span.line == line
