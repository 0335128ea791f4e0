import cvc5
import pytest

from tests.report.support import ROOM, invcheck, report


def test_select_and_ignore_take_commas_and_repeats(tmp_path):
    chosen = "--select", "state-invariant,unknown-message", "--select", "unreachable-state"
    outcome = report(tmp_path, "json", *chosen, "--ignore", "state-invariant")
    assert (outcome.status, outcome.rules) == (0, ["unreachable-state", "unknown-message"])


def test_strict_fails_on_warnings_but_not_on_notes(tmp_path):
    assert report(tmp_path, "json", "--strict", "--select", "unreachable-state").status == 1
    assert report(tmp_path, "json", "--strict", "--select", "unknown-message").status == 0


@pytest.mark.parametrize("rules", ["state-invariants", "", ","])
def test_a_wrong_rule_is_refused(rules, tmp_path):
    status, out, err = report(tmp_path, "json", "--select", rules)
    assert (status, out) == (2, "")
    assert "no rule is named" in err


SUPPRESSED = {
    "a.inv": "machine M {\n state A\n // {}\n state B\n [*] -> A\n}",
    "a.puml": "@startuml\n[*] --> A\n' {}\nstate B\n@enduml",
    "a.mmd": "stateDiagram-v2\n[*] --> A\n%% {}\nB --> A : go",
    "a.md": "# M\n\n> ```mermaid\n> stateDiagram-v2\n> [*] --> A\n> %% {}\n> B --> A : go\n> ```",
}


@pytest.mark.parametrize("file", SUPPRESSED)
def test_a_suppression_in_each_notation(file, tmp_path):
    def found(rule):
        model = SUPPRESSED[file].replace("{}", f"invcheck: ignore[{rule}] kept for later")
        return report(tmp_path, "json", model=model, file=file).rules

    assert found("unreachable-state") == []
    assert found("dead-guard") == ["unused-suppression", "unreachable-state"]


@pytest.mark.parametrize(
    ("block", "is_real"),
    [
        ("```text\n%% {}\n```", False),
        ("- ~~~\n  // {}\n  ~~~", False),
        ("````markdown\n```mermaid\n%% {}\n```\n````", False),
        ("```\n@startuml\n' {}\n[*] --> C\n@enduml\n```", True),
        ("```sh\nls\n```\n@startuml\n' {}\n[*] --> C\n@enduml", True),
    ],
)
def test_markdown_may_show_a_comment_without_meaning_it(block, is_real, tmp_path):
    shown = block.replace("{}", "invcheck: ignore[dead-guard] why")
    model = f"{shown}\n```mermaid\nstateDiagram-v2\n[*] --> A\n```\n"
    rules = report(tmp_path, "json", model=model, file="a.md").rules
    assert rules == ["unused-suppression"] * is_real


def test_coverage_lists_what_is_missed(tmp_path):
    out = report(tmp_path, "text", "--coverage").out
    assert out.endswith(
        "Transitions exercised: 2 of 3 (66%)\n"
        "  Room: 2 of 3 (66%)\n"
        "    missed room.inv:9  Harsh → Mild : cool\n"
        "Messages checked: 1 of 2 (50%)\n"
        "  Summer: 1 of 2 (50%)\n"
        "    missed room.inv:17  sky → room : look\n"
    )
    transitions = report(tmp_path, "json", "--coverage").json["coverage"]["transitions"]
    assert (transitions["covered"], transitions["total"]) == (2, 3)


@pytest.mark.parametrize(
    ("option", "percent", "lines"),
    [
        ("--min-coverage", "66.6", []),
        ("--min-coverage", "66.7%", [9]),
        ("--min-checked", "50", []),
        ("--min-checked", "51", [17]),
    ],
)
def test_a_threshold_fails_the_build(option, percent, lines, tmp_path):
    outcome = report(tmp_path, "json", option, percent, "--select", "dead-guard")
    assert [found["line"] for found in outcome.json["findings"]] == lines
    assert outcome.status == len(lines)


def test_no_scenario_meets_no_threshold(tmp_path):
    machine = ROOM[: ROOM.index("scenario")]
    assert "coverage" in report(tmp_path, "json", "--min-checked", "1", model=machine).rules


def test_a_submachine_is_covered_where_it_is_used(tmp_path):
    model = """machine Inner {\n state A, B\n [*] -> A\n A -> B : go\n}
      machine Outer {\n state Busy: Inner\n [*] -> Busy\n}
      scenario S {\n lifeline o: Outer\n -> o : go\n}"""
    measured = report(tmp_path, "json", "--coverage", model=model).json["coverage"]["transitions"]
    assert (measured["covered"], measured["total"]) == (3, 3)


def test_a_lifeline_that_matches_no_message_exercises_nothing(tmp_path):
    model = """machine M {\n state A, B\n [*] -> A\n A -> B : go\n B -> A : after(5s)\n}
      scenario S {\n lifeline m: M\n given m: B\n -> m : hello\n}"""
    out = report(tmp_path, "text", "--coverage", model=model).out
    assert "Transitions exercised: 0 of 3" in out
    assert "B → A : after(5s)" in out


def answer(script):
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(script))
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said.strip()


def test_another_solver_agrees_with_the_scripts(tmp_path):
    report(tmp_path, "text", "--smtlib", "out/smt", model=ROOM.replace("Summer", '"../Sum mer"'))
    answers = {script.name: answer(script) for script in (tmp_path / "out/smt").iterdir()}
    assert answers == {"Sum_mer-14-1.smt2": "unsat", "Sum_mer-16-1.smt2": "sat"}


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "room.inv"),
        ("-o", "out/../room.inv"),
        ("-o", "other.inv"),
        ("-o", "invcheck.toml"),
        ("--smtlib", "room.inv"),
        ("--smtlib", "out"),
    ],
)
def test_no_model_is_written_over(options, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/Summer-14-1.smt2").symlink_to("../room.inv")
    files = {"room.inv": ROOM, "other.inv": ROOM, "invcheck.toml": "strict = true"}
    assert invcheck(tmp_path, "check", "room.inv", *options, files=files).status == 2
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_report_replaces_the_last_one(tmp_path):
    arguments = "check", "--isolated", "--format", "junit", "-o", "report.xml"
    for _ in range(2):
        assert invcheck(tmp_path, *arguments, files={"room.inv": ROOM}) == (1, "", "")
    assert 'failures="1"' in (tmp_path / "report.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize(("form", "start"), [("plantuml", "@startuml"), ("mermaid", "sequenceD")])
def test_runs_as_diagrams(form, start, tmp_path):
    status, out, _ = report(tmp_path, form)
    assert status == 1
    assert start in out


def test_a_suppression_in_montiarc(tmp_path):
    model = "sequencediagram S { // invcheck: ignore[nothing-checked] for logs\n a;\n b;\n}"
    outcome = report(tmp_path, "json", model=model, file="s.sd")
    assert (outcome.status, outcome.rules) == (3, [])
